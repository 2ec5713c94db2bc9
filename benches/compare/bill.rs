//! The row about `report`: a bill for a large cluster, from a real Prometheus.

use std::fs;
use std::time::Instant;

use labelgraft_tests::{Dir, program, run};
use serde_json::Value;

use crate::report::{Report, Verdict, mebibytes};
use crate::scenario::Scenario;
use crate::store::{self, DAY, MINUTE, Series};
use crate::{binary, cpu};

/// The target is for a month of this many days.
const MONTH: u32 = 30;

/// What a bill reads.
const NAMES: [&str; 5] = [
    "labelgraft_gpu_share",
    "labelgraft_gpu_busy",
    "labelgraft_gpu_video_busy",
    "labelgraft_gpu_power_watts",
    "labelgraft_card_energy_joules_total",
];

pub(crate) fn cost(scenario: &Scenario, days: u32, report: &mut Report) -> Verdict {
    let prometheus = store::start(None);
    // The history starts earlier than the bill, and ends later.
    let now = store::now();
    let since = now - (i64::from(days) * DAY + 30 * MINUTE);
    let read = scenario.served_to_the_views().into_iter().filter(|sample| NAMES.contains(&&*sample.name));
    let series = Vec::from_iter(read.map(|sample| Series { sample, since, step: MINUTE }));
    eprintln!("Writing {days} days of {} series", series.len());
    store::write(&prometheus, &series, since..now);
    store::write(&prometheus, &series, now..store::now() + 5 * MINUTE);
    store::wait_until_quiet(&prometheus);

    let dir = Dir::new();
    let mut command = program("time");
    command.args(["--format=%M", "--output"]).arg(dir.join("kibibytes")).arg(&*binary::PATH);
    command.args([
        "report",
        "--output=json",
        "--prometheus",
        &prometheus.url(),
        "--last",
        &format!("{days}d"),
    ]);
    let before = cpu::seconds(&prometheus.process);
    let start = Instant::now();
    let bill = run(&mut command).success();
    let seconds = start.elapsed().as_secs_f64();
    let stores_cpu = cpu::seconds(&prometheus.process) - before;
    report.figure("Prometheus' CPU for the bill", format!("{stores_cpu:.1} s"));

    let gpus = scenario.size.gpus();
    let bill: Value = serde_json::from_str(&bill).expect("the bill is JSON");
    let hours: f64 =
        bill["rows"].as_array().into_iter().flatten().filter_map(|row| row["gpu_hours"].as_f64()).sum();
    assert!((hours - gpus as f64 * f64::from(24 * days)).abs() < 0.01, "the bill has {hours} GPU-hours");

    let kibibytes =
        fs::read_to_string(dir.join("kibibytes")).ok().and_then(|text| text.trim().parse::<u64>().ok());
    let peak = kibibytes.expect("time gave no peak") << 10;
    let limit = 120.0 * f64::from(days) / f64::from(MONTH);
    Verdict {
        measure: format!("`report` over {days} days of {gpus} GPUs"),
        result: format!("{seconds:.1} s, {}", mebibytes(peak)),
        target: format!("at most {limit} s and 200 MiB"),
        met: seconds <= limit && peak <= 200 << 20,
    }
}
