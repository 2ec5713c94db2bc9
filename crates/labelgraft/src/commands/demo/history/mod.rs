//! The demo's history: a made-up past that leads up to its first scrape, and its real scrapes since.

mod jobs;
mod recorded;
mod scrape;

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use labelgraft_figures::{Labels, Period, Point, Series};
use labelgraft_ledger::names::{CARD_TEMPERATURE_CELSIUS, SHARE};
use parking_lot::Mutex;
use serde_json::Value;

use self::scrape::Scrape;

/// All times here are in seconds since 1970.
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// The past reaches so far that last month's bill is whole.
const PAST: i64 = 64 * DAY;

/// The time between two made-up samples, and between two real ones that are kept.
const MADE_UP_INTERVAL: i64 = 240;
const REAL_INTERVAL: i64 = 30;

/// By this age a real sample is in the hours that the pages remember.
const REAL_KEPT: i64 = 2 * DAY;

/// Some series with the same labels, and the value that each has for some time.
struct Stretch {
    labels: Labels,
    time: Range<i64>,
    values: Vec<(String, f64)>,
}

pub(super) struct History {
    start: i64,
    made_up: Vec<Stretch>,
    real: Mutex<HashMap<(String, Labels), Vec<Point>>>,
    last_kept: Mutex<i64>,
}

impl Stretch {
    fn of(metric: &str, labels: Labels, time: Range<i64>, value: f64) -> Self {
        Self { labels, time, values: vec![(metric.to_owned(), value)] }
    }
}

/// Some labels, with more or other ones. An empty value takes a label away.
fn with(labels: &Labels, others: &[(&str, &str)]) -> Labels {
    let kept = labels.iter().filter(|(name, _)| others.iter().all(|(other, _)| other != name));
    kept.chain(others.iter().copied()).collect()
}

impl History {
    /// `objects` are the cluster's, which tell since when each pod is there.
    pub(super) fn new(first_scrape: &str, objects: &Value) -> anyhow::Result<Self> {
        let start = Timestamp::now().as_second();
        let scrape = Scrape::parse(first_scrape)?;
        let mut made_up = jobs::stretches(&scrape, objects, start - PAST..start);
        made_up.extend(recorded::stretches(&scrape, &made_up, start - PAST..start));
        let history = Self { start, made_up, real: Mutex::default(), last_kept: Mutex::new(0) };
        history.keep(first_scrape)?;
        Ok(history)
    }

    /// Keeps a scrape that was just made, unless the last one is recent.
    pub(super) fn keep(&self, scrape: &str) -> anyhow::Result<()> {
        let now = Timestamp::now().as_second();
        let mut last_kept = self.last_kept.lock();
        if now - *last_kept < REAL_INTERVAL {
            return Ok(());
        }
        *last_kept = now;
        let mut real = self.real.lock();
        for (metric, labels, value) in Scrape::parse(scrape)?.0 {
            real.entry((metric, labels)).or_default().push(Point { millis: now * 1000, value });
        }
        real.retain(|_, points| {
            points.retain(|point| point.millis > (now - REAL_KEPT) * 1000);
            !points.is_empty()
        });
        Ok(())
    }

    /// The samples of some metrics in a period.
    pub(super) fn series(&self, metrics: &[&'static str], period: Period) -> Vec<(&'static str, Series)> {
        let wanted = |name: &str| metrics.iter().copied().find(|metric| *metric == name);
        let time = period.start * 60..(period.end * 60).min(Timestamp::now().as_second() + 1);
        let mut all = Vec::new();
        for stretch in self.made_up.iter().filter(|it| it.time.start < time.end && it.time.end > time.start) {
            for (metric, value) in stretch.values.iter().filter_map(|(name, it)| Some((wanted(name)?, *it))) {
                let time = stretch.time.start.max(time.start)..stretch.time.end.min(time.end);
                all.push((
                    metric,
                    Series { labels: stretch.labels.clone(), points: self.points(metric, value, time) },
                ));
            }
        }
        for ((name, labels), points) in &*self.real.lock() {
            if let Some(metric) = wanted(name) {
                let points = points.iter().filter(|point| time.contains(&(point.millis / 1000)));
                all.push((metric, Series { labels: labels.clone(), points: points.copied().collect() }));
            }
        }
        all.retain(|(_, series)| !series.points.is_empty());
        all
    }

    /// Readings fall by up to a tenth, and rise again, in the course of each day.
    fn points(&self, metric: &str, value: f64, time: Range<i64>) -> Vec<Point> {
        let is_of_row = metric.starts_with("labelgraft_gpu_") && metric != SHARE;
        let depth = if is_of_row || metric == CARD_TEMPERATURE_CELSIUS { 0.05 } else { 0.0 };
        let first = time.start + (self.start - time.start).rem_euclid(MADE_UP_INTERVAL);
        let point = |second: i64| {
            let turn = (second - self.start) as f64 / DAY as f64 * std::f64::consts::TAU;
            Point { millis: second * 1000, value: value * (1.0 - depth + depth * turn.cos()) }
        };
        (first..time.end).step_by(MADE_UP_INTERVAL as usize).map(point).collect()
    }
}
