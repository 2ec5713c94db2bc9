//! Chooses the jobs and pods that get series of their own, within the limits of each namespace.
//!
//! A tenant chooses how many objects it has and how long their names are. So their series are weighed before
//! any is made, and a job gets all of its series or none.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use foldhash::HashSet;
use labelgraft_enrich::{LeftOut, NamespaceLimit, Pod, Snapshot};

use crate::brief::is_no_template;
use crate::claims::{Counter, Wanted};
use crate::matching::{JobWithPods, Matched};
use crate::output::{LabelSet, SeriesSet, spell_resource};
use crate::pod::MAX_MESSAGE_BYTES;
use crate::sums::{SumBy, Sums};
use crate::{Job, Offer, Records, RequestingPod, lifecycle};

/// A waiting Job has seven series, so this is room for 10,000. One that was requeued has eight.
const MAX_SERIES: usize = 70_000;
const MAX_TEXT_BYTES: usize = 24 << 20;
/// Each size of pod that waits is tried on every node.
const MAX_SIZES: usize = 256;
/// `nvidia.com/mig-*` fits any number of names. Those that a node offers do not count.
const MAX_RESOURCES: usize = 256;
/// Past this many combinations of owner, node and size, a sum is by the namespace alone.
const MAX_SUMS: usize = 1_000;
/// What a line takes beside its object's labels and its resource: the name, a label or two, and the value.
const BYTES_PER_LINE: usize = 96;

/// What gets its series as a whole, or is summed as a whole.
#[derive(Clone, Copy)]
enum Candidate<'m, 'a> {
    Job(&'m JobWithPods<'a>),
    Pod(&'a RequestingPod),
}

/// One pod of a candidate, or the pods that one of its templates has yet to make.
struct Part<'a> {
    pod: &'a Pod,
    wants: Vec<Wanted<'a>>,
}

/// What some series take.
#[derive(Default)]
struct Weight {
    series: usize,
    text_bytes: usize,
    /// Hashes of the sizes of the pods that wait.
    sizes: HashSet<u64>,
    /// Hashes of the labels and sizes of the pods that wait. Those that agree in these share their series.
    waits: HashSet<u64>,
}

/// What one namespace has taken so far.
struct Room<'r, 'o> {
    output: &'r SeriesSet<'o>,
    offered: &'r HashSet<String>,
    used: Weight,
    resources: HashSet<String>,
    sums: HashSet<u64>,
}

/// Gives the jobs and pods that are to be summed, and counts them in `left_out`.
pub(crate) fn choose<'a>(
    matched: &Matched<'a>,
    cluster: &'a Snapshot,
    output: &SeriesSet<'_>,
    left_out: &mut LeftOut,
) -> Sums {
    let offered = offered_resources(cluster);
    let mut counter = Counter::new(cluster);
    let mut sums = Sums::default();
    for (namespace, candidates) in by_namespace(matched) {
        let mut room = Room::new(output, &offered);
        let mut summed = 0;
        for candidate in candidates {
            let Some(sum_by) = room.place(candidate, &mut counter) else { continue };
            summed += 1;
            match candidate {
                Candidate::Job(with_pods) => sums.jobs.insert(with_pods.job, sum_by),
                Candidate::Pod(requesting) => sums.pods.insert(&raw const *requesting.pod, sum_by),
            };
        }
        if summed > 0 {
            room.resources.extend(offered.iter().cloned());
            sums.named_resources.insert(namespace.into(), room.resources);
            left_out.add(namespace, NamespaceLimit::Jobs, summed);
        }
    }
    sums
}

fn offered_resources(cluster: &Snapshot) -> HashSet<String> {
    let all = Records::<Offer>::of(cluster).iter().flat_map(|offer| &offer.capacity);
    let resources: HashSet<_> = all.map(|(resource, _)| resource).collect();
    resources.into_iter().map(|resource| spell_resource(resource)).collect()
}

/// Each namespace's candidates, in the order in which they are given room.
fn by_namespace<'m, 'a>(matched: &'m Matched<'a>) -> BTreeMap<&'a str, Vec<Candidate<'m, 'a>>> {
    let mut namespaces = BTreeMap::<&str, Vec<_>>::new();
    for with_pods in &matched.jobs {
        namespaces.entry(&with_pods.job.namespace).or_default().push(Candidate::Job(with_pods));
    }
    for &requesting in matched.other_pods.iter().filter(|pod| !pod.has_ended()) {
        namespaces.entry(&requesting.pod.namespace).or_default().push(Candidate::Pod(requesting));
    }
    for candidates in namespaces.values_mut() {
        candidates.sort_by_cached_key(|candidate| candidate.rank());
    }
    namespaces
}

impl<'a> Candidate<'_, 'a> {
    /// First what holds devices, then what has waited longest, then what ended last. So a new object does not
    /// take the series of an older one.
    fn rank(self) -> (u8, i64) {
        if let Self::Job(with_pods) = self
            && let Some((_, ended)) = with_pods.end()
        {
            return (2, -ended.unwrap_or(0));
        }
        let (is_placed, created) = match self {
            Self::Job(JobWithPods { job, pods, .. }) => (pods.iter().any(|pod| pod.is_placed()), job.created),
            Self::Pod(requesting) => (requesting.is_placed(), requesting.created),
        };
        (u8::from(!is_placed), created.unwrap_or(0))
    }

    fn job(self) -> Option<&'a Job> {
        match self {
            Self::Job(with_pods) => Some(with_pods.job),
            Self::Pod(_) => None,
        }
    }

    /// Whether the cache lacks some of its labels.
    fn is_brief(self) -> bool {
        let Self::Job(JobWithPods { job, sets, .. }) = self else { return false };
        job.is_brief || sets.iter().any(|set| is_no_template(&set.template))
    }

    fn parts(self, counter: &mut Counter<'a>) -> Vec<Part<'a>> {
        let mut of_pod = |requesting: &'a RequestingPod| Part {
            pod: &requesting.pod,
            wants: counter.count(&requesting.pod.namespace, &requesting.request, 1),
        };
        let with_pods = match self {
            Self::Job(with_pods) => with_pods,
            Self::Pod(requesting) => return vec![of_pod(requesting)],
        };
        let existing = with_pods.pods.iter().copied().filter(|pod| !pod.has_ended());
        let mut parts: Vec<_> = existing.map(of_pod).collect();
        for (set, count) in with_pods.missing_pods() {
            let wants = counter.count(&with_pods.job.namespace, &set.request, count);
            parts.push(Part { pod: &set.template, wants });
        }
        parts
    }
}

impl<'r, 'o> Room<'r, 'o> {
    fn new(output: &'r SeriesSet<'o>, offered: &'r HashSet<String>) -> Self {
        Self {
            output,
            offered,
            used: Weight::default(),
            resources: HashSet::default(),
            sums: HashSet::default(),
        }
    }

    /// Takes room for a candidate's own series. If there is none, it tells how the candidate is summed.
    fn place<'a>(&mut self, candidate: Candidate<'_, 'a>, counter: &mut Counter<'a>) -> Option<SumBy> {
        let job = candidate.job();
        let parts = candidate.parts(counter);
        let are_named = self.name_resources(&parts);
        if are_named && !candidate.is_brief() && self.used.try_add(self.weigh(candidate, &parts)) {
            return None;
        }

        let mut sums = HashSet::default();
        for Part { pod, wants } in &parts {
            let labels = hash(self.output.labels_of_sum(pod, job, SumBy::Owner));
            sums.extend(wants.iter().map(|want| hash((labels, size_of_pod(want)))));
        }
        sums.retain(|sum| !self.sums.contains(sum));
        if self.sums.len() + sums.len() > MAX_SUMS {
            return Some(SumBy::Namespace);
        }
        self.sums.extend(sums);
        Some(SumBy::Owner)
    }

    /// Whether all their resources keep their names. One that does, does so on every series of the namespace.
    fn name_resources(&mut self, parts: &[Part<'_>]) -> bool {
        let mut are_named = true;
        for want in parts.iter().flat_map(|part| &part.wants) {
            let resource = spell_resource(want.resource);
            if self.offered.contains(&resource) || self.resources.contains(&resource) {
                continue;
            }
            if self.resources.len() < MAX_RESOURCES {
                self.resources.insert(resource);
            } else {
                are_named = false;
            }
        }
        are_named
    }

    /// What a candidate's own series would add.
    fn weigh(&self, candidate: Candidate<'_, '_>, parts: &[Part<'_>]) -> Weight {
        let mut weight = match candidate {
            Candidate::Job(with_pods) if !with_pods.job.is_service() => self.weigh_lifecycle(with_pods),
            _ => Weight::default(),
        };
        for Part { pod, wants } in parts {
            let labels = self.output.labels_of_pod(pod, candidate.job());
            let resources = wants.iter().map(|want| want.resource);
            if !pod.node.is_empty() {
                weight.add_lines(&labels.with("pod", &pod.name), resources);
                continue;
            }
            let sizes: Vec<_> = wants.iter().map(size_of_pod).collect();
            let wait = hash((&labels, &sizes));
            if self.used.waits.contains(&wait) || !weight.waits.insert(wait) {
                continue;
            }
            // Devices and pods for each resource, and then since when and why.
            weight.add_lines(&labels, resources.clone().chain(resources).chain(["", ""]));
            weight.text_bytes += MAX_MESSAGE_BYTES;
            weight.sizes.extend(sizes.into_iter().filter(|size| !self.used.sizes.contains(size)));
        }
        weight
    }

    /// A job's state, its times and its sizes.
    fn weigh_lifecycle(&self, with_pods: &JobWithPods<'_>) -> Weight {
        let JobWithPods { job, sets, .. } = with_pods;
        let labels = self.output.labels_of_pod(&sets[0].template, Some(job));
        let labels = labels.with("job_kind", &job.id.kind).with("job_name", &job.id.name);
        let mut weight = Weight::default();
        weight.add_lines(&labels, lifecycle::times(with_pods).map(|_| "").chain([""]));
        for request in sets.iter().map(|set| &set.request) {
            weight.add_lines(&labels, request.devices.iter().map(|(resource, _)| resource.as_str()));
            weight.add_lines(&labels, request.claims.iter().map(|_| ""));
        }
        weight
    }
}

impl Weight {
    /// Adds a line for each of `resources`. That of a line with no resource is empty.
    fn add_lines<'a>(&mut self, labels: &LabelSet, resources: impl Iterator<Item = &'a str>) {
        let line_bytes = BYTES_PER_LINE + labels.text_bytes();
        for resource in resources {
            self.series += 1;
            self.text_bytes += line_bytes + resource.len();
        }
    }

    /// Adds another, unless the two would pass a limit.
    fn try_add(&mut self, more: Self) -> bool {
        let fits = self.series + more.series <= MAX_SERIES
            && self.text_bytes + more.text_bytes <= MAX_TEXT_BYTES
            && self.sizes.len() + more.sizes.len() <= MAX_SIZES;
        if fits {
            self.series += more.series;
            self.text_bytes += more.text_bytes;
            self.sizes.extend(more.sizes);
            self.waits.extend(more.waits);
        }
        fits
    }
}

fn size_of_pod(want: &Wanted<'_>) -> u64 {
    hash((want.resource, want.devices_per_pod.to_bits()))
}

fn hash(value: impl Hash) -> u64 {
    // With a known seed, a tenant could choose names that collide, and so weigh nothing.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(value)
}
