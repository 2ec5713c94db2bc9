//! Files that say the same thing twice still agree.

use std::fs;
use std::path::Path;

use labelgraft_tests::{program, repository, run};
use serde_json::Value;

use crate::chart::{CHART, Objects, copy_of_sources, files, items, read, yaml};
use crate::kubelet::container;

#[test]
fn rendering_again_changes_nothing() {
    let copy = copy_of_sources();
    let mut originals = files(&repository().join("deploy"));
    originals.push(repository().join("config/views.yaml"));
    let in_copy = |original: &Path| copy.path().join(original.strip_prefix(repository()).unwrap());

    run(program("bash").arg(copy.join("deploy/render")).env("HOME", copy.path())).success();

    assert_eq!(
        files(&copy.join("deploy")).len(),
        originals.len() - 1,
        "a file is missing: run deploy/render"
    );
    for original in &originals {
        let is_same = fs::read(original).unwrap() == fs::read(in_copy(original)).unwrap();
        assert!(is_same, "{} is out of date: run deploy/render", original.display());
    }
}

#[test]
fn the_sidecar_is_the_same_in_the_manifest_and_in_the_values_for_nvidias_chart() {
    let values = yaml(&read("deploy/dcgm-exporter/values.yaml"));
    let manifests = Objects::manifests("sidecar");
    let pod = manifests.pod().unwrap();

    assert_eq!(values["initContainers"], pod["spec"]["initContainers"]);
    let exporter = &pod["spec"]["containers"][0];
    assert_eq!(values["config"]["metrics"][0]["file"], exporter["args"][1]);
    assert!(items(&exporter["volumeMounts"]).any(|mount| *mount == values["extraVolumeMounts"][0]));
    for mount in items(&container(&pod)["volumeMounts"]).chain(items(&values["extraVolumeMounts"])) {
        let volume = |list: &Value| items(list).find(|volume| volume["name"] == mount["name"]).cloned();
        assert_eq!(volume(&values["extraConfigMapVolumes"]), volume(&pod["spec"]["volumes"]));
    }
    assert_eq!(values["serviceAccount"]["name"], manifests.one("ServiceAccount")["metadata"]["name"]);
    assert_eq!(values["podLabels"], manifests.one("PodMonitor")["spec"]["selector"]["matchLabels"]);
}

#[test]
fn the_exporter_gets_the_same_settings_however_it_is_installed() {
    let settings = &yaml(&read("deploy/dcgm-exporter/values.yaml"))["extraEnv"];
    assert!(items(settings).any(|setting| setting["name"] == "KUBERNETES_VIRTUAL_GPUS"));

    let operator = yaml(&read("deploy/dcgm-exporter/gpu-operator-values.yaml"));
    assert_eq!(&operator["dcgmExporter"]["env"], settings);

    let pod = Objects::manifests("sidecar").pod().unwrap();
    for setting in items(settings) {
        assert!(items(&pod["spec"]["containers"][0]["env"]).any(|own| own == setting), "{setting}");
    }
}

#[test]
fn the_sidecar_has_the_daemon_sets_image_and_resources() {
    let [sidecar, own] = ["sidecar", "gpu-operator"].map(|mode| Objects::manifests(mode).pod().unwrap());
    for field in ["image", "resources", "env", "ports"] {
        assert_eq!(container(&sidecar)[field], container(&own)[field]);
    }
}

#[test]
fn the_chart_has_the_workspaces_version() {
    let chart = yaml(&read(format!("{CHART}/Chart.yaml")));
    assert_eq!([&chart["version"], &chart["appVersion"]], [env!("CARGO_PKG_VERSION"); 2]);
}
