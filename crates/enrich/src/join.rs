//! From what a series says of its objects to the objects themselves.

use labelgraft_exposition::{Places, Sample};

use crate::{Join, Namespace, Node, Pod, Snapshot};

/// What a series says of its objects, as escaped label values. What it does not say is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subject<'a> {
    /// The namespace's name.
    pub namespace: &'a str,
    /// The pod's name.
    pub pod: &'a str,
    /// The pod's UID.
    pub uid: &'a str,
    /// The node's name.
    pub node: &'a str,
    /// The exporter's host name, which is sometimes the name of its node.
    pub host: &'a str,
}

/// The objects that a series was joined to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Objects<'a> {
    /// The pod, where the series names one that is in the cache.
    pub pod: Option<&'a Pod>,
    /// The node, where it is in the cache.
    pub node: Option<&'a Node>,
    /// The namespace, where it is in the cache.
    pub namespace: Option<&'a Namespace>,
    /// The node's name, which may be known even where the node is not in the cache.
    pub node_name: &'a str,
    /// The namespace's name, which may be known even where the namespace is not in the cache.
    pub namespace_name: &'a str,
}

/// How the search for a series' pod ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray, strum::EnumCount)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// The pod was found.
    Joined,
    /// The series names no pod, like that of a free GPU or a node.
    NoPod,
    /// The cache has no pod of that name or UID.
    PodNotFound,
    /// The name and the UID do not belong to the same pod.
    UidMismatch,
    /// The only pod of that name is not on the exporter's node.
    OtherNode,
}

impl Subject<'_> {
    pub(crate) fn find_pod<'s>(
        &self,
        snapshot: &'s Snapshot,
        exporter_node: Option<&str>,
    ) -> Result<&'s Pod, Outcome> {
        let by_name = |node| snapshot.pod_by_name(self.namespace, self.pod, node);
        let missing_or = |outcome| if by_name(None).is_some() { outcome } else { Outcome::PodNotFound };
        let agrees = |said: &str, actual: &str| said.is_empty() || said == actual;
        match (self.uid, self.pod) {
            ("", "") => Err(Outcome::NoPod),
            ("", _) => by_name(exporter_node).ok_or_else(|| missing_or(Outcome::OtherNode)),
            (uid, _) => match snapshot.pod_by_uid(uid) {
                Some(pod) if agrees(self.pod, &pod.name) && agrees(self.namespace, &pod.namespace) => Ok(pod),
                Some(_) => Err(Outcome::UidMismatch),
                None => Err(missing_or(Outcome::UidMismatch)),
            },
        }
    }
}

/// Reads the [`Subject`] out of samples of one shape.
#[derive(Debug, Default)]
pub(crate) struct SubjectReader {
    namespace: Places,
    pod: Places,
    uid: Places,
    node: Places,
    host: Places,
    uid_needs_pod: bool,
    /// How many of a sample's first labels it takes to have all of these.
    pub extent: usize,
}

impl SubjectReader {
    pub(crate) fn new(join: &Join, sample: Sample<'_>) -> Self {
        let [namespace, pod, uid, node] =
            [&join.namespace, &join.pod, &join.uid, &join.node].map(|names| Places::find(sample, names));
        let host = Places::find(sample, join.kind.host_labels);
        let extent =
            [&namespace, &pod, &uid, &node, &host].map(Places::extent).into_iter().fold(0, usize::max);
        Self { namespace, pod, uid, node, host, uid_needs_pod: join.kind.uid_needs_pod, extent }
    }

    #[inline(always)]
    pub(crate) fn read<'a>(&self, sample: Sample<'a>) -> Subject<'a> {
        let pod = self.pod.read(sample);
        Subject {
            namespace: self.namespace.read(sample),
            pod,
            uid: if self.uid_needs_pod && pod.is_empty() { "" } else { self.uid.read(sample) },
            node: self.node.read(sample),
            host: self.host.read(sample),
        }
    }
}
