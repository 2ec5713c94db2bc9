//! Rules: a short label name, and the steps that are tried for its value.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use labelgraft_exposition::is_label_name;

use crate::source::Read;
use crate::{Field, List, Objects, Patterns, Search, Source};

/// The label names to which Prometheus, the join or the ledger gives a meaning.
const RESERVED: [&str; 13] = [
    "job",
    "instance",
    "le",
    "quantile",
    "namespace",
    "pod",
    "container",
    "UUID",
    "gpu",
    "modelName",
    "sharing",
    "mig_profile",
    "access",
];

/// A label, and the steps that are tried for its value.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The label's name.
    pub name: String,
    /// The steps in order. The first that gives a value wins.
    pub steps: Vec<Step>,
}

/// Why a rule cannot have a name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleNameError {
    /// Prometheus would not take it as a label name.
    #[error("a label's name has only letters, digits and `_`, and does not start with a digit")]
    Invalid,
    /// It has another meaning already.
    #[error("this name is reserved; so are `__*` and {}", RESERVED.join(", "))]
    Reserved,
    /// It starts with this prefix, as the labels of an allowlist do.
    #[error("names that start with `{0}` belong to the allowlists")]
    AllowlistPrefix(&'static str),
}

impl Rule {
    /// Checks that a rule may have this name.
    pub fn check_name(name: &str) -> Result<(), RuleNameError> {
        if !is_label_name(name) {
            return Err(RuleNameError::Invalid);
        }
        if name.starts_with("__") || RESERVED.contains(&name) {
            return Err(RuleNameError::Reserved);
        }
        match List::owning(name) {
            Some(list) => Err(RuleNameError::AllowlistPrefix(list.label_prefix())),
            None => Ok(()),
        }
    }

    /// The rules that are in force unless the config replaces them.
    pub fn built_in() -> [Self; 4] {
        [
            ("node", Field::NodeName),
            ("workload", Field::WorkloadName),
            ("workload_kind", Field::WorkloadKind),
            ("queue", Field::WorkloadQueue),
        ]
        .map(|(name, field)| Self { name: name.to_owned(), steps: vec![Source::Field(field).into()] })
    }
}

/// One way for a rule to get its value.
#[derive(Clone, Debug)]
pub struct Step {
    /// The text that the step starts from.
    pub value: Value,
    /// An expression that is searched in the text. The result is its first group, or the whole match.
    pub regex: Option<Search>,
    /// The last stage. All upstreams that have the step share it.
    pub map: Option<Arc<ValueMap>>,
    /// The conditions that must all hold.
    pub when: Vec<Condition>,
}

/// Each value that a [`Step`] accepts, with the one that it gives instead.
pub type ValueMap = BTreeMap<String, String>;

/// The text that a [`Step`] starts from.
#[derive(Clone, Debug)]
pub enum Value {
    /// What a source reads of the series' objects.
    From(Source),
    /// A fixed text.
    Literal(String),
}

/// A source, and the patterns that its value must match.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The source that is read.
    pub source: Source,
    /// The patterns. A missing value is matched as the empty text.
    pub patterns: Patterns,
}

impl Condition {
    /// Whether the condition is true of these objects.
    pub fn holds(&self, objects: &Objects<'_>) -> bool {
        self.is_met_by(self.source.read(objects))
    }

    pub(crate) fn is_met_by(&self, read: Option<Read<'_>>) -> bool {
        match read.unwrap_or_default() {
            Read { cut: Some(cut), .. } => cut.matched.contains(&self.patterns),
            Read { text, .. } => self.patterns.matches(text),
        }
    }
}

/// Why a step gave nothing.
#[derive(Clone, Copy, Debug)]
pub enum Miss<'a> {
    /// This condition does not hold.
    ConditionFalse(&'a Condition),
    /// The object that the source reads is not in the cache.
    ObjectNotCached,
    /// The object has no such key, or its value is empty.
    Absent,
    /// The regular expression found nothing.
    NoMatch,
    /// The map has no such entry.
    NotInMap,
}

impl Step {
    /// Each source that it reads, for its value or in a condition.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let own = match &self.value {
            Value::From(source) => Some(source),
            Value::Literal(_) => None,
        };
        own.into_iter().chain(self.when.iter().map(|condition| &condition.source))
    }
}

impl From<Source> for Step {
    fn from(source: Source) -> Self {
        Self { value: Value::From(source), regex: None, map: None, when: Vec::new() }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.source, self.patterns)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::From(source) => write!(f, "{source}")?,
            Value::Literal(text) => write!(f, "{text:?}")?,
        }
        if let Some(regex) = &self.regex {
            write!(f, " matching /{}/", regex.written)?;
        }
        for (index, condition) in self.when.iter().enumerate() {
            write!(f, " {} {condition}", if index == 0 { "when" } else { "and" })?;
        }
        self.map.iter().try_for_each(|map| write!(f, ", through a map of {}", map.len()))
    }
}
