//! The pipeline as a whole, on seeded random input and across targets.

mod allowance;
mod labels;
mod ledger;
mod merge;

use std::collections::BTreeMap;

use labelgraft_aggregate::{Error, Fetched, Limits, Mode, Recipe, Scrape, Summary};
use labelgraft_enrich::Snapshot;
use labelgraft_exposition::{Event, Format, Next, Parser, unescape};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), cases: 500, ..Config::default() }
}

/// Scrapes targets on the node `n1`, whose bodies come in chunks of `chunk` bytes. `None` is a target that failed.
fn scrape(
    cluster: &Snapshot,
    recipe: &Recipe,
    limits: Limits,
    bodies: &[Option<&str>],
    chunk: usize,
) -> Result<(String, Summary), Error> {
    let scrape =
        Scrape::new(cluster, [recipe], if bodies.len() == 1 { Mode::Stream } else { Mode::Merge }, limits);
    let mut out = Vec::new();
    let mut targets = Vec::new();
    for (body, name) in bodies.iter().zip(["t0", "t1", "t2"]) {
        let Some(body) = body else {
            targets.push(Fetched::failed(name, recipe));
            continue;
        };
        let mut pass = scrape.open(recipe, Some("n1"), Format::Text);
        body.as_bytes().chunks(chunk).try_for_each(|chunk| pass.feed(chunk, &mut out))?;
        targets.push(Fetched::answered(name, pass.close(&mut out)?));
    }
    let mut answer = scrape.complete(targets)?;
    let summary = answer.summaries.remove(0);
    out.extend(answer.pieces.concat());
    Ok((String::from_utf8(out).unwrap(), summary))
}

/// Each sample's labels, with its name as `__name__`, and its value. A line with a label twice is a bad one.
fn parse(text: &str) -> Vec<(BTreeMap<String, String>, f64)> {
    let mut samples = Vec::new();
    let mut collect = |event: Event<'_>| {
        assert!(!matches!(event, Event::Dropped(_)), "{event:?} in {text}");
        if let Event::Sample(_, sample) = event {
            let labels =
                sample.labels().map(|label| (label.name.to_owned(), unescape(label.value).into_owned()));
            samples.push((
                labels.chain([("__name__".to_owned(), sample.name().to_owned())]).collect(),
                sample.value(),
            ));
        }
        Next::Continue
    };
    Parser::new(Format::Text, usize::MAX).feed(text.as_bytes(), &mut collect).unwrap();
    samples
}
