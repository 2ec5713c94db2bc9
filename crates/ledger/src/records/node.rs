//! What is kept of a node that offers GPUs.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use labelgraft_enrich::{Entries, Patterns, Text};

use crate::resources;
use crate::vendors::nvidia;

/// A node's GPU resources, and its labels about MIG, whose keys are not known beforehand.
#[derive(Debug, PartialEq)]
pub struct GpuNode {
    name: Text,
    pub(crate) offered: Vec<Offered>,
    pub(crate) mig_labels: Entries,
    /// The MIG profiles that its resources and labels name.
    pub(crate) mig_profiles: Vec<Text>,
}

/// What a node's status says of one resource.
#[derive(Debug, PartialEq)]
pub struct Offered {
    /// The resource's name.
    pub resource: Text,
    /// The devices that the node has.
    pub capacity: u64,
    /// Those of them that are healthy.
    pub allocatable: u64,
}

impl GpuNode {
    /// The record of a node with these labels and resources, unless it has nothing to keep.
    pub fn new(
        name: &str,
        labels: &Entries,
        resources: impl IntoIterator<Item = Offered>,
        gpu_resources: &Patterns,
    ) -> Option<Self> {
        let resources = Vec::from_iter(resources);
        let mig_profiles = mig_profiles(labels, &resources);
        let is_of_gpus =
            |it: &Offered| it.capacity > 0 && resources::counts_devices(&it.resource, gpu_resources);
        let offered: Vec<_> = resources.into_iter().filter(is_of_gpus).collect();
        let is_about_sharing =
            |key: &str| [".replicas", ".count", "strategy"].iter().any(|end| key.ends_with(end));
        let is_about_mig =
            |key: &str| key.starts_with(nvidia::MIG_PREFIX) || key == nvidia::MIG_STRATEGY_LABEL;
        let mig_labels: Entries =
            labels.iter().filter(|(key, _)| is_about_mig(key) && is_about_sharing(key)).collect();
        let has_nothing = offered.is_empty() && mig_labels.iter().next().is_none() && mig_profiles.is_empty();
        (!has_nothing).then(|| Self { name: name.into(), offered, mig_labels, mig_profiles })
    }
}

/// A resource with no capacity counts too, so that a name outlasts a device plugin that is down.
fn mig_profiles(labels: &Entries, resources: &[Offered]) -> Vec<Text> {
    let of_resources = resources.iter().filter_map(|it| resources::mig_profile(&it.resource));
    let of_keys = labels.iter().filter_map(|(key, _)| resources::mig_profile(key.strip_suffix(".count")?));
    // Under the strategy `single` only the product has it, as in `NVIDIA-H100-NVL-MIG-1g.12gb-SHARED`.
    let product = labels.get(nvidia::PRODUCT_LABEL).and_then(|product| product.split_once("-MIG-"));
    let of_product = product.map(|(_, profile)| profile.trim_end_matches("-SHARED"));
    let all: BTreeSet<&str> = of_resources.chain(of_keys).chain(of_product).collect();
    all.into_iter().map(Text::from).collect()
}

/// The nodes that offer GPUs, by name.
#[derive(Debug)]
pub struct GpuNodeIndex(HashMap<Text, Arc<GpuNode>>);

impl GpuNodeIndex {
    /// An index of these nodes.
    pub fn new(nodes: impl IntoIterator<Item = Arc<GpuNode>>) -> Self {
        Self(nodes.into_iter().map(|node| (node.name.clone(), node)).collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&GpuNode> {
        self.0.get(name).map(Arc::as_ref)
    }
}
