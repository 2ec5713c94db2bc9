//! Any body gives the same bytes however it is cut, and those bytes parse again unchanged.

#![no_main]

use labelgraft_aggregate::{Fetched, Limits, Mode, Recipe, Scrape};
use labelgraft_enrich::{ExporterKind, Rule, Snapshot};
use labelgraft_exposition::Format;
use labelgraft_ledger::Ledger;
use labelgraft_ledger::vendors::NVIDIA;

fn run(recipe: &Recipe, mode: Mode, format: Format, body: &[u8], chunk: usize) -> Option<Vec<u8>> {
    let snapshot = Snapshot::default();
    let scrape = Scrape::new(&snapshot, [recipe], mode, Limits::default());
    let mut pass = scrape.open(recipe, Some("n1"), format);
    let mut out = Vec::new();
    body.chunks(chunk).try_for_each(|chunk| pass.feed(chunk, &mut out)).ok()?;
    let ended = pass.close(&mut out).ok()?;
    out.extend(scrape.complete(vec![Fetched::answered("t", ended)]).ok()?.pieces.concat());
    Some(out)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // The last byte chooses the settings, so that any saved scrape is a seed.
    let Some((&settings, body)) = data.split_last() else { return };
    let is_set = |bit: u8| settings & 1 << bit != 0;
    let format = if is_set(0) { Format::OpenMetrics } else { Format::Text };
    let mode = if is_set(1) { Mode::Merge } else { Mode::Stream };
    let plain = Recipe::new("u", ExporterKind::GENERIC);
    let mut dcgm = Recipe { ledger: Some(Ledger::default()), ..Recipe::new("u", NVIDIA.exporter) };
    dcgm.policy.rules = Rule::built_in().into();
    let recipe = if is_set(2) { &dcgm } else { &plain };

    let output = run(recipe, mode, format, body, usize::MAX);
    assert_eq!(run(recipe, mode, format, body, usize::from(settings >> 3) + 1), output);
    if let Some(output) = output {
        let again =
            run(&plain, Mode::Stream, Format::Text, &output, usize::MAX).expect("the output is a scrape");
        assert_eq!(String::from_utf8(again).unwrap(), String::from_utf8(output).unwrap());
    }
});
