//! Checks the sources `labels.NAME`, through which one rule reads another.

use std::collections::BTreeMap;

use labelgraft_enrich::{Policy, Rule, Source, Step};

use crate::yaml::{Place, Problem, suggestion};

/// The most rules that may wait on each other, one after another.
const MAX_DEPTH: usize = 16;

/// Each name must be a rule's or a constant label's, and none may lead back to where it started.
/// `place_of` says where a rule is written.
pub(super) fn check(policy: &Policy, place_of: impl Fn(&str) -> Place) -> Result<(), Problem> {
    let constants = policy.constants.labels().map(|constant| (constant.name, Vec::new()));
    let rules = policy.rules.iter().map(|rule| (rule.name.as_str(), names_read_by(rule)));
    let mut waiting: BTreeMap<&str, Vec<&str>> = constants.chain(rules).collect();
    for (name, read) in &waiting {
        if let Some(unknown) = read.iter().find(|read| !waiting.contains_key(*read)) {
            let known: Vec<_> = waiting.keys().copied().collect();
            let advice = suggestion(unknown, &known);
            return Err(place_of(name).problem(format!("`labels.{unknown}` names no rule; {advice}")));
        }
    }

    // Each round takes away the rules that wait for no other.
    for _ in 0..MAX_DEPTH {
        let earlier = waiting.clone();
        waiting.retain(|_, read| read.iter().any(|read| earlier.contains_key(read)));
    }
    let Some(&first) = waiting.keys().next() else { return Ok(()) };
    let mut path = vec![first];
    for _ in 0..MAX_DEPTH {
        let last = path[path.len() - 1];
        let Some(&next) = waiting[last].iter().find(|read| waiting.contains_key(*read)) else { break };
        if let Some(start) = path.iter().position(|&name| name == next) {
            let circle = path[start..].join(" reads ");
            return Err(place_of(next).problem(format!("the rules form a circle: {circle} reads {next}")));
        }
        path.push(next);
    }
    Err(place_of(first).problem(format!("more than {MAX_DEPTH} rules read each other in a row")))
}

fn names_read_by(rule: &Rule) -> Vec<&str> {
    let sources = rule.steps.iter().flat_map(Step::sources);
    sources
        .filter_map(|source| if let Source::Label(name) = source { Some(name.as_str()) } else { None })
        .collect()
}
