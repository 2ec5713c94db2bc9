//! The resources, labels and annotations of the schedulers that share cards out themselves.

use serde_json::{Value, json};

use crate::objects::with_reused;
use crate::sources::Sources;
use crate::truth::{Container, Grant, Kind, Node, Part, Pod, Role, card_uuid, memory_gb};

/// A card's memory, as feature discovery gives it.
pub(crate) const CARD_MEBIBYTES: usize = 81559;
/// A card's memory, in the unit of HAMi's and Volcano's plugins.
const REGISTERED_MEMORY: usize = 80000;
/// How many pods those plugins let onto a card.
const SLOTS: usize = 10;

/// What the node offers, if a scheduler's own plugin decides that.
pub(crate) fn capacity(node: &Node) -> Option<Vec<(String, usize)>> {
    let of_card = match node.kind {
        Kind::Hami | Kind::HamiMig => vec![(hami_resource(node), SLOTS)],
        Kind::Volcano => {
            vec![("volcano.sh/vgpu-number", SLOTS), ("volcano.sh/vgpu-memory", REGISTERED_MEMORY)]
        }
        Kind::Koordinator => {
            vec![("nvidia.com/gpu", 1), ("koordinator.sh/gpu-core", 100), ("koordinator.sh/gpu.shared", 100)]
        }
        Kind::Aliyun => vec![("aliyun.com/gpu-count", 1), ("aliyun.com/gpu-mem", 100)],
        _ => return None,
    };
    Some(of_card.into_iter().map(|(resource, amount)| (resource.into(), amount * node.cards)).collect())
}

/// The node's annotations.
pub(crate) fn registration(node: &Node) -> Value {
    let uuids = (0..node.cards).map(card_uuid);
    match node.kind {
        Kind::Hami | Kind::HamiMig => {
            let mode = if node.kind == Kind::HamiMig { "mig" } else { "hami-core" };
            let card = |id| json!({"id": id, "count": SLOTS, "devmem": REGISTERED_MEMORY, "mode": mode});
            json!({"hami.io/node-nvidia-register": Value::from_iter(uuids.map(card)).to_string()})
        }
        Kind::Volcano => {
            let card = |id| format!("{id},{SLOTS},{REGISTERED_MEMORY},NVIDIA-A100,true,hami-core:");
            json!({"volcano.sh/node-vgpu-register": String::from_iter(uuids.map(card))})
        }
        _ => json!({}),
    }
}

/// The limits with which a container asks a scheduler for these grants, if it is a scheduler that gives them.
pub(crate) fn limits(node: &Node, pod: &Pod, grants: &[Grant]) -> Option<Vec<(String, usize)>> {
    let count = grants.len();
    let percent = percent(&grants[0]);
    // An init container's grants can differ in size, and no scheduler gives less than the limit.
    let memory = grants.iter().map(memory).min()?;
    let limits = match node.kind {
        Kind::Hami | Kind::HamiMig => vec![(hami_resource(node), count), ("nvidia.com/gpumem", memory)],
        Kind::Volcano => vec![("volcano.sh/vgpu-number", count), ("volcano.sh/vgpu-memory", memory)],
        Kind::Koordinator if count > 1 => vec![
            ("koordinator.sh/gpu.shared", count),
            ("koordinator.sh/gpu-core", percent * count),
            ("koordinator.sh/gpu-memory-ratio", percent * count),
        ],
        Kind::Koordinator if pod.number.is_multiple_of(3) => vec![("koordinator.sh/gpu", percent)],
        Kind::Koordinator => {
            vec![("koordinator.sh/gpu-memory-ratio", percent), ("koordinator.sh/gpu-core", percent)]
        }
        Kind::Aliyun => vec![("aliyun.com/gpu-mem", percent)],
        Kind::Kai if grants[0].part != Part::Whole => Vec::new(),
        _ => return None,
    };
    Some(limits.into_iter().map(|(resource, amount)| (resource.into(), amount)).collect())
}

/// Adds what the scheduler writes on a pod.
pub(crate) fn add_record(object: &mut Value, node: &Node, pod: &Pod, sources: &Sources) {
    if node.kind == Kind::Kai {
        return add_kai(object, pod, sources);
    }
    if !sources.has_record(pod) {
        return;
    }
    let grants = pod.containers.iter().flat_map(|container| &container.grants);
    // HAMi has a slot for an init container, before the others. Volcano has none.
    let init = pod.init.iter().map(|init| with_reused(node, pod, init));
    let with_init: Vec<Container> = init.chain(pod.containers.iter().cloned()).collect();
    object["metadata"]["annotations"] = match node.kind {
        Kind::Hami => json!({"hami.io/vgpu-devices-allocated": vgpu_record(pod, &with_init)}),
        Kind::HamiMig => json!({
            "hami.io/vgpu-devices-allocated": vgpu_record(pod, &with_init),
            "hami.io/vgpu-mig-allocations": mig_record(&with_init),
        }),
        Kind::Volcano => json!({"volcano.sh/vgpu-ids-new": vgpu_record(pod, &pod.containers)}),
        Kind::Koordinator => {
            let record = json!({"gpu": Value::from_iter(grants.map(|grant| koordinator_card(pod, grant)))});
            json!({"scheduling.koordinator.sh/device-allocated": record.to_string()})
        }
        Kind::Aliyun => {
            let index = String::from_iter(grants.take(1).map(|grant| grant.device.card.to_string()));
            json!({"ALIYUN_COM_GPU_MEM_IDX": index})
        }
        _ => json!({}),
    };
}

/// HAMi's resource name is a setting.
fn hami_resource(node: &Node) -> &'static str {
    if node.cards.is_multiple_of(2) { "nvidia.com/vgpu" } else { "nvidia.com/gpu" }
}

fn percent(grant: &Grant) -> usize {
    if let Part::Percent(percent) = grant.part { percent as usize } else { 100 }
}

fn memory(grant: &Grant) -> usize {
    match grant.device.instance {
        Some(instance) => memory_gb(instance.slices) as usize * 1000,
        None => REGISTERED_MEMORY * percent(grant) / 100,
    }
}

/// Versions differ in what they write for a container that has no GPU.
fn vgpu_record(pod: &Pod, containers: &[Container]) -> String {
    let mut record = String::new();
    for container in containers {
        for grant in &container.grants {
            record += &format!("{},NVIDIA,{},0:", card_uuid(grant.device.card), memory(grant));
        }
        record += if container.grants.is_empty() { ["", ";", ",,0,0:;"][pod.number % 3] } else { ";" };
    }
    record
}

fn mig_record(containers: &[Container]) -> String {
    let mut instances = Vec::new();
    for (container_index, container) in containers.iter().enumerate() {
        for (device_index, Grant { device, .. }) in container.grants.iter().enumerate() {
            instances.push(json!({
                "containerIndex": container_index,
                "deviceIndex": device_index,
                "gpuUUID": card_uuid(device.card),
                "profile": device.profile(),
                "gpuInstanceID": device.instance.map(|instance| instance.id),
            }));
        }
    }
    Value::from(instances).to_string()
}

fn koordinator_card(pod: &Pod, grant: &Grant) -> Value {
    let percent = percent(grant).to_string();
    let mut card = json!({
        "minor": grant.device.card,
        "resources": {"koordinator.sh/gpu-core": percent, "koordinator.sh/gpu-memory-ratio": percent},
    });
    if !pod.number.is_multiple_of(4) {
        card["id"] = grant.device.uuid().into();
    }
    card
}

/// What a pod asks for is its owner's to write, and always there. The groups and the card are KAI's record.
fn add_kai(object: &mut Value, pod: &Pod, sources: &Sources) {
    let Some(container) = pod.containers.iter().find(|container| !container.grants.is_empty()) else {
        return;
    };
    let first = &container.grants[0];
    let group = |grant: &Grant| format!("group-{}", grant.device.card);
    object["spec"]["schedulerName"] = "kai-scheduler".into();
    let metadata = &mut object["metadata"];
    if pod.role == Role::Reservation {
        metadata["labels"]["runai-gpu-group"] = group(first).into();
        if sources.has_record(pod) {
            metadata["annotations"]["run.ai/reserve_for_gpu_index"] = first.device.uuid().into();
        }
        return;
    }
    if first.part == Part::Whole {
        return;
    }

    let annotations = &mut metadata["annotations"];
    if pod.number.is_multiple_of(3) {
        // KAI rounds the card's memory down to a hundred, and the fraction up to a hundredth.
        annotations["gpu-memory"] = (CARD_MEBIBYTES / 100 * percent(first) - 300).to_string().into();
    } else {
        annotations["gpu-fraction"] = (percent(first) as f64 / 100.0).to_string().into();
    }
    if pod.containers[0].name != container.name {
        annotations["gpu-fraction-container-name"] = container.name.as_str().into();
    }
    if container.grants.len() > 1 {
        annotations["gpu-fraction-num-devices"] = container.grants.len().to_string().into();
    }
    if sources.has_record(pod) {
        for id in container.grants.iter().map(group) {
            let suffix = if container.grants.len() > 1 { format!("/{id}") } else { String::new() };
            metadata["labels"][format!("runai-gpu-group{suffix}")] = id.into();
        }
    }
}
