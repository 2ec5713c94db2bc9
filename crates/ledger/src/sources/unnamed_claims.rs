//! An exporter with no label for ResourceClaims names one container on a device, however many use its claim,
//! and even one that only watches it. The pods' own claims tell what such a name stands for.

use super::claims;
use crate::Holder;
use crate::dra::Allocated;
use crate::grant::{Evidence, Extent, Grant};
use crate::node_view::NodeView;
use crate::records::{ClaimUse, GpuContainer, GpuPod};

/// Who holds the devices on which a container is named.
enum Meaning {
    /// It does, alone.
    Itself,
    /// These do, in equal parts.
    Sharers(Vec<Holder>),
    /// It may not have all of each.
    Untold,
    /// It has only admin access.
    Unnamed,
}

/// What a claim gives of the vendor's devices.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Whole,
    Admin,
    /// Parts of devices, or admin access to only some.
    Mixed,
}

/// Corrects the exporter's grants, which must be the only ones so far.
pub(super) fn correct(view: &NodeView<'_>, evidence: &mut Evidence) {
    if !view.vendor.labels.claim.is_empty() {
        return;
    }
    for grant in std::mem::take(&mut evidence.grants) {
        let with_claims = view.pods.iter().filter(|pod| !pod.claims.is_empty());
        let mut containers = with_claims.flat_map(|pod| pod.containers.iter().map(move |it| (pod, it)));
        let named = containers.find(|(pod, container)| grant.is_for(&pod.holder(container)));
        match named.map_or(Meaning::Itself, |(pod, container)| meaning(view, pod, container)) {
            Meaning::Itself => evidence.grants.push(grant),
            Meaning::Sharers(holders) => {
                let of_sharer = |holder| Grant { holder, extent: Extent::Whole, ..grant.clone() };
                evidence.grants.extend(holders.into_iter().map(of_sharer));
            }
            Meaning::Untold => evidence.grants.push(Grant { extent: Extent::Untold, ..grant }),
            Meaning::Unnamed => {}
        }
    }
}

fn meaning(view: &NodeView<'_>, pod: &GpuPod, container: &GpuContainer) -> Meaning {
    let with_access = |used| Some((used, access(view, pod, used)?));
    let uses: Vec<(&ClaimUse, Access)> = container.claims.iter().filter_map(with_access).collect();
    let has_limits = container.limits.iter().any(|(resource, _)| view.vendor.may_be_behind(resource));
    let is_its_own = |&(used, access): &(&ClaimUse, Access)| {
        let users = users(view, pod, used);
        access == Access::Whole && users.iter().all(|(holder, _)| *holder == pod.holder(container))
    };
    match uses[..] {
        _ if uses.iter().all(is_its_own) => Meaning::Itself,
        // Nothing says which of its devices it has in which way.
        _ if has_limits => Meaning::Untold,
        _ if uses.iter().all(|&(_, access)| access == Access::Admin) => Meaning::Unnamed,
        [(used, Access::Whole)] => {
            let users = users(view, pod, used);
            if users.iter().any(|(_, other)| other.request != used.request) {
                return Meaning::Untold;
            }
            Meaning::Sharers(users.into_iter().map(|(holder, _)| holder).collect())
        }
        _ => Meaning::Untold,
    }
}

/// `None` for a claim on other devices, such as network cards.
fn access(view: &NodeView<'_>, pod: &GpuPod, used: &ClaimUse) -> Option<Access> {
    let Some(claim) = claims::allocated(view, &pod.pod.namespace, &used.claim) else {
        return Some(if pod.is_of_daemon_set { Access::Admin } else { Access::Whole });
    };
    let is_of_vendor = |device: &&Allocated| view.vendor.dra_drivers.contains(&device.pool.driver.as_str());
    let access = |device: &Allocated| match (device.is_admin_access, device.is_partial()) {
        (true, _) => Access::Admin,
        (false, true) => Access::Mixed,
        (false, false) => Access::Whole,
    };
    let all = claim.devices.iter().filter(is_of_vendor).map(access);
    all.reduce(|one, other| if one == other { one } else { Access::Mixed })
}

/// Each use of the same claim by a container on the node.
fn users<'a>(view: &NodeView<'a>, pod: &GpuPod, used: &ClaimUse) -> Vec<(Holder, &'a ClaimUse)> {
    let mut users = Vec::new();
    for other in view.pods.iter().filter(|other| other.pod.namespace == pod.pod.namespace) {
        for container in other.active_containers() {
            let uses = container.claims.iter().filter(|it| it.claim == used.claim);
            users.extend(uses.map(|it| (other.holder(container), it)));
        }
    }
    users
}
