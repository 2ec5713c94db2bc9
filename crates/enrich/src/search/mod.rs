//! Compiles and runs the regular expression of a [`Step`](crate::Step).
//!
//! `\w` has some 140,000 characters, and `\w{1,63}` compiles to 63 copies of their automaton, which take
//! megabytes. Yet the expression can tell only a few kinds of character apart. So a large expression is
//! compiled for ASCII and one character of each other kind, and a value is spelled in that [`Alphabet`]
//! before it is searched. The result is the same.

mod alphabet;

use std::ops::Range;
use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use self::alphabet::Alphabet;

/// An expression whose automaton is larger than this is compiled for its own alphabet.
const SMALL_BYTES: usize = 64 << 10;
/// What an expression may remember of earlier searches, on each thread.
const CACHE_BYTES: usize = 128 << 10;

/// A regular expression, compiled in far less memory than [`Regex::new`] may take.
#[derive(Clone, Debug)]
pub struct Search {
    /// The expression as the config has it.
    pub(crate) written: Box<str>,
    regex: Regex,
    /// What `regex` was compiled for, unless that is all characters.
    alphabet: Option<Arc<Alphabet>>,
}

impl PartialEq for Search {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Search {
    /// Compiles an expression.
    pub fn new(written: &str) -> Result<Self, regex::Error> {
        let small = RegexBuilder::new(written).size_limit(SMALL_BYTES).dfa_size_limit(CACHE_BYTES).build();
        let (Err(regex::Error::CompiledTooBig(_)), Ok(syntax)) = (&small, regex_syntax::parse(written))
        else {
            return Ok(Self { written: written.into(), regex: small?, alphabet: None });
        };
        let alphabet = Alphabet::of(&syntax);
        let reduced = alphabet.rewrite(&syntax);
        let regex = RegexBuilder::new(&reduced).dfa_size_limit(CACHE_BYTES).nest_limit(1000).build()?;
        Ok(Self { written: written.into(), regex, alphabet: Some(Arc::new(alphabet)) })
    }

    /// The first group of the first match, or the whole match where the expression has no group.
    pub(crate) fn find<'a>(&self, value: &'a str) -> Option<&'a str> {
        let Some(alphabet) = self.alphabet.as_ref().filter(|_| !value.is_ascii()) else {
            return Some(&value[self.range_in(value)?]);
        };
        let spelled = alphabet.spell(value);
        let found = self.range_in(&spelled)?;
        // The two texts have as many characters, but not as many bytes.
        let place_in_value = |place: usize| {
            let characters = spelled[..place].chars().count();
            value.char_indices().nth(characters).map_or(value.len(), |(place, _)| place)
        };
        Some(&value[place_in_value(found.start)..place_in_value(found.end)])
    }

    fn range_in(&self, text: &str) -> Option<Range<usize>> {
        let groups = self.regex.captures(text)?;
        let result = if groups.len() > 1 { groups.get(1) } else { groups.get(0) };
        Some(result?.range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reduced_expression_finds_what_the_written_one_does() {
        let characters: Vec<char> =
            "aKs9-.@ \néÉßſ\u{212a}世界Жω٣\u{a0}¿😀\u{301}\u{d7ff}\u{e000}".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for written in [
            r"^([\w.-]{1,9})-",
            r"^(?<user>\w{1,9})@.*",
            r"(?i)(k|é|世)\w{0,9}?\b",
            r"(?:(\p{Han}+)|\pL{2,9})(?:\d+)?\s*$",
            r"(?m)^[^\W\d]{1,9}(?:é+)?$",
            r"(?x) \B ( \W{1,9} ) # a comment",
        ] {
            let reduced = Search::new(written).unwrap();
            assert!(reduced.alphabet.is_some());
            let plain =
                Search { written: written.into(), regex: Regex::new(written).unwrap(), alphabet: None };
            let mut found = 0;
            for _ in 0..3000 {
                let value: String =
                    (0..random.usize(..8)).filter_map(|_| random.choice(&characters)).collect();
                assert_eq!(reduced.find(&value), plain.find(&value), "/{written}/ in {value:?}");
                found += usize::from(plain.find(&value).is_some());
            }
            assert!(found > 10, "/{written}/ was hardly tested");
        }
    }
}
