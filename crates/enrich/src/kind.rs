//! The exporters that labelgraft knows, and the labels by which their series name objects.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Dcgm,
    KubeStateMetrics,
    Cadvisor,
    Kepler,
    Generic,
}

impl Kind {
    /// Whether each instance speaks of the node that it runs on, and of no other.
    pub fn runs_on_each_node(self) -> bool {
        matches!(self, Self::Dcgm | Self::Cadvisor | Self::Kepler)
    }
}

/// The labels that name a series' objects. In each list the first that has a value counts.
#[derive(Clone, Debug)]
pub struct Join {
    pub kind: Kind,
    pub namespace: Vec<String>,
    pub pod: Vec<String>,
    pub uid: Vec<String>,
    pub node: Vec<String>,
}

impl Join {
    pub fn of(kind: Kind) -> Self {
        let lists: [&[&str]; 4] = match kind {
            Kind::Dcgm => [&["namespace", "pod_namespace"], &["pod", "pod_name"], &["pod_uid"], &[]],
            Kind::KubeStateMetrics => [&["namespace"], &["pod"], &["uid"], &["node"]],
            Kind::Cadvisor => [&["namespace"], &["pod"], &[], &[]],
            Kind::Kepler => {
                [&["pod_namespace", "container_namespace"], &["pod_name"], &["pod_id"], &["node_name"]]
            }
            Kind::Generic => [&["namespace"], &["pod"], &[], &["node"]],
        };
        let [namespace, pod, uid, node] =
            lists.map(|names| names.iter().map(|&name| name.to_owned()).collect());
        Self { kind, namespace, pod, uid, node }
    }

    pub fn uses(&self, label: &str) -> bool {
        [&self.namespace, &self.pod, &self.uid, &self.node].into_iter().flatten().any(|name| name == label)
    }
}
