//! The coarser groups that a namespace gets in a rollup where it is past its allowance.

use labelgraft_enrich::{Field, List, Policy, Source, Step, Value};
use labelgraft_exposition::Label;

/// How coarse a namespace's groups are. Each fold drops what those before it do, and more.
///
/// A tenant can make up a node's name or a resource's, and under some configs a team's. So these are dropped
/// too, but only where the folds before are not enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fold {
    /// Drops nothing.
    #[default]
    Whole,
    /// Drops the labels that no other fold names, such as `pod` and `workload`.
    ToOwners,
    /// Drops `queue` and `user`.
    ToNodes,
    /// Drops `node`, and what the node gives.
    ToResources,
    /// Drops `resource`.
    ToTeams,
    /// Drops `team`, and what the namespace gives.
    ToNamespace,
}

impl Fold {
    /// The next coarser one, if there is any.
    pub(crate) fn next(self) -> Option<Self> {
        match self {
            Self::Whole => Some(Self::ToOwners),
            Self::ToOwners => Some(Self::ToNodes),
            Self::ToNodes => Some(Self::ToResources),
            Self::ToResources => Some(Self::ToTeams),
            Self::ToTeams => Some(Self::ToNamespace),
            Self::ToNamespace => None,
        }
    }

    /// The first fold that drops a label. `None` for one that is always kept.
    pub(crate) fn that_drops(label: &str, policy: &Policy) -> Option<Self> {
        let named = match label {
            "namespace" | "le" | "quantile" => return None,
            _ if policy.constants.get(label).is_some() => Self::ToNamespace,
            "team" => Self::ToNamespace,
            "resource" => Self::ToTeams,
            "node" => Self::ToResources,
            "queue" | "user" => Self::ToNodes,
            _ => Self::ToOwners,
        };
        let by_origin = match policy.rules.iter().find(|rule| rule.name == label) {
            Some(rule) => rule.steps.iter().map(Self::that_drops_step).min(),
            None => List::owning(label).map(Self::that_drops_list),
        };
        Some(named.max(by_origin.unwrap_or_default()))
    }

    fn that_drops_step(step: &Step) -> Self {
        match &step.value {
            Value::Literal(_) | Value::From(Source::Field(Field::NamespaceName)) => Self::ToNamespace,
            Value::From(Source::Field(Field::NodeName | Field::NodeIp)) => Self::ToResources,
            Value::From(Source::Key(list, _)) => Self::that_drops_list(*list),
            Value::From(_) => Self::ToOwners,
        }
    }

    fn that_drops_list(list: List) -> Self {
        match list {
            List::NamespaceLabels | List::NamespaceAnnotations => Self::ToNamespace,
            List::NodeLabels | List::NodeAnnotations => Self::ToResources,
            List::PodLabels | List::PodAnnotations => Self::ToOwners,
        }
    }

    /// A group's key under this fold. `dropped_by` has [`Fold::that_drops`] of each label of the rollup's `by`.
    pub(crate) fn apply(self, key: &str, dropped_by: &[Option<Self>]) -> Box<[u8]> {
        let mut folded = Vec::from(key.split('{').next().unwrap_or_default());
        for (place, mut label) in labels(key).enumerate() {
            let is_dropped = dropped_by.get(place).copied().flatten().is_some_and(|first| first <= self);
            if is_dropped && !label.value.is_empty() {
                label.value = stand_in(label.name);
            }
            folded.push(if place == 0 { b'{' } else { b',' });
            label.write(&mut folded);
        }
        folded.push(b'}');
        folded.into()
    }
}

/// The value of a dropped label, as in the sums of demand. An empty `node` would say that the pods wait.
fn stand_in(label: &str) -> &'static str {
    match label {
        "node" | "team" | "user" => "unknown",
        "resource" => "other",
        _ => "",
    }
}

/// The labels in a group's key, such as `_sum{team="a"}`, with their values still escaped.
pub(crate) fn labels(key: &str) -> impl Iterator<Item = Label<'_>> {
    let mut rest = key.split_once('{').map_or("", |(_, labels)| labels);
    std::iter::from_fn(move || {
        let (name, quoted) = rest.split_once('=')?;
        let mut end = 1;
        while *quoted.as_bytes().get(end)? != b'"' {
            end += if quoted.as_bytes()[end] == b'\\' { 2 } else { 1 };
        }
        // A comma or the brace follows the quote.
        rest = quoted.get(end + 2..)?;
        Some(Label { name, value: &quoted[1..end] })
    })
}
