//! What a Prometheus would scrape from the demo in each of its first minutes.
//!
//! `labelgraft demo` follows the wall clock. Here a proxy with the same config is in front of the same
//! simulated cluster, and the test says what time it is.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use labelgraft_simulator::Cluster;
use labelgraft_tests::{ApiServer, Config, Dir, Exporter, Metrics, Proxy, Sample, Signal, eventually_eq};
use serde_json::{Value, json};

use crate::shipped::parse;

/// 2025-10-01T00:00:00Z. The proxy takes a pod of that time for long since started.
const START: u64 = 1_759_276_800;
const SHARDS: usize = 2;

/// The samples of each minute from 0 to `last_minute`, with times counted from the demo's start.
pub(crate) fn scrapes(last_minute: usize) -> Vec<Vec<Sample>> {
    let start = UNIX_EPOCH + Duration::from_secs(START);
    let cluster = Cluster::demo(start);
    let now = Arc::new(Mutex::new(start));
    let exporters = exporters(cluster.clone(), Arc::clone(&now));
    let dir = Dir::new();
    dir.write("objects.json", cluster.objects(start).to_string());
    let proxy = Proxy::serve_in(dir, config(&cluster, &exporters));

    // The demo has no API server to report on, so a second proxy gives the last of its own metrics.
    let api = ApiServer::start();
    let app = Exporter::serving("load 1\n");
    let watcher =
        Proxy::serve(Config::new().kubeconfig(&api.admin_kubeconfig()).upstream("app", "generic", app.url()));

    let mut scrapes = Vec::new();
    for minute in 0..=last_minute {
        let time = start + Duration::from_secs(60 * minute as u64);
        *now.lock().unwrap() = time;
        proxy.dir.write("objects.json", cluster.objects(time).to_string());
        proxy.process.signal(Signal::HUP);
        let reloads = || proxy.own("labelgraft_config_reloads_total", &[("result", "ok")]);
        eventually_eq((minute + 1) as f64, reloads);

        // The labels that a PodMonitor gives its targets.
        let pod = [("namespace", "monitoring"), ("pod", "proxy"), ("container", "proxy")];
        let mut samples = stored(proxy.scrape(), "demo", "demo", &pod);
        samples.iter_mut().for_each(count_from_the_start);
        samples.extend(stored(proxy.get("/-/metrics").metrics(), "own", "demo", &[]));
        samples.extend(stored(watcher.get("/-/metrics").metrics(), "own", "watcher", &[]));
        scrapes.push(samples);
    }
    scrapes
}

fn exporters(cluster: Cluster, now: Arc<Mutex<SystemTime>>) -> Exporter {
    Exporter::scripted(move |connection| {
        let now = *now.lock().unwrap();
        let body = match connection.request.target[1..].split_once('/') {
            Some(("dcgm", node)) => cluster.dcgm(node, now).expect("the node has GPUs"),
            Some(("amd", node)) => cluster.amd(node, now).expect("the node has GPUs"),
            Some(("ksm", shard)) => cluster.kube_state_metrics(shard.parse().expect("a number"), SHARDS, now),
            _ => cluster.volcano(now),
        };
        connection.ok(body)
    })
}

fn config(cluster: &Cluster, exporters: &Exporter) -> Value {
    let base = format!("http://{}", exporters.address());
    let mut config = parse("config/views.yaml");
    config["kubernetes"]["objects"] = json!(["objects.json"]);
    // A grace would run on the wall clock.
    config["kubernetes"]["deleted_grace"] = json!("0s");
    let upstreams = &mut config["upstreams"];
    upstreams["dcgm"].as_object_mut().expect("a map").remove("discover");
    upstreams["dcgm"]["url"] = cluster.gpu_nodes().iter().map(|node| format!("{base}/dcgm/{node}")).collect();
    let of_amd = Vec::from_iter(cluster.amd_nodes().iter().map(|node| format!("{base}/amd/{node}")));
    upstreams["amd"] = json!({"kind": "amd", "url": of_amd});
    upstreams["ksm"]["url"] = (0..SHARDS).map(|shard| format!("{base}/ksm/{shard}")).collect();
    upstreams["volcano"] = json!({"kind": "generic", "url": format!("{base}/volcano")});
    config
}

/// A scrape as Prometheus stores it with `honor_labels: true`, where even an empty label wins over the target's.
fn stored(scrape: Metrics, job: &str, instance: &str, more_labels: &[(&str, &str)]) -> Vec<Sample> {
    let mut samples = scrape.samples;
    samples.extend(Metrics::parse("up 1\n").samples);
    for sample in &mut samples {
        for &(name, value) in [("job", job), ("instance", instance)].iter().chain(more_labels) {
            sample.labels.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
    }
    samples
}

/// promtool's clock starts at 0.
fn count_from_the_start(sample: &mut Sample) {
    if sample.name.ends_with("_timestamp_seconds") || sample.name == "ksm_job_start_time_seconds" {
        sample.value -= START as f64;
    }
}
