//! The containers that the exporter's labels name. It learns them from the kubelet.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::{Joiner, Pod, Subject};

use super::claims;
use crate::devices::DeviceKey;
use crate::grant::{Evidence, Extent, Grant, HolderSource};
use crate::named::Named;
use crate::node_view::NodeView;

pub(super) fn add(view: &NodeView<'_>, joiner: &mut Joiner<'_>, evidence: &mut Evidence) {
    let known_otherwise: BTreeSet<usize> = evidence.grants.iter().map(|grant| grant.device.card).collect();
    let is_whole_claim = |grant: &&Grant| {
        grant.source == HolderSource::Claim && grant.extent == Extent::Whole && !grant.device.is_instance()
    };
    let claimed_whole: BTreeSet<usize> =
        evidence.grants.iter().filter(is_whole_claim).map(|grant| grant.device.card).collect();
    for (card, observed) in view.devices.cards.iter().enumerate() {
        let mut believed = Vec::new();
        // The ResourceClaims on each of the card's devices.
        let mut claims = BTreeMap::<_, BTreeSet<_>>::new();
        for (key, named) in &observed.named.containers {
            // A card that is cut into instances is held only through them.
            if key.instance.is_empty() && !observed.readings.instances.is_empty() {
                continue;
            }
            let subject = Subject { host: &observed.readings.host, ..named.holder.subject() };
            let pod = joiner.join(&subject).objects().pod;
            if pod.is_some_and(|pod| has_admin_access(view, pod, named)) {
                continue;
            }
            // The exporter lags, and goes on naming a pod whose card another has by now.
            let is_outdated = match pod {
                Some(pod) if matches!(&*pod.phase, "Succeeded" | "Failed") => true,
                Some(pod) => known_otherwise.contains(&card) && view.cluster.is_deleted(pod),
                None => claimed_whole.contains(&card) && !named.claim.is_empty(),
            };
            if is_outdated {
                continue;
            }
            if !named.claim.is_empty() {
                claims.entry(&key.instance).or_default().insert((&key.namespace, &named.claim));
            }
            believed.push((key, named));
        }
        for (key, named) in believed {
            let device = DeviceKey { card, instance: key.instance.clone() };
            let claims_on_device = claims.get(&key.instance).map_or(0, BTreeSet::len);
            for extent in named.extents(view, claims_on_device) {
                evidence.grant(HolderSource::Exporter, named.holder.clone(), device.clone(), extent);
            }
        }
    }
}

/// The exporter shows an admin claim, such as its own, like any other.
fn has_admin_access(view: &NodeView<'_>, pod: &Pod, named: &Named) -> bool {
    if named.claim.is_empty() {
        return false;
    }
    match claims::allocated(view, &pod.namespace, &named.claim) {
        Some(claim) => claim.devices.iter().all(|device| device.is_admin_access),
        None => pod.workload.kind == "DaemonSet",
    }
}

impl Named {
    fn extents(&self, view: &NodeView<'_>, claims_on_device: usize) -> Vec<Extent> {
        if !self.replicas.is_empty() {
            self.replicas.iter().cloned().map(Extent::Replica).collect()
        } else if self.claim.is_empty() {
            vec![Extent::Unnumbered]
        } else if self.has_partial_claim(view, claims_on_device) {
            vec![Extent::Untold]
        } else {
            vec![Extent::Whole]
        }
    }

    /// Whether its claim consumes only a part of the device, whose size the exporter does not give. Two claims
    /// can have one device in no other way.
    fn has_partial_claim(&self, view: &NodeView<'_>, claims_on_device: usize) -> bool {
        match claims::allocated(view, &self.holder.namespace, &self.claim) {
            Some(claim) => claim.devices.iter().any(|device| device.is_partial()),
            None => claims_on_device > 1,
        }
    }
}
