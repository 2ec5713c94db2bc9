//! What Kueue's Workloads say of the jobs and pods that they stand for.

use foldhash::HashMap;
use labelgraft_enrich::{Pod, Snapshot, Text};

use crate::{Job, ObjectName, Reason, Records};

/// What is kept of one of Kueue's Workloads.
#[derive(Debug, PartialEq)]
pub struct Admission {
    /// The namespace that it is in.
    pub namespace: Text,
    /// The jobs or pods that it stands for.
    pub subjects: Vec<ObjectName>,
    /// How far it has come.
    pub stage: Stage,
    /// When it was last sent back to its queue, in seconds since 1970.
    pub requeued: Option<i64>,
    /// Its job as it describes that, for where the job's own object is not read or has no size.
    pub job: Option<Job>,
}

/// How far a Workload has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// Kueue holds it back.
    Held(Reason),
    /// Its pods may run.
    Admitted,
    /// Kueue will not admit it again unless someone says so. It has been so since this time.
    Deactivated(Option<i64>),
    /// Its job has ended.
    Finished,
}

impl Admission {
    /// Why Kueue holds it back, if it does.
    pub(crate) fn reason(&self) -> Option<&Reason> {
        if let Stage::Held(reason) = &self.stage { Some(reason) } else { None }
    }

    /// Whether it wants GPUs now, or has them.
    pub(crate) fn is_active(&self) -> bool {
        matches!(self.stage, Stage::Held(_) | Stage::Admitted)
    }

    pub(crate) fn is_deactivated(&self) -> bool {
        matches!(self.stage, Stage::Deactivated(_))
    }
}

/// All Workloads, and those that speak for each job or pod.
pub(crate) struct Admissions<'a> {
    /// Those that wait come first, the oldest first, and then those that run. A server has one for each replica.
    pub in_order: Vec<&'a Admission>,
    by_subject: HashMap<(&'a str, &'a str, &'a str), &'a Admission>,
}

impl<'a> Admissions<'a> {
    pub(crate) fn new(cluster: &'a Snapshot) -> Self {
        let mut in_order: Vec<_> = Records::<Admission>::of(cluster).iter().map(AsRef::as_ref).collect();
        in_order.sort_by_key(|it: &&Admission| {
            let created = it.job.as_ref().and_then(|job| job.created);
            (it.reason().is_none(), !it.is_active(), !it.is_deactivated(), created)
        });
        let mut by_subject = HashMap::default();
        for &admission in &in_order {
            for subject in &admission.subjects {
                by_subject
                    .entry((&*admission.namespace, &*subject.kind, &*subject.name))
                    .or_insert(admission);
            }
        }
        Self { in_order, by_subject }
    }

    /// The Workload of a job, or of what has made the job.
    pub(crate) fn of_job(&self, job: &'a Job) -> Option<&'a Admission> {
        let find = |it: &'a ObjectName| self.find(&job.namespace, &it.kind, &it.name);
        find(&job.id).or_else(|| find(job.controller.as_ref()?))
    }

    /// The Workload of one pod, else that of its job, else that of its workload.
    pub(crate) fn of_pod(&self, pod: &'a Pod, of_job: Option<&'a Admission>) -> Option<&'a Admission> {
        self.find(&pod.namespace, "Pod", &pod.name)
            .or(of_job)
            .or_else(|| self.find(&pod.namespace, &pod.workload.kind, &pod.workload.name))
    }

    fn find(&self, namespace: &'a str, kind: &'a str, name: &'a str) -> Option<&'a Admission> {
        self.by_subject.get(&(namespace, kind, name)).copied()
    }
}
