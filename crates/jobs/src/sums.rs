//! What is served in place of the jobs and pods that are past their namespace's limit: sums of their demand.

use foldhash::{HashMap, HashSet};
use labelgraft_enrich::{Pod, Text};

use crate::Job;
use crate::family::{JobFamily, PENDING, RUNNING, WAITING_PODS};
use crate::output::LabelSet;

/// What takes the place of the resources whose names are not kept.
pub(crate) const OTHER_RESOURCE: &str = "other";

/// What a sum tells apart, beside its node and its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SumBy {
    /// The [`SumBy::OWNER_LABELS`], and the size of a pod.
    Owner,
    /// Nothing but the namespace.
    Namespace,
}

impl SumBy {
    /// The recording rules keep these, so they tell apart all sums that differ.
    pub(crate) const OWNER_LABELS: [&'static str; 3] = ["queue", "team", "user"];
}

/// The jobs and pods that are summed. Each is known by its address in the snapshot.
#[derive(Default)]
pub(crate) struct Sums {
    pub jobs: HashMap<*const Job, SumBy>,
    /// The pods of no job. The others go with theirs.
    pub pods: HashMap<*const Pod, SumBy>,
    /// The resources that keep their names in each namespace, as labels spell them.
    pub named_resources: HashMap<Text, HashSet<String>>,
}

impl Sums {
    /// How a pod or a template is summed, if it is.
    pub(crate) fn of(&self, pod: &Pod, job: Option<&Job>) -> Option<SumBy> {
        match job {
            Some(job) => self.jobs.get(&std::ptr::from_ref(job)).copied(),
            None => self.pods.get(&std::ptr::from_ref(pod)).copied(),
        }
    }

    /// The labels under which a series is served. `None` where its object is summed, and its family cannot be.
    pub(crate) fn served_labels(&self, family: &JobFamily, mut labels: LabelSet) -> Option<LabelSet> {
        let Some(sum_by) = labels.sum_by.take() else { return Some(labels) };
        if ![RUNNING, PENDING, WAITING_PODS].contains(family) {
            return None;
        }
        if *family == RUNNING {
            labels = labels.with("pod", "").or_empty("pod");
        }
        if sum_by == SumBy::Namespace {
            labels = labels.with("devices_per_pod", "");
        }
        let named = self.named_resources.get(labels.get("namespace"));
        if !named.is_some_and(|named| named.contains(labels.get("resource"))) {
            labels = labels.with("resource", OTHER_RESOURCE);
        }
        Some(labels)
    }
}
