//! The six allowlists, and the label names that their keys get.

use std::borrow::Cow;

use strum::VariantArray;

use crate::{Entries, Objects, Patterns};

/// One of the maps that keys are copied from. It displays as its key under `allow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum List {
    /// The pod's labels.
    PodLabels,
    /// The pod's annotations.
    PodAnnotations,
    /// The node's labels.
    NodeLabels,
    /// The node's annotations.
    NodeAnnotations,
    /// The namespace's labels.
    NamespaceLabels,
    /// The namespace's annotations.
    NamespaceAnnotations,
}

impl List {
    /// What the labels that come from this list start with.
    pub fn label_prefix(self) -> &'static str {
        match self {
            Self::PodLabels => "pod_label_",
            Self::PodAnnotations => "pod_annotation_",
            Self::NodeLabels => "node_label_",
            Self::NodeAnnotations => "node_annotation_",
            Self::NamespaceLabels => "namespace_label_",
            Self::NamespaceAnnotations => "namespace_annotation_",
        }
    }

    pub(crate) fn source_prefix(self) -> &'static str {
        match self {
            Self::PodLabels => "pod.labels.",
            Self::PodAnnotations => "pod.annotations.",
            Self::NodeLabels => "node.labels.",
            Self::NodeAnnotations => "node.annotations.",
            Self::NamespaceLabels => "namespace.labels.",
            Self::NamespaceAnnotations => "namespace.annotations.",
        }
    }

    /// This map of the joined object, where that is in the cache.
    pub fn entries<'a>(self, objects: &Objects<'a>) -> Option<&'a Entries> {
        Some(match self {
            Self::PodLabels => &objects.pod?.metadata.labels,
            Self::PodAnnotations => &objects.pod?.metadata.annotations,
            Self::NodeLabels => &objects.node?.metadata.labels,
            Self::NodeAnnotations => &objects.node?.metadata.annotations,
            Self::NamespaceLabels => &objects.namespace?.metadata.labels,
            Self::NamespaceAnnotations => &objects.namespace?.metadata.annotations,
        })
    }

    /// The label that `key` gives, unless another key has that name first.
    pub fn label_name(self, key: &str) -> String {
        let mut name = String::with_capacity(self.label_prefix().len() + key.len());
        name.push_str(self.label_prefix());
        name.extend(key.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }));
        name
    }

    /// The list whose prefix `label` starts with.
    pub fn owning(label: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|list| label.starts_with(list.label_prefix()))
    }
}

/// The keys that are copied. By default there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allow {
    lists: [Allowed; 6],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Allowed {
    patterns: Patterns,
    /// The keys that are allowed by name, each with its label's name, to save spelling that for every object.
    named: Vec<(String, String)>,
}

impl Allow {
    /// An annotation that no wildcard allows: it holds a copy of the whole object, secrets included.
    pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

    /// Adds patterns to one of the lists.
    pub fn add(&mut self, list: List, entries: impl IntoIterator<Item = impl AsRef<str>>) {
        let Allowed { patterns, named } = &mut self.lists[list as usize];
        patterns.extend(entries);
        let keys = patterns.inclusions().filter(|key| !key.contains('*') && !patterns.excludes(key));
        *named = keys.map(|key| (key.to_owned(), list.label_name(key))).collect();
    }

    /// The label that `key` gives, if it is allowed.
    #[inline]
    pub(crate) fn label_name(&self, list: List, key: &str) -> Option<Cow<'_, str>> {
        match self.lists[list as usize].named.iter().find(|(named, _)| named == key) {
            Some((_, label)) => Some(label.into()),
            None => self.allows(list, key).then(|| list.label_name(key).into()),
        }
    }

    /// Whether `key` is copied from this map.
    pub fn allows(&self, list: List, key: &str) -> bool {
        let patterns = &self.lists[list as usize].patterns;
        let is_listed = if key == Self::LAST_APPLIED { patterns.names(key) } else { patterns.includes(key) };
        is_listed && !patterns.excludes(key)
    }

    /// The list's patterns, unless they can allow nothing.
    pub fn patterns(&self, list: List) -> Option<&Patterns> {
        Some(&self.lists[list as usize].patterns).filter(|patterns| !patterns.includes_nothing())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(entries: &[&str], key: &str) -> bool {
        let mut allow = Allow::default();
        allow.add(List::PodAnnotations, entries);
        assert!(!allow.allows(List::PodLabels, key));
        let is_allowed = allow.allows(List::PodAnnotations, key);
        assert_eq!(allow.label_name(List::PodAnnotations, key).is_some(), is_allowed);
        is_allowed
    }

    #[test]
    fn exclusions_alone_allow_nothing() {
        assert!(!allows(&["!a"], "b"));
        assert!(allows(&["!a", "*"], "b") && !allows(&["!a", "a"], "a"));
    }

    #[test]
    fn the_last_applied_configuration_must_be_named() {
        assert!(!allows(&["*", "kubectl.kubernetes.io/*"], Allow::LAST_APPLIED));
        assert!(allows(&[Allow::LAST_APPLIED], Allow::LAST_APPLIED));
    }
}
