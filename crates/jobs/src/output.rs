//! Gathers series, with the labels that the config adds.

use std::borrow::Cow;
use std::collections::BTreeMap;

use labelgraft_enrich::{Objects, Pod, Policy, Snapshot, Text};

use crate::Job;
use crate::family::JobFamily;

/// One series of a gauge.
#[derive(Debug)]
pub struct JobSeries {
    family: &'static JobFamily,
    labels: LabelSet,
    value: f64,
}

impl JobSeries {
    /// The name of its family.
    pub fn name(&self) -> &'static str {
        self.family.name
    }

    /// The help text of its family.
    pub fn help(&self) -> &'static str {
        self.family.help
    }

    /// Each label's name with its value, which is not escaped, in order of their names.
    pub fn labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.labels.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Its value.
    pub fn value(&self) -> f64 {
        self.value
    }
}

/// The labels of a series, sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LabelSet(Vec<(Text, Text)>);

impl LabelSet {
    /// Sets a label, in place of any other of its name. An empty value leaves none.
    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        self.0.retain(|(own, _)| own != name);
        if !value.is_empty() {
            self.insert(name, value);
        }
        self
    }

    /// Writes a label as empty where it is missing. Prometheus would otherwise give it the scrape target's.
    pub(crate) fn or_empty(mut self, name: &str) -> Self {
        if !self.0.iter().any(|(own, _)| own == name) {
            self.insert(name, "");
        }
        self
    }

    fn insert(&mut self, name: &str, value: &str) {
        let place = self.0.partition_point(|(own, _)| own.as_str() < name);
        self.0.insert(place, (name.into(), value.into()));
    }

    /// Spells the resource as kube-state-metrics does, so that these series can be matched with its own.
    pub(crate) fn with_resource(self, resource: &str) -> Self {
        self.with("resource", &resource.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    pub(crate) fn with_size(self, resource: &str, devices_per_pod: f64) -> Self {
        // Three tenths would otherwise read 0.30000000000000004.
        let rounded = (devices_per_pod * 1e6).round() / 1e6;
        self.with_resource(resource).with("devices_per_pod", &rounded.to_string())
    }
}

/// The series so far.
pub(crate) struct SeriesSet<'a> {
    cluster: &'a Snapshot,
    policy: &'a Policy,
    values: BTreeMap<(&'static JobFamily, LabelSet), f64>,
}

impl<'a> SeriesSet<'a> {
    pub(crate) fn new(cluster: &'a Snapshot, policy: &'a Policy) -> Self {
        Self { cluster, policy, values: BTreeMap::new() }
    }

    /// The labels of a pod or a template. Controllers seldom pass a job's queue on to its pods, so that is
    /// done here.
    pub(crate) fn labels_of_pod(&self, pod: &Pod, job: Option<&Job>) -> LabelSet {
        let mut pod = Cow::Borrowed(pod);
        if let Some(job) = job
            && pod.workload.queue.is_empty()
            && !job.queue.is_empty()
        {
            pod.to_mut().workload.queue.clone_from(&job.queue);
        }
        let objects = Objects {
            pod: Some(&pod),
            node: self.cluster.node(&pod.node),
            namespace: self.cluster.namespace(&pod.namespace),
            node_name: &pod.node,
            namespace_name: &pod.namespace,
        };
        self.labels_of(&objects).with("namespace", &pod.namespace)
    }

    pub(crate) fn labels_of_node(&self, node_name: &str) -> LabelSet {
        let objects = Objects { node: self.cluster.node(node_name), node_name, ..Objects::default() };
        self.labels_of(&objects).with("node", node_name)
    }

    /// The labels of a series that names no object. Only a rule with a fixed value gives any.
    pub(crate) fn labels_of_cluster(&self) -> LabelSet {
        self.labels_of(&Objects::default())
    }

    fn labels_of(&self, objects: &Objects<'_>) -> LabelSet {
        let grafts = self.policy.grafts(self.cluster, objects).into_iter().filter(|graft| !graft.is_surplus);
        grafts.fold(LabelSet::default(), |labels, graft| labels.with(&graft.name, graft.value))
    }

    pub(crate) fn set(&mut self, family: &'static JobFamily, labels: LabelSet, value: f64) {
        self.values.insert((family, labels), value);
    }

    /// Adds to a series, which starts at 0.
    pub(crate) fn add(&mut self, family: &'static JobFamily, labels: LabelSet, value: f64) {
        *self.values.entry((family, labels)).or_default() += value;
    }

    pub(crate) fn into_series(self) -> Vec<JobSeries> {
        self.values.into_iter().map(|((family, labels), value)| JobSeries { family, labels, value }).collect()
    }
}
