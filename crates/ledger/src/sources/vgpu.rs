//! The annotations in which Volcano vGPU and HAMi record what they hand out. The exporter never matches
//! their device ids.
//!
//! A pod's owner can write its annotation too, so a record counts only within what the pod's limits and
//! its node's registration bear out.

use std::collections::BTreeMap;

use labelgraft_enrich::{GpuLimit, List, Pod, Reads, Text};
use serde::Deserialize;

use super::{NodeView, vgpu_mig};
use crate::devices::DeviceKey;
use crate::grant::{Evidence, Extent, Source};
use crate::ignored::IgnoredCounts;
use crate::{Holder, Ignored};

/// The names that one scheduler uses. Both write their records in one format.
pub(crate) struct Scheduler {
    /// The pod annotation that says which cards each container was given.
    pub allocation_key: &'static str,
    /// The node annotation that lists the cards which the scheduler hands out.
    registration_key: &'static str,
    devices_resource: &'static str,
    /// Whether its device count may have any name, since that is a setting of the scheduler's.
    is_often_renamed: bool,
    memory_resources: &'static [&'static str],
    cores_resource: &'static str,
    /// Whether a container that asks for cores alone is given a card.
    cores_suffice: bool,
    /// Whether the record of a MIG instance has the instance's memory, and not what was asked for.
    records_instance_size: bool,
}

/// The schedulers, in the order of their slots in [`GpuUse`](labelgraft_enrich::GpuUse).
pub(crate) const SCHEDULERS: [Scheduler; 2] = [
    Scheduler {
        allocation_key: "volcano.sh/vgpu-ids-new",
        registration_key: "volcano.sh/node-vgpu-register",
        devices_resource: "volcano.sh/vgpu-number",
        is_often_renamed: false,
        memory_resources: &["volcano.sh/vgpu-memory"],
        cores_resource: "volcano.sh/vgpu-cores",
        cores_suffice: false,
        records_instance_size: false,
    },
    Scheduler {
        allocation_key: "hami.io/vgpu-devices-allocated",
        registration_key: "hami.io/node-nvidia-register",
        devices_resource: "nvidia.com/gpu",
        is_often_renamed: true,
        memory_resources: &["nvidia.com/gpumem", "nvidia.com/gpumem-percentage"],
        cores_resource: "nvidia.com/gpucores",
        cores_suffice: true,
        records_instance_size: true,
    },
];

impl Scheduler {
    /// A container's GPU limit under this scheduler, given a way to read its resource limits, and its
    /// limit on any resource that counts GPUs.
    pub(crate) fn limit(
        &self,
        limit_of: impl Fn(&str) -> Option<u64>,
        any_count: Option<u64>,
    ) -> Option<GpuLimit> {
        let amount = |resource| limit_of(resource).filter(|&amount| amount > 0);
        let renamed = if self.is_often_renamed { any_count } else { None };
        let devices = amount(self.devices_resource).or(renamed);
        let cores = amount(self.cores_resource);
        let asks_for_a_card = devices.is_some()
            || self.memory_resources.iter().any(|resource| amount(resource).is_some())
            || (self.cores_suffice && cores.is_some());
        asks_for_a_card.then(|| GpuLimit { devices: devices.unwrap_or(1), core_percent: cores })
    }
}

pub(super) fn add_reads(reads: &mut Reads) {
    for scheduler in &SCHEDULERS {
        reads.add_source(&labelgraft_enrich::Source::Key(
            List::NodeAnnotations,
            scheduler.registration_key.into(),
        ));
    }
}

/// The memory of each registered card, by its UUID, in the scheduler's own unit.
type Registration = BTreeMap<Text, u64>;

/// What a container was given of one card.
pub(super) struct Record<'a> {
    pub uuid: &'a str,
    pub percent: f64,
    /// Its memory over the card's.
    pub memory: f64,
}

/// The records of one card.
pub(super) type Records<'a> = Vec<(Holder, Record<'a>)>;

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence, ignored: &mut IgnoredCounts) {
    let Some(node) = view.node else { return };
    for (index, scheduler) in SCHEDULERS.iter().enumerate() {
        let annotation = node.metadata.annotations.get(scheduler.registration_key).unwrap_or("");
        let registration = read_registration(annotation, ignored);
        evidence.registered.extend(registration.keys().filter_map(|uuid| view.devices.card(uuid)));

        let mut by_card = BTreeMap::<usize, Records<'_>>::new();
        for pod in view.cluster.gpu_users(&node.name).iter().filter(|pod| !pod.is_terminating) {
            for (holder, record) in read_pod(pod, index, &registration, ignored) {
                if let Some(card) = view.devices.card(record.uuid) {
                    by_card.entry(card).or_default().push((holder, record));
                }
            }
        }
        for (card, records) in by_card {
            let is_cut = view.devices.whole(card).is_none();
            if is_cut && vgpu_mig::add(view, card, &records, scheduler.records_instance_size, evidence) {
                continue;
            }
            for (holder, record) in records {
                evidence.grant(
                    Source::Scheduler,
                    holder,
                    DeviceKey::whole(card),
                    Extent::Percent(record.percent),
                );
            }
        }
    }
}

/// Reads a pod's annotation, which has one slot of records for each container.
///
/// Versions differ in which containers get a slot, but all end alike. So the slots that are not empty
/// are matched to the containers with a limit from the end.
fn read_pod<'a>(
    pod: &'a Pod,
    scheduler: usize,
    registration: &Registration,
    ignored: &mut IgnoredCounts,
) -> Records<'a> {
    let mut all = Vec::new();
    let Some(gpu_use) = &pod.gpu_use else { return all };
    let mut limited =
        gpu_use.containers.iter().filter_map(|container| Some((container, container.limits[scheduler]?)));
    let slots = gpu_use.allocations[scheduler].rsplit(';').filter(|slot| records(slot).next().is_some());
    for slot in slots {
        let Some((container, limit)) = limited.next_back() else {
            ignored.count(Ignored::NoGpuLimit);
            continue;
        };
        if !container.is_running {
            continue;
        }
        match read_slot(slot, limit, registration) {
            Ok(records) => {
                all.extend(records.into_iter().rev().map(|it| (Holder::of(pod, &container.name), it)));
            }
            Err(reason) => ignored.count(reason),
        }
    }
    all.reverse();
    all
}

/// The records of one slot, less the padding that some versions write.
fn records(slot: &str) -> impl Iterator<Item = &str> {
    slot.split(':').map(str::trim).filter(|record| !record.is_empty() && *record != ",,0,0")
}

/// Reads one container's records. One that is false voids them all.
fn read_slot<'a>(
    slot: &'a str,
    limit: GpuLimit,
    registration: &Registration,
) -> Result<Vec<Record<'a>>, Ignored> {
    if records(slot).count() as u64 > limit.devices {
        return Err(Ignored::OverLimit);
    }
    records(slot).map(|record| read_record(record, limit, registration)).collect()
}

/// Reads `UUID,type,memory,cores`.
fn read_record<'a>(
    text: &'a str,
    limit: GpuLimit,
    registration: &Registration,
) -> Result<Record<'a>, Ignored> {
    let [id, _, memory, cores, ..] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err(Ignored::MalformedRecord);
    };
    let memory: u64 = memory.parse().map_err(|_| Ignored::MalformedRecord)?;
    let cores: u64 = cores.parse().ok().filter(|&cores| cores <= 100).ok_or(Ignored::MalformedRecord)?;
    let uuid = id.split_once('[').map_or(id, |(card, _mig_instance)| card);
    let &card_memory = registration.get(uuid).ok_or(Ignored::UnknownCard)?;
    if memory > card_memory {
        return Err(Ignored::MalformedRecord);
    }
    // The limit is preferred to the record, because a limit cannot be changed once the pod is made.
    let cores = limit.core_percent.map_or(cores, |limit| limit.min(100));
    if cores == 0 && memory == 0 {
        return Err(Ignored::EmptyRecord);
    }
    let memory_percent = 100.0 * memory as f64 / card_memory as f64;
    Ok(Record { uuid, percent: memory_percent.max(cores as f64), memory: memory_percent / 100.0 })
}

/// Reads a node's annotation: `UUID,count,memory,...:` for each card, or the JSON list of newer HAMi.
fn read_registration(annotation: &str, ignored: &mut IgnoredCounts) -> Registration {
    #[derive(Deserialize)]
    struct Listed {
        id: Text,
        devmem: u64,
    }
    let from_fields = |card: &str| {
        let mut fields = card.trim().split(',');
        Some(Listed { id: fields.next()?.into(), devmem: fields.nth(1)?.parse().ok()? })
    };
    let annotation = annotation.trim();
    let cards: Vec<Option<Listed>> = if annotation.starts_with('[') {
        serde_json::from_str(annotation).unwrap_or_else(|_| vec![None])
    } else {
        annotation.split(':').filter(|card| !card.trim().is_empty()).map(from_fields).collect()
    };

    let mut registration = Registration::new();
    for card in cards {
        match card {
            Some(card) if !card.id.is_empty() && card.devmem > 0 => {
                registration.insert(card.id, card.devmem);
            }
            _ => ignored.count(Ignored::MalformedRegistration),
        }
    }
    registration
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_table_agrees_with_the_enum_of_version_0_1() {
        for &released in labelgraft_enrich::Scheduler::VARIANTS {
            let scheduler = &SCHEDULERS[released as usize];
            assert_eq!(scheduler.allocation_key, released.allocation_key());
            assert_eq!(scheduler.registration_key, released.registration_key());
            for resource in
                [scheduler.devices_resource, scheduler.memory_resources[0], scheduler.cores_resource]
            {
                let limit_of = |name: &str| (name == resource).then_some(2);
                assert_eq!(scheduler.limit(limit_of, None), released.limit(limit_of), "{resource}");
            }
        }
    }
}
