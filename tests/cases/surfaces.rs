//! What `top`, `report`, the pages and the status page show, under names that they have in common.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use labelgraft_tests::{Dir, Proxy, labelgraft, run};
use regex::Regex;
use serde_json::{Value, json};

/// The labels that name the fleet, a node, a card, a team, a person and a workload.
const FLEET: &[&str] = &[];
const NODE: &[&str] = &["node"];
const CARD: &[&str] = &["UUID"];
const TEAM: &[&str] = &["team"];
const PERSON: &[&str] = &["team", "user"];
const WORKLOAD: &[&str] = &["namespace", "workload", "workload_kind"];
const BY: &str = "--by=node,UUID,team,user,namespace,workload,workload_kind";

/// One figure, as one surface gives it.
#[derive(Clone)]
pub(crate) struct Said {
    /// What it is of, as matchers. Those of a team, a person or a workload count only held rows.
    pub scope: String,
    pub figure: &'static str,
    pub value: Value,
    /// How far it may be from the exact value.
    pub rounding: f64,
}

pub(crate) type Shown = Vec<Said>;

fn scope(row: &Value, labels: &[&str]) -> String {
    Vec::from_iter(labels.iter().map(|label| format!("{label}={}", row[label]))).join(",")
}

/// Most figures have six decimals, but are summed here, and multiplied by 60.
fn said(scope: &str, figure: &'static str, value: impl Into<Value>) -> Said {
    Said { scope: scope.to_owned(), figure, value: value.into(), rounding: 5e-4 }
}

/// Each of the rows that a cost is summed from is rounded to a cent.
fn cost_of_a_minute(scope: &str, cost: Option<f64>, rows: usize) -> Said {
    Said { rounding: 60.0 * 0.005 * rows as f64, ..said(scope, "cost", cost.map(|cost| cost * 60.0)) }
}

fn rows(table: &Value) -> &[Value] {
    table["rows"].as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn top(source: &str, url: &str) -> Shown {
    let top = run(labelgraft().args(["top", source, url, BY, "--output=json"]));
    if top.stderr.contains("no labelgraft_gpu_share series now") {
        return vec![said("", "held", Value::Null)];
    }
    let columns = [("gpus", "gpus"), ("busy", "busy"), ("idle", "idle_gpus"), ("watts", "watts")];
    sums(rows(&serde_json::from_str(&top.success()).unwrap()), &columns, 1.0)
}

/// The bill for one minute, times 60.
pub(crate) fn report(url: &str, from: Timestamp, to: Timestamp) -> Shown {
    let period = [format!("--from={from}"), format!("--to={to}")];
    let report = run(labelgraft()
        .args(["report", "--prometheus", url, BY, "-ojson", "--min-coverage=0"])
        .args(period));
    // Some cases have a model with no price. Their bill fails, and is printed all the same.
    assert!(report.code == Some(0) || report.stderr.ends_with("have no price\n"), "{}", report.stderr);
    let report = serde_json::from_str(&report.stdout).unwrap();
    let mut shown = sums(
        rows(&report),
        &[("gpus", "gpu_hours"), ("busy", "busy_gpu_hours"), ("idle", "idle_gpu_hours")],
        60.0,
    );
    let watts = sums(rows(&report), &[("watts", "kwh")], 60_000.0);
    shown.extend(watts.into_iter().map(|said| Said { rounding: 0.5, ..said }));
    for (team, rows) in grouped(rows(&report), TEAM, &["held"]) {
        let cost: Option<f64> = rows.iter().map(|row| row["cost"].as_f64()).sum();
        shown.push(cost_of_a_minute(&team, cost, rows.len()));
    }
    shown
}

fn grouped<'a>(rows: &'a [Value], labels: &[&str], states: &[&str]) -> BTreeMap<String, Vec<&'a Value>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| states.iter().any(|state| row["state"] == *state)) {
        groups.entry(scope(row, labels)).or_default().push(row);
    }
    groups
}

/// Sums the rows of `top` or `report` at each level. `columns` has each figure's column.
fn sums(rows: &[Value], columns: &[(&'static str, &str)], factor: f64) -> Shown {
    const FLEET_STATES: &[&str] = &["held", "unknown", "free"];
    let of_places = [FLEET, NODE, CARD].map(|labels| grouped(rows, labels, FLEET_STATES));
    let of_owners = [TEAM, PERSON, WORKLOAD].map(|labels| grouped(rows, labels, &["held"]));
    let mut shown = Vec::new();
    for (scope, rows) in of_places.into_iter().chain(of_owners).flatten() {
        for &(figure, column) in columns {
            let sum = |states: &[&str]| {
                let rows = rows.iter().filter(|row| states.iter().any(|state| row["state"] == *state));
                rows.filter_map(|row| row[column].as_f64()).map(|value| value * factor).reduce(|a, b| a + b)
            };
            shown.push(said(&scope, figure, sum(if figure == "busy" { &["held"] } else { FLEET_STATES })));
            if figure == "gpus" {
                shown.extend(
                    FLEET_STATES.iter().map(|state| said(&scope, state, sum(&[state]).unwrap_or(0.0))),
                );
            }
        }
    }
    shown
}

/// Which figure each key of a page's JSON is.
type Keys<'a> = &'a [(&'static str, &'a str)];

/// `period` is the query of a page about the last minute, or is empty.
pub(crate) fn pages(source: &str, url: &str, period: &str) -> Shown {
    let views = Proxy::spawn(Dir::new(), labelgraft().args(["views", source, url]));
    let [cluster, nodes, jobs, people] = ["cluster", "nodes", "jobs", "people"]
        .map(|page| views.get(&format!("/api/v1/{page}?{period}")).json());
    let mut shown = Vec::new();
    let mut read = |rows: &[Value], labels: &[&str], keys: Keys<'_>| {
        for row in rows {
            for &(figure, key) in keys {
                shown.push(said(&scope(row, labels), figure, row.get(key).expect(key).clone()));
            }
        }
    };
    let tiles = |page: &Value| [page["figures"].clone()];
    let table = |page: &Value, id: &str| rows(&page["tables"][id]).to_vec();
    let of_holders = [("held", "gpus"), ("idle", "idle_gpus"), ("utilisation", "utilisation")];
    let of_nodes = [
        ("fleet_utilisation", "utilisation"),
        ("idle", "idle_gpus"),
        ("free", "free_gpus"),
        ("watts", "watts"),
        ("celsius", "temperature_celsius"),
    ];
    read(&tiles(&cluster), FLEET, &[("allocation", "allocation"), ("free", "free_gpus")]);
    read(&tiles(&cluster), FLEET, &of_holders[1..]);
    read(&table(&cluster, "teams"), TEAM, &of_holders);
    read(&tiles(&nodes), FLEET, &of_nodes);
    read(
        &table(&nodes, "nodes"),
        NODE,
        &[&of_nodes[..], &[("gpus", "gpus"), ("held", "held_gpus")]].concat(),
    );
    read(&table(&nodes, "cards"), CARD, &[("celsius", "temperature_celsius")]);
    read(&tiles(&jobs), FLEET, &of_holders[2..]);
    read(&tiles(&people), FLEET, &of_holders[1..2]);
    read(&table(&people, "teams"), TEAM, &of_holders);
    read(&table(&people, "persons"), PERSON, &of_holders);
    read(&table(&jobs, "running"), WORKLOAD, &[&of_holders[..], &[("watts", "watts")]].concat());

    for part in table(&cluster, "now") {
        let figure =
            ["held", "busy", "idle", "unknown", "free"].into_iter().find(|name| part["part"] == *name);
        shown.extend(figure.map(|figure| said("", figure, part["gpus"].clone())));
    }
    // Where the proxy reads no jobs, the rules have other sources for these.
    let of_jobs = [
        ("stranded", &cluster["tables"]["now"]["rows"][6]["gpus"]),
        ("waiting", &cluster["figures"]["waiting_workloads"]),
        ("waiting", &jobs["figures"]["waiting_workloads"]),
        ("success_rate", &jobs["figures"]["success_rate"]),
    ];
    let known = of_jobs.into_iter().filter(|(_, value)| !value.is_null());
    shown.extend(known.map(|(figure, value)| said("", figure, value.clone())));
    for team in table(&people, "teams").iter().filter(|team| !team["gpu_hours"].is_null()) {
        for (figure, key) in [("held", "gpu_hours"), ("idle", "idle_gpu_hours")] {
            shown.push(said(&scope(team, TEAM), figure, team[key].as_f64().map(|hours| hours * 60.0)));
        }
        shown.push(cost_of_a_minute(&scope(team, TEAM), team["cost"].as_f64(), 1));
    }
    shown.extend(map_of_nodes(views.get(&format!("/nodes?{period}")).text(), &table(&nodes, "cards")));
    shown
}

/// The first group of each match of a pattern.
fn all<'a>(pattern: &str, html: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(html).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// What both maps say of a card.
fn card(uuid: &str, condition: &str, percent: &[&str], owners: &BTreeSet<String>) -> [Said; 3] {
    let scope = format!("UUID={uuid:?}");
    let activity = percent.first().map(|percent| percent.parse::<f64>().unwrap() / 100.0);
    [
        said(&scope, "condition", condition),
        Said { rounding: 0.00501, ..said(&scope, "activity", activity) },
        said(&scope, "owners", json!(owners)),
    ]
}

/// The map on `/nodes`. `cards` is its table, which has the UUIDs, and the pods on unknown rows too.
fn map_of_nodes(html: &str, cards: &[Value]) -> Shown {
    let mut shown = Vec::new();
    for node in html.split(r#"<div class="node">"#).skip(1) {
        let name = all(r"<h3><a [^>]*>([^<]*)", node)[0].replace("unknown node", "");
        for html in node.split(r#"<div class="card "#).skip(1) {
            let gpu = all("<span>GPU ([^<]*)", html)[0];
            let rows = Vec::from_iter(cards.iter().filter(|row| row["node"] == name && row["gpu"] == gpu));
            let text = |row: &Value, key: &str| row[key].as_str().unwrap().to_owned();
            let pods = rows.iter().filter(|row| row["pod"] != "");
            let owners =
                pods.map(|row| ["team", "user", "namespace", "pod"].map(|key| text(row, key)).concat());
            let remark = all("<p><b>(idle|free|no reading|busy with no holder|holders not known)</b>", html);
            let percent = all(r"<b>(\d+)%</b> busy", html);
            shown.extend(card(
                &text(rows[0], "UUID"),
                remark.first().unwrap_or(&"busy"),
                &percent,
                &owners.collect(),
            ));
        }
    }
    shown
}

/// The map of the proxy's last scrape.
pub(crate) fn status_page(proxy: &Proxy) -> Shown {
    let page = proxy.get("/");
    let mut shown = Vec::new();
    for html in page.text().split(r#"<div class="card "#).skip(1) {
        let uuid = all(r#"title="([^"]*)""#, html)[0];
        let owner = |holder: &str| {
            let names = all(r"<span>([^<]*)</span>", holder.split("<wbr>").next().unwrap());
            [names, all(r"(\S*)/<wbr>", holder), all(r"<wbr>([^<\s]*)", holder)].concat().concat()
        };
        let owners = html.split(r#"<div class="holder">"#).skip(1).map(owner).collect();
        let condition = all(r#"class="state"[^>]*>([^<·]*)"#, html)[0].trim();
        shown.extend(card(uuid, condition, &all(r"activity (\d+)%", html), &owners));
        let watts = all(r"<span>(\d+) W", html).first().map(|watts| watts.parse::<f64>().unwrap());
        shown.push(Said { rounding: 0.501, ..said(&format!("UUID={uuid:?}"), "watts", watts) });
    }
    shown
}
