//! Gives each job its pods, and finds the pods that it still lacks.

use std::collections::BTreeMap;

use foldhash::HashMap;
use labelgraft_enrich::Snapshot;

use crate::claims::Counter;
use crate::{Job, PodSet, Records, RequestingPod};

/// The jobs and pods that want GPUs, each in order of their names.
pub(crate) struct Matched<'a> {
    pub jobs: Vec<JobWithPods<'a>>,
    /// The pods of no known job, such as those of a Deployment.
    pub other_pods: Vec<&'a RequestingPod>,
}

pub(crate) struct JobWithPods<'a> {
    pub job: &'a Job,
    /// The sets that want GPUs. There is at least one.
    pub sets: Vec<&'a PodSet>,
    pub pods: Vec<&'a RequestingPod>,
}

pub(crate) fn match_pods(cluster: &Snapshot) -> Matched<'_> {
    let counter = Counter::new(cluster);
    let mut jobs = gpu_jobs(cluster, &counter);
    let mut places = HashMap::default();
    for (place, &JobWithPods { job, .. }) in jobs.iter().enumerate() {
        places.insert((&job.namespace, &job.pods_of.kind, &job.pods_of.name), place);
    }

    let mut pods: Vec<_> = Records::<RequestingPod>::of(cluster).iter().map(AsRef::as_ref).collect();
    pods.retain(|it| counter.wants_gpus(&it.pod.namespace, &it.request));
    pods.sort_by_key(|it| (&it.pod.namespace, &it.pod.name));
    let mut other_pods = Vec::new();
    for requesting in pods {
        let pod = &requesting.pod;
        let controller = requesting.controller.as_ref();
        let by_controller = controller.and_then(|it| places.get(&(&pod.namespace, &it.kind, &it.name)));
        match by_controller.or_else(|| places.get(&(&pod.namespace, &pod.workload.kind, &pod.workload.name)))
        {
            Some(&place) => jobs[place].pods.push(requesting),
            None => other_pods.push(requesting),
        }
    }
    Matched { jobs, other_pods }
}

fn gpu_jobs<'a>(cluster: &'a Snapshot, counter: &Counter<'a>) -> Vec<JobWithPods<'a>> {
    let mut namesakes = BTreeMap::<_, Vec<&Job>>::new();
    for job in Records::<Job>::of(cluster) {
        namesakes.entry((&job.namespace, &job.id.kind, &job.id.name)).or_default().push(job);
    }
    let gpu_job = |mut namesakes: Vec<&'a Job>| {
        // The job itself speaks of its state, and its stand-in of its pods.
        namesakes.sort_by_key(|job| job.is_stand_in);
        let job = *namesakes.first()?;
        let mut sets: Vec<_> = namesakes.last()?.pod_sets.iter().collect();
        sets.retain(|set| counter.wants_gpus(&job.namespace, &set.request));
        (!sets.is_empty()).then(|| JobWithPods { job, sets, pods: Vec::new() })
    };
    namesakes.into_values().filter_map(gpu_job).collect()
}

impl<'a> JobWithPods<'a> {
    /// Each set with the number of its pods that are still to be made, if there are any.
    pub(crate) fn missing_pods(&self) -> Vec<(&'a PodSet, u64)> {
        let job = self.job;
        if job.end.is_some() || !job.makes_pods {
            return Vec::new();
        }
        let mut missing: Vec<_> = self.sets.iter().map(|&set| (set, set.count)).collect();
        // A job that is suspended while it runs will need all its pods again.
        let counts_ended_pods = !job.replaces_ended_pods && !job.is_suspended;
        for existing in self.pods.iter().filter(|pod| counts_ended_pods || !pod.has_ended()) {
            let likeness = |set: &PodSet| {
                let has_role = set.template.workload.role.eq_ignore_ascii_case(&existing.pod.workload.role);
                (has_role, set.request.devices == existing.request.devices)
            };
            let with_room = missing.iter_mut().filter(|(_, count)| *count > 0);
            if let Some((_, count)) = with_room.max_by_key(|(set, _)| likeness(set)) {
                *count -= 1;
            }
        }
        missing.retain(|&(_, count)| count > 0);
        missing
    }
}
