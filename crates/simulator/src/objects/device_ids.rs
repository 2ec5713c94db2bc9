//! The device ids that the kubelet lists in a container's status.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::amd;
use crate::gpu::Card;
use crate::node::{GPU, Node, VGPUS_PER_CARD};
use crate::pod::{Part, Pod};

/// A device as its plugin advertises it.
struct Device<'a> {
    resource: String,
    id: String,
    /// The card whose health the plugin reports for it.
    card: &'a Card,
}

/// The container's `allocatedResourcesStatus`, if a device plugin gave it anything.
pub(super) fn status(pod: &Pod, node: &Node) -> Option<Value> {
    let mut by_resource: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for device in pod.gpus.iter().filter_map(|&(card, part)| device(pod, node, card, part)) {
        let health = if device.card.is_healthy() { "Healthy" } else { "Unhealthy" };
        let entry = json!({"resourceID": device.id, "health": health});
        by_resource.entry(device.resource).or_default().push(entry);
    }
    if by_resource.is_empty() {
        return None;
    }
    Some(by_resource.iter().map(|(name, resources)| json!({"name": name, "resources": resources})).collect())
}

fn device<'a>(pod: &Pod, node: &'a Node, index: usize, part: Part) -> Option<Device<'a>> {
    let card = &node.cards[index];
    match part {
        Part::Whole | Part::Reserved => {
            Some(Device { resource: GPU.to_owned(), id: card.uuid.clone(), card })
        }
        Part::Replica(number) => {
            Some(Device { resource: GPU.to_owned(), id: format!("{}::{number}", card.uuid), card })
        }
        Part::Instance(instance) => {
            Some(Device { resource: instance.resource(), id: card.instance_uuid(instance), card })
        }
        Part::AmdCard => Some(Device { resource: amd::CARD.to_owned(), id: amd::device_id(index, 0), card }),
        Part::Partition(number) => {
            Some(Device { resource: amd::PARTITION.to_owned(), id: amd::device_id(index, number), card })
        }
        // The kubelet picks any free id and the plugin ignores it, so the id here is of another card.
        Part::Vgpu { .. } => {
            let card = &node.cards[(index + 1) % node.cards.len()];
            let id = format!("{}-{}", card.uuid, pod.host % VGPUS_PER_CARD);
            Some(Device { resource: "volcano.sh/vgpu-number".to_owned(), id, card })
        }
        Part::Fraction(_) | Part::Claimed(_) | Part::Unasked => None,
    }
}
