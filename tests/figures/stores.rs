//! Prometheus and VictoriaMetrics give the same figures for the same history.

use std::time::SystemTime;

use labelgraft_tests::{labelgraft, run};

use crate::history::{History, ORIGIN, free, held, report, rows};

#[track_caller]
fn assert_bill(history: &History, hours: u8, expected: &[&str]) {
    let (prometheus, victoria) = history.serve_twice();
    for (store, url) in [("Prometheus", prometheus.url()), ("VictoriaMetrics", victoria.url())] {
        assert_eq!(rows(&report(&url, hours, &[]).success()), expected, "{store}");
    }
}

#[test]
fn a_rollout_shared_cards_video_and_unseen_grants_are_billed_alike() {
    let shared = |team| held("H100-1", team).replace("none", "time-slicing");
    let unplaced = r#"node="gpu-1",pod="robots",team="robots",resource="nvidia.com/gpu""#;
    let mut history = History::default();
    history
        // The old proxy's scrapes stand for half of the 6 minutes in which both run.
        .scraped("old", 30)
        .row(&held("H100-0", "vision"), -1..66, [1.0, 1.0, 600.0])
        .scraped("new", 0)
        .row(&held("H100-0", "speech"), 60..120, [1.0, 0.0, 200.0])
        .series("labelgraft_gpu_video_busy", &held("H100-0", "speech"), 60..90, 0.5)
        .series("labelgraft_gpu_video_busy", &held("H100-0", "speech"), 90..120, 0.0)
        // Activity of 0.02 is under 5% of the first share, and over 5% of the second.
        .row(&shared("maps"), 0..120, [0.75, 0.02, 75.0])
        .row(&shared("search"), 0..120, [0.25, 0.02, 25.0])
        .row(&free("H100-2"), 0..120, [1.0, 0.0, 50.0])
        .series("labelgraft_gpu_unplaced", unplaced, 0..15, 2.0)
        .price("H100", 0..120, 4.0);
    let expected = [
        "maps,held,1.5,0.04,1.5,0.15,6,1",
        "vision,held,1.05,1.05,0,0.63,4.2,1",
        "speech,held,0.95,0,0.5,0.19,3.8,1",
        "search,held,0.5,0.04,0,0.05,2,1",
        ",free,2,0,,0.1,8,1",
        "robots,unseen,0.5,,,,,1",
    ];
    assert_bill(&history, 2, &expected);
}

#[test]
fn a_frozen_card_is_billed_but_not_measured() {
    // The counter last moves in minute 20, so the card is frozen from minute 30: for 1 minute, or for 30.
    for (thaw, expected) in [
        (30, "vision,held,2,0.06,2,1.2,,1"),
        (31, "vision,held,2,0.0595,1.983333,1.19,,1"),
        (60, "vision,held,2,0.045,1.5,0.9,,1"),
    ] {
        let mut history = History::default();
        history
            .scraped("a", 20)
            .row(&held("H100-0", "vision"), -1..120, [1.0, 0.03, 600.0])
            .energy("H100-0", -30..130, 21..thaw)
            // A card without a meter is never frozen.
            .row(&free("L4-0"), -1..120, [1.0, 0.0, 20.0])
            .series("labelgraft_card_energy_joules_total", r#"UUID="L4-0""#, -30..130, 0.0);
        assert_bill(&history, 2, &[expected, ",free,2,0,,0.04,,1"]);
    }
}

#[test]
fn a_whole_fleet_can_be_frozen() {
    let mut history = History::default();
    for card in 0..20 {
        let card = format!("H100-{card}");
        history.row(&held(&card, "vision"), 0..60, [1.0, 0.0, 100.0]).energy(&card, -30..70, 21..70);
    }
    // Each card is measured for its first 30 minutes.
    assert_bill(&history, 1, &["vision,held,20,0,10,1,,1"]);
}

#[test]
fn top_counts_two_proxies_once_and_does_not_measure_a_frozen_card() {
    let now = (SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 - ORIGIN) / 60;
    let minutes = now - 30..now + 30;
    let mut history = History::default();
    for (instance, second) in [("a", 10), ("b", 40)] {
        history
            .scraped(instance, second)
            .row(&held("H100-0", "vision"), minutes.clone(), [1.0, 0.01, 100.0])
            .energy("H100-0", minutes.clone(), 0..0)
            .row(&held("H100-1", "speech"), minutes.clone(), [1.0, 0.01, 300.0])
            .energy("H100-1", minutes.clone(), minutes.clone());
    }
    let (prometheus, victoria) = history.serve_twice();
    for (store, url) in [("Prometheus", prometheus.url()), ("VictoriaMetrics", victoria.url())] {
        let top = run(labelgraft().args(["top", "--prometheus", &url, "--output", "csv"]));
        assert!(top.stderr.contains("50.00% of the GPUs had no activity"), "{store}: {}", top.stderr);
        assert_eq!(rows(&top.success()), ["speech,held,1,,,,,,,", "vision,held,1,0.01,1,,,,100,"], "{store}");
    }
}
