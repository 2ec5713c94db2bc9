//! Made-up history to the second and with staleness markers, as a scraper would have written it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use jiff::Timestamp;
use labelgraft_tests::{Prometheus, STALE, Sample, VictoriaMetrics, labelgraft, run};
use serde_json::{Value, json};

use crate::history::ORIGIN;

pub(crate) const HOUR: i64 = 3600;

/// The time that most histories cover: the two hours of their bill, and some around them.
pub(crate) const ALL: Range<i64> = -600..3 * HOUR;

pub(crate) type Labels<'a> = &'a [(&'a str, &'a str)];

/// The seconds after [`ORIGIN`] at which a series has a sample, and those at which it has a staleness marker.
#[derive(Clone, Default)]
pub(crate) struct Times {
    pub scrapes: Vec<i64>,
    pub markers: Vec<i64>,
}

/// A scrape every so many seconds, from five seconds into some time.
pub(crate) fn every(seconds: usize, time: Range<i64>) -> Times {
    Times { scrapes: (time.start + 5..time.end).step_by(seconds).collect(), markers: Vec::new() }
}

impl Times {
    /// The scrapes for which `fails` holds, given their number and their time, leave a marker in their place.
    pub(crate) fn failing(self, fails: impl Fn(usize, i64) -> bool) -> Self {
        let mut times = Self::default();
        for (number, time) in self.scrapes.into_iter().enumerate() {
            if fails(number, time) { &mut times.markers } else { &mut times.scrapes }.push(time);
        }
        times
    }

    /// Nothing is stored in some time, not even a marker.
    pub(crate) fn except(mut self, time: Range<i64>) -> Self {
        self.scrapes.retain(|scrape| !time.contains(scrape));
        self
    }
}

#[derive(Default)]
pub(crate) struct Recording(Vec<(Sample, Vec<(i64, f64)>)>);

impl Recording {
    /// Of two labels with one name, the later counts.
    pub(crate) fn series(&mut self, name: &str, labels: Labels<'_>, times: &Times, value: f64) -> &mut Self {
        let labels = labels.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let samples = times.scrapes.iter().map(|&time| (time, value));
        let points: BTreeMap<_, _> = times.markers.iter().map(|&time| (time, STALE)).chain(samples).collect();
        let points = Vec::from_iter(points.into_iter().map(|(time, value)| ((ORIGIN + time) * 1000, value)));
        if !points.is_empty() {
            self.0.push((Sample { name: name.to_owned(), labels, value, timestamp: None }, points));
        }
        self
    }

    /// A team's row on a whole H100, or with no team its free row. Its node is `node-CARD`.
    pub(crate) fn row(&mut self, card: &str, team: &str, times: &Times, more: Labels<'_>) -> &mut Self {
        self.part(card, team, 1.0, times, more)
    }

    /// A row with a part of a card. A card that is held is half busy, and any draws 400 W.
    pub(crate) fn part(
        &mut self,
        card: &str,
        team: &str,
        share: f64,
        times: &Times,
        more: Labels<'_>,
    ) -> &mut Self {
        let [uuid, node] = [format!("GPU-{card}"), format!("node-{card}")];
        let pod = if team.is_empty() { "" } else { "p" };
        let of_card = [("UUID", &*uuid), ("modelName", "H100"), ("node", &node), ("instance", &node)];
        let labels = [&of_card, &[("team", team), ("namespace", team), ("pod", pod)][..], more].concat();
        let busy = if team.is_empty() { 0.0 } else { share / 2.0 };
        self.series("labelgraft_gpu_share", &labels, times, share)
            .series("labelgraft_gpu_busy", &labels, times, busy)
            .series("labelgraft_gpu_power_watts", &labels, times, 400.0 * share)
    }

    /// The central proxy is scraped, and reaches its upstream.
    pub(crate) fn central(&mut self, times: &Times, more: Labels<'_>) -> &mut Self {
        self.series("labelgraft_upstream_up", &[&[("instance", "central")], more].concat(), times, 1.0)
    }

    /// The central proxy lists a node with so many devices.
    pub(crate) fn listed(&mut self, node: &str, devices: f64, times: &Times, more: Labels<'_>) -> &mut Self {
        let labels = [("instance", "central"), ("node", node), ("resource", "nvidia_com_gpu")];
        self.series("labelgraft_node_capacity_devices", &[&labels, more].concat(), times, devices)
    }

    /// The central proxy shows a team's pod as running with one device.
    pub(crate) fn running(&mut self, node: &str, team: &str, times: &Times, more: Labels<'_>) -> &mut Self {
        let of_node = [("instance", "central"), ("node", node), ("resource", "nvidia_com_gpu")];
        let labels = [&of_node, &[("team", team), ("namespace", team), ("pod", "p")], more].concat();
        self.series("labelgraft_pod_running_devices", &labels, times, 1.0)
    }

    pub(crate) fn price(&mut self, price: f64, times: &Times, labels: Labels<'_>) -> &mut Self {
        let labels = [&[("modelName", "H100")], labels].concat();
        self.series("model:labelgraft_price:per_gpu_hour", &labels, times, price)
    }

    /// Adds it to a Prometheus of [`Self::serve`], at any age.
    pub(crate) fn write_to(&self, prometheus: &Prometheus) {
        for some in self.0.chunks(500) {
            prometheus.write(some.iter().map(|(sample, points)| (sample, points.clone())));
        }
    }

    pub(crate) fn serve(&self) -> Prometheus {
        let config = json!({"storage": {"tsdb": {"out_of_order_time_window": "10y"}}});
        // No block is ever due, so no compaction runs beside the test.
        let prometheus =
            Prometheus::receiving(&config.to_string(), &["--storage.tsdb.min-block-duration=1y"]);
        self.write_to(&prometheus);
        prometheus
    }

    /// Calls `check` with the URL of a Prometheus that has it, and of a VictoriaMetrics.
    pub(crate) fn in_both_stores(&self, check: impl Fn(&str)) {
        eprintln!("In Prometheus:");
        check(&self.serve().url());
        eprintln!("In VictoriaMetrics:");
        check(&VictoriaMetrics::with_series(&self.0).url());
    }
}

/// A time in RFC 3339.
pub(crate) fn stamp(seconds: i64) -> String {
    Timestamp::from_second(ORIGIN + seconds).unwrap().to_string()
}

/// One run of `report`.
pub(crate) struct Bill {
    pub code: Option<i32>,
    pub notes: String,
    pub rows: Vec<Value>,
}

impl fmt::Debug for Bill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {:?}\n{}{}", self.code, self.notes, Value::from(self.rows.clone()))
    }
}

impl Bill {
    /// Of the first two hours.
    pub(crate) fn of(url: &str, flags: &[&str]) -> Self {
        Self::over(url, 0..2 * HOUR, flags)
    }

    pub(crate) fn over(url: &str, time: Range<i64>, flags: &[&str]) -> Self {
        let period = ["--from", &stamp(time.start), "--to", &stamp(time.end)];
        let done = run(labelgraft().args(["report", "--prometheus", url, "-ojson"]).args(period).args(flags));
        let json: Value = serde_json::from_str(&done.stdout).unwrap_or_default();
        Self {
            code: done.code,
            notes: done.stderr,
            rows: json["rows"].as_array().cloned().unwrap_or_default(),
        }
    }

    pub(crate) fn coverage(&self) -> f64 {
        self.rows[0]["coverage"].as_f64().unwrap()
    }

    /// Whether these teams, and no others, have these figures in one state, to two decimals.
    pub(crate) fn gives(&self, state: &str, column: &str, expected: &[(&str, f64)]) -> bool {
        let rows = Vec::from_iter(self.rows.iter().filter(|row| row["state"] == state));
        let has = |&(team, figure): &(&str, f64)| {
            let is_near = |value: f64| (value - figure).abs() < 0.005;
            rows.iter().any(|row| row["team"] == team && row[column].as_f64().is_some_and(is_near))
        };
        rows.len() == expected.len() && expected.iter().all(has)
    }

    /// It succeeded with nothing to say, and the holders have these figures.
    #[track_caller]
    pub(crate) fn assert_whole(&self, column: &str, expected: &[(&str, f64)]) {
        let is_whole = self.code == Some(0) && self.notes.is_empty() && self.coverage() > 0.999;
        assert!(is_whole && self.gives("held", column, expected), "{self:?}");
    }

    /// It failed, and said all of these words.
    #[track_caller]
    pub(crate) fn assert_fails(&self, words: &[&str]) {
        assert!(self.code == Some(1) && words.iter().all(|words| self.notes.contains(words)), "{self:?}");
    }
}
