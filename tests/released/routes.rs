//! The routes still answer, and the proxy's own metrics keep their names and labels.

use labelgraft_tests::{Metrics, Proxy};

/// Each sample's name, less `labelgraft_`, with its labels in order of their names.
const OWN_METRICS: &[(&str, &[&str])] = &[
    ("build_info", &["version"]),
    ("cache_objects", &["resource", "state"]),
    ("cache_synced", &[]),
    ("config_files_refused", &[]),
    ("config_last_reload_success_timestamp_seconds", &[]),
    ("config_last_reload_successful", &[]),
    ("config_reload_pending", &[]),
    ("config_reloads_total", &["result"]),
    ("joins_total", &["result", "upstream"]),
    ("labels_limited_total", &["limit", "upstream"]),
    ("ledger_ignored_total", &["reason", "upstream"]),
    ("lines_dropped_total", &["reason", "upstream"]),
    ("response_bytes_total", &["route"]),
    ("scrape_duration_seconds_bucket", &["le", "route"]),
    ("scrape_duration_seconds_count", &["route"]),
    ("scrape_duration_seconds_sum", &["route"]),
    ("scrapes_in_flight", &[]),
    ("scrapes_total", &["result", "route"]),
    ("upstream_bytes_total", &["upstream"]),
    ("upstream_requests_total", &["result", "upstream"]),
];

const PROCESS_METRICS: &[&str] = &[
    "cpu_seconds_total",
    "max_fds",
    "open_fds",
    "resident_memory_bytes",
    "start_time_seconds",
    "threads",
    "virtual_memory_bytes",
];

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
    for route in ["/", "/-/healthy", "/health", "/-/ready", "/metrics/dcgm", "/metrics/ksm?resources=pods"] {
        assert_eq!(demo.get(route).status, 200, "{route}");
    }
    assert_has(&demo.scrape(), "labelgraft_upstream_up", &["target", "upstream"]);

    let own = demo.get("/-/metrics").metrics();
    for (name, labels) in OWN_METRICS {
        assert_has(&own, &format!("labelgraft_{name}"), labels);
    }
    let buckets = own.select("labelgraft_scrape_duration_seconds_bucket", &[("route", "/metrics")]);
    let bounds: Vec<_> = buckets.iter().map(|bucket| bucket.label("le")).collect();
    assert_eq!(bounds.join(" "), "0.001 0.005 0.025 0.1 0.25 0.5 1.0 2.5 5.0 10.0 30.0 60.0 +Inf");
    for name in PROCESS_METRICS {
        assert_has(&own, &format!("process_{name}"), &[]);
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
