//! The series of each job: its state, its size and its times.

use labelgraft_enrich::Snapshot;

use crate::End;
use crate::claims::Counter;
use crate::family::{JOB_CREATED, JOB_ENDED, JOB_PODS, JOB_STARTED, JOB_STATE};
use crate::matching::JobWithPods;
use crate::output::SeriesSet;

const WAITING: &str = "waiting";

pub(crate) fn write<'a>(jobs: &[JobWithPods<'a>], cluster: &'a Snapshot, output: &mut SeriesSet<'_>) {
    let mut counter = Counter::new(cluster);
    for with_pods in jobs {
        let JobWithPods { job, sets, pods } = with_pods;
        let labels = output
            .labels_of_pod(&sets[0].template, Some(job))
            .with("job_kind", &job.id.kind)
            .with("job_name", &job.id.name);
        let state = state(with_pods);
        output.set(&JOB_STATE, labels.clone().with("state", state), 1.0);

        for set in sets.iter().filter(|set| set.count > 0) {
            for demand in counter.count(&job.namespace, &set.request, set.count) {
                let labels = labels.clone().with_size(demand.resource, demand.devices_per_pod);
                output.add(&JOB_PODS, labels, demand.pods as f64);
            }
        }

        // A controller calls its job started as soon as it makes pods, though those may wait for days.
        let first_pod_started = pods.iter().filter_map(|pod| pod.started).min();
        let started = if state == WAITING { first_pod_started } else { first_pod_started.or(job.started) };
        for (family, time) in [(&JOB_CREATED, job.created), (&JOB_STARTED, started), (&JOB_ENDED, job.ended)]
        {
            if let Some(time) = time {
                output.set(family, labels.clone(), time as f64);
            }
        }
    }
}

fn state(with_pods: &JobWithPods<'_>) -> &'static str {
    let JobWithPods { job, pods, .. } = with_pods;
    match job.end {
        Some(End::Succeeded) => "succeeded",
        Some(End::Failed) => "failed",
        Some(End::Stopped) => "stopped",
        None if pods.iter().any(|pod| pod.is_placed()) => "running",
        None if pods.iter().any(|pod| pod.is_waiting()) || !with_pods.missing_pods().is_empty() => WAITING,
        None => "running",
    }
}
