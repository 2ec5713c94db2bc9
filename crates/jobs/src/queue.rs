//! The queues of Volcano and Kueue: their quotas, and their reasons for holding work back.

use foldhash::HashMap;
use labelgraft_enrich::{LeftOut, NamespaceLimit, Pod, Snapshot, Text};

use crate::family::{LOCAL_QUEUE, QUEUE_ALLOCATED, QUEUE_DESERVED, QUEUE_QUOTA};
use crate::output::{LabelSet, SeriesSet};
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
    /// Whether it is one of Kueue's Cohorts, whose amounts those of its members add to.
    pub is_cohort: bool,
    /// The Cohort that it is a member of, or the empty text.
    pub cohort: Text,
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

/// One of Volcano's PodGroups that cannot be placed.
#[derive(Debug, PartialEq)]
pub struct QueueEntry {
    /// The namespace that it is in.
    pub namespace: Text,
    /// The job and the pod group that it stands for.
    pub subjects: Vec<ObjectName>,
    /// Why they are held back.
    pub reason: Reason,
}

/// Volcano's reasons, by the namespace, kind and name of what they hold back.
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

    /// Why Volcano holds back this pod, or its job.
    pub(crate) fn of(&self, pod: &'a Pod, job: Option<&'a Job>) -> Option<&'a Reason> {
        let find = |kind: &'a str, name: &'a str| self.0.get(&(&*pod.namespace, kind, name)).copied();
        job.and_then(|job| find(&job.id.kind, &job.id.name))
            .or_else(|| find(&pod.workload.kind, &pod.workload.name))
            .or_else(|| find("Pod", &pod.name))
            .or_else(|| find("PodGroup", &pod.workload.pod_group))
    }
}

pub(crate) fn write(cluster: &Snapshot, output: &mut SeriesSet<'_>, left_out: &mut LeftOut) {
    let queues = Records::<Queue>::of(cluster);
    let cohorts =
        queues.iter().filter(|queue| queue.is_cohort).map(|cohort| (&cohort.name, &**cohort)).collect();
    for queue in queues {
        for counted_in in with_cohorts(queue, &cohorts) {
            let labels =
                output.labels_of_cluster().with("queue", &counted_in.name).with("source", counted_in.source);
            add_amounts(queue, &labels, output);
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

/// A queue, and the Cohorts above it. Kueue lets those be a circle.
fn with_cohorts<'a>(queue: &'a Queue, cohorts: &HashMap<&Text, &'a Queue>) -> Vec<&'a Queue> {
    let mut chain = vec![queue];
    let mut name = &queue.cohort;
    while let Some(&cohort) = cohorts.get(name)
        && !chain.iter().any(|&known| std::ptr::eq(known, cohort))
    {
        chain.push(cohort);
        name = &cohort.cohort;
    }
    chain
}

fn add_amounts(queue: &Queue, labels: &LabelSet, output: &mut SeriesSet<'_>) {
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
        add(&QUEUE_ALLOCATED, &resources.map(|(resource, _)| (resource.clone(), 0.0)).collect::<Vec<_>>());
        add(&QUEUE_ALLOCATED, allocated);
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
