//! JobSets, which are groups of Jobs.

use labelgraft_jobs::{End, Origin};
use serde::Deserialize;

use super::batch;
use super::outline::{
    Ending, JobKind, Outline, RolePods, count_or_one, is_controlled_by, release, suspension,
};
use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::wire::{Many, Meta, Scalar, or_default};

pub(crate) struct JobSets;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    replicated_jobs: Many<ReplicatedJob>,
    suspend: Option<bool>,
    managed_by: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReplicatedJob {
    name: Scalar,
    replicas: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    template: JobTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobTemplate {
    #[serde(deserialize_with = "or_default")]
    spec: batch::Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    conditions: Many<StatusCondition>,
    restarts: Option<u64>,
    replicated_jobs_status: Many<JobCounts>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobCounts {
    name: Scalar,
    succeeded: Option<u64>,
}

impl JobKind for JobSets {
    const RESOURCE: ApiResource =
        ApiResource::optional("jobset.x-k8s.io", &["v1alpha2"], "JobSet", "jobsets").namespaced();

    type Spec = Spec;
    type Status = Status;

    fn outline(meta: &Meta, spec: Spec, status: Status) -> Option<Outline> {
        let counts = || status.replicated_jobs_status.iter().flatten();
        let replicas = |ReplicatedJob { name, replicas, template }| {
            let pods_of_job = template.spec.pods_at_once(0);
            let succeeded =
                counts().find(|counts| counts.name.0 == name.0).and_then(|counts| counts.succeeded);
            RolePods {
                role: name.0,
                count: count_or_one(replicas).saturating_mul(pods_of_job),
                done: succeeded.unwrap_or(0).saturating_mul(pods_of_job),
                template: template.spec.template,
            }
        };
        // A TrainJob makes a JobSet of its own name, from its runtime's templates.
        let is_stand_in = is_controlled_by(meta, &["TrainJob"]);
        Some(Outline {
            kind: if is_stand_in { "TrainJob" } else { "JobSet" }.into(),
            workload: Some(("JobSet", meta.name.0.clone())),
            replicas: spec.replicated_jobs.into_iter().flatten().map(replicas).collect(),
            managed_by: spec.managed_by,
            is_suspended: spec.suspend == Some(true),
            origin: if is_stand_in { Origin::StandIn } else { Origin::Own },
            released: release(meta, &status.conditions),
            interrupted: suspension(meta, &status.conditions),
            has_run: status.restarts > Some(0) || counts().any(|counts| counts.succeeded > Some(0)),
            end: Ending::of_conditions(
                &status.conditions,
                &[("Failed", End::Failed), ("Completed", End::Succeeded)],
            ),
            ..Outline::default()
        })
    }
}
