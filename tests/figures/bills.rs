//! Bills over back-filled history.

use labelgraft_tests::{Dir, labelgraft, run};
use serde_json::{Value, json};

use crate::history::{History, free, held, report, rows};

#[test]
fn a_month_runs_from_midnight_to_midnight_across_a_change_of_the_clocks() {
    // October in Berlin starts two hours before UTC's, and has 745 hours.
    let (start, end) = (-120, -120 + 745 * 60);
    let middle = start + 400 * 60;
    let prometheus = History::default()
        .row(&held("H100-0", "september"), start - 60..start, [1.0, 1.0, 700.0])
        .row(&held("H100-0", "vision"), start..middle, [1.0, 0.5, 400.0])
        .row(&held("H100-0", "speech"), middle..end, [1.0, 0.01, 100.0])
        .row(&held("H100-0", "november"), end..end + 60, [1.0, 1.0, 700.0])
        .row(&free("L4-0"), start - 60..end + 60, [1.0, 0.0, 20.0])
        .price("H100", start..start + 100 * 60, 4.0)
        .price("H100", start + 100 * 60..end, 3.0)
        .price("L4", start + 1..end, 0.5)
        .serve(&[]);
    let month = ["--month", "2025-10", "--timezone", "Europe/Berlin", "--output", "csv"];
    let bill = run(labelgraft().args(["report", "--prometheus", &prometheus.url()]).args(month));
    assert_eq!(bill.stderr, "");
    assert_eq!(
        rows(&bill.success()),
        [
            // 100 hours at 4 and 300 at 3.
            "vision,held,400,200,0,160,1300,1",
            "speech,held,345,3.45,345,34.5,1035,1",
            ",free,745,0,,14.9,372.5,1",
        ]
    );
}

#[test]
fn two_proxies_count_once_whether_or_not_they_are_scraped_together() {
    for second in [10, 40] {
        let mut history = History::default();
        for (instance, second) in [("a", 10), ("b", second)] {
            history
                .scraped(instance, second)
                .row(&held("H100-0", "vision"), -1..120, [0.75, 0.6, 300.0])
                .row(&free("H100-0"), -1..120, [0.25, 0.0, 0.0]);
        }
        let prometheus = history.price("H100", 0..120, 4.0).serve(&[]);
        let bill = report(&prometheus.url(), 2, &[]).success();
        assert_eq!(rows(&bill), ["vision,held,1.5,1.2,0,0.6,6,1", ",free,0.5,0,,0,2,1"]);
    }
}

#[test]
fn a_card_that_changes_hands_in_a_rollout_is_billed_once() {
    // The old proxy lives on for 6 minutes, and never learns of the new holder. The two are scraped in turns,
    // so its scrapes stand for 3 of those minutes. The card later goes back.
    let prometheus = History::default()
        .scraped("old", 30)
        .row(&held("H100-0", "vision"), -1..66, [1.0, 1.0, 600.0])
        .scraped("new", 0)
        .row(&held("H100-0", "speech"), 60..90, [1.0, 0.5, 200.0])
        .row(&held("H100-0", "vision"), 90..120, [1.0, 0.0, 100.0])
        .price("H100", 0..120, 4.0)
        .serve(&[]);
    let url = prometheus.url();
    let speech = "speech,held,0.45,0.225,0,0.09,1.8,1";
    assert_eq!(rows(&report(&url, 2, &[]).success()), ["vision,held,1.55,1.05,0.5,0.68,6.2,1", speech]);
    assert_eq!(rows(&report(&url, 2, &["--where", "team=!vis*"]).success()), [speech]);
    assert_eq!(rows(&report(&url, 2, &["--where", r#"team=.*"}) or vector(1)"#]).stdout), [""; 0]);
    let by_node = report(&url, 2, &["--by", "node,modelName", "--where", "pod=vision-*"]).success();
    assert_eq!(rows(&by_node), ["gpu-1,H100,held,1.55,1.05,0.5,0.68,6.2,1"]);
}

#[test]
fn a_gap_is_billed_to_no_one_and_named() {
    let prometheus = History::default()
        .scraped("a", 20)
        .row(&held("H100-0", "vision"), -1..60, [1.0, 1.0, 500.0])
        .row(&held("H100-0", "vision"), 120..240, [1.0, 1.0, 500.0])
        .price("H100", 0..60, 4.0)
        .price("H100", 121..240, 4.0)
        .serve(&[]);
    let bill = report(&prometheus.url(), 4, &["--timezone", "Asia/Tokyo"]);
    assert_eq!(rows(&bill.stdout), ["vision,held,3,3,0,1.5,12,0.75"]);
    assert_eq!(bill.code, Some(1));
    assert!(
        bill.stderr.contains("2025-10-01T10:00:00+09:00 to 2025-10-01T11:00:00+09:00"),
        "{}",
        bill.stderr
    );
    let allowed = report(&prometheus.url(), 4, &["--timezone", "Asia/Tokyo", "--min-coverage", "0.75"]);
    assert_eq!(allowed.success(), bill.stdout);
}

#[test]
fn a_slow_scrape_is_whole_and_downsampled_history_is_not() {
    let vision = held("H100-0", "vision");
    let prometheus = History::default()
        .series("labelgraft_gpu_share", &vision, (0..60).step_by(2), 1.0)
        .series("labelgraft_gpu_share", &vision, (60..120).step_by(10), 1.0)
        .serve(&[]);
    assert_eq!(rows(&report(&prometheus.url(), 1, &[]).success()), ["vision,held,1,,,,,1"]);
    assert_eq!(report(&prometheus.url(), 2, &[]).code, Some(1));
}

#[test]
fn what_cannot_be_told_is_null_or_in_a_state_of_its_own() {
    let unknown = |labels: String| labels.replace("none", "unknown");
    let unplaced =
        |team, resource| format!(r#"node="gpu-1",pod="{team}",team="{team}",resource="{resource}""#);
    let prometheus = History::default()
        .row(&held("H100-0", "vision"), 0..60, [1.0, 0.0, 100.0])
        .series("labelgraft_gpu_video_busy", &held("H100-0", "vision"), 0..15, 0.5)
        .series("labelgraft_gpu_share", &held("T4-0", "speech"), 0..60, 1.0)
        .row(&unknown(held("H100-1", "vision")), 0..60, [1.0, 0.5, 300.0])
        .row(&unknown(free("H100-2")), 0..60, [1.0, 0.0, 50.0])
        .series("labelgraft_gpu_unplaced", &unplaced("robots", "nvidia.com/gpu"), 0..15, 2.0)
        .series("labelgraft_gpu_unplaced", &unplaced("search", "gpu-memory"), 0..60, 8000.0)
        .serve(&[]);
    let dir = Dir::new();
    let prices = dir.write("prices.yaml", "H100: 2.5\n");
    let bill = report(&prometheus.url(), 1, &["--prices", prices.to_str().unwrap()]);
    for cause in ["`T4` has no price", "25.00% of the GPUs had no activity", "`gpu-memory` are left out"] {
        assert!(bill.stderr.contains(cause), "{}", bill.stderr);
    }
    assert_eq!(bill.code, Some(1));
    assert_eq!(
        rows(&bill.stdout),
        [
            "speech,held,1,,,,,1",
            // It is not idle for the 15 minutes in which it plays video.
            "vision,held,1,0,0.75,0.1,2.5,1",
            ",unknown,1,0,,0.05,2.5,1",
            "vision,unknown,1,0.5,,0.3,2.5,1",
            "robots,unseen,0.5,,,,,1",
            "search,unseen,,,,,,1",
        ]
    );
}

#[test]
fn a_reading_counts_no_longer_than_it_is_served() {
    let vision = held("H100-0", "vision");
    let prometheus = History::default()
        .row(&vision, 0..30, [1.0, 0.0, 400.0])
        .series("labelgraft_gpu_share", &vision, 30..120, 1.0)
        .serve(&[]);
    let bill = report(&prometheus.url(), 2, &[]);
    assert!(bill.stderr.contains("75.00% of the GPUs had no power reading"), "{}", bill.stderr);
    assert_eq!(rows(&bill.success()), ["vision,held,2,0,0.5,0.2,,1"]);
}

#[test]
fn a_store_with_a_low_limit_is_asked_in_smaller_pieces() {
    let prometheus = History::default()
        .row(&held("H100-0", "vision"), 0..600, [1.0, 0.5, 300.0])
        .price("H100", 0..600, 4.0)
        .serve(&["--query.max-samples=200"]);
    assert_eq!(rows(&report(&prometheus.url(), 10, &[]).success()), ["vision,held,10,5,0,3,40,1"]);
}

#[test]
fn a_scrape_that_renames_the_pod_label_is_refused() {
    let labels = format!(r#"{},pod="labelgraft-x",exported_pod="train-0""#, free("H100-0"));
    let prometheus = History::default().row(&labels, 0..60, [1.0, 1.0, 300.0]).serve(&[]);
    let bill = report(&prometheus.url(), 1, &[]);
    assert_eq!((bill.code, bill.stdout.as_str()), (Some(1), ""));
    assert!(bill.stderr.contains("honor_labels"), "{}", bill.stderr);
}

#[test]
fn a_tenants_text_stays_text() {
    let mut history = History::default();
    for (card, team) in ["+1", "=SUM(1,2)", "@a;-b", "red\u{1b}[31m"].into_iter().enumerate() {
        history.series("labelgraft_gpu_share", &held(&format!("L4-{card}"), team), 0..60, 1.0);
    }
    let prometheus = history.serve(&[]);
    let expected = ["'+1", r#""'=SUM(1,2)""#, "'@a;'-b", r"red\u{1b}[31m"];
    let csv = report(&prometheus.url(), 1, &[]).success();
    assert_eq!(rows(&csv), expected.map(|team| format!("{team},held,1,,,,,1")));

    let print = |output| {
        let period = ["--from", "2025-10-01", "--to", "2025-10-01T01:00", "--output", output];
        run(labelgraft().args(["report", "--prometheus", &prometheus.url()]).args(period)).success()
    };
    assert!(!print("table").contains('\u{1b}'));
    assert_eq!(
        serde_json::from_str::<Value>(&print("json")).unwrap()["rows"][1],
        json!({
            "team": "=SUM(1,2)", "state": "held", "gpu_hours": 1.0, "busy_gpu_hours": null,
            "idle_gpu_hours": null, "kwh": null, "cost": null, "coverage": 1.0, "idle_cost": null,
            "overhead": null, "currency": null, "from": "2025-10-01T00:00:00+00:00",
            "to": "2025-10-01T01:00:00+00:00",
        })
    );
}
