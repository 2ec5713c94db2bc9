//! The names of the resources through which a container asks for GPUs.

use labelgraft_enrich::{Patterns, Reads};

use crate::schedulers::kai;
use crate::vendors::{self, Vendor, nvidia};

/// The resources of schedulers and clouds that count devices. Each vendor has its own, and a config can add more.
const OF_SCHEDULERS: [&str; 6] = [
    "volcano.sh/vgpu-number",
    "volcano.sh/gpu-number",
    "koordinator.sh/gpu.shared",
    "aliyun.com/gpu-count",
    "k8s.amazonaws.com/vgpu",
    "mig.das.com/*",
];

/// Each of DRA's device classes is also a resource, whose name is this and the class's.
const CLASS_PREFIX: &str = "deviceclass.resource.kubernetes.io/";

/// The resources that are amounts of a card's memory or cores. Of a container that has no device count,
/// the first of these says what it was granted.
pub(crate) const AMOUNTS: [&str; 13] = [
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
    "tencent.com/vcuda-core",
    "tencent.com/vcuda-memory",
];

pub(crate) fn is_amount(resource: &str) -> bool {
    AMOUNTS.contains(&resource)
}

/// The patterns of the resources that count devices: cards, parts of cards, or replicas of either.
fn built_in() -> impl Iterator<Item = &'static str> {
    vendors::ALL.iter().flat_map(|vendor| vendor.resources).copied().chain(OF_SCHEDULERS)
}

pub(crate) fn is_built_in(resource: &str) -> bool {
    built_in().any(|known| known == resource) || is_of_one_size(resource) || is_amount(resource)
}

/// Adds the built-in resources to those that the cache takes for GPUs.
pub fn add_built_in_resources(reads: &mut Reads) {
    reads.add_gpu_resources(built_in());
}

/// Whether a resource counts GPU devices. `patterns` are the built-in ones and the config's.
pub fn counts_devices(resource: &str, patterns: &Patterns) -> bool {
    !is_amount(resource) && patterns.matches(resource)
}

/// Whether a node's capacity of a resource is the pods that it lets in, and tells nothing of its devices.
/// OpenShift's slicer offers every instance that it could cut, and they overlap.
pub fn counts_slots(resource: &str) -> bool {
    matches!(resource, "volcano.sh/vgpu-number" | "koordinator.sh/gpu.shared" | "k8s.amazonaws.com/vgpu")
        || resource.starts_with("mig.das.com/")
}

/// Whether a DRA device class is one of GPUs. `patterns` are the built-in resources and the config's.
pub fn is_gpu_class(class: &str, patterns: &Patterns) -> bool {
    patterns.matches(&format!("{CLASS_PREFIX}{class}"))
}

/// Whether every device of a DRA driver is a GPU, or a part of one.
pub fn is_gpu_driver(driver: &str) -> bool {
    Vendor::of_driver(driver).is_some()
}

/// The device class that a resource stands for, if it does.
pub(crate) fn device_class(resource: &str) -> Option<&str> {
    resource.strip_prefix(CLASS_PREFIX)
}

/// The profile in the name of a MIG resource.
pub(crate) fn mig_profile(resource: &str) -> Option<&str> {
    let profile = resource.strip_prefix(nvidia::MIG_PREFIX).or(resource.strip_prefix("mig.das.com/"))?;
    Some(profile.strip_suffix(".shared").unwrap_or(profile))
}

/// Whether a resource is only for the MIG instances of one profile, or for the cards of one mode of partitioning.
pub(crate) fn is_of_one_size(resource: &str) -> bool {
    let mut partitionings = vendors::ALL.iter().filter_map(|vendor| vendor.partitioning.as_ref());
    mig_profile(resource).is_some() || partitionings.any(|it| (it.mode_of_resource)(resource).is_some())
}

/// Whether a resource stands for cards and MIG instances alike. Volcano's do, and so do device classes, and
/// claims, which go by the name of a driver.
pub(crate) fn may_be_any_device(resource: &str) -> bool {
    resource.starts_with("volcano.sh/vgpu-")
        || device_class(resource).is_some()
        || !(resource.contains('/') || kai::is_fraction(resource))
}

/// Whether a resource that no pattern names could hand out cards unseen. Kubernetes' own cannot, AMD's exporter
/// names the pods of all its resources, and the names of most others say what they are.
pub(crate) fn may_be_gpus(resource: &str) -> bool {
    const OTHER_DOMAINS: [&str; 5] =
        ["kubernetes.io", "kubevirt.io", "amd.com", "intel.com", "gke.io.networks"];
    let Some((domain, _)) = resource.split_once('/') else { return false };
    !OTHER_DOMAINS.iter().any(|other| domain.ends_with(other))
        && (sounds_like_gpus(resource) || !sounds_like_other_devices(resource))
}

/// Whether a resource's name speaks of network cards or the like. It may speak of GPUs as well.
pub(crate) fn sounds_like_other_devices(resource: &str) -> bool {
    const WORDS: [&str; 8] = ["ib", "efa", "eni", "eniip", "ip", "nic", "kvm", "tun"];
    const STEMS: [&str; 8] = ["rdma", "roce", "infiniband", "mlnx", "sriov", "hostdev", "fuse", "vhost"];
    let name = resource.to_ascii_lowercase();
    let is_other = |word: &str| WORDS.contains(&word) || STEMS.iter().any(|stem| word.starts_with(stem));
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).any(is_other)
}

/// Whether a resource's name says that it is of GPUs.
pub(crate) fn sounds_like_gpus(resource: &str) -> bool {
    let name = resource.to_ascii_lowercase();
    name.contains("gpu") || name.contains("cuda")
}
