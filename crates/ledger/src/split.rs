//! Splits a card's share, activity and power among its rows, so that each sums to the card's own.

use std::collections::BTreeMap;

use crate::reconcile::{Allocation, Part};
use crate::{Holder, Row};

/// A remainder below this is rounding, and gets no row.
const NEGLIGIBLE: f64 = 1e-9;

/// A row's size and activity so far, both in the unit of [`Allocation::size`].
struct Total<'a> {
    holder: Option<&'a Holder>,
    size: f64,
    /// `None` once a part of it is not measured.
    busy: Option<f64>,
}

impl<'a> Total<'a> {
    fn new(holder: Option<&'a Holder>) -> Self {
        Self { holder, size: 0.0, busy: Some(0.0) }
    }

    fn add(&mut self, size: f64, busy: Option<f64>) {
        self.size += size;
        self.busy = self.busy.zip(busy).map(|(before, more)| before + more);
    }

    fn into_row(self, card_size: f64) -> Row {
        Row {
            holder: self.holder.cloned(),
            share: self.size / card_size,
            busy: self.busy.map(|busy| busy / card_size),
            watts: None,
        }
    }
}

/// A card's rows: one for each holder, by name, and last one for any part that no one holds.
pub(crate) fn rows(allocation: &Allocation<'_>, watts: Option<f64>, idle_watts: Option<f64>) -> Vec<Row> {
    // One container may hold several instances; it has one row.
    let mut held = BTreeMap::new();
    let mut free = Total::new(None);
    for part in &allocation.parts {
        let busy = part.activity.map(|activity| activity * part.size);
        if part.stakes.is_empty() {
            free.add(0.0, busy);
        }
        for (stake, fraction) in part.stakes.iter().zip(fractions_of_activity(part)) {
            let name = (&stake.holder.namespace, &stake.holder.pod, &stake.holder.container);
            let total = held.entry(name).or_insert_with(|| Total::new(Some(stake.holder)));
            total.add(stake.size, busy.map(|busy| busy * fraction));
        }
    }
    free.size = allocation.size - held.values().map(|total| total.size).sum::<f64>();
    if allocation.parts.iter().all(|part| part.activity.is_none()) {
        free.busy = None;
    }

    let mut rows: Vec<_> = held.into_values().map(|total| total.into_row(allocation.size)).collect();
    if free.size > NEGLIGIBLE {
        rows.push(free.into_row(allocation.size));
    }
    if let Some(watts) = watts {
        split_power(&mut rows, watts, idle_watts);
    }
    rows
}

/// Each stake's fraction of a part's activity: by the pods' own values where all have one, else by size.
fn fractions_of_activity(part: &Part<'_>) -> Vec<f64> {
    let by_size = || normalised(part.stakes.iter().map(|stake| stake.size).collect());
    fractions_by_own_values(part).or_else(by_size).unwrap_or_default()
}

fn fractions_by_own_values(part: &Part<'_>) -> Option<Vec<f64>> {
    let mut weights = Vec::with_capacity(part.stakes.len());
    for pod in part.stakes.chunk_by(|a, b| a.holder.shares_pod_with(b.holder)) {
        let own = part.by_pod?.of_pod(pod[0].holder)?;
        let pod_size: f64 = pod.iter().map(|stake| stake.size).sum();
        weights.extend(pod.iter().map(|stake| own * stake.size / pod_size));
    }
    normalised(weights)
}

/// With `idle_watts`, that much goes to all rows by share and the rest by activity. Without, the holders
/// split all of the power by share.
fn split_power(rows: &mut [Row], watts: f64, idle_watts: Option<f64>) {
    let idle = idle_watts.map_or(0.0, |idle| idle.min(watts));
    let by_activity = || normalised(rows.iter().map(|row| row.busy).collect::<Option<_>>()?);
    let by_held_share =
        || normalised(rows.iter().map(|row| if row.holder.is_some() { row.share } else { 0.0 }).collect());
    let fractions = if idle_watts.is_some() { by_activity().or_else(by_held_share) } else { by_held_share() };
    // With no holder there is only the empty row.
    let fractions = fractions.unwrap_or_else(|| vec![1.0]);
    for (row, fraction) in rows.iter_mut().zip(fractions) {
        row.watts = Some(idle * row.share + (watts - idle) * fraction);
    }
}

/// The weights scaled to sum to 1, unless they are all 0.
fn normalised(weights: Vec<f64>) -> Option<Vec<f64>> {
    let total: f64 = weights.iter().sum();
    (total > 0.0).then(|| weights.into_iter().map(|weight| weight / total).collect())
}
