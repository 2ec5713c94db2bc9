//! The queues of Volcano and Kueue: their quotas, and their reasons for holding work back.

use foldhash::HashMap;
use labelgraft_enrich::{LeftOut, NamespaceLimit, Pod, Snapshot, Text};

use crate::family::{LOCAL_QUEUE, QUEUE_ALLOCATED, QUEUE_DESERVED, QUEUE_QUOTA};
use crate::output::SeriesSet;
use crate::{Job, ObjectName, Reason, Records};

/// The most LocalQueues of one namespace that get a series.
const MAX_LOCAL_QUEUES: usize = 1_000;

/// A queue with a quota. Its amounts are devices by resource, and those of one resource add up.
#[derive(Debug, PartialEq)]
pub struct Queue {
    /// Its queueing system, such as `volcano`.
    pub source: &'static str,
    /// Its name.
    pub name: Text,
    /// The most that it may hand out.
    pub quota: Vec<(Text, f64)>,
    /// What it keeps when other queues reclaim theirs.
    pub deserved: Vec<(Text, f64)>,
    /// What it has handed out, where its status tells.
    pub allocated: Option<Vec<(Text, f64)>>,
}

/// One of Kueue's LocalQueues, which jobs name, with the ClusterQueue that has its quota.
#[derive(Debug, PartialEq)]
pub struct LocalQueue {
    /// The namespace that it is in.
    pub namespace: Text,
    /// Its name.
    pub name: Text,
    /// The ClusterQueue that it draws on.
    pub cluster_queue: Text,
}

/// Work that a queue holds back: one of Kueue's Workloads, or one of Volcano's PodGroups.
#[derive(Debug, PartialEq)]
pub struct QueueEntry {
    /// The namespace that it is in.
    pub namespace: Text,
    /// The jobs, pods or pod group that it stands for.
    pub subjects: Vec<ObjectName>,
    /// Why they are held back.
    pub reason: Reason,
}

/// The queues' reasons, by the namespace, kind and name of what they hold back.
pub(crate) struct QueueReasons<'a>(HashMap<(&'a str, &'a str, &'a str), &'a Reason>);

impl<'a> QueueReasons<'a> {
    pub(crate) fn new(cluster: &'a Snapshot) -> Self {
        let mut reasons = HashMap::default();
        for entry in Records::<QueueEntry>::of(cluster) {
            for subject in &entry.subjects {
                reasons.entry((&*entry.namespace, &*subject.kind, &*subject.name)).or_insert(&entry.reason);
            }
        }
        Self(reasons)
    }

    /// Why a queue holds back this pod, or its job.
    pub(crate) fn of(&self, pod: &'a Pod, job: Option<&'a Job>) -> Option<&'a Reason> {
        let find = |kind: &'a str, name: &'a str| self.0.get(&(&*pod.namespace, kind, name)).copied();
        job.and_then(|job| find(&job.id.kind, &job.id.name))
            .or_else(|| find(&pod.workload.kind, &pod.workload.name))
            .or_else(|| find("Pod", &pod.name))
            .or_else(|| find("PodGroup", &pod.workload.pod_group))
    }
}

pub(crate) fn write(cluster: &Snapshot, output: &mut SeriesSet<'_>, left_out: &mut LeftOut) {
    for queue in Records::<Queue>::of(cluster) {
        let labels = output.labels_of_cluster().with("queue", &queue.name).with("source", queue.source);
        let mut add = |family, amounts: &[(Text, f64)]| {
            for (resource, devices) in amounts {
                output.add(family, labels.clone().with_resource(resource), *devices);
            }
        };
        add(&QUEUE_QUOTA, &queue.quota);
        add(&QUEUE_DESERVED, &queue.deserved);
        if let Some(allocated) = &queue.allocated {
            // A status leaves out the resources of which nothing is handed out.
            let resources = queue.quota.iter().chain(&queue.deserved);
            add(
                &QUEUE_ALLOCATED,
                &resources.map(|(resource, _)| (resource.clone(), 0.0)).collect::<Vec<_>>(),
            );
            add(&QUEUE_ALLOCATED, allocated);
        }
    }
    for local in served_local_queues(cluster, left_out) {
        let labels = output.labels_of_cluster().with("namespace", &local.namespace);
        output.set(
            &LOCAL_QUEUE,
            labels.with("queue", &local.name).with("cluster_queue", &local.cluster_queue),
            1.0,
        );
    }
}

fn served_local_queues<'a>(cluster: &'a Snapshot, left_out: &mut LeftOut) -> Vec<&'a LocalQueue> {
    let mut all: Vec<&LocalQueue> = Records::<LocalQueue>::of(cluster).iter().map(AsRef::as_ref).collect();
    all.sort_by_key(|local| (&local.namespace, &local.name));
    let mut served = Vec::new();
    for of_namespace in all.chunk_by(|a, b| a.namespace == b.namespace) {
        let surplus = of_namespace.len().saturating_sub(MAX_LOCAL_QUEUES);
        left_out.add(&of_namespace[0].namespace, NamespaceLimit::Queues, surplus);
        served.extend(of_namespace.iter().take(MAX_LOCAL_QUEUES));
    }
    served
}
