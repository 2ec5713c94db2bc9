//! From values to the proxy's config: what can be said, and what is refused.

use labelgraft_tests::{Authority, Dir, labelgraft, run};
use serde_json::{Value, json};

use crate::chart::{MODES, Objects, helm, read, secured, template, variants};
use crate::kubelet::{command, config_volume, container, tls_secret};

#[test]
fn every_rendered_config_passes_check_with_no_warning() {
    let secret = tls_secret(&Authority::new("monitoring"));
    for mut objects in variants().iter().map(Objects::render).chain(MODES.map(Objects::manifests)) {
        objects.0.push(secret.clone());
        match objects.pod() {
            Some(pod) => {
                let config = config_volume(&pod, &objects);
                let checked =
                    run(command(&pod, "gpu-1").args(["check", "--config"]).arg(config.join("config.yaml")));
                assert_eq!(checked.stderr, "");
                checked.success();
            }
            None => assert_passes_check(&objects),
        }
    }
}

#[test]
fn null_switches_a_label_off_and_removes_anything_else() {
    let power =
        json!({"kind": "kepler", "url": "http://kepler.invalid/metrics", "labels": {"workload": null}});
    let objects = Objects::render(&json!({"config": {
        "allow": null,
        "labels": {"queue": null, "user": null, "team": {"from": "pod.labels.group"}},
        "upstreams": {
            "dcgm": null,
            "power": power,
        },
    }}));
    let config = objects.config();
    assert_eq!(config.get("allow"), None);
    assert_eq!(config["labels"].get("queue"), Some(&Value::Null));
    assert_eq!(config["labels"]["team"], json!({"from": "pod.labels.group"}));
    assert!(config["labels"]["node_pool"].is_array(), "the other default rules stay");
    assert_eq!(config["upstreams"], json!({"power": power}),);
    assert_eq!(objects.one("ClusterRole")["rules"][0]["resources"], json!(["pods", "nodes"]));
    assert_passes_check(&objects);
}

#[test]
fn maps_merge_lists_are_replaced_and_false_and_empty_are_kept() {
    let objects = Objects::render(&json!({"config": {
        "allow": {"node_labels": ["zone"]},
        "upstreams": {"dcgm": {"discover": {"namespace": "nvidia"}, "ledger": false, "keep": []}},
    }}));
    let config = objects.config();
    assert_eq!(config["allow"]["node_labels"], json!(["zone"]));
    let discover = json!({"namespace": "nvidia", "selector": "app=nvidia-dcgm-exporter", "port": 9400});
    assert_eq!(
        config["upstreams"]["dcgm"],
        json!({"kind": "dcgm", "discover": discover, "ledger": false, "keep": []})
    );
}

#[test]
fn a_whole_config_file_is_used_as_it_is_however_it_was_saved() {
    let file = read("config/views.yaml");
    let from_windows = format!("\u{feff}{}", file.replace('\n', "\r\n"));
    for saved in [&file, &from_windows] {
        let objects = Objects::render(&json!({"mode": "kube-state-metrics", "configFile": saved}));
        assert_eq!(objects.config_text(), file);
    }
}

#[test]
fn pods_restart_only_for_a_change_that_cannot_be_reloaded() {
    let pod = |config: Value| Objects::render(&json!({"config": config})).pod();
    let before = pod(json!({}));
    assert_eq!(pod(json!({"allow": {"pod_labels": ["tier"]}})), before);
    assert_ne!(pod(json!({"limits": {"concurrent_scrapes": 2}})), before);

    let mut web = secured();
    let with_passwords = Objects::render(&json!({"web": web})).pod();
    web["basicAuthUsers"] = json!({});
    assert_ne!(Objects::render(&json!({"web": web})).pod(), with_passwords);
}

#[test]
fn a_url_takes_the_place_of_the_default_discover_and_the_other_way_round() {
    for (mode, upstreams) in [
        ("gpu-operator", json!({"dcgm": {"url": "http://dcgm.invalid/metrics"}})),
        (
            "kube-state-metrics",
            json!({"ksm": {"discover": {"namespace": "monitoring", "selector": "app=ksm"}}}),
        ),
    ] {
        assert_passes_check(&Objects::render(&json!({"mode": mode, "config": {"upstreams": upstreams}})));
    }
}

#[test]
fn the_image_is_named_by_version_tag_or_digest() {
    let digest = format!("sha256:{}", "a".repeat(64));
    for (image, suffix) in [
        (json!({}), format!(":{}", env!("CARGO_PKG_VERSION"))),
        (json!({"tag": "edge"}), ":edge".to_owned()),
        (json!({"tag": "edge", "digest": digest}), format!("@{digest}")),
    ] {
        let pod = Objects::render(&json!({"image": image})).pod().unwrap();
        assert_eq!(container(&pod)["image"], format!("registry.example.com/labelgraft{suffix}"));
    }
}

#[test]
fn a_mistake_in_the_values_is_refused_by_name() {
    let upstream = "upstreams: {a: {kind: dcgm, url: 'http://dcgm.invalid/'}}";
    let per_node = format!("{upstream}\nkubernetes: {{node: '${{NODE_NAME}}'}}");
    for (values, cause) in [
        (json!({"podMonitr": {"enabled": true}}), "podMonitr"),
        (json!({"podMonitor": {"enable": true}}), "enable"),
        (json!({"config": {"alow": {}}}), "alow"),
        (json!({"mode": "daemonset"}), "kube-state-metrics"),
        (json!({"web": {"basicAuthUsers": {"prometheus": "not-a-hash"}}}), "basicAuthUsers"),
        // An empty list would let everyone in.
        (json!({"networkPolicy": {"enabled": true, "from": []}}), "from"),
        (json!({"rules": {"prices": {"NVIDIA L4": "cheap"}}}), "prices"),
        (json!({"rules": {"rates": [{"where": {"team": "vision"}, "price": 1}]}}), "team"),
        (json!({"rules": {"rates": [{"where": {"cluster": "east"}}]}}), "price"),
        (json!({"rules": {"enabled": true, "rates": [{"price": 1}, {"price": 2}]}}), "a second price"),
        (json!({"config": {"upstreams": {"dcgm": null}}}), "no upstreams"),
        (json!({"config": {"allow": {}}, "configFile": per_node}), "not both"),
        (json!({"mode": "complete", "configFile": per_node}), "two proxies"),
        (json!({"rules": {"enabled": true, "alerts": {"GpuTooCold": {"enabled": false}}}}), "GpuTooCold"),
        (json!({"views": {"prometheusUrl": "prometheus:9090"}}), "prometheusUrl"),
        (json!({"configFile": "upstreams: ["}), "configFile is not valid"),
        (json!({"configFile": upstream}), "NODE_NAME"),
        (json!({"configFile": per_node, "web": secured()}), "web_config_file: web.yml"),
        (json!({"config": {"web_config_file": "mine.yml"}}), "values under web"),
        (json!({"web": {"clientCaSecret": "tls"}}), "needs web.tlsSecret"),
        (json!({"mode": "sidecar", "web": secured()}), "no effect in mode sidecar"),
        (json!({"web": {"tlsSecret": "tls"}, "podMonitor": {"enabled": true}}), "podMonitor.tlsConfig"),
        (json!({"podMonitor": {"enabled": true, "interval": "15s"}}), "podMonitor.scrapeTimeout"),
    ] {
        let refused = template(&values);
        assert_eq!(refused.code, Some(1), "{values}");
        assert!(refused.stderr.contains(cause), "{values}: {}", refused.stderr);
    }
}

#[test]
fn helm_finds_nothing_to_warn_of() {
    helm(&["lint", "--strict"], &json!({})).success();
}

#[track_caller]
fn assert_passes_check(objects: &Objects) {
    let dir = Dir::new();
    let config = dir.write("config.yaml", objects.config_text());
    run(labelgraft().env("NODE_NAME", "gpu-1").args(["check", "--config"]).arg(config)).success();
}

#[test]
fn a_users_merge_bytes_is_not_undercut_by_the_default_total() {
    let limits = |values| Objects::render(&values).config()["limits"].clone();
    assert_eq!(limits(json!({}))["total_scrape_bytes"], "24MiB");
    assert_eq!(
        limits(json!({"config": {"limits": {"merge_bytes": "1GiB"}}})),
        json!({"merge_bytes": "1GiB"})
    );
}

#[test]
fn a_node_selector_adds_to_the_default_and_an_override_replaces_it() {
    let selector = |daemon_set: Value| {
        Objects::render(&json!({"daemonSet": daemon_set})).pod().unwrap()["spec"]["nodeSelector"].clone()
    };
    let pool = json!({"pool": "gpu"});
    let both = json!({"pool": "gpu", "nvidia.com/gpu.deploy.dcgm-exporter": "true"});
    assert_eq!(selector(json!({"nodeSelector": pool})), both);
    assert_eq!(selector(json!({"nodeSelectorOverride": pool})), pool);
    assert_eq!(selector(json!({"nodeSelectorOverride": {}})), Value::Null);
}

#[test]
fn an_ipv6_host_is_taken_with_or_without_brackets() {
    for host in ["::", "[::]"] {
        let pod = Objects::render(&json!({"listen": {"host": host}})).pod().unwrap();
        assert_eq!(container(&pod)["args"][2], "--listen=[::]:9401");
    }
}

#[test]
fn a_tag_in_the_repository_is_refused_and_a_registrys_port_is_not() {
    let with = |repository: &str| {
        let image = format!("--set-string=image.repository={repository}");
        crate::chart::helm(&["template", "labelgraft", &image], &json!({}))
    };
    assert!(with("localhost:5000/labelgraft:1.0").stderr.contains("image.tag"));
    assert!(with("localhost:5000/labelgraft").success().contains("localhost:5000/labelgraft:"));
}
