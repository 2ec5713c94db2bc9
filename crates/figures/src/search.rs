//! Finds the names that have a text in them, whatever they name.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::{Answers, Digest, Labels, OTHERS, Period};

/// The labels that are searched, in the order of their results.
pub const NAMES: &[&str] =
    &["user", "team", "workload", "node", "namespace", "queue", "modelName", "node_pool", "cluster"];

const MAX_FOUND: usize = 100;

/// Each label with a value that has the text, in any case. If any value is just the text, only those are given.
pub(crate) fn search(
    text: &str,
    answers: &Answers,
    digests: &[Arc<Digest>],
    period: Period,
) -> Vec<(&'static str, String)> {
    let text = text.to_lowercase();
    let mut found = BTreeSet::new();
    let mut note = |labels: &Labels| {
        for (rank, name) in NAMES.iter().enumerate() {
            let value = labels.get(name);
            if value != OTHERS && value.to_lowercase().contains(&text) {
                found.insert((value.len() > text.len(), rank, value.to_owned()));
                if found.len() > MAX_FOUND {
                    found.pop_last();
                }
            }
        }
    };
    answers.present.rows.iter().map(|row| &row.labels).chain(answers.facts.labels()).for_each(&mut note);
    let in_period = digests.iter().filter(|digest| !digest.steps.within(period).is_empty());
    in_period.flat_map(|digest| digest.records(NAMES)).for_each(|record| note(&record.labels));
    let has_whole = found.first().is_some_and(|(is_longer, ..)| !is_longer);
    let found = found.into_iter().filter(|(is_longer, ..)| !(has_whole && *is_longer));
    found.map(|(_, rank, value)| (NAMES[rank], value)).collect()
}
