//! The chart still takes every released value, and each still has its effect.

use std::path::PathBuf;

use labelgraft_tests::{Dir, program, repository, run_with_input};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::release::{Release, read, yaml};

const IMAGE: &str = "registry.example.com/labelgraft";

/// What the chart makes of these files, with `values` laid over them.
#[track_caller]
fn render_files(files: &[PathBuf], values: &Value) -> String {
    let home = Dir::new();
    let mut helm = program("helm");
    helm.env_clear().env("HOME", home.path());
    helm.args(["template", "labelgraft"]).arg(repository().join("deploy/helm/labelgraft"));
    for file in files {
        helm.arg("--values").arg(file);
    }
    run_with_input(helm.arg("--values=-"), values.to_string()).success()
}

#[track_caller]
fn render(values: &Value) -> String {
    render_files(&[], values)
}

/// A copy of the whole of values.yaml, as many users keep.
fn defaults(release: &Release) -> Value {
    let mut values: Value = yaml(release.path("chart/defaults.yaml"));
    values["image"]["repository"] = json!(IMAGE);
    values
}

/// Each as `KIND/NAME`.
fn objects(rendered: &str) -> Vec<String> {
    let parse = |document| Value::deserialize(document).expect("the chart renders YAML");
    let documents = serde_yaml::Deserializer::from_str(rendered).map(parse);
    let name = |object: Value| {
        Some(format!("{}/{}", object["kind"].as_str()?, object["metadata"]["name"].as_str()?))
    };
    documents.filter_map(name).collect()
}

#[test]
fn the_default_values_give_each_mode_its_objects() {
    let modes =
        [("gpu-operator", Some("DaemonSet")), ("kube-state-metrics", Some("Deployment")), ("sidecar", None)];
    for release in Release::all() {
        for (mode, workload) in modes {
            let mut values = defaults(&release);
            values["mode"] = json!(mode);
            let rendered = render(&values);
            for kind in ["ConfigMap", "ServiceAccount", "ClusterRole", "ClusterRoleBinding"]
                .into_iter()
                .chain(workload)
            {
                assert!(
                    rendered.contains(&format!("\nkind: {kind}\n")),
                    "{}: {mode} has no {kind}",
                    release.name
                );
            }
        }
    }
}

#[test]
fn every_value_has_its_effect() {
    let marked = Regex::new("kept-[a-z-]+").unwrap();
    for release in Release::all() {
        let file = release.path("chart/every-value.yaml");
        let mut values: Value = yaml(&file);
        let mut rendered = render(&values);
        values["mode"] = json!("kube-state-metrics");
        values["config"]["upstreams"] = json!({});
        rendered += &render(&values);

        for marker in marked.find_iter(&read(&file)) {
            assert!(rendered.contains(marker.as_str()), "the value {} has no effect", marker.as_str());
        }
        for text in &release.offered.every_value.shows {
            assert!(rendered.contains(text), "{}: {text:?} is missing", release.name);
        }
        for text in &release.offered.every_value.lacks {
            assert!(!rendered.contains(text), "{}: {text:?} is there", release.name);
        }
    }
}

#[test]
fn the_shipped_values_files_give_their_objects() {
    for release in Release::all() {
        for installation in &release.offered.installations {
            let names = &installation.files;
            let files: Vec<_> =
                names.iter().map(|name| release.path(&format!("chart/values/{name}.yaml"))).collect();
            let rendered = render_files(&files, &json!({"image": {"repository": IMAGE}}));
            let objects = objects(&rendered);
            for object in &installation.objects {
                assert!(objects.contains(object), "{names:?} give no {object}");
            }
            for text in &installation.shows {
                assert!(rendered.contains(text), "{names:?} do not show {text}");
            }
        }
    }
}

#[test]
fn a_digest_and_a_whole_config_file_are_taken() {
    let digest = format!("sha256:{}", "0".repeat(64));
    for release in Release::all() {
        let mut values = defaults(&release);
        values["image"]["digest"] = json!(digest);
        values["configFile"] = json!(read(release.path("config/kepler.yaml")));
        let rendered = render(&values);
        assert!(rendered.contains(&format!("labelgraft@{digest}")), "{}", release.name);
        assert!(rendered.contains("kind: kepler"), "{}", release.name);
    }
}

#[test]
fn a_sidecar_takes_a_web_config_file() {
    for release in Release::all() {
        let mut values = defaults(&release);
        values["mode"] = json!("sidecar");
        values["config"]["web_config_file"] = json!("/etc/web/web.yml");
        assert!(render(&values).contains("web_config_file: /etc/web/web.yml"), "{}", release.name);
    }
}

#[test]
fn a_chart_that_is_not_enabled_makes_nothing() {
    for release in Release::all() {
        let mut values = defaults(&release);
        values["enabled"] = json!(false);
        assert_eq!(render(&values).trim(), "", "{}", release.name);
    }
}
