//! Rules: a short label name, and the steps that are tried for its value.

use std::fmt;

use labelgraft_exposition::is_label_name;
use regex::Regex;

use crate::{Field, List, Objects, Patterns, Source};

/// Prometheus, the join or the ledger gives these a meaning.
const RESERVED: [&str; 12] = [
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
    "access",
];

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleNameError {
    #[error("a label's name has only letters, digits and `_`, and does not start with a digit")]
    Invalid,
    #[error("this name is reserved; so are `__*` and {}", RESERVED.join(", "))]
    Reserved,
    #[error("names that start with `{0}` belong to the allowlists")]
    AllowlistPrefix(&'static str),
}

impl Rule {
    pub fn check_name(name: &str) -> Result<(), RuleNameError> {
        match List::owning(name) {
            _ if !is_label_name(name) => Err(RuleNameError::Invalid),
            _ if name.starts_with("__") || RESERVED.contains(&name) => Err(RuleNameError::Reserved),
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

#[derive(Clone, Debug)]
pub struct Step {
    pub value: Value,
    /// Searched in the value; the result is its first group, or the whole match.
    pub regex: Option<Regex>,
    pub when: Vec<Condition>,
}

#[derive(Clone, Debug)]
pub enum Value {
    From(Source),
    Literal(String),
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub source: Source,
    pub patterns: Patterns,
}

impl Condition {
    pub fn holds(&self, objects: &Objects<'_>) -> bool {
        self.patterns.matches(self.source.read(objects).unwrap_or(""))
    }
}

/// Why a step gave nothing.
#[derive(Clone, Copy, Debug)]
pub enum Miss<'a> {
    ConditionFalse(&'a Condition),
    ObjectNotCached,
    Absent,
    NoMatch,
}

impl Step {
    /// The step's value, which is never empty.
    pub fn evaluate<'a>(&'a self, objects: &Objects<'a>) -> Result<&'a str, Miss<'a>> {
        if let Some(condition) = self.when.iter().find(|condition| !condition.holds(objects)) {
            return Err(Miss::ConditionFalse(condition));
        }
        let value = match &self.value {
            Value::From(source) => source.read(objects).ok_or(Miss::ObjectNotCached)?,
            Value::Literal(text) => text,
        };
        match &self.regex {
            _ if value.is_empty() => Err(Miss::Absent),
            None => Ok(value),
            Some(regex) => (regex.captures(value))
                .and_then(|groups| groups.get(usize::from(groups.len() > 1)))
                .map(|group| group.as_str())
                .filter(|group| !group.is_empty())
                .ok_or(Miss::NoMatch),
        }
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        let own = match &self.value {
            Value::From(source) => Some(source),
            Value::Literal(_) => None,
        };
        own.into_iter().chain(self.when.iter().map(|condition| &condition.source))
    }
}

impl From<Source> for Step {
    fn from(source: Source) -> Self {
        Self { value: Value::From(source), regex: None, when: Vec::new() }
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
            write!(f, " matching /{regex}/")?;
        }
        for (index, condition) in self.when.iter().enumerate() {
            write!(f, " {} {condition}", if index == 0 { "when" } else { "and" })?;
        }
        Ok(())
    }
}
