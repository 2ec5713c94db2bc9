//! Nodes, for their labels, annotations, addresses and GPUs.

use std::sync::Arc;

use labelgraft_enrich::{Entries, List, Liveness, Node, Reads, Snapshot, Text};
use labelgraft_jobs::{Offer, Records};
use labelgraft_ledger::{GpuNode, GpuNodeIndex};
use serde::Deserialize;

use super::conditions::StatusCondition;
use crate::kind::{ApiResource, Kind, Object, OnNode};
use crate::quantity::{Quantities, amounts, gpu_devices};
use crate::wire::{Many, Scalar, keep_read, metadata_memory};

pub(crate) struct Nodes;

#[derive(Clone, PartialEq)]
pub(crate) struct NodeRecord {
    node: Arc<Node>,
    /// What it offers of GPUs, where a ledger needs that.
    gpus: Option<Arc<GpuNode>>,
    /// The same as a scheduler sees it, where jobs are read.
    offer: Option<Arc<Offer>>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Spec {
    unschedulable: Option<bool>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Status {
    addresses: Many<Address>,
    capacity: Quantities,
    allocatable: Quantities,
    conditions: Many<StatusCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Address {
    r#type: Scalar,
    address: Scalar,
}

impl Kind for Nodes {
    const RESOURCE: ApiResource = ApiResource::core("Node", "nodes");
    const ON_NODE: OnNode<Self> =
        OnNode::Selected { field: "metadata.name", value: |node| &node.metadata.name };

    type Spec = Spec;
    type Status = Status;
    type Record = NodeRecord;

    fn is_read(_: &Reads) -> bool {
        true
    }

    fn record(mut object: Object<Self>, reads: &Reads) -> NodeRecord {
        let all = object.metadata.take_metadata();
        let offer = if reads.jobs { offer(&object, &all.labels, reads) } else { None };
        let name = object.metadata.name.0;
        let capacity = amounts(&object.status.capacity).map(|(resource, count)| (resource, count as u64));
        let gpus = if reads.ledger {
            GpuNode::new(&name, &all.labels, capacity, reads.gpu_resources())
        } else {
            None
        };
        let mut addresses = object.status.addresses.iter().flatten();
        let internal = addresses.find(|address| address.r#type.0 == "InternalIP");
        let node = Node {
            name,
            ip: internal.map(|internal| internal.address.0.clone()).unwrap_or_default(),
            metadata: keep_read(&all, reads, List::NodeLabels, List::NodeAnnotations),
        };
        NodeRecord { node: Arc::new(node), gpus: gpus.map(Arc::new), offer: offer.map(Arc::new) }
    }

    fn key(record: &NodeRecord) -> Text {
        record.node.name.clone()
    }

    fn memory(record: &NodeRecord) -> usize {
        size_of::<Node>() + metadata_memory(&record.node.metadata)
    }

    fn index(records: Vec<(NodeRecord, Liveness)>, snapshot: &mut Snapshot) {
        snapshot.set_index(GpuNodeIndex::new(records.iter().filter_map(|(record, _)| record.gpus.clone())));
        let live = records.iter().filter(|(_, liveness)| matches!(liveness, Liveness::Live(_)));
        Records::add(snapshot, live.filter_map(|(record, _)| record.offer.clone()));
        snapshot.set_nodes(records.into_iter().map(|(record, _)| record.node));
    }

    fn none_on_node(node: &str) {
        tracing::warn!("kubernetes.node is {node:?}, and the cluster has no node of that name");
    }
}

/// What a node offers of GPUs, if it has any resource that counts them.
fn offer(
    Object { metadata, spec, status }: &Object<Nodes>,
    labels: &Entries,
    reads: &Reads,
) -> Option<Offer> {
    let capacity = gpu_devices(amounts(&status.capacity), reads);
    let allocatable = gpu_devices(amounts(&status.allocatable), reads);
    if capacity.is_empty() && allocatable.is_empty() {
        return None;
    }
    let is_down = StatusCondition::failing(&status.conditions, "Ready").is_some();
    let takes_pods = !is_down && spec.unschedulable != Some(true);
    let resources = || allocatable.iter().map(|(resource, _)| resource);
    let replicated =
        resources().filter(|resource| is_replicated(resource, resources(), labels)).cloned().collect();
    Some(Offer { node: metadata.name.0.clone(), capacity, allocatable, replicated, takes_pods })
}

/// Whether NVIDIA's or GKE's node labels say that a resource counts replicas. `all` are the node's resources.
fn is_replicated<'a>(resource: &str, mut all: impl Iterator<Item = &'a Text>, labels: &Entries) -> bool {
    if resource.ends_with(".shared") {
        return true;
    }
    // Where the replicas have a name of their own, the plain one is left to the cards that are not shared.
    if all.any(|other| other.strip_suffix(".shared") == Some(resource)) {
        return false;
    }
    let is_above_one = |key: &str| labels.get(key).and_then(|count| count.parse::<u32>().ok()) > Some(1);
    is_above_one(&format!("{resource}.replicas"))
        || is_above_one("cloud.google.com/gke-max-shared-clients-per-gpu")
}
