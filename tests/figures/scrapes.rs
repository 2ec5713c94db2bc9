//! Every stored scrape counts, whatever the store's lookback, markers and timestamps.

use crate::recording::{ALL, Bill, HOUR, Recording, Times, every};

#[track_caller]
fn assert_hours(recording: &Recording, expected: &[(&str, f64)]) {
    recording.in_both_stores(|url| Bill::of(url, &[]).assert_whole("gpu_hours", expected));
}

#[test]
fn a_pod_in_the_first_half_of_each_minute_pays_half() {
    let mut recording = Recording::default();
    for start in (0..2 * HOUR).step_by(60) {
        let times = Times { scrapes: vec![start + 5, start + 20], markers: vec![start + 35] };
        recording.row("a", "red", &times, &[("pod", &format!("cron-{start}"))]);
    }
    recording.row("a", "", &every(15, ALL).failing(|scrape, _| scrape % 4 < 2), &[]);
    assert_hours(&recording, &[("red", 1.0)]);
}

#[test]
fn a_node_that_vanishes_with_no_marker_is_not_billed_on() {
    let mut recording = Recording::default();
    for node in 0..10 {
        recording.row(&format!("spot-{node}"), "red", &every(30, 600 * node..600 * node + 720), &[]);
    }
    assert_hours(recording.row("b", "blue", &every(30, ALL), &[]), &[("red", 2.0), ("blue", 2.0)]);
}

#[test]
fn failed_and_rare_scrapes_lose_nothing() {
    let mut recording = Recording::default();
    recording.row("a", "red", &every(30, ALL).failing(|scrape, _| scrape % 7 == 3), &[]).row(
        "b",
        "blue",
        &every(240, ALL),
        &[],
    );
    assert_hours(&recording, &[("red", 2.0), ("blue", 2.0)]);
}

#[test]
fn a_pod_that_one_scrape_sees_pays_until_the_next() {
    let mut recording = Recording::default();
    for start in (120..3 * HOUR).step_by(240) {
        recording.row("a", "red", &every(240, start..start + 60), &[("pod", &format!("p-{start}"))]);
    }
    assert_hours(recording.row("a", "", &every(240, -480..3 * HOUR), &[]), &[("red", 1.0)]);
}

#[test]
fn the_rows_of_a_card_need_no_common_time_and_proxies_count_once() {
    let mut recording = Recording::default();
    for (team, share, shift) in [("red", 0.5, 0), ("blue", 0.25, 10), ("green", 0.25, 20)] {
        for (proxy, more) in [("first", 0), ("second", 4)] {
            let times = every(30, ALL.start + shift + more..ALL.end);
            recording.part("a", team, share, &times, &[("sharing", "mig"), ("instance", proxy)]);
        }
    }
    recording.row("b", "gold", &every(30, ALL), &[]);
    for start in (0..2 * HOUR).step_by(900) {
        recording.row("b", "gold", &every(30, start + 4..start + 120), &[("instance", "second")]);
    }
    assert_hours(&recording, &[("red", 1.0), ("blue", 0.5), ("green", 0.5), ("gold", 2.0)]);
}

#[test]
fn proxies_that_disagree_at_the_same_instant_count_alike() {
    let mut recording = Recording::default();
    recording.row("a", "red", &every(30, ALL), &[]).row(
        "a",
        "blue",
        &every(30, 0..HOUR),
        &[("instance", "second")],
    );
    assert_hours(&recording, &[("red", 1.5), ("blue", 0.5)]);
}

#[test]
fn a_row_that_the_store_has_lost_is_told_of() {
    let mut recording = Recording::default();
    recording.part("a", "red", 0.5, &every(30, ALL), &[]).part("a", "blue", 0.5, &every(30, -600..HOUR), &[]);
    let bill = Bill::of(&recording.serve().url(), &[]);
    assert!(bill.notes.contains("% of the cards' time is in no row"), "{bill:?}");
}
