//! The labels of a series or a row.

use std::cmp::Ordering;
use std::fmt;

/// A longer name or value is cut. Its length must be the number of a character.
const MAX_BYTES: usize = 50_000;

/// Names with their values, in the order of the names. As in Prometheus, a missing label is an empty one.
///
/// A page can hold 100,000 of these, so each is one text. In it, each name and each value follows a character
/// whose number is its length.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Labels(Box<str>);

impl Labels {
    /// The value of one label. Some stores change the case of names, so a name in another case will do.
    pub fn get(&self, name: &str) -> &str {
        let mut found = "";
        for (own, value) in self.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name)) {
            if own == name {
                return value;
            }
            found = value;
        }
        found
    }

    /// Those of the labels that have one of these names.
    pub fn only(&self, names: &[impl AsRef<str>]) -> Self {
        names.iter().map(|name| (name.as_ref(), self.get(name.as_ref()))).collect()
    }

    /// All labels but one.
    pub fn without(&self, name: &str) -> Self {
        Self::in_order(self.iter().filter(|&(own, _)| own != name))
    }

    /// Each name with its value, which is not empty.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let mut rest = &*self.0;
        let mut take = move || {
            let mut characters = rest.chars();
            let length = characters.next()? as usize;
            let text;
            (text, rest) = characters.as_str().split_at(length);
            Some(text)
        };
        std::iter::from_fn(move || Some((take()?, take()?)))
    }

    /// The memory that they take.
    pub(crate) fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Whether the two differ at most in the case of their letters.
    pub(crate) fn eq_ignoring_case(&self, other: &Self) -> bool {
        self.iter().count() == other.iter().count()
            && self.iter().all(|(name, value)| other.get(name).eq_ignore_ascii_case(value))
    }

    /// From labels that are in order, and not empty.
    pub(crate) fn in_order<'a>(labels: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Self {
        let texts = labels.flat_map(<[&str; 2]>::from);
        let mut all = String::with_capacity(texts.clone().map(|text| 1 + text.len()).sum());
        for text in texts {
            let text = &text[..text.floor_char_boundary(MAX_BYTES)];
            all.extend(char::from_u32(text.len() as u32));
            all.push_str(text);
        }
        Self(all.into())
    }
}

impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(labels: I) -> Self {
        let mut labels = Vec::from_iter(labels.into_iter().filter(|(_, value)| !value.as_ref().is_empty()));
        labels.sort_by(|(a, _), (b, _)| a.as_ref().cmp(b.as_ref()));
        labels.dedup_by(|(a, _), (b, _)| a.as_ref() == b.as_ref());
        Self::in_order(labels.iter().map(|(name, value)| (name.as_ref(), value.as_ref())))
    }
}

impl Ord for Labels {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other.iter())
    }
}

impl PartialOrd for Labels {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_as_it_was() {
        let long = "é".repeat(200);
        let labels = Labels::from_iter([("b", "\0\u{1}"), ("empty", ""), ("a", &long)]);
        assert_eq!(Vec::from_iter(labels.iter()), [("a", &*long), ("b", "\0\u{1}")]);
    }

    #[test]
    fn a_name_in_another_case_is_the_second_choice() {
        let labels = Labels::from_iter([("Hostname", "a"), ("hostname", "b"), ("uuid", "c")]);
        assert_eq!(["Hostname", "hostname", "UUID"].map(|name| labels.get(name)), ["a", "b", "c"]);
        assert_eq!(labels.only(&["UUID"]), Labels::from_iter([("UUID", "c")]));
    }
}
