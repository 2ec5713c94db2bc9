//! Items that callers of version 0.1 use, and that labelgraft itself does not.

use crate::GpuLimit;

/// A slot of the arrays in [`GpuUse`](crate::GpuUse). The ledger has its own table of these schedulers,
/// which this crate cannot reach; a test there holds the two together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Scheduler {
    /// Volcano vGPU.
    Volcano,
    /// HAMi.
    Hami,
}

impl Scheduler {
    /// The pod annotation that says which cards each container was given.
    pub fn allocation_key(self) -> &'static str {
        match self {
            Self::Volcano => "volcano.sh/vgpu-ids-new",
            Self::Hami => "hami.io/vgpu-devices-allocated",
        }
    }

    /// The node annotation that lists the cards which the scheduler hands out.
    pub fn registration_key(self) -> &'static str {
        match self {
            Self::Volcano => "volcano.sh/node-vgpu-register",
            Self::Hami => "hami.io/node-nvidia-register",
        }
    }

    /// A container's GPU limit under this scheduler, given a way to read its resource limits.
    pub fn limit(self, resource: impl Fn(&str) -> Option<u64>) -> Option<GpuLimit> {
        let names = match self {
            Self::Volcano => ["volcano.sh/vgpu-number", "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores"],
            Self::Hami => ["nvidia.com/gpu", "nvidia.com/gpumem", "nvidia.com/gpucores"],
        };
        let [devices, memory, cores] = names.map(|name| resource(name).filter(|&amount| amount > 0));
        let is_limited = devices.is_some() || memory.is_some() || (self == Self::Hami && cores.is_some());
        is_limited.then(|| GpuLimit { devices: devices.unwrap_or(1), core_percent: cores })
    }
}
