//! What each route serves, and what a request can and cannot ask for.

use labelgraft_tests::{Client, Exporter, Port, Proxy, TEXT, eventually_eq, labelgraft};
use serde_json::json;

use crate::fixture::{SERIES, ask, config, folder, read_until_closed, serve};

#[test]
fn a_series_keeps_what_it_had_and_gains_its_owners() {
    let head = "# HELP load How busy.\n# TYPE load gauge\n";
    let exporter =
        Exporter::serving(format!("{head}load{{namespace=\"lab\",pod=\"train\"}} 1.50e+00 1700000000000\n"));
    let allow = json!({"pod_labels": "tier", "node_labels": "pool", "namespace_labels": "cost-center"});
    let proxy = serve(config(exporter.url()).set("allow", allow));

    let response = proxy.get("/metrics");
    assert_eq!(response.header("Content-Type"), TEXT);
    assert!(response.text().starts_with(head) && response.text().ends_with("} 1.50e+00 1700000000000\n"));
    assert_eq!(
        json!(response.metrics().one("load", &[]).labels),
        json!({
            "namespace": "lab", "pod": "train",
            "pod_label_tier": "batch", "node_label_pool": "a100", "namespace_label_cost_center": "cc-1",
            "node": "gpu-1", "team": "vision", "workload": "train", "workload_kind": "Pod",
        })
    );
}

#[test]
fn each_exporters_utilisation_ratio_is_read_in_its_own_unit() {
    let card =
        |uuid, value| Exporter::serving(format!("DCGM_FI_DEV_GPU_UTIL_RATIO{{UUID=\"{uuid}\"}} {value}\n"));
    let ratio = card("GPU-a", "0.87");
    let percent = card("GPU-b", "87");
    let proxy = serve(config(vec![ratio.url(), percent.url()]).set("upstreams.app.kind", "dcgm"));
    let scrape = proxy.scrape();
    for uuid in ["GPU-a", "GPU-b"] {
        assert_eq!(scrape.one("labelgraft_gpu_busy", &[("UUID", uuid)]).value, 0.87, "{uuid}");
    }
}

#[test]
fn one_upstream_gives_the_same_bytes_on_both_routes_and_after_a_restart() {
    let exporter = Exporter::serving(SERIES);
    let config = config(exporter.url()).set("allow.everywhere", "*");
    let first = serve(config.clone());
    let second = serve(config);
    let expected = first.scrape().text;
    assert!(!expected.contains("labelgraft_upstream_up"));
    assert_eq!(first.get("/metrics/app").text(), expected);
    assert_eq!(second.scrape().text, expected);
}

#[test]
fn each_upstream_has_a_route_that_asks_no_other() {
    let app = Exporter::serving(SERIES);
    let other = Exporter::serving("other 2\n");
    let proxy = serve(config(app.url()).upstream("other", "generic", other.url()));
    assert_eq!(proxy.get("/metrics/other").metrics().one("other", &[]).value, 2.0);
    assert!(app.requests().is_empty());
}

#[test]
fn probes_and_pages_answer_while_the_upstream_is_away() {
    let closed = Port::reserve();
    let proxy = serve(config(format!("http://{}/metrics", closed.address())));
    assert_eq!(proxy.get("/metrics").status, 502);
    for path in ["/-/healthy", "/health", "/-/ready", "/-/metrics", "/"] {
        assert_eq!(proxy.get(path).status, 200, "{path}");
    }
    assert!(proxy.get("/").header("Content-Type").starts_with("text/html"));
}

#[test]
fn other_paths_and_methods_are_refused_without_a_scrape() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    for path in ["/nothing", "/metrics/nothing", "/metrics/app/more", "/metricsapp", "/-/nothing"] {
        assert_eq!(proxy.get(path).status, 404, "{path}");
    }
    assert_eq!(Client::new().send("POST", &proxy.url("/metrics"), "x").unwrap().status, 405);
    assert!(exporter.requests().is_empty());
}

#[test]
fn nothing_in_a_request_chooses_a_host_or_a_path() {
    let exporter = Exporter::serving(SERIES);
    let bystander = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    let other = bystander.url();
    for target in [
        format!("/metrics?target={other}&url={other}&resources=pods"),
        format!("/metrics/{other}"),
        "/metrics/app/../../private".to_owned(),
        "/metrics/app%2F..%2Fprivate".to_owned(),
        other,
    ] {
        let headers = format!("X-Forwarded-Host: {}\r\nConnection: close\r\n", bystander.address());
        assert!(read_until_closed(&mut ask(&proxy, &target, &headers)).starts_with(b"HTTP/1.1 "));
    }
    assert!(bystander.requests().is_empty());
    let mut asked: Vec<_> = exporter.requests().into_iter().map(|request| request.target).collect();
    asked.dedup();
    assert_eq!(asked, ["/metrics"]);
}

#[test]
fn the_scrapers_headers_stay_with_the_proxy() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    let scraper = Client::new().basic_auth("user-01", "pw").header("Cookie", "a=b");
    let response = scraper.header("Accept", "application/vnd.google.protobuf").get(&proxy.url("/metrics"));
    assert_eq!(response.header("Content-Type"), TEXT);

    let request = &exporter.requests()[0];
    assert_eq!([request.header("Authorization"), request.header("Cookie")], ["", ""]);
    assert!(
        request.header("Accept").contains("text/plain") && !request.header("Accept").contains("protobuf")
    );
}

#[test]
fn proxy_variables_do_not_divert_a_scrape() {
    let exporter = Exporter::serving(SERIES);
    let bystander = Exporter::serving("");
    let dir = folder();
    let file = dir.write("config.yaml", config(exporter.url()).to_string());
    let variables = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"]
        .map(|name| (name, format!("http://{}", bystander.address())));
    let proxy = Proxy::spawn(dir, labelgraft().args(["serve", "--config"]).arg(file).envs(variables)).ready();
    proxy.scrape().one("load", &[("team", "vision")]);
    assert!(bystander.requests().is_empty());
}

#[test]
fn kube_state_metrics_gets_its_two_filters_and_a_filtered_scrape_has_no_rollups() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(
        config(exporter.url())
            .set("upstreams.app.kind", "kube-state-metrics")
            .set("upstreams.app.rollups.team_load", json!({"of": "load", "by": "team"})),
    );
    assert_eq!(
        proxy.get("/metrics/app?other=1").metrics().one("team_load", &[("team", "vision")]).value,
        1.0
    );
    let filtered = proxy.get("/metrics/app?resources=pods&other=1&exclude_resources=nodes").metrics();
    filtered.one("load", &[("team", "vision")]);
    assert!(!filtered.text.contains("team_load"));

    let asked: Vec<_> = exporter.requests().into_iter().map(|request| request.target).collect();
    assert_eq!(asked, ["/metrics", "/metrics?resources=pods&exclude_resources=nodes"]);
}

#[test]
fn own_metrics_account_for_a_scrape() {
    let body = format!("{SERIES}load{{namespace=\"lab\",pod=\"gone\"}} 2\nload 3\nload{{n=\"1\"}} 4\n");
    let exporter = Exporter::serving(body.clone());
    let proxy = serve(config(exporter.url()));
    let served = proxy.get("/metrics/app").metrics().text.len();

    let route = ("route", "/metrics/app");
    let upstream = ("upstream", "app");
    eventually_eq(1.0, || proxy.own("labelgraft_scrapes_total", &[route, ("result", "ok")]));
    eventually_eq(0.0, || proxy.own("labelgraft_scrapes_in_flight", &[]));
    let own = proxy.get("/-/metrics").metrics();
    for (name, labels, expected) in [
        ("labelgraft_scrape_duration_seconds_count", &[route][..], 1),
        ("labelgraft_response_bytes_total", &[route], served),
        ("labelgraft_upstream_requests_total", &[upstream, ("result", "ok")], 1),
        ("labelgraft_upstream_bytes_total", &[upstream], body.len()),
        ("labelgraft_joins_total", &[upstream, ("result", "joined")], 1),
        ("labelgraft_joins_total", &[upstream, ("result", "pod_not_found")], 1),
        ("labelgraft_joins_total", &[upstream, ("result", "no_pod")], 2),
        ("labelgraft_lines_dropped_total", &[upstream, ("reason", "value")], 0),
        ("labelgraft_cache_objects", &[("resource", "pods"), ("state", "live")], 2),
        ("labelgraft_cache_synced", &[], 1),
        ("labelgraft_build_info", &[("version", env!("CARGO_PKG_VERSION"))], 1),
    ] {
        assert_eq!(own.one(name, labels).value, expected as f64, "{name}{labels:?}");
    }
    assert!(own.one("process_resident_memory_bytes", &[]).value > 1e6);
    for sample in &own.samples {
        assert!(sample.name.starts_with("labelgraft_") || sample.name.starts_with("process_"), "{sample:?}");
    }
}
