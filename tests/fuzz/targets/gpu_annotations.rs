//! Whatever the vGPU annotations and limits say, each card's rows sum to the card.

#![no_main]

mod ledger;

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
    let pods = lines.take(8).enumerate().map(|(index, record)| {
        let metadata = json!({"name": format!("p{index}"), "annotations": {"volcano.sh/vgpu-ids-new": record, "hami.io/vgpu-devices-allocated": record}});
        let spec = json!({"nodeName": "n1", "containers": containers});
        json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}})
    });

    let cards = ledger::cards(pods.chain([node]), BODY);
    // Only the record of the exporter's pod may make that pod's part of the card smaller.
    let has_own_record = data.lines().nth(2).is_some_and(|record| record.contains('B'));
    let rows = &cards[1].portions;
    let is_there = rows.iter().filter_map(|row| row.holder.as_ref()).any(|holder| holder.pod == "p0");
    assert!(
        is_there && (has_own_record || rows.len() == 1),
        "a record displaced the exporter's pod: {rows:?}"
    );
    for card in &cards {
        ledger::assert_sums(card, 0.5);
    }
});
