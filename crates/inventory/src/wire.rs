//! The parts of the JSON that all kinds share. Every field may be missing or null, and those that no wire
//! type names are skipped without being allocated.

use std::collections::BTreeMap;
use std::fmt;

use labelgraft_enrich::{List, Metadata, Reads, Text};
use labelgraft_jobs::ObjectName;
use serde::{Deserialize, Deserializer, de};

/// The longest name of an object.
pub(crate) const MAX_NAME_BYTES: usize = 253;
/// A queue's entry for a group of plain pods has each of them as an owner. The first few are enough to
/// tell why their workload waits.
const MAX_OWNERS: usize = 64;

/// The `spec` or `status` of a kind that reads none of it.
pub(crate) type Unread = de::IgnoredAny;
pub(crate) type Map = Option<BTreeMap<Text, Scalar>>;
pub(crate) type Many<T> = Option<Vec<T>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Meta {
    pub name: Scalar,
    pub namespace: Scalar,
    pub uid: Scalar,
    pub resource_version: Scalar,
    pub creation_timestamp: Scalar,
    pub deletion_timestamp: Scalar,
    pub labels: Map,
    pub annotations: Map,
    pub owner_references: Many<OwnerReference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OwnerReference {
    pub api_version: Scalar,
    pub kind: Scalar,
    pub name: Scalar,
    pub uid: Scalar,
    pub controller: Option<bool>,
}

impl OwnerReference {
    /// The owner, as jobs are known. An owner's kind and name are a tenant's texts, of any length.
    pub(crate) fn object_name(&self) -> ObjectName {
        let start = |text: &'_ Scalar| text[..text.floor_char_boundary(MAX_NAME_BYTES)].to_owned();
        let is_volcano_job = self.kind.0 == "Job" && self.api_version.starts_with("batch.volcano.sh/");
        let kind = if is_volcano_job { "VolcanoJob".to_owned() } else { start(&self.kind) };
        ObjectName::new(&kind, &start(&self.name))
    }
}

impl Meta {
    /// The owner that is the object's controller.
    pub(crate) fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().flatten().find(|owner| owner.controller == Some(true))
    }

    /// The jobs or pods that an entry in a queue was made for.
    pub(crate) fn owner_names(&self) -> Vec<ObjectName> {
        self.owner_references.iter().flatten().take(MAX_OWNERS).map(OwnerReference::object_name).collect()
    }

    /// Takes out all the labels and annotations.
    pub(crate) fn take_metadata(&mut self) -> Metadata {
        let entries = |map: Map| map.into_iter().flatten().map(|(key, value)| (key, value.0)).collect();
        Metadata { labels: entries(self.labels.take()), annotations: entries(self.annotations.take()) }
    }

    /// A copy of all the labels and annotations.
    pub(crate) fn to_metadata(&self) -> Metadata {
        let entries = |map: &Map| map.iter().flatten().map(|(key, value)| (key.as_str(), &**value)).collect();
        Metadata { labels: entries(&self.labels), annotations: entries(&self.annotations) }
    }

    /// The namespace of a namespaced object. A file may leave it out, as one that is given to kubectl may.
    pub(crate) fn namespace(&self) -> Text {
        if self.namespace.is_empty() { "default".into() } else { self.namespace.0.clone() }
    }
}

/// The labels and annotations that are read, where `labels` and `annotations` are the lists of their kind.
pub(crate) fn keep_read(all: &Metadata, reads: &Reads, labels: List, annotations: List) -> Metadata {
    Metadata {
        labels: reads.keep(labels, &all.labels),
        annotations: reads.keep(annotations, &all.annotations),
    }
}

/// About how many bytes of memory they take.
pub(crate) fn metadata_memory(metadata: &Metadata) -> usize {
    metadata.labels.memory() + metadata.annotations.memory()
}

/// A time as the API server writes it, in seconds since 1970.
pub(crate) fn seconds(time: &str) -> Option<i64> {
    time.parse().ok().map(jiff::Timestamp::as_second)
}

/// Decodes null as the default.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// A text, with null as the empty one. A file written by hand may leave `1` or `true` unquoted, but not
/// `1.10`, whose last digit is lost by then.
#[derive(Default)]
pub(crate) struct Scalar(pub Text);

impl std::ops::Deref for Scalar {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

impl de::Visitor<'_> for ScalarVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text")
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(text.into())
    }

    fn visit_unit<E>(self) -> Result<Text, E> {
        Ok(Text::default())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Text, E> {
        Ok(value.to_string().into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Text, E> {
        Ok(value.to_string().into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Text, E> {
        Ok(value.to_string().into())
    }
}
