//! Runs the hand-worked cases in `rules/` under promtool.
//!
//! promtool works out every rule that it is given for every minute of every case. So each case is given only
//! the rules that its checks rest on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use labelgraft_tests::{Dir, promtool, run};
use serde_json::{Value, json};

use crate::shipped::{CASES, files, items, parse, text};

/// One case, as a file of its own.
pub(crate) struct Trial {
    /// Its inputs and checks.
    pub(crate) case: Value,
    /// The groups of rules that it runs.
    pub(crate) groups: Vec<Value>,
    /// The names of those that must run first.
    pub(crate) order: Vec<Value>,
}

/// Every case, each with what it needs of these groups.
pub(crate) fn trials(groups: &[Value]) -> Vec<Trial> {
    let of_file = |file: Value| {
        let trial = |case: &Value| Trial {
            case: case.clone(),
            groups: needed(groups, case),
            order: items(&file["group_eval_order"]).cloned().collect(),
        };
        items(&file["tests"]).map(trial).collect::<Vec<_>>()
    };
    files(CASES).into_iter().map(parse).flat_map(of_file).collect()
}

/// Fails unless each passes.
pub(crate) fn assert_pass(trials: Vec<Trial>) {
    let dir = Dir::new();
    let write = |(index, trial): (usize, Trial)| -> PathBuf {
        let rules = dir.write(&format!("rules-{index}.json"), json!({"groups": trial.groups}).to_string());
        let file = json!({"rule_files": [rules], "group_eval_order": trial.order, "tests": [trial.case]});
        dir.write(&format!("case-{index}.json"), file.to_string())
    };
    run(promtool().args(["test", "rules"]).args(trials.into_iter().enumerate().map(write))).success();
}

/// The groups, less the rules that no check of the case reads, whether itself or through other rules.
fn needed(groups: &[Value], case: &Value) -> Vec<Value> {
    let queries = items(&case["promql_expr_test"]).map(|check| &check["expr"]);
    let alerts = items(&case["alert_rule_test"]).map(|check| &check["alertname"]);
    let mut read = BTreeSet::from_iter(queries.chain(alerts).flat_map(names_in));
    let is_read = |rule: &Value, read: &BTreeSet<&str>| match rule["alert"].as_str() {
        Some(alert) => read.contains(alert) || read.contains("ALERTS"),
        None => read.contains(text(&rule["record"])),
    };

    let mut unread = Vec::from_iter(groups.iter().flat_map(|group| items(&group["rules"])));
    while let Some(index) = unread.iter().position(|rule| is_read(rule, &read)) {
        read.extend(names_in(&unread.swap_remove(index)["expr"]));
    }

    let mut groups = groups.to_vec();
    for group in &mut groups {
        group["rules"] = items(&group["rules"]).filter(|rule| is_read(rule, &read)).cloned().collect();
    }
    groups
}

fn names_in(query: &Value) -> impl Iterator<Item = &str> {
    text(query).split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter))
}
