//! What the inventory needs to know of a kind of object.

use std::time::Duration;

use labelgraft_enrich::{Liveness, Reads, Snapshot, Text};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::wire::{Meta, or_default};

/// A kind of Kubernetes object: where it is served, what is decoded and kept of it, and how it is looked up.
pub(crate) trait Kind: Sized + 'static {
    const RESOURCE: ApiResource;
    const ON_NODE: OnNode<Self>;

    /// The fields of `spec` that are decoded.
    type Spec: DeserializeOwned + Default + Send + Sync;
    /// The fields of `status` that are decoded.
    type Status: DeserializeOwned + Default + Send + Sync;
    /// What is kept. It must be cheap to clone, since each snapshot has a clone.
    type Record: Clone + PartialEq + Send + Sync;

    /// Whether the config needs this kind at all.
    fn is_read(reads: &Reads) -> bool;

    /// Keeps of an object only what is read.
    fn record(object: Object<Self>, reads: &Reads) -> Self::Record;

    /// A record takes the place of an earlier one with the same key.
    fn key(record: &Self::Record) -> Text;

    /// Whether the record is worth keeping. The cache has no trace of an object whose record is not.
    fn is_kept(_record: &Self::Record) -> bool {
        true
    }

    /// About how many bytes of memory a record takes.
    fn memory(record: &Self::Record) -> usize;

    /// What is kept in a record's place when its namespace's allowance is used up. `None` where nothing
    /// could be left out.
    fn brief(_record: &Self::Record) -> Option<Self::Record> {
        None
    }

    /// The namespace of a record. A kind that does not tell has no [`Kind::brief`], and its deleted records
    /// all share one room.
    fn namespace(_record: &Self::Record) -> &str {
        ""
    }

    /// Puts the index of all the records into a snapshot.
    fn index(records: Vec<(Self::Record, Liveness)>, snapshot: &mut Snapshot);

    /// The objects of another kind that a record names. That kind is [`OnNode::ByName`].
    fn references(_record: &Self::Record, _to: &ApiResource) -> Vec<Reference> {
        Vec::new()
    }

    /// Is told when a proxy on one node has listed no object of this kind. For most kinds that is normal.
    fn none_on_node(_node: &str) {}
}

/// The records of the objects that still exist.
pub(crate) fn live<R>(records: Vec<(R, Liveness)>) -> impl Iterator<Item = R> {
    records
        .into_iter()
        .filter(|(_, liveness)| matches!(liveness, Liveness::Live(_)))
        .map(|(record, _)| record)
}

/// An object of one kind, as it is decoded.
#[derive(Deserialize)]
#[serde(bound = "")]
pub(crate) struct Object<K: Kind> {
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Meta,
    #[serde(default, deserialize_with = "or_default")]
    pub spec: K::Spec,
    #[serde(default, deserialize_with = "or_default")]
    pub status: K::Status,
}

/// Where the API server serves a kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ApiResource {
    /// The API group, which is empty for the core one.
    pub group: &'static str,
    /// The versions that the wire types can decode, best first.
    pub versions: &'static [&'static str],
    pub kind: &'static str,
    /// The name in paths and in RBAC rules.
    pub plural: &'static str,
    pub is_namespaced: bool,
    /// Nothing is served until a required kind has been read. An optional one that cannot be read is
    /// missing from snapshots, and is tried again.
    pub is_required: bool,
    /// Whether a cluster that does not serve the kind simply has none of it. That is then no error, and holds
    /// nothing back.
    pub is_often_absent: bool,
    /// What it is called where it is read for `owner.*`, and perhaps for another purpose too.
    pub name_as_controller: Option<&'static str>,
}

impl ApiResource {
    /// A required kind of the core group.
    pub(crate) const fn core(kind: &'static str, plural: &'static str) -> Self {
        Self {
            group: "",
            versions: &["v1"],
            kind,
            plural,
            is_namespaced: false,
            is_required: true,
            is_often_absent: false,
            name_as_controller: None,
        }
    }

    /// An optional kind of dynamic resource allocation.
    pub(crate) const fn dra(kind: &'static str, plural: &'static str) -> Self {
        Self {
            group: "resource.k8s.io",
            versions: &["v1", "v1beta2", "v1beta1"],
            kind,
            plural,
            is_namespaced: false,
            is_required: false,
            is_often_absent: false,
            name_as_controller: None,
        }
    }

    /// An optional kind of any other group.
    pub(crate) const fn optional(
        group: &'static str,
        versions: &'static [&'static str],
        kind: &'static str,
        plural: &'static str,
    ) -> Self {
        Self {
            group,
            versions,
            kind,
            plural,
            is_namespaced: false,
            is_required: false,
            is_often_absent: false,
            name_as_controller: None,
        }
    }

    /// What logs, the status page and the proxy's own metrics call it. Only one plural needs its group.
    pub(crate) fn name(&self) -> &'static str {
        if let Some(name) = self.name_as_controller {
            return name;
        }
        match (self.plural, self.group) {
            ("jobs", "batch.volcano.sh") => "jobs.batch.volcano.sh",
            (plural, _) => plural,
        }
    }

    /// The same, with each object in a namespace.
    pub(crate) const fn namespaced(self) -> Self {
        Self { is_namespaced: true, ..self }
    }

    /// Whether an object of a file is of this kind. One that leaves out its `apiVersion` can be.
    pub(crate) fn describes(&self, api_version: &str, kind: &str) -> bool {
        let (group, _version) = api_version.split_once('/').unwrap_or_default();
        kind == self.kind && (api_version.is_empty() || group == self.group)
    }
}

/// Which objects of a kind a proxy on one node reads. A central proxy watches all of every kind.
pub(crate) enum OnNode<K: Kind> {
    /// It watches all of them.
    All,
    /// It watches those in which a field has the node's name.
    Selected {
        /// The field, as a field selector names it.
        field: &'static str,
        /// The same field of an object from a file.
        value: fn(&Object<K>) -> &str,
    },
    /// It asks for each one that its other objects refer to, so its load follows its own pods.
    ByName {
        /// How long an object is believed before it is asked for again.
        refresh: Duration,
    },
}

/// One object's mention of another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    pub namespace: Text,
    pub name: Text,
    /// A UID that changes whenever the name may have come to mean another object.
    pub from: Text,
}
