//! Finds the filters that fit no row, and what may have been meant.

use std::collections::BTreeSet;

use crate::{Filter, Labels, OTHERS, STATE, Selection, State};

/// How many values are suggested.
const SUGGESTIONS: usize = 3;

/// The filters that no row has passed so far.
pub(crate) struct Misses(Vec<Miss>);

struct Miss {
    filter: Filter,
    alone: Selection,
    /// The values that rows have had of its label.
    values: BTreeSet<String>,
}

impl Misses {
    /// A state cannot be mistyped unnoticed, and an exclusion need not find anything to exclude.
    pub(crate) fn new(selection: &Selection) -> Self {
        let can_miss = |filter: &&Filter| {
            filter.label() != STATE && (filter.is_literal() || !filter.text().starts_with('!'))
        };
        let miss = |filter: &Filter| Miss {
            filter: filter.clone(),
            alone: Selection::from_iter([filter.clone()]),
            values: BTreeSet::new(),
        };
        Self(selection.filters().iter().filter(can_miss).map(miss).collect())
    }

    pub(crate) fn note(&mut self, row: &Labels) {
        self.0.retain(|miss| !miss.alone.keeps(row, State::Held));
        for miss in &mut self.0 {
            let value = row.get(miss.filter.label());
            if !value.is_empty() && value != OTHERS && !miss.values.contains(value) {
                miss.values.insert(value.to_owned());
            }
        }
    }

    /// Each filter that no row has passed, with the values that are most like it.
    pub(crate) fn finish(self) -> impl Iterator<Item = (Filter, Vec<String>)> {
        self.0.into_iter().map(|Miss { filter, values, .. }| {
            let nearest = nearest(filter.text(), values);
            (filter, nearest)
        })
    }
}

/// The values that are most like one that was typed, the nearest first.
pub fn nearest(typed: &str, values: BTreeSet<String>) -> Vec<String> {
    // The comparison takes quadratic time, and the start of a value tells enough.
    let start = |text: &str| text[..text.floor_char_boundary(100)].to_lowercase();
    let typed = start(typed);
    let mut nearest = Vec::from_iter(values);
    nearest.sort_by_cached_key(|value| (strsim::jaro_winkler(&typed, &start(value)) * -1e6) as i64);
    nearest.truncate(SUGGESTIONS);
    nearest
}
