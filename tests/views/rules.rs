//! The hand-worked cases in `rules/`, under promtool.
//!
//! An expression that starts with `# panel` is a dashboard's query, less its variables.
//! Values such as `0x5` are quoted there, or a YAML parser would take them for hexadecimal.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

use labelgraft_tests::{Dir, promtool, repository, rule_files, run};
use serde_json::{Value, json};

use crate::hand_worked::{self, Trial};
use crate::shipped::{self, CASES, RULES, each, files, items, parse, read, regex, text};

const CLUSTERS: [&str; 2] = ["east", "west"];

#[test]
fn the_rule_files_pass_promtools_lints() {
    run(promtool().args(["check", "rules", "--lint-fatal"]).args(rule_files())).success();
}

/// Runs `deploy/views/rule-files`, and gives the files that it wrote.
fn written(dir: &Dir, arguments: &[&str]) -> Vec<PathBuf> {
    run(Command::new(repository().join("deploy/views/rule-files")).arg(dir.path()).args(arguments)).success();
    files(dir.path())
}

#[test]
fn the_chart_has_the_rules_of_the_sources() {
    let contents = |files: Vec<PathBuf>| files.iter().map(read).collect::<Vec<_>>();
    assert!(contents(written(&Dir::new(), &[])) == contents(files(RULES)), "run deploy/render");
}

/// The inputs of the hand-worked cases, with one more label beside each team. No result may lose it.
#[test]
fn a_users_label_goes_wherever_the_team_does() {
    let rules = Dir::new();
    let mut with_label = written(&rules, &["--label", "cost_centre"]);
    with_label.push(repository().join("deploy/helm/labelgraft/files/example-prices.yaml"));
    let recorded = r#"{__name__=~".*:labelgraft_.*|ALERTS", team!="", cost_centre=""}"#;
    let team = regex(r#"\bteam="(\w+)""#);
    let all_groups = shipped::groups_in(&with_label);
    let mut trials = hand_worked::trials(&all_groups);
    trials.retain(|trial| team.is_match(&trial.case["input_series"].to_string().replace('\\', "")));
    for Trial { case, groups, .. } in &mut trials {
        groups.clone_from(&all_groups);
        for input in each(&mut case["input_series"]) {
            input["series"] = json!(team.replace(text(&input["series"]), r#"$0, cost_centre="of-$1""#));
        }
        let times = ["promql_expr_test", "alert_rule_test"].into_iter().flat_map(|kind| items(&case[kind]));
        let lacking =
            |check: &Value| json!({"expr": format!("count({recorded})"), "eval_time": check["eval_time"]});
        case["promql_expr_test"] = times.map(lacking).collect();
        case["alert_rule_test"] = json!([]);
    }
    hand_worked::assert_pass(trials);
}

#[test]
fn what_is_summed_to_hours_is_recorded_each_minute() {
    let slow = regex(
        r"^model:|10m$|^pod:labelgraft_(card|mig|\w+_needed)|^workload:labelgraft_(gpus:(sm|tensor)|memory|whole)",
    );
    let panels = json!(shipped::dashboards()).to_string();
    for group in shipped::groups().iter().filter(|group| group["interval"] != "1m") {
        // Prometheus gives a sample for five minutes.
        assert!(["2m", "4m"].contains(&text(&group["interval"])), "{}", group["name"]);
        for record in items(&group["rules"]).filter_map(|rule| rule["record"].as_str()) {
            assert!(slow.is_match(record), "{record} is not recorded each minute");
            let summed = regex(&format!(r"sum_over_time\({record}[^\[]*\[\$__range"));
            assert!(!summed.is_match(&panels), "a panel sums {record}");
        }
    }
}

#[test]
fn no_alert_has_the_severity_that_kube_prometheus_stack_inhibits() {
    for group in shipped::groups() {
        for alert in items(&group["rules"]).filter(|rule| rule["alert"].is_string()) {
            let severity = text(&alert["labels"]["severity"]);
            assert!(["warning", "critical"].contains(&severity), "{} is {severity}", alert["alert"]);
        }
    }
}

#[test]
fn the_rules_give_the_hand_worked_numbers() {
    hand_worked::assert_pass(hand_worked::trials(&shipped::groups()));
}

#[test]
fn the_numbers_hold_for_each_of_two_clusters_behind_two_proxies() {
    let panels = panels();
    let mut trials = hand_worked::trials(&shipped::groups());
    trials.iter_mut().for_each(|trial| crowd(&mut trial.case, &panels));
    hand_worked::assert_pass(trials);
}

/// vmalert stores results too late for the next rule to read them. Running the rules backwards does the same.
#[test]
fn ratios_hold_where_a_rule_reads_the_last_minutes_results() {
    let reverse = |list: &mut Value| list.as_array_mut().expect("a list").reverse();
    let dir = Dir::new();
    let mut rules = json!({"groups": shipped::groups()});
    each(&mut rules["groups"]).for_each(|group| reverse(&mut group["rules"]));
    let mut cases = parse(format!("{CASES}/same-minute.yaml"));
    cases["rule_files"] = json!([dir.write("rules.yaml", rules.to_string())]);
    reverse(&mut cases["group_eval_order"]);
    run(promtool().args(["test", "rules"]).arg(dir.write("cases.yaml", cases.to_string()))).success();
}

#[test]
fn every_rule_and_alert_has_a_case_in_which_it_gives_something() {
    let cases: Vec<_> = files(CASES).iter().map(parse).collect();
    let checks = |kind, expected| -> Vec<&Value> {
        let cases = cases.iter().flat_map(|file| items(&file["tests"]));
        cases.flat_map(|case| items(&case[kind])).filter(|check| check[expected][0].is_object()).collect()
    };
    let samples = checks("promql_expr_test", "exp_samples");
    for record in shipped::rule_names("record") {
        let names_it = regex(&format!(r"\b{record}\b"));
        assert!(samples.iter().any(|check| names_it.is_match(text(&check["expr"]))), "no case for {record}");
    }
    let alerts = checks("alert_rule_test", "exp_alerts");
    for alert in shipped::rule_names("alert") {
        assert!(alerts.iter().any(|check| check["alertname"] == alert), "no case for {alert}");
    }
}

#[test]
fn the_docs_list_every_alert_and_name_only_series_that_exist() {
    let listed = read("docs/dashboards.md");
    for alert in shipped::rule_names("alert") {
        assert!(listed.contains(&format!("`{alert}`")), "docs/dashboards.md lacks {alert}");
    }
    let records = shipped::rule_names("record");
    let recorded = regex(r"\w+:labelgraft_\w+:\w+");
    for (page, text) in crate::manual::pages().into_iter().filter(|(page, _)| page.starts_with("docs/")) {
        for name in recorded.find_iter(&text) {
            assert!(records.iter().any(|record| record == name.as_str()), "{page}: {}", name.as_str());
        }
    }
}

/// Each dashboard query, by its [`bare`] text.
fn panels() -> HashMap<String, String> {
    let queries = shipped::dashboards().iter().flat_map(shipped::queries).collect::<Vec<_>>();
    let variable = regex(r#"(, )?\w+=~"\$\w+""#);
    let unfiltered = |expr: &str| shipped::fill(&variable.replace_all(expr, "").replace("{}", ""), &[]);
    queries.into_iter().map(|query| (bare(&unfiltered(&query.expr)), query.expr)).collect()
}

fn bare(expr: &str) -> String {
    expr.split_whitespace().collect()
}

/// Rewrites a case for a store that holds two clusters alike, down to their cards' UUIDs.
fn crowd(case: &mut Value, panels: &HashMap<String, String>) {
    // Prices have no inputs, and belong to no cluster.
    if case["input_series"].is_null() {
        return;
    }
    let panel = |expr: &str| panels.get(&bare(expr)).unwrap_or_else(|| panic!("no panel asks for {expr}"));
    // A case that names its own clusters stays as it is.
    if items(&case["input_series"]).any(|input| text(&input["series"]).contains("cluster=")) {
        for check in case.get_mut("promql_expr_test").into_iter().flat_map(each) {
            if let Some(expr) = text(&check["expr"]).strip_prefix("# panel") {
                check["expr"] = json!(shipped::fill(panel(expr), &[]));
            }
        }
        return;
    }
    case["input_series"] = items(&case["input_series"]).flat_map(copies).collect();

    for check in case.get_mut("promql_expr_test").into_iter().flat_map(each) {
        if let Some(expr) = text(&check["expr"]).strip_prefix("# panel") {
            let east = shipped::fill(panel(expr), &[("cluster", "east")]);
            let unlabelled = format!(r#"label_replace({east}, "cluster", "", "", "")"#);
            check["expr"] =
                json!(format!(r#"label_replace({unlabelled}, "place", "$1", "place", "east(.*)")"#));
        } else {
            check["exp_samples"] = in_each_cluster(&check["exp_samples"], |sample, cluster| {
                sample["labels"] = json!(with_label(text(&sample["labels"]), "cluster", cluster));
            });
        }
    }
    for check in case.get_mut("alert_rule_test").into_iter().flat_map(each) {
        check["exp_alerts"] = in_each_cluster(&check["exp_alerts"], |alert, cluster| {
            alert["exp_labels"]["cluster"] = json!(cluster);
        });
    }
}

/// A series as each cluster's two proxies give it, with the target's labels where it has none of its own.
fn copies(input: &Value) -> Vec<Value> {
    let series = text(&input["series"]);
    let proxies: &[_] = if series.contains("instance=") { &["one"] } else { &["one", "two"] };
    let copy = |cluster, proxy| {
        let mut target = vec![("cluster", cluster), ("job", "labelgraft"), ("instance", proxy)];
        // The ledger always writes these three, if only empty. On a price they would say whom it is for.
        if !series.starts_with("labelgraft_gpu_") && !series.starts_with("model:labelgraft_price:") {
            target.extend([("namespace", "monitoring"), ("pod", proxy), ("container", "labelgraft")]);
        }
        let series =
            target.iter().fold(series.to_owned(), |series, (name, value)| with_label(&series, name, value));
        json!({"series": series, "values": input["values"]})
    };
    CLUSTERS.iter().flat_map(|cluster| proxies.iter().map(|proxy| copy(*cluster, *proxy))).collect()
}

/// Adds a label unless the series has it, as `honor_labels` does.
fn with_label(series: &str, name: &str, value: &str) -> String {
    if series.contains(&format!("{{{name}=")) || series.contains(&format!(" {name}=")) {
        return series.to_owned();
    }
    series.replacen('{', &format!(r#"{{{name}="{value}", "#), 1)
}

fn in_each_cluster(expected: &Value, place: impl Fn(&mut Value, &str)) -> Value {
    let placed = |item: &Value, cluster| {
        let mut item = item.clone();
        place(&mut item, cluster);
        item
    };
    items(expected).flat_map(|item| CLUSTERS.map(|cluster| placed(item, cluster))).collect()
}
