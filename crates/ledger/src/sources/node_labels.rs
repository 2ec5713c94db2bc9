//! How a node shares its cards, by the labels of NVIDIA's GPU feature discovery. They name no holder.

use labelgraft_enrich::{List, Node, Reads, Source};

use crate::grant::Evidence;

const REPLICAS: &str = "nvidia.com/gpu.replicas";
const STRATEGY: &str = "nvidia.com/gpu.sharing-strategy";

pub(super) fn add_reads(reads: &mut Reads) {
    for key in [REPLICAS, STRATEGY] {
        reads.add_source(&Source::Key(List::NodeLabels, key.into()));
    }
}

#[derive(Default)]
pub(super) struct TimeSharing {
    replicas: Option<u32>,
    is_on: bool,
}

impl TimeSharing {
    pub(super) fn of(node: &Node) -> Self {
        let labels = &node.metadata.labels;
        Self {
            replicas: labels.get(REPLICAS).and_then(|count| count.parse().ok()),
            is_on: matches!(labels.get(STRATEGY), Some("time-slicing" | "mps")),
        }
    }

    pub(super) fn add_to(&self, evidence: &mut Evidence) {
        evidence.replicas = self.replicas;
        evidence.is_time_shared = self.is_on;
    }
}
