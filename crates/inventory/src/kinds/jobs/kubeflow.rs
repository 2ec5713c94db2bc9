//! PyTorchJob and its siblings, and MPIJob. They differ only in the name of their map of replicas.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;
use labelgraft_jobs::End;
use serde::Deserialize;

use super::outline::{Ending, JobKind, Outline, RolePods, Template, count_or_one, suspension};
use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::wire::{Many, Meta, Scalar, or_default, seconds};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    #[serde(alias = "tfReplicaSpecs", alias = "xgbReplicaSpecs", alias = "paddleReplicaSpecs")]
    #[serde(alias = "jaxReplicaSpecs", alias = "mpiReplicaSpecs", rename = "pytorchReplicaSpecs")]
    replica_specs: Option<BTreeMap<Text, ReplicaSpec>>,
    #[serde(deserialize_with = "or_default")]
    run_policy: RunPolicy,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReplicaSpec {
    replicas: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RunPolicy {
    suspend: Option<bool>,
    managed_by: Scalar,
    #[serde(deserialize_with = "or_default")]
    scheduling_policy: SchedulingPolicy,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SchedulingPolicy {
    queue: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    start_time: Scalar,
    conditions: Many<StatusCondition>,
}

fn outline(kind: &'static str, meta: &Meta, spec: Spec, status: &Status) -> Outline {
    let replicas = |(role, ReplicaSpec { replicas, template }): (Text, _)| {
        let role = role.to_lowercase();
        // An MPIJob's launcher can do the work alone.
        let default = if kind == "MPIJob" && role == "worker" { 0 } else { 1 };
        RolePods { role, count: count_or_one(replicas.or(Some(default))), done: 0, template }
    };
    let has_condition = |wanted: &&str| StatusCondition::find(&status.conditions, wanted).is_some();
    Outline {
        kind: kind.into(),
        replicas: spec.replica_specs.into_iter().flatten().map(replicas).collect(),
        queue: spec.run_policy.scheduling_policy.queue,
        managed_by: spec.run_policy.managed_by,
        is_suspended: spec.run_policy.suspend == Some(true),
        started: seconds(&status.start_time),
        interrupted: suspension(meta, &status.conditions),
        has_run: ["Running", "Restarting"].iter().any(has_condition),
        end: Ending::of_conditions(
            &status.conditions,
            &[("Failed", End::Failed), ("Succeeded", End::Succeeded)],
        ),
        ..Outline::default()
    }
}

macro_rules! kinds {
    ($($name:ident: $kind:literal, $plural:literal, $versions:expr;)*) => {$(
        pub(crate) struct $name;

        impl JobKind for $name {
            const RESOURCE: ApiResource =
                ApiResource::optional("kubeflow.org", $versions, $kind, $plural).namespaced();

            type Spec = Spec;
            type Status = Status;

            fn outline(meta: &Meta, spec: Spec, status: Status) -> Option<Outline> {
                Some(outline($kind, meta, spec, &status))
            }
        }
    )*};
}

kinds! {
    PyTorchJobs: "PyTorchJob", "pytorchjobs", &["v1"];
    TfJobs: "TFJob", "tfjobs", &["v1"];
    XgBoostJobs: "XGBoostJob", "xgboostjobs", &["v1"];
    PaddleJobs: "PaddleJob", "paddlejobs", &["v1"];
    JaxJobs: "JAXJob", "jaxjobs", &["v1"];
    MpiJobs: "MPIJob", "mpijobs", &["v2beta1", "v1"];
}
