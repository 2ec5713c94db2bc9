//! The families of series, with their help texts. All are gauges.

use crate::names;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JobFamily {
    pub name: &'static str,
    pub help: &'static str,
}

pub(crate) const JOB_STATE: JobFamily =
    JobFamily { name: names::JOB_STATE, help: "1, with the state of a job that wants GPUs." };
pub(crate) const JOB_PODS: JobFamily =
    JobFamily { name: names::JOB_PODS, help: "The GPU pods of one size that the job runs at once." };
pub(crate) const JOB_CREATED: JobFamily =
    JobFamily { name: names::JOB_CREATED_TIMESTAMP_SECONDS, help: "When the job was created." };
pub(crate) const JOB_REQUEUED: JobFamily = JobFamily {
    name: names::JOB_REQUEUED_TIMESTAMP_SECONDS,
    help: "When the job last began to wait, if that was not when it was created.",
};
pub(crate) const JOB_STARTED: JobFamily = JobFamily {
    name: names::JOB_START_TIMESTAMP_SECONDS,
    help: "When the job's first GPU pod started, after its latest wait.",
};
pub(crate) const JOB_ENDED: JobFamily =
    JobFamily { name: names::JOB_END_TIMESTAMP_SECONDS, help: "When the job ended." };
pub(crate) const RUNNING: JobFamily =
    JobFamily { name: names::POD_RUNNING_DEVICES, help: "The GPU devices that a running pod asked for." };
pub(crate) const PENDING: JobFamily = JobFamily {
    name: names::WORKLOAD_PENDING_DEVICES,
    help: "The GPU devices that pods ask for which are pending or not yet made.",
};
pub(crate) const WAITING_PODS: JobFamily = JobFamily {
    name: names::WORKLOAD_WAITING_PODS,
    help: "The pods of one size that have no node, or are not yet made.",
};
pub(crate) const WAITING_SINCE: JobFamily = JobFamily {
    name: names::WORKLOAD_WAITING_SINCE_TIMESTAMP_SECONDS,
    help: "When the workload's present wait began.",
};
pub(crate) const WAITING_INFO: JobFamily =
    JobFamily { name: names::WORKLOAD_WAITING_INFO, help: "1, with the reason why the workload waits." };
pub(crate) const NODE_CAPACITY: JobFamily =
    JobFamily { name: names::NODE_CAPACITY_DEVICES, help: "The GPU devices that the node has." };
pub(crate) const NODE_ALLOCATABLE: JobFamily = JobFamily {
    name: names::NODE_ALLOCATABLE_DEVICES,
    help: "The GPU devices that the node offers to pods.",
};
pub(crate) const NODE_FREE: JobFamily = JobFamily {
    name: names::NODE_FREE_DEVICES,
    help: "The GPU devices that a new pod could get on the node.",
};
pub(crate) const NODE_CLOSED: JobFamily =
    JobFamily { name: names::NODE_CLOSED_INFO, help: "1, with a reason why the GPU node takes no new pods." };
pub(crate) const NODE_DRA: JobFamily =
    JobFamily { name: names::NODE_DRA_INFO, help: "1, with a DRA driver that offers GPUs of the node." };
pub(crate) const NODE_VM: JobFamily = JobFamily {
    name: names::NODE_VM_INFO,
    help: "1, for a node whose GPUs are set up for virtual machines.",
};
pub(crate) const FITTING: JobFamily = JobFamily {
    name: names::CLUSTER_FITTING_PODS,
    help: "How many pods of one size the free devices would take, by GPUs alone.",
};
pub(crate) const STRANDED: JobFamily = JobFamily {
    name: names::CLUSTER_STRANDED_DEVICES,
    help: "The free devices that are too few on their node for a pod of one size.",
};
pub(crate) const QUEUE_QUOTA: JobFamily =
    JobFamily { name: names::QUEUE_QUOTA_DEVICES, help: "The queue's quota of GPU devices." };
pub(crate) const QUEUE_DESERVED: JobFamily = JobFamily {
    name: names::QUEUE_DESERVED_DEVICES,
    help: "The GPU devices that other queues cannot reclaim from the queue.",
};
pub(crate) const QUEUE_ALLOCATED: JobFamily = JobFamily {
    name: names::QUEUE_ALLOCATED_DEVICES,
    help: "The GPU devices that the queue has handed out.",
};
pub(crate) const LOCAL_QUEUE: JobFamily = JobFamily {
    name: names::LOCAL_QUEUE_INFO,
    help: "1, with the ClusterQueue on which a LocalQueue draws.",
};

const ALL: &[JobFamily] = &[
    JOB_STATE,
    JOB_PODS,
    JOB_CREATED,
    JOB_REQUEUED,
    JOB_STARTED,
    JOB_ENDED,
    RUNNING,
    PENDING,
    WAITING_PODS,
    WAITING_SINCE,
    WAITING_INFO,
    NODE_CAPACITY,
    NODE_ALLOCATABLE,
    NODE_FREE,
    NODE_CLOSED,
    NODE_DRA,
    NODE_VM,
    FITTING,
    STRANDED,
    QUEUE_QUOTA,
    QUEUE_DESERVED,
    QUEUE_ALLOCATED,
    LOCAL_QUEUE,
];

/// The names of all families that [`series`](crate::series) can give, and of the one that counts what it leaves out.
pub fn families() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|family| family.name).chain([names::NAMESPACE_OVER_LIMIT])
}
