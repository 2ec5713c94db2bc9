//! A real Prometheus finds the proxies through a real API server, and stores no target label as an owner.

use std::collections::BTreeSet;

use labelgraft_tests::{Client, Prometheus, eventually_eq, promtool, repository, run};
use serde_json::{Value, json};

use crate::chart::{Objects, items, read, text, yaml};
use crate::cluster::Cluster;
use crate::kubelet::Running;

const SCRAPE_CONFIGS: &str = "deploy/scrape-configs.yaml";

#[test]
fn promtool_accepts_the_scrape_configs() {
    run(promtool().args(["check", "config", "--lint-fatal"]).arg(repository().join(SCRAPE_CONFIGS)))
        .success();
}

#[test]
fn the_scrape_configs_and_the_pod_monitors_store_the_same_true_labels() {
    let cluster = Cluster::start();
    let sidecar = Objects::manifests("sidecar");
    cluster.api.create(sidecar.one("Namespace"));

    let mut plain: Vec<Value> = items(&yaml(&read(SCRAPE_CONFIGS))["scrape_configs"]).cloned().collect();
    let mut monitored = Vec::new();
    let mut proxies = Vec::new();
    for (mode, release, namespace, node) in [
        ("gpu-operator", "labelgraft", "labelgraft", "gpu-1"),
        ("kube-state-metrics", "labelgraft-ksm", "labelgraft", "cpu-1"),
        ("sidecar", "labelgraft", "dcgm-exporter", "gpu-2"),
    ] {
        let mut values = cluster.values(mode);
        values["podMonitor"] = json!({"enabled": true});
        let mut release = cluster.apply(release, namespace, &values);
        if mode == "sidecar" {
            release.0.push(sidecar.one("DaemonSet").clone());
        }
        proxies.push(Running::start(&cluster.api, &release, node).pass_probes(&Client::new()));
        monitored.extend(jobs_of(release.one("PodMonitor")));
    }

    let kubeconfig = cluster.api.admin_kubeconfig();
    for job in plain.iter_mut().chain(&mut monitored) {
        job["kubernetes_sd_configs"][0]["kubeconfig_file"] = json!(kubeconfig);
        job["scrape_interval"] = "1s".into();
        job["scrape_timeout"] = "1s".into();
    }

    for prometheus in [Prometheus::with_jobs(&plain), Prometheus::with_jobs(&monitored)] {
        let stores = |promql: &str, expected: &[&str]| {
            eventually_eq(expected.iter().map(|&series| series.to_owned()).collect::<BTreeSet<_>>(), || {
                series(&prometheus, promql)
            });
        };
        stores(
            "up == 1",
            &[
                "instance=gpu-1 job=labelgraft node=gpu-1",
                "instance=gpu-2 job=labelgraft node=gpu-2",
                "instance=labelgraft-ksm job=labelgraft",
                "instance=gpu-1 job=labelgraft namespace=labelgraft node=gpu-1 pod=labelgraft-0",
                "instance=gpu-2 job=labelgraft namespace=dcgm-exporter node=gpu-2 pod=dcgm-exporter-0",
                "instance=labelgraft-ksm job=labelgraft namespace=labelgraft pod=labelgraft-ksm-0",
            ],
        );
        stores(
            "count by (gpu, namespace, pod, container, node) (labelgraft_gpu_share{instance='gpu-1'})",
            &["container=main gpu=0 namespace=research node=gpu-1 pod=train", "gpu=1 node=gpu-1"],
        );
        // A sum by node, from a proxy on another node: nothing of the proxy's pod is on it.
        stores(
            "ksm_node_gpu_allocatable",
            &["instance=labelgraft-ksm job=labelgraft node=gpu-1 node_pool=training resource=nvidia_com_gpu"],
        );
        stores(
            "count by (instance) (labelgraft_build_info)",
            &["instance=gpu-1", "instance=gpu-2", "instance=labelgraft-ksm"],
        );
    }
}

fn series(prometheus: &Prometheus, promql: &str) -> BTreeSet<String> {
    let samples = prometheus.query(promql);
    let labels =
        samples.iter().map(|sample| sample.labels.iter().map(|(name, value)| format!("{name}={value}")));
    labels.map(|pairs| pairs.collect::<Vec<_>>().join(" ")).collect()
}

/// The jobs that the Prometheus Operator makes of a PodMonitor: its own target labels, then the monitor's.
fn jobs_of(monitor: &Value) -> Vec<Value> {
    let namespace = &monitor["metadata"]["namespace"];
    let name = format!("{}/{}", text(namespace), text(&monitor["metadata"]["name"]));
    let selector = monitor["spec"]["selector"]["matchLabels"].as_object().expect("no selector");
    let selector: Vec<_> = selector.iter().map(|(key, value)| format!("{key}={}", text(value))).collect();

    let job = |endpoint: &Value| {
        let operators = [
            json!({
                "action": "keep",
                "source_labels": ["__meta_kubernetes_pod_container_port_name"],
                "regex": endpoint["port"],
            }),
            json!({"target_label": "namespace", "source_labels": ["__meta_kubernetes_namespace"]}),
            json!({"target_label": "container", "source_labels": ["__meta_kubernetes_pod_container_name"]}),
            json!({"target_label": "pod", "source_labels": ["__meta_kubernetes_pod_name"]}),
            json!({"target_label": "job", "replacement": name}),
            json!({"target_label": "endpoint", "replacement": endpoint["port"]}),
        ];
        let monitors = items(&endpoint["relabelings"]).map(|step| {
            yaml(
                &step
                    .to_string()
                    .replace("targetLabel", "target_label")
                    .replace("sourceLabels", "source_labels"),
            )
        });
        json!({
            "job_name": format!("podMonitor/{name}{}", text(&endpoint["path"])),
            "metrics_path": endpoint["path"],
            "honor_labels": endpoint["honorLabels"] == true,
            "kubernetes_sd_configs": [{
                "role": "pod",
                "namespaces": {"names": [namespace]},
                "selectors": [{"role": "pod", "label": selector.join(",")}],
            }],
            "relabel_configs": operators.into_iter().chain(monitors).collect::<Value>(),
        })
    };
    items(&monitor["spec"]["podMetricsEndpoints"]).map(job).collect()
}
