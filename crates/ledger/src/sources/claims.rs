//! The ResourceClaims of dynamic resource allocation. A claim names its devices, and a slice has their UUIDs.

use std::collections::BTreeMap;

use crate::devices::{DeviceKey, Devices};
use crate::dra::{Allocated, Claim, ClaimIndex, Device, SliceIndex};
use crate::grant::{Demand, Evidence, Extent, HolderSource};
use crate::node_view::NodeView;
use crate::records::{GpuContainer, GpuPod};
use crate::vendors::nvidia;
use crate::{Doubt, Holder, resources};

/// What stands for the resource of a claim that has not been read, and whose driver is not known.
const ANY_DRIVER: &str = "resourceclaims";

/// A claim's allocation, if the claim has been read and has one.
pub(super) fn allocated<'a>(view: &NodeView<'a>, namespace: &str, name: &str) -> Option<&'a Claim> {
    view.cluster.index::<ClaimIndex>()?.get(namespace, name).filter(|claim| !claim.devices.is_empty())
}

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    // Each claim with the pods that have it. They split what it was given.
    let mut claims = BTreeMap::<_, Vec<&GpuPod>>::new();
    for pod in view.pods {
        for name in &pod.claims {
            claims.entry((&pod.pod.namespace, name)).or_default().push(pod);
        }
    }
    for ((namespace, name), mut pods) in claims {
        pods.dedup_by_key(|pod| std::ptr::from_ref(*pod));
        match allocated(view, namespace, name) {
            Some(claim) => {
                for device in claim.devices.iter().filter(|device| !device.is_admin_access) {
                    add_device(view, name, device, &pods, evidence);
                }
            }
            None => pods.iter().for_each(|pod| add_unread(view, name, pod, evidence)),
        }
    }
}

fn add_device(
    view: &NodeView<'_>,
    claim: &str,
    allocated: &Allocated,
    pods: &[&GpuPod],
    evidence: &mut Evidence,
) {
    if !view.vendor.may_be_behind(&allocated.pool.driver) {
        return;
    }
    let listed = view.cluster.index::<SliceIndex>().and_then(|slices| slices.device(allocated));
    if listed.is_none() && !resources::is_gpu_driver(&allocated.pool.driver) {
        return;
    }
    let mut holders = Vec::new();
    for pod in pods {
        for container in pod.active_containers() {
            let mut uses =
                container.claims.iter().filter(|it| it.claim == claim && allocated.is_for(&it.request));
            let Some(used) = uses.next() else { continue };
            holders.push(pod.holder(container));
            if !used.is_for_limit {
                evidence.demands.push(Demand::of(
                    pod,
                    container,
                    &allocated.pool.driver,
                    1,
                    Doubt::ClaimedDeviceNotFound,
                ));
            }
        }
    }
    // No other pod can have the device, even if no container uses it.
    if holders.is_empty() {
        for pod in pods {
            let holder = Holder::of(&pod.pod, "");
            holders.push(holder.clone());
            // A claim that was made for limits has its demand in those.
            if !pod.containers.iter().flat_map(|it| &it.claims).any(|it| it.claim == claim && it.is_for_limit)
            {
                let driver = &allocated.pool.driver;
                evidence.demands.push(Demand::of_holder(pod, holder, driver, Doubt::ClaimedDeviceNotFound));
            }
        }
    }

    let Some((listed, device)) = listed.and_then(|listed| Some((listed, find(&view.devices, listed)?)))
    else {
        return;
    };
    let extent = match allocated.part_of(listed) {
        Some(part) if part < 1.0 => Extent::Percent(100.0 * part / holders.len() as f64),
        None if allocated.is_partial() => Extent::Untold,
        _ => Extent::Whole,
    };
    for holder in holders {
        evidence.grant(HolderSource::Claim, holder, device.clone(), extent.clone());
    }
}

fn find(devices: &Devices<'_>, listed: &Device) -> Option<DeviceKey> {
    if let Some(passthrough) = &listed.passthrough {
        return devices.whole(devices.card_at(&passthrough.address).or_else(|| devices.card(&listed.uuid))?);
    }
    if listed.parent_uuid.is_empty() && nvidia::is_card_uuid(&listed.uuid) {
        return devices.whole(devices.card(&listed.uuid)?);
    }
    devices.instance_of_uuid(&listed.uuid).or_else(|| {
        // Without the UUIDs, an instance is known only if its card has no other of that profile.
        let card = devices.card(&listed.parent_uuid)?;
        let mut alike =
            devices.instances(card).filter(|instance| devices.has_profile(instance, &listed.profile));
        let first = alike.next()?;
        alike.next().is_none().then_some(first)
    })
}

/// A claim that has not been read may be for a network card. It is taken to be for a GPU if the exporter
/// names it. So it is too where no device plugin hands the cards out, and the exporter names no tenant's claim.
fn add_unread(view: &NodeView<'_>, claim: &str, pod: &GpuPod, evidence: &mut Evidence) {
    let named = || view.devices.cards.iter().flat_map(|card| card.named.claims());
    let is_of_tenant = |holder: &Holder| {
        let is_its = |it: &GpuPod| it.pod.namespace == holder.namespace && it.pod.name == holder.pod;
        !view.pods.iter().any(|it| is_its(it) && it.is_of_daemon_set)
    };
    let is_named = named().any(|(holder, name)| holder.namespace == pod.pod.namespace && name == claim);
    let nothing_else_tells = view.offered().is_empty() && !named().any(|(holder, _)| is_of_tenant(holder));
    if pod.is_of_daemon_set || !(is_named || nothing_else_tells) {
        return;
    }
    let uses_it =
        |container: &&GpuContainer| container.claims.iter().any(|it| it.claim == claim && !it.is_for_limit);
    for container in pod.active_containers().filter(uses_it) {
        evidence.demands.push(Demand::of(pod, container, ANY_DRIVER, 1, Doubt::ClaimNotRead));
    }
}
