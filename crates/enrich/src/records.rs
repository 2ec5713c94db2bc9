//! What is kept of a Kubernetes object. A field that the object lacks is empty.

use crate::{ControllerRef, Entries, Workload};

/// A string that needs no allocation while it is short, as most names and values are.
pub type Text = compact_str::CompactString;

/// The labels and annotations that the config reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// The labels that are read.
    pub labels: Entries,
    /// The annotations that are read.
    pub annotations: Entries,
}

/// What is kept of a pod.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pod {
    /// The namespace that it is in.
    pub namespace: Text,
    /// Its name, which a later pod may have again.
    pub name: Text,
    /// Its UID.
    pub uid: Text,
    /// The node that the pod is bound to.
    pub node: Text,
    /// Its labels and annotations.
    pub metadata: Metadata,
    /// The node selector, and each key for which the required node affinity allows one value only.
    pub node_selector: Entries,
    /// Its `status.podIP`.
    pub ip: Text,
    /// Its phase, such as `Running`.
    pub phase: Text,
    /// Whether its `Ready` condition is true.
    pub is_ready: bool,
    /// Whether its deletion has been asked for while the object is still there.
    pub is_terminating: bool,
    /// The name of its priority class.
    pub priority_class: Text,
    /// The name of its scheduler.
    pub scheduler: Text,
    /// The name of its service account.
    pub service_account: Text,
    /// The workload that it belongs to.
    pub workload: Workload,
    /// Its controller, where the sources `owner.*` are read.
    pub controller: Option<Box<ControllerRef>>,
}

impl Pod {
    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        let Workload { kind, name, role, queue, pod_group } = &self.workload;
        let texts = [&self.name, &self.uid, &self.node, &self.scheduler, kind, name, role, queue, pod_group];
        let text_bytes: usize = texts.into_iter().map(Text::len).sum();
        let maps = [&self.metadata.labels, &self.metadata.annotations, &self.node_selector];
        let map_bytes: usize = maps.into_iter().map(Entries::memory).sum();
        let controller = |it: &ControllerRef| size_of::<ControllerRef>() + it.name.len() + it.uid.len();
        size_of::<Self>() + text_bytes + map_bytes + self.controller.as_deref().map_or(0, controller)
    }
}

/// What is kept of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// Its name.
    pub name: Text,
    /// Its first `InternalIP`.
    pub ip: Text,
    /// Its labels and annotations.
    pub metadata: Metadata,
}

/// What is kept of a namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Namespace {
    /// Its name.
    pub name: Text,
    /// Its labels and annotations.
    pub metadata: Metadata,
}
