//! What the proxy asks of the API server, and what it says when it may not.

use std::collections::BTreeSet;

use labelgraft_tests::{ApiServer, Dir, Exporter, Proxy, eventually, eventually_eq, labelgraft};
use serde_json::{Value, json};

use crate::fixture::{column, config, pod, series};

/// Each request that the proxy has made, as "verb resource".
fn requests(api: &ApiServer) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    api.audit_log()
        .iter()
        .map(|event| text(&event["verb"]) + " " + &text(&event["objectRef"]["resource"]))
        .collect()
}

fn names(text: &str, verb: &str, resource: &str) -> bool {
    text.lines().any(|line| line.contains(&format!("{verb} {resource}")))
}

#[test]
fn missing_rights_are_named_and_granting_them_needs_no_restart() {
    let api = ApiServer::start();
    let exporter = Exporter::serving(series(&["train"]));
    api.create(&pod("train", "vision"));
    let token = api.account("proxy", &["pods"]);
    let proxy = Proxy::start_in(Dir::new(), config(&api, &exporter).kubeconfig(&api.kubeconfig(&token)));

    eventually("/-/ready names what is missing", || names(proxy.get("/-/ready").text(), "list", "nodes"));
    eventually("the log names it too", || names(&proxy.process.logs(), "list", "nodes"));
    assert_eq!(["/-/ready", "/metrics", "/-/healthy"].map(|path| proxy.get(path).status), [503, 503, 200]);
    assert!(proxy.own("labelgraft_apiserver_errors_total", &[("resource", "nodes")]) > 0.0);

    api.grant("proxy", &["list"], "nodes");
    eventually("the log names the other verb", || names(&proxy.process.logs(), "watch", "nodes"));
    assert_eq!(proxy.own("labelgraft_apiserver_watch_up", &[("resource", "nodes")]), 0.0);

    api.grant("proxy", &["watch"], "nodes");
    eventually_eq(2.0, || proxy.own("labelgraft_apiserver_watch_up", &[]));
    assert_eq!(column(&proxy.ready(), "team"), ["vision"]);
    let attempts = requests(&api).len();
    assert!(attempts < 40, "it made {attempts} requests, so it does not back off");
}

#[test]
fn a_refused_token_is_reported_and_never_shown() {
    let api = ApiServer::start();
    let exporter = Exporter::serving("");
    let dir = Dir::new();
    let file = dir
        .write("config.yaml", config(&api, &exporter).kubeconfig(&api.kubeconfig("hush-token")).to_string());
    let proxy =
        Proxy::spawn(dir, labelgraft().args(["serve", "--config"]).arg(file).env("RUST_LOG", "trace"));
    eventually("/-/ready gives the cause", || {
        let waiting = proxy.get("/-/ready").text().to_lowercase();
        waiting.contains("401") || waiting.contains("unauthorized")
    });
    for shown in [proxy.get("/-/ready").text(), proxy.get("/").text(), &proxy.process.logs()] {
        assert!(!shown.contains("hush"), "{shown:.2000}");
    }
}

#[test]
fn it_lists_and_watches_what_the_config_reads_and_a_scrape_asks_nothing() {
    let api = ApiServer::start();
    let mut train = pod("train", "vision");
    train["spec"]["containers"][0]["env"] = json!([{"name": "KEY", "value": "hush-environment"}]);
    api.create(&train);
    let exporter = Exporter::serving(series(&["train", "unknown"]));
    let dir = Dir::new();
    let kubeconfig = api.kubeconfig(&api.account("proxy", &["pods", "nodes", "namespaces"]));
    let config = config(&api, &exporter).set("kubernetes", json!({})).set("labels.space", "namespace.name");
    let file = dir.write("config.yaml", config.to_string());
    let mut command = labelgraft();
    command.args(["serve", "--config"]).arg(file).env("KUBECONFIG", kubeconfig).env("RUST_LOG", "trace");
    let proxy = Proxy::spawn(dir, &mut command).ready();

    let kinds = || requests(&api).into_iter().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>();
    eventually_eq(["list nodes", "list pods", "watch nodes", "watch pods"].as_slice(), kinds);

    let before = requests(&api).len();
    for _ in 0..30 {
        assert_eq!(column(&proxy, "team"), ["vision", ""]);
    }
    // On a slow machine each watch may have been renewed meanwhile.
    let since = requests(&api).split_off(before);
    assert!(since.len() <= 2 && since.iter().all(|request| request.starts_with("watch")), "{since:?}");

    proxy.dir.write(
        "config.yaml",
        config.set("allow.namespace_labels", "kubernetes.io/metadata.name").to_string(),
    );
    eventually_eq(["default"; 2].as_slice(), || {
        column(&proxy, "namespace_label_kubernetes_io_metadata_name")
    });
    eventually("namespaces are watched", || kinds().contains(&"watch namespaces".to_owned()));
    assert!(!proxy.process.logs().contains("hush"), "the log shows a pod's environment");
}
