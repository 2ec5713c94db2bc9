//! The objects of the queueing systems, one system to a module.

mod kueue;
mod volcano;

pub(crate) use self::kueue::{ClusterQueues, KueueWorkloads, LocalQueues};
pub(crate) use self::volcano::{PodGroups, VolcanoQueues};
