//! One month that is worked out by hand: October 2025 in Berlin, which has 745 hours as summer time ends.
//!
//! | Card | Where | Who | Hours | Rate | Cost |
//! |---|---|---|---|---|---|
//! | H100 | eu | vision's `train`, but for an outage of 10 hours on the 20th | 336 + 399 | 2.10, from the 15th 2.30 | 705.60 + 917.70 |
//! | H100 | eu, spot | speech's `lab`, idle throughout | 745 | 3.40 | 2533.00 |
//! | H100 | eu | No one | 336 + 409 | 2.10, 2.30 | 1646.30 |
//! | A100 | us | A seventh for vision's `serve` | 106.43 | 2.80 | 298.00 |
//! | | | The rest free | 638.57 | 1.00 | 638.57 |
//!
//! In September there was only `train`, for 720 hours at 2.10, which is 1512.00.

use std::process::Command;

use labelgraft_tests::{Dir, labelgraft};

use crate::recording::{HOUR, Recording, every};

const DAY: i64 = 24 * HOUR;

/// Midnight in Berlin is two hours before the origin.
const START: i64 = -2 * HOUR;
const END: i64 = START + 745 * HOUR;

pub(crate) const RATE_CARD: &str = r#"currency: EUR
rates:
  - {where: {mig_profile: 1g.10gb}, price: 2.80}
  - {where: {modelName: "*H100*", node_pool: spot}, price: 3.40}
  - {where: {modelName: "*H100*"}, from: 2025-10-15, price: 2.30}
  - {where: {modelName: "*H100*"}, price: 2.10}
  - {where: {cluster: us}, price: 1}
budgets:
  - {where: {team: vision}, per_month: 2000}
  - {where: {team: speech}, gpu_hours_per_month: 700}
"#;

pub(crate) fn october() -> Recording {
    // Each scrape is on a whole five minutes, so that each hour is exact.
    let scrapes = |time: std::ops::Range<i64>| every(300, time.start - 5..time.end - 5);
    let outage = START + 19 * DAY - 5..START + 19 * DAY + 10 * HOUR - 5;
    let month = scrapes(START..END);
    let train = [("cluster", "eu"), ("workload", "train"), ("workload_kind", "Job"), ("user", "ada")];
    let serve =
        [("workload", "serve"), ("workload_kind", "Deployment"), ("user", "cy"), ("mig_profile", "1g.10gb")];
    let mig = [("cluster", "us"), ("modelName", "A100"), ("sharing", "mig")];
    let lab = [
        ("cluster", "eu"),
        ("node_pool", "spot"),
        ("node", "node-b"),
        ("UUID", "GPU-b"),
        ("modelName", "H100"),
        ("namespace", "speech"),
        ("team", "speech"),
        ("user", "bo"),
        ("pod", "lab-0"),
        ("workload", "lab"),
        ("workload_kind", "StatefulSet"),
    ];
    let mut recording = Recording::default();
    recording
        .row("a", "vision", &scrapes(START - 30 * DAY..END).except(outage), &train)
        .series("labelgraft_gpu_share", &lab, &month, 1.0)
        .series("labelgraft_gpu_busy", &lab, &month, 0.0)
        .series("labelgraft_gpu_power_watts", &lab, &month, 100.0)
        .row("c", "", &month, &[("cluster", "eu")])
        .part("d", "vision", 1.0 / 7.0, &month, &[&mig[..], &serve].concat())
        .part("d", "", 6.0 / 7.0, &month, &mig);
    recording
}

/// A command over that month, with the rate card in `dir`.
pub(crate) fn over_october(command: &str, url: &str, dir: &Dir) -> Command {
    let prices = dir.write("prices.yaml", RATE_CARD);
    let mut labelgraft = labelgraft();
    labelgraft
        .args([command, "--prometheus", url, "--month=2025-10", "--timezone=Europe/Berlin", "--prices"])
        .arg(prices);
    labelgraft
}
