//! What to act on, and where a pod would fit, in a fleet whose answers are worked out by hand.

use std::ops::Range;

use serde_json::{Value, json};

use crate::cache::now;
use crate::history::ORIGIN;
use crate::pages::{api, views};
use crate::recording::{HOUR, Labels, Recording, every};

pub(crate) fn job(name: &str) -> [(&str, &str); 5] {
    [("namespace", "ml"), ("workload_kind", "Job"), ("workload", name), ("team", "vision"), ("user", "ada")]
}

/// A job's row on a whole H100 of the node `n`, or with no name its free row.
pub(crate) fn hold(recording: &mut Recording, card: &str, name: &str, time: Range<i64>, busy: f64) {
    let of_card = [("UUID", card), ("gpu", card), ("modelName", "H100"), ("node", "n"), ("sharing", "none")];
    let owner: Labels<'_> = if name.is_empty() { &[] } else { &job(name) };
    let (labels, times) = ([&of_card, owner, &[("pod", name)]].concat(), every(120, time));
    recording
        .series("labelgraft_gpu_share", &labels, &times, 1.0)
        .series("labelgraft_gpu_busy", &labels, &times, busy)
        .series("labelgraft_gpu_memory_used_bytes", &labels, &times, busy * 1e10);
}

/// Some columns of each row of a table.
pub(crate) fn columns(table: &Value, keys: &[&str]) -> Value {
    let rows = table["rows"].as_array().unwrap_or_else(|| panic!("{table}"));
    rows.iter().map(|row| keys.iter().map(|&key| row[key].clone()).collect::<Value>()).collect()
}

#[test]
fn each_finding_has_its_cost_and_its_beginning_and_the_dearest_is_first() {
    let now = now();
    let (start, end) = (now - 5 * HOUR, now + 540);
    let since = |hours: i64| every(60, now - hours * HOUR..end);
    let with = |name, more: Labels<'static>| [&job(name)[..], more].concat();
    let mut recording = Recording::default();
    for (card, name, time, busy) in [
        ("0", "stuck", start..end, 1.0),
        ("1", "stuck", start..end, 1.0),
        ("2", "lab", start..now - 2 * HOUR, 0.5),
        ("2", "lab", now - 2 * HOUR..end, 0.0),
        ("3", "", start..now - 3 * HOUR, 0.0),
        ("3", "", now - 3 * HOUR..end, 0.9),
        ("4", "small", start..end, 0.1),
        ("5", "slow", start..end, 0.9),
        // It has rested for too short a time to be a finding.
        ("6", "pause", start..now - 300, 0.9),
        ("6", "pause", now - 300..end, 0.0),
        ("7", "crashed", start..now - 4 * HOUR, 0.9),
        ("7", "", now - 4 * HOUR..end, 0.0),
    ] {
        hold(&mut recording, card, name, time, busy);
    }
    let lag = with("slow", &[("node", "n"), ("gpu", "5"), ("lags_in", "clock")]);
    let advice = with("small", &[("pod", "small"), ("profile", "1g.10gb")]);
    let hit = with("crashed", &[("node", "n"), ("gpu", "7"), ("reason", "xid"), ("xid", "79")]);
    let crash = now - 4 * HOUR;
    let prometheus = recording
        .price(4.0, &since(5), &[])
        .series("node:labelgraft_faulty:bool", &[("node", "n")], &since(5), 0.0)
        .series("workload:labelgraft_whole_cards:hung", &job("stuck"), &since(1), 2.0)
        .series("workload_card:labelgraft_straggler:ratio10m", &lag, &since(4), 0.75)
        .series("pod:labelgraft_mig_advice:info", &advice, &since(1), 1.0)
        .series(
            "workload_card:labelgraft_fault_hit:timestamp_seconds",
            &hit,
            &every(60, crash..crash + 300),
            (ORIGIN + crash) as f64,
        )
        .serve();
    let views = views("--prometheus", &prometheus.url());

    // A card costs 96 a day. A seventh of one would do for `small`, and `slow` lags by a quarter.
    let findings = api(&views, "attention/findings");
    assert_eq!(
        columns(&findings, &["kind", "workload", "team", "user", "cost_per_day"]),
        json!([
            ["hung", "stuck", "vision", "ada", 192.0],
            ["idle", "lab", "vision", "ada", 96.0],
            ["no_holder", "", "", "", 96.0],
            ["smaller_gpu", "small", "vision", "ada", 82.29],
            ["straggler", "slow", "vision", "ada", 24.0],
            ["fault", "crashed", "vision", "ada", null],
        ])
    );
    for (row, hours) in findings["rows"].as_array().unwrap().iter().zip([1, 2, 3, 5, 4, 4]) {
        let error = row["since"].as_f64().unwrap() - (ORIGIN + now - hours * HOUR) as f64;
        assert!(error.abs() < 180.0, "{row} is {error} seconds off");
    }

    assert_eq!(api(&views, "attention/findings?range=15m")["rows"].as_array().unwrap().len(), 6);

    // Card 7 is free, and card 3 is at work for no one. Two more have idle pods.
    let fit =
        |gpus: u8| columns(&api(&views, &format!("nodes/fit?fit={gpus}")), &["fits", "usable_gpus", "pod"]);
    assert_eq!(fit(1), json!([["now", 1.0, ""]]));
    assert_eq!(fit(3), json!([["once idle pods go", 1.0, "lab"], ["once idle pods go", 1.0, "pause"]]));
    assert_eq!(fit(4), json!([]));
}
