//! The kinds of exporter, and the table of how each one behaves.

/// A kind of exporter. It displays as its name in a config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// NVIDIA's dcgm-exporter.
    Dcgm,
    /// kube-state-metrics, whole or one shard of it.
    KubeStateMetrics,
    /// The cAdvisor that is built into the kubelet.
    Cadvisor,
    /// Kepler, which estimates the power that pods draw.
    Kepler,
    /// Any other exporter whose series have `namespace` and `pod`, or `node`.
    Generic,
}

/// The label names and habits of one kind of exporter. In a list of labels, the first with a value counts.
pub(crate) struct Exporter {
    namespace_labels: &'static [&'static str],
    pod_labels: &'static [&'static str],
    uid_labels: &'static [&'static str],
    node_labels: &'static [&'static str],
    /// The labels with the exporter's host name, which is sometimes the name of its node.
    pub host_labels: &'static [&'static str],
    /// Where this is set, an enriched series always has `namespace`, `pod` and `container`, and these are
    /// the older names of `container`. Prometheus gives a series with no `pod` that of the scrape target.
    pub fills_owner_labels: Option<&'static [&'static str]>,
    /// It gives the UID label to other objects too, so that label counts only beside a pod's name.
    pub uid_needs_pod: bool,
    copies_pod_labels: bool,
    runs_on_each_node: bool,
    reports_whole_cluster: bool,
    reports_gpus: bool,
    default_port: Option<u16>,
    filter_parameters: &'static [&'static str],
}

const GENERIC: Exporter = Exporter {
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
    reports_gpus: false,
    default_port: None,
    filter_parameters: &[],
};

const DCGM: Exporter = Exporter {
    namespace_labels: &["namespace", "pod_namespace"],
    pod_labels: &["pod", "pod_name"],
    uid_labels: &["pod_uid"],
    node_labels: &[],
    host_labels: &["Hostname", "hostname"],
    fills_owner_labels: Some(&["container_name"]),
    copies_pod_labels: true,
    runs_on_each_node: true,
    reports_gpus: true,
    default_port: Some(9400),
    ..GENERIC
};

const KUBE_STATE_METRICS: Exporter = Exporter {
    uid_labels: &["uid"],
    uid_needs_pod: true,
    reports_whole_cluster: true,
    default_port: Some(8080),
    filter_parameters: &["resources", "exclude_resources"],
    ..GENERIC
};

const CADVISOR: Exporter = Exporter { node_labels: &[], runs_on_each_node: true, ..GENERIC };

const KEPLER: Exporter = Exporter {
    namespace_labels: &["pod_namespace", "container_namespace"],
    pod_labels: &["pod_name"],
    uid_labels: &["pod_id"],
    node_labels: &["node_name"],
    runs_on_each_node: true,
    ..GENERIC
};

impl Kind {
    #[inline]
    pub(crate) fn exporter(self) -> &'static Exporter {
        match self {
            Self::Dcgm => &DCGM,
            Self::KubeStateMetrics => &KUBE_STATE_METRICS,
            Self::Cadvisor => &CADVISOR,
            Self::Kepler => &KEPLER,
            Self::Generic => &GENERIC,
        }
    }

    /// Whether each instance speaks of the node that it runs on, and of no other.
    pub fn runs_on_each_node(self) -> bool {
        self.exporter().runs_on_each_node
    }

    /// Whether one instance speaks of the pods of every node, unless it is told otherwise.
    pub fn reports_whole_cluster(self) -> bool {
        self.exporter().reports_whole_cluster
    }

    /// Whether it can copy a pod's labels onto a series under any name, so that a tenant could pose as
    /// another team. Such a label never passes for one of the proxy's.
    #[inline]
    pub fn copies_pod_labels(self) -> bool {
        self.exporter().copies_pod_labels
    }

    /// Whether the GPU ledger can be made from its series.
    pub fn reports_gpus(self) -> bool {
        self.exporter().reports_gpus
    }

    /// The port that it listens on unless it is told otherwise.
    pub fn default_port(self) -> Option<u16> {
        self.exporter().default_port
    }

    /// The query parameters with which a scraper can ask it for a part of its series.
    pub fn filter_parameters(self) -> &'static [&'static str] {
        self.exporter().filter_parameters
    }
}

/// The labels that name a series' objects. In each list the first that has a value counts.
#[derive(Clone, Debug)]
pub struct Join {
    /// The kind of exporter, whose other habits apply whatever the lists say.
    pub kind: Kind,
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
    pub fn of(kind: Kind) -> Self {
        let exporter = kind.exporter();
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Self {
            kind,
            namespace: owned(exporter.namespace_labels),
            pod: owned(exporter.pod_labels),
            uid: owned(exporter.uid_labels),
            node: owned(exporter.node_labels),
        }
    }

    /// Whether `label` is in any of the lists.
    pub fn uses(&self, label: &str) -> bool {
        [&self.namespace, &self.pod, &self.uid, &self.node].into_iter().flatten().any(|name| name == label)
    }
}
