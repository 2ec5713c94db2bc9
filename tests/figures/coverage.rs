//! What is missing is counted and named, and what did not exist is not.

use crate::recording::{ALL, Bill, HOUR, Recording, every};

const DAY: i64 = 24 * HOUR;

#[test]
fn a_node_whose_proxy_is_down_is_named_and_its_pods_are_unseen() {
    let day = every(60, -600..25 * HOUR);
    let mut recording = Recording::default();
    recording.row("a", "red", &day, &[]).row("b", "blue", &day.clone().except(3 * HOUR..21 * HOUR), &[]);
    for (node, team) in [("node-a", "red"), ("node-b", "blue")] {
        recording.listed(node, 1.0, &day, &[]).running(node, team, &day, &[]);
    }
    recording.central(&day, &[]).price(4.0, &day, &[]).in_both_stores(|url| {
        let bill = Bill::over(url, 0..24 * HOUR, &[]);
        bill.assert_fails(&[
            "`node-b` are missing from 2025-10-01T03:00:00+00:00 to 2025-10-01T21:00:00+00:00",
        ]);
        assert!(bill.gives("held", "gpu_hours", &[("red", 24.0), ("blue", 6.0)]), "{bill:?}");
        assert!(bill.gives("unseen", "gpu_hours", &[("blue", 18.0)]) && bill.rows[2]["cost"].is_null());
        assert_eq!(bill.coverage(), 30.0 / 48.0);

        Bill::over(url, 0..24 * HOUR, &["--where=team=red"]).assert_whole("cost", &[("red", 96.0)]);
        assert_eq!(Bill::over(url, 0..24 * HOUR, &["--where=team=blue"]).coverage(), 0.25);
        let lenient = Bill::over(url, 0..24 * HOUR, &["--min-coverage=0"]);
        assert!(lenient.code == Some(0) && lenient.notes.contains("node-b"), "{lenient:?}");
    });
}

#[test]
fn a_cluster_that_is_away_counts_at_its_last_size() {
    let mut recording = Recording::default();
    recording.row("a", "red", &every(30, ALL), &[("cluster", "eu")]);
    for card in ["b", "c", "d"] {
        recording.row(card, "blue", &every(30, -600..HOUR), &[("cluster", "us-east")]);
    }
    recording.in_both_stores(|url| {
        for (filter, coverage) in [("cluster=*", 5.0 / 8.0), ("cluster=us-east", 0.5), ("team=blue", 0.5)] {
            let bill = Bill::of(url, &["--where", filter]);
            bill.assert_fails(&["nothing of the cluster `us-east` from 2025-10-01T01:00:00+00:00"]);
            assert!((bill.coverage() - coverage).abs() < 0.001 && !bill.notes.contains("node-b"), "{bill:?}");
        }
        Bill::of(url, &["--where", "cluster=eu"]).assert_whole("gpu_hours", &[("red", 2.0)]);
        // It left before this period began.
        Bill::over(url, 2 * HOUR..3 * HOUR, &[]).assert_fails(&["`us-east`"]);
    });
}

#[test]
fn a_pool_that_scales_to_zero_has_no_gap() {
    // The same machine is switched off and on again. The central proxy never stops.
    let on = every(30, 900..6300).except(2700..5400);
    let mut recording = Recording::default();
    recording.row("a", "red", &on, &[]).listed("node-a", 1.0, &on, &[]).central(&every(30, ALL), &[]);
    recording.in_both_stores(|url| {
        Bill::of(url, &[]).assert_whole("gpu_hours", &[("red", 0.75)]);
        let empty = Bill::over(url, HOUR..HOUR + 900, &[]);
        assert_eq!((empty.code, &*empty.notes, empty.rows.len()), (Some(0), "", 0));
        Bill::over(url, HOUR..HOUR + 900, &["--where=team=rde"]).assert_fails(&["no row fits"]);
    });
}

#[test]
fn with_no_list_a_card_is_missing_between_two_sightings_even_outside_the_period() {
    let mut recording = Recording::default();
    let long = every(60, -9 * HOUR..9 * HOUR);
    recording
        .row("a", "red", &long, &[])
        .row("early", "red", &long.clone().except(-8 * HOUR..HOUR), &[])
        .row("throughout", "red", &long.except(-8 * HOUR..8 * HOUR), &[])
        .row("new", "red", &every(60, HOUR..9 * HOUR), &[]);
    let bill = Bill::of(&recording.serve().url(), &[]);
    bill.assert_fails(&[
        "`node-throughout` are missing",
        "(120 min)",
        "`node-early` are missing",
        "(60 min)",
    ]);
    assert!((bill.coverage() - 4.0 / 7.0).abs() < 0.001 && !bill.notes.contains("node-new"), "{bill:?}");
}

#[test]
fn a_listed_node_counts_by_its_cards_and_not_by_their_names_or_its_devices() {
    let always = every(30, ALL);
    let mut recording = Recording::default();
    recording
        .central(&always, &[])
        // A new machine takes the name, and each card is ten devices.
        .listed("replaced", 10.0, &always, &[])
        .row("old", "red", &every(30, -600..HOUR), &[("node", "replaced")])
        .row("new", "red", &every(30, HOUR..3 * HOUR), &[("node", "replaced")])
        // One of two cards falls off the bus.
        .listed("lame", 2.0, &always, &[])
        .row("sound", "red", &always, &[("node", "lame")])
        .row("lost", "red", &every(30, -600..HOUR), &[("node", "lame")])
        .listed("never-seen", 2.0, &always, &[("node_pool", "new")])
        .listed("no-gpus", 0.0, &always, &[]);
    let url = recording.serve();
    let bill = Bill::of(&url.url(), &[]);
    bill.assert_fails(&["`never-seen`", "`lame`"]);
    assert!((bill.coverage() - 0.5).abs() < 0.001 && bill.notes.matches("gap:").count() == 2, "{bill:?}");
    assert!(!Bill::of(&url.url(), &["--where=node_pool=!new"]).notes.contains("never-seen"));
}

#[test]
fn no_filter_on_cards_hides_a_dark_node_of_the_chosen_team() {
    let always = every(30, ALL);
    let pod = [
        ("node", "dark"),
        ("team", "blue"),
        ("namespace", "blue"),
        ("pod", "p"),
        ("resource", "nvidia_com_gpu"),
    ];
    let mut recording = Recording::default();
    recording.central(&always, &[]).row("a", "blue", &always, &[]).row("b", "red", &always, &[]);
    recording.listed("dark", 1.0, &always, &[]).running("dark", "blue", &always, &[]);
    let prometheus = recording.series("labelgraft_gpu_unplaced", &pod, &every(30, 0..HOUR), 1.0).serve();
    for filter in ["--where=state=held", "--where=modelName=H100", "--where=UUID=GPU-*"] {
        let bill = Bill::of(&prometheus.url(), &["--where=team=blue", filter]);
        bill.assert_fails(&["`dark`"]);
        assert_eq!(bill.coverage(), 0.5);
        Bill::of(&prometheus.url(), &["--where=team=red", filter]).assert_whole("gpu_hours", &[("red", 2.0)]);
    }
    // The pod is both unplaced and running in the first hour, and counts once.
    assert!(Bill::of(&prometheus.url(), &[]).gives("unseen", "gpu_hours", &[("blue", 2.0)]));
}

#[test]
fn a_card_that_is_away_for_the_whole_period_is_missing_unless_its_node_has_shrunk() {
    let long = every(30, -2 * HOUR..4 * HOUR);
    let [before, after] = [-2 * HOUR..-HOUR, -HOUR..4 * HOUR].map(|time| every(30, time));
    let mut recording = Recording::default();
    for node in ["lame", "shrunk"] {
        let on_node = [("node", node)];
        recording.row(&format!("{node}-0"), "red", &long, &on_node).row(
            &format!("{node}-1"),
            "red",
            &before,
            &on_node,
        );
    }
    recording.central(&long, &[]).listed("lame", 2.0, &long, &[]);
    recording.listed("shrunk", 2.0, &before, &[]).listed("shrunk", 1.0, &after, &[]);
    let bill = Bill::of(&recording.serve().url(), &[]);
    bill.assert_fails(&["`lame`"]);
    assert!((bill.coverage() - 2.0 / 3.0).abs() < 0.001 && !bill.notes.contains("shrunk"), "{bill:?}");
}

#[test]
fn a_list_that_begins_later_does_not_excuse_an_outage() {
    let mut recording = Recording::default();
    recording.row("a", "red", &every(30, ALL).except(1800..5400), &[]).central(&every(30, ALL), &[]);
    recording.listed("node-a", 1.0, &every(30, 2 * HOUR + 600..3 * HOUR), &[]);
    Bill::of(&recording.serve().url(), &[]).assert_fails(&["`node-a` are missing", "(60 min)"]);
}

#[test]
fn an_outage_of_days_is_missing_and_what_was_retired_days_ago_is_not() {
    let weeks = every(240, -9 * DAY..9 * DAY);
    let mut recording = Recording::default();
    recording
        .row("a", "red", &weeks, &[])
        .row("down", "red", &weeks.clone().except(6 * HOUR..4 * DAY), &[])
        .row("b", "red", &weeks.except(-3 * DAY..3 * DAY), &[("cluster", "away")])
        .row("c", "red", &every(240, -9 * DAY..-3 * DAY), &[("cluster", "retired")])
        .row("gone", "red", &every(240, -9 * DAY..-3 * DAY), &[]);
    recording.in_both_stores(|url| {
        let bill = Bill::over(url, 0..DAY, &[]);
        bill.assert_fails(&["`node-down` are missing", "nothing of the cluster `away`"]);
        assert!(
            (bill.coverage() - 30.0 / 72.0).abs() < 0.001 && bill.notes.matches("gap:").count() == 2,
            "{bill:?}"
        );
    });
}

#[test]
fn a_cluster_that_gets_a_name_is_not_away() {
    let mut recording = Recording::default();
    recording.row("a", "red", &every(30, -600..HOUR), &[]);
    recording.row("a", "red", &every(30, HOUR..3 * HOUR), &[("cluster", "eu")]);
    Bill::of(&recording.serve().url(), &[]).assert_whole("gpu_hours", &[("red", 2.0)]);
}

#[test]
fn the_twenty_longest_gaps_are_named() {
    let mut recording = Recording::default();
    for minutes in 0..30 {
        recording.row(&minutes.to_string(), "red", &every(30, ALL).except(600..600 + 60 * minutes), &[]);
    }
    let notes = Bill::of(&recording.serve().url(), &["--min-coverage=0"]).notes;
    let lines = Vec::from_iter(notes.lines());
    assert!(lines[0].contains("`node-29`") && lines[19].contains("`node-10`"), "{notes}");
    assert!(lines[20].contains("and 4 more gaps") && lines.len() == 21, "{notes}");
}

#[test]
fn a_value_that_no_row_has_fails_the_bill() {
    let mut recording = Recording::default();
    let prometheus =
        recording.row("a", "red", &every(30, ALL), &[]).row("b", "blue", &every(30, ALL), &[]).serve();
    let bill = |filters: &[&str]| Bill::of(&prometheus.url(), filters);
    bill(&["--where=team=Red"]).assert_fails(&["no row fits `team=Red`; the nearest: `red`"]);
    let half = bill(&["--where=team=red", "--where=team=bleu*"]);
    half.assert_fails(&["the nearest: `blue`"]);
    assert!(half.gives("held", "gpu_hours", &[("red", 2.0)]));
    bill(&["--where=taem=red"]).assert_fails(&["no row has the label `taem`"]);
    bill(&["--where=team=red", "--where=team=!test"]).assert_whole("gpu_hours", &[("red", 2.0)]);
}
