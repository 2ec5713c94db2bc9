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

/// One wait of a job, and the run after it.
#[derive(Clone, Copy, Default)]
struct Attempt {
    /// When the run before it was cut short. The first attempt has none.
    interrupted: Option<i64>,
    started: Option<i64>,
}

/// The attempt that a job is in. Of a job that has ended, it is the last one that ran.
fn last_attempt(history: &Many<Phase>, has_ended: bool) -> Attempt {
    let mut present = Attempt::default();
    let mut last_run = Attempt::default();
    for past in history.iter().flatten() {
        let time = seconds(&past.last_transition_time);
        match &*past.phase {
            "Running" if present.started.is_none() => {
                present.started = time;
                last_run = present;
            }
            "Restarting" | "Pending" if present.started.is_some() => {
                present = Attempt { interrupted: time, started: None };
            }
            _ => {}
        }
    }
    if has_ended { last_run } else { present }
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
            done: 0,
            template,
        };
        let end = match &*status.state.phase {
            "Completing" | "Completed" => Some(End::Succeeded),
            "Failed" => Some(End::Failed),
            "Aborting" | "Aborted" | "Terminating" | "Terminated" => Some(End::Stopped),
            _ => None,
        };
        let Attempt { interrupted, started } = last_attempt(&status.conditions, end.is_some());
        Some(Outline {
            kind: "VolcanoJob".into(),
            replicas: spec.tasks.into_iter().flatten().map(replicas).collect(),
            queue: spec.queue,
            started,
            has_exact_start: true,
            interrupted,
            has_run: started.is_some(),
            end: end.map(|end| Ending { end, time: seconds(&status.state.last_transition_time) }),
            ..Outline::default()
        })
    }
}
