//! KAI's BindRequests, which have the fraction that the scheduler gave a pod. Each is named as its pod.

use std::sync::Arc;
use std::time::Duration;

use labelgraft_enrich::{Liveness, Reads, Snapshot, Text};
use labelgraft_ledger::{Binding, BindingIndex};
use serde::Deserialize;

use crate::kind::{ApiResource, Kind, Object, OnNode, live};
use crate::wire::{Many, Scalar, Unread, or_default};

/// As many as are kept of a pod's own.
const MAX_GROUPS: usize = 64;

pub(crate) struct BindRequests;

#[derive(Clone, PartialEq)]
pub(crate) struct BindRecord {
    key: Text,
    /// `None` for a pod with whole cards, or with none.
    binding: Option<Arc<Binding>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    selected_node: Scalar,
    received_resource_type: Scalar,
    #[serde(rename = "receivedGPU", deserialize_with = "or_default")]
    received_gpu: ReceivedGpu,
    #[serde(rename = "selectedGPUGroups")]
    selected_gpu_groups: Many<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReceivedGpu {
    portion: Scalar,
}

impl Kind for BindRequests {
    const RESOURCE: ApiResource = ApiResource {
        is_often_absent: true,
        ..ApiResource::optional("scheduling.run.ai", &["v1alpha2"], "BindRequest", "bindrequests")
            .namespaced()
    };
    // So a node with no pod of KAI's asks for nothing.
    const ON_NODE: OnNode<Self> = OnNode::ByName { refresh: Duration::from_secs(300) };

    type Spec = Spec;
    type Status = Unread;
    type Record = BindRecord;

    fn is_read(reads: &Reads) -> bool {
        reads.ledger
    }

    fn record(Object { metadata, spec, .. }: Object<Self>, _: &Reads) -> BindRecord {
        let groups = spec.selected_gpu_groups.into_iter().flatten().take(MAX_GROUPS);
        let groups: Box<[Text]> = groups.map(|group| group.0).collect();
        let is_fraction = spec.received_resource_type.0 == "Fraction" && !groups.is_empty();
        let mut owners = metadata.owner_references.iter().flatten();
        let pod = owners.find(|owner| owner.kind.0 == "Pod" && !owner.uid.is_empty());
        let binding = pod.filter(|_| is_fraction).map(|pod| Binding {
            pod_uid: pod.uid.0.clone(),
            node: spec.selected_node.0,
            groups,
            portion: spec.received_gpu.portion.parse().ok().filter(|portion| (0.0..=1.0).contains(portion)),
        });
        let key = format!("{}/{}", metadata.namespace(), &*metadata.name).into();
        BindRecord { key, binding: binding.map(Arc::new) }
    }

    fn key(record: &BindRecord) -> Text {
        record.key.clone()
    }

    fn is_kept(record: &BindRecord) -> bool {
        record.binding.is_some()
    }

    fn memory(_: &BindRecord) -> usize {
        1 << 10
    }

    fn index(records: Vec<(BindRecord, Liveness)>, snapshot: &mut Snapshot) {
        snapshot.set_index(BindingIndex::new(live(records).filter_map(|record| record.binding)));
    }
}
