//! Kubernetes' own Job.

use labelgraft_jobs::End;
use serde::Deserialize;

use super::outline::{
    Ending, JobKind, Outline, RolePods, Template, count_or_one, is_controlled_by, suspension,
};
use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::wire::{Many, Meta, Scalar, Unread, or_default, seconds};

/// The last two come first, and stand alone while the Job's pods are being stopped.
const ENDINGS: [(&str, End); 4] = [
    ("Failed", End::Failed),
    ("Complete", End::Succeeded),
    ("FailureTarget", End::Failed),
    ("SuccessCriteriaMet", End::Succeeded),
];

pub(crate) struct BatchJobs;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    parallelism: Option<i64>,
    completions: Option<i64>,
    suspend: Option<bool>,
    managed_by: Scalar,
    pod_failure_policy: Option<Unread>,
    #[serde(deserialize_with = "or_default")]
    pub(super) template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    start_time: Scalar,
    succeeded: Option<u64>,
    failed: Option<u64>,
    /// Such as `1,3-5`. These indexes have used up their retries.
    failed_indexes: Scalar,
    conditions: Many<StatusCondition>,
}

impl Spec {
    /// How many pods run at once, when `done` completions need no pod any more.
    pub(super) fn pods_at_once(&self, done: u64) -> u64 {
        let parallelism = count_or_one(self.parallelism);
        match self.completions {
            Some(_) => parallelism.min(count_or_one(self.completions).saturating_sub(done)),
            // Without a number of completions, the first success ends the making of pods.
            None if done > 0 => 0,
            None => parallelism,
        }
    }
}

/// The number of indexes in a list such as `1,3-5`.
fn count_indexes(list: &str) -> u64 {
    let count = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let more = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?;
        Some(u64::from(more) + 1)
    };
    list.split(',').filter_map(count).sum()
}

impl JobKind for BatchJobs {
    const RESOURCE: ApiResource = ApiResource::optional("batch", &["v1"], "Job", "jobs").namespaced();

    type Spec = Spec;
    type Status = Status;

    fn outline(meta: &Meta, spec: Spec, status: Status) -> Option<Outline> {
        if is_controlled_by(meta, &["JobSet", "MPIJob", "RayJob"]) {
            return None;
        }
        let end = Ending::of_conditions(&status.conditions, &ENDINGS);
        let done = status.succeeded.unwrap_or(0).saturating_add(count_indexes(&status.failed_indexes));
        let count = spec.pods_at_once(if end.is_some() { 0 } else { done });
        Some(Outline {
            kind: "Job".into(),
            replicas: vec![RolePods { count, template: spec.template, ..RolePods::default() }],
            managed_by: spec.managed_by,
            is_suspended: spec.suspend == Some(true),
            is_batch: true,
            started: seconds(&status.start_time),
            interrupted: suspension(meta, &status.conditions),
            forgets_failures: spec.pod_failure_policy.is_some(),
            has_run: status.succeeded.max(status.failed) > Some(0),
            end,
            ..Outline::default()
        })
    }
}
