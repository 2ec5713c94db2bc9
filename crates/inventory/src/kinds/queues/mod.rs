//! The queues of the queueing systems, one system to a module, and Volcano's PodGroups.

mod kueue;
mod pod_groups;
mod volcano;

pub(crate) use self::kueue::{ClusterQueues, Cohorts, LocalQueues};
pub(super) use self::kueue::{SOURCE as KUEUE, resource as kueue_resource};
pub(crate) use self::pod_groups::PodGroups;
pub(crate) use self::volcano::VolcanoQueues;
