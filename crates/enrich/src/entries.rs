//! The labels or the annotations of one object.

use crate::{Patterns, Search, Text};

/// A small map, in bytewise order of its keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entries {
    pairs: Box<[(Text, Text)]>,
    /// Few maps have any.
    pub(crate) cut_values: Box<[CutValue]>,
}

/// What the config made of a whole value, before all but its start was dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CutValue {
    pub key: Text,
    /// Each regular expression that found something, with what it found.
    pub found: Vec<(Text, Text)>,
    /// The patterns that matched.
    pub matched: Vec<Patterns>,
}

impl Entries {
    /// The value of `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|&(candidate, _)| candidate == key).map(|(_, value)| value)
    }

    /// Each key with its value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub(crate) fn cut_value(&self, key: &str) -> Option<&CutValue> {
        self.cut_values.iter().find(|cut| cut.key == key)
    }

    /// About how many bytes of memory the map takes.
    pub fn memory(&self) -> usize {
        let found = self.cut_values.iter().flat_map(|cut| &cut.found);
        let pair = |(key, value): &(Text, Text)| 2 * size_of::<Text>() + key.len() + value.len();
        self.pairs.iter().chain(found).map(pair).sum()
    }
}

impl CutValue {
    pub(crate) fn found_by(&self, search: &Search) -> Option<&str> {
        let (_, found) = self.found.iter().find(|(searched, _)| **searched == *search.written)?;
        Some(found)
    }
}

impl<K: Into<Text>, V: Into<Text>> FromIterator<(K, V)> for Entries {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs: Vec<(Text, Text)> =
            pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        pairs.sort_unstable();
        pairs.dedup_by(|later, first| later.0 == first.0);
        Self { pairs: pairs.into(), cut_values: Box::default() }
    }
}
