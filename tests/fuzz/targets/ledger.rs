//! What the targets about GPUs share.

use labelgraft_aggregate::{Fetched, Limits, Mode, Recipe, Scrape};
use labelgraft_exposition::Format;
use labelgraft_inventory::{Inventory, Manifests, Scope};
use labelgraft_ledger::vendors::NVIDIA;
use labelgraft_ledger::{Card, Ledger, Portion};
use serde_json::Value;

/// The ledger for this body of the exporter on the node `n1`.
pub(crate) fn cards(objects: impl Iterator<Item = Value>, body: &str) -> Vec<Card> {
    let mut manifests = Manifests::default();
    manifests.add(&Value::from_iter(objects).to_string()).unwrap();
    let recipe = Recipe { ledger: Some(Ledger::default()), ..Recipe::new("u", NVIDIA.exporter) };
    let mut scope = Scope::default();
    recipe.add_reads(&mut scope.reads);
    let snapshot = Inventory::fixed(manifests, scope).snapshot().unwrap();

    let scrape = Scrape::new(&snapshot, [&recipe], Mode::Stream, Limits::default());
    let mut pass = scrape.open(&recipe, Some("n1"), Format::Text);
    pass.feed(body.as_bytes(), &mut Vec::new()).unwrap();
    let ended = pass.close(&mut Vec::new()).unwrap();
    let answer = scrape.complete(vec![Fetched::answered("", ended)]).unwrap();
    let summary = &answer.summaries[0];
    assert!(summary.tally.dropped.is_empty(), "a series came twice");
    summary.cards().cloned().collect()
}

/// Checks that the rows sum to one card, with this activity and 100 watts.
pub(crate) fn assert_sums(card: &Card, busy: f64) {
    let sums_to = |whole: f64, gauge: fn(&Portion) -> Option<f64>| {
        let values: Vec<_> = card.portions.iter().filter_map(gauge).collect();
        values.iter().all(|value| *value >= 0.0) && (values.iter().sum::<f64>() - whole).abs() < 1e-9
    };
    assert!(sums_to(1.0, |row| Some(row.share)), "{card:?}");
    assert!(sums_to(busy, |row| row.work.busy), "{card:?}");
    assert!(sums_to(100.0, |row| row.watts), "{card:?}");
}
