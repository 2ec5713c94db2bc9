//! The queue metrics of Volcano's scheduler and the job metrics of its controller.

use std::collections::{BTreeMap, BTreeSet};

use crate::node::GPU;
use crate::pod::{Part, Phase, Pod, VOLCANO};
use crate::snapshot::Snapshot;
use crate::text::Exposition;

pub(crate) struct Queue {
    pub(crate) name: &'static str,
    /// The most GPUs that it may hold.
    pub(crate) capacity: usize,
    pub(crate) weight: usize,
}

struct Usage<'a> {
    queue: &'a Queue,
    placed: Vec<&'a Pod>,
    waiting: Vec<&'a Pod>,
}

type Family = (&'static str, &'static str, fn(&Usage) -> usize);

const GPU_FAMILIES: [Family; 4] = [
    ("volcano_queue_allocated_scalar_resources", "What the queue holds.", |u| gpus(&u.placed)),
    ("volcano_queue_capacity_scalar_resources", "The queue's upper limit.", |u| u.queue.capacity),
    ("volcano_queue_deserved_scalar_resources", "The queue's fair part.", |u| {
        u.queue.capacity.min(gpus(&u.placed) + gpus(&u.waiting))
    }),
    ("volcano_queue_request_scalar_resources", "What the queue holds and waits for.", |u| {
        gpus(&u.placed) + gpus(&u.waiting)
    }),
];

const QUEUE_FAMILIES: [Family; 3] = [
    ("volcano_queue_pod_group_pending_count", "Pod groups that wait.", |u| groups(&u.waiting)),
    ("volcano_queue_pod_group_running_count", "Pod groups that run.", |u| groups(&u.placed)),
    ("volcano_queue_weight", "The queue's weight.", |u| u.queue.weight),
];

pub(crate) fn render(cluster: &Snapshot, queues: &[Queue]) -> String {
    let mut out = Exposition::default();
    write_jobs(&mut out, cluster, "volcano_job_completed_phase_count", Phase::Succeeded);
    write_jobs(&mut out, cluster, "volcano_job_failed_phase_count", Phase::Failed);
    let usages: Vec<_> = queues.iter().map(|queue| usage(cluster, queue)).collect();
    for (name, help, count) in GPU_FAMILIES {
        out.family(name, "gauge", help);
        for usage in &usages {
            // Volcano counts devices in thousandths.
            out.sample(&[("queue_name", usage.queue.name)], &[("resource", GPU)], 1000 * count(usage));
        }
    }
    for (name, help, count) in QUEUE_FAMILIES {
        out.family(name, "gauge", help);
        usages.iter().for_each(|usage| out.sample(&[("queue_name", usage.queue.name)], &[], count(usage)));
    }
    out.finish()
}

/// A job's counter is born at 1 when the job ends, and goes when the job is deleted.
fn write_jobs(out: &mut Exposition, cluster: &Snapshot, family: &'static str, phase: Phase) {
    let job = |pod: &Pod| Some((format!("{}/{}", pod.namespace, pod.owned_by(VOLCANO)?.name), pod.queue?));
    let jobs: BTreeMap<_, _> =
        cluster.pods.iter().filter(|pod| cluster.phase(pod) == phase).filter_map(job).collect();
    out.family(family, "counter", "Times that the job reached this phase.");
    for (job, queue) in &jobs {
        out.sample(&[("job_name", job), ("queue_name", queue)], &[], 1);
    }
}

fn usage<'a>(cluster: &'a Snapshot, queue: &'a Queue) -> Usage<'a> {
    let unfinished = |pod: &&Pod| pod.queue == Some(queue.name) && pod.exited(cluster.now()).is_none();
    let (placed, waiting) = cluster.pods.iter().filter(unfinished).partition(|pod| pod.node.is_some());
    Usage { queue, placed, waiting }
}

fn gpus(pods: &[&Pod]) -> usize {
    pods.iter().flat_map(|pod| &pod.gpus).filter(|(_, part)| *part == Part::Whole).count()
}

fn groups(pods: &[&Pod]) -> usize {
    pods.iter().filter_map(|pod| Some(&pod.owner.as_ref()?.name)).collect::<BTreeSet<_>>().len()
}
