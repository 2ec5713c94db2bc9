//! JobSets, which are groups of Jobs.

use labelgraft_jobs::End;
use serde::Deserialize;

use super::batch;
use super::outline::{Ending, JobKind, Outline, RolePods, count_or_one, is_controlled_by};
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
pub(crate) struct Status {
    conditions: Many<StatusCondition>,
}

impl JobKind for JobSets {
    const RESOURCE: ApiResource =
        ApiResource::optional("jobset.x-k8s.io", &["v1alpha2"], "JobSet", "jobsets").namespaced();

    type Spec = Spec;
    type Status = Status;

    fn outline(meta: &Meta, spec: Spec, status: Status) -> Option<Outline> {
        let replicas = |ReplicatedJob { name, replicas, template }| RolePods {
            role: name.0,
            count: count_or_one(replicas).saturating_mul(template.spec.pods_at_once(0)),
            template: template.spec.template,
        };
        // A TrainJob makes a JobSet of its own name, from its runtime's templates.
        let is_stand_in = is_controlled_by(meta, &["TrainJob"]);
        Some(Outline {
            kind: if is_stand_in { "TrainJob" } else { "JobSet" },
            workload: Some(("JobSet", meta.name.0.clone())),
            replicas: spec.replicated_jobs.into_iter().flatten().map(replicas).collect(),
            managed_by: spec.managed_by,
            is_suspended: spec.suspend == Some(true),
            is_stand_in,
            end: Ending::of_conditions(
                &status.conditions,
                &[("Failed", End::Failed), ("Completed", End::Succeeded)],
            ),
            ..Outline::default()
        })
    }
}
