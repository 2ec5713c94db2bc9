//! A real Prometheus that is given its history by remote write, so that a day takes seconds.

use std::ops::Range;
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use labelgraft_tests::{Client, Prometheus, Sample};
use serde_json::json;

use crate::{cpu, own_metrics};

pub(crate) const MINUTE: i64 = 60;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

/// Prometheus refuses a sample that is an hour older than its newest, so all series advance in shorter turns.
const TURN: i64 = 55 * MINUTE;
const SERIES_PER_REQUEST: usize = 1000;

/// A series with a sample every `step` seconds, from the time `since`.
pub(crate) struct Series {
    pub(crate) sample: Sample,
    pub(crate) since: i64,
    pub(crate) step: i64,
}

impl Series {
    /// Energy rises, or the card would count as frozen. A reading wavers, or it would be too easy to store.
    fn value_at(&self, time: i64) -> f64 {
        let Sample { name, value, .. } = &self.sample;
        if name == "labelgraft_card_energy_joules_total" {
            value + 300.0 * (time - self.since) as f64
        } else if value.fract() == 0.0 {
            *value
        } else {
            value * (1.0 - (time / self.step * 7 % 11) as f64 / 100.0)
        }
    }

    fn between(&self, start: i64, end: i64) -> (&Sample, Vec<(i64, f64)>) {
        let first = (start.max(self.since) + self.step - 1) / self.step * self.step;
        let times = (first..end).step_by(self.step as usize);
        (&self.sample, times.map(|time| (time * 1000, self.value_at(time))).collect())
    }
}

/// The time, in seconds since 1970.
pub(crate) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).expect("it is after 1970").as_secs() as i64
}

/// It scrapes nothing. At each SIGHUP it reads the rule files that `rules` has by then.
pub(crate) fn start(rules: Option<&Path>) -> Prometheus {
    let config = json!({"rule_files": Vec::from_iter(rules.map(|folder| folder.join("*.yaml")))});
    Prometheus::receiving(&config.to_string(), &[])
}

/// Writes the series' samples of this time.
pub(crate) fn write(store: &Prometheus, all: &[Series], time: Range<i64>) {
    for start in time.clone().step_by(TURN as usize) {
        let end = time.end.min(start + TURN);
        let begun = Vec::from_iter(all.iter().filter(|series| series.since < end));
        for batch in begun.chunks(SERIES_PER_REQUEST) {
            store.write(batch.iter().map(|series| series.between(start, end)));
        }
    }
}

/// Waits until Prometheus has done with compacting, which would else count as the work under test.
pub(crate) fn wait_until_quiet(store: &Prometheus) {
    loop {
        let before = cpu::seconds(&store.process);
        thread::sleep(Duration::from_secs(3));
        if cpu::seconds(&store.process) - before < 0.1 {
            return;
        }
    }
}

/// The sum of one of Prometheus' own metrics.
pub(crate) fn own(store: &Prometheus, name: &str) -> f64 {
    own_metrics::total(Client::new().get(&format!("{}/metrics", store.url())).text(), name)
}
