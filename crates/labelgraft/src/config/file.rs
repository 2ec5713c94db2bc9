//! The config file as it is written. The comments on these fields are the descriptions in its JSON Schema.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use labelgraft_aggregate::Op;
use labelgraft_enrich::{ExporterKind, Source};
use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;

use super::regexes::RegexText;
use super::scalars::{LabelName, Listen, MetricName, Scheme, Size, Watched, Watts, Word};
use super::selector::Selector;
use crate::yaml::{Many, Scalar, TextOr};

type One<T> = Option<Scalar<T>>;
type Several<T> = Option<Many<Scalar<T>>>;
pub(super) type Conditions = IndexMap<String, Many<Scalar<String>>>;
pub(super) type Rules = IndexMap<String, Option<Many<TextOr<Source, Step>>>>;

/// The config of labelgraft. `${NAME}` in a value is an environment variable, and a relative path
/// starts at this file's folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "labelgraft")]
pub(super) struct File {
    /// The address to serve on. Default: :9401, which is IPv4 and IPv6.
    pub listen: One<Listen>,
    /// TLS and basic auth, in the format of the Prometheus exporter toolkit.
    pub web_config_file: One<PathBuf>,
    pub kubernetes: Option<Kubernetes>,
    /// Patterns of more resources that count GPUs, such as nvidia.com/a100. Default: none.
    pub gpu_resources: Several<String>,
    /// Labels for every series that is served, the proxy's own included. Default: none.
    pub constant_labels: Option<IndexMap<String, Scalar<String>>>,
    pub allow: Option<Allow>,
    /// Rules, by the name of their label. The first step that gives a value wins; null switches a rule off.
    pub labels: Option<Rules>,
    /// The exporters, each served at /metrics/NAME.
    pub upstreams: IndexMap<String, Upstream>,
    pub limits: Option<Limits>,
}

/// Where pods, nodes and namespaces come from.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Kubernetes {
    /// Keep this node and its pods only. Default: the whole cluster.
    pub node: One<Word>,
    /// The file that names the API server. Default: $KUBECONFIG, ~/.kube/config, then the pod's service account.
    pub kubeconfig: One<PathBuf>,
    /// Files of `kubectl get -o yaml` or `-o json` output, to use in place of an API server.
    pub objects: Several<PathBuf>,
    /// More kinds to read. `claims` is the ResourceClaims and ResourceSlices of DRA. `jobs` is jobs and
    /// queues, which are served with an upstream of kind kube-state-metrics. Default: none.
    pub watch: Several<Watched>,
    /// How long a deleted object still joins. Default: 2m.
    pub deleted_grace: One<Duration>,
}

/// Patterns of the keys to copy: `*` is any run of characters, and a leading `!` excludes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Allow {
    /// Counts for all six lists. Default: none.
    pub everywhere: Several<String>,
    /// Keys of the pod's labels. Default: none.
    pub pod_labels: Several<String>,
    /// Keys of the pod's annotations. Default: none.
    pub pod_annotations: Several<String>,
    /// Keys of the node's labels. Default: none.
    pub node_labels: Several<String>,
    /// Keys of the node's annotations. Default: none.
    pub node_annotations: Several<String>,
    /// Keys of the namespace's labels. Default: none.
    pub namespace_labels: Several<String>,
    /// Keys of the namespace's annotations. Default: none.
    pub namespace_annotations: Several<String>,
}

impl Allow {
    /// Each list with its key.
    pub(super) fn lists(&self) -> [(&'static str, Option<&Many<Scalar<String>>>); 7] {
        [
            ("everywhere", self.everywhere.as_ref()),
            ("pod_labels", self.pod_labels.as_ref()),
            ("pod_annotations", self.pod_annotations.as_ref()),
            ("node_labels", self.node_labels.as_ref()),
            ("node_annotations", self.node_annotations.as_ref()),
            ("namespace_labels", self.namespace_labels.as_ref()),
            ("namespace_annotations", self.namespace_annotations.as_ref()),
        ]
    }
}

/// One way for a rule to get its value. It has either `from` or `value`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    /// A source, such as pod.labels.team.
    pub from: One<Source>,
    /// A fixed value.
    pub value: One<String>,
    /// Searched in the value. The result is its first group, or the whole match.
    pub regex: One<RegexText>,
    /// Each value that is accepted, after `regex`, with the one to give instead. Any other gives nothing.
    pub map: Option<IndexMap<String, Scalar<String>>>,
    /// Sources, each with the patterns that it must match.
    pub when: Option<Conditions>,
}

/// An exporter, or several instances of one. It has either `url` or `discover`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Upstream {
    /// Decides which labels name a series' pod and node.
    pub kind: Scalar<&'static ExporterKind>,
    /// The exporter's address. Several are merged into one scrape.
    pub url: Several<Url>,
    pub discover: Option<Discover>,
    /// The exporter's node. Default: kubernetes.node.
    pub node: One<Word>,
    /// Put before each of the exporter's metric names. Default: none.
    pub prefix: One<String>,
    /// How long a scrape may take. Default: 60s. The scraper's own deadline shortens it.
    pub timeout: One<Duration>,
    /// Patterns of the families to serve. Default: all.
    pub keep: Several<String>,
    /// Patterns of the families that get labels. Default: all that are kept.
    pub enrich: Several<String>,
    /// The exporter's labels to remove, after the join. Default: none.
    pub drop_labels: Several<LabelName>,
    /// Added to the top-level lists.
    pub allow: Option<Allow>,
    /// Overrides the top-level rules, name by name.
    pub labels: Option<Rules>,
    pub join: Option<Join>,
    /// Gauges to compute in each scrape, by name.
    pub rollups: Option<IndexMap<String, Rollup>>,
    /// The GPU ledger, which is on for the kinds dcgm and amd unless this is false.
    pub ledger: Option<TextOr<bool, Ledger>>,
    pub authorization: Option<Authorization>,
    pub basic_auth: Option<BasicAuth>,
    pub tls_config: Option<TlsConfig>,
}

/// Takes the running pods that match as targets.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Discover {
    /// The namespace of the exporter's pods.
    pub namespace: Scalar<Word>,
    /// A label selector, as for `kubectl -l`. Default: every pod of the namespace.
    pub selector: One<Selector>,
    /// The port to scrape. Default: 9400 for dcgm, 5000 for amd and 8080 for kube-state-metrics.
    pub port: One<NonZeroU16>,
    /// The path to scrape. Default: /metrics.
    pub path: One<Word>,
    /// Default: http.
    pub scheme: One<Scheme>,
}

/// The labels that name a series' objects, in place of the kind's own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Join {
    /// The label that has the namespace's name. Default: the kind's.
    pub namespace: One<LabelName>,
    /// The label that has the pod's name. Default: the kind's.
    pub pod: One<LabelName>,
    /// The label that has the pod's uid. Default: the kind's.
    pub uid: One<LabelName>,
    /// The label that has the node's name. Default: the kind's.
    pub node: One<LabelName>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rollup {
    /// The family to read, by the exporter's name.
    pub of: Scalar<MetricName>,
    /// Labels or sources, each with the patterns that it must match.
    pub r#where: Option<Conditions>,
    /// The labels to group by.
    pub by: Several<LabelName>,
    /// How the values of a group are combined. Default: sum.
    pub op: One<Op>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ledger {
    /// By the exporter's modelName.
    pub models: Option<IndexMap<String, Model>>,
    /// Where KAI or Run:ai makes its reservation pods. Default: kai-resource-reservation and runai-reservation.
    pub reservation_namespaces: Several<Word>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    /// The compute slices of a whole card, which for AMD are its partitions in mode cpx. Default: 7, or 4 for the
    /// A30 and RTX PRO 6000, and for AMD 8, or 6 for the MI300A.
    pub mig_slices: One<NonZeroU32>,
    /// What an idle card draws. That much is split by share, and the rest by activity.
    pub idle_watts: One<Watts>,
}

/// An Authorization header. It has either `credentials` or `credentials_file`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Authorization {
    /// The header's first word. Default: Bearer.
    pub r#type: One<Word>,
    /// The rest of the header, such as a token.
    pub credentials: One<String>,
    /// A file that has the secret. It is read again as it changes.
    pub credentials_file: One<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BasicAuth {
    /// The name to log in with.
    pub username: Scalar<String>,
    /// The password, unless `password_file` has it.
    pub password: One<String>,
    /// A file that has the secret. It is read again as it changes.
    pub password_file: One<PathBuf>,
}

/// As in a Prometheus scrape config. The files are read again as they change.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TlsConfig {
    /// The authorities to trust, in PEM. Default: the system's certificate authorities.
    pub ca_file: One<PathBuf>,
    /// A client certificate, in PEM.
    pub cert_file: One<PathBuf>,
    /// The private key of `cert_file`, in PEM.
    pub key_file: One<PathBuf>,
    /// The name that the exporter's certificate must have. Default: the URL's host.
    pub server_name: One<Word>,
    /// Accept any certificate from the exporter. Default: false.
    pub insecure_skip_verify: One<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Limits {
    /// An added value is cut here. Default: 1024.
    pub label_value_bytes: One<Size>,
    /// The most labels that are added to a series. Default: 32.
    pub added_labels: One<NonZeroU32>,
    /// A longer line is dropped. Default: 1MiB.
    pub line_bytes: One<Size>,
    /// For each target, after decompression. Default: 4GiB.
    pub body_bytes: One<Size>,
    /// What one scrape may hold while it merges. Default: 1GiB.
    pub merge_bytes: One<Size>,
    /// What all scrapes together may hold, joins, ledgers and buffers included. Default: merge_bytes and 32MiB more.
    pub total_scrape_bytes: One<Size>,
    /// For each rollup. Default: 100000.
    pub rollup_groups: One<NonZeroU32>,
    /// Further scrapes wait for their turn. Default: 8.
    pub concurrent_scrapes: One<NonZeroU32>,
}
