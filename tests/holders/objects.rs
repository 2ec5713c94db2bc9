//! The node and its pods, as the kubelet, the device plugin and feature discovery write them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::sources::Sources;
use crate::truth::{Container, Grant, Kind, Node, Part, Pod, Role, State, card_uuid};
use crate::{dra, schedulers};

pub(crate) const NODE: &str = "n1";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// All that the API server has.
pub(crate) fn all(node: &Node, sources: &Sources) -> Vec<Value> {
    let mut objects = vec![node_object(node, sources)];
    objects.extend(node.pods.iter().map(|pod| pod_object(node, pod, sources)));
    if node.kind.is_dra() {
        objects.extend(dra::objects(node, sources));
    }
    objects
}

fn node_object(node: &Node, sources: &Sources) -> Value {
    let capacity = quantities(schedulers::capacity(node).unwrap_or_else(|| plugin_capacity(node)));
    let mut object = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": NODE, "uid": "node"},
        "status": {"capacity": capacity, "allocatable": capacity},
    });
    if sources.has_node_labels {
        object["metadata"]["labels"] = json!(node_labels(node));
    }
    if sources.has_registration {
        object["metadata"]["annotations"] = schedulers::registration(node);
    }
    object
}

fn plugin_capacity(node: &Node) -> Vec<(String, usize)> {
    let mut capacity = BTreeMap::new();
    if !node.kind.is_dra() {
        for &device in &node.devices {
            *capacity.entry(node.resource(device)).or_default() += node.replicas as usize;
        }
    }
    capacity.into_iter().collect()
}

fn node_labels(node: &Node) -> BTreeMap<String, String> {
    let mut labels = BTreeMap::new();
    let mut add = |key: &str, value: &str| labels.insert(key.to_owned(), value.to_owned());
    let replicas = node.replicas.to_string();
    if node.kind.is_amd() {
        let has_six_dies = node.devices.iter().filter_map(|device| device.instance).any(|it| it.of == 6);
        add(
            "amd.com/gpu.product-name",
            if has_six_dies { "AMD_Instinct_MI300A" } else { "AMD_Instinct_MI300X" },
        );
        return labels;
    }
    if node.kind.is_gke() {
        if node.replicas > 1 {
            add("cloud.google.com/gke-gpu-sharing-strategy", "time-sharing");
            add("cloud.google.com/gke-max-shared-clients-per-gpu", &replicas);
        }
        return labels;
    }
    let sharing = match node.kind {
        Kind::Mps => "mps",
        _ if node.replicas > 1 => "time-slicing",
        _ => "none",
    };
    for &device in &node.devices {
        let resource = node.resource(device);
        let prefix = resource.trim_end_matches(".shared");
        add(&format!("{prefix}.sharing-strategy"), sharing);
        add(&format!("{prefix}.replicas"), &replicas);
    }
    let is_mixed = matches!(node.kind, Kind::Mig | Kind::SlicedMig);
    add("nvidia.com/mig.strategy", if is_mixed { "mixed" } else { "single" });
    add("nvidia.com/gpu.memory", &schedulers::CARD_MEBIBYTES.to_string());
    labels
}

fn pod_object(node: &Node, pod: &Pod, sources: &Sources) -> Value {
    let spec = |container: &Container| {
        let limits = quantities(limits(node, pod, container));
        json!({"name": container.name, "resources": {"limits": limits, "requests": limits}})
    };
    let status = |container| container_status(node, pod, container, sources);
    let phase = match pod.role {
        Role::Finished => ["Succeeded", "Failed"][pod.number % 2],
        _ if matches!(pod.state, State::Initialising | State::NeverStarted) => "Pending",
        _ => "Running",
    };
    let mut object = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": pod.name(), "namespace": pod.namespace, "uid": pod.name(), "creationTimestamp": LONG_AGO,
        },
        "spec": {"nodeName": NODE, "containers": Vec::from_iter(pod.containers.iter().map(spec))},
        "status": {
            "phase": phase,
            "startTime": LONG_AGO,
            "containerStatuses": Vec::from_iter(pod.containers.iter().map(status)),
        },
    });
    if pod.role == Role::Monitor {
        object["metadata"]["ownerReferences"] = json!([
            {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "exporter", "uid": "set", "controller": true},
        ]);
    }
    if pod.state == State::Terminating {
        object["metadata"]["deletionTimestamp"] = LONG_AGO.into();
    }
    add_init(&mut object, node, pod);
    dra::add_claims(&mut object, pod);
    schedulers::add_record(&mut object, node, pod, sources);
    object
}

/// The kubelet lists no device ids for an init container.
fn add_init(object: &mut Value, node: &Node, pod: &Pod) {
    let Some(init) = &pod.init else { return };
    let limits = quantities(limits(node, pod, &with_reused(node, pod, init)));
    object["spec"]["initContainers"] = json!([{"name": init.name, "resources": {"limits": limits}}]);
    let state = match pod.state {
        State::Initialising if pod.role == Role::Running => json!({"running": {"startedAt": LONG_AGO}}),
        _ => json!({"terminated": {"exitCode": 0}}),
    };
    object["status"]["initContainerStatuses"] = json!([{"name": init.name, "state": state}]);
}

/// An init container with all that it was given: its own grants, and those of one resource that go on to others.
pub(crate) fn with_reused(node: &Node, pod: &Pod, init: &Container) -> Container {
    let of_others = pod.containers.iter().filter(|it| it.claim.is_none()).flat_map(|it| &it.grants);
    let mut grants: Vec<Grant> = of_others.chain(&init.grants).copied().collect();
    if let Some(first) = grants.first().map(|grant| node.resource(grant.device)) {
        grants.retain(|grant| node.resource(grant.device) == first);
    }
    Container { grants, ..init.clone() }
}

/// A container's limits. The first is the one that says what it was granted.
pub(crate) fn limits(node: &Node, pod: &Pod, container: &Container) -> Vec<(String, usize)> {
    match container.grants.first() {
        Some(first) if container.claim.is_none() => schedulers::limits(node, pod, &container.grants)
            .unwrap_or_else(|| vec![(node.resource(first.device), container.grants.len())]),
        _ => Vec::new(),
    }
}

fn container_status(node: &Node, pod: &Pod, container: &Container, sources: &Sources) -> Value {
    let state = match pod.state {
        _ if pod.role == Role::Finished => json!({"terminated": {"exitCode": pod.number % 2}}),
        State::Working | State::Terminating => json!({"running": {"startedAt": LONG_AGO}}),
        State::Initialising => json!({"waiting": {"reason": "PodInitializing"}}),
        State::NeverStarted => json!({"waiting": {"reason": "ImagePullBackOff"}}),
        State::Crashing => json!({"waiting": {"reason": "CrashLoopBackOff"}}),
    };
    let mut status = json!({"name": container.name, "state": state});
    let has_plugin = node.kind != Kind::Koordinator;
    if let Some((resource, _)) = limits(node, pod, container).first()
        && sources.has_device_ids
        && has_plugin
    {
        let listed = |(place, grant)| json!({"resourceID": device_id(node, grant, 2 * pod.number + place), "health": "Healthy"});
        let resources: Vec<Value> = container.grants.iter().enumerate().map(listed).collect();
        status["allocatedResourcesStatus"] = json!([{"name": resource, "resources": resources}]);
    }
    status
}

/// `serial` picks the id where the plugin makes one up.
fn device_id(node: &Node, grant: &Grant, serial: usize) -> String {
    if node.kind.has_false_ids() {
        return format!("{}-{serial}", card_uuid(serial % node.cards));
    }
    if node.kind.is_amd() {
        return format!("amdgpu_xcp_{serial}");
    }
    let Grant { device, part } = grant;
    let (name, before_replica) = match device.instance {
        _ if !node.kind.is_gke() => (device.uuid(), "::"),
        Some(instance) => (format!("nvidia{}/gi{}", device.card, instance.id), "/vgpu"),
        None => (format!("nvidia{}", device.card), "/vgpu"),
    };
    match part {
        Part::Replica(replica) => format!("{name}{before_replica}{replica}"),
        _ => name,
    }
}

fn quantities(amounts: Vec<(String, usize)>) -> BTreeMap<String, String> {
    amounts.into_iter().map(|(resource, amount)| (resource, amount.to_string())).collect()
}
