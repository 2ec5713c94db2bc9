//! Gives each job its pods, and finds the pods that it still lacks.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use labelgraft_enrich::Snapshot;

use crate::admission::Admissions;
use crate::claims::Counter;
use crate::{Admission, End, Job, Origin, PodSet, Records, RequestingPod, Stage};

/// The jobs and pods that want GPUs, each in order of their names.
pub(crate) struct Matched<'a> {
    pub jobs: Vec<JobWithPods<'a>>,
    /// The pods of no known job, such as those of a Deployment.
    pub other_pods: Vec<&'a RequestingPod>,
    pub admissions: Admissions<'a>,
}

pub(crate) struct JobWithPods<'a> {
    pub job: &'a Job,
    /// Its Workload under Kueue.
    pub admission: Option<&'a Admission>,
    /// The sets that want GPUs. There is at least one.
    pub sets: Vec<&'a PodSet>,
    pub pods: Vec<&'a RequestingPod>,
}

pub(crate) fn match_pods(cluster: &Snapshot) -> Matched<'_> {
    let counter = Counter::new(cluster);
    let admissions = Admissions::new(cluster);
    let mut jobs = gpu_jobs(cluster, &admissions, &counter);
    let mut places = HashMap::<(&str, &str, &str), usize>::default();
    for (place, &JobWithPods { job, .. }) in jobs.iter().enumerate() {
        places.insert((&job.namespace, &job.pods_of.kind, &job.pods_of.name), place);
    }

    let mut pods: Vec<_> = Records::<RequestingPod>::of(cluster).iter().map(AsRef::as_ref).collect();
    pods.retain(|it| counter.wants_gpus(&it.pod.namespace, &it.request));
    pods.sort_by_key(|it| (&it.pod.namespace, &it.pod.name));
    let mut other_pods = Vec::new();
    for requesting in pods {
        let namespace = &*requesting.pod.namespace;
        match possible_jobs(requesting).find_map(|(kind, name)| places.get(&(namespace, kind, name))) {
            Some(&place) => jobs[place].pods.push(requesting),
            None => other_pods.push(requesting),
        }
    }
    Matched { jobs, other_pods, admissions }
}

/// The kinds and names that a pod's job may have, the likeliest first.
fn possible_jobs(
    RequestingPod { pod, controller, .. }: &RequestingPod,
) -> impl Iterator<Item = (&str, &str)> {
    let controller = controller.as_ref().map(|it| (&*it.kind, &*it.name));
    // A LeaderWorkerSet gives its name to the StatefulSet of its leaders, and each leader's name to its workers'.
    // Its pods can be of another workload, such as an InferenceService.
    let set = controller.filter(|&(kind, _)| kind == "StatefulSet").map(|(_, name)| name);
    let of_workers = set.and_then(|name| name.rsplit_once('-')).filter(|(_, end)| end.parse::<u32>().is_ok());
    let sets = set.into_iter().chain(of_workers.map(|(name, _)| name)).map(|name| ("LeaderWorkerSet", name));
    controller.into_iter().chain([(&*pod.workload.kind, &*pod.workload.name)]).chain(sets)
}

fn gpu_jobs<'a>(
    cluster: &'a Snapshot,
    admissions: &Admissions<'a>,
    counter: &Counter<'a>,
) -> Vec<JobWithPods<'a>> {
    let mut namesakes = BTreeMap::<_, Vec<&Job>>::new();
    let mut wrappers = HashSet::default();
    for job in Records::<Job>::of(cluster) {
        namesakes.entry((&job.namespace, &job.id.kind, &job.id.name)).or_default().push(job);
        wrappers.extend(job.controller.as_ref().map(|it| (&job.namespace, &it.kind, &it.name)));
    }
    for admission in &admissions.in_order {
        let Some(job) = &admission.job else { continue };
        let key = (&job.namespace, &job.id.kind, &job.id.name);
        // What only wraps a job that is read would count that job again.
        if wrappers.contains(&key) && !namesakes.contains_key(&key) {
            continue;
        }
        let known = namesakes.entry(key).or_default();
        // The active Workloads of one server add up. Any other counts only where it is the only one.
        if admission.is_active() || known.iter().all(|it| it.origin != Origin::Workload) {
            known.push(job);
        }
    }

    let gpu_job = |mut namesakes: Vec<&'a Job>| {
        namesakes.sort_by_key(|job| job.origin);
        let job = *namesakes.first()?;
        if matches!(job.origin, Origin::Elsewhere | Origin::DeletedStandIn) {
            return None;
        }
        let sets = gpu_sets(&namesakes, counter)?;
        Some(JobWithPods { job, admission: admissions.of_job(job), sets, pods: Vec::new() })
    };
    namesakes.into_values().filter_map(gpu_job).collect()
}

/// The sets that want GPUs, from those of a job's records that know its size best.
fn gpu_sets<'a>(namesakes: &[&'a Job], counter: &Counter<'a>) -> Option<Vec<&'a PodSet>> {
    [Origin::StandIn, Origin::DeletedStandIn, Origin::Own, Origin::Workload].into_iter().find_map(|origin| {
        let of_origin = namesakes.iter().filter(|job| job.origin == origin);
        let wanting_gpus = |&job: &&'a Job| {
            job.pod_sets.iter().filter(move |set| counter.wants_gpus(&job.namespace, &set.request))
        };
        let sets: Vec<_> = of_origin.flat_map(wanting_gpus).collect();
        (!sets.is_empty()).then_some(sets)
    })
}

impl<'a> JobWithPods<'a> {
    /// How and when it ended, if it has. A job that Kueue has given up is stopped.
    pub(crate) fn end(&self) -> Option<(End, Option<i64>)> {
        match (self.job.end, self.admission.map(|admission| &admission.stage)) {
            (Some(end), _) => Some((end, self.job.ended)),
            (None, Some(&Stage::Deactivated(since))) => Some((End::Stopped, since)),
            _ => None,
        }
    }

    /// Each set with the number of its pods that are still to be made, if there are any.
    pub(crate) fn missing_pods(&self) -> Vec<(&'a PodSet, u64)> {
        let job = self.job;
        if self.end().is_some() || !job.makes_pods {
            return Vec::new();
        }
        let likeness = |set: &PodSet, existing: &RequestingPod| {
            let has_role = set.template.workload.role.eq_ignore_ascii_case(&existing.pod.workload.role);
            (has_role, set.request.devices == existing.request.devices)
        };

        // A job that is suspended while it runs will need all its pods again, but for those that it calls done.
        let counts_ended_pods = !job.replaces_ended_pods && !job.is_suspended;
        let mut ended: Vec<_> = self.sets.iter().map(|&set| (set, 0)).collect();
        for existing in self.pods.iter().filter(|pod| counts_ended_pods && pod.has_ended()) {
            let rank = |(set, count): &&mut (&PodSet, u64)| (likeness(set, existing), *count < set.count);
            if let Some((_, count)) = ended.iter_mut().max_by_key(rank) {
                *count += 1;
            }
        }

        let still_needed =
            |(set, ended): (&'a PodSet, u64)| (set, set.count.saturating_sub(ended.max(set.done)));
        let mut missing: Vec<_> = ended.into_iter().map(still_needed).collect();
        for existing in self.pods.iter().filter(|pod| !pod.has_ended()) {
            let with_room = missing.iter_mut().filter(|(_, count)| *count > 0);
            if let Some((_, count)) = with_room.max_by_key(|(set, _)| likeness(set, existing)) {
                *count -= 1;
            }
        }
        missing.retain(|&(_, count)| count > 0);
        missing
    }
}
