//! What is kept of a node that offers GPUs.

use std::sync::Arc;

use foldhash::HashMap;
use labelgraft_enrich::{Entries, Patterns, Text};

use crate::resources;

/// A node's GPU resources, and its labels about MIG, whose keys are not known beforehand.
#[derive(Debug, PartialEq)]
pub struct GpuNode {
    name: Text,
    pub(crate) offered: Vec<Offered>,
    pub(crate) mig_labels: Entries,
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
        let is_of_gpus =
            |it: &Offered| it.capacity > 0 && resources::counts_devices(&it.resource, gpu_resources);
        let offered: Vec<_> = resources.into_iter().filter(is_of_gpus).collect();
        let is_about_sharing =
            |key: &str| [".replicas", ".count", "strategy"].iter().any(|end| key.ends_with(end));
        let mig_labels: Entries = labels
            .iter()
            .filter(|(key, _)| key.starts_with("nvidia.com/mig") && is_about_sharing(key))
            .collect();
        let has_nothing = offered.is_empty() && mig_labels.iter().next().is_none();
        (!has_nothing).then(|| Self { name: name.into(), offered, mig_labels })
    }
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
