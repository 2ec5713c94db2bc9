//! Nodes, for their labels, annotations, addresses and GPUs.

use std::sync::Arc;

use labelgraft_enrich::{List, Liveness, Node, Reads, Snapshot, Text};
use labelgraft_jobs::{Offer, Records};
use labelgraft_ledger::{GpuNode, GpuNodeIndex, Offered};
use serde::Deserialize;

use super::conditions::StatusCondition;
use super::offers::offer;
use crate::kind::{ApiResource, Kind, Object, OnNode};
use crate::quantity::{Quantities, amount_of, amounts};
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
    pub(super) unschedulable: Option<bool>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Status {
    addresses: Many<Address>,
    pub(super) capacity: Quantities,
    pub(super) allocatable: Quantities,
    pub(super) conditions: Many<StatusCondition>,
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
        let offer = if reads.jobs { offer(&object, &all, reads) } else { None };
        let name = object.metadata.name.0;
        let resources = amounts(&object.status.capacity).map(|(resource, capacity)| Offered {
            resource: resource.into(),
            capacity: capacity as u64,
            allocatable: amount_of(&object.status.allocatable, resource).unwrap_or(0.0) as u64,
        });
        let gpus = if reads.ledger {
            GpuNode::new(&name, &all.labels, resources, reads.gpu_resources())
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
