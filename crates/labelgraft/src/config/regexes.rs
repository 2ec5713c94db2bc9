//! The regular expressions of a config, and the limit on what they take together.

use labelgraft_enrich::Search;
use regex_syntax::hir::{Hir, HirKind};

use super::file::File;
use crate::yaml::{FromText, Place, Problem, Scalar, TextOr};

/// The most characters and classes in all expressions, with their counts multiplied out. Each takes up to
/// 400 bytes once it is compiled.
const MAX_SIZE: u64 = 50_000;
/// What any expression takes, in the same unit.
const SIZE_OF_EMPTY: u64 = 25;

/// An expression whose syntax is sound. It is compiled only once all are known to fit.
#[derive(Clone, Debug)]
pub(crate) struct RegexText {
    text: String,
    size: u64,
}

impl FromText for RegexText {
    fn from_text(text: &str) -> Result<Self, String> {
        let syntax = regex_syntax::parse(text).map_err(|error| refusal(text, &error))?;
        Ok(Self { text: text.to_owned(), size: size(&syntax).saturating_add(SIZE_OF_EMPTY) })
    }
}

impl RegexText {
    pub(super) fn compile(&self) -> Result<Search, String> {
        Search::new(&self.text).map_err(|error| refusal(&self.text, &error))
    }
}

pub(super) fn check_total(file: &File) -> Result<(), Problem> {
    let rules = file.upstreams.values().map(|upstream| &upstream.labels).chain([&file.labels]);
    let steps = rules.flatten().flat_map(|rules| rules.values().flatten()).flat_map(|steps| &steps.0);
    let mut total = 0u64;
    for step in steps {
        if let TextOr::Map(step) = step
            && let Some(Scalar(regex)) = &step.regex
        {
            total = total.saturating_add(regex.size);
        }
    }
    if total <= MAX_SIZE {
        return Ok(());
    }
    let cause = format!(
        "the regular expressions are too large: with their counts multiplied out, they pass {MAX_SIZE} characters"
    );
    Err(Place::of(&["labels"]).problem(cause))
}

fn size(syntax: &Hir) -> u64 {
    match syntax.kind() {
        HirKind::Repetition(it) => size(&it.sub).saturating_mul(it.max.unwrap_or(it.min).max(1).into()),
        other => other.subs().iter().map(size).fold(0, u64::saturating_add).max(1),
    }
}

fn refusal(text: &str, error: &impl std::fmt::Display) -> String {
    let message = error.to_string();
    let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
    format!("`{text}` is not a regular expression: {cause}")
}
