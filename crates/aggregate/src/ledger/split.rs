//! Splits a card's share, activity and power among its rows, so that each sums to the card's own.

use std::collections::BTreeMap;

use super::holders::{Holding, Part};
use super::{Holder, Row};

/// A remainder below this is rounding, and gets no row.
const NEGLIGIBLE: f64 = 1e-9;

/// A row's size and activity, both in the unit of [`Holding::size`].
#[derive(Clone, Copy)]
struct Amount {
    size: f64,
    busy: Option<f64>,
}

impl Amount {
    const ZERO: Self = Self { size: 0.0, busy: Some(0.0) };

    fn add(&mut self, size: f64, busy: Option<f64>) {
        self.size += size;
        self.busy = self.busy.zip(busy).map(|(before, more)| before + more);
    }
}

pub(super) fn rows(holding: &Holding<'_>, power: Option<f64>, idle_watts: Option<f64>) -> Vec<Row> {
    // One container may hold several instances; it has one row.
    let mut held = BTreeMap::new();
    let mut free = Amount::ZERO;
    for part in &holding.parts {
        let busy = part.activity.map(|activity| activity * part.size);
        if part.holders.is_empty() {
            free.add(0.0, busy);
        }
        for (&(holder, size), fraction) in part.holders.iter().zip(fractions(part)) {
            let name = (&holder.namespace, &holder.pod, &holder.container);
            held.entry(name).or_insert((holder, Amount::ZERO)).1.add(size, busy.map(|busy| busy * fraction));
        }
    }
    free.size = holding.size - held.values().map(|(_, amount)| amount.size).sum::<f64>();
    free.busy = free.busy.filter(|_| holding.parts.iter().any(|part| part.activity.is_some()));

    let row = |holder: Option<&Holder>, amount: Amount| Row {
        holder: holder.cloned(),
        share: amount.size / holding.size,
        busy: amount.busy.map(|busy| busy / holding.size),
        watts: None,
    };
    let mut rows: Vec<_> = held.into_values().map(|(holder, amount)| row(Some(holder), amount)).collect();
    rows.extend((free.size > NEGLIGIBLE).then(|| row(None, free)));
    if let Some(power) = power {
        split_power(&mut rows, power, idle_watts);
    }
    rows
}

/// Each holder's fraction of a part's activity.
fn fractions(part: &Part<'_>) -> Vec<f64> {
    let by_own_activity = || {
        let mut weights = Vec::with_capacity(part.holders.len());
        for containers in part.holders.chunk_by(|(a, _), (b, _)| a.shares_pod_with(b)) {
            let own = part.by_pod?.of_pod(containers[0].0)?;
            let pod_size: f64 = containers.iter().map(|(_, size)| size).sum();
            weights.extend(containers.iter().map(|(_, size)| own * size / pod_size));
        }
        normalised(weights)
    };
    by_own_activity()
        .or_else(|| normalised(part.holders.iter().map(|&(_, size)| size).collect()))
        .unwrap_or_default()
}

fn split_power(rows: &mut [Row], power: f64, idle_watts: Option<f64>) {
    let idle = idle_watts.map_or(0.0, |idle| idle.min(power));
    let by_busy = || idle_watts.and(normalised(rows.iter().map(|row| row.busy).collect::<Option<_>>()?));
    let by_held_share =
        || normalised(rows.iter().map(|row| if row.holder.is_some() { row.share } else { 0.0 }).collect());
    // With no holder there is only the empty row.
    let fractions = by_busy().or_else(by_held_share).unwrap_or_else(|| vec![1.0]);
    for (row, fraction) in rows.iter_mut().zip(fractions) {
        row.watts = Some(idle * row.share + (power - idle) * fraction);
    }
}

/// The weights scaled to sum to 1, unless they are all 0.
fn normalised(weights: Vec<f64>) -> Option<Vec<f64>> {
    let total: f64 = weights.iter().sum();
    (total > 0.0).then(|| weights.into_iter().map(|weight| weight / total).collect())
}
