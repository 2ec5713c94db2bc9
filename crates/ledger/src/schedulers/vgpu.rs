//! The table of the schedulers that hand out parts of a card's cores and memory, and the form of their annotations.

use std::collections::BTreeMap;

use labelgraft_enrich::{Entries, Text};
use serde::Deserialize;

use crate::Ignored;
use crate::ignored::IgnoredCounts;
use crate::vendors::nvidia;

/// The memory of each registered card, by its UUID, in the scheduler's own unit.
pub(crate) type Registration = BTreeMap<Text, u64>;

/// The most that a scheduler may give a container, by its resource limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VgpuLimit {
    /// The number of cards.
    pub devices: u16,
    /// The part of each card's cores, where the container asks for one.
    pub core_percent: Option<u8>,
    /// The memory that it asks for on each card, or 0. A scheduler may multiply that by a factor of its own.
    memory: u32,
    /// The part of each card's memory that it asks for, or 0. It counts only without an amount.
    memory_percent: u8,
}

impl VgpuLimit {
    /// The least that a true record can give of a card with this much memory, in the scheduler's unit.
    pub(crate) fn least_memory(self, card_memory: u64) -> u64 {
        match u64::from(self.memory) {
            0 => card_memory.saturating_mul(self.memory_percent.into()) / 100,
            // No scheduler would have placed it, so the two are in different units.
            memory if memory > card_memory => 0,
            memory => memory,
        }
    }
}

/// The names that one scheduler uses. Both write their records in one format.
pub(crate) struct Scheduler {
    /// The pod annotation that says which cards each container was given.
    pub allocation_key: &'static str,
    /// The node annotation that lists the cards which the scheduler hands out.
    pub registration_key: &'static str,
    devices_resource: &'static str,
    /// Whether its device count may have any name, since that is a setting of the scheduler's.
    is_often_renamed: bool,
    memory_resources: &'static [&'static str],
    memory_amount_resource: &'static str,
    memory_percent_resource: &'static str,
    cores_resource: &'static str,
    /// Whether a container that asks for cores alone is given a card.
    cores_suffice: bool,
    /// Whether the record of a MIG instance has the instance's memory, and not what was asked for.
    pub records_instance_size: bool,
}

/// The schedulers: Volcano vGPU and HAMi.
pub(crate) const SCHEDULERS: [Scheduler; 2] = [
    Scheduler {
        allocation_key: "volcano.sh/vgpu-ids-new",
        registration_key: "volcano.sh/node-vgpu-register",
        devices_resource: "volcano.sh/vgpu-number",
        is_often_renamed: false,
        memory_resources: &["volcano.sh/vgpu-memory"],
        memory_amount_resource: "volcano.sh/vgpu-memory",
        memory_percent_resource: "volcano.sh/vgpu-memory-percentage",
        cores_resource: "volcano.sh/vgpu-cores",
        cores_suffice: false,
        records_instance_size: false,
    },
    Scheduler {
        allocation_key: "hami.io/vgpu-devices-allocated",
        registration_key: "hami.io/node-nvidia-register",
        devices_resource: nvidia::WHOLE_CARDS,
        is_often_renamed: true,
        memory_resources: &["nvidia.com/gpumem", "nvidia.com/gpumem-percentage"],
        memory_amount_resource: "nvidia.com/gpumem",
        memory_percent_resource: "nvidia.com/gpumem-percentage",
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
    ) -> Option<VgpuLimit> {
        let amount = |resource| limit_of(resource).filter(|&amount| amount > 0);
        let renamed = if self.is_often_renamed { any_count } else { None };
        let devices = amount(self.devices_resource).or(renamed);
        let cores = amount(self.cores_resource);
        let asks_for_a_card = devices.is_some()
            || self.memory_resources.iter().any(|resource| amount(resource).is_some())
            || (self.cores_suffice && cores.is_some());
        asks_for_a_card.then(|| VgpuLimit {
            devices: u16::try_from(devices.unwrap_or(1)).unwrap_or(u16::MAX),
            core_percent: cores.map(|cores| cores.min(100) as u8),
            memory: amount(self.memory_amount_resource).map_or(0, |it| it.try_into().unwrap_or(u32::MAX)),
            memory_percent: amount(self.memory_percent_resource).map_or(0, |percent| percent.min(100) as u8),
        })
    }
}

/// The slots of a pod's annotation that are not empty. Each is one container's.
pub(crate) fn slots_from_last(annotation: &str) -> impl Iterator<Item = &str> {
    annotation.rsplit(';').filter(|slot| records(slot).next().is_some())
}

/// The records of one slot, less the padding that some versions write.
pub(crate) fn records(slot: &str) -> impl Iterator<Item = &str> {
    slot.split(':').map(str::trim).filter(|record| !record.is_empty() && *record != ",,0,0")
}

/// The UUID with which a record begins. A MIG instance may follow it, in brackets.
pub(crate) fn card_of(record: &str) -> &str {
    record.split([',', '[']).next().unwrap_or(record)
}

/// How many cards HAMi or Volcano hands out on a node with these annotations, if either does.
pub fn registered_cards(annotations: &Entries) -> Option<usize> {
    let lists = SCHEDULERS.iter().filter_map(|scheduler| annotations.get(scheduler.registration_key));
    let counts = lists.map(|list| read_registration(list, &mut IgnoredCounts::default()).len());
    counts.max().filter(|&cards| cards > 0)
}

/// Reads a node's annotation: `UUID,count,memory,...:` for each card, or the JSON list of newer HAMi.
pub(crate) fn read_registration(annotation: &str, ignored: &mut IgnoredCounts) -> Registration {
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
