//! Kueue's Workloads. Each says how far its job has come, and has the job's size, whatever its kind.

use labelgraft_enrich::Reads;
use labelgraft_jobs::{Admission, End, Job, Origin, Reason, Stage};
use serde::Deserialize;

use super::outline::{Ending, Outline, RolePods, Template, count_or_one};
use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::kinds::queues::{KUEUE, kueue_resource};
use crate::kinds::sparse::SparseKind;
use crate::table::KINDS;
use crate::wire::{MAX_NAME_BYTES, Many, Meta, OwnerReference, Scalar, Unread, or_default};

pub(crate) struct KueueWorkloads;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    active: Option<bool>,
    queue_name: Scalar,
    pod_sets: Many<PodSet>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodSet {
    name: Scalar,
    count: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    conditions: Many<StatusCondition>,
    admission_checks: Many<AdmissionCheck>,
    /// The pods of each set that have done their work.
    reclaimable_pods: Many<PodSet>,
    /// These two name the other clusters to which MultiKueue has sent it.
    cluster_name: Scalar,
    nominated_cluster_names: Many<Unread>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AdmissionCheck {
    name: Scalar,
    state: Scalar,
    message: Scalar,
}

impl SparseKind for KueueWorkloads {
    const RESOURCE: ApiResource = kueue_resource("Workload", "workloads").namespaced();

    type Spec = Spec;
    type Status = Status;
    type Record = Admission;

    fn record(meta: Meta, spec: Spec, status: Status, reads: &Reads) -> Option<Admission> {
        let namespace = meta.namespace();
        let subjects = meta.owner_names();
        let stage = status.stage(&spec);
        let requeued = status.requeued();
        let is_sized = spec.pod_sets.is_some();
        let owner = owner(&meta);
        let has_ended = stage == Stage::Finished;
        let tells_of_job = owner.is_some_and(|owner| !(has_ended && tells_own_end(owner)))
            && !(has_ended && status.ending().is_none())
            && !status.is_elsewhere()
            && meta.deletion_timestamp.is_empty();

        let job = job(&meta, spec, &status, &stage, reads);
        let wants_gpus = job.is_some() || !is_sized;
        let job = job.filter(|_| tells_of_job);
        // A cluster can keep thousands that have ended.
        let has_news = !has_ended || job.is_some() || requeued.is_some();
        (wants_gpus && has_news).then_some(Admission { namespace, subjects, stage, requeued, job })
    }

    fn memory(admission: &Admission) -> usize {
        admission.memory()
    }

    fn brief(admission: &Admission) -> Option<Admission> {
        Some(admission.brief())
    }
}

/// The job or server that a Workload was made for. Plain pods exist before theirs does, and count themselves.
fn owner(meta: &Meta) -> Option<&OwnerReference> {
    let mut owners = meta.owner_references.iter().flatten();
    owners.find(|owner| owner.kind.0 != "Pod" && owner.kind.len().max(owner.name.len()) <= MAX_NAME_BYTES)
}

/// Whether a job's own object is read, and has its size when it has ended. A TrainJob's may not.
fn tells_own_end(owner: &OwnerReference) -> bool {
    let mut read = KINDS.iter().map(|kind| kind.resource).filter(|it| it.name_as_controller.is_none());
    owner.kind.0 != "TrainJob" && read.any(|resource| resource.describes(&owner.api_version, &owner.kind))
}

/// The record of the Workload's owner, unless that wants no GPU.
fn job(meta: &Meta, spec: Spec, status: &Status, stage: &Stage, reads: &Reads) -> Option<Job> {
    let (kind, name) =
        owner(meta).map(|owner| (owner.kind.0.clone(), owner.name.0.clone())).unwrap_or_default();
    let replicas = |PodSet { name, count, template }| {
        let reclaimable = status.reclaimable_pods.iter().flatten().find(|set| set.name.0 == name.0);
        let done = reclaimable.map_or(0, |set| count_or_one(set.count));
        RolePods { role: name.0, count: count_or_one(count), done, template }
    };
    let is_held = matches!(stage, Stage::Held(_));
    let outline = Outline {
        kind,
        replicas: spec.pod_sets.into_iter().flatten().map(replicas).collect(),
        queue: spec.queue_name,
        is_suspended: is_held,
        // Once it is admitted, its pods may be of any workload, and so cannot be told to be missing.
        is_elastic: !is_held,
        origin: Origin::Workload,
        started: StatusCondition::holding(&status.conditions, "Admitted").and_then(StatusCondition::changed),
        end: status.ending(),
        ..Outline::default()
    };
    let of_owner = Meta {
        name: Scalar(name),
        namespace: Scalar(meta.namespace()),
        creation_timestamp: Scalar(meta.creation_timestamp.0.clone()),
        ..Meta::default()
    };
    outline.into_job(of_owner, reads)
}

impl Status {
    fn holding(&self, wanted: &str) -> Option<&StatusCondition> {
        StatusCondition::holding(&self.conditions, wanted)
    }

    fn stage(&self, spec: &Spec) -> Stage {
        if self.holding("Finished").is_some() {
            Stage::Finished
        } else if spec.active == Some(false) {
            Stage::Deactivated(self.holding("Evicted").and_then(StatusCondition::changed))
        } else if self.holding("Admitted").is_some() {
            Stage::Admitted
        } else {
            Stage::Held(self.reason())
        }
    }

    /// The first step to its admission that it has not passed. Kueue writes nothing until it has looked at it.
    fn reason(&self) -> Reason {
        let failing = |step| Some(StatusCondition::failing(&self.conditions, step)?.reason(KUEUE));
        let unmet_check = || {
            self.holding("QuotaReserved")?;
            let check = self.admission_checks.iter().flatten().find(|check| check.state.0 != "Ready")?;
            let message = format!("{} is {}: {}", &*check.name, &*check.state, &*check.message);
            Some(Reason::new(KUEUE, "UnsatisfiedAdmissionChecks", message.trim_end_matches([':', ' '])))
        };
        let known = failing("QuotaReserved").or_else(unmet_check).or_else(|| failing("Admitted"));
        known.unwrap_or_else(|| Reason::new(KUEUE, "Pending", ""))
    }

    /// `Evicted` holds only until it has quota again. `Requeued` stays, but may be later by a backoff.
    fn requeued(&self) -> Option<i64> {
        let requeued = StatusCondition::find(&self.conditions, "Requeued");
        let reactivated = requeued.filter(|condition| condition.cause() == "Reactivated");
        let is_deactivated = |condition: &&StatusCondition| condition.cause().starts_with("Deactivated");
        let last = reactivated.or(self.holding("Evicted")).or(requeued);
        // One that is given up has not gone back to its queue.
        last.filter(|condition| !is_deactivated(condition))?.changed()
    }

    /// Its job's verdict. Kueue also finishes a Workload when another takes its place, which is none.
    fn ending(&self) -> Option<Ending> {
        let finished = self.holding("Finished")?;
        let end = match finished.cause() {
            "Succeeded" => End::Succeeded,
            "Failed" => End::Failed,
            _ => return None,
        };
        Some(Ending { end, time: finished.changed() })
    }

    fn is_elsewhere(&self) -> bool {
        !self.cluster_name.is_empty() || self.nominated_cluster_names.iter().flatten().next().is_some()
    }
}
