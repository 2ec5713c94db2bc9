//! What a config reads of the cluster.

use std::collections::BTreeSet;

use strum::VariantArray;

use crate::{Allow, List, Policy, Source, Step, Text};

/// All that a config reads of the cluster, so that the cache can leave out the rest.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    allows: Vec<Allow>,
    keys: [BTreeSet<Text>; 6],
    node_selector: BTreeSet<Text>,
    claims: bool,
    /// Whether [`Pod::gpu_use`](crate::Pod::gpu_use) is read.
    pub gpu_use: bool,
}

impl Reads {
    /// Adds what a policy's allowlists and rules read.
    pub fn add_policy(&mut self, policy: &Policy) {
        self.add_allow(&policy.allow);
        for source in policy.rules.iter().flat_map(|rule| &rule.steps).flat_map(Step::sources) {
            self.add_source(source);
        }
    }

    /// Adds the keys that these allowlists let through.
    pub fn add_allow(&mut self, allow: &Allow) {
        if !self.allows.contains(allow) {
            self.allows.push(allow.clone());
        }
    }

    /// Adds what one source reads.
    pub fn add_source(&mut self, source: &Source) {
        match source {
            Source::Key(list, key) => {
                self.keys[*list as usize].insert(key.clone());
            }
            Source::NodeSelector(key) => {
                self.node_selector.insert(key.clone());
            }
            // Every record has its fields.
            Source::Field(_) => {}
        }
    }

    /// Adds the ResourceClaims and ResourceSlices of dynamic resource allocation (DRA).
    pub fn add_claims(&mut self) {
        self.claims = true;
    }

    /// Whether ResourceClaims and ResourceSlices are read.
    pub fn claims(&self) -> bool {
        self.claims
    }

    /// Whether this key of this map is read.
    pub fn key(&self, list: List, key: &str) -> bool {
        self.keys[list as usize].contains(key) || self.allows.iter().any(|allow| allow.allows(list, key))
    }

    /// The keys that are read of a pod's node selector.
    pub fn node_selector_keys(&self) -> impl Iterator<Item = &str> {
        self.node_selector.iter().map(Text::as_str)
    }

    /// Whether Namespace objects are needed at all.
    pub fn namespaces(&self) -> bool {
        [List::NamespaceLabels, List::NamespaceAnnotations].into_iter().any(|list| {
            !self.keys[list as usize].is_empty()
                || self.allows.iter().any(|allow| allow.patterns(list).is_some())
        })
    }

    /// Whether a cache that was filled for `self` is sure to have all that `other` reads.
    pub fn covers(&self, other: &Self) -> bool {
        let covers_list = |&list: &List| {
            let mut wanted = other.allows.iter().filter_map(|allow| allow.patterns(list));
            let kept = || self.allows.iter().filter_map(|allow| allow.patterns(list));
            other.keys[list as usize].iter().all(|key| self.key(list, key))
                && wanted.all(|wanted| kept().any(|kept| kept.covers(wanted)))
        };
        List::VARIANTS.iter().all(covers_list)
            && self.node_selector.is_superset(&other.node_selector)
            && (self.gpu_use || !other.gpu_use)
            && (self.claims || !other.claims)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert!(!held.covers(&Reads { gpu_use: true, ..Reads::default() }));
    }

    #[test]
    fn namespaces_are_needed_only_for_their_keys() {
        assert!(!reads(&["*"], &["namespace.name"]).namespaces());
        assert!(reads(&[], &["namespace.annotations.owner"]).namespaces());
    }
}
