//! What is kept of a Kubernetes object. A field that the object lacks is empty.

use crate::{GpuUse, Workload};

/// A string that needs no allocation while it is short, as most names and values are.
pub type Text = compact_str::CompactString;

/// A small map, in bytewise order of its keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entries(Box<[(Text, Text)]>);

impl Entries {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|&(candidate, _)| candidate == key).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

impl<K: Into<Text>, V: Into<Text>> FromIterator<(K, V)> for Entries {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs: Vec<(Text, Text)> =
            pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        pairs.sort_unstable();
        pairs.dedup_by(|later, first| later.0 == first.0);
        Self(pairs.into())
    }
}

/// The labels and annotations that the config reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    pub labels: Entries,
    pub annotations: Entries,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pod {
    pub namespace: Text,
    pub name: Text,
    pub uid: Text,
    /// The node that the pod is bound to.
    pub node: Text,
    pub metadata: Metadata,
    /// The node selector, and each key for which the required node affinity allows one value only.
    pub node_selector: Entries,
    pub ip: Text,
    pub phase: Text,
    pub is_ready: bool,
    /// Its deletion has been asked for, and the object is still there.
    pub is_terminating: bool,
    pub priority_class: Text,
    pub scheduler: Text,
    pub service_account: Text,
    pub workload: Workload,
    /// Only on pods that the GPU ledger has to look at.
    pub gpu_use: Option<Box<GpuUse>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub name: Text,
    /// Its first `InternalIP`.
    pub ip: Text,
    pub metadata: Metadata,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Namespace {
    pub name: Text,
    pub metadata: Metadata,
}
