//! The rules and dashboards are generated from the same definitions that the binary is built with.

use std::collections::BTreeSet;
use std::fs;

use labelgraft_figures::State;
use labelgraft_figures::definitions::*;
use labelgraft_ledger::vendors;
use labelgraft_tests::repository;
use serde_json::{Value, json};

#[test]
fn the_generators_have_the_present_definitions() {
    let served: BTreeSet<_> = labelgraft_ledger::families().chain(labelgraft_jobs::families()).collect();
    // A dot fits both the spelling of Kubernetes and that of kube-state-metrics.
    let whole_gpus = Vec::from_iter(whole_gpu_resources()).join("|").replace('_', ".");
    let exporters = Vec::from_iter(vendors::ALL.iter().map(|vendor| vendor.exporter.name)).join("|");
    let definitions = json!({
        "numbers": {"IDLE_BELOW": IDLE_BELOW, "SMALLEST_INSTANCE": SMALLEST_INSTANCE, "FROZEN_MINUTES": FROZEN_MINUTES},
        "matchers": {
            "HELD": State::Held.matchers(),
            "UNKNOWN": State::Unknown.matchers(),
            "FREE": State::Free.matchers(),
            "WHOLE_GPU": format!("resource=~{whole_gpus:?}"),
            "GPU_UPSTREAM": format!("upstream=~\".*({exporters}).*\""),
        },
        "labels": {
            "OWNER": OWNER,
            "CARD_KEY": CARD_KEY,
            "NODE_KEY": NODE_KEY,
            "WORKLOAD_KEY": WORKLOAD_KEY,
            "NODE": NODE,
            "CARD": CARD,
            "WORKLOAD": WORKLOAD,
            "ROW": ROW,
        },
        "served": served,
        "recorded": recorded::ALL,
    });
    let path = repository().join("deploy/views/definitions.json");
    let saved: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    if saved != definitions {
        fs::write(&path, format!("{definitions:#}\n")).unwrap();
        panic!("{} was out of date and is now rewritten; run deploy/render, and commit both", path.display());
    }
}
