//! The ledger over real scrapes of AMD's exporter.

use std::collections::BTreeSet;
use std::fs;

use labelgraft_tests::{Config, Dir, Metrics, labelgraft, objects, run, samples};
use serde_json::{Value, json};

const SHARE: &str = "labelgraft_gpu_share";

fn enrich(capture: &str, node: &str, cluster: &[Value]) -> Metrics {
    let dir = Dir::new();
    let config = Config::new()
        .set("kubernetes.watch", ["claims"])
        .upstream("amd", "amd", "http://127.0.0.1/metrics")
        .set("upstreams.amd.node", node);
    let mut command = labelgraft();
    command.args(["enrich", "--config"]).arg(dir.write("config.yaml", config.to_string()));
    command.arg("--objects").arg(dir.write("objects.json", objects::list(cluster)));
    Metrics::parse(&run(command.arg(samples().join("amd").join(capture))).success())
}

/// The items of a captured list, which leave their kind to it.
fn items(file: &str, kind: &str) -> Vec<Value> {
    let text = fs::read_to_string(samples().join("amd").join(file)).unwrap();
    let list: Value = serde_json::from_str(&text).unwrap();
    let mut items = list["items"].as_array().unwrap().clone();
    for item in &mut items {
        item["apiVersion"] = list["apiVersion"].clone();
        item["kind"] = kind.into();
    }
    items
}

/// The captured slices and claim, with a node and the claim's pod.
fn cluster_of_mi300x() -> Vec<Value> {
    let mut pod = objects::pod("dra-test", "load-2part", "mi300x-node", &[]);
    pod["spec"]["containers"] = json!([{"name": "burn", "resources": {"claims": [{"name": "parts"}]}}]);
    pod["spec"]["resourceClaims"] = json!([{"name": "parts", "resourceClaimName": "load-2part-parts-55fv7"}]);
    pod["status"] = json!({"phase": "Running", "startTime": "2020-01-01T00:00:00Z"});
    let slices = items("mi300x-cpx-resourceslices.json", "ResourceSlice");
    let claims = items("mi300x-cpx-resourceclaims.json", "ResourceClaim");
    [vec![objects::node("mi300x-node", &[]), pod], slices, claims].concat()
}

#[test]
fn eight_mi300x_are_eight_cards_and_two_partitions_are_a_quarter_of_one() {
    for (cluster, model) in [(Vec::new(), "102-G30213-0C"), (cluster_of_mi300x(), "AMD Instinct MI300X OAM")]
    {
        let served = enrich("mi300x-cpx.prom", "mi300x-node", &cluster);
        let cards: BTreeSet<_> = served.select(SHARE, &[]).iter().map(|row| row.label("UUID")).collect();
        assert_eq!((cards.len(), served.sum(SHARE, &[])), (8, 8.0));

        let pod = [("pod", "load-2part"), ("sharing", "partitions"), ("gpu", "7"), ("modelName", model)];
        let figures = [SHARE, "labelgraft_gpu_busy", "labelgraft_gpu_power_watts"];
        assert_eq!(figures.map(|name| served.one(name, &pod).value), [0.25, 0.25, 471.0]);
        assert_eq!(served.sum(SHARE, &[("sharing", "unknown")]), 0.0);
        assert!(served.select("labelgraft_gpu_unplaced", &[]).is_empty());

        assert_eq!(served.sum("labelgraft_gpu_power_watts", &[]), served.sum("amd_gpu_package_power", &[]));
        assert_eq!(served.sum("labelgraft_card_memory_size_bytes", &[]), 8.0 * 196_592.0 * 1024.0 * 1024.0);
    }
}

#[test]
fn a_second_pod_on_the_captured_claim_has_half_of_it() {
    let mut cluster = cluster_of_mi300x();
    let mut second = cluster[1].clone();
    second["metadata"]["name"] = "second".into();
    second["metadata"]["uid"] = "second".into();
    cluster.push(second);
    let served = enrich("mi300x-cpx.prom", "mi300x-node", &cluster);
    for pod in ["load-2part", "second"] {
        assert_eq!(served.one(SHARE, &[("pod", pod), ("sharing", "partitions")]).value, 0.125);
    }
}

#[test]
fn virtual_functions_with_no_serials_are_a_card_each() {
    let served = enrich("mi325x-virtual-functions.prom", "n1", &[]);
    assert_eq!(served.sum(SHARE, &[("sharing", "none")]), 8.0);
    for (card, pod) in [("n1-gpu0", "pytorch-resnet50-cifar100"), ("n1-gpu1", "pytorch-vgg256-cifar10")] {
        assert_eq!(served.one(SHARE, &[("UUID", card), ("pod", pod)]).value, 1.0);
    }
    assert!(served.select("labelgraft_gpu_busy", &[]).is_empty(), "the capture has no activity");
}
