//! The names of the resources through which a container asks for GPUs.

use labelgraft_enrich::{Patterns, Reads};

use crate::schedulers::kai;

/// The resources that count devices: cards, MIG instances or replicas of either. A config can add more.
/// `nvidia.com/*` would take in network cards.
pub(crate) const BUILT_IN: [&str; 8] = [
    WHOLE_CARDS,
    "nvidia.com/gpu.shared",
    "nvidia.com/vgpu",
    "nvidia.com/mig-*",
    "volcano.sh/vgpu-number",
    "volcano.sh/gpu-number",
    "koordinator.sh/gpu.shared",
    "aliyun.com/gpu-count",
];

pub(crate) const WHOLE_CARDS: &str = "nvidia.com/gpu";

/// The resources that are amounts of a card's memory or cores. Of a container that has no device count,
/// the first of these says what it was granted.
pub(crate) const AMOUNTS: [&str; 11] = [
    "koordinator.sh/gpu",
    "koordinator.sh/gpu-memory-ratio",
    "koordinator.sh/gpu-memory",
    "koordinator.sh/gpu-core",
    "aliyun.com/gpu-mem",
    "volcano.sh/gpu-memory",
    "volcano.sh/vgpu-memory",
    "volcano.sh/vgpu-cores",
    "nvidia.com/gpumem",
    "nvidia.com/gpumem-percentage",
    "nvidia.com/gpucores",
];

pub(crate) fn is_amount(resource: &str) -> bool {
    AMOUNTS.contains(&resource)
}

/// Adds the built-in resources to those that the cache takes for GPUs.
pub fn add_built_in_resources(reads: &mut Reads) {
    reads.add_gpu_resources(BUILT_IN);
}

/// Whether a resource counts GPU devices. `patterns` are the built-in ones and the config's.
pub fn counts_devices(resource: &str, patterns: &Patterns) -> bool {
    !is_amount(resource) && patterns.matches(resource)
}

/// The profile in the name of a MIG resource, as [`mig::resource_profile`](crate::mig::resource_profile) spells it.
pub(crate) fn mig_profile(resource: &str) -> Option<&str> {
    let profile = resource.strip_prefix("nvidia.com/mig-")?;
    Some(profile.strip_suffix(".shared").unwrap_or(profile))
}

/// Whether dcgm-exporter names the pods of this resource without being told to.
pub(crate) fn is_known_to_exporter(resource: &str) -> bool {
    resource == WHOLE_CARDS || mig_profile(resource).is_some()
}

/// Whether a resource stands for cards and MIG instances alike. Volcano's do, and so do claims, which go by
/// the name of a driver.
pub(crate) fn may_be_any_device(resource: &str) -> bool {
    resource.starts_with("volcano.sh/vgpu-") || !(resource.contains('/') || kai::is_fraction(resource))
}
