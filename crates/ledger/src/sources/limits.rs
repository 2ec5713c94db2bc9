//! What containers have asked for through their limits. That names no card, but says who must be on one.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;

use crate::grant::{Demand, Evidence, Extent, HolderSource};
use crate::node_view::NodeView;
use crate::records::{GpuContainer, GpuPod, Role};
use crate::schedulers::vgpu::SCHEDULERS;
use crate::vendors::{Vendor, nvidia};
use crate::{Doubt, resources};

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    for pod in view.pods {
        // The devices of each resource that the pod keeps, so far.
        let mut kept = BTreeMap::<Text, usize>::new();
        // Each init container's demand, with the devices that the pod needs while that runs.
        let mut of_inits = Vec::new();
        for demand in pod.containers.iter().flat_map(|container| demands(view.vendor, pod, container)) {
            let kept = kept.entry(demand.resource.clone()).or_default();
            let needed = kept.saturating_add(demand.devices);
            if demand.runs_once {
                of_inits.push((demand, needed));
            } else {
                *kept = needed;
                evidence.demands.push(demand);
            }
        }

        // The kubelet keeps an init container's devices until the pod ends, and so does HAMi 2.9.
        for (demand, needed) in of_inits {
            let kept = kept.entry(demand.resource.clone()).or_default();
            let devices = needed.saturating_sub(*kept);
            if devices > 0 {
                *kept = needed;
                let amount = demand.amount * devices as f64 / demand.devices as f64;
                evidence.demands.push(Demand { amount, devices, ..demand });
            }
        }
    }
}

/// The kubelet gives a whole device for a limit such as `500m`, of which the container has only that part.
pub(super) fn narrow_to_fractions(evidence: &mut Evidence) {
    let is_fraction = |it: &&Demand| it.amount.fract() > 0.0 && !resources::is_amount(&it.resource);
    for demand in evidence.demands.iter().filter(is_fraction) {
        let extent =
            if demand.devices == 1 { Extent::Percent(100.0 * demand.amount) } else { Extent::Untold };
        let of_kubelet = evidence.grants.iter_mut().filter(|grant| grant.source >= HolderSource::DeviceIds);
        of_kubelet
            .filter(|grant| grant.is_for(&demand.holder))
            .for_each(|grant| grant.extent = extent.clone());
    }
}

fn demands(vendor: &Vendor, pod: &GpuPod, container: &GpuContainer) -> Vec<Demand> {
    let limits = container.limits.iter().map(|(resource, amount)| (resource.as_str(), *amount));
    let mut counts: BTreeMap<_, _> = limits.filter(|(resource, _)| !resources::is_amount(resource)).collect();
    // A resource that no pattern names counts GPUs too, if the kubelet lists a GPU under it.
    for (resource, _) in &container.device_ids {
        if container.limit(resource).is_none() {
            *counts.entry(resource).or_default() += 1.0;
        }
    }
    counts.retain(|resource, _| vendor.may_be_behind(resource));
    let demand = |resource, devices, amount| Demand {
        amount,
        ..Demand::of(pod, container, resource, devices, doubt(vendor, pod, container, resource))
    };
    if !counts.is_empty() {
        return counts
            .into_iter()
            .map(|(resource, count)| demand(resource, count.ceil() as usize, count))
            .collect();
    }
    let mut amounts = resources::AMOUNTS.iter().filter(|resource| vendor.may_be_behind(resource));
    let amount = amounts.find_map(|&resource| Some((resource, container.limit(resource)?)));
    Vec::from_iter(amount.map(|(resource, amount)| demand(resource, 1, amount as f64)))
}

/// The likeliest reason why the container would be on no row.
fn doubt(vendor: &Vendor, pod: &GpuPod, container: &GpuContainer, resource: &str) -> Doubt {
    let has_record = SCHEDULERS.iter().any(|scheduler| pod.records.get(scheduler.allocation_key).is_some());
    let is_of_scheduler = resource.starts_with("koordinator.sh/") || resource.starts_with("volcano.sh/vgpu-");
    let has_ended = container.role == Role::RunsOnce && !pod.is_initialising;
    if (is_of_scheduler || has_record) && !has_ended {
        Doubt::RecordUnusable
    } else if pod.is_of_vm() && !resources::is_built_in(resource) {
        Doubt::PassedToVm
    } else if container.role == Role::RunsOnce {
        Doubt::InitContainer
    } else if container.device_ids.iter().any(|(_, id)| nvidia::is_instance_uuid(id)) {
        Doubt::InstanceUuidMissing
    } else if container.claims.iter().any(|claim| claim.is_for_limit) {
        Doubt::ClaimNotRead
    } else if (vendor.is_known_to_exporter)(resource) {
        Doubt::NotNamed
    } else {
        Doubt::ResourceSkipped
    }
}
