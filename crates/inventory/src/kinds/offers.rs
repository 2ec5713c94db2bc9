//! What a node offers of GPUs, as a scheduler sees it.

use labelgraft_enrich::{Entries, Metadata, Reads, Text};
use labelgraft_jobs::{Offer, Unit};
use labelgraft_ledger::{counts_slots, registered_cards};

use super::conditions::StatusCondition;
use super::nodes::{Nodes, Status};
use crate::kind::Object;
use crate::quantity::{amount_of, amounts, gpu_devices};

/// Koordinator offers 100 of each of these for a card.
const KOORDINATOR_PERCENTAGES: [&str; 3] =
    ["koordinator.sh/gpu-memory-ratio", "koordinator.sh/gpu-core", "koordinator.sh/gpu.shared"];

/// The label by which NVIDIA's operator is told what a node's cards are for.
const WORKLOAD_CONFIG: &str = "nvidia.com/gpu.workload.config";

/// What a node offers, if it has any resource that counts GPUs. `all` has its labels and annotations.
pub(super) fn offer(
    Object { metadata, spec, status }: &Object<Nodes>,
    all: &Metadata,
    reads: &Reads,
) -> Option<Offer> {
    let capacity = gpu_devices(amounts(&status.capacity), reads);
    let healthy = gpu_devices(amounts(&status.allocatable), reads);
    if capacity.is_empty() && healthy.is_empty() {
        return None;
    }
    let with_unit = |(resource, devices): &(Text, f64)| {
        let unit = match cards_in_parts(resource, status, &all.annotations) {
            Some(cards) => Unit::PlaceOnCards(cards),
            None if counts_slots(resource) => Unit::Place,
            None if is_replicated(resource, &healthy, &all.labels) => Unit::Replica,
            None => Unit::Device,
        };
        (resource.clone(), *devices, unit)
    };
    let is_down = StatusCondition::failing(&status.conditions, "Ready").is_some();
    Some(Offer {
        node: metadata.name.0.clone(),
        is_for_vms: all.labels.get(WORKLOAD_CONFIG).is_some_and(|config| config.starts_with("vm-")),
        capacity,
        allocatable: healthy.iter().map(with_unit).collect(),
        is_down,
        is_cordoned: spec.unschedulable == Some(true),
    })
}

/// The healthy cards behind a resource, where HAMi, Volcano or Koordinator hands them out in parts.
fn cards_in_parts(resource: &str, status: &Status, annotations: &Entries) -> Option<f64> {
    if resource.contains("/mig-") {
        return None;
    }
    if let Some(cards) = registered_cards(annotations) {
        let healthy = amount_of(&status.allocatable, resource)?;
        let all = amount_of(&status.capacity, resource).unwrap_or(healthy).max(1.0);
        return Some((cards as f64 * healthy / all).floor());
    }
    let percent = KOORDINATOR_PERCENTAGES.iter().find_map(|it| amount_of(&status.allocatable, it))?;
    (percent > 0.0).then(|| (percent / 100.0).floor())
}

/// Whether NVIDIA's or GKE's node labels say that a resource counts replicas. `all` are the node's resources.
fn is_replicated(resource: &str, all: &[(Text, f64)], labels: &Entries) -> bool {
    if resource.ends_with(".shared") {
        return true;
    }
    // Where the replicas have a name of their own, the plain one is left to the cards that are not shared.
    if all.iter().any(|(other, _)| other.strip_suffix(".shared") == Some(resource)) {
        return false;
    }
    let is_above_one = |key: &str| labels.get(key).and_then(|count| count.parse::<u32>().ok()) > Some(1);
    is_above_one(&format!("{resource}.replicas"))
        || is_above_one("cloud.google.com/gke-max-shared-clients-per-gpu")
}
