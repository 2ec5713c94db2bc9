//! The places that a rule or a condition reads.

use std::fmt;

use strum::VariantArray;

use crate::entries::CutValue;
use crate::{Entries, List, Objects, Text};

const NODE_SELECTOR: &str = "pod.node_selector.";
const OWNER_LABELS: &str = "owner.labels.";
const OWNER_ANNOTATIONS: &str = "owner.annotations.";
const LABELS: &str = "labels.";

/// A source's value, with what is known of the whole where only its start is kept.
#[derive(Default)]
pub(crate) struct Read<'a> {
    pub text: &'a str,
    pub cut: Option<&'a CutValue>,
}

impl<'a> Read<'a> {
    pub(crate) fn whole(text: &'a str) -> Self {
        Self { text, cut: None }
    }

    pub(crate) fn of_key(entries: &'a Entries, key: &str) -> Self {
        Self { text: entries.get(key).unwrap_or(""), cut: entries.cut_value(key) }
    }
}

/// A place in a series' objects that a rule or a condition reads. It displays as in a config.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A label or an annotation.
    Key(List, Text),
    /// A key of the pod's node selector.
    NodeSelector(Text),
    /// A label of the nearest of the pod's controllers that has it.
    OwnerLabel(Text),
    /// An annotation of the nearest of the pod's controllers that has it.
    OwnerAnnotation(Text),
    /// The value of another rule, or of a constant label.
    Label(Text),
    /// A field that takes no key.
    Field(Field),
}

/// A field of a series' objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
pub enum Field {
    /// The pod's name.
    #[strum(serialize = "pod.name")]
    PodName,
    /// The pod's UID.
    #[strum(serialize = "pod.uid")]
    PodUid,
    /// The pod's address.
    #[strum(serialize = "pod.ip")]
    PodIp,
    /// The pod's phase.
    #[strum(serialize = "pod.phase")]
    PodPhase,
    /// The pod's readiness, as `true` or `false`.
    #[strum(serialize = "pod.ready")]
    PodReady,
    /// The pod's priority class.
    #[strum(serialize = "pod.priority_class")]
    PodPriorityClass,
    /// The pod's scheduler.
    #[strum(serialize = "pod.scheduler")]
    PodScheduler,
    /// The pod's service account.
    #[strum(serialize = "pod.service_account")]
    PodServiceAccount,
    /// The node's name.
    #[strum(serialize = "node.name")]
    NodeName,
    /// The node's internal address.
    #[strum(serialize = "node.ip")]
    NodeIp,
    /// The namespace's name.
    #[strum(serialize = "namespace.name")]
    NamespaceName,
    /// The name of the pod's workload.
    #[strum(serialize = "workload.name")]
    WorkloadName,
    /// The kind of the pod's workload.
    #[strum(serialize = "workload.kind")]
    WorkloadKind,
    /// The queue of the pod's workload.
    #[strum(serialize = "workload.queue")]
    WorkloadQueue,
    /// The pod's role in its workload.
    #[strum(serialize = "workload.role")]
    WorkloadRole,
    /// The pod's gang.
    #[strum(serialize = "workload.pod_group")]
    WorkloadPodGroup,
}

impl Source {
    /// Reads a source as a config writes it, such as `pod.labels.team`.
    pub fn parse(text: &str) -> Option<Self> {
        let key = |prefix| text.strip_prefix(prefix).filter(|key: &&str| !key.is_empty()).map(Text::from);
        let mut of_lists = List::VARIANTS.iter();
        of_lists
            .find_map(|&list| Some(Self::Key(list, key(list.source_prefix())?)))
            .or_else(|| key(NODE_SELECTOR).map(Self::NodeSelector))
            .or_else(|| key(OWNER_LABELS).map(Self::OwnerLabel))
            .or_else(|| key(OWNER_ANNOTATIONS).map(Self::OwnerAnnotation))
            .or_else(|| key(LABELS).map(Self::Label))
            .or_else(|| text.parse().ok().map(Self::Field))
    }

    /// Every source, with `key` in those that take one.
    pub fn all(key: &str) -> impl Iterator<Item = Self> {
        let keyed = [Self::NodeSelector, Self::OwnerLabel, Self::OwnerAnnotation, Self::Label];
        let of_lists = List::VARIANTS.iter().map(move |&list| Self::Key(list, key.into()));
        let fields = Field::VARIANTS.iter().copied().map(Self::Field);
        of_lists.chain(keyed.map(|source| source(key.into()))).chain(fields)
    }

    /// The value, which may be empty; `None` where the object that would have it is not in the cache.
    /// `owner.*` and `labels.*` have a value only in an [`Evaluation`](crate::Evaluation).
    pub(crate) fn read<'a>(&self, objects: &Objects<'a>) -> Option<Read<'a>> {
        let pod = objects.pod;
        Some(Read::whole(match self {
            Self::Key(list, key) => return Some(Read::of_key(list.entries(objects)?, key)),
            Self::OwnerLabel(_) | Self::OwnerAnnotation(_) | Self::Label(_) => return None,
            Self::NodeSelector(key) => pod?.node_selector.get(key).unwrap_or(""),
            Self::Field(Field::PodName) => &pod?.name,
            Self::Field(Field::PodUid) => &pod?.uid,
            Self::Field(Field::PodIp) => &pod?.ip,
            Self::Field(Field::PodPhase) => &pod?.phase,
            Self::Field(Field::PodReady) if pod?.is_ready => "true",
            Self::Field(Field::PodReady) => "false",
            Self::Field(Field::PodPriorityClass) => &pod?.priority_class,
            Self::Field(Field::PodScheduler) => &pod?.scheduler,
            Self::Field(Field::PodServiceAccount) => &pod?.service_account,
            Self::Field(Field::NodeName) => objects.node_name,
            Self::Field(Field::NodeIp) => &objects.node?.ip,
            Self::Field(Field::NamespaceName) => objects.namespace_name,
            Self::Field(Field::WorkloadName) => &pod?.workload.name,
            Self::Field(Field::WorkloadKind) => &pod?.workload.kind,
            Self::Field(Field::WorkloadQueue) => &pod?.workload.queue,
            Self::Field(Field::WorkloadRole) => &pod?.workload.role,
            Self::Field(Field::WorkloadPodGroup) => &pod?.workload.pod_group,
        }))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(list, key) => write!(f, "{}{key}", list.source_prefix()),
            Self::NodeSelector(key) => write!(f, "{NODE_SELECTOR}{key}"),
            Self::OwnerLabel(key) => write!(f, "{OWNER_LABELS}{key}"),
            Self::OwnerAnnotation(key) => write!(f, "{OWNER_ANNOTATIONS}{key}"),
            Self::Label(name) => write!(f, "{LABELS}{name}"),
            Self::Field(field) => field.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_reads_back_from_its_name() {
        for source in Source::all("example.com/a.b") {
            assert_eq!(Source::parse(&source.to_string()), Some(source));
        }
        assert_eq!(Source::parse("pod.labels."), None);
        assert_eq!(Source::parse("pod.label.team"), None);
    }
}
