//! The demo, as a real Prometheus sees it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use labelgraft_simulator::{Cluster, ExporterVersion};
use labelgraft_tests::{
    Config, Dir, Exporter, Prometheus, Proxy, assert_promtool_parses, promtool, run_with_input,
};

#[test]
fn the_ledger_accounts_for_every_physical_gpu_and_every_watt() {
    let demo = Proxy::demo();
    // An unoptimised build on a busy machine needs more than the usual second.
    let prometheus = Prometheus::every("10s", &[Prometheus::job("labelgraft", demo.address())]);
    let value = |query: &str| prometheus.wait_for(query)[0].value;

    let gpus = Cluster::demo(SystemTime::now()).physical_gpus() as f64;
    assert!((value("sum(labelgraft_gpu_share)") - gpus).abs() < 1e-9);
    assert_eq!(value("count(abs(sum by (UUID) (labelgraft_gpu_share) - 1) < 1e-9)"), gpus);
    let of_nvidia = "DCGM_FI_DEV_POWER_USAGE or DCGM_FI_DEV_BOARD_POWER_WATTS";
    let of_amd = "label_replace(amd_gpu_package_power, 'UUID', '$1', 'serial_number', '(.+)')";
    let difference =
        format!("sum by (UUID) (labelgraft_gpu_power_watts) - max by (UUID) ({of_nvidia} or {of_amd})");
    assert_eq!(value(&format!("count(abs({difference}) < 1e-6)")), gpus);
    assert!(value("max(sum by (UUID) (labelgraft_gpu_busy))") <= 1.0 + 1e-9);
    let repeated = format!("sum({of_nvidia} or {of_amd}) / sum(labelgraft_gpu_power_watts)");
    assert!(value(&repeated) > 1.0, "nothing is shared");

    for sharing in ["none", "mig", "replicas", "vgpu", "partitions"] {
        prometheus.wait_for(&format!("labelgraft_gpu_share{{sharing='{sharing}',pod!='',team!=''}}"));
    }
    prometheus.wait_for(
        "labelgraft_gpu_busy{pod=''} > 0 and on (node) labelgraft_gpu_access_info{access='privileged'}",
    );
    assert_eq!(value("min(labelgraft_upstream_up)"), 1.0);
}

#[test]
fn every_route_parses_and_own_metrics_follow_the_naming_conventions() {
    let demo = Proxy::demo();
    for path in ["/metrics", "/metrics/dcgm", "/metrics/amd", "/metrics/ksm", "/metrics/volcano"] {
        assert_promtool_parses(path, &demo.get(path).metrics().text);
    }
    assert_eq!(demo.own("labelgraft_lines_dropped_total", &[]), 0.0);
    run_with_input(promtool().args(["check", "metrics"]), demo.get("/-/metrics").text()).success();
}

#[test]
fn the_figures_are_the_same_through_the_names_of_exporters_4_8_and_4_9() {
    let start = SystemTime::now();
    // By then the demo's job has hung and its fatal XID has come.
    let now = start + Duration::from_secs(25);
    let [old, new] = [ExporterVersion::V4_8, ExporterVersion::V4_9]
        .map(|version| ledger_figures(&Cluster::demo(start).with_exporter(version), now));

    let unmatched: Vec<_> = old
        .keys()
        .chain(new.keys())
        .filter(|series| old.contains_key(series) != new.contains_key(series))
        .collect();
    assert!(unmatched.is_empty(), "only one version gives {unmatched:#?}");
    for (series, old_value) in &old {
        let new_value = new[series];
        let tolerance = 1e-9 * old_value.abs().max(1.0);
        assert!((old_value - new_value).abs() <= tolerance, "{series:?}: {old_value}, then {new_value}");
    }

    let measured: BTreeSet<_> =
        new.iter().filter(|(_, value)| **value > 0.0).map(|((name, _), _)| name.as_str()).collect();
    for gauge in
        ["busy", "power_watts", "sm_busy", "tensor_busy", "dram_busy", "video_busy", "memory_used_bytes"]
    {
        assert!(measured.contains(&*format!("labelgraft_gpu_{gauge}")), "no {gauge} in {measured:?}");
    }
    assert!(measured.iter().any(|name| name.starts_with("labelgraft_card_")), "{measured:?}");
}

/// A metric's name and labels.
type Series = (String, BTreeMap<String, String>);

/// All that a proxy in front of the cluster's exporters says of its cards and their holders.
fn ledger_figures(cluster: &Cluster, now: SystemTime) -> BTreeMap<Series, f64> {
    let dir = Dir::new();
    dir.write("objects.json", cluster.objects(now).to_string());
    let bodies = cluster.gpu_nodes().into_iter().filter_map(|node| cluster.dcgm(&node, now));
    let exporters: Vec<_> = bodies.map(Exporter::serving).collect();
    let urls: Vec<_> = exporters.iter().map(Exporter::url).collect();
    let config = Config::new()
        .set("kubernetes.objects", "objects.json")
        .set("kubernetes.watch", ["claims"])
        .upstream("dcgm", "dcgm", urls);
    let samples = Proxy::serve_in(dir, config).scrape().samples;
    samples
        .into_iter()
        .filter(|sample| {
            sample.name.starts_with("labelgraft_gpu_") || sample.name.starts_with("labelgraft_card_")
        })
        .map(|sample| ((sample.name, sample.labels), sample.value))
        .collect()
}
