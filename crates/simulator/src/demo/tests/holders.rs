//! What the objects tell of each card's holder, held against what the exporters say.

use std::collections::BTreeMap;

use super::*;

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn of_kind(kind: &str) -> Vec<Value> {
    items(&cluster().objects(at(0))["items"]).filter(|item| item["kind"] == kind).cloned().collect()
}

fn named(kind: &str, wanted: &str) -> Value {
    of_kind(kind).into_iter().find(|object| name(object) == wanted).unwrap()
}

fn pods_on(node: &str) -> Vec<Value> {
    of_kind("Pod").into_iter().filter(|pod| pod["spec"]["nodeName"] == node).collect()
}

fn device_ids(pod: &Value) -> Vec<&str> {
    items(&pod["status"]["containerStatuses"][0]["allocatedResourcesStatus"])
        .flat_map(|status| items(&status["resources"]))
        .map(|device| text(&device["resourceID"]))
        .collect()
}

fn limits(pod: &Value) -> &Value {
    &pod["spec"]["containers"][0]["resources"]["limits"]
}

fn utilisation(node: &str, gpu: usize) -> Vec<String> {
    card(node, gpu, "DEV_GPU_UTIL", 0)
}

#[test]
fn a_started_pod_has_an_id_for_each_device_even_once_it_has_finished() {
    let pods = of_kind("Pod");
    for pod in pods.iter().filter(|pod| pod["status"]["phase"] != "Pending") {
        let statuses = &pod["status"]["containerStatuses"][0]["allocatedResourcesStatus"];
        let listed: BTreeMap<_, _> = items(statuses)
            .map(|status| (text(&status["name"]), items(&status["resources"]).count()))
            .collect();
        let granted: BTreeMap<_, _> = limits(pod)
            .as_object()
            .unwrap()
            .iter()
            .filter(|(resource, _)| resource.contains(".com/") || resource.ends_with("vgpu-number"))
            .map(|(resource, count)| (resource.as_str(), text(count).parse().unwrap()))
            .collect();
        assert_eq!(listed, granted, "{}", name(pod));
    }
    assert_eq!(device_ids(&named("Pod", "tokenizer-worker-0")).len(), 2);
    assert!(device_ids(&named("Pod", "long-context-worker-0")).is_empty());
}

#[test]
fn no_two_running_pods_have_the_same_id() {
    let pods = of_kind("Pod");
    let mut seen = BTreeSet::new();
    for id in pods.iter().filter(|pod| pod["status"]["phase"] == "Running").flat_map(device_ids) {
        assert!(seen.insert(id), "{id}");
    }
}

#[test]
fn the_ids_agree_with_the_exporters() {
    let pods = of_kind("Pod");
    let body = all_dcgm(0);
    for line in samples(&body).filter(|line| line.starts_with("DCGM_FI_DEV_POWER_USAGE{")) {
        let Some(holder) = label(line, "pod") else { continue };
        let ids = device_ids(pods.iter().find(|pod| name(pod) == holder).unwrap());
        let uuid = label(line, "UUID").unwrap();
        if label(line, "dra_claim_name").is_some() {
            assert!(ids.is_empty(), "{line}");
        } else if label(line, "GPU_I_ID").is_some() {
            assert!(ids[0].starts_with("MIG-"), "{line}");
        } else if let Some(replica) = label(line, "vgpu") {
            assert_eq!(ids, [format!("{uuid}::{replica}")]);
        } else {
            assert!(ids.iter().any(|id| id.starts_with(uuid)), "{line}");
        }
    }
}

#[test]
fn only_the_ids_tell_all_the_sharers_of_one_time_sliced_card() {
    let [line] = &utilisation("gpu-sliced-1", 2)[..] else { panic!("not one series") };
    assert!(label(line, "pod").is_some());
    assert_eq!(label(line, "vgpu"), None);

    let uuid = label(line, "UUID").unwrap();
    let pods = pods_on("gpu-sliced-1");
    let sharers = pods.iter().filter(|pod| device_ids(pod)[0].starts_with(uuid));
    let namespaces: Vec<_> = sharers.map(|pod| text(&pod["metadata"]["namespace"])).collect();
    assert_eq!(namespaces, ["speech", "vision"]);
}

#[test]
fn a_vgpu_pods_id_is_of_a_card_that_it_did_not_get() {
    let node = named("Node", "gpu-vgpu-1");
    let register = text(&node["metadata"]["annotations"]["volcano.sh/node-vgpu-register"]);
    for pod in pods_on("gpu-vgpu-1") {
        let (uuid, _) = device_ids(&pod)[0].rsplit_once('-').unwrap();
        assert!(register.contains(uuid));
        assert!(!text(&pod["metadata"]["annotations"]["volcano.sh/vgpu-ids-new"]).contains(uuid));
    }
}

#[test]
fn the_exporter_names_kais_reservation_pods_and_their_groups_lead_to_the_users() {
    let pods = pods_on("gpu-kai-1");
    let expected = [vec!["gpu-fraction", "gpu-memory"], vec!["gpu-fraction"], vec!["gpu-memory"]];
    for (gpu, expected) in expected.into_iter().enumerate() {
        let [line] = &utilisation("gpu-kai-1", gpu)[..] else { panic!("not one series") };
        assert_eq!(label(line, "namespace"), Some("kai-resource-reservation"));
        assert!(value(line) > 0.0, "{line}");
        let reservation = named("Pod", label(line, "pod").unwrap());
        let reserved = &reservation["metadata"]["annotations"]["run.ai/reserve_for_gpu_index"];
        assert_eq!(reserved.as_str(), label(line, "UUID"));

        let group = &reservation["metadata"]["labels"]["runai-gpu-group"];
        let members = pods.iter().filter(|pod| pod["metadata"]["labels"]["runai-gpu-group"] == *group);
        let mut requests = Vec::new();
        for user in members.filter(|pod| **pod != reservation) {
            assert_eq!(user["spec"]["schedulerName"], "kai-scheduler");
            assert!(limits(user)["nvidia.com/gpu"].is_null());
            let annotations = user["metadata"]["annotations"].as_object().unwrap();
            requests.extend(annotations.keys().filter(|key| key.starts_with("gpu-")));
        }
        requests.sort();
        assert_eq!(requests, expected);
    }
    let free = &utilisation("gpu-kai-1", 3)[0];
    assert_eq!(label(free, "pod"), None);
    assert_eq!(value(free), 0.0);
}

#[test]
fn the_claims_and_the_slice_give_the_pods_that_the_exporter_names() {
    let [slice] = &of_kind("ResourceSlice")[..] else { panic!("not one slice") };
    let claims = of_kind("ResourceClaim");
    for (gpu, expected_holders) in [1, 1, 2, 0].into_iter().enumerate() {
        let lines = utilisation("gpu-dra-1", gpu);
        let uuid = label(&lines[0], "UUID").unwrap();
        let mut devices = items(&slice["spec"]["devices"]);
        let device = &devices.find(|device| device["attributes"]["uuid"]["string"] == uuid).unwrap()["name"];
        assert_ne!(text(device), format!("gpu-{gpu}"));

        let mut holders = 0;
        for line in &lines {
            assert_eq!(label(line, "dra_device_name"), device.as_str());
            let claim =
                claims.iter().find(|claim| Some(name(claim)) == label(line, "dra_claim_name")).unwrap();
            let pod = named("Pod", label(line, "pod").unwrap());
            assert!(items(&claim["status"]["reservedFor"]).any(|user| user["uid"] == pod["metadata"]["uid"]));
            let mut results = items(&claim["status"]["allocation"]["devices"]["results"]);
            let result = results.find(|result| result["device"] == *device).unwrap();
            if result["adminAccess"] == true {
                assert_eq!(pod["metadata"]["ownerReferences"][0]["kind"], "DaemonSet");
            } else {
                holders += 1;
            }
        }
        assert_eq!(holders, expected_holders);
        assert_eq!(lines.len(), holders + 1);
        assert_eq!(value(&lines[0]) > 0.0, holders > 0);
    }
}

#[test]
fn each_pod_of_the_dra_node_leads_to_its_claim() {
    for pod in pods_on("gpu-dra-1") {
        let entry = &pod["spec"]["resourceClaims"][0];
        assert_eq!(pod["spec"]["containers"][0]["resources"]["claims"][0]["name"], entry["name"]);
        let generated = &pod["status"]["resourceClaimStatuses"][0]["resourceClaimName"];
        let claim = named("ResourceClaim", text(entry.get("resourceClaimName").unwrap_or(generated)));
        assert_eq!(claim["metadata"]["namespace"], pod["metadata"]["namespace"]);
        assert!(items(&claim["status"]["reservedFor"]).any(|user| user["name"] == name(&pod)));
    }
}

#[test]
fn the_dra_node_has_the_operators_dra_label_and_no_gpu_capacity() {
    let node = named("Node", "gpu-dra-1");
    let labels = &node["metadata"]["labels"];
    assert_eq!(labels["nvidia.com/gpu.deploy.dcgm-exporter-dra"], "true");
    assert!(labels["nvidia.com/gpu.deploy.dcgm-exporter"].is_null());
    assert!(node["status"]["capacity"]["nvidia.com/gpu"].is_null());
}

#[test]
fn kube_state_metrics_counts_gpus_for_reservation_pods_but_not_for_fractions_or_claims() {
    let body = cluster().kube_state_metrics(0, 1, at(0));
    let gpu_lines = |node| {
        samples(&body)
            .filter(move |line| line.contains(node) && line.contains(r#"resource="nvidia_com_gpu""#))
    };
    assert_eq!(gpu_lines(r#"node="gpu-dra-1""#).count(), 0);
    let requests: Vec<_> =
        gpu_lines(r#"node="gpu-kai-1""#).filter(|line| line.contains("_requests{")).collect();
    assert_eq!(requests.len(), 3);
    assert!(requests.iter().all(|line| line.contains(r#"{namespace="kai-resource-reservation""#)));
}
