//! Whatever the vGPU annotations and limits say, each card's rows sum to the card.

#![no_main]

use labelgraft_aggregate::{Fetched, Limits, Mode, Recipe, Scrape};
use labelgraft_enrich::{Kind, Scheduler};
use labelgraft_exposition::Format;
use labelgraft_inventory::{Inventory, Manifests, Scope};
use labelgraft_ledger::{Ledger, Row};
use serde_json::{Value, json};

const BODY: &str = r#"DCGM_FI_DEV_GPU_UTIL{UUID="A"} 50
DCGM_FI_DEV_POWER_USAGE{UUID="A"} 100
DCGM_FI_DEV_GPU_UTIL{UUID="B",namespace="default",pod="p0"} 50
DCGM_FI_DEV_POWER_USAGE{UUID="B",namespace="default",pod="p0"} 100
"#;

fn annotations(key: fn(Scheduler) -> &'static str, text: &str) -> Value {
    json!({key(Scheduler::Volcano): text, key(Scheduler::Hami): text})
}

// The lines are a quantity, the node's registration, and one pod's record each.
libfuzzer_sys::fuzz_target!(|data: &str| {
    let mut lines = data.lines();
    let (Some(quantity), Some(registration)) = (lines.next(), lines.next()) else { return };
    let containers = json!([
        {"name": "a", "resources": {"limits": {"volcano.sh/vgpu-number": "2", "nvidia.com/gpu": quantity}}},
        {"name": "b", "resources": {"limits": {"volcano.sh/vgpu-memory": "1", "volcano.sh/vgpu-cores": quantity}}},
    ]);
    let node = json!({"kind": "Node", "metadata": {"name": "n1", "annotations": annotations(Scheduler::registration_key, registration)}});
    let pods = lines.take(8).enumerate().map(|(index, record)| {
        let metadata = json!({"name": format!("p{index}"), "annotations": annotations(Scheduler::allocation_key, record)});
        let spec = json!({"nodeName": "n1", "containers": containers});
        json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}})
    });
    let mut manifests = Manifests::default();
    manifests.add(&Value::from_iter(pods.chain([node])).to_string()).unwrap();

    let recipe = Recipe { ledger: Some(Ledger::default()), ..Recipe::new("u", Kind::Dcgm) };
    let mut scope = Scope::default();
    recipe.add_reads(&mut scope.reads);
    let snapshot = Inventory::fixed(manifests, scope).snapshot().unwrap();
    let scrape = Scrape::new(&snapshot, [&recipe], Mode::Stream, Limits::default());
    let mut pass = scrape.open(&recipe, Some("n1"), Format::Text);
    pass.feed(BODY.as_bytes(), &mut Vec::new()).unwrap();
    let ended = pass.close(&mut Vec::new()).unwrap();
    let answer = scrape.complete(vec![Fetched::answered("", ended)]).unwrap();
    let summary = &answer.summaries()[0];
    let cards: Vec<_> = summary.cards().collect();

    assert!(summary.tally().dropped.is_empty(), "a series came twice");
    assert_eq!(cards[1].rows.len(), 1, "a record displaced the exporter's pod");
    for card in cards {
        let sums_to = |whole: f64, gauge: fn(&Row) -> Option<f64>| {
            let values: Vec<_> = card.rows.iter().filter_map(gauge).collect();
            values.iter().all(|value| *value >= 0.0) && (values.iter().sum::<f64>() - whole).abs() < 1e-9
        };
        assert!(
            sums_to(1.0, |row| Some(row.share))
                && sums_to(0.5, |row| row.busy)
                && sums_to(100.0, |row| row.watts),
            "{card:?}"
        );
    }
});
