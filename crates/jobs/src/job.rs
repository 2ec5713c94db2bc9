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
    /// The object that this record was made of.
    pub origin: Origin,
    /// Its own controller, if it has one.
    pub controller: Option<ObjectName>,
    /// Whether only its demand is kept, because its namespace has too much in the cache.
    pub is_brief: bool,
    /// When it was created.
    pub created: Option<i64>,
    /// When its controller says that it started.
    pub started: Option<i64>,
    /// Whether that is when its pods began to run, and not when they were made.
    pub has_exact_start: bool,
    /// When it was last free to make its pods, where it has no start to tell that.
    pub released: Option<i64>,
    /// When it was last suspended or restarted, where its status still tells.
    pub interrupted: Option<i64>,
    /// Whether its status shows that some of its pods have run.
    pub has_run: bool,
    /// Whether pods of it can fail, as by preemption, and leave no trace in its status.
    pub forgets_failures: bool,
    /// How it ended, if it has.
    pub end: Option<End>,
    /// When it ended.
    pub ended: Option<i64>,
}

/// The kinds of object that tell of a job, those that know its state best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The job's own object, which says that it runs on another cluster.
    Elsewhere,
    /// The job's own object.
    #[default]
    Own,
    /// An object that the job has made under its own name, and that has its pod sets.
    StandIn,
    /// Its Workload under Kueue.
    Workload,
    /// A stand-in that is gone. It still tells the size of a job that has outlived it.
    DeletedStandIn,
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
    /// How many of those have done their work, and will not be made again.
    pub done: u64,
    /// What each asks for.
    pub request: GpuRequest,
}

impl Job {
    /// Whether it is of a kind that serves for ever. Such a one waits as a job does, but has no verdict or run.
    pub(crate) fn is_service(&self) -> bool {
        matches!(&*self.id.kind, "Deployment" | "StatefulSet" | "LeaderWorkerSet" | "RayService")
    }

    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        let set = |PodSet { template, request, .. }: &PodSet| {
            size_of::<PodSet>() + template.memory() + request.memory()
        };
        let texts = self.id.memory() + self.pods_of.memory() + self.namespace.len() + self.queue.len();
        let controller = self.controller.as_ref().map_or(0, ObjectName::memory);
        size_of::<Self>() + texts + controller + self.pod_sets.iter().map(set).sum::<usize>()
    }
}
