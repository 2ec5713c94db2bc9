//! Lists of wildcard patterns.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Pattern {
    text: Box<str>,
    /// Where the first and the last `*` are.
    stars: Option<(usize, usize)>,
}

impl Pattern {
    fn new(text: &str) -> Self {
        Self { text: text.into(), stars: text.find('*').zip(text.rfind('*')) }
    }

    fn matches(&self, text: &str) -> bool {
        let Some((first, last)) = self.stars else { return *self.text == *text };
        // The empty text stands for a missing value, which even `*` does not match.
        if text.is_empty() {
            return false;
        }
        let Some(rest) = text.strip_prefix(&self.text[..first]) else { return false };
        let Some(mut rest) = rest.strip_suffix(&self.text[last + 1..]) else { return false };
        for piece in self.text[first..last].split('*').filter(|piece| !piece.is_empty()) {
            let Some((_, after)) = rest.split_once(piece) else { return false };
            rest = after;
        }
        true
    }
}

/// A list of wildcard patterns, in which `*` is any run of characters and a leading `!` excludes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patterns {
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

impl Patterns {
    /// The list that matches every text but the empty one.
    pub fn everything() -> Self {
        Self::from_iter(["*"])
    }

    /// Whether `text` is wanted, where exclusions alone mean "all but these".
    pub fn matches(&self, text: &str) -> bool {
        let all_but = self.included.is_empty() && !self.excluded.is_empty();
        (all_but || self.includes(text)) && !self.excludes(text)
    }

    pub(crate) fn includes(&self, text: &str) -> bool {
        self.included.iter().any(|pattern| pattern.matches(text))
    }

    pub(crate) fn excludes(&self, text: &str) -> bool {
        self.excluded.iter().any(|pattern| pattern.matches(text))
    }

    pub(crate) fn includes_nothing(&self) -> bool {
        self.included.is_empty()
    }

    /// Whether `text` is included by name, without a wildcard.
    pub(crate) fn names(&self, text: &str) -> bool {
        self.included.iter().any(|pattern| *pattern.text == *text)
    }

    /// The entries that do not start with `!`.
    pub fn inclusions(&self) -> impl Iterator<Item = &str> {
        self.included.iter().map(|pattern| &*pattern.text)
    }

    /// Whether this allowlist is sure to let through all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        other.included.iter().all(|pattern| self.included.contains(pattern))
            && self.excluded.iter().all(|pattern| other.excluded.contains(pattern))
    }
}

impl<S: AsRef<str>> Extend<S> for Patterns {
    fn extend<I: IntoIterator<Item = S>>(&mut self, entries: I) {
        for entry in entries {
            match entry.as_ref().strip_prefix('!') {
                Some(excluded) => self.excluded.push(Pattern::new(excluded)),
                None => self.included.push(Pattern::new(entry.as_ref())),
            }
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Patterns {
    fn from_iter<I: IntoIterator<Item = S>>(entries: I) -> Self {
        let mut patterns = Self::default();
        patterns.extend(entries);
        patterns
    }
}

impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let included = self.included.iter().map(|pattern| pattern.text.to_string());
        let excluded = self.excluded.iter().map(|pattern| format!("!{}", pattern.text));
        write!(f, "[{}]", included.chain(excluded).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_the_whole_text() {
        for (entries, yes, no) in [
            (&["team"][..], &["team"][..], &["Team", "teams", ""][..]),
            (&["a.io/*"], &["a.io/", "a.io/b/c"], &["axio/b", "ba.io/c"]),
            (&["ab*ba"], &["abba", "abxba"], &["aba"]),
            (&["*a*b*"], &["ab", "xaxbx"], &["ba"]),
            (&["*"], &["x"], &[""]),
            (&["!x"], &["y", ""], &["x"]),
            (&["!*"], &[""], &["x"]),
            (&[""], &[""], &["x"]),
            (&["!ab", "a*"], &["ac"], &["ab", "b"]),
            (&[], &[], &["x", ""]),
        ] {
            let patterns = Patterns::from_iter(entries);
            assert!(yes.iter().all(|text| patterns.matches(text)), "{patterns}");
            assert!(!no.iter().any(|text| patterns.matches(text)), "{patterns}");
        }
    }
}
