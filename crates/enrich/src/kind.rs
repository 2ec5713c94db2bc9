//! The kinds of exporter, as a table of how each one behaves.

use std::fmt;

/// The label names and habits of one kind of exporter. In a list of labels, the first with a value counts.
/// It displays as its name.
#[derive(Debug)]
pub struct ExporterKind {
    /// Its name in a config.
    pub name: &'static str,
    /// The labels that name the namespace.
    pub namespace_labels: &'static [&'static str],
    /// The labels that name the pod.
    pub pod_labels: &'static [&'static str],
    /// The labels that give the pod's UID.
    pub uid_labels: &'static [&'static str],
    /// The labels that name the node.
    pub node_labels: &'static [&'static str],
    /// The labels with the exporter's host name, which is sometimes the name of its node.
    pub host_labels: &'static [&'static str],
    /// Where this is set, an enriched series always has `namespace`, `pod` and `container`, and these are
    /// the older names of `container`. Prometheus gives a series with no `pod` that of the scrape target.
    pub fills_owner_labels: Option<&'static [&'static str]>,
    /// It gives the UID label to other objects too, so that label counts only beside a pod's name.
    pub uid_needs_pod: bool,
    /// Whether it can copy a pod's labels onto a series under any name, so that a tenant could pose as
    /// another team. Such a label never passes for one of the proxy's.
    pub copies_pod_labels: bool,
    /// Whether each instance speaks of the node that it runs on, and of no other.
    pub runs_on_each_node: bool,
    /// Whether one instance speaks of the pods of every node, unless it is told otherwise.
    pub reports_whole_cluster: bool,
    /// The port that it listens on unless it is told otherwise.
    pub default_port: Option<u16>,
    /// The query parameters with which a scraper can ask it for a part of its series.
    pub filter_parameters: &'static [&'static str],
}

impl ExporterKind {
    /// Every kind that a config can name, but for the exporters of GPUs. The ledger's vendors have those.
    pub const OTHERS: &[&Self] = &[Self::KUBE_STATE_METRICS, Self::CADVISOR, Self::KEPLER, Self::GENERIC];

    /// Any exporter whose series have `namespace` and `pod`, or `node`.
    pub const GENERIC: &Self = &Self {
        name: "generic",
        namespace_labels: &["namespace"],
        pod_labels: &["pod"],
        uid_labels: &[],
        node_labels: &["node"],
        host_labels: &[],
        fills_owner_labels: None,
        uid_needs_pod: false,
        copies_pod_labels: false,
        runs_on_each_node: false,
        reports_whole_cluster: false,
        default_port: None,
        filter_parameters: &[],
    };

    /// kube-state-metrics, whole or one shard of it.
    pub const KUBE_STATE_METRICS: &Self = &Self {
        name: "kube-state-metrics",
        uid_labels: &["uid"],
        uid_needs_pod: true,
        reports_whole_cluster: true,
        default_port: Some(8080),
        filter_parameters: &["resources", "exclude_resources"],
        ..*Self::GENERIC
    };

    /// The cAdvisor that is built into the kubelet.
    const CADVISOR: &Self =
        &Self { name: "cadvisor", node_labels: &[], runs_on_each_node: true, ..*Self::GENERIC };

    /// Kepler, which estimates the power that pods draw.
    const KEPLER: &Self = &Self {
        name: "kepler",
        namespace_labels: &["pod_namespace", "container_namespace"],
        pod_labels: &["pod_name"],
        uid_labels: &["pod_id"],
        node_labels: &["node_name"],
        runs_on_each_node: true,
        ..*Self::GENERIC
    };
}

impl fmt::Display for ExporterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The labels that name a series' objects. In each list the first that has a value counts.
#[derive(Clone, Debug)]
pub struct Join {
    /// The kind of exporter, whose other habits apply whatever the lists say.
    pub kind: &'static ExporterKind,
    /// The labels that name the namespace.
    pub namespace: Vec<String>,
    /// The labels that name the pod.
    pub pod: Vec<String>,
    /// The labels that give the pod's UID.
    pub uid: Vec<String>,
    /// The labels that name the node.
    pub node: Vec<String>,
}

impl Join {
    /// The labels that this kind of exporter uses.
    pub fn of(kind: &'static ExporterKind) -> Self {
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Self {
            kind,
            namespace: owned(kind.namespace_labels),
            pod: owned(kind.pod_labels),
            uid: owned(kind.uid_labels),
            node: owned(kind.node_labels),
        }
    }

    /// Whether `label` is in any of the lists.
    pub fn uses(&self, label: &str) -> bool {
        [&self.namespace, &self.pod, &self.uid, &self.node].into_iter().flatten().any(|name| name == label)
    }
}
