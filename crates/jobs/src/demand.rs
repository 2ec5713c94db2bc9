//! The series of demand: the devices that pods run on, those that workloads wait for, and why they wait.

use std::collections::BTreeMap;

use labelgraft_enrich::{Pod, Snapshot};

use crate::admission::Admissions;
use crate::claims::{Counter, Wanted};
use crate::family::{PENDING, RUNNING, WAITING_INFO, WAITING_PODS, WAITING_SINCE};
use crate::matching::{JobWithPods, Matched};
use crate::output::{LabelSet, SeriesSet};
use crate::queue::QueueReasons;
use crate::{Admission, GpuRequest, Reason, RequestingPod};

/// A size of pod that waits somewhere in the cluster.
#[derive(PartialEq)]
pub(crate) struct PodSize<'a> {
    pub resource: &'a str,
    pub devices_per_pod: f64,
}

struct Writer<'a, 'w, 'o> {
    counter: Counter<'a>,
    admissions: &'w Admissions<'a>,
    queue_reasons: QueueReasons<'a>,
    waits: BTreeMap<LabelSet, Wait>,
    sizes: Vec<PodSize<'a>>,
    output: &'w mut SeriesSet<'o>,
}

/// Since when a workload has waited, and why.
struct Wait {
    since: Option<i64>,
    reason: Option<Reason>,
}

/// Writes the series, and gives the sizes of the pods that wait.
pub(crate) fn write<'a>(
    matched: &Matched<'a>,
    cluster: &'a Snapshot,
    output: &mut SeriesSet<'_>,
) -> Vec<PodSize<'a>> {
    let mut writer = Writer {
        counter: Counter::new(cluster),
        admissions: &matched.admissions,
        queue_reasons: QueueReasons::new(cluster),
        waits: BTreeMap::new(),
        sizes: Vec::new(),
        output,
    };
    let of_jobs = matched.jobs.iter().flat_map(|it| it.pods.iter().map(move |&pod| (pod, Some(it))));
    let mut pods: Vec<_> = of_jobs.chain(matched.other_pods.iter().map(|&pod| (pod, None))).collect();
    pods.retain(|(pod, _)| !pod.has_ended());
    // A shared claim counts for its first pod, and is not waited for if any of its pods has it.
    pods.sort_by_key(|(pod, _)| pod.is_waiting());
    for (pod, job) in pods {
        writer.add_pod(pod, job);
    }
    for job in &matched.jobs {
        writer.add_missing_pods(job);
    }
    writer.finish()
}

impl<'a> Writer<'a, '_, '_> {
    fn add_pod(&mut self, requesting: &'a RequestingPod, with_pods: Option<&JobWithPods<'a>>) {
        let pod = &*requesting.pod;
        let job = with_pods.map(|it| it.job);
        let admission = self.admissions.of_pod(pod, with_pods.and_then(|it| it.admission));
        let demands = self.counter.count(&pod.namespace, &requesting.request, 1);
        let labels = self.output.labels_of_pod(pod, job);
        if requesting.is_waiting() && admission.is_some_and(Admission::is_deactivated) {
            // With no series at all, the rules would take kube-state-metrics' word that the pod waits.
            for demand in &demands {
                self.output.add(
                    &PENDING,
                    labels.clone().with_resource(demand.resource).or_empty("node"),
                    0.0,
                );
            }
        } else if requesting.is_waiting() {
            let since = with_pods.map_or(requesting.created, |it| it.wait_of_pod(requesting));
            let of_queue = admission.and_then(Admission::reason).or_else(|| self.queue_reasons.of(pod, job));
            let reason = of_queue.or(requesting.unscheduled.as_ref()).cloned();
            self.add_sizes(&labels, &requesting.request, &demands);
            self.add_waiting(labels, &demands, Wait { since, reason });
        } else {
            self.add_placed(pod, &labels, &demands);
        }
    }

    fn add_placed(&mut self, pod: &Pod, labels: &LabelSet, demands: &[Wanted<'a>]) {
        for demand in demands {
            let labels = labels.clone().with_resource(demand.resource);
            match &*pod.phase {
                "Running" => self.output.add(&RUNNING, labels.with("pod", &pod.name), demand.devices()),
                "Pending" => self.output.add(&PENDING, labels, demand.devices()),
                _ => {}
            }
        }
    }

    fn add_missing_pods(&mut self, with_pods: &JobWithPods<'a>) {
        let job = with_pods.job;
        for (set, count) in with_pods.missing_pods() {
            let demands = self.counter.count(&job.namespace, &set.request, count);
            let labels = self.output.labels_of_pod(&set.template, Some(job));
            let own_reason =
                || Reason::new("job", if job.is_suspended { "Suspended" } else { "PodsNotCreated" }, "");
            let of_kueue = with_pods.admission.and_then(Admission::reason);
            let of_queue = of_kueue.or_else(|| self.queue_reasons.of(&set.template, Some(job)));
            let reason = Some(of_queue.cloned().unwrap_or_else(own_reason));
            self.add_sizes(&labels, &set.request, &demands);
            self.add_waiting(labels, &demands, Wait { since: with_pods.wait_of_missing_pods(), reason });
        }
    }

    /// Notes the sizes that are to be tried on every node.
    fn add_sizes(&mut self, labels: &LabelSet, request: &GpuRequest, demands: &[Wanted<'a>]) {
        // A sum has any number of sizes. How many parts of cards would fit cannot be told by counting devices.
        if labels.is_summed() || request.is_for_parts {
            return;
        }
        for &Wanted { resource, devices_per_pod, .. } in demands {
            let size = PodSize { resource, devices_per_pod };
            if !self.sizes.contains(&size) {
                self.sizes.push(size);
            }
        }
    }

    fn add_waiting(&mut self, labels: LabelSet, demands: &[Wanted<'a>], wait: Wait) {
        if demands.is_empty() {
            return;
        }
        for demand @ &Wanted { resource, devices_per_pod, pods } in demands {
            self.output.add(
                &PENDING,
                labels.clone().with_resource(resource).or_empty("node"),
                demand.devices(),
            );
            self.output.add(&WAITING_PODS, labels.clone().with_size(resource, devices_per_pod), pods as f64);
        }
        let known = self.waits.entry(labels).or_insert(Wait { since: None, reason: None });
        known.since = known.since.into_iter().chain(wait.since).min();
        if known.reason.is_none() {
            known.reason = wait.reason;
        }
    }

    fn finish(self) -> Vec<PodSize<'a>> {
        for (labels, Wait { since, reason }) in self.waits {
            if let Some(since) = since {
                self.output.set(&WAITING_SINCE, labels.clone(), since as f64);
            }
            let Reason { source, reason, message } = reason.unwrap_or_else(|| Reason::new("", "Unknown", ""));
            let labels = labels.with("source", source).with("reason", &reason).with("message", &message);
            self.output.set(&WAITING_INFO, labels, 1.0);
        }
        self.sizes
    }
}
