//! Gives each holder of a partitioned card its stake. What the exporter leaves out of the card is never free.

use super::{Cut, Partitioning, work};
use crate::allocation::{Allocation, Part, Stake, divide};
use crate::devices::DeviceKey;
use crate::readings::CardReadings;
use crate::reconcile::Holdings;
use crate::{Doubt, Sharing, Work};

/// The card as its partitions, if it has any. `slices` is the config's size for its model, if it gives one.
pub(crate) fn allocate<'a>(
    partitioning: &Partitioning,
    card: usize,
    readings: &'a CardReadings,
    holdings: &Holdings<'a>,
    slices: Option<u32>,
) -> Option<Allocation<'a>> {
    let cut = readings.partitions.as_ref()?.cut;
    let ids = readings.instances.keys().filter_map(|id| id.parse::<u32>().ok());
    let at_least = ids.max()? + 1;
    let count = match cut {
        Some(Cut::Into(count)) => Some(count),
        Some(Cut::IntoSlices) => slices.or_else(|| count_slices(partitioning, &readings.model, at_least)),
        Some(Cut::Whole) | None => None,
    };
    let count = count.filter(|&count| count >= at_least);
    let size = f64::from(count.unwrap_or(at_least.max(partitioning.most_slices)));
    let doubt = match count {
        None => Some(Doubt::PartitionsUncounted),
        Some(_) if holdings.has_holder(card) => None,
        Some(_) => holdings.doubt_of_empty_card(card),
    };

    let mut parts = Vec::new();
    for id in readings.instances.keys() {
        let (all, mut stakes) = divide(&DeviceKey { card, instance: id.clone() }, holdings);
        for stake in &mut stakes {
            stake.size /= all;
            stake.doubt = doubt.or(stake.doubt);
        }
        if stakes.is_empty() {
            stakes.extend(doubt.map(|doubt| unknown(1.0, doubt)));
        }
        parts.push(part(1.0, stakes));
    }
    let left_out = size - parts.len() as f64;
    if left_out > 0.0 {
        parts.push(part(left_out, vec![unknown(left_out, doubt.unwrap_or(Doubt::PartitionsLeftOut))]));
    }
    work::share_out(readings, &mut parts);

    let sharing = if doubt.is_some() { Sharing::Unknown } else { Sharing::Partitions };
    Some(Allocation { sharing, doubt, size, parts })
}

/// Without the model, only a card that shows as many as any can have is known to have no more.
fn count_slices(partitioning: &Partitioning, model: &str, at_least: u32) -> Option<u32> {
    match partitioning.slices_of_models.iter().find(|(word, _)| model.contains(word)) {
        Some(&(_, slices)) => Some(slices),
        None => (at_least == partitioning.most_slices).then_some(at_least),
    }
}

fn part(size: f64, stakes: Vec<Stake<'_>>) -> Part<'_> {
    Part { profile: "", size, work: Work::default(), activity_by_pod: None, memory_by_pod: None, stakes }
}

fn unknown<'a>(size: f64, doubt: Doubt) -> Stake<'a> {
    Stake { holder: None, source: None, doubt: Some(doubt), size }
}
