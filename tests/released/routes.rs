//! The routes still answer, and the proxy's own metrics keep their names and labels.

use labelgraft_tests::{Metrics, Proxy};

use crate::release::Release;

#[track_caller]
fn assert_has(metrics: &Metrics, name: &str, labels: &[&str]) {
    let samples = metrics.select(name, &[]);
    assert!(!samples.is_empty(), "{name} is gone");
    for sample in samples {
        assert_eq!(sample.labels.keys().collect::<Vec<_>>(), labels, "{name}");
    }
}

#[test]
fn the_demo_answers_on_every_route_with_every_metric() {
    let demo = Proxy::demo();
    assert_has(&demo.scrape(), "labelgraft_upstream_up", &["target", "upstream"]);
    let own = demo.get("/-/metrics").metrics();
    let buckets = own.select("labelgraft_scrape_duration_seconds_bucket", &[("route", "/metrics")]);
    let bounds: Vec<_> = buckets.iter().map(|bucket| bucket.label("le")).collect();
    assert_eq!(bounds.join(" "), "0.001 0.005 0.025 0.1 0.25 0.5 1.0 2.5 5.0 10.0 30.0 60.0 +Inf");

    for release in Release::all() {
        for route in &release.offered.demo_routes {
            assert_eq!(demo.get(route).status, 200, "{route}");
        }
        for (name, labels) in &release.offered.own_metrics {
            assert_has(&own, name, &Vec::from_iter(labels.iter().map(String::as_str)));
        }
    }
}

#[cfg(feature = "peers")]
#[test]
fn a_proxy_on_an_api_server_has_the_metrics_of_its_watches() {
    use labelgraft_tests::{ApiServer, Config};

    let api = ApiServer::start();
    let config = Config::new().kubeconfig(&api.admin_kubeconfig()).set("allow.namespace_labels", "team");
    let proxy = Proxy::serve(config.upstream("app", "generic", "http://127.0.0.1:1/"));
    let own = proxy.get("/-/metrics").metrics();
    for name in ["errors_total", "last_contact_timestamp_seconds", "lists_total", "watch_up"] {
        let name = format!("labelgraft_apiserver_{name}");
        assert_has(&own, &name, &["resource"]);
        for resource in ["pods", "nodes", "namespaces"] {
            own.one(&name, &[("resource", resource)]);
        }
    }
}
