//! The claims and slices of dynamic resource allocation.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::objects::NODE;
use crate::sources::Sources;
use crate::truth::{Device, Grant, Node, Part, Pod, Role, card_uuid};

pub(crate) const DRIVER: &str = "gpu.nvidia.com";
/// A device's memory.
const MEBIBYTES: u32 = 80000;

fn driver(node: &Node) -> &'static str {
    if node.kind.is_amd() { "gpu.amd.com" } else { DRIVER }
}

/// The driver counts the cards in another order than the exporter does.
pub(crate) fn device_name(node: &Node, device: Device) -> String {
    let number = node.cards - 1 - device.card;
    match device.instance {
        Some(instance) => format!("gpu-{number}-mig-{}", instance.id),
        None => format!("gpu-{number}"),
    }
}

/// The node's slice, and the claims of the pods that have not finished.
pub(crate) fn objects(node: &Node, sources: &Sources) -> Vec<Value> {
    let mut claims = BTreeMap::new();
    for user in node.users().filter(|user| user.pod.role != Role::Finished) {
        let Some(name) = &user.container.claim else { continue };
        let results = user.container.grants.iter().map(|grant| result(node, user.pod, grant));
        let claim = json!({
            "apiVersion": "resource.k8s.io/v1",
            "kind": "ResourceClaim",
            "metadata": {"name": name, "namespace": user.pod.namespace, "uid": name},
            "status": {"allocation": {"devices": {"results": Value::from_iter(results)}}},
        });
        claims.insert(name, claim);
    }
    let mut objects: Vec<Value> = claims.into_values().collect();
    if sources.has_slices {
        objects.push(slice(node));
    }
    objects
}

/// Adds a pod's claims to its object. Some pods name them, and others have them from templates.
pub(crate) fn add_claims(object: &mut Value, pod: &Pod) {
    let mut entries = Vec::new();
    let mut statuses = Vec::new();
    for (place, container) in pod.containers.iter().enumerate() {
        let Some(claim) = &container.claim else { continue };
        let name = format!("gpu-{place}");
        object["spec"]["containers"][place]["resources"]["claims"] = json!([{"name": name}]);
        if pod.number.is_multiple_of(2) {
            entries.push(json!({"name": name, "resourceClaimName": claim}));
        } else {
            entries.push(json!({"name": name, "resourceClaimTemplateName": "template"}));
            statuses.push(json!({"name": name, "resourceClaimName": claim}));
        }
    }
    if !entries.is_empty() {
        object["spec"]["resourceClaims"] = entries.into();
        object["status"]["resourceClaimStatuses"] = statuses.into();
    }
}

fn result(node: &Node, pod: &Pod, grant: &Grant) -> Value {
    let device = device_name(node, grant.device);
    let mut result = json!({"request": "gpu", "driver": driver(node), "pool": NODE, "device": device});
    if pod.role == Role::Monitor {
        result["adminAccess"] = true.into();
    }
    if let Part::Percent(percent) = grant.part {
        result["consumedCapacity"] = json!({"memory": format!("{}Mi", MEBIBYTES * percent / 100)});
    }
    result
}

fn slice(node: &Node) -> Value {
    let listed = |&device: &Device| {
        let mut attributes = json!({"type": {"string": "gpu"}, "uuid": {"string": device.uuid()}});
        if node.kind.is_amd() {
            attributes = json!({"partitionProfile": {"string": format!("{}_nps1", device.mode())}});
        } else if let Some(profile) = device.profile() {
            attributes["type"]["string"] = "mig".into();
            attributes["profile"]["string"] = profile.into();
            attributes["parentUUID"]["string"] = card_uuid(device.card).into();
        }
        let capacity = json!({"memory": {"value": format!("{MEBIBYTES}Mi")}});
        json!({"name": device_name(node, device), "attributes": attributes, "capacity": capacity})
    };
    json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "ResourceSlice",
        "metadata": {"name": "gpus", "uid": "slice"},
        "spec": {
            "driver": driver(node),
            "nodeName": NODE,
            "pool": {"name": NODE, "generation": 1, "resourceSliceCount": 1},
            "devices": Value::from_iter(node.devices.iter().map(listed)),
        },
    })
}
