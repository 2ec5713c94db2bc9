//! Volcano's Job.

use labelgraft_jobs::End;
use serde::Deserialize;

use super::outline::{Ending, JobKind, Outline, RolePods, Template, count_or_one};
use crate::kind::ApiResource;
use crate::wire::{Many, Meta, Scalar, or_default, seconds};

pub(crate) struct VolcanoJobs;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Spec {
    queue: Scalar,
    tasks: Many<Task>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    name: Scalar,
    /// Unlike other kinds' counts, this defaults to none.
    replicas: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Status {
    #[serde(deserialize_with = "or_default")]
    state: Phase,
    /// The phases that it has been in, oldest first.
    conditions: Many<Phase>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Phase {
    #[serde(alias = "status")]
    phase: Scalar,
    last_transition_time: Scalar,
}

impl JobKind for VolcanoJobs {
    const RESOURCE: ApiResource =
        ApiResource::optional("batch.volcano.sh", &["v1alpha1"], "Job", "jobs").namespaced();

    type Spec = Spec;
    type Status = Status;

    fn outline(_: &Meta, spec: Spec, status: Status) -> Option<Outline> {
        let replicas = |Task { name, replicas, template }| RolePods {
            role: name.0,
            count: count_or_one(replicas.or(Some(0))),
            template,
        };
        let end = match &*status.state.phase {
            "Completing" | "Completed" => Some(End::Succeeded),
            "Failed" => Some(End::Failed),
            "Aborting" | "Aborted" | "Terminating" | "Terminated" => Some(End::Stopped),
            _ => None,
        };
        let first_running = status.conditions.iter().flatten().find(|past| past.phase.0 == "Running");
        Some(Outline {
            kind: "VolcanoJob",
            replicas: spec.tasks.into_iter().flatten().map(replicas).collect(),
            queue: spec.queue,
            started: first_running.and_then(|running| seconds(&running.last_transition_time)),
            end: end.map(|end| Ending { end, time: seconds(&status.state.last_transition_time) }),
            ..Outline::default()
        })
    }
}
