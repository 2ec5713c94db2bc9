//! A tenant makes its objects as large as the API server allows.

use labelgraft_tests::{ApiServer, Exporter, Proxy, eventually_eq};
use serde_json::{Value, json};

use crate::fixture::{column, config, pod, series};

const MIB: u64 = 1 << 20;
const QUEUE: &str = "scheduling.volcano.sh/queue-name";

fn annotated(name: &str, key: &str, value: &str) -> Value {
    let mut pod = pod(name, "vision");
    pod["metadata"]["annotations"] = json!({key: value});
    pod["status"] = json!(null);
    pod
}

#[test]
fn a_list_is_not_held_whole() {
    let api = ApiServer::start();
    let exporter = Exporter::serving(series(&["pod-0"]));
    let central = config(&api, &exporter);
    let small = Proxy::serve(&central).process.peak_data();

    // JSON spells each of these as six bytes, so the list has 46 MB.
    let value = "<".repeat(255_000);
    api.create_all(&(0..30).map(|n| annotated(&format!("pod-{n}"), "unread", &value)).collect::<Vec<_>>());
    let mut picky = pod("picky", "vision");
    let required = json!({"nodeSelectorTerms": vec![json!({}); 700_000]});
    picky["spec"]["affinity"] =
        json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}});
    picky["status"] = json!(null);
    api.create(&picky);
    for config in [central.clone(), central.set("kubernetes.node", "gpu-1")] {
        let proxy = Proxy::serve(config);
        assert_eq!(column(&proxy, "team"), ["vision"]);
        let peak = proxy.process.peak_data();
        assert!(peak < small + 16 * MIB, "the peak is {peak}, and {small} with no pods");
    }
}

#[test]
fn long_values_are_not_kept_and_still_give_their_labels() {
    let api = ApiServer::start();
    let exporter = Exporter::serving(series(&["train"]));
    let source = format!("pod.annotations.{QUEUE}");
    let config = config(&api, &exporter)
        .set("kubernetes.deleted_grace", "1h")
        .set("allow.pod_annotations", "*")
        .set("labels.owner", json!({"from": source, "regex": "owner=(.+)$"}));
    let proxy = Proxy::serve(config);
    let before = proxy.process.peak_memory();

    for life in 0..60 {
        api.delete(&api.create(&annotated(
            "train",
            QUEUE,
            &format!("{} owner=user-{life}", "q".repeat(255_000)),
        )));
    }
    eventually_eq(60.0, || proxy.own("labelgraft_cache_objects", &[("state", "deleted")]));
    assert_eq!(column(&proxy, "owner"), ["user-59"]);
    assert_eq!(column(&proxy, "queue"), ["q".repeat(1024)]);
    assert_eq!(proxy.own("labelgraft_labels_limited_total", &[("limit", "label_value_bytes")]), 4.0);
    let peak = proxy.process.peak_memory();
    assert!(peak < before + 12 * MIB, "the peak went from {before} to {peak}");
}
