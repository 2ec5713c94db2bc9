//! Whatever device ids and schedulers' records say, each card's rows sum to the card, and name only real pods.
//!
//! A line of the input is a word, a blank and a value. An empty line starts the next pod.

#![no_main]

mod ledger;

use serde_json::{Value, json};

/// Two whole cards, of which the exporter gives one to the first pod, and one card with two MIG instances.
const BODY: &str = r#"DCGM_FI_DEV_GPU_UTIL{UUID="GPU-A",gpu="0",device="nvidia0"} 50
DCGM_FI_DEV_GPU_UTIL{UUID="GPU-B",gpu="1",device="nvidia1",namespace="default",pod="p0",container="a"} 50
DCGM_FI_DEV_POWER_USAGE{UUID="GPU-A",gpu="0",device="nvidia0"} 100
DCGM_FI_DEV_POWER_USAGE{UUID="GPU-B",gpu="1",device="nvidia1",namespace="default",pod="p0",container="a"} 100
DCGM_FI_DEV_POWER_USAGE{UUID="GPU-C",gpu="2",device="nvidia2",modelName="A100",GPU_I_PROFILE="3g.40gb",GPU_I_ID="1"} 100
DCGM_FI_DEV_POWER_USAGE{UUID="GPU-C",gpu="2",device="nvidia2",modelName="A100",GPU_I_PROFILE="1g.10gb",GPU_I_ID="5"} 100
DCGM_FI_PROF_GR_ENGINE_ACTIVE{UUID="GPU-C",gpu="2",device="nvidia2",modelName="A100",GPU_I_PROFILE="3g.40gb",GPU_I_ID="1"} 1
DCGM_FI_PROF_GR_ENGINE_ACTIVE{UUID="GPU-C",gpu="2",device="nvidia2",modelName="A100",GPU_I_PROFILE="1g.10gb",GPU_I_ID="5"} 0.5
"#;

/// The activity of each of those cards.
const BUSY: [f64; 3] = [0.5, 0.5, 3.5 / 7.0];

const MAX_PODS: usize = 8;

libfuzzer_sys::fuzz_target!(|data: &str| {
    let mut node = json!({"kind": "Node", "metadata": {"name": "n1"}});
    let mut pods = Vec::new();
    for (index, lines) in data.split("\n\n").take(MAX_PODS).enumerate() {
        let mut pod = pod(index);
        for (word, value) in lines.lines().filter_map(|line| line.split_once(' ')) {
            set(&mut node, &mut pod, word, value);
        }
        pods.push(pod);
    }

    let cards = ledger::cards(pods.iter().cloned().chain([node]), BODY);
    assert_eq!(cards.len(), BUSY.len());
    for (card, busy) in cards.iter().zip(BUSY) {
        ledger::assert_sums(card, busy);
        for holder in card.portions.iter().filter_map(|row| row.holder.as_ref()) {
            assert!(pods.iter().any(|pod| pod["metadata"]["name"] == *holder.pod), "{card:?}");
        }
    }
});

fn pod(index: usize) -> Value {
    let status = |name| {
        let devices = json!([{"name": "nvidia.com/gpu", "resources": []}]);
        let state = json!({"running": {"startedAt": "2020-01-01T00:00:00Z"}});
        json!({"name": name, "state": state, "allocatedResourcesStatus": devices})
    };
    json!({
        "kind": "Pod",
        "metadata": {"name": format!("p{index}"), "namespace": "default"},
        "spec": {"nodeName": "n1", "containers": [{"name": "a"}, {"name": "b"}]},
        "status": {"phase": "Running", "containerStatuses": [status("a"), status("b")]},
    })
}

/// Puts a line's value where its word says. A word that ends in `+` is about the pod's second container.
fn set(node: &mut Value, pod: &mut Value, word: &str, value: &str) {
    let container = usize::from(word.ends_with('+'));
    let place = match word.trim_end_matches('+') {
        "id" => {
            let ids = &mut pod["status"]["containerStatuses"][container]["allocatedResourcesStatus"][0];
            ids["resources"].as_array_mut().unwrap().push(json!({"resourceID": value}));
            return;
        }
        "reserve" => {
            pod["metadata"]["namespace"] = json!("kai-resource-reservation");
            &mut pod["metadata"]["annotations"]["run.ai/reserve_for_gpu_index"]
        }
        "group" => &mut pod["metadata"]["labels"]["runai-gpu-group"],
        "fraction" => &mut pod["metadata"]["annotations"]["gpu-fraction"],
        "memory" => &mut pod["metadata"]["annotations"]["gpu-memory"],
        "devices" => &mut pod["metadata"]["annotations"]["gpu-fraction-num-devices"],
        "container" => &mut pod["metadata"]["annotations"]["gpu-fraction-container-name"],
        "koordinator" => &mut pod["metadata"]["annotations"]["scheduling.koordinator.sh/device-allocated"],
        "hami" => &mut pod["metadata"]["annotations"]["hami.io/vgpu-devices-allocated"],
        "hami-mig" => &mut pod["metadata"]["annotations"]["hami.io/vgpu-mig-allocations"],
        "register" => &mut node["metadata"]["annotations"]["hami.io/node-nvidia-register"],
        "card-memory" => &mut node["metadata"]["labels"]["nvidia.com/gpu.memory"],
        "strategy" => &mut node["metadata"]["labels"]["nvidia.com/gpu.sharing-strategy"],
        "replicas" => &mut node["metadata"]["labels"]["nvidia.com/gpu.replicas"],
        resource if resource.contains('/') => {
            &mut pod["spec"]["containers"][container]["resources"]["limits"][resource]
        }
        _ => return,
    };
    *place = json!(value);
}
