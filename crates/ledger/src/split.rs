//! Splits a card's share, work and power among its portions, so that each sums to the card's own.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;

use crate::allocation::{Allocation, Part, Stake};
use crate::readings::Reading;
use crate::{Portion, Sharing, Work};

/// A remainder below this is rounding, and gets no portion.
const NEGLIGIBLE: f64 = 1e-9;

/// A portion's size and work so far. The size and the activities are in the unit of [`Allocation::size`].
struct Total<'a> {
    /// The first of the stakes that it sums, with the size of all.
    stake: Stake<'a>,
    work: Work,
}

impl<'a> Total<'a> {
    fn new(stake: Stake<'a>) -> Self {
        Self { stake: Stake { size: 0.0, ..stake }, work: Work::ZERO }
    }

    fn add(&mut self, size: f64, work: Work) {
        self.stake.size += size;
        self.work = self.work.plus(work);
    }

    fn to_portion(&self, card: &Allocation<'_>) -> Portion {
        let Stake { holder, source, doubt, size } = self.stake;
        Portion {
            holder: holder.cloned(),
            source,
            sharing: if doubt.is_some() { Sharing::Unknown } else { card.sharing },
            doubt,
            share: size / card.size,
            work: self.work.map_activity(|activity| activity / card.size),
            watts: None,
            team: Text::default(),
            user: Text::default(),
        }
    }
}

/// A card's portions: one for each holder, by name, then one for any part that an unplaced container may
/// hold, and last one for any part that no one holds.
pub(crate) fn portions(
    allocation: &Allocation<'_>,
    watts: Option<f64>,
    idle_watts: Option<f64>,
) -> Vec<Portion> {
    // One container may hold several instances. It has one portion for those in doubt, and one for the rest.
    let mut held = BTreeMap::new();
    let mut free = Total::new(Stake { holder: None, source: None, doubt: allocation.doubt, size: 0.0 });
    for part in &allocation.parts {
        let work = part.work.map_activity(|activity| activity * part.size);
        if part.stakes.is_empty() {
            free.add(0.0, work);
        }
        let of_activity = fractions(part, part.activity_by_pod);
        let of_memory = fractions(part, part.memory_by_pod);
        for ((&stake, of_activity), of_memory) in part.stakes.iter().zip(of_activity).zip(of_memory) {
            let name = stake.holder.map(|holder| (&holder.namespace, &holder.pod, &holder.container));
            let total = held.entry((name.is_none(), name, stake.doubt.is_some()));
            total.or_insert_with(|| Total::new(stake)).add(stake.size, work.fraction(of_activity, of_memory));
        }
    }
    free.stake.size = allocation.size - held.values().map(|total| total.stake.size).sum::<f64>();
    free.work = free.work.where_any_has(allocation.parts.iter().map(|part| part.work));

    let free = (free.stake.size > NEGLIGIBLE).then_some(&free);
    let mut portions: Vec<_> = held.values().chain(free).map(|total| total.to_portion(allocation)).collect();
    if let Some(watts) = watts {
        split_power(&mut portions, held.len(), watts, idle_watts);
    }
    portions
}

/// Each stake's fraction of what a part does: by the pods' own values where all have one, else by size.
fn fractions(part: &Part<'_>, by_pod: Option<&Reading>) -> Vec<f64> {
    let by_size = || normalised(part.stakes.iter().map(|stake| stake.size).collect());
    by_pod.and_then(|by_pod| fractions_by_own_values(part, by_pod)).or_else(by_size).unwrap_or_default()
}

fn fractions_by_own_values(part: &Part<'_>, by_pod: &Reading) -> Option<Vec<f64>> {
    let mut weights = Vec::with_capacity(part.stakes.len());
    for pod in part.stakes.chunk_by(Stake::shares_pod_with) {
        let own = by_pod.of_pod(pod[0].holder?)?;
        let pod_size: f64 = pod.iter().map(|stake| stake.size).sum();
        weights.extend(pod.iter().map(|stake| own * stake.size / pod_size));
    }
    normalised(weights)
}

/// With `idle_watts`, that much goes to all portions by share and the rest by activity. Without, the holders
/// split all of the power by share. They are the first `held`.
fn split_power(portions: &mut [Portion], held: usize, watts: f64, idle_watts: Option<f64>) {
    let idle = idle_watts.map_or(0.0, |idle| idle.min(watts));
    let by_activity = || normalised(portions.iter().map(|portion| portion.work.busy).collect::<Option<_>>()?);
    let held_share = |(index, portion): (usize, &Portion)| if index < held { portion.share } else { 0.0 };
    let by_held_share = || normalised(portions.iter().enumerate().map(held_share).collect());
    let fractions = if idle_watts.is_some() { by_activity().or_else(by_held_share) } else { by_held_share() };
    // With no holder there is only the empty portion.
    let fractions = fractions.unwrap_or_else(|| vec![1.0]);
    for (portion, fraction) in portions.iter_mut().zip(fractions) {
        portion.watts = Some(idle * portion.share + (watts - idle) * fraction);
    }
}

/// The weights scaled to sum to 1, unless they are all 0.
fn normalised(weights: Vec<f64>) -> Option<Vec<f64>> {
    let total: f64 = weights.iter().sum();
    (total > 0.0).then(|| weights.into_iter().map(|weight| weight / total).collect())
}
