//! The cache follows the cluster: changes, deletions, reused names, and one node's share of it.

use std::time::{Duration, Instant};

use labelgraft_tests::{ApiServer, Exporter, Proxy, eventually_eq, objects, within};
use serde_json::{Value, json};

use crate::fixture::{column, config, pod, series};

/// Room for a busy machine, yet too short for anything but a watch to bring the news.
const AT_ONCE: Duration = Duration::from_secs(5);

#[test]
fn changes_to_pods_nodes_and_namespaces_show_at_once() {
    let api = ApiServer::start();
    let exporter = Exporter::serving(series(&["train"]));
    let labels = json!({
        "team": "pod.labels.team", "ip": "pod.ip", "pool": "node.labels.pool", "payer": "namespace.labels.payer",
    });
    let proxy = Proxy::serve(config(&api, &exporter).set("labels", labels));
    let shows =
        |label, value| within(AT_ONCE, &format!("{label} is {value:?}"), || column(&proxy, label) == [value]);
    let labels = |key: &str, value: Value| json!({"metadata": {"labels": {key: value}}});
    shows("team", "");

    let train = api.create(&pod("train", "vision"));
    shows("team", "vision");
    api.patch(&train, &labels("team", json!("speech")));
    shows("team", "speech");
    api.patch(&train, &labels("team", Value::Null));
    shows("team", "");
    api.patch_status(&train, &json!({"podIP": "127.0.0.9"}));
    shows("ip", "127.0.0.9");

    let node = api.create(&objects::node("gpu-1", &[("pool", "a100")]));
    shows("pool", "a100");
    api.patch(&node, &labels("pool", json!("h100")));
    shows("pool", "h100");
    api.patch(&objects::namespace("default", &[]), &labels("payer", json!("cc-1")));
    shows("payer", "cc-1");
}

#[test]
fn a_deleted_pod_or_node_keeps_its_labels_through_the_grace_and_then_loses_them() {
    const GRACE: Duration = Duration::from_secs(8);
    let api = ApiServer::start();
    let doomed =
        [api.create(&pod("train", "vision")), api.create(&objects::node("gpu-1", &[("pool", "a100")]))];
    let exporter = Exporter::serving("load{namespace=\"default\",pod=\"train\",node=\"gpu-1\"} 1\n");
    let config = config(&api, &exporter).set("labels.pool", "node.labels.pool");
    let proxy = Proxy::serve(config.set("kubernetes.deleted_grace", format!("{}s", GRACE.as_secs())));

    let start = Instant::now();
    doomed.iter().for_each(|object| api.delete(object));
    let cached = |state| {
        ["pods", "nodes"].map(|resource| {
            proxy.own("labelgraft_cache_objects", &[("resource", resource), ("state", state)])
        })
    };
    eventually_eq([1.0, 1.0], || cached("deleted"));
    assert_eq!(cached("live"), [0.0, 0.0]);

    eventually_eq(["", ""], || {
        let scrape = proxy.scrape();
        let seen = ["team", "pool"].map(|name| scrape.one("load", &[]).label(name).to_owned());
        assert!(
            seen == ["vision", "a100"] || start.elapsed() >= GRACE,
            "{seen:?} after {:?}",
            start.elapsed()
        );
        seen
    });
    eventually_eq([0.0, 0.0], || cached("deleted"));
}

#[test]
fn a_pod_recreated_under_its_name_never_lends_its_labels_to_the_old_uid() {
    let api = ApiServer::start();
    let old = api.create(&pod("train", "vision"));
    let by_uid = |pod: &Value| {
        format!("load{{namespace=\"default\",pod=\"train\",uid={}}} 1\n", pod["metadata"]["uid"])
    };
    let exporter = Exporter::serving("");
    let config = config(&api, &exporter).set("upstreams.app.kind", "kube-state-metrics");
    let lasting = Proxy::serve(config.clone().set("kubernetes.deleted_grace", "1h"));
    let brief = Proxy::serve(config.set("kubernetes.deleted_grace", "1s"));

    api.delete(&old);
    let new = api.create(&pod("train", "speech"));
    exporter.serve([by_uid(&old), by_uid(&new), series(&["train"])].concat());
    let teams = |proxy| {
        let teams = column(proxy, "team");
        assert!(teams[0] != "speech" && teams[1] != "vision", "{teams:?}");
        teams
    };
    eventually_eq(["vision", "speech", "speech"].as_slice(), || teams(&lasting));
    eventually_eq(["", "speech", "speech"].as_slice(), || teams(&brief));
    eventually_eq(true, || brief.own("labelgraft_joins_total", &[("result", "uid_mismatch")]) > 0.0);

    // With no live pod of the name, the last one deleted answers for it.
    api.delete(&new);
    eventually_eq(0.0, || {
        lasting.own("labelgraft_cache_objects", &[("resource", "pods"), ("state", "live")])
    });
    assert_eq!(teams(&lasting), ["vision", "speech", "speech"]);
}

#[test]
fn a_proxy_for_one_node_asks_for_and_holds_that_node_only() {
    let api = ApiServer::start();
    api.create_all(&[
        objects::node("gpu-1", &[("pool", "a100")]),
        objects::node("gpu-2", &[("pool", "h100")]),
        pod("here", "vision"),
        objects::pod("default", "there", "gpu-2", &[("team", "speech")]),
        objects::pod("default", "waiting", "", &[("team", "robots")]),
    ]);
    let exporter = Exporter::serving(series(&["here", "there", "waiting"]));
    let proxy = Proxy::serve(
        config(&api, &exporter)
            .kubeconfig(&api.kubeconfig(&api.account("proxy", &["pods", "nodes"])))
            .set("kubernetes.node", "gpu-1")
            .set("upstreams.app.kind", "cadvisor")
            .set("labels.pool", "node.labels.pool"),
    );
    assert_eq!(column(&proxy, "team"), ["vision", "", ""]);
    assert_eq!(column(&proxy, "pool"), ["a100"; 3]);
    assert_eq!(proxy.own("labelgraft_cache_objects", &[]), 2.0);

    let binding = json!({"metadata": {"name": "waiting"}, "target": {"name": "gpu-1"}});
    assert_eq!(api.request("POST", "/api/v1/namespaces/default/pods/waiting/binding", &binding).status, 201);
    eventually_eq(["vision", "", "robots"].as_slice(), || column(&proxy, "team"));

    let requests = api.audit_log();
    assert!(requests.len() >= 3);
    for request in requests {
        let uri = request["requestURI"].as_str().unwrap();
        assert!(uri.contains("fieldSelector=") && uri.contains("gpu-1"), "{uri}");
    }
}
