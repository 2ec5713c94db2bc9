//! Runs the shipped rules over scrapes that are a minute apart, on promtool's clock.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Dir, Prometheus, STALE, Sample, promtool, rule_files, run};

/// The rule files that others read, in the order in which they run. The alerts run last.
const FIRST: [&str; 6] = ["example-prices", "thresholds", "gpus", "scheduler", "owners", "faults"];

/// The most minutes that [`Replay::write_to`] writes. Prometheus takes an hour at once.
const MINUTES_WRITTEN: usize = 45;

/// What a Prometheus has scraped, minute by minute from time 0.
#[derive(Debug, Default)]
pub struct Replay {
    /// By name and labels: a sample that has them, and the value in each minute.
    series: BTreeMap<String, (Sample, Vec<Option<f64>>)>,
    minutes: usize,
}

/// A query that must give something at one minute of a [`Replay`].
#[derive(Debug)]
pub struct Question {
    /// What a failure is to say.
    pub about: String,
    /// When it is asked.
    pub minute: usize,
    /// Any instant vector. Comparisons in it say which values are right.
    pub query: String,
}

/// A query with the very series that it must give at one minute of a [`Replay`].
#[derive(Debug)]
pub struct Expected {
    /// Any instant vector.
    pub query: String,
    /// When it is asked.
    pub minute: usize,
    /// The value of each series, by its labels.
    pub gives: BTreeMap<String, f64>,
}

impl Replay {
    /// Adds the samples of the next minute.
    pub fn push(&mut self, samples: &[Sample]) {
        for sample in samples {
            let (_, values) =
                self.series.entry(sample.series()).or_insert_with(|| (sample.clone(), Vec::new()));
            assert!(values.len() <= self.minutes, "one minute has {} twice", sample.series());
            values.resize(self.minutes, None);
            values.push(Some(sample.value));
        }
        self.minutes += 1;
    }

    /// The minute of the last scrape.
    pub fn last_minute(&self) -> usize {
        self.minutes - 1
    }

    /// Writes its last minutes and the example prices to a Prometheus, with the last scrape at `last_second`.
    pub fn write_to(&self, prometheus: &Prometheus, last_second: i64) {
        let minutes = self.minutes.saturating_sub(MINUTES_WRITTEN)..self.minutes;
        let millis = |minute: usize| (last_second - 60 * (self.last_minute() - minute) as i64) * 1000;
        prometheus.write(self.series.values().map(|(sample, values)| {
            let value = |minute: usize| values.get(minute).copied().flatten().unwrap_or(STALE);
            (sample, minutes.clone().map(|minute| (millis(minute), value(minute))).collect())
        }));
        let prices = example_prices();
        prometheus.write(prices.iter().map(|price| (price, vec![(last_second * 1000, price.value)])));
    }

    /// Fails if a rule does, or if a question gives nothing.
    #[track_caller]
    pub fn assert_answers(&self, questions: &[Question]) {
        let expected = |question: &Question| Expected {
            query: format!("# {}\ngroup({})", question.about, question.query),
            minute: question.minute,
            gives: [("{}".to_owned(), 1.0)].into(),
        };
        if let Err(report) = self.check(&Vec::from_iter(questions.iter().map(expected))) {
            panic!("{report}");
        }
    }

    /// Gives promtool's report if a rule fails, or a query gives anything else.
    pub fn check(&self, expected: &[Expected]) -> Result<(), String> {
        let input = |(series, (_, values)): (&String, &(_, Vec<_>))| json!({"series": series, "values": notation(values)});
        let check = |Expected { query, minute, gives }: &Expected| {
            let samples = gives.iter().map(|(labels, value)| json!({"labels": labels, "value": value}));
            json!({"expr": query, "eval_time": format!("{minute}m"), "exp_samples": Vec::from_iter(samples)})
        };
        let files = rule_files_in_order();
        let test = json!({
            "rule_files": files,
            // Without it, promtool runs the groups in a random order.
            "group_eval_order": Vec::from_iter(files.iter().flat_map(|file| groups(file)).map(|group| group["name"].clone())),
            "tests": [{
                "interval": "1m",
                "input_series": self.series.iter().map(input).collect::<Vec<_>>(),
                "promql_expr_test": expected.iter().map(check).collect::<Vec<_>>(),
            }],
        });
        let dir = Dir::new();
        let finished = run(promtool().args(["test", "rules"]).arg(dir.write("test.yaml", test.to_string())));
        let report = finished.stdout + &finished.stderr;
        let shortened: Vec<_> = report.lines().map(|line| format!("{line:.500}")).collect();
        if finished.code == Some(0) { Ok(()) } else { Err(shortened.join("\n")) }
    }
}

/// A value a minute, in promtool's notation. A series that leaves a scrape is marked stale.
fn notation(values: &[Option<f64>]) -> String {
    let mut words = Vec::new();
    let mut was_there = false;
    for value in values.iter().chain([&None]) {
        words.push(match value {
            Some(value) => value.to_string(),
            None if was_there => "stale".to_owned(),
            None => "_".to_owned(),
        });
        was_there = value.is_some();
    }
    words.join(" ")
}

fn rule_files_in_order() -> Vec<PathBuf> {
    let mut files = rule_files();
    files.sort_by_key(|file| {
        let name = file.file_stem().expect("a file has a name").to_owned();
        let place = FIRST.iter().position(|first| name == *first).unwrap_or(FIRST.len());
        (name == "alerts", place, name)
    });
    files
}

fn groups(file: &Path) -> Vec<Value> {
    let text = fs::read_to_string(file).expect("a rule file can be read");
    let rules: Value = serde_yaml::from_str(&text).expect("a rule file is YAML");
    rules["groups"].as_array().expect("a list").clone()
}

/// What the rules of the example prices record. Each is `vector(PRICE)`.
fn example_prices() -> Vec<Sample> {
    let price = |rule: &Value| {
        let amount = rule["expr"].as_str()?.strip_prefix("vector(")?.strip_suffix(')')?;
        Some(Sample {
            name: rule["record"].as_str()?.to_owned(),
            labels: serde_json::from_value(rule["labels"].clone()).ok()?,
            value: amount.parse().ok()?,
            timestamp: None,
        })
    };
    let group = &groups(&rule_files()[0])[0];
    group["rules"]
        .as_array()
        .expect("a list")
        .iter()
        .map(|rule| price(rule).expect("it is a price"))
        .collect()
}
