//! The names that schedulers use on pods and nodes. The cache keeps by them, and the sources read by them.

pub(crate) mod kai;
pub(crate) mod koordinator;
pub(crate) mod vgpu;

/// Where Koordinator records the devices of a whole pod.
pub(crate) const KOORDINATOR_KEY: &str = "scheduling.koordinator.sh/device-allocated";
/// Where HAMi names the MIG instances that it gave.
pub(crate) const HAMI_MIG_KEY: &str = "hami.io/vgpu-mig-allocations";

/// The pod annotations that the cache keeps, beside those of [`vgpu::SCHEDULERS`].
pub(crate) const RECORD_KEYS: [&str; 7] = [
    kai::CARD_KEY,
    kai::CONTAINER_KEY,
    kai::DEVICES_KEY,
    kai::FRACTION_KEY,
    kai::MEMORY_KEY,
    KOORDINATOR_KEY,
    HAMI_MIG_KEY,
];
