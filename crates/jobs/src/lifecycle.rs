//! The series of each job: its state, its size and its times.

use labelgraft_enrich::Snapshot;

use crate::End;
use crate::claims::Counter;
use crate::family::{JOB_CREATED, JOB_ENDED, JOB_PODS, JOB_REQUEUED, JOB_STARTED, JOB_STATE, JobFamily};
use crate::matching::JobWithPods;
use crate::output::SeriesSet;

const WAITING: &str = "waiting";

pub(crate) fn write<'a>(jobs: &[JobWithPods<'a>], cluster: &'a Snapshot, output: &mut SeriesSet<'_>) {
    let mut counter = Counter::new(cluster);
    for with_pods in jobs.iter().filter(|it| !it.job.is_service()) {
        let JobWithPods { job, sets, .. } = with_pods;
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

        for (family, time) in times(with_pods) {
            output.set(family, labels.clone(), time as f64);
        }
    }
}

/// Those of a job's times that are known, each with its family.
pub(crate) fn times(with_pods: &JobWithPods<'_>) -> impl Iterator<Item = (&'static JobFamily, i64)> {
    let all = [
        (&JOB_CREATED, with_pods.job.created),
        (&JOB_REQUEUED, with_pods.requeued()),
        (&JOB_STARTED, with_pods.started(state(with_pods) == WAITING)),
        (&JOB_ENDED, with_pods.end().and_then(|(_, time)| time)),
    ];
    all.into_iter().filter_map(|(family, time)| Some((family, time?)))
}

fn state(with_pods: &JobWithPods<'_>) -> &'static str {
    let pods = &with_pods.pods;
    match with_pods.end().map(|(end, _)| end) {
        Some(End::Succeeded) => "succeeded",
        Some(End::Failed) => "failed",
        Some(End::Stopped) => "stopped",
        None if pods.iter().any(|pod| pod.is_placed()) => "running",
        None if pods.iter().any(|pod| pod.is_waiting()) || !with_pods.missing_pods().is_empty() => WAITING,
        None => "running",
    }
}
