//! What is left of a record when its namespace has too much in the cache: enough to count its demand.

use std::sync::{Arc, LazyLock};

use labelgraft_enrich::{Pod, Text};

use crate::pod::MAX_MESSAGE_BYTES;
use crate::sums::OTHER_RESOURCE;
use crate::{Admission, GpuRequest, Job, ObjectName, PodSet, QueueEntry, Reason, Stage};

/// The resources and claims that an object keeps, beyond the first of each in each of its templates.
const MAX_FURTHER_ENTRIES: usize = 16;
/// The longest name of an object.
const MAX_NAME_BYTES: usize = 253;

/// What every brief job has in the place of its templates.
static NO_TEMPLATE: LazyLock<Arc<Pod>> = LazyLock::new(Arc::default);

/// Whether this only stands in the place of a template. A whole job can take its sets from a brief record.
pub(crate) fn is_no_template(pod: &Pod) -> bool {
    std::ptr::eq(pod, Arc::as_ptr(&NO_TEMPLATE))
}

impl Job {
    /// The job without its templates' labels and names.
    pub fn brief(&self) -> Self {
        let mut room = MAX_FURTHER_ENTRIES;
        let brief_set = |set: &PodSet| PodSet {
            template: Arc::clone(&NO_TEMPLATE),
            request: set.request.within(&mut room),
            ..set.clone()
        };
        let of_templates = self.pod_sets.iter().map(|set| &set.template.workload.queue);
        let queue = of_templates.take(1).chain([&self.queue]).find(|queue| !queue.is_empty());
        Self {
            pod_sets: self.pod_sets.iter().map(brief_set).collect(),
            queue: queue.filter(|queue| is_name(queue)).cloned().unwrap_or_default(),
            is_brief: true,
            ..self.clone()
        }
    }
}

impl GpuRequest {
    /// The request with no more entries than a real pod has. Its devices add up to the same.
    pub fn brief(&self) -> Self {
        let mut room = MAX_FURTHER_ENTRIES;
        self.within(&mut room)
    }

    fn within(&self, room: &mut usize) -> Self {
        let mut take_room = |entries: usize| {
            let further = entries.saturating_sub(1).min(*room);
            *room -= further;
            entries.min(1) + further
        };
        let (named, rest) = self.devices.split_at(take_room(self.devices.len()));
        let other = rest.iter().map(|(_, devices)| *devices).reduce(|a, b| a + b);
        let other = other.map(|devices| (Text::from(OTHER_RESOURCE), devices));

        let mut claims = self.claims.clone();
        claims.retain(|entry| is_name(&entry.claim) && is_name(&entry.template));
        claims.truncate(take_room(claims.len()));
        claims.shrink_to_fit();
        Self {
            devices: named.iter().cloned().chain(other).collect(),
            claims,
            is_for_parts: self.is_for_parts,
        }
    }
}

impl Admission {
    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        let subjects: usize = self.subjects.iter().map(ObjectName::memory).sum();
        // The job's own fields are within this record's.
        let job = self.job.as_ref().map_or(0, |job| job.memory() - size_of::<Job>());
        size_of::<Self>() + MAX_MESSAGE_BYTES + subjects + job
    }

    /// The Workload with a brief job and no message. It still tells its job's demand, stage and times.
    pub fn brief(&self) -> Self {
        let stage = match &self.stage {
            Stage::Held(reason) => Stage::Held(reason.without_message()),
            other => other.clone(),
        };
        // Pods count themselves. They need their Workload only to learn that it is given up, and so are no demand.
        let subjects = if self.is_deactivated() {
            self.subjects.clone()
        } else {
            Vec::from_iter(self.subjects.iter().find(|subject| subject.kind != "Pod").cloned())
        };
        Self {
            namespace: self.namespace.clone(),
            subjects,
            stage,
            requeued: self.requeued,
            job: self.job.as_ref().map(Job::brief),
        }
    }
}

impl Reason {
    fn without_message(&self) -> Self {
        Self { message: Text::default(), ..self.clone() }
    }
}

impl QueueEntry {
    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        size_of::<Self>() + MAX_MESSAGE_BYTES + self.subjects.iter().map(ObjectName::memory).sum::<usize>()
    }

    /// An entry that gives a reason for nothing. What it held back then has the next best reason.
    pub fn brief(&self) -> Self {
        let reason = Reason::new(self.reason.source, "", "");
        Self { namespace: self.namespace.clone(), subjects: Vec::new(), reason }
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES
}
