//! The `kube_job_*` families. Every simulated Job has one pod, which tells all there is to know of it.

use super::{Family, write_families};
use crate::pod::{BATCH, Owner, Phase, Pod};
use crate::snapshot::Snapshot;
use crate::text::Exposition;

struct Job<'a> {
    pod: &'a Pod,
    owner: &'a Owner,
    phase: Phase,
}

pub(super) fn write(out: &mut Exposition, cluster: &Snapshot, mine: impl Fn(&str) -> bool) {
    let job = |pod| Some(Job { pod, owner: Pod::owned_by(pod, BATCH)?, phase: cluster.phase(pod) });
    let jobs: Vec<_> = cluster.pods.iter().filter_map(job).filter(|job| mine(&job.owner.name)).collect();
    write_families(out, &families(), &jobs, |job| {
        vec![("namespace", &job.pod.namespace), ("job_name", &job.owner.name)]
    });
}

fn families<'a>() -> [Family<Job<'a>>; 12] {
    [
        ("kube_job_info", "Always 1.", |_, s| s.info(&[])),
        ("kube_job_created", "When the job was created.", |j, s| s.time(&[], Some(j.pod.created))),
        ("kube_job_spec_parallelism", "Pods that may run at once.", |_, s| s.value(&[], 1)),
        ("kube_job_spec_completions", "Pods that must succeed.", |_, s| s.value(&[], 1)),
        ("kube_job_status_succeeded", "Pods that succeeded.", |j, s| {
            s.value(&[], j.phase == Phase::Succeeded);
        }),
        ("kube_job_status_failed", "Pods that failed, and why the job did.", |j, s| match j.phase {
            Phase::Failed => {
                let reasons = ["BackoffLimitExceeded", "DeadlineExceeded", "Evicted"];
                s.states("reason", &reasons, reasons[0]);
            }
            _ => s.value(&[], 0),
        }),
        ("kube_job_status_active", "Pods that are pending or running.", |j, s| {
            s.value(&[], matches!(j.phase, Phase::Pending | Phase::Running));
        }),
        ("kube_job_complete", "The job's Complete condition.", |j, s| {
            if j.phase == Phase::Succeeded {
                s.condition(true);
            }
        }),
        ("kube_job_failed", "The job's Failed condition.", |j, s| {
            if j.phase == Phase::Failed {
                s.condition(true);
            }
        }),
        ("kube_job_status_start_time", "When the job started.", |j, s| s.time(&[], Some(j.pod.created))),
        ("kube_job_status_completion_time", "When the job succeeded.", |j, s| {
            if j.phase == Phase::Succeeded {
                s.time(&[], j.pod.exit.map(|exit| exit.at));
            }
        }),
        ("kube_job_owner", "The job's owner.", |j, s| {
            let (kind, name, controller) =
                j.owner.cron_job.as_deref().map_or(("", "", ""), |name| ("CronJob", name, "true"));
            s.info(&[("owner_kind", kind), ("owner_name", name), ("owner_is_controller", controller)]);
        }),
    ]
}
