//! Which rows are wanted, and how they are grouped.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use labelgraft_enrich::Patterns;
use labelgraft_exposition::is_label_name;
use strum::IntoEnumIterator;

use crate::{InputError, Labels, Row, State};

/// The column that every answer has. A filter can name it like a label.
pub const STATE: &str = "state";

/// A condition on one label, written `LABEL=PATTERN`.
///
/// In the pattern `*` is any run of characters, and a leading `!` excludes. The empty pattern matches the
/// rows that lack the label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    label: String,
    text: String,
    is_literal: bool,
}

impl Filter {
    /// Fails unless `label` is the name of a label, or `state` with a pattern that fits a state.
    pub fn new(label: &str, pattern: &str) -> Result<Self, InputError> {
        check_label(label)?;
        let patterns = Patterns::from_iter([pattern.trim_start_matches('!')]);
        if label == STATE && !State::iter().any(|state| patterns.matches(state.name())) {
            return Err(InputError::State(pattern.to_owned()));
        }
        Ok(Self { label: label.to_owned(), text: pattern.to_owned(), is_literal: false })
    }

    /// A filter that just one value passes, even if that looks like a pattern.
    pub fn literal(label: &str, value: &str) -> Result<Self, InputError> {
        Ok(Self { is_literal: true, ..Self::new(label, value)? })
    }

    pub(crate) fn in_lower_case(&self) -> Self {
        Self { text: self.text.to_lowercase(), ..self.clone() }
    }

    /// The label that it is about.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Its pattern, or its literal value.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether its text is no pattern.
    pub fn is_literal(&self) -> bool {
        self.is_literal
    }

    /// Whether a text would mean more than itself as a pattern.
    pub fn is_pattern(text: &str) -> bool {
        text.contains('*') || text.starts_with('!')
    }
}

impl FromStr for Filter {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text.split_once('=') {
            Some((label, pattern)) if !label.ends_with('!') && !pattern.starts_with('~') => {
                Self::new(label, pattern)
            }
            _ => Err(InputError::Filter),
        }
    }
}

/// The labels to group by, and the filters that a row must pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    by: Vec<String>,
    filters: Vec<Filter>,
    /// The patterns of the filters, by label.
    patterns: BTreeMap<String, Patterns>,
    /// Of the present, it keeps only this part of a state. Of the past it keeps the whole state.
    pub part: Option<PartOfState>,
}

/// A part of a state, which only a row's figures tell.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum PartOfState {
    /// Of the held rows.
    Idle,
    /// Of the free rows.
    Unusable,
}

impl Selection {
    /// The patterns on one label are one list. A row must pass the list of every label, and every literal.
    pub fn new(by: &[impl AsRef<str>], filters: &[Filter]) -> Result<Self, InputError> {
        let by = Vec::from_iter(by.iter().map(|label| label.as_ref().trim()));
        by.iter().copied().try_for_each(check_label)?;
        Ok(Self::from_iter(filters.iter().cloned()).grouped_by(&by))
    }

    /// The same filters, with other labels to group by.
    pub fn grouped_by(&self, labels: &[&str]) -> Self {
        let mut by: Vec<String> = Vec::new();
        for &label in labels {
            if label != STATE && !by.iter().any(|earlier| earlier == label) {
                by.push(label.to_owned());
            }
        }
        Self { by, ..self.clone() }
    }

    /// The filters that are not on these labels.
    pub fn without(&self, labels: &[&str]) -> Self {
        self.filters.iter().filter(|filter| !labels.contains(&filter.label())).cloned().collect()
    }

    /// The filters that are on these labels.
    pub(crate) fn only(&self, labels: &[String]) -> Self {
        self.filters.iter().filter(|filter| labels.contains(&filter.label)).cloned().collect()
    }

    /// The filters on the labels that something has.
    pub(crate) fn for_labels_of(&self, labels: &Labels) -> Self {
        self.filters.iter().filter(|filter| !labels.get(filter.label()).is_empty()).cloned().collect()
    }

    /// The labels that it groups by.
    pub fn by(&self) -> &[String] {
        &self.by
    }

    /// Its filters, as they were given.
    pub fn filters(&self) -> &[Filter] {
        &self.filters
    }

    /// The labels that it filters by, without `state`.
    pub fn filtered_labels(&self) -> Vec<&str> {
        let labels: BTreeSet<_> = self.filters.iter().map(Filter::label).collect();
        labels.into_iter().filter(|&label| label != STATE).collect()
    }

    /// Every label that it groups or filters by.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        self.by.iter().map(String::as_str).chain(self.filtered_labels())
    }

    /// The labels for which the filters allow just one value.
    pub fn exact(&self) -> Labels {
        let is_alone =
            |filter: &Filter| self.filters.iter().filter(|it| it.label == filter.label).count() == 1;
        let is_exact = |filter: &&Filter| {
            filter.label != STATE
                && (filter.is_literal || (is_alone(filter) && !Filter::is_pattern(&filter.text)))
        };
        self.filters.iter().filter(is_exact).map(|filter| (filter.label(), filter.text())).collect()
    }

    /// Whether a row of the present passes the filters.
    pub fn keeps_now(&self, Row { labels, state, figures }: &Row) -> bool {
        let part = self.part.map(|part| {
            if part == PartOfState::Idle { figures.idle_gpus() } else { figures.unusable_gpus() }
        });
        part.is_none_or(|gpus| gpus > Some(0.0)) && self.keeps(labels, *state)
    }

    /// Whether a row passes the filters.
    pub fn keeps(&self, labels: &Labels, state: State) -> bool {
        let value = |label: &str| if label == STATE { state.name() } else { labels.get(label) };
        let mut literals = self.filters.iter().filter(|filter| filter.is_literal);
        let whole = self.part.map(|part| if part == PartOfState::Idle { State::Held } else { State::Free });
        whole.is_none_or(|whole| whole == state)
            && literals.all(|filter| value(&filter.label) == filter.text)
            && self.patterns.iter().all(|(label, patterns)| patterns.matches(value(label)))
    }
}

impl FromIterator<Filter> for Selection {
    fn from_iter<I: IntoIterator<Item = Filter>>(filters: I) -> Self {
        let filters = Vec::from_iter(filters);
        let mut patterns = BTreeMap::<_, Patterns>::new();
        for filter in filters.iter().filter(|filter| !filter.is_literal) {
            patterns.entry(filter.label.clone()).or_default().extend([&filter.text]);
        }
        Self { by: Vec::new(), filters, patterns, part: None }
    }
}

fn check_label(label: &str) -> Result<(), InputError> {
    if is_label_name(label) && !label.starts_with("__") {
        Ok(())
    } else {
        Err(InputError::LabelName(label.to_owned()))
    }
}
