//! Splits a card's share, work and power among its portions, so that each sums to the card's own.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;

use crate::allocation::{Allocation, Part, Stake};
use crate::profile_names::ProfileNames;
use crate::readings::Reading;
use crate::{Portion, Sharing, Work};

/// A remainder below this is rounding, and gets no portion.
const NEGLIGIBLE: f64 = 1e-9;

/// A portion's size and work so far. The size and the activities are in the unit of [`Allocation::size`].
struct Total<'a> {
    /// The first of the stakes that it sums, with the size of all.
    stake: Stake<'a>,
    mig_profile: Text,
    work: Work,
}

impl<'a> Total<'a> {
    fn new(stake: Stake<'a>, mig_profile: &Text) -> Self {
        Self { stake: Stake { size: 0.0, ..stake }, mig_profile: mig_profile.clone(), work: Work::ZERO }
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
            mig_profile: self.mig_profile.clone(),
            doubt,
            share: size / card.size,
            work: self.work.map_activity(|activity| activity / card.size),
            watts: None,
            team: Text::default(),
            user: Text::default(),
        }
    }
}

/// A card's portions: those of each holder, by name, then any that an unplaced container may hold, and last
/// any that no one holds. Instances of different profiles never share one, since their prices may differ.
pub(crate) fn portions(
    allocation: &Allocation<'_>,
    profile_names: &ProfileNames,
    watts: Option<f64>,
    idle_watts: Option<f64>,
) -> Vec<Portion> {
    let held = held_totals(allocation, profile_names);
    let free = free_totals(allocation, profile_names, &held);
    let mut portions: Vec<_> = held.iter().chain(&free).map(|total| total.to_portion(allocation)).collect();
    if let Some(watts) = watts {
        split_power(&mut portions, held.len(), watts, idle_watts);
    }
    portions
}

/// One container may hold several instances of a profile. It has one total for those in doubt, and one for the rest.
fn held_totals<'a>(allocation: &Allocation<'a>, profile_names: &ProfileNames) -> Vec<Total<'a>> {
    let mut held = BTreeMap::new();
    for part in &allocation.parts {
        let profile = profile_names.name(part.profile);
        let work = part.work.map_activity(|activity| activity * part.size);
        let of_activity = fractions(part, part.activity_by_pod);
        let of_memory = fractions(part, part.memory_by_pod);
        for ((&stake, of_activity), of_memory) in part.stakes.iter().zip(of_activity).zip(of_memory) {
            let name = stake.holder.map(|holder| (&holder.namespace, &holder.pod, &holder.container));
            let total = held.entry((name.is_none(), name, stake.doubt.is_some(), profile.clone()));
            let total = total.or_insert_with(|| Total::new(stake, &profile));
            total.add(stake.size, work.fraction(of_activity, of_memory));
        }
    }
    held.into_values().collect()
}

/// What no one holds of each profile's instances, and last the rest of the card.
fn free_totals<'a>(
    allocation: &Allocation<'a>,
    profile_names: &ProfileNames,
    held: &[Total<'a>],
) -> Vec<Total<'a>> {
    let no_one = Stake { holder: None, source: None, doubt: allocation.doubt, size: 0.0 };
    let mut by_profile = BTreeMap::new();
    let mut rest = Total::new(no_one, &Text::default());
    for part in &allocation.parts {
        let profile = profile_names.name(part.profile);
        let total = if profile.is_empty() {
            &mut rest
        } else {
            by_profile.entry(profile).or_insert_with_key(|profile| Total::new(no_one, profile))
        };
        let unheld = part.size - part.stakes.iter().map(|stake| stake.size).sum::<f64>();
        // All that a part does goes to its holders, if it has any.
        let work = if part.stakes.is_empty() { part.work } else { Work::ZERO };
        total.add(unheld, work.map_activity(|activity| activity * part.size));
    }
    // The rest also has the slices that are in no instance.
    let others = held.iter().chain(by_profile.values());
    rest.stake.size = allocation.size - others.map(|total| total.stake.size).sum::<f64>();

    let all = by_profile.into_values().chain([rest]);
    let mut free: Vec<_> = all.filter(|total| total.stake.size > NEGLIGIBLE).collect();
    for total in &mut free {
        total.work = total.work.where_any_has(allocation.parts.iter().map(|part| part.work));
    }
    free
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
    // With no holder, the empty portions split it.
    let fractions = fractions.unwrap_or_else(|| portions.iter().map(|portion| portion.share).collect());
    for (portion, fraction) in portions.iter_mut().zip(fractions) {
        portion.watts = Some(idle * portion.share + (watts - idle) * fraction);
    }
}

/// The weights scaled to sum to 1, unless they are all 0.
pub(crate) fn normalised(weights: Vec<f64>) -> Option<Vec<f64>> {
    let total: f64 = weights.iter().sum();
    (total > 0.0).then(|| weights.into_iter().map(|weight| weight / total).collect())
}
