//! Finds the MIG instances behind the records of HAMi and Volcano.
//!
//! From version 2.10 HAMi names each instance in an annotation of its own. Other records have only an
//! amount of memory, which tells the instance where no other could have been given.

use serde::Deserialize;

use super::vgpu_records::{CardRecords, VgpuRecord};
use crate::devices::DeviceKey;
use crate::grant::{Evidence, Extent, HolderSource};
use crate::node_view::NodeView;
use crate::schedulers::HAMI_MIG_KEY;
use crate::{Holder, mig};

/// A card's memory has this many parts, of which each instance has some. On a card of four slices it has four.
const MEMORY_PARTS: f64 = 8.0;
/// An instance has a little less memory than its parts of the card.
const TOLERANCE: f64 = 0.1;

#[derive(Deserialize)]
struct MigAllocation {
    #[serde(default, rename = "containerIndex")]
    container: u32,
    #[serde(default, rename = "deviceIndex")]
    device: u32,
    #[serde(rename = "gpuUUID")]
    uuid: String,
    #[serde(rename = "gpuInstanceID")]
    instance: Option<u32>,
}

/// Adds what can be told of one card's records. Gives `false` where they are better taken as parts of the
/// whole card, as they are. `are_sizes` says that a record has its instance's memory, and not what was asked for.
pub(super) fn add(
    view: &NodeView<'_>,
    card: usize,
    records: &CardRecords<'_>,
    are_sizes: bool,
    evidence: &mut Evidence,
) -> bool {
    let mut candidates: Vec<Vec<DeviceKey>> = Vec::new();
    let mut is_any_named = false;
    for of_pod in records.chunk_by(|(a, _), (b, _)| a.shares_pod_with(b)) {
        match named_instances(view, card, of_pod) {
            Some(named) => {
                is_any_named = true;
                candidates.extend(named.into_iter().map(|instance| vec![instance]));
            }
            None => {
                candidates.extend(of_pod.iter().map(|(_, record)| fitting(view, card, record, are_sizes)));
            }
        }
    }
    let (holders, mut candidates) = without_reused(records, &candidates);
    rule_out_taken(&mut candidates);

    let is_certain =
        |own: &Vec<DeviceKey>| own.len() == 1 && candidates.iter().filter(|other| *other == own).count() == 1;
    if !candidates.iter().all(is_certain) && !is_any_named {
        let percents: Option<Vec<f64>> = candidates.iter().map(|own| common_percent(view, own)).collect();
        if let Some(percents) = percents {
            for (holder, percent) in holders.into_iter().zip(percents) {
                evidence.grant(
                    HolderSource::Scheduler,
                    holder.clone(),
                    DeviceKey::whole(card),
                    Extent::Percent(percent),
                );
            }
            return true;
        }
        if are_sizes {
            return false;
        }
    }
    for (holder, own) in holders.into_iter().zip(&candidates).filter(|(_, own)| is_certain(own)) {
        evidence.grant(HolderSource::Scheduler, holder.clone(), own[0].clone(), Extent::Whole);
    }
    true
}

/// Each record's holder and candidates, but for an init container whose instance goes on to a later one of its pod.
fn without_reused<'a>(
    records: &'a CardRecords<'_>,
    candidates: &[Vec<DeviceKey>],
) -> (Vec<&'a Holder>, Vec<Vec<DeviceKey>>) {
    let is_reused = |place: usize| {
        let (holder, record) = &records[place];
        let mut later =
            records.iter().zip(candidates).skip(place + 1).filter(|((other, _), _)| other != holder);
        record.runs_once
            && later.any(|((other, _), theirs)| other.shares_pod_with(holder) && *theirs == candidates[place])
    };
    let kept = (0..records.len()).filter(|&place| !is_reused(place));
    kept.map(|place| (&records[place].0, candidates[place].clone())).unzip()
}

/// The instances that HAMi's annotation names for one pod's records on a card, in their order.
fn named_instances(
    view: &NodeView<'_>,
    card: usize,
    records: &[(Holder, VgpuRecord<'_>)],
) -> Option<Vec<DeviceKey>> {
    let (holder, record) = records.first()?;
    let pod =
        view.pods.iter().find(|it| it.pod.namespace == holder.namespace && it.pod.name == holder.pod)?;
    let mut named: Vec<MigAllocation> = serde_json::from_str(pod.records.get(HAMI_MIG_KEY)?).ok()?;
    named.retain(|named| named.uuid == record.uuid);
    named.sort_by_key(|named| (named.container, named.device));
    // Init containers come first, and have no record here once they have ended.
    let named = &named[named.len().checked_sub(records.len())?..];
    named.iter().map(|named| view.devices.instance(card, &named.instance?.to_string())).collect()
}

/// The instances that a record can be for.
fn fitting(view: &NodeView<'_>, card: usize, record: &VgpuRecord<'_>, is_size: bool) -> Vec<DeviceKey> {
    let fits = |instance: &DeviceKey| {
        let Some(memory) = memory_part(view, instance) else { return false };
        record.memory <= memory * (1.0 + TOLERANCE / 10.0)
            && (!is_size || record.memory >= memory * (1.0 - TOLERANCE))
    };
    view.devices.instances(card).filter(fits).collect()
}

/// An instance's part of its card's memory.
fn memory_part(view: &NodeView<'_>, instance: &DeviceKey) -> Option<f64> {
    let readings = view.devices.readings(instance.card);
    let profile = &readings.instances[&instance.instance].profile;
    let slices = f64::from(mig::slices_of_profile(profile)?);
    let of_card = f64::from(mig::slices_of_model(&readings.model));
    if of_card < 7.0 {
        return Some(slices / of_card);
    }
    // A profile of one slice comes in two sizes, which only the card's other instances tell apart.
    let per_part = |profile: &str| {
        let parts = u32::from(mig::slices_of_profile(profile)?).next_power_of_two();
        Some(f64::from(mig::gigabytes_of_profile(profile)?) / f64::from(parts))
    };
    let smallest =
        readings.instances.values().filter_map(|other| per_part(&other.profile)).reduce(f64::min)?;
    let parts = (f64::from(mig::gigabytes_of_profile(profile)?) / smallest).round();
    Some(parts / MEMORY_PARTS)
}

/// An instance that is one record's only candidate is no other's.
fn rule_out_taken(candidates: &mut [Vec<DeviceKey>]) {
    for _ in 0..candidates.len().min(8) {
        let taken: Vec<DeviceKey> =
            candidates.iter().filter(|own| own.len() == 1).flatten().cloned().collect();
        for own in candidates.iter_mut().filter(|own| own.len() > 1) {
            own.retain(|instance| !taken.contains(instance));
        }
    }
}

/// The part of the card that each of these instances is, if they are all of one size.
fn common_percent(view: &NodeView<'_>, instances: &[DeviceKey]) -> Option<f64> {
    let readings = view.devices.readings(instances.first()?.card);
    let mut sizes =
        instances.iter().map(|it| mig::slices_of_profile(&readings.instances[&it.instance].profile));
    let slices = sizes.next()??;
    let of_card = mig::slices_of_model(&readings.model);
    sizes.all(|other| other == Some(slices)).then(|| 100.0 * f64::from(slices) / f64::from(of_card))
}
