//! What is kept of a job object, of whichever kind.

use std::sync::Arc;

use labelgraft_enrich::{Pod, Text};

use crate::{GpuRequest, ObjectName};

/// A job that wants GPUs. Times are in seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    /// Its kind and name.
    pub id: ObjectName,
    /// The namespace that it is in.
    pub namespace: Text,
    /// The controller or the workload by which its pods are known.
    pub pods_of: ObjectName,
    /// Its templates that may want GPUs.
    pub pod_sets: Vec<PodSet>,
    /// Its queue, which is also that of its pods that name none.
    pub queue: Text,
    /// Whether its controller has been told to make no pods for now.
    pub is_suspended: bool,
    /// Whether a pod that its sets call for, and that does not exist, is still to come.
    pub makes_pods: bool,
    /// Whether the counts of its sets leave out the pods that have ended, because others take their place.
    pub replaces_ended_pods: bool,
    /// Whether it was made by the job of the same kind and name, and only has that job's pod sets.
    pub is_stand_in: bool,
    /// Whether only its demand is kept, because its namespace has too much in the cache.
    pub is_brief: bool,
    /// When it was created.
    pub created: Option<i64>,
    /// When its controller says that it started.
    pub started: Option<i64>,
    /// How it ended, if it has.
    pub end: Option<End>,
    /// When it ended.
    pub ended: Option<i64>,
}

/// How a job has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Its controller calls it a success.
    Succeeded,
    /// Its controller calls it a failure.
    Failed,
    /// It was aborted or stopped, and has no verdict.
    Stopped,
}

/// The pods of a job that are made from one template.
#[derive(Clone, Debug, PartialEq)]
pub struct PodSet {
    /// The record that one of them would have.
    pub template: Arc<Pod>,
    /// How many run at once.
    pub count: u64,
    /// What each asks for.
    pub request: GpuRequest,
}

impl Job {
    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        let set = |PodSet { template, request, .. }: &PodSet| {
            size_of::<PodSet>() + template.memory() + request.memory()
        };
        let texts = self.id.memory() + self.pods_of.memory() + self.namespace.len() + self.queue.len();
        size_of::<Self>() + texts + self.pod_sets.iter().map(set).sum::<usize>()
    }
}
