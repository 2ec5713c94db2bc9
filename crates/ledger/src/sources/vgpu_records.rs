//! The format of the annotations of Volcano vGPU and HAMi.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;
use serde::Deserialize;

use crate::ignored::IgnoredCounts;
use crate::records::GpuPod;
use crate::schedulers::vgpu::{SCHEDULERS, VgpuLimit};
use crate::{Holder, Ignored};

/// The memory of each registered card, by its UUID, in the scheduler's own unit.
pub(super) type Registration = BTreeMap<Text, u64>;

/// What a container was given of one card.
pub(super) struct VgpuRecord<'a> {
    pub uuid: &'a str,
    pub percent: f64,
    /// Its memory over the card's.
    pub memory: f64,
}

/// The records of one card.
pub(super) type CardRecords<'a> = Vec<(Holder, VgpuRecord<'a>)>;

/// Reads a pod's annotation, which has one slot of records for each container. `scheduler` is an index of
/// [`SCHEDULERS`].
///
/// Versions differ in which containers get a slot, but all end alike. So the slots that are not empty
/// are matched to the containers with a limit from the end.
pub(super) fn read_pod<'a>(
    pod: &'a GpuPod,
    scheduler: usize,
    registration: &Registration,
    ignored: &mut IgnoredCounts,
) -> CardRecords<'a> {
    let mut all = Vec::new();
    let Some(annotation) = pod.records.get(SCHEDULERS[scheduler].allocation_key) else { return all };
    let mut limited =
        pod.containers.iter().filter_map(|container| Some((container, container.vgpu_limits[scheduler]?)));
    let slots = annotation.rsplit(';').filter(|slot| records(slot).next().is_some());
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
                all.extend(records.into_iter().rev().map(|it| (pod.holder(container), it)));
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
    limit: VgpuLimit,
    registration: &Registration,
) -> Result<Vec<VgpuRecord<'a>>, Ignored> {
    if records(slot).count() > usize::from(limit.devices) {
        return Err(Ignored::OverLimit);
    }
    records(slot).map(|record| read_record(record, limit, registration)).collect()
}

/// Reads `UUID,type,memory,cores`.
fn read_record<'a>(
    text: &'a str,
    limit: VgpuLimit,
    registration: &Registration,
) -> Result<VgpuRecord<'a>, Ignored> {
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
    let cores = limit.core_percent.map_or(cores, u64::from);
    let memory = memory.max(limit.least_memory(card_memory));
    if cores == 0 && memory == 0 {
        return Err(Ignored::EmptyRecord);
    }
    let memory_percent = 100.0 * memory as f64 / card_memory as f64;
    Ok(VgpuRecord { uuid, percent: memory_percent.max(cores as f64), memory: memory_percent / 100.0 })
}

/// Reads a node's annotation: `UUID,count,memory,...:` for each card, or the JSON list of newer HAMi.
pub(super) fn read_registration(annotation: &str, ignored: &mut IgnoredCounts) -> Registration {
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
