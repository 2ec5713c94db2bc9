//! What a pod's object says of GPUs that dcgm-exporter cannot attribute.

use crate::Text;

/// A scheduler that hands out parts of a card under device ids that dcgm-exporter never matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Scheduler {
    Volcano,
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
        let is_limited = devices.or(memory).or(cores.filter(|_| self == Self::Hami)).is_some();
        is_limited.then(|| GpuLimit { devices: devices.unwrap_or(1), core_percent: cores })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuLimit {
    pub devices: u64,
    pub core_percent: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GpuUse {
    /// The allocation annotation of each [`Scheduler`], by its number. The pod's owner can write these.
    pub allocations: [Text; 2],
    /// Init containers first, and ephemeral ones last.
    pub containers: Vec<Container>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Container {
    pub name: Text,
    pub is_running: bool,
    /// Its limit under each [`Scheduler`], by its number.
    pub limits: [Option<GpuLimit>; 2],
    /// It is privileged, and not part of a DaemonSet.
    pub is_privileged: bool,
    /// Where it sets `NVIDIA_VISIBLE_DEVICES` by hand and asks for no GPU: the UUIDs named there.
    pub visible_devices: Option<Vec<Text>>,
}
