//! Real exporters' output, and real clusters' objects, through `labelgraft enrich`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use labelgraft_tests::{
    Config, Dir, Exporter, Metrics, Prometheus, assert_promtool_parses, eventually_eq, labelgraft, objects,
    run, samples,
};
use serde_json::{Value, json};

/// The files under a folder with one of these extensions, in order.
fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, extensions));
        } else if extensions.iter().any(|extension| path.extension().is_some_and(|own| own == *extension)) {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// Enriches a capture with the objects in the YAML files beside it, if there are any.
fn enrich(capture: &Path, config: Config) -> Metrics {
    let name = capture.strip_prefix(samples()).unwrap().to_str().unwrap();
    let kinds = [("amd/", "amd"), ("dcgm", "dcgm"), ("ksm", "kube-state-metrics"), ("cadvisor", "cadvisor")];
    let kind = kinds.iter().find(|(word, _)| name.contains(word)).map_or("generic", |(_, kind)| kind);
    let dir = Dir::new();
    let config = config.upstream("capture", kind, "http://127.0.0.1/metrics");

    let mut command = labelgraft();
    command.args(["enrich", "--config"]).arg(dir.write("config.yaml", config.to_string()));
    command.arg("--objects").arg(dir.write("none.json", objects::list(&[])));
    for file in files(capture.parent().unwrap(), &["yaml"]) {
        command.arg("--objects").arg(file);
    }
    if name.ends_with(".om") {
        command.arg("--format=openmetrics");
    }
    let finished = run(command.arg(capture));
    assert_eq!(finished.code, Some(0), "{name}: {}", finished.stderr);
    Metrics::parse(&finished.stdout)
}

/// Example lines in AMD's manual leave labels out with dots, and one OpenMetrics case has a
/// timestamp that 64 bits of milliseconds cannot hold.
fn can_be_served(line: &str) -> bool {
    !line.contains("...}") && !line.contains(" 12345678901234567890.")
}

#[test]
fn every_capture_comes_out_whole_and_both_promtool_and_prometheus_take_it() {
    let captures = files(&samples(), &["prom", "om"]);
    assert!(!captures.is_empty(), "there are no captures");
    let outputs: Vec<_> =
        captures.iter().map(|capture| enrich(capture, Config::new().set("allow.everywhere", "*"))).collect();

    for (capture, output) in captures.iter().zip(&outputs) {
        let name = capture.display().to_string();
        assert_promtool_parses(&name, &output.text);
        let input = fs::read_to_string(capture).unwrap();
        let lines = input.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let expected = lines.filter(|line| can_be_served(line)).count();
        let passed = output.samples.iter().filter(|sample| !sample.name.starts_with("labelgraft_")).count();
        assert_eq!(passed, expected, "samples of {name}");
    }

    let bodies: Vec<_> = outputs.iter().map(|output| output.text.clone()).collect();
    let server = Exporter::scripted(move |connection| {
        let index: usize = connection.request.target[1..].parse().unwrap();
        connection.ok(&bodies[index])
    });
    let targets: Vec<_> = captures
        .iter()
        .enumerate()
        .map(|(index, capture)| {
            let labels = json!({"__metrics_path__": format!("/{index}"), "capture": capture});
            json!({"targets": [server.address().to_string()], "labels": labels})
        })
        .collect();
    let prometheus = Prometheus::every(
        "5s",
        &[json!({
            "job_name": "captures", "honor_timestamps": false, "static_configs": targets,
        })],
    );
    eventually_eq(Some(captures.len() as f64), || {
        prometheus.value("sum(max_over_time(up{job='captures'}[1h]))")
    });
    for (capture, output) in captures.iter().zip(&outputs) {
        let query =
            format!("max(max_over_time(scrape_samples_scraped{{capture={capture:?},exported_job=''}}[1h]))");
        assert_eq!(prometheus.value(&query), Some(output.samples.len() as f64), "{}", capture.display());
    }
}

fn items(file: &Path) -> Vec<Value> {
    let mut list: Value = serde_yaml::from_str(&fs::read_to_string(file).unwrap()).unwrap();
    serde_json::from_value(list["items"].take()).unwrap()
}

/// An object's labels under the names that the manual gives them.
fn copied(object: &Value, prefix: &str) -> impl Iterator<Item = (String, String)> {
    let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
    labels.filter(|(_, value)| *value != "").map(move |(key, value)| {
        let name = key.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        (format!("{prefix}{name}"), value.as_str().unwrap().to_owned())
    })
}

#[test]
fn in_real_clusters_each_pod_series_gets_its_own_pods_labels_and_loses_nothing() {
    let captures = files(&samples().join("clusters"), &["prom"]);
    assert!(!captures.is_empty(), "there are no captures of clusters");
    for capture in captures {
        let pods = items(&capture.with_file_name("pods.yaml"));
        let nodes = items(&capture.with_file_name("nodes.yaml"));
        let config = Config::new()
            .set("allow", json!({"pod_labels": "*", "node_labels": "*"}))
            .set(
                "labels",
                json!({"owner_uid": "pod.uid", "workload": null, "workload_kind": null, "queue": null}),
            )
            .set("limits.added_labels", 1000);
        let before = Metrics::parse(&fs::read_to_string(&capture).unwrap());
        let after = enrich(&capture, config);
        assert_eq!(after.samples.len(), before.samples.len(), "{}", capture.display());

        let mut joined = BTreeSet::new();
        for (old, new) in before.samples.iter().zip(&after.samples) {
            assert_eq!(
                (&new.name, new.value.to_bits(), new.timestamp),
                (&old.name, old.value.to_bits(), old.timestamp)
            );
            let pod = pods.iter().find(|pod| {
                let is = |field: &str, label| pod["metadata"][field] == old.label(label);
                is("namespace", "namespace")
                    && is("name", "pod")
                    && (old.label("uid").is_empty() || is("uid", "uid"))
            });

            let mut expected = BTreeMap::new();
            let mut node = old.label("node");
            if let Some(pod) = pod {
                let uid = pod["metadata"]["uid"].as_str().unwrap();
                joined.insert(uid);
                expected.insert("owner_uid".to_owned(), uid.to_owned());
                expected.extend(copied(pod, "pod_label_"));
                if node.is_empty() {
                    node = pod["spec"]["nodeName"].as_str().unwrap_or_default();
                }
            }
            expected.insert("node".to_owned(), node.to_owned());
            for node in nodes.iter().filter(|candidate| candidate["metadata"]["name"] == node) {
                expected.extend(copied(node, "node_label_"));
            }
            expected.extend(old.labels.clone().into_iter().filter(|(_, value)| !value.is_empty()));

            let mut seen = new.labels.clone();
            for labels in [&mut seen, &mut expected] {
                labels.retain(|_, value| !value.is_empty());
            }
            assert_eq!(seen, expected, "{} in {}", old.name, capture.display());
        }
        assert!(
            joined.len() * 2 > pods.len(),
            "only {} pods have series in {}",
            joined.len(),
            capture.display()
        );
    }
}
