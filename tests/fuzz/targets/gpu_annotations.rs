//! Whatever the vGPU annotations and limits say, each card's rows sum to the card.

#![no_main]

mod ledger;

use labelgraft_ledger::Card;
use serde_json::json;

const BODY: &str = r#"DCGM_FI_DEV_GPU_UTIL{UUID="A"} 50
DCGM_FI_DEV_POWER_USAGE{UUID="A"} 100
DCGM_FI_DEV_GPU_UTIL{UUID="B",namespace="default",pod="p0"} 50
DCGM_FI_DEV_POWER_USAGE{UUID="B",namespace="default",pod="p0"} 100
"#;

// The lines are a quantity, the node's registration, and one pod's record each.
libfuzzer_sys::fuzz_target!(|data: &str| {
    let mut lines = data.lines();
    let (Some(quantity), Some(registration)) = (lines.next(), lines.next()) else { return };
    let containers = json!([
        {"name": "a", "resources": {"limits": {"volcano.sh/vgpu-number": "2", "nvidia.com/gpu": quantity}}},
        {"name": "b", "resources": {"limits": {"volcano.sh/vgpu-memory": "1", "volcano.sh/vgpu-cores": quantity}}},
    ]);
    let node = json!({"kind": "Node", "metadata": {"name": "n1", "annotations": {"volcano.sh/node-vgpu-register": registration, "hami.io/node-nvidia-register": registration}}});
    let records: Vec<&str> = lines.take(8).collect();
    let ledger_with = |records: &[&str]| {
        let pods = records.iter().enumerate().map(|(index, record)| {
            let metadata = json!({"name": format!("p{index}"), "annotations": {"volcano.sh/vgpu-ids-new": record, "hami.io/vgpu-devices-allocated": record}});
            let spec = json!({"nodeName": "n1", "containers": containers});
            json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}})
        });
        ledger::cards(pods.chain([node.clone()]), BODY)
    };

    let cards = ledger_with(&records);
    let share = share_of_exporters_pod(&cards[1]);
    assert!(share.is_some(), "a record displaced the exporter's pod: {:?}", cards[1]);
    // Only its own record or limit may make that pod's part of the card smaller.
    if records.first().is_some_and(|own| !own.contains('B')) {
        let with_no_records = share_of_exporters_pod(&ledger_with(&[""])[1]);
        assert_eq!(share, with_no_records, "a record took from the exporter's pod: {:?}", cards[1]);
        assert!(share != Some(1.0) || cards[1].portions.len() == 1, "{:?}", cards[1]);
    }
    for card in &cards {
        ledger::assert_sums(card, 0.5);
    }
});

fn share_of_exporters_pod(card: &Card) -> Option<f64> {
    let rows = card.portions.iter().filter(|row| row.holder.as_ref().is_some_and(|it| it.pod == "p0"));
    rows.map(|row| row.share).reduce(|sum, share| sum + share)
}
