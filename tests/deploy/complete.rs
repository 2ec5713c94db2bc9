//! Mode `complete`, and the shipped values that use it.

use std::collections::BTreeSet;

use labelgraft_tests::{Dir, labelgraft, repository, run};
use serde_json::{Value, json};

use crate::chart::{CHART, Objects, files, helm, items, secured, text};

/// Each platform's files in the chart's `values` folder, in the order in which they are given.
pub(crate) const PLATFORMS: [&[&str]; 7] = [
    &["kube-prometheus-stack"],
    &["victoriametrics"],
    &["openshift"],
    &["kube-prometheus-stack", "gke"],
    &["kube-prometheus-stack", "gpu-operator-dra"],
    &["kube-prometheus-stack", "amd"],
    &["kube-prometheus-stack", "amd-and-nvidia"],
];

pub(crate) fn platform(names: &[&str]) -> Objects {
    let folder = repository().join(CHART).join("values");
    let flags: Vec<_> =
        names.iter().map(|name| format!("--values={}/{name}.yaml", folder.display())).collect();
    let mut arguments = vec!["template", "--namespace=labelgraft", "labelgraft"];
    arguments.extend(flags.iter().map(String::as_str));
    Objects::parse(&helm(&arguments, &json!({})).success())
}

#[test]
fn each_platform_gets_everything_with_valid_configs_and_no_prices() {
    let tested: BTreeSet<_> = PLATFORMS.into_iter().flatten().collect();
    assert_eq!(tested.len(), files(&repository().join(CHART).join("values")).len());

    for names in PLATFORMS {
        let release = platform(names);
        let vendors = if names.contains(&"amd-and-nvidia") { 2 } else { 1 };
        assert_eq!(release.part("gpu-operator").of_kind("DaemonSet").count(), vendors);
        assert_eq!(release.part("kube-state-metrics").one("Deployment")["spec"]["replicas"], 2);
        release.part("views").one("Deployment");
        assert_eq!(release.of_kind("PodMonitor").chain(release.of_kind("VMPodScrape")).count(), vendors + 1);
        assert!(release.part("complete").of_kind("ConfigMap").count() > 0, "{names:?} has no dashboards");

        let rules = release.of_kind("PrometheusRule").chain(release.of_kind("VMRule")).next().unwrap();
        assert!(items(&rules["spec"]["groups"]).all(|group| group["name"] != "labelgraft-prices"));

        let configs = release.of_kind("ConfigMap").filter_map(|map| map["data"]["config.yaml"].as_str());
        let configs = Vec::from_iter(configs);
        assert_eq!(configs.len(), vendors + 1);
        for config in configs {
            let dir = Dir::new();
            let config = dir.write("config.yaml", config);
            run(labelgraft().env("NODE_NAME", "gpu-1").args(["check", "--config"]).arg(config)).success();
        }
    }
}

#[test]
fn each_proxy_has_the_shared_config_and_only_its_own_upstreams() {
    let dcgm = json!({"discover": {"namespace": "nvidia"}});
    let power = json!({"kind": "kepler", "url": "http://kepler.invalid/metrics"});
    let ksm = json!({"url": "http://ksm.invalid/metrics"});
    let shard = json!({"kind": "kube-state-metrics", "url": "http://shard.invalid/metrics"});
    let values = |mode: &str, upstreams: Value| json!({"mode": mode, "config": {"labels": {"queue": null, "tier": "pod.labels.tier"}, "upstreams": upstreams}});
    let all = json!({"dcgm": dcgm, "power": power, "ksm": ksm, "shard": shard});
    let complete = Objects::render(&values("complete", all));

    for (mode, upstreams) in [
        ("gpu-operator", json!({"dcgm": dcgm, "power": power})),
        ("kube-state-metrics", json!({"ksm": ksm, "shard": shard})),
    ] {
        let alone = Objects::render(&values(mode, upstreams));
        assert_eq!(complete.part(mode).config(), alone.config());
        assert_eq!(complete.part(mode).one("ClusterRole")["rules"], alone.one("ClusterRole")["rules"]);
    }
}

#[test]
fn common_labels_are_on_every_object_and_pod_and_in_no_selector() {
    let release = Objects::render(&json!({
        "mode": "complete",
        "commonLabels": {"owner": "platform", "app.kubernetes.io/name": "mine"},
        "web": secured(),
        "views": {"prometheusUrl": "http://prometheus.invalid"},
        "networkPolicy": {"enabled": true},
        "rules": {"enabled": true},
        "dashboards": {"enabled": true},
        "extraObjects": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}}],
    }));
    for object in &release.0 {
        for metadata in [&object["metadata"], &object["spec"]["template"]["metadata"]] {
            if metadata.is_object() {
                assert_eq!(metadata["labels"]["owner"], "platform", "{metadata}");
                assert!(text(&metadata["labels"]["app.kubernetes.io/name"]).starts_with("labelgraft"));
            }
        }
        assert!(!object["spec"]["selector"].to_string().contains("owner"));
    }
}

#[test]
fn the_views_are_closed_with_the_proxies() {
    let release = Objects::render(&json!({
        "web": secured(),
        "views": {"prometheusUrl": "http://prometheus.invalid"},
        "networkPolicy": {"enabled": true},
    }));
    let views = release.part("views");
    assert_eq!(views.one("NetworkPolicy")["spec"]["ingress"][0]["ports"][0]["port"], 9402);
    let pod = views.pod().unwrap();
    let arguments = &pod["spec"]["containers"][0]["args"];
    assert!(items(arguments).any(|argument| argument == "--web-config-file=/etc/labelgraft/web.yml"));
    assert!(views.of_kind("Secret").any(|secret| secret["data"]["web.yml"].is_string()));
    assert_eq!(pod["spec"]["automountServiceAccountToken"], false);
}
