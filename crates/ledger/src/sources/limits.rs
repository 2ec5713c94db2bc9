//! What containers have asked for through their limits. That names no card, but says who must be on one.

use std::collections::BTreeMap;

use crate::grant::{Demand, Evidence};
use crate::node_view::NodeView;
use crate::records::{GpuContainer, GpuPod};
use crate::schedulers::vgpu::SCHEDULERS;
use crate::{Doubt, resources};

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    for pod in view.pods {
        for container in pod.active_containers() {
            evidence.demands.extend(demands(pod, container));
        }
    }
}

fn demands(pod: &GpuPod, container: &GpuContainer) -> Vec<Demand> {
    let limits = container.limits.iter().map(|(resource, amount)| (resource.as_str(), *amount as usize));
    let mut counts: BTreeMap<_, _> = limits.filter(|(resource, _)| !resources::is_amount(resource)).collect();
    // A resource that no pattern names counts GPUs too, if the kubelet lists a GPU under it.
    for (resource, _) in &container.device_ids {
        if container.limit(resource).is_none() {
            *counts.entry(resource).or_default() += 1;
        }
    }
    let demand =
        |resource, devices| Demand::of(pod, container, resource, devices, doubt(pod, container, resource));
    if !counts.is_empty() {
        return counts.into_iter().map(|(resource, devices)| demand(resource, devices)).collect();
    }
    let amount = resources::AMOUNTS.iter().find_map(|&resource| Some((resource, container.limit(resource)?)));
    Vec::from_iter(amount.map(|(resource, amount)| Demand { amount: amount as f64, ..demand(resource, 1) }))
}

/// The likeliest reason why the container would be on no row.
fn doubt(pod: &GpuPod, container: &GpuContainer, resource: &str) -> Doubt {
    let has_record = SCHEDULERS.iter().any(|scheduler| pod.records.get(scheduler.allocation_key).is_some());
    let is_of_scheduler = resource.starts_with("koordinator.sh/") || resource.starts_with("volcano.sh/vgpu-");
    if is_of_scheduler || has_record {
        Doubt::RecordUnusable
    } else if container.device_ids.iter().any(|(_, id)| id.starts_with("MIG-")) {
        Doubt::InstanceUuidMissing
    } else if container.claims.iter().any(|claim| claim.is_for_limit) {
        Doubt::ClaimNotRead
    } else if resources::is_known_to_exporter(resource) {
        Doubt::NotNamed
    } else {
        Doubt::ResourceSkipped
    }
}
