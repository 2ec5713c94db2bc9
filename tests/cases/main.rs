//! Clusters with their right answers, played through the proxy and the shipped rules.
//!
//! A case is a YAML file. Each of its `phases` has objects, the bodies of the exporters, and the minutes
//! for which they stand. `expect` has queries and what they must give. Its `variants` are small changes to
//! the cluster, each with answers of its own. See [`case::Case`] for all the keys.
//!
//! No alert may be raised but those in its `alerts`. In the case itself, `top`, `report`, the pages, the status
//! page and the rules must also [agree](agreement).
//!
//! `CASES=hami,kueue` plays only the files that have one of these words in their names.

mod agreement;
mod case;
mod explain;
mod play;
mod status_page;
mod surfaces;

use std::fs;

use labelgraft_tests::repository;

use crate::case::Case;

/// Plays each case in a folder, with its variants, and names all that are wrong.
fn assert_right(folder: &str) {
    let files = fs::read_dir(repository().join("tests/cases").join(folder)).expect("the folder exists");
    let words = std::env::var("CASES").unwrap_or_default();
    let mut played = 0;
    let mut wrong = Vec::new();
    for file in files.map(|entry| entry.expect("the folder is readable").path()) {
        let name = file.file_name().expect("a file has a name").to_string_lossy();
        if !words.split(',').any(|word| name.contains(word)) {
            continue;
        }
        for case in Case::with_variants(&file) {
            played += 1;
            if let Err(trouble) = play::play(&case) {
                wrong.push(format!("{}: {}\n{trouble}", file.display(), case.about));
            }
        }
    }
    assert!(played > 0 || !words.is_empty(), "{folder} has no cases");
    assert!(wrong.is_empty(), "{} of {played} are wrong:\n\n{}", wrong.len(), wrong.join("\n\n"));
}

#[test]
fn each_card_has_its_true_holder_or_is_unknown() {
    assert_right("holders");
}

#[test]
fn what_a_scheduler_counts_against_a_node_is_held_or_unplaced() {
    assert_right("schedulers");
}

#[test]
fn each_job_has_the_size_state_and_wait_that_its_queue_and_its_operator_give_it() {
    assert_right("jobs");
}

#[test]
fn each_job_and_pod_that_waits_is_counted_once_with_its_reason() {
    assert_right("waiting");
}

#[test]
fn the_figures_and_alerts_tell_what_each_card_really_does() {
    assert_right("readings");
}

#[test]
fn the_users_own_labels_reach_the_ledger_and_the_rules() {
    assert_right("labels");
}
