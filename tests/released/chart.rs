//! The chart still takes every released value, and each still has its effect.

use labelgraft_tests::{Dir, program, repository, run_with_input};
use regex::Regex;
use serde_json::{Value, json};

use crate::release::{path, read, yaml};

#[track_caller]
fn render(values: &Value) -> String {
    let home = Dir::new();
    let mut helm = program("helm");
    helm.env_clear().env("HOME", home.path());
    helm.args(["template", "labelgraft", "--values=-"]).arg(repository().join("deploy/helm/labelgraft"));
    run_with_input(&mut helm, values.to_string()).success()
}

/// A copy of the whole of values.yaml, as many users keep.
fn defaults() -> Value {
    let mut values = yaml(path("chart/defaults.yaml"));
    values["image"]["repository"] = json!("registry.example.com/labelgraft");
    values
}

#[test]
fn the_default_values_give_each_mode_its_objects() {
    for (mode, workload) in
        [("gpu-operator", Some("DaemonSet")), ("kube-state-metrics", Some("Deployment")), ("sidecar", None)]
    {
        let mut values = defaults();
        values["mode"] = json!(mode);
        let rendered = render(&values);
        for kind in
            ["ConfigMap", "ServiceAccount", "ClusterRole", "ClusterRoleBinding"].into_iter().chain(workload)
        {
            assert!(rendered.contains(&format!("\nkind: {kind}\n")), "mode {mode} has no {kind}");
        }
    }
}

#[test]
fn every_value_has_its_effect() {
    let file = path("chart/every-value.yaml");
    let mut values = yaml(&file);
    let mut rendered = render(&values);
    values["mode"] = json!("kube-state-metrics");
    values["config"]["upstreams"] = json!({});
    rendered += &render(&values);

    for marker in Regex::new("kept-[a-z-]+").unwrap().find_iter(&read(&file)) {
        assert!(rendered.contains(marker.as_str()), "the value {} has no effect", marker.as_str());
    }
    for text in ["[::]:8443", "log-format=json", "maxUnavailable: 3", "Always", "scrapeTimeout: 50s"] {
        assert!(rendered.contains(text), "{text} is missing");
    }
    assert!(!rendered.contains("\nkind: ServiceAccount\n") && !rendered.contains("\nkind: ClusterRole\n"));
}

#[test]
fn a_digest_and_a_whole_config_file_are_taken() {
    let digest = format!("sha256:{}", "0".repeat(64));
    let mut values = defaults();
    values["image"]["digest"] = json!(digest);
    values["configFile"] = json!(read(path("config/kepler.yaml")));
    let rendered = render(&values);
    assert!(rendered.contains(&format!("labelgraft@{digest}")) && rendered.contains("kind: kepler"));
}

#[test]
fn a_sidecar_takes_a_web_config_file() {
    let mut values = defaults();
    values["mode"] = json!("sidecar");
    values["config"]["web_config_file"] = json!("/etc/web/web.yml");
    assert!(render(&values).contains("web_config_file: /etc/web/web.yml"));
}
