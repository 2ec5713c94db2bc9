//! The sources of holders, one to a module. Each adds what it knows of a card to that card's [`Evidence`],
//! and none weighs its word against another's.

pub(crate) mod exporter;
mod node_labels;
pub(crate) mod vgpu;

use labelgraft_enrich::{Reads, Snapshot};

use self::exporter::NamedContainers;
use self::node_labels::TimeSharing;
use self::vgpu::Allocations;
use crate::grant::Evidence;
use crate::ignored::IgnoredCounts;

/// Adds all that the sources read of the cluster.
pub(crate) fn add_reads(reads: &mut Reads) {
    node_labels::add_reads(reads);
    vgpu::add_reads(reads);
}

/// What the cluster says of the cards of one node.
#[derive(Default)]
pub(crate) struct NodeSources {
    time_sharing: TimeSharing,
    vgpu: Allocations,
}

impl NodeSources {
    pub(crate) fn read(node: &str, cluster: &Snapshot, ignored: &mut IgnoredCounts) -> Self {
        let Some(node) = cluster.node(node) else { return Self::default() };
        Self { time_sharing: TimeSharing::of(node), vgpu: Allocations::on(node, cluster, ignored) }
    }

    /// What every source says of one of the node's cards.
    pub(crate) fn evidence(&self, uuid: &str, named: &NamedContainers) -> Evidence {
        let mut evidence = Evidence::default();
        self.time_sharing.add_to(&mut evidence);
        self.vgpu.add_to(&mut evidence, uuid);
        named.add_to(&mut evidence);
        evidence
    }
}
