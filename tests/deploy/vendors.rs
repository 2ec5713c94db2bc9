//! A proxy for each vendor's nodes.

use serde_json::{Value, json};

use crate::chart::{Objects, template, text};

/// The objects of the proxy on AMD's nodes, and those of the rest of the release.
fn apart(values: &Value) -> (Objects, Objects) {
    let is_of_amd = |object: &Value| text(&object["metadata"]["name"]).contains("labelgraft-amd");
    let (of_amd, others) = Objects::render(values).0.into_iter().partition(is_of_amd);
    (Objects(of_amd), Objects(others))
}

#[test]
fn amds_proxy_has_its_own_nodes_and_exporter_and_changes_nothing_else() {
    let power = json!({"kind": "kepler", "url": "http://kepler.invalid/metrics"});
    let upstreams = json!({"dcgm": {"discover": {"namespace": "green"}}, "power": power});
    let mut values = json!({"mode": "complete", "config": {"upstreams": upstreams}});
    let without_amd = Objects::render(&values);
    values["amd"] = json!({"enabled": true});
    values["config"]["upstreams"]["amd"] = json!({"discover": {"namespace": "red"}});

    let (of_amd, others) = apart(&values);
    assert_eq!(others.0, without_amd.0);
    let discover =
        json!({"namespace": "red", "selector": "app.kubernetes.io/name=metrics-exporter", "port": 5000});
    assert_eq!(
        of_amd.config()["upstreams"],
        json!({"amd": {"kind": "amd", "discover": discover}, "power": power})
    );
    let pod = of_amd.pod().unwrap();
    assert_eq!(pod["spec"]["nodeSelector"], json!({"feature.node.kubernetes.io/amd-gpu": "true"}));
    assert_eq!(pod["spec"]["tolerations"][0]["key"], "amd.com/gpu");

    let of_nvidia = others.part("gpu-operator");
    assert_ne!(of_amd.one("DaemonSet")["spec"]["selector"], of_nvidia.one("DaemonSet")["spec"]["selector"]);
    assert_eq!(of_amd.one("ClusterRole")["rules"], of_nvidia.one("ClusterRole")["rules"]);
}

#[test]
fn a_release_can_be_for_amd_alone_on_nodes_of_the_users_choice() {
    let amd = json!({"enabled": true, "nodeSelector": {"pool": "instinct"}});
    let (of_amd, others) = apart(&json!({"nvidia": {"enabled": false}, "amd": amd}));
    assert_eq!(of_amd.pod().unwrap()["spec"]["nodeSelector"], amd["nodeSelector"]);
    assert!(others.0.is_empty(), "{others:?}");
}

#[test]
fn vendors_that_do_not_fit_the_other_values_are_refused() {
    for (values, cause) in [
        (json!({"nvidia": {"enabled": false}}), "nvidia.enabled or amd.enabled"),
        (json!({"amd": {"enabled": true}, "mode": "sidecar"}), "for dcgm-exporter"),
        (json!({"amd": {"enabled": true}, "configFile": "upstreams: {}"}), "cannot serve both"),
    ] {
        let refused = template(&values);
        assert!(refused.code == Some(1) && refused.stderr.contains(cause), "{values}: {}", refused.stderr);
    }
}
