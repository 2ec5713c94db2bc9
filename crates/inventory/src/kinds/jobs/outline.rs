//! A job in the terms that all its kinds share, and how its record is made of that.

use std::marker::PhantomData;
use std::sync::Arc;

use labelgraft_enrich::{ControllerRef, Reads, Text, Workload};
use labelgraft_jobs::{End, Job, ObjectName, Origin, PodSet};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::kinds::pods;
use crate::kinds::sparse::{Sparse, SparseKind};
use crate::wire::{Many, Meta, OwnerReference, Scalar, or_default, seconds};

/// A tenant chooses how many templates its job has. No real job comes near this.
const MAX_POD_SETS: usize = 64;
/// The `managedBy` of a job that Kueue runs on another cluster.
const MULTI_KUEUE: &str = "kueue.x-k8s.io/multikueue";

/// A job that is suspended within this time was made so, and has never run.
const BORN_SUSPENDED_SECONDS: i64 = 60;

/// A kind of job.
pub(crate) trait JobKind: 'static {
    const RESOURCE: ApiResource;

    type Spec: DeserializeOwned + Default + Send + Sync;
    type Status: DeserializeOwned + Default + Send + Sync;

    /// What the object says of its job, unless it is only a part of another.
    fn outline(meta: &Meta, spec: Self::Spec, status: Self::Status) -> Option<Outline>;
}

/// A [`JobKind`] as a kind of the inventory.
pub(crate) type Jobs<K> = Sparse<JobRecords<K>>;

pub(crate) struct JobRecords<K>(PhantomData<K>);

/// A job, in the terms that all kinds share. Times are in seconds since 1970.
#[derive(Default)]
pub(crate) struct Outline {
    /// Its kind, as `job_kind` has it.
    pub(super) kind: Text,
    /// The kind and name of its pods' workload, where that is not the job itself.
    pub(super) workload: Option<(&'static str, Text)>,
    pub(super) replicas: Vec<RolePods>,
    /// The queue that its spec names. Otherwise its labels tell.
    pub(super) queue: Scalar,
    pub(super) managed_by: Scalar,
    pub(super) is_suspended: bool,
    /// Whether something else than its spec now decides how many pods it has.
    pub(super) is_elastic: bool,
    /// Whether its templates are completed from elsewhere, so that it may want GPUs that they do not show.
    pub(super) is_partial: bool,
    pub(super) origin: Origin,
    /// Whether it is a plain Job, whose pods come and go, and may belong to any workload.
    pub(super) is_batch: bool,
    /// The next five are as in [`Job`].
    pub(super) started: Option<i64>,
    pub(super) has_exact_start: bool,
    pub(super) released: Option<i64>,
    pub(super) interrupted: Option<i64>,
    pub(super) has_run: bool,
    pub(super) forgets_failures: bool,
    pub(super) end: Option<Ending>,
}

#[derive(Default)]
pub(super) struct RolePods {
    pub(super) role: Text,
    pub(super) count: u64,
    /// How many of those have done their work.
    pub(super) done: u64,
    pub(super) template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Template {
    #[serde(deserialize_with = "or_default")]
    pub(super) metadata: Meta,
    #[serde(deserialize_with = "or_default")]
    pub(super) spec: pods::Spec,
}

pub(super) struct Ending {
    pub(super) end: End,
    pub(super) time: Option<i64>,
}

impl Ending {
    /// The ending that goes with the first of these types of condition that holds.
    pub(super) fn of_conditions(conditions: &Many<StatusCondition>, types: &[(&str, End)]) -> Option<Self> {
        types.iter().find_map(|&(wanted, end)| {
            StatusCondition::holding(conditions, wanted)
                .map(|condition| Self { end, time: condition.changed() })
        })
    }
}

/// When a job that is suspended now was suspended, unless it was made so.
pub(super) fn suspension(meta: &Meta, conditions: &Many<StatusCondition>) -> Option<i64> {
    let suspended = StatusCondition::holding(conditions, "Suspended")?.changed()?;
    (suspended - seconds(&meta.creation_timestamp)? > BORN_SUSPENDED_SECONDS).then_some(suspended)
}

/// When a job was last resumed, or else made.
pub(super) fn release(meta: &Meta, conditions: &Many<StatusCondition>) -> Option<i64> {
    match StatusCondition::failing(conditions, "Suspended") {
        Some(resumed) => resumed.changed(),
        None => seconds(&meta.creation_timestamp),
    }
}

/// A count as a spec has it. Most default to one.
pub(super) fn count_or_one(written: Option<i64>) -> u64 {
    u64::try_from(written.unwrap_or(1)).unwrap_or(0)
}

/// Whether an object's controller is of one of these kinds.
pub(super) fn is_controlled_by(meta: &Meta, kinds: &[&str]) -> bool {
    let mut owners = meta.owner_references.iter().flatten();
    owners.any(|owner| owner.controller == Some(true) && kinds.contains(&&*owner.kind))
}

impl<K: JobKind> SparseKind for JobRecords<K> {
    const RESOURCE: ApiResource = K::RESOURCE;

    type Spec = K::Spec;
    type Status = K::Status;
    type Record = Job;

    fn record(meta: Meta, spec: K::Spec, status: K::Status, reads: &Reads) -> Option<Job> {
        K::outline(&meta, spec, status)?.into_job(meta, reads)
    }

    fn memory(job: &Job) -> usize {
        job.memory()
    }

    fn brief(job: &Job) -> Option<Job> {
        Some(job.brief())
    }

    fn after_deletion(job: Arc<Job>) -> Option<Arc<Job>> {
        match job.origin {
            // A job can be deleted as it ends, before any scrape has seen its verdict.
            _ if job.end.is_some() => Some(job),
            // A TrainJob deletes its JobSet at its deadline, and nothing else may say that it wanted GPUs.
            Origin::StandIn => Some(Arc::new(Job { origin: Origin::DeletedStandIn, ..Job::clone(&job) })),
            _ => None,
        }
    }
}

impl Outline {
    pub(super) fn into_job(mut self, mut meta: Meta, reads: &Reads) -> Option<Job> {
        let replicas = std::mem::take(&mut self.replicas).into_iter();
        let sets = replicas.filter_map(|replicas| self.pod_set(replicas, &meta, reads));
        let mut sets: Vec<_> = sets.take(MAX_POD_SETS).collect();
        // It may have taken over the room of the templates, which are many times larger.
        sets.shrink_to_fit();
        if sets.is_empty() && !self.is_partial {
            return None;
        }

        let own_metadata = meta.take_metadata();
        let labelled_queue = Workload::of("", &own_metadata, None, None).queue;
        let queue = if self.queue.is_empty() { &labelled_queue } else { &self.queue.0 };
        let id = ObjectName::new(&self.kind, &meta.name);
        let workload = self.workload.map(|(kind, name)| ObjectName::new(kind, reads.cut(&name)));
        Some(Job {
            pods_of: workload.unwrap_or_else(|| id.clone()),
            id,
            namespace: meta.namespace(),
            pod_sets: sets,
            queue: reads.cut(queue).into(),
            is_suspended: self.is_suspended,
            makes_pods: !self.is_elastic && meta.deletion_timestamp.is_empty(),
            replaces_ended_pods: self.is_batch,
            origin: if self.managed_by.0 == MULTI_KUEUE { Origin::Elsewhere } else { self.origin },
            controller: meta.controller().map(OwnerReference::object_name),
            is_brief: false,
            created: seconds(&meta.creation_timestamp),
            started: self.started,
            has_exact_start: self.has_exact_start,
            released: self.released,
            interrupted: self.interrupted,
            has_run: self.has_run,
            forgets_failures: self.forgets_failures,
            end: self.end.as_ref().map(|ending| ending.end),
            ended: self.end.and_then(|ending| ending.time),
        })
    }

    /// The pods of one template, unless they want no GPU. They get the record that a real one would.
    fn pod_set(&self, replicas: RolePods, job: &Meta, reads: &Reads) -> Option<PodSet> {
        let RolePods { role, count, done, mut template } = replicas;
        let all = template.metadata.take_metadata();
        let status = pods::Status { phase: Scalar("Pending".into()), ..pods::Status::default() };
        let request = pods::request(&all, &template.spec, &status, reads);
        if request.is_empty() {
            return None;
        }
        let mut pod = pods::pod(&self.meta_of_pod(job), &all, &template.spec, &status, reads);
        // A template may name a node, but no pod is on it yet.
        pod.node = Text::default();
        if !self.is_batch {
            let (kind, name) =
                self.workload.as_ref().map_or((&*self.kind, &job.name.0), |(kind, name)| (kind, name));
            pod.workload.kind = kind.into();
            pod.workload.name = reads.cut(name).into();
            pod.workload.role = reads.cut(&role).into();
        }
        // So `owner.*` gives the template what it will give the job's pods.
        pod.controller = reads.controllers().map(|_| Box::new(ControllerRef::new(&self.kind, &job.name, "")));
        Some(PodSet { template: Arc::new(pod), count, done, request })
    }

    /// The metadata of a pod that is named as its job, was created with it, and has it as its controller.
    fn meta_of_pod(&self, job: &Meta) -> Meta {
        let controller = OwnerReference {
            uid: Scalar(job.uid.0.clone()),
            api_version: Scalar(if self.is_batch { "batch/v1".into() } else { Text::default() }),
            kind: Scalar(self.kind.clone()),
            name: Scalar(job.name.0.clone()),
            controller: Some(true),
        };
        Meta {
            name: Scalar(job.name.0.clone()),
            namespace: Scalar(job.namespace()),
            creation_timestamp: Scalar(job.creation_timestamp.0.clone()),
            owner_references: Some(vec![controller]),
            ..Meta::default()
        }
    }
}
