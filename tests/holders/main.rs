//! A property test of who holds each GPU.
//!
//! A seed makes a true allocation (`truth`) and chooses which sources the cluster has (`sources`). From those
//! follows what the exporter, the kubelet and the schedulers would show (`exporter`, `amd_exporter`, `objects`,
//! `schedulers`, `dra`), and none of that uses the ledger's code. The ledger's `answer` must then pass the `checks`, but for
//! the `exceptions` that no evidence could tell.
//!
//! `HOLDERS_SEEDS=5000..9000` tries other seeds, and `HOLDERS_SEEDS=17..18` only one.

mod amd_exporter;
mod answer;
mod case;
mod checks;
mod coverage;
mod dra;
mod exceptions;
mod exporter;
mod objects;
mod schedulers;
mod sources;
mod truth;

use std::ops::Range;

use fastrand::Rng;

use crate::answer::Answer;
use crate::case::Case;
use crate::checks::Check;
use crate::sources::Sources;

const SEEDS_WITH_SOURCES_MISSING: Range<u64> = 0..2500;
const SEEDS_WITH_ALL_SOURCES: Range<u64> = 0..625;

#[test]
fn with_sources_missing_no_bill_is_wrong_and_nothing_held_is_free() {
    try_seeds(SEEDS_WITH_SOURCES_MISSING, Sources::some, &checks::ALWAYS);
}

#[test]
fn with_all_sources_the_ledger_is_exact() {
    try_seeds(SEEDS_WITH_ALL_SOURCES, Sources::all, &[&checks::ALWAYS[..], &[checks::is_exact]].concat());
}

/// Fails with a line for each seed that has a fault, and the inputs of the first.
fn try_seeds(default: Range<u64>, choose_sources: fn(&mut Rng) -> Sources, checks: &[Check]) {
    let mut faults = Vec::new();
    let mut first = None;
    for seed in chosen_seeds().unwrap_or(default) {
        let case = Case::new(seed, choose_sources);
        let answer = Answer::of(&case);
        if let Err(fault) = checks.iter().try_for_each(|check| check(&case, &answer)) {
            faults.push(format!("seed {seed}, {:?}: {fault}", case.node.kind));
            first.get_or_insert_with(|| format!("{answer}{case}"));
        }
    }
    if let Some(first) = first {
        panic!("{} seeds fail:\n{}\n\n{first}", faults.len(), faults.join("\n"));
    }
}

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("HOLDERS_SEEDS").ok()?;
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    Some(range.expect("HOLDERS_SEEDS should be like 0..1000"))
}
