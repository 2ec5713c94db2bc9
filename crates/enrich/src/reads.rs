//! What a config reads of the cluster.

use std::collections::{BTreeMap, BTreeSet};

use strum::VariantArray;

use crate::{Allow, Condition, List, Patterns, Policy, Search, Source, Text, Value};

/// All that a config reads of the cluster, so that the cache can leave out the rest.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    pub(crate) allows: Vec<Copied>,
    /// The keys that sources name, for each [`List`].
    pub(crate) keys: [BTreeMap<Text, KeyRead>; 6],
    /// The most that any label has of a value. Without a policy to say so, nothing is cut.
    pub(crate) served_bytes: Option<usize>,
    node_selector: BTreeSet<Text>,
    /// What is read of the controllers above pods, as if they were pods.
    controllers: Option<Box<Reads>>,
    gpu_resources: Patterns,
    /// Whether the records of the GPU ledger are kept of pods and nodes.
    pub ledger: bool,
    /// Whether the ResourceClaims and ResourceSlices of dynamic resource allocation (DRA) are read.
    pub claims: bool,
    /// Whether jobs and queues are read, and what pods ask for and nodes offer of GPUs.
    pub jobs: bool,
    /// Whether Volcano's PodGroups are read for the queues of their pods, even where jobs are not.
    pub pod_groups: bool,
}

/// Allowlists, with the most keys that a series gets from them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Copied {
    pub allow: Allow,
    pub max_labels: usize,
}

/// What is needed of one key's value, beyond as much of its start as a label can have.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyRead {
    is_whole: bool,
    pub tests: Vec<Test>,
}

/// Something that a config tries on a whole value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Search(Search),
    Match(Patterns),
}

impl Reads {
    /// Adds what a policy's allowlists and rules read, within the policy's limits.
    pub fn add_policy(&mut self, policy: &Policy) {
        self.add_copied(Copied { allow: policy.allow.clone(), max_labels: policy.max_labels });
        self.served_bytes = self.served_bytes.max(Some(policy.max_value_bytes));
        for step in policy.rules.iter().flat_map(|rule| &rule.steps) {
            if let Value::From(source) = &step.value {
                self.add_test(source, step.regex.clone().map(Test::Search));
            }
            step.when.iter().for_each(|condition| self.add_condition(condition));
        }
        if let Some(controllers) = &mut self.controllers {
            controllers.served_bytes = self.served_bytes;
        }
    }

    /// Adds the keys that these allowlists let through. No value of any key is cut after that.
    pub fn add_allow(&mut self, allow: &Allow) {
        self.add_copied(Copied { allow: allow.clone(), max_labels: usize::MAX });
        self.served_bytes = Some(usize::MAX);
    }

    /// Adds what one source reads. The value of a key is kept whole.
    pub fn add_source(&mut self, source: &Source) {
        if let Some(read) = self.add(source) {
            read.is_whole = true;
        }
    }

    /// Adds as much as it takes to tell whether a condition holds.
    pub fn add_condition(&mut self, condition: &Condition) {
        self.add_test(&condition.source, Some(Test::Match(condition.patterns.clone())));
    }

    fn add_copied(&mut self, copied: Copied) {
        if !self.allows.contains(&copied) {
            self.allows.push(copied);
        }
    }

    fn add_test(&mut self, source: &Source, test: Option<Test>) {
        if let (Some(read), Some(test)) = (self.add(source), test)
            && !read.tests.contains(&test)
        {
            read.tests.push(test);
        }
    }

    /// Notes a source. If it is a key, gives what is needed of its value.
    fn add(&mut self, source: &Source) -> Option<&mut KeyRead> {
        match source {
            Source::Key(list, key) => Some(self.key_read(*list, key)),
            Source::OwnerLabel(key) => {
                Some(self.controllers.get_or_insert_default().key_read(List::PodLabels, key))
            }
            Source::OwnerAnnotation(key) => {
                Some(self.controllers.get_or_insert_default().key_read(List::PodAnnotations, key))
            }
            Source::NodeSelector(key) => {
                self.node_selector.insert(key.clone());
                None
            }
            // The other rule adds what it reads, and every record has its fields.
            Source::Label(_) | Source::Field(_) => None,
        }
    }

    fn key_read(&mut self, list: List, key: &Text) -> &mut KeyRead {
        self.keys[list as usize].entry(key.clone()).or_default()
    }

    /// Adds patterns of the resources that count GPUs.
    pub fn add_gpu_resources(&mut self, patterns: impl IntoIterator<Item = impl AsRef<str>>) {
        for pattern in patterns {
            if !self.gpu_resources.inclusions().any(|known| known == pattern.as_ref()) {
                self.gpu_resources.extend([pattern]);
            }
        }
    }

    /// The resources that count GPUs.
    pub fn gpu_resources(&self) -> &Patterns {
        &self.gpu_resources
    }

    /// Whether this key of this map is read.
    pub fn key(&self, list: List, key: &str) -> bool {
        self.keys[list as usize].contains_key(key) || self.allows().any(|allow| allow.allows(list, key))
    }

    /// Whether the key is kept however many others an object has.
    pub(crate) fn is_named(&self, list: List, key: &str) -> bool {
        let names = |Copied { allow, max_labels }: &Copied| {
            let is_listed = allow.patterns(list).is_some_and(|patterns| patterns.names(key));
            allow.allows(list, key) && (is_listed || *max_labels == usize::MAX)
        };
        self.keys[list as usize].contains_key(key) || self.allows.iter().any(names)
    }

    /// Whether the key's value is kept however long it is. Kubernetes holds that of a label to 63 bytes.
    pub(crate) fn is_whole(&self, list: List, key: &str) -> bool {
        matches!(list, List::PodLabels | List::NodeLabels | List::NamespaceLabels)
            || self.served_bytes.is_none_or(|bytes| bytes == usize::MAX)
            || self.keys[list as usize].get(key).is_some_and(|read| read.is_whole)
    }

    fn allows(&self) -> impl Iterator<Item = &Allow> {
        self.allows.iter().map(|copied| &copied.allow)
    }

    /// The keys that are read of a pod's node selector.
    pub fn node_selector_keys(&self) -> impl Iterator<Item = &str> {
        self.node_selector.iter().map(Text::as_str)
    }

    /// What is read of the controllers above pods, if anything is. Their keys are in the lists of pods.
    pub fn controllers(&self) -> Option<&Self> {
        self.controllers.as_deref()
    }

    /// Whether Namespace objects are needed at all.
    pub fn namespaces(&self) -> bool {
        [List::NamespaceLabels, List::NamespaceAnnotations].into_iter().any(|list| {
            !self.keys[list as usize].is_empty() || self.allows().any(|allow| allow.patterns(list).is_some())
        })
    }

    /// Whether a cache that was filled for `self` is sure to have all that `other` reads.
    pub fn covers(&self, other: &Self) -> bool {
        let covers_list = |&list: &List| {
            other.keys[list as usize].iter().all(|(key, wanted)| self.covers_key(list, key, wanted))
                && other.allows.iter().all(|wanted| self.covers_copied(list, wanted))
        };
        List::VARIANTS.iter().all(covers_list)
            && self.served_bytes.is_none_or(|kept| other.served_bytes.unwrap_or(0) <= kept)
            && other
                .controllers()
                .is_none_or(|wanted| self.controllers().is_some_and(|own| own.covers(wanted)))
            && self.node_selector.is_superset(&other.node_selector)
            && (!other.ledger || (self.ledger && self.gpu_resources == other.gpu_resources))
            && (self.claims || !other.claims)
            && (self.pod_groups || !other.pod_groups)
            && (!other.jobs || (self.jobs && self.gpu_resources == other.gpu_resources))
    }

    fn covers_key(&self, list: List, key: &str, wanted: &KeyRead) -> bool {
        let is_tried = |test| self.keys[list as usize].get(key).is_some_and(|read| read.tests.contains(test));
        let has_enough = self.is_whole(list, key) || (!wanted.is_whole && wanted.tests.iter().all(is_tried));
        self.is_named(list, key) && has_enough
    }

    fn covers_copied(&self, list: List, wanted: &Copied) -> bool {
        let Some(patterns) = wanted.allow.patterns(list) else { return true };
        self.allows.iter().any(|kept| {
            kept.max_labels >= wanted.max_labels
                && kept.allow.patterns(list).is_some_and(|kept| kept.covers(patterns))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rule, Step};

    fn reads(pod_labels: &[&str], sources: &[&str]) -> Reads {
        let mut reads = Reads::default();
        let mut allow = Allow::default();
        allow.add(List::PodLabels, pod_labels);
        reads.add_allow(&allow);
        sources.iter().for_each(|source| reads.add_source(&Source::parse(source).unwrap()));
        reads
    }

    #[test]
    fn a_narrower_config_is_covered_and_a_wider_one_is_not() {
        let held = reads(&["a", "b/*", "!b/x"], &["node.labels.pool"]);
        assert!(held.covers(&reads(&["a", "!b/x"], &["pod.labels.b/y", "pod.ip"])));
        assert!(!held.covers(&reads(&["b/*"], &[])));
        assert!(!held.covers(&reads(&[], &["pod.labels.b/x"])));
        assert!(!held.covers(&reads(&[], &["pod.node_selector.pool"])));
        assert!(!held.covers(&Reads { ledger: true, ..Reads::default() }));
    }

    #[test]
    fn a_cache_that_cuts_values_covers_only_what_it_has_tried_on_them() {
        let searching = |source, regex, max_value_bytes| {
            let step = Step { regex: Search::new(regex).ok(), ..Source::parse(source).unwrap().into() };
            let rules = vec![Rule { name: "team".to_owned(), steps: vec![step] }];
            let mut reads = Reads::default();
            reads.add_policy(&Policy { rules, max_value_bytes, ..Policy::default() });
            reads
        };
        let held = searching("pod.annotations.a", "x", 2000);
        assert!(held.covers(&searching("pod.annotations.a", "x", 100)));
        assert!(!held.covers(&searching("pod.annotations.a", "x", 4000)));
        assert!(!held.covers(&searching("pod.annotations.a", "y", 2000)));
        assert!(searching("pod.labels.a", "x", 2000).covers(&searching("pod.labels.a", "y", 2000)));
    }

    #[test]
    fn namespaces_are_needed_only_for_their_keys() {
        assert!(!reads(&["*"], &["namespace.name"]).namespaces());
        assert!(reads(&[], &["namespace.annotations.owner"]).namespaces());
    }
}
