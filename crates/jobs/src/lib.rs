//! GPU jobs, what waits for GPUs and why, and the quotas of queues. This crate does no I/O.
//!
//! The inventory puts [`Records`] into a snapshot: a [`Job`] for each job object that wants GPUs, a
//! [`RequestingPod`] for each such pod, an [`Offer`] for each node that has some, and the objects of the
//! queues. [`series`] matches the pods to their jobs, and gives the [`JobSeries`] that the proxy serves.
//!
//! ```
//! use std::sync::Arc;
//! use labelgraft_enrich::{LeftOut, Policy, Snapshot};
//! use labelgraft_jobs::{Job, PodSet, Records, GpuRequest};
//!
//! let request = GpuRequest { devices: vec![("nvidia.com/gpu".into(), 8.0)], ..GpuRequest::default() };
//! let pod_sets = vec![PodSet { template: Arc::default(), count: 4, done: 0, request }];
//! let job = Job { pod_sets, is_suspended: true, makes_pods: true, ..Job::default() };
//! let mut cluster = Snapshot::default();
//! Records::add(&mut cluster, [Arc::new(job)]);
//!
//! let series = labelgraft_jobs::series(&cluster, &Policy::default(), &mut LeftOut::default());
//! let pending = series.iter().find(|series| series.name() == "labelgraft_workload_pending_devices");
//! assert_eq!(pending.map(|series| series.value()), Some(32.0));
//! ```

mod admission;
mod brief;
mod claims;
mod demand;
mod detail;
mod family;
mod job;
mod lifecycle;
mod matching;
pub mod names;
mod nodes;
mod output;
mod pod;
mod queue;
mod records;
mod request;
mod sums;
mod waits;

use labelgraft_enrich::{LeftOut, Policy, Snapshot};

pub use crate::admission::{Admission, Stage};
pub use crate::claims::ClaimSize;
pub use crate::family::families;
pub use crate::job::{End, Job, Origin, PodSet};
pub use crate::nodes::{DraOffer, Offer, Unit};
use crate::output::SeriesSet;
pub use crate::output::{JobSeries, spell_resource};
pub use crate::pod::{ObjectName, Reason, RequestingPod};
pub use crate::queue::{LocalQueue, Queue, QueueEntry};
pub use crate::records::Records;
pub use crate::request::{ClaimRef, GpuRequest};

/// Whether a snapshot has anything for [`series`] to tell. It never has where jobs are not read.
pub fn has_records(cluster: &Snapshot) -> bool {
    !(Records::<Offer>::of(cluster).is_empty()
        && Records::<RequestingPod>::of(cluster).is_empty()
        && Records::<Job>::of(cluster).is_empty()
        && Records::<Admission>::of(cluster).is_empty()
        && Records::<DraOffer>::of(cluster).is_empty()
        && Records::<Queue>::of(cluster).is_empty()
        && Records::<LocalQueue>::of(cluster).is_empty())
}

/// All series about jobs, demand, nodes and queues, by name and then by labels. `policy` adds the labels.
/// The objects that are past their namespace's limits are counted in `left_out`.
pub fn series(cluster: &Snapshot, policy: &Policy, left_out: &mut LeftOut) -> Vec<JobSeries> {
    let mut output = SeriesSet::new(cluster, policy);
    let matched = matching::match_pods(cluster);
    output.sums = detail::choose(&matched, cluster, &output, left_out);
    lifecycle::write(&matched.jobs, cluster, &mut output);
    let waiting_sizes = demand::write(&matched, cluster, &mut output);
    nodes::write(cluster, &waiting_sizes, &mut output);
    queue::write(cluster, &mut output, left_out);
    output.into_series()
}
