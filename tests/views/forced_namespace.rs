//! The rules as OpenShift's user-workload monitoring runs them.
//!
//! It puts one namespace on every scraped series, into every selector and on every rule's result.
//! Here a copy of the rules that is changed in this way runs beside the shipped ones, over the inputs of
//! the hand-worked cases. The two must agree in everything but that label.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::hand_worked::{self, Trial};
use crate::shipped::{self, each, items, regex, text};

const NAMESPACE: &str = "monitoring";

/// What the names of the copy's groups, series and alerts start with.
const PREFIX: &str = "forced_";

/// Quoted text comes first, so that a name within it is not taken for a selector.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#""[^"]*"|\{|\b(?<name>[\w:]*(?:labelgraft|ksm|volcano)_[\w:]+|up\b)(?<brace>\{)?"#)
});

#[test]
fn a_forced_namespace_changes_no_figure_and_no_alert() {
    let differences = differences();
    let mut trials = hand_worked::trials(&shipped::groups());
    for Trial { case, groups, order } in &mut trials {
        groups.extend(groups.clone().into_iter().map(forced_group));
        *order = order.iter().flat_map(|name| [name.clone(), prefixed(name)]).collect();
        compare_both(case, &differences);
    }
    hand_worked::assert_pass(trials);
}

fn prefixed(name: &Value) -> Value {
    json!(format!("{PREFIX}{}", text(name)))
}

fn forced_group(mut group: Value) -> Value {
    let matcher = format!(r#"namespace="{NAMESPACE}""#);
    let force = |found: &Captures| {
        let Some(name) = found.name("name").map(|name| name.as_str()) else {
            return if &found[0] == "{" { format!("{{{matcher}, ") } else { found[0].to_owned() };
        };
        let prefix = if name.contains(':') { PREFIX } else { "" };
        let rest = if found.name("brace").is_some() { ", " } else { "}" };
        format!("{prefix}{name}{{{matcher}{rest}")
    };

    group["name"] = prefixed(&group["name"]);
    for rule in each(&mut group["rules"]) {
        let kind = if rule["record"].is_string() { "record" } else { "alert" };
        rule[kind] = prefixed(&rule[kind]);
        rule["expr"] = json!(TOKEN.replace_all(text(&rule["expr"]), force));
        rule["labels"]["namespace"] = json!(NAMESPACE);
    }
    group
}

/// Moves a case's inputs into the namespace. Wherever the case checked something, it now seeks differences.
fn compare_both(case: &mut Value, differences: &str) {
    case["input_series"] = items(&case["input_series"]).flat_map(forced_inputs).collect();
    let checks = ["promql_expr_test", "alert_rule_test"].into_iter().flat_map(|kind| items(&case[kind]));
    let mut times: Vec<_> = checks.map(|check| &check["eval_time"]).collect();
    times.dedup();
    case["promql_expr_test"] =
        times.iter().map(|time| json!({"expr": differences, "eval_time": time})).collect();
    case["alert_rule_test"] = json!([]);
}

/// An input in the namespace. One that stands for a recorded series, such as a price, is given to both sets.
fn forced_inputs(input: &Value) -> Vec<Value> {
    let series = text(&input["series"]);
    // A price's namespace is that of the pod that it was scraped from, which the forced one replaces.
    let series = if series.starts_with("model:labelgraft_price") {
        regex(r#"namespace="[^"]*", "#).replace(series, "").into_owned()
    } else {
        series.replace("namespace=", "exported_namespace=")
    };
    let series = series.replacen('{', &format!(r#"{{namespace="{NAMESPACE}", "#), 1);
    if !series.contains(":labelgraft_") {
        return vec![json!({"series": series, "values": input["values"]})];
    }
    vec![input.clone(), json!({"series": format!("{PREFIX}{series}"), "values": input["values"]})]
}

/// A query for the series that only one set of rules gives, or to which the two give different values.
fn differences() -> String {
    let names = shipped::rule_names("record").join("|");
    let results = |prefix: &str| {
        let record = format!("{prefix}({names})");
        let records =
            format!(r#"label_replace({{__name__=~"{record}"}}, "rule", "$1", "__name__", "{record}")"#);
        let alert = format!("{prefix}([A-Z].+)");
        let alerts =
            format!(r#"label_replace(ALERTS{{alertname=~"{alert}"}}, "rule", "$1", "alertname", "{alert}")"#);
        format!("sum without (namespace, alertname) ({records} or {alerts})")
    };
    let (plain, forced) = (results(""), results(PREFIX));
    format!("({plain} unless {forced}) or ({forced} unless {plain}) or abs({plain} - {forced}) > 1e-9")
}
