//! What `explain` says of the pods in the cases.

use labelgraft_tests::{Exporter, labelgraft, run};
use serde_json::{Value, json};

use crate::case::Stage;

fn explain(stage: &Stage, arguments: &[&str]) -> String {
    let config = stage.dir.write("config.yaml", stage.config.to_string());
    run(labelgraft().args(["explain", "--config"]).arg(config).args(arguments)).success()
}

fn gpus(stage: &Stage, pod: &str) -> Value {
    let mut report: Value = serde_json::from_str(&explain(stage, &["--output=json", pod])).unwrap();
    report["gpus"][0].take()
}

#[test]
fn it_names_a_pods_card_its_share_and_the_evidence() {
    for (case, expected) in [
        ("device-ids", json!(["0", 0.5, "device_ids"])),
        ("dra-from-claims", json!(["1", 1.0, "claim"])),
        ("kai-fractions", json!(["0", 0.5, "scheduler"])),
        ("gke-replicas", json!(["0", 0.25, "exporter"])),
    ] {
        let card = &gpus(&Stage::of(&format!("holders/{case}")), "red/a")["cards"][0];
        assert_eq!(json!([card["gpu"], card["share"], card["evidence"]]), expected, "{case}");
    }
}

#[test]
fn it_says_why_a_card_cannot_be_told_and_which_setting_mends_it() {
    let skipped = explain(&Stage::of("holders/shared-resource-unnamed"), &["red/a"]);
    assert!(skipped.contains("has 1 of nvidia.com/gpu.shared on no known card"), "{skipped}");
    assert!(skipped.contains("NVIDIA_RESOURCE_NAMES"), "{skipped}");

    let card = &gpus(&Stage::of("holders/gke-one-named"), "red/a")["cards"][0];
    assert_eq!(json!([card["sharing"], card["share"]]), json!(["unknown", null]));
    assert!(card["doubt"]["remedy"].as_str().unwrap().contains("--kubernetes-virtual-gpus"), "{card}");
}

#[test]
fn with_the_exporter_out_of_reach_it_says_so_and_goes_by_the_objects() {
    let mut stage = Stage::of("holders/device-ids");
    let broken = Exporter::scripted(|connection| connection.reset());
    stage.config["upstreams"]["dcgm"]["url"] = json!(broken.url());
    let report = gpus(&stage, "red/a");
    assert!(report["exporter_error"].as_str().unwrap().contains("cannot scrape"), "{report}");
    assert_eq!(report["cards"][0]["uuid"], "GPU-00000000-1111-2222-3333-444455556666");
    assert_eq!(report["cards"][0]["share"], 0.5);
}

#[test]
fn in_a_mixed_fleet_it_speaks_only_of_the_pods_own_vendor() {
    let stage = Stage::of("holders/amd-beside-nvidia");
    let report: Value = serde_json::from_str(&explain(&stage, &["--output=json", "blue/b"])).unwrap();
    let [of_amd] = &report["gpus"].as_array().unwrap()[..] else { panic!("{report}") };
    let card = &of_amd["cards"][0];
    assert_eq!(
        json!([of_amd["upstream"], card["sharing"], card["share"]]),
        json!(["amd", "partitions", 0.5])
    );
}
