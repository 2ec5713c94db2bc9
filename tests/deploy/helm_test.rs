//! The pod of `helm test` that asks the store, with the chart's own arguments and a real Prometheus.

use labelgraft_tests::{Dir, Exporter, Finished, Prometheus, labelgraft, run};
use serde_json::{Value, json};

use crate::chart::{Objects, items, text};
use crate::kubelet::config_volume;

/// Runs the test's container, for a release with these values under `views`.
fn helm_test(store: &str, mut views: Value) -> Finished {
    views["prometheusUrl"] = store.into();
    let objects = Objects::render(&json!({"views": views}));
    let is_it = |pod: &&Value| pod["metadata"]["name"] == "labelgraft-views-test";
    let mut pod = objects.of_kind("Pod").find(is_it).expect("the chart has no such test").clone();
    let printed_when = text(&pod["metadata"]["annotations"]["helm.sh/hook-output-log-policy"]);
    assert_eq!(printed_when, "hook-succeeded,hook-failed", "Helm would hide the warnings");

    pod["spec"]["containers"][0]["name"] = "labelgraft".into();
    let volume = config_volume(&pod, &objects);
    let in_volume = |argument| text(argument).replace("/etc/labelgraft", &volume.path().to_string_lossy());
    run(labelgraft().args(items(&pod["spec"]["containers"][0]["args"]).map(in_volume)))
}

/// A proxy's answer: a free A30, and an L4 for each namespace and team.
fn ledger(holders: &[(&str, &str)]) -> Exporter {
    let mut body =
        "labelgraft_gpu_share{UUID=\"free\",node=\"a\",modelName=\"A30\",sharing=\"none\"} 1\n".to_owned();
    for (card, (namespace, team)) in holders.iter().enumerate() {
        body += &format!(
            "labelgraft_gpu_share{{UUID=\"{card}\",node=\"a\",modelName=\"L4\",sharing=\"none\",\
             namespace=\"{namespace}\",pod=\"p{card}\",team=\"{team}\"}} 1\n"
        );
    }
    Exporter::serving(body)
}

/// A Prometheus that has only just begun to scrape, as after an install. It records one price, if it is given any.
fn store(ledger: &Exporter, flags: &[&str], price: Option<f64>) -> Prometheus {
    let dir = Dir::new();
    let rule =
        |price| json!({"record": "model:labelgraft_price:per_gpu_hour", "expr": format!("vector({price})")});
    let rules = json!({"groups": [{"name": "prices", "rules": Vec::from_iter(price.map(rule))}]});
    let config = json!({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "scrape_configs": [Prometheus::job("labelgraft", ledger.address())],
        "rule_files": [dir.write("rules.yaml", rules.to_string())],
    });
    let prometheus = Prometheus::start_in(dir, &config.to_string(), flags);
    prometheus.wait_for("count_over_time(labelgraft_gpu_share[1h]) > 1");
    if price.is_some() {
        prometheus.wait_for("model:labelgraft_price:per_gpu_hour");
    }
    prometheus
}

#[track_caller]
fn assert_says(log: &str, warnings: usize, texts: &[&str]) {
    assert_eq!(log.matches("WARNING: ").count(), warnings, "{log}");
    for text in texts {
        assert!(log.contains(text), "no `{text}` in:\n{log}");
    }
}

#[test]
fn a_new_install_passes_and_is_told_each_fault_with_its_remedy() {
    let ledger = ledger(&[("lab", "unassigned"), ("ml", "unassigned"), ("ml", "unknown"), ("cv", "vision")]);
    let prometheus = store(&ledger, &[], None);
    let log = helm_test(&prometheus.url(), json!({})).success();
    assert_says(&log, 3, &["GPUs in the store: 5.", "retention is 15d", "--storage.tsdb.retention.time=45d"]);
    assert_says(&log, 3, &["No price is set", "`A30`, `L4`", "views.pricesConfigMap"]);
    assert_says(&log, 3, &["no team: 3 of 4", "Most are in: ml, lab.", "kubectl label namespace"]);

    let log = helm_test(&prometheus.url(), json!({"prices": {"L4": 0.5}})).success();
    assert_says(&log, 3, &["Some GPUs have no price", "Their models: `A30`."]);
    let card = json!({"rates": [{"from": "2020-01-01", "price": 1}]});
    let log = helm_test(&prometheus.url(), json!({"prices": card, "timezone": "Asia/Tokyo"})).success();
    assert_says(&log, 2, &["ok: Every GPU has a price."]);
}

#[test]
fn an_install_that_can_bill_gets_no_warning() {
    let ledger = ledger(&[("ml", "unassigned"), ("cv", "vision")]);
    let prometheus = store(&ledger, &["--storage.tsdb.retention.time=45d"], Some(2.0));
    let log = helm_test(&prometheus.url(), json!({})).success();
    assert_says(
        &log,
        0,
        &["ok: The store's retention is 45d", "ok: Every GPU", "ok: Held GPUs with no team: 1 of 2."],
    );
}

#[test]
fn a_month_is_too_short_and_a_size_promises_nothing() {
    let ledger = ledger(&[]);
    let size = "--storage.tsdb.retention.size=10GB";
    let month = store(&ledger, &["--storage.tsdb.retention.time=31d", size], Some(2.0));
    let log = helm_test(&month.url(), json!({})).success();
    assert_says(&log, 1, &["31d or 10GiB, which is too short", "not checked: No GPU is held"]);

    let sized = store(&ledger, &[size], Some(2.0));
    assert_says(
        &helm_test(&sized.url(), json!({})).success(),
        0,
        &["not checked: The store's retention is 10GiB"],
    );
}

#[test]
fn a_store_without_the_ledger_fails() {
    let prometheus = Prometheus::start("{}");
    let finished = helm_test(&prometheus.url(), json!({}));
    assert_eq!(finished.code, Some(1), "{}", finished.stdout);
    assert!(finished.stderr.contains("no labelgraft_gpu_share series"), "{}", finished.stderr);
}
