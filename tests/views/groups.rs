//! How the rules are cut into groups.

use std::collections::BTreeSet;

use crate::shipped::{self, items, text};

/// The series that a rule, a panel or the manual adds up, or divides by each other.
const OF_ONE_MINUTE: [&[&str]; 5] = [
    &[
        "row:labelgraft_gpus:share",
        "row:labelgraft_gpus:busy",
        "row:labelgraft_gpus:measured",
        "row:labelgraft_gpus:idle",
        "row:labelgraft_gpus:vacant",
        "row:labelgraft_power_watts:sum",
        "node:labelgraft_gpus:present",
        "node:labelgraft_gpus:allocated",
        "node:labelgraft_gpus:free",
        "node:labelgraft_gpus:unknown",
        "node:labelgraft_gpus:busy",
        "node:labelgraft_gpus:measured",
        "node:labelgraft_allocated_gpus:busy",
        "node:labelgraft_allocated_gpus:measured",
        "node:labelgraft_allocated_gpus:vacant",
        "cluster:labelgraft_fleet_utilisation:ratio",
        "cluster:labelgraft_allocated_utilisation:ratio",
        "cluster:labelgraft_vacancy:ratio",
    ],
    &["card:labelgraft_activity:ratio", "card:labelgraft_power_watts:sum", "card:labelgraft_holder:info"],
    &["card:labelgraft_power_watts:idle", "card:labelgraft_power_watts:dynamic"],
    &["workload:labelgraft_gpus:sm_busy", "workload:labelgraft_gpus:sm_measured"],
    &["workload:labelgraft_gpus:tensor_busy", "workload:labelgraft_gpus:tensor_measured"],
];

#[test]
fn no_group_has_more_rules_than_mimir_takes() {
    for group in shipped::groups() {
        assert!(items(&group["rules"]).count() <= 20, "{} has over 20 rules", group["name"]);
    }
}

/// Prometheus runs each group at a moment of its own.
#[test]
fn series_that_must_be_of_one_minute_are_in_one_group() {
    let groups = shipped::groups();
    let group_of = |record: &&str| {
        let group = groups.iter().find(|group| items(&group["rules"]).any(|rule| rule["record"] == *record));
        text(&group.unwrap_or_else(|| panic!("no rule records {record}"))["name"])
    };
    for records in OF_ONE_MINUTE {
        let names = BTreeSet::from_iter(records.iter().map(group_of));
        assert_eq!(names.len(), 1, "{records:?} are in {names:?}");
    }
}
