//! Holds one node's suspects and unplaced containers within the limits of each namespace.
//!
//! Neither is a row, and the cards' doubts have been cast by then, so no share changes.

use std::collections::BTreeMap;

use labelgraft_enrich::{LeftOut, NamespaceLimit, Text};

use crate::{Holder, Suspect, Unplaced, is_in_devices};

/// The most series of either kind for one namespace on one node. A node runs 110 pods by default.
const MAX_SERIES: usize = 512;
/// The pattern of MIG resources fits any number of names.
const MAX_SUMMED_RESOURCES: usize = 16;
const OTHER_RESOURCE: &str = "other";

/// Past the limit, each pod of the namespace is a suspect once. So no filler can hide a pod.
/// `all` must be in the order of their pods.
pub(crate) fn limit_suspects(all: &[Suspect], left_out: &mut LeftOut) -> Vec<Suspect> {
    let mut kept = Vec::new();
    for of_namespace in all.chunk_by(|a, b| a.holder.namespace == b.holder.namespace) {
        if of_namespace.len() <= MAX_SERIES {
            kept.extend_from_slice(of_namespace);
            continue;
        }
        for (place, of_pod) in of_namespace.chunk_by(|a, b| a.holder.pod == b.holder.pod).enumerate() {
            let mut first = of_pod[0].clone();
            if of_pod.len() > 1 || place >= MAX_SERIES {
                left_out.add(&first.holder.namespace, NamespaceLimit::Suspects, 1);
                // One card of several would clear the others.
                first.uuid = None;
            }
            if place < MAX_SERIES {
                kept.push(first);
            }
        }
    }
    kept
}

/// Past the limit, the rest of the namespace's amounts are summed by resource, with no pod.
pub(crate) fn limit_unplaced(mut all: Vec<Unplaced>, left_out: &mut LeftOut) -> Vec<Unplaced> {
    // The new ones have no series, so they give way first.
    all.sort_by(|a, b| (&a.holder.namespace, a.is_new).cmp(&(&b.holder.namespace, b.is_new)));
    let mut kept = Vec::new();
    for of_namespace in all.chunk_by(|a, b| a.holder.namespace == b.holder.namespace) {
        let (first, rest) = of_namespace.split_at(of_namespace.len().min(MAX_SERIES));
        let rest = &rest[..rest.partition_point(|unplaced| !unplaced.is_new)];
        let pods = rest.chunk_by(|a, b| a.holder.pod == b.holder.pod).count();
        left_out.add(&first[0].holder.namespace, NamespaceLimit::Unplaced, pods);
        kept.extend_from_slice(first);
        kept.extend(sums(rest));
    }
    kept
}

/// One entry for each resource of these, which are all of one namespace.
fn sums(all: &[Unplaced]) -> impl Iterator<Item = Unplaced> {
    let mut sums = BTreeMap::<Text, Unplaced>::new();
    for unplaced in all {
        // An amount of memory cannot be added to devices, and has one of a few names.
        let is_named = sums.len() < MAX_SUMMED_RESOURCES
            || sums.contains_key(&unplaced.resource)
            || !is_in_devices(&unplaced.resource);
        let resource = if is_named { unplaced.resource.clone() } else { OTHER_RESOURCE.into() };
        let sum = sums.entry(resource.clone()).or_insert_with(|| Unplaced {
            holder: Holder { namespace: unplaced.holder.namespace.clone(), ..Holder::default() },
            resource,
            amount: 0.0,
            devices: 0,
            ..unplaced.clone()
        });
        sum.amount += unplaced.amount;
        sum.devices = sum.devices.saturating_add(unplaced.devices);
    }
    sums.into_values()
}
