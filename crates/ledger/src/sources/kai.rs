//! The fractions of KAI and Run:ai. The kubelet gives the card to a reservation pod, which stands for the
//! pods of its group on that node.
//!
//! Only an administrator makes pods in a reservation namespace. A user's own labels and annotations are its
//! owner's to change. So the scheduler's [`Binding`] goes first, and without one they count only for a
//! container that has no GPU in any other way.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::{List, Reads, Source};

use crate::devices::DeviceKey;
use crate::grant::{Demand, Evidence, Extent, HolderSource};
use crate::ignored::IgnoredCounts;
use crate::node_view::NodeView;
use crate::records::{Binding, BindingIndex, GpuContainer, GpuPod, Role};
use crate::schedulers::kai::{
    CARD_KEY, CONTAINER_KEY, DEVICES_KEY, FRACTION_KEY, MEMORY_KEY, is_their_scheduler, positive,
};
use crate::vendors::nvidia;
use crate::{Doubt, Ignored};

pub(super) fn add_reads(reads: &mut Reads) {
    reads.add_source(&Source::Key(List::NodeLabels, nvidia::MEMORY_LABEL.into()));
}

/// Whether as many reserved cards were found as the node has groups. If not, any card may be reserved.
pub(crate) fn are_all_reservations_found(view: &NodeView<'_>, evidence: &Evidence) -> bool {
    let groups: BTreeSet<_> = view.pods.iter().flat_map(|pod| &pod.groups).collect();
    groups.len() <= evidence.reserved.len()
}

pub(super) fn add(
    view: &NodeView<'_>,
    reservation_namespaces: &[String],
    evidence: &mut Evidence,
    ignored: &mut IgnoredCounts,
) {
    let is_reservation = |namespace: &str| reservation_namespaces.iter().any(|own| own == namespace);
    evidence.demands.retain(|demand| !is_reservation(&demand.holder.namespace));
    let of_reservations: Vec<_> =
        evidence.grants.extract_if(.., |grant| is_reservation(&grant.holder.namespace)).collect();
    evidence.reserved.extend(of_reservations.iter().map(|grant| grant.device.card));

    let (reservations, users): (Vec<_>, Vec<_>) =
        view.pods.iter().partition(|pod| is_reservation(&pod.pod.namespace));
    let reserved_groups = BTreeSet::from_iter(reservations.iter().flat_map(|pod| &pod.groups));
    let mut cards = BTreeMap::new();
    for GpuPod { pod, records, groups, .. } in reservations.into_iter().map(AsRef::as_ref) {
        let recorded = records.get(CARD_KEY).and_then(|uuid| view.devices.card(uuid));
        let named = || {
            of_reservations
                .iter()
                .find(|it| it.holder.namespace == pod.namespace && it.holder.pod == pod.name)
        };
        if let Some(card) = recorded.or_else(|| named().map(|grant| grant.device.card)) {
            evidence.reserved.insert(card);
            cards.extend(groups.iter().map(|group| (group, card)));
        }
    }

    let binding_of = |pod: &GpuPod| view.cluster.index::<BindingIndex>()?.of(&pod.pod);
    let bound_groups: BTreeSet<_> =
        users.iter().filter_map(|pod| binding_of(pod)).flat_map(|binding| &binding.groups).collect();
    for pod in users {
        let Some(container) = fraction_container(pod) else { continue };
        if let Some(binding) = binding_of(pod) {
            let own_cards = binding.groups.iter().filter_map(|group| cards.get(group).copied());
            add_bound(view, pod, container, binding, own_cards.collect(), evidence);
            continue;
        }
        // Otherwise any pod could join a group, and so shrink its users' shares or make them unknown.
        let (closed, open): (Vec<_>, Vec<_>) =
            pod.groups.iter().partition(|group| bound_groups.contains(group));
        closed.iter().for_each(|_| ignored.count(Ignored::NotBound));
        // Anyone can write a group's label. Without more, it must not make a node's free cards unknown.
        if !is_their_scheduler(&pod.pod.scheduler)
            && !pod.groups.iter().any(|it| reserved_groups.contains(it))
        {
            continue;
        }
        let mut own_cards: Vec<usize> =
            open.into_iter().filter_map(|group| cards.get(group).copied()).collect();
        own_cards.sort_unstable();
        own_cards.dedup();
        let holder = pod.holder(container);
        let has_other_gpus = evidence.demands.iter().any(|demand| demand.holder == holder)
            || evidence.grants.iter().any(|grant| grant.is_for(&holder));
        if has_other_gpus {
            own_cards.iter().for_each(|_| ignored.count(Ignored::OverLimit));
            continue;
        }
        let extent = percent(view, pod).map_or(Extent::Untold, Extent::Percent);
        for card in own_cards {
            evidence.grant(HolderSource::Scheduler, holder.clone(), DeviceKey::whole(card), extent.clone());
        }
        evidence.demands.extend(demand(pod, container));
    }
}

/// Adds a pod whose cards and fraction the scheduler has recorded.
fn add_bound(
    view: &NodeView<'_>,
    pod: &GpuPod,
    container: &GpuContainer,
    binding: &Binding,
    cards: BTreeSet<usize>,
    evidence: &mut Evidence,
) {
    let bound = binding.portion.map(|portion| 100.0 * portion);
    // The binding is rounded to a hundredth, so the pod's own figure is the better one while the two agree.
    let agreed = percent(view, pod).filter(|own| bound.is_some_and(|bound| (own - bound).abs() < 0.501));
    let percent = agreed.or(bound.filter(|&bound| bound > 0.0));
    for card in cards {
        let extent = percent.map_or(Extent::Untold, Extent::Percent);
        evidence.grant(HolderSource::Scheduler, pod.holder(container), DeviceKey::whole(card), extent);
    }
    let devices = binding.groups.len();
    evidence.demands.extend(percent.map(|percent| Demand {
        amount: percent / 100.0 * devices as f64,
        ..Demand::of(pod, container, FRACTION_KEY, devices, Doubt::RecordUnusable)
    }));
}

/// The container that has the fraction, in a pod that one of these schedulers has placed.
fn fraction_container(pod: &GpuPod) -> Option<&GpuContainer> {
    let is_theirs = !pod.groups.is_empty() || is_their_scheduler(&pod.pod.scheduler);
    if !is_theirs {
        return None;
    }
    let named =
        pod.containers.iter().find(|container| pod.records.get(CONTAINER_KEY) == Some(&container.name));
    named.or_else(|| pod.containers.iter().find(|container| container.role == Role::Regular))
}

fn number(pod: &GpuPod, key: &str) -> Option<f64> {
    positive(pod.records.get(key)?)
}

/// A pod's part of each of its cards, rounded as the scheduler rounds it.
fn percent(view: &NodeView<'_>, pod: &GpuPod) -> Option<f64> {
    let percent = match number(pod, FRACTION_KEY) {
        Some(fraction) => 100.0 * fraction,
        None => {
            let labelled: u64 = view.label(nvidia::MEMORY_LABEL)?.parse().ok()?;
            // Some versions of feature discovery write bytes.
            let mebibytes = if labelled >= 1 << 20 { labelled >> 20 } else { labelled };
            (number(pod, MEMORY_KEY)? / (mebibytes - mebibytes % 100) as f64 * 100.0).ceil()
        }
    };
    (percent <= 100.0).then_some(percent)
}

fn demand(pod: &GpuPod, container: &GpuContainer) -> Option<Demand> {
    let (resource, each) =
        [FRACTION_KEY, MEMORY_KEY].into_iter().find_map(|key| Some((key, number(pod, key)?)))?;
    let devices = number(pod, DEVICES_KEY).map_or(1, |devices| (devices as usize).clamp(1, 64));
    Some(Demand {
        amount: each * devices as f64,
        ..Demand::of(pod, container, resource, devices, Doubt::RecordUnusable)
    })
}
