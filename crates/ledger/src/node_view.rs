//! All that the sources may read of one node.

use std::sync::Arc;

use labelgraft_enrich::{Node, Snapshot};

use crate::devices::Devices;
use crate::records::{GpuNode, GpuNodeIndex, GpuPod, GpuPodIndex, Offered};
use crate::schedulers::vgpu::SCHEDULERS;
use crate::vendors::Vendor;

/// One node, as the cluster and its exporter show it.
pub(crate) struct NodeView<'a> {
    /// Whose exporter it is. The node may have another vendor's cards too, which that one's exporter shows.
    pub vendor: &'static Vendor,
    /// It is empty for the cards whose node is not known.
    pub name: &'a str,
    pub cluster: &'a Snapshot,
    /// `None` where the node is not known, or not in the cache.
    pub node: Option<&'a Node>,
    pub gpu_node: Option<&'a GpuNode>,
    offered: Vec<&'a Offered>,
    pub pods: &'a [Arc<GpuPod>],
    pub devices: Devices<'a>,
    /// Whether `devices` are from an exporter, and so are all that the node has.
    pub shows_all_cards: bool,
}

impl<'a> NodeView<'a> {
    pub(crate) fn new(
        vendor: &'static Vendor,
        name: &'a str,
        cluster: &'a Snapshot,
        devices: Devices<'a>,
    ) -> Self {
        // The pods that are on no node yet are not those of a node whose name is not known.
        let pods = if name.is_empty() { None } else { cluster.index::<GpuPodIndex>() };
        let gpu_node = cluster.index::<GpuNodeIndex>().and_then(|nodes| nodes.get(name));
        let offered = gpu_node.into_iter().flat_map(|node| &node.offered);
        Self {
            vendor,
            name,
            cluster,
            node: cluster.node(name),
            gpu_node,
            offered: offered.filter(|it| vendor.may_be_behind(&it.resource)).collect(),
            pods: pods.map_or(&[], |pods| pods.on(name)),
            devices,
            shows_all_cards: true,
        }
    }

    pub(crate) fn label(&self, key: &str) -> Option<&'a str> {
        self.node?.metadata.labels.get(key)
    }

    /// The node's resources that count GPUs, but for those of other vendors.
    pub(crate) fn offered(&self) -> &[&'a Offered] {
        &self.offered
    }

    /// Whether HAMi or Volcano hands out the node's cards in parts.
    pub(crate) fn is_under_vgpu(&self) -> bool {
        let annotation = |key| self.node?.metadata.annotations.get(key);
        SCHEDULERS
            .iter()
            .any(|scheduler| annotation(scheduler.registration_key).is_some_and(|it| !it.is_empty()))
    }
}
