//! The table of the schedulers that hand out parts of a card's cores and memory.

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
        devices_resource: "nvidia.com/gpu",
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
