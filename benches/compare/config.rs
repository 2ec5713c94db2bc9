//! The configs that are measured. JSON is YAML too, and needs no care over quoting.

use labelgraft_tests::repository;
use serde_json::{Value, json};

/// What [`enriching`] adds to a typical line, about 200 bytes. vmagent adds these very labels.
pub(crate) const TYPICAL_LABELS: [(&str, &str); 7] = [
    ("namespace_label_cost_center", "cc-1001"),
    ("node_label_node_pool", "training"),
    ("pod_label_team", "language"),
    ("pod_label_user", "user-01"),
    ("node", "gpu-node-0001"),
    ("workload", "query-api-1234"),
    ("workload_kind", "Deployment"),
];

fn base(kubernetes: &Value, upstream: &Value) -> Value {
    json!({
        "kubernetes": kubernetes,
        "allow": {
            "pod_labels": ["team", "user"],
            "node_labels": ["node-pool"],
            "namespace_labels": ["cost-center"],
        },
        "upstreams": {"exporter": upstream},
    })
}

/// Every family of kube-state-metrics, with four allowed labels and the built-in rules.
pub(crate) fn enriching(kubernetes: &Value, url: &str) -> Value {
    base(kubernetes, &json!({"kind": "kube-state-metrics", "url": url, "timeout": "10m"}))
}

/// Nothing but sums of kube-state-metrics.
pub(crate) fn rollups(kubernetes: &Value, url: &str) -> Value {
    let requests = |resource| {
        json!({
            "of": "kube_pod_container_resource_requests",
            "where": {"resource": resource, "pod.phase": ["Pending", "Running"]},
            "by": ["pod_label_team", "queue", "namespace"],
        })
    };
    let mut config = enriching(kubernetes, url);
    config["upstreams"]["exporter"]["keep"] = json!([]);
    config["upstreams"]["exporter"]["rollups"] = json!({
        "team_gpu_requests": requests("nvidia_com_gpu"),
        "team_cpu_requests": requests("cpu"),
        "pool_gpu_allocatable": {
            "of": "kube_node_status_allocatable",
            "where": {"resource": "nvidia_com_gpu"},
            "by": ["node_label_node_pool"],
        },
    });
    config
}

/// One node's dcgm-exporter, with the same labels and the ledger.
pub(crate) fn sidecar(kubernetes: &Value, node: &str, url: &str) -> Value {
    let mut config = base(kubernetes, &json!({"kind": "dcgm", "url": url}));
    config["kubernetes"]["node"] = json!(node);
    config
}

/// The shipped config that the rules read.
pub(crate) fn views(kubernetes: &Value, dcgm_url: &str, ksm_url: &str) -> Value {
    let text = std::fs::read_to_string(repository().join("config/views.yaml")).expect("the config is there");
    let mut config: Value = serde_yaml::from_str(&text).expect("it is YAML");
    config["kubernetes"]["objects"] = kubernetes["objects"].clone();
    config["upstreams"]["dcgm"] = json!({"kind": "dcgm", "url": dcgm_url, "timeout": "10m"});
    config["upstreams"]["ksm"]["url"] = json!(ksm_url);
    config
}
