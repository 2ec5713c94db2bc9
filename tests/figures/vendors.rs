//! One bill for the cards of both vendors.

use std::collections::BTreeMap;
use std::time::SystemTime;

use labelgraft_simulator::Cluster;
use labelgraft_tests::{Config, Dir, Exporter, Metrics, Proxy};

use crate::history::{History, report, rows};

const PRICES: &str = r#"rates:
  - {where: {modelName: "*MI300X*"}, price: 8}
  - {where: {modelName: "NVIDIA*"}, price: 1}
"#;

/// What a proxy serves of the simulated cluster's exporters.
fn scrape(cluster: &Cluster, now: SystemTime) -> Metrics {
    let of_nvidia = cluster.gpu_nodes().into_iter().filter_map(|node| cluster.dcgm(&node, now));
    let of_nvidia = Vec::from_iter(of_nvidia.map(Exporter::serving));
    let of_amd = Exporter::serving(cluster.amd("gpu-amd-1", now).unwrap());
    let dir = Dir::new();
    dir.write("objects.json", cluster.objects(now).to_string());
    let config = Config::new()
        .set("kubernetes.objects", "objects.json")
        .set("kubernetes.watch", ["claims"])
        .upstream("dcgm", "dcgm", Vec::from_iter(of_nvidia.iter().map(Exporter::url)))
        .upstream("amd", "amd", of_amd.url());
    Proxy::serve_in(dir, config).scrape()
}

#[test]
fn a_mixed_fleets_bill_sums_to_its_cards() {
    let now = SystemTime::now();
    let cluster = Cluster::demo(now);
    let mut history = History::default();
    for row in scrape(&cluster, now).select("labelgraft_gpu_share", &[]) {
        let labels = Vec::from_iter(row.labels.iter().map(|(name, value)| format!("{name}={value:?}")));
        history.series(&row.name, &labels.join(","), -1..61, row.value);
    }
    let prometheus = history.serve(&[]);
    let dir = Dir::new();
    let prices = dir.write("prices.yaml", PRICES);
    let flags = ["--by", "modelName", "--prices", prices.to_str().unwrap()];
    let bill = report(&prometheus.url(), 1, &flags).success();

    let mut by_vendor = BTreeMap::<_, [f64; 2]>::new();
    for row in rows(&bill) {
        let [model, _, hours, _, _, _, cost, _] = Vec::from_iter(row.split(','))[..] else { panic!("{row}") };
        let sums = by_vendor.entry(model.split(' ').next().unwrap()).or_default();
        sums[0] += hours.parse::<f64>().unwrap();
        sums[1] += cost.parse::<f64>().unwrap();
    }
    let of_nvidia = (cluster.physical_gpus() - 4) as f64;
    assert_eq!(by_vendor["AMD"], [4.0, 32.0], "{bill}");
    assert!(by_vendor["NVIDIA"].iter().all(|sum| (sum - of_nvidia).abs() < 0.05), "{bill}");
    assert_eq!(by_vendor.len(), 2, "{bill}");
}
