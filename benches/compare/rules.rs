//! The row about the recording rules and alerts: today's beside those of release 4e82622, each in a
//! Prometheus of its own, at the same time and over the same scraped series.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use labelgraft_tests::{Dir, Prometheus, Sample, Signal, repository, rule_files};
use regex::Regex;
use serde_json::{Value, json};

use crate::cpu;
use crate::report::{Report, Verdict};
use crate::scenario::Scenario;
use crate::store::{self, DAY, HOUR, MINUTE, Series};

/// The rules run this many times as often as their groups say.
const SPEED: i64 = 5;

/// The CPU is counted over so many of the rules' minutes. Each group's interval must divide it.
const MINUTES: i64 = 8;

/// The chart's.
const SCRAPE_INTERVAL: i64 = 30;

/// How far ahead the scraped series are written. Prometheus takes samples up to ten minutes ahead.
const AHEAD: i64 = 9 * MINUTE;

/// The order in which groups can read each other's results.
const ORDER: [&str; 6] = ["prices", "thresholds", "gpus", "cards", "scheduler", "owners"];

struct Rules {
    groups: Vec<Value>,
    text: String,
}

/// A Prometheus that has the history of a set of rules, and has yet to run them.
struct Evaluator {
    prometheus: Prometheus,
    rules: Rules,
    folder: Dir,
}

pub(crate) fn cost(scenario: &Scenario, report: &mut Report) -> Verdict {
    let gpus = scenario.size.gpus() as f64;
    let scraped = scenario.served_to_the_views();
    let both = [Rules::read(rule_files()), Rules::released()];
    let recorded = both.each_ref().map(|rules| rules.results(&scraped));
    let evaluators = Vec::from_iter(
        both.into_iter().zip(recorded).map(|(rules, recorded)| Evaluator::new(rules, &scraped, recorded)),
    );

    evaluators.iter().for_each(|evaluator| store::wait_until_quiet(&evaluator.prometheus));
    evaluators.iter().for_each(Evaluator::start_rules);
    let wait = |minutes| thread::sleep(Duration::from_secs((minutes * MINUTE / SPEED) as u64));
    let seconds = || [0, 1].map(|side| cpu::seconds(&evaluators[side].prometheus.process));
    wait(MINUTES / 2);
    let before = seconds();
    wait(MINUTES);
    let after = seconds();

    let [today, released] = [0, 1].map(|side| {
        let cpu = (after[side] - before[side]) / MINUTES as f64;
        let series = evaluators[side].checked_series(gpus) / gpus;
        let name = ["Today's rules", "The rules of 4e82622"][side];
        report.figure(name, format!("{cpu:.2} s of CPU a minute, {series:.1} series a GPU"));
        (cpu, series)
    });
    let ratio = today.0 / released.0;
    Verdict {
        measure: format!("Rules at {gpus} GPUs"),
        result: format!("{ratio:.2} of 4e82622's CPU; {:.1} series a GPU", today.1),
        target: "at most 1, and no more series".into(),
        met: ratio <= 1.0 && today.1 <= released.1,
    }
}

impl Rules {
    fn read(files: Vec<PathBuf>) -> Self {
        let mut groups = Vec::new();
        for file in files {
            let text = fs::read_to_string(file).expect("a rule file can be read");
            let content: Value = serde_yaml::from_str(&text).expect("a rule file is YAML");
            groups.extend_from_slice(content["groups"].as_array().expect("a rule file has groups"));
        }
        let place = |group: &Value| ORDER.iter().position(|name| text(&group["name"]).ends_with(name));
        groups.sort_by_key(|group| place(group).unwrap_or(ORDER.len()));
        Self { text: json!(groups).to_string(), groups }
    }

    fn released() -> Self {
        let folder = repository().join("tests/released/4e82622/rules");
        let entries = fs::read_dir(folder).expect("the release has rules");
        let mut files = Vec::from_iter(entries.map(|entry| entry.expect("the folder can be read").path()));
        files.sort();
        // Without prices it would record no costs, and today's rules would.
        files.push(repository().join("deploy/helm/labelgraft/files/example-prices.yaml"));
        Self::read(files)
    }

    /// The scraped series that these rules name. The others would cost them nothing.
    fn inputs<'a>(&self, scraped: &'a [Sample]) -> impl Iterator<Item = (Sample, i64)> + use<'a> {
        let mut names = BTreeSet::from_iter(scraped.iter().map(|sample| &sample.name));
        names.retain(|name| self.text.contains(*name));
        let named = scraped.iter().filter(move |sample| names.contains(&sample.name));
        named.map(|sample| (sample.clone(), SCRAPE_INTERVAL))
    }

    /// The series that the rules record once they have run for a while, each with its group's interval.
    fn results(&self, scraped: &[Sample]) -> Vec<(Sample, i64)> {
        eprintln!("Finding what a set of rules records");
        let scratch = store::start(None);
        let now = store::now();
        let write = |samples: Vec<(Sample, i64)>| {
            let series = |(sample, step)| Series { sample, since: now - 45 * MINUTE, step };
            store::write(
                &scratch,
                &Vec::from_iter(samples.into_iter().map(series)),
                now - HOUR..now + 5 * MINUTE,
            );
        };
        write(self.inputs(scraped).collect());

        let mut all = Vec::new();
        for group in &self.groups {
            for rule in group["rules"].as_array().expect("a group has rules") {
                let Some(name) = rule["record"].as_str() else { continue };
                let mut samples = scratch.query(text(&rule["expr"]));
                for sample in &mut samples {
                    sample.name = name.to_owned();
                    let labels = rule["labels"].as_object().into_iter().flatten();
                    sample.labels.extend(labels.map(|(name, value)| (name.clone(), text(value).to_owned())));
                }
                let samples = Vec::from_iter(samples.into_iter().map(|sample| (sample, interval(group))));
                all.extend_from_slice(&samples);
                write(samples);
            }
        }
        all
    }
}

impl Evaluator {
    /// A series has a day of history if a rule looks back so far at it, and else more than an hour.
    fn new(rules: Rules, scraped: &[Sample], recorded: Vec<(Sample, i64)>) -> Self {
        eprintln!("Writing the history of a set of rules");
        let over_a_day = Regex::new(r"([\w:]+)(\{[^}]*\})?\[1d\]").expect("the pattern is valid");
        let long =
            BTreeSet::from_iter(over_a_day.captures_iter(&rules.text).map(|found| found[1].to_owned()));
        let now = store::now();
        let series = |(sample, step): (Sample, i64)| {
            let span = if long.contains(&sample.name) { DAY } else { 2 * HOUR };
            Series { sample, since: now - span, step }
        };
        let mut all = Vec::from_iter(rules.inputs(scraped).map(series));
        let inputs = all.len();
        all.extend(recorded.into_iter().map(series));

        let folder = Dir::new();
        let prometheus = store::start(Some(folder.path()));
        store::write(&prometheus, &all, now - DAY..now);
        store::write(&prometheus, &all[..inputs], now..now + AHEAD);
        Self { prometheus, rules, folder }
    }

    fn start_rules(&self) {
        let mut groups = self.rules.groups.clone();
        for group in &mut groups {
            assert_eq!(MINUTES * MINUTE % interval(group), 0, "{} would be counted in part", group["name"]);
            group["interval"] = json!(format!("{}s", interval(group) / SPEED));
        }
        self.folder.write("rules.yaml", json!({"groups": groups}).to_string());
        self.prometheus.process.signal(Signal::HUP);
    }

    /// Checks that the rules have run in full and on live data, and counts the series that they record.
    fn checked_series(&self, gpus: f64) -> f64 {
        let prometheus = &self.prometheus;
        for fault in ["rule_evaluation_failures_total", "rule_group_iterations_missed_total"] {
            let count = store::own(prometheus, &format!("prometheus_{fault}"));
            assert_eq!(count, 0.0, "{fault}:\n{}", prometheus.logs());
        }
        let fresh = |name| prometheus.value(&format!("sum(last_over_time({name}[30s]))"));
        assert_eq!(fresh("node:labelgraft_gpus:measured"), Some(gpus));
        assert_eq!(fresh("workload:labelgraft_gpus:held"), Some(gpus * 7.0 / 8.0));
        prometheus.value(r#"count({__name__=~".+:labelgraft_.+"})"#).expect("the rules record something")
    }
}

/// A group's interval, in seconds.
fn interval(group: &Value) -> i64 {
    let minutes = text(&group["interval"]).strip_suffix('m').and_then(|count| count.parse::<i64>().ok());
    MINUTE * minutes.expect("an interval is in minutes")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}
