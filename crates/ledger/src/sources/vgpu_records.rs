//! Reads a pod's record under Volcano vGPU or HAMi, within its limits.

use crate::ignored::IgnoredCounts;
use crate::records::{GpuPod, Role};
use crate::schedulers::vgpu::{Registration, SCHEDULERS, VgpuLimit, card_of, records, slots_from_last};
use crate::{Holder, Ignored};

/// What a container was given of one card.
pub(super) struct VgpuRecord<'a> {
    pub uuid: &'a str,
    pub percent: f64,
    /// Its memory over the card's.
    pub memory: f64,
    /// Whether it is an init container's.
    pub runs_once: bool,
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
    for slot in slots_from_last(annotation) {
        let Some((container, limit)) = limited.next_back() else {
            ignored.count(Ignored::NoGpuLimit);
            continue;
        };
        // Any other container keeps its part while it waits, crashes or has ended.
        let runs_once = container.role == Role::RunsOnce;
        if runs_once && !pod.is_initialising && !container.is_running {
            continue;
        }
        match read_slot(slot, limit, registration) {
            Ok(records) => {
                all.extend(
                    records
                        .into_iter()
                        .rev()
                        .map(|it| (pod.holder(container), VgpuRecord { runs_once, ..it })),
                );
            }
            Err(reason) => ignored.count(reason),
        }
    }
    all.reverse();
    all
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
    let [_, _, memory, cores, ..] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err(Ignored::MalformedRecord);
    };
    let memory: u64 = memory.parse().map_err(|_| Ignored::MalformedRecord)?;
    let cores: u64 = cores.parse().ok().filter(|&cores| cores <= 100).ok_or(Ignored::MalformedRecord)?;
    let uuid = card_of(text);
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
    Ok(VgpuRecord {
        uuid,
        percent: memory_percent.max(cores as f64),
        memory: memory_percent / 100.0,
        runs_once: false,
    })
}
