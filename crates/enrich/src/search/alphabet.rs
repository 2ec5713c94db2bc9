//! The kinds of character that one regular expression tells apart.

use std::collections::{BTreeSet, HashMap};

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

/// ASCII, and one stand-in for each kind of other character. Two characters are of one kind if each class
/// and each literal of the expression takes both or neither.
#[derive(Debug)]
pub(super) struct Alphabet {
    /// All characters past ASCII, in order, as runs of one kind.
    runs: Vec<Stretch>,
    /// ASCII and the stand-ins.
    letters: ClassUnicode,
}

#[derive(Debug)]
struct Stretch {
    first: char,
    stand_in: char,
}

impl Alphabet {
    pub(super) fn of(expression: &Hir) -> Self {
        let mut sets = Vec::new();
        add_sets(expression, &mut sets);
        if expression.properties().look_set().contains_word_unicode() {
            add_sets(&regex_syntax::parse(r"\w").expect("the pattern is valid"), &mut sets);
        }

        // The kind can change only where a range starts, or has just ended.
        let mut firsts = BTreeSet::from(['\u{80}']);
        for range in sets.iter().flat_map(ClassUnicode::iter) {
            firsts.insert(range.start());
            firsts.extend((range.end()..=char::MAX).nth(1));
        }

        let mut stand_ins = HashMap::new();
        let mut runs = Vec::new();
        for &first in firsts.range('\u{80}'..) {
            let kind: Vec<bool> = sets.iter().map(|set| contains(set, first)).collect();
            runs.push(Stretch { first, stand_in: *stand_ins.entry(kind).or_insert(first) });
        }
        let stand_ins = stand_ins.into_values().map(|stand_in| ClassUnicodeRange::new(stand_in, stand_in));
        Self { runs, letters: ClassUnicode::new(stand_ins.chain([ClassUnicodeRange::new('\0', '\x7f')])) }
    }

    /// The text with its stand-in in place of each character past ASCII.
    pub(super) fn spell(&self, text: &str) -> String {
        let spell = |character: char| match self.runs.partition_point(|run| run.first <= character) {
            0 => character,
            runs_so_far => self.runs[runs_so_far - 1].stand_in,
        };
        text.chars().map(spell).collect()
    }

    /// The expression as text, with only this alphabet's letters in its classes. A character of a literal
    /// is a kind of its own, and so stands for itself.
    pub(super) fn rewrite(&self, expression: &Hir) -> String {
        let rewrite_all = |parts: &[Hir]| parts.iter().map(|part| self.rewrite(part)).collect::<Vec<_>>();
        match expression.kind() {
            HirKind::Class(Class::Unicode(class)) => {
                let mut class = class.clone();
                class.intersect(&self.letters);
                Hir::class(Class::Unicode(class)).to_string()
            }
            HirKind::Repetition(repetition) => {
                let most = repetition.max.map(|most| most.to_string()).unwrap_or_default();
                let laziness = if repetition.greedy { "" } else { "?" };
                format!("(?:{}){{{},{most}}}{laziness}", self.rewrite(&repetition.sub), repetition.min)
            }
            HirKind::Capture(capture) => format!("({})", self.rewrite(&capture.sub)),
            HirKind::Concat(parts) => rewrite_all(parts).concat(),
            HirKind::Alternation(parts) => format!("(?:{})", rewrite_all(parts).join("|")),
            HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) | HirKind::Look(_) => {
                expression.to_string()
            }
        }
    }
}

/// Adds each class of the expression, and each character of its literals as a set of one.
fn add_sets(expression: &Hir, sets: &mut Vec<ClassUnicode>) {
    match expression.kind() {
        HirKind::Class(Class::Unicode(class)) => sets.push(class.clone()),
        HirKind::Literal(literal) => {
            for character in String::from_utf8_lossy(&literal.0).chars() {
                sets.push(ClassUnicode::new([ClassUnicodeRange::new(character, character)]));
            }
        }
        other => other.subs().iter().for_each(|part| add_sets(part, sets)),
    }
}

fn contains(set: &ClassUnicode, character: char) -> bool {
    let ranges = set.ranges();
    let first_not_below = ranges.partition_point(|range| range.end() < character);
    ranges.get(first_not_below).is_some_and(|range| range.start() <= character)
}
