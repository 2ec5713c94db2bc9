//! The recorded series and the alerts keep their names and labels. Values and groups may change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use labelgraft_tests::{Question, promtool, repository, rule_files, run};
use serde::Deserialize;
use serde_json::Value;

use crate::history::{self, LAST_MINUTE};
use crate::release::{Release, WITH_FIGURES, read, yaml};

/// A release's `rules.yaml`, whose comments explain it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Released {
    records: BTreeMap<String, Option<Vec<String>>>,
    brief_records: BTreeMap<String, Vec<String>>,
    alerts: Vec<String>,
    alert_labels: BTreeMap<String, Vec<String>>,
}

/// The names of the recorded series and the alerts in these files.
fn defined_in(files: &[PathBuf]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for file in files {
        let content: Value = yaml(file);
        for group in content["groups"].as_array().expect("a file has groups") {
            for rule in group["rules"].as_array().expect("a group has rules") {
                let name = rule["record"].as_str().or(rule["alert"].as_str());
                names.insert(name.expect("a rule has a name").to_owned());
            }
        }
    }
    names
}

/// Asks for one of the series that has these labels and no others.
fn has_exactly(name: &str, series: &str, labels: &[String]) -> Question {
    let by = labels.join(",");
    let mut query = format!("({series}) and group by ({by}) ({series})");
    for label in labels {
        // This leaves out the series that lack the label.
        query += &format!(" unless on ({label}) vector(1)");
    }
    Question { about: format!("{name} has the labels {by}"), minute: LAST_MINUTE, query }
}

#[test]
fn every_recorded_series_and_alert_is_still_defined() {
    let defined = defined_in(&rule_files());
    for release in Release::all() {
        let Released { records, brief_records, alerts, alert_labels } = yaml(release.path("rules.yaml"));
        for name in records.keys().chain(brief_records.keys()).chain(&alerts).chain(alert_labels.keys()) {
            assert!(defined.contains(name), "{name} of {} is gone", release.name);
        }
    }
}

#[test]
fn the_released_config_drives_the_rules_to_series_with_the_same_labels() {
    for release in Release::all() {
        let released: Released = yaml(release.path("rules.yaml"));
        let mut questions = Vec::new();
        for (name, labels) in &released.records {
            questions.extend(labels.iter().map(|labels| has_exactly(name, name, labels)));
        }
        for (name, labels) in &released.brief_records {
            questions.push(has_exactly(name, &format!("last_over_time({name}[1h])"), labels));
        }
        for (name, labels) in &released.alert_labels {
            let alerts = format!("last_over_time(ALERTS{{alertname='{name}'}}[1h])");
            questions.push(has_exactly(
                name,
                &format!("max without (alertname, alertstate) ({alerts})"),
                labels,
            ));
        }
        history::replay(&release).assert_answers(&questions);
    }
}

#[test]
fn rule_files_writes_every_rule_and_a_config_with_a_users_labels() {
    for release in Release::since(WITH_FIGURES) {
        let mut script = Command::new(repository().join("deploy/views/rule-files"));
        script.current_dir(release.path(""));
        script.args(["written/", "--label", "cost_centre", "--label", "project", "--config", "written.yaml"]);
        run(&mut script).success();

        let written = release.files("written");
        run(promtool().args(["check", "rules"]).args(&written)).success();
        let lost = &defined_in(&release.files("rules")) - &defined_in(&written);
        assert!(lost.is_empty(), "{lost:?} of {} are gone", release.name);
        // A prometheus.yml may name each file.
        for file in release.files("rules") {
            let name = file.file_name().unwrap();
            assert!(release.path("written").join(name).exists(), "{} is gone", name.display());
        }

        run(&mut release.command("check --config written.yaml")).success();
        for label in ["cost_centre", "project"] {
            assert!(read(release.path("written/owners.yaml")).contains(label), "the rules lack {label}");
            assert!(read(release.path("written.yaml")).contains(label), "the config lacks {label}");
        }
    }
}
