//! Weighs the evidence for a card, and decides how it is shared and who holds which part of it.

use labelgraft_enrich::Text;

use crate::dcgm::Quantity;
use crate::grant::{Evidence, Portion, Source};
use crate::ignored::IgnoredCounts;
use crate::readings::{Activity, CardReadings};
use crate::{Holder, Ignored, Sharing, mig};

/// A card cut into the parts whose activity is measured, with the holders of each.
pub(crate) struct Allocation<'a> {
    pub sharing: Sharing,
    /// The size of the card, in the unit of its parts and their stakes: slices, replicas or percent.
    pub size: f64,
    /// The card itself, or each of its MIG instances.
    pub parts: Vec<Part<'a>>,
}

pub(crate) struct Part<'a> {
    pub size: f64,
    /// How busy this part is, from 0 to 1.
    pub activity: Option<f64>,
    /// The field in which each pod's own activity may be found.
    pub by_pod: Option<&'a Activity>,
    /// Its holders, in order of their names.
    pub stakes: Vec<Stake<'a>>,
}

/// What one container holds of a [`Part`].
#[derive(Clone, Copy)]
pub(crate) struct Stake<'a> {
    pub holder: &'a Holder,
    pub size: f64,
}

/// Decides who holds a card. `mig_slices` is the config's size for its model, if it gives one.
pub(crate) fn reconcile<'a>(
    card: &'a CardReadings,
    evidence: &'a Evidence,
    mig_slices: Option<u32>,
    ignored: &mut IgnoredCounts,
) -> Allocation<'a> {
    let instances = by_instance(card, evidence, mig_slices, ignored);
    let exporter_names_a_pod = evidence.grants_of(Source::Exporter).next().is_some();

    if evidence.is_registered && !exporter_names_a_pod {
        let mut allocation = undivided(card, Sharing::Vgpu, 100.0, stakes(evidence, Source::Scheduler));
        if let Some(instances) = instances {
            allocation.parts[0].activity = instances.activity();
        }
        return allocation;
    }

    // A record that a tenant can write never displaces a pod that the exporter names.
    for record in evidence.grants_of(Source::Scheduler) {
        if !evidence.grants_of(Source::Exporter).any(|named| named.holder.shares_pod_with(&record.holder)) {
            ignored.count(Ignored::HeldByOther);
        }
    }
    if let Some(instances) = instances {
        return instances;
    }

    let stakes = stakes(evidence, Source::Exporter);
    if card.has_replicas || stakes.len() > 1 {
        return undivided(card, Sharing::Replicas, evidence.replicas.map_or(1.0, f64::from), stakes);
    }
    let may_hide_sharers = evidence.is_time_shared && !stakes.is_empty();
    undivided(card, if may_hide_sharers { Sharing::Unknown } else { Sharing::None }, 1.0, stakes)
}

/// What one source grants of the card as a whole, in that source's unit.
fn stakes(evidence: &Evidence, source: Source) -> Vec<Stake<'_>> {
    evidence
        .grants_of(source)
        .filter_map(|grant| match grant.portion {
            Portion::Percent(size) | Portion::Replicas(size) => Some(Stake { holder: &grant.holder, size }),
            Portion::Instance(_) => None,
        })
        .collect()
}

/// The card as one part. Where more is held than `size`, the card is taken to be that large, which scales
/// all shares down.
fn undivided<'a>(
    card: &'a CardReadings,
    sharing: Sharing,
    size: f64,
    stakes: Vec<Stake<'a>>,
) -> Allocation<'a> {
    let size = stakes.iter().map(|stake| stake.size).sum::<f64>().max(size).max(1.0);
    let field =
        card.whole.activity(Quantity::Utilisation).or_else(|| card.whole.activity(Quantity::EngineActivity));
    let part = Part { size, activity: field.and_then(Activity::value), by_pod: field, stakes };
    Allocation { sharing, size, parts: vec![part] }
}

/// The card as its MIG instances, if it has any.
fn by_instance<'a>(
    card: &'a CardReadings,
    evidence: &'a Evidence,
    mig_slices: Option<u32>,
    ignored: &mut IgnoredCounts,
) -> Option<Allocation<'a>> {
    if card.instances.is_empty() {
        return None;
    }
    let mut parts = Vec::with_capacity(card.instances.len());
    for (id, instance) in &card.instances {
        let slices = mig::slices_of_profile(&instance.profile).unwrap_or_else(|| {
            ignored.count(Ignored::MalformedProfile);
            1
        });
        let size = f64::from(slices);
        let field = instance.activity(Quantity::EngineActivity);
        let stakes = stakes_in_instance(evidence, id, size);
        parts.push(Part { size, activity: field.and_then(Activity::value), by_pod: field, stakes });
    }
    let slices = mig_slices.unwrap_or_else(|| mig::slices_of_model(&card.model));
    let size = parts.iter().map(|part| part.size).sum::<f64>().max(f64::from(slices));
    Some(Allocation { sharing: Sharing::Mig, size, parts })
}

/// An instance goes to its pods in equal parts, and each pod's part to its containers likewise.
fn stakes_in_instance<'a>(evidence: &'a Evidence, id: &Text, size: f64) -> Vec<Stake<'a>> {
    let holders: Vec<_> = evidence
        .grants
        .iter()
        .filter(|grant| matches!(&grant.portion, Portion::Instance(granted) if granted == id))
        .map(|grant| &grant.holder)
        .collect();
    let pods: Vec<_> = holders.chunk_by(|a, b| a.shares_pod_with(b)).collect();
    let mut stakes = Vec::with_capacity(holders.len());
    for containers in &pods {
        let size = size / (pods.len() * containers.len()) as f64;
        stakes.extend(containers.iter().map(|holder| Stake { holder, size }));
    }
    stakes
}

impl Allocation<'_> {
    /// How busy the whole card is, if every part was measured.
    fn activity(&self) -> Option<f64> {
        self.parts.iter().map(|part| Some(part.activity? * part.size / self.size)).sum()
    }
}
