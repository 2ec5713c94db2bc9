//! Kubeflow Trainer's TrainJob. Its pod templates are in a runtime, and reach the proxy in its JobSet.

use labelgraft_jobs::End;
use serde::Deserialize;

use super::outline::{Ending, JobKind, Outline, RolePods, Template, count_or_one, release, suspension};
use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::kinds::pods::{Container, Resources};
use crate::quantity::Quantities;
use crate::wire::{Many, Meta, Scalar, or_default};

pub(crate) struct TrainJobs;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    #[serde(deserialize_with = "or_default")]
    trainer: Trainer,
    suspend: Option<bool>,
    managed_by: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Trainer {
    num_nodes: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    resources_per_node: Requirements,
}

#[derive(Default, Deserialize)]
struct Requirements {
    limits: Quantities,
    requests: Quantities,
}

#[derive(Default, Deserialize)]
pub(crate) struct Status {
    conditions: Many<StatusCondition>,
}

impl JobKind for TrainJobs {
    const RESOURCE: ApiResource =
        ApiResource::optional("trainer.kubeflow.org", &["v1alpha1"], "TrainJob", "trainjobs").namespaced();

    type Spec = Spec;
    type Status = Status;

    fn outline(meta: &Meta, spec: Spec, status: Status) -> Option<Outline> {
        let Requirements { limits, requests } = spec.trainer.resources_per_node;
        let limits = Some(requests.into_iter().chain(limits).flatten().collect());
        let container =
            Container { resources: Some(Resources { limits, claims: None }), ..Container::default() };
        let mut template = Template::default();
        template.spec.containers = Some(vec![container]);
        Some(Outline {
            kind: "TrainJob".into(),
            workload: Some(("JobSet", meta.name.0.clone())),
            replicas: vec![RolePods {
                role: "node".into(),
                count: count_or_one(spec.trainer.num_nodes),
                done: 0,
                template,
            }],
            managed_by: spec.managed_by,
            is_suspended: spec.suspend == Some(true),
            is_partial: true,
            released: release(meta, &status.conditions),
            interrupted: suspension(meta, &status.conditions),
            end: Ending::of_conditions(
                &status.conditions,
                &[("Failed", End::Failed), ("Complete", End::Succeeded)],
            ),
            ..Outline::default()
        })
    }
}
