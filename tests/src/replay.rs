//! Runs the shipped rules over scrapes that are a minute apart, on promtool's clock.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Dir, Sample, promtool, rule_files, run};

/// The rule files that others read, in the order in which they run. The alerts run last.
const FIRST: [&str; 6] = ["example-prices", "thresholds", "gpus", "scheduler", "owners", "faults"];

/// What a Prometheus has scraped, minute by minute from time 0.
#[derive(Debug, Default)]
pub struct Replay {
    series: BTreeMap<String, Vec<Option<f64>>>,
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

impl Replay {
    /// Adds the samples of the next minute.
    pub fn push(&mut self, samples: &[Sample]) {
        for sample in samples {
            let values = self.series.entry(sample.series()).or_default();
            assert!(values.len() <= self.minutes, "one minute has {} twice", sample.series());
            values.resize(self.minutes, None);
            values.push(Some(sample.value));
        }
        self.minutes += 1;
    }

    /// Fails if a rule does, or if a question gives nothing.
    #[track_caller]
    pub fn assert_answers(&self, questions: &[Question]) {
        let input =
            |(series, values): (&String, &Vec<_>)| json!({"series": series, "values": notation(values)});
        let check = |question: &Question| {
            json!({
                "expr": format!("# {}\ngroup({})", question.about, question.query),
                "eval_time": format!("{}m", question.minute),
                "exp_samples": [{"labels": "{}", "value": 1}],
            })
        };
        let files = rule_files_in_order();
        let test = json!({
            "rule_files": files,
            // Without it, promtool runs the groups in a random order.
            "group_eval_order": files.iter().flat_map(group_names).collect::<Vec<_>>(),
            "tests": [{
                "interval": "1m",
                "input_series": self.series.iter().map(input).collect::<Vec<_>>(),
                "promql_expr_test": questions.iter().map(check).collect::<Vec<_>>(),
            }],
        });
        let dir = Dir::new();
        let finished = run(promtool().args(["test", "rules"]).arg(dir.write("test.yaml", test.to_string())));
        let report = finished.stdout + &finished.stderr;
        let shortened: Vec<_> = report.lines().map(|line| format!("{line:.500}")).collect();
        assert!(finished.code == Some(0), "{}", shortened.join("\n"));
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

fn group_names(file: &PathBuf) -> Vec<Value> {
    let text = fs::read_to_string(file).expect("a rule file can be read");
    let rules: Value = serde_yaml::from_str(&text).expect("a rule file is YAML");
    rules["groups"].as_array().expect("a list").iter().map(|group| group["name"].clone()).collect()
}
