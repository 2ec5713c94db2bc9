//! Says what each partition does: as it was measured, or else as its part of what the card does.

use super::FIRST;
use crate::allocation::Part;
use crate::fields::Quantity;
use crate::readings::CardReadings;
use crate::split::normalised;
use crate::{Doubt, Work};

/// `parts` has one for each of the card's listed partitions, in their order, and then any for those left out.
pub(super) fn share_out(card: &CardReadings, parts: &mut [Part<'_>]) {
    for (part, (id, own)) in parts.iter_mut().zip(&card.instances) {
        part.work = Work::of(own, own.reading(Quantity::EngineActivity));
        // The first partition's memory is that of the card.
        part.work.memory_bytes = part.work.memory_bytes.filter(|_| id != FIRST);
    }
    let size: f64 = parts.iter().map(|part| part.size).sum();
    if let Some(activity) = card.whole.value(Quantity::Utilisation) {
        share_out_activity(activity * size, parts);
    }

    let dram = card.whole.value(Quantity::DramActivity);
    let by_activity = fractions(parts, |part| Some(part.work.busy? * part.size));
    for (part, fraction) in parts.iter_mut().zip(by_activity) {
        part.work.dram = dram.map(|dram| dram * size * fraction / part.size);
    }

    share_out_memory(card.whole.value(Quantity::MemoryUsed), parts);
}

/// A partition keeps its own reading, and the others get what is left of the card's. But the partitions' can add
/// up to more than the card's, and then give only the proportions.
fn share_out_memory(of_card: Option<f64>, parts: &mut [Part<'_>]) {
    let measured: f64 = parts.iter().filter_map(|part| part.work.memory_bytes).sum();
    let Some(of_card) = of_card else { return };
    if measured > of_card {
        let by_memory =
            fractions(parts, |part| if is_taken(part) { part.work.memory_bytes } else { Some(0.0) });
        for (part, fraction) in parts.iter_mut().zip(by_memory) {
            part.work.memory_bytes = Some(of_card * fraction);
        }
        return;
    }
    let mut others = Vec::from_iter(parts.iter_mut().filter(|part| part.work.memory_bytes.is_none()));
    let is_any_taken = others.iter().any(|part| is_taken(part));
    let weight = |part: &Part<'_>| if is_taken(part) || !is_any_taken { part.size } else { 0.0 };
    let all: f64 = others.iter().map(|part| weight(part)).sum();
    for part in &mut others {
        part.work.memory_bytes = Some((of_card - measured) * weight(part) / all);
    }
}

/// What the measured partitions do not explain goes to the others: to the taken ones until they are fully
/// busy, then to those that may hide an unplaced pod, and then to the free ones. `activity` is in partitions.
fn share_out_activity(activity: f64, parts: &mut [Part<'_>]) {
    let measured: f64 = parts.iter().filter_map(|part| part.work.busy).sum();
    let mut left = (activity - measured).max(0.0);
    let unmeasured = parts.iter_mut().filter(|part| part.work.busy.is_none());
    let (taken, free): (Vec<_>, Vec<_>) = unmeasured.partition(|part| is_taken(part));
    let may_be_free = |part: &&mut Part<'_>| {
        part.stakes.iter().all(|it| it.holder.is_none() && it.doubt == Some(Doubt::MayHideUnplaced))
    };
    let (in_doubt, taken): (Vec<_>, Vec<_>) = taken.into_iter().partition(may_be_free);
    for group in [taken, in_doubt, free] {
        let room: f64 = group.iter().map(|part| part.size).sum();
        let given = left.min(room);
        group.into_iter().for_each(|part| part.work.busy = Some(given / room));
        left -= given;
    }
}

/// Each part's fraction of an amount: by its weight where all have one, else by size among the taken ones.
fn fractions(parts: &[Part<'_>], weight: impl Fn(&Part<'_>) -> Option<f64>) -> Vec<f64> {
    let by_weight = parts.iter().map(weight).collect::<Option<_>>().and_then(normalised);
    let size_if_taken = |part: &Part<'_>| if is_taken(part) { part.size } else { 0.0 };
    let among_taken = || normalised(parts.iter().map(size_if_taken).collect());
    let among_all = || normalised(parts.iter().map(|part| part.size).collect());
    by_weight.or_else(among_taken).or_else(among_all).unwrap_or_default()
}

/// Whether it is held, or may be.
fn is_taken(part: &Part<'_>) -> bool {
    !part.stakes.is_empty()
}
