//! Volcano's PodGroups, for the queue of pods that name none, and for why a gang waits.

use std::sync::Arc;
use std::time::Duration;

use labelgraft_enrich::{Liveness, Pod, Reads, Snapshot, Text};
use labelgraft_jobs::{ObjectName, QueueEntry, Records};
use serde::Deserialize;

use super::volcano::{SOURCE, resource};
use crate::kind::{ApiResource, Kind, Object, OnNode, Reference, live};
use crate::kinds::conditions::StatusCondition;
use crate::kinds::controllers::is_name;
use crate::wire::{Many, Meta, Scalar};

pub(crate) struct PodGroups;

#[derive(Clone, PartialEq)]
pub(crate) struct PodGroupRecord {
    namespace: Text,
    name: Text,
    queue: Text,
    /// Why it cannot be placed, where jobs are read.
    entry: Option<Arc<QueueEntry>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Spec {
    queue: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Status {
    phase: Scalar,
    conditions: Many<StatusCondition>,
}

impl PodGroups {
    /// The group that has to tell a pod's queue, if any.
    pub(crate) fn reference(pod: &Pod) -> Option<Reference> {
        let is_needed = pod.workload.queue.is_empty() && is_name(&pod.workload.pod_group);
        is_needed.then(|| Reference {
            namespace: pod.namespace.clone(),
            name: pod.workload.pod_group.clone(),
            // A job that is made again under its name may be in another queue.
            from: pod.uid.clone(),
        })
    }
}

impl Kind for PodGroups {
    const RESOURCE: ApiResource = resource("PodGroup", "podgroups").namespaced();
    const ON_NODE: OnNode<Self> = OnNode::ByName { refresh: Duration::from_secs(300) };

    type Spec = Spec;
    type Status = Status;
    type Record = PodGroupRecord;

    fn is_read(reads: &Reads) -> bool {
        reads.jobs || reads.pod_groups
    }

    fn record(Object { metadata, spec, status }: Object<Self>, reads: &Reads) -> PodGroupRecord {
        PodGroupRecord {
            entry: if reads.jobs { entry(&metadata, &status).map(Arc::new) } else { None },
            namespace: metadata.namespace(),
            name: metadata.name.0,
            queue: reads.cut(&spec.queue).into(),
        }
    }

    fn key(record: &PodGroupRecord) -> Text {
        format!("{}/{}", record.namespace, record.name).into()
    }

    fn is_kept(record: &PodGroupRecord) -> bool {
        !record.queue.is_empty() || record.entry.is_some()
    }

    fn memory(record: &PodGroupRecord) -> usize {
        let texts = record.namespace.len() + record.name.len() + record.queue.len();
        size_of::<PodGroupRecord>() + texts + record.entry.as_deref().map_or(0, QueueEntry::memory)
    }

    /// The queue stays, because it is on the ledger's rows.
    fn brief(record: &PodGroupRecord) -> Option<PodGroupRecord> {
        let entry = record.entry.as_ref()?.brief();
        Some(PodGroupRecord { entry: Some(Arc::new(entry)), ..record.clone() })
    }

    fn namespace(record: &PodGroupRecord) -> &str {
        &record.namespace
    }

    fn index(records: Vec<(PodGroupRecord, Liveness)>, snapshot: &mut Snapshot) {
        // An operator deletes the group of a job that ends before its pods have gone.
        let with_queues = records.iter().map(|(record, _)| record).filter(|record| !record.queue.is_empty());
        snapshot.set_pod_group_queues(
            with_queues.map(|it| ((it.namespace.clone(), it.name.clone()), it.queue.clone())),
        );
        Records::add(snapshot, live(records).filter_map(|record| record.entry));
    }
}

fn entry(meta: &Meta, status: &Status) -> Option<QueueEntry> {
    // The condition stays true after the group has been placed.
    if matches!(&*status.phase, "Running" | "Completed") {
        return None;
    }
    let reason = StatusCondition::holding(&status.conditions, "Unschedulable")?.reason(SOURCE);
    let mut subjects = meta.owner_names();
    subjects.push(ObjectName::new("PodGroup", &meta.name));
    Some(QueueEntry { namespace: meta.namespace(), subjects, reason })
}
