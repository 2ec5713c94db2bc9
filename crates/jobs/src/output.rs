//! Gathers series, with the labels that the config adds.

use std::borrow::Cow;
use std::collections::BTreeMap;

use labelgraft_enrich::{Objects, Pod, Policy, Snapshot, Text};

use crate::Job;
use crate::brief::is_no_template;
use crate::family::JobFamily;
use crate::sums::{SumBy, Sums};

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
        self.labels.pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Its value.
    pub fn value(&self) -> f64 {
        self.value
    }
}

/// The labels of a series, sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LabelSet {
    pairs: Vec<(Text, Text)>,
    /// How its object is summed, where that has no series of its own.
    pub sum_by: Option<SumBy>,
}

impl LabelSet {
    pub(crate) fn is_summed(&self) -> bool {
        self.sum_by.is_some()
    }

    /// The value of a label, or the empty text.
    pub(crate) fn get(&self, name: &str) -> &str {
        self.pairs.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    /// The bytes that they take in a line of the scrape.
    pub(crate) fn text_bytes(&self) -> usize {
        let escapes = |value: &str| value.bytes().filter(|byte| matches!(byte, b'"' | b'\\' | b'\n')).count();
        self.pairs
            .iter()
            .map(|(name, value)| name.len() + value.len() + escapes(value) + r#"="","#.len())
            .sum()
    }

    /// Sets a label, in place of any other of its name. An empty value leaves none.
    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        self.pairs.retain(|(own, _)| own != name);
        if !value.is_empty() {
            self.insert(name, value);
        }
        self
    }

    /// Writes a label as empty where it is missing. Prometheus would otherwise give it the scrape target's.
    pub(crate) fn or_empty(mut self, name: &str) -> Self {
        if !self.pairs.iter().any(|(own, _)| own == name) {
            self.insert(name, "");
        }
        self
    }

    fn insert(&mut self, name: &str, value: &str) {
        let place = self.pairs.partition_point(|(own, _)| own.as_str() < name);
        self.pairs.insert(place, (name.into(), value.into()));
    }

    pub(crate) fn with_resource(self, resource: &str) -> Self {
        self.with("resource", &spell_resource(resource))
    }

    pub(crate) fn with_size(self, resource: &str, devices_per_pod: f64) -> Self {
        // Three tenths would otherwise read 0.30000000000000004.
        let rounded = (devices_per_pod * 1e6).round() / 1e6;
        self.with_resource(resource).with("devices_per_pod", &rounded.to_string())
    }
}

/// Spells a resource as kube-state-metrics does, so that these series can be matched with its own.
pub fn spell_resource(resource: &str) -> String {
    resource.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// The series so far.
pub(crate) struct SeriesSet<'a> {
    cluster: &'a Snapshot,
    policy: &'a Policy,
    values: BTreeMap<(&'static JobFamily, LabelSet), f64>,
    /// The jobs and pods whose series are summed as they come.
    pub sums: Sums,
}

impl<'a> SeriesSet<'a> {
    pub(crate) fn new(cluster: &'a Snapshot, policy: &'a Policy) -> Self {
        Self { cluster, policy, values: BTreeMap::new(), sums: Sums::default() }
    }

    /// The labels of a pod or a template, or those of the sum that it goes into.
    pub(crate) fn labels_of_pod(&self, pod: &Pod, job: Option<&Job>) -> LabelSet {
        match self.sums.of(pod, job) {
            Some(sum_by) => self.labels_of_sum(pod, job, sum_by),
            None => self.own_labels(pod, job),
        }
    }

    /// A sum has the labels that its namespace and its node give, and perhaps those of its owner.
    pub(crate) fn labels_of_sum(&self, pod: &Pod, job: Option<&Job>, sum_by: SumBy) -> LabelSet {
        let namespace_name = job.map_or(&pod.namespace, |job| &job.namespace);
        let node = self.cluster.node(&pod.node);
        // A tenant can bind its pods to any number of nodes that do not exist.
        let node_name = if node.is_some() || pod.node.is_empty() { &pod.node } else { "unknown" };
        let namespace = self.cluster.namespace(namespace_name);
        let objects = Objects { pod: None, node, namespace, node_name, namespace_name };
        let mut labels = self.labels_of(&objects).with("namespace", namespace_name);
        labels.sum_by = Some(sum_by);
        match (sum_by, job) {
            (SumBy::Namespace, _) => labels,
            // Its template is gone, so the rules would take it to name no owner.
            (SumBy::Owner, Some(job)) if job.is_brief || is_no_template(pod) => {
                labels.with("queue", &job.queue)
            }
            (SumBy::Owner, _) => {
                let own = self.own_labels(pod, job);
                SumBy::OWNER_LABELS.iter().fold(labels, |labels, name| labels.with(name, own.get(name)))
            }
        }
    }

    /// Controllers seldom pass a job's queue on to its pods, so that is done here.
    fn own_labels(&self, pod: &Pod, job: Option<&Job>) -> LabelSet {
        let queue = self.cluster.queue_from_pod_group(pod).or(job.map(|job| &job.queue));
        let mut pod = Cow::Borrowed(pod);
        if let Some(queue) = queue
            && pod.workload.queue.is_empty()
            && !queue.is_empty()
        {
            pod.to_mut().workload.queue.clone_from(queue);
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
        if let Some(series) = self.series(family, labels) {
            *series = value;
        }
    }

    /// Adds to a series, which starts at 0.
    pub(crate) fn add(&mut self, family: &'static JobFamily, labels: LabelSet, value: f64) {
        if let Some(series) = self.series(family, labels) {
            *series += value;
        }
    }

    /// The value of a series, or of the sum that takes its place. `None` where it is left out.
    fn series(&mut self, family: &'static JobFamily, labels: LabelSet) -> Option<&mut f64> {
        let mut labels = self.sums.served_labels(family, labels)?;
        labels.pairs.shrink_to_fit();
        Some(self.values.entry((family, labels)).or_default())
    }

    pub(crate) fn into_series(self) -> Vec<JobSeries> {
        self.values.into_iter().map(|((family, labels), value)| JobSeries { family, labels, value }).collect()
    }
}
