//! Volcano's Queues, for their quotas, and its PodGroups, for why a gang waits.

use labelgraft_enrich::Reads;
use labelgraft_jobs::{ObjectName, Queue, QueueEntry};
use serde::Deserialize;

use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::kinds::sparse::SparseKind;
use crate::quantity::{Quantities, amounts, gpu_devices};
use crate::wire::{Many, Meta, Scalar, Unread};

const SOURCE: &str = "volcano";

const fn resource(kind: &'static str, plural: &'static str) -> ApiResource {
    ApiResource::optional("scheduling.volcano.sh", &["v1beta1"], kind, plural)
}

pub(crate) struct VolcanoQueues;

#[derive(Default, Deserialize)]
pub(crate) struct QueueSpec {
    capability: Quantities,
    deserved: Quantities,
}

#[derive(Default, Deserialize)]
pub(crate) struct QueueStatus {
    allocated: Quantities,
}

impl SparseKind for VolcanoQueues {
    const RESOURCE: ApiResource = resource("Queue", "queues");

    type Spec = QueueSpec;
    type Status = QueueStatus;
    type Record = Queue;

    fn record(meta: Meta, spec: QueueSpec, status: QueueStatus, reads: &Reads) -> Option<Queue> {
        let devices = |quantities: &Quantities| gpu_devices(amounts(quantities), reads);
        Some(Queue {
            source: SOURCE,
            name: meta.name.0,
            quota: devices(&spec.capability),
            deserved: devices(&spec.deserved),
            allocated: status.allocated.is_some().then(|| devices(&status.allocated)),
        })
    }
}

pub(crate) struct PodGroups;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct PodGroupStatus {
    phase: Scalar,
    conditions: Many<StatusCondition>,
}

impl SparseKind for PodGroups {
    const RESOURCE: ApiResource = resource("PodGroup", "podgroups").namespaced();

    type Spec = Unread;
    type Status = PodGroupStatus;
    type Record = QueueEntry;

    fn memory(entry: &QueueEntry) -> usize {
        entry.memory()
    }

    fn brief(entry: &QueueEntry) -> Option<QueueEntry> {
        Some(entry.brief())
    }

    fn record(meta: Meta, _: Unread, status: PodGroupStatus, _: &Reads) -> Option<QueueEntry> {
        // The condition stays true after the group has been placed.
        if matches!(&*status.phase, "Running" | "Completed") {
            return None;
        }
        let reason = StatusCondition::holding(&status.conditions, "Unschedulable")?.reason(SOURCE);
        let mut subjects = meta.owner_names();
        subjects.push(ObjectName::new("PodGroup", &meta.name));
        Some(QueueEntry { namespace: meta.namespace(), subjects, reason })
    }
}
