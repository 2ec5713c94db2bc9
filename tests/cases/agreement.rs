//! Every surface must give the same figures of a case's last minute, and the rules too.

use std::collections::BTreeMap;

use labelgraft_tests::{Expected, Prometheus, Proxy, Replay};
use serde_json::Value;

use crate::surfaces::{self, Said, Shown};

/// The figures that rest on a card's readings.
const READINGS: [&str; 8] =
    ["idle", "busy", "utilisation", "fleet_utilisation", "activity", "watts", "celsius", "condition"];

/// Holds the surfaces against each other, and gives what the rules must then say.
pub(crate) fn check(proxy: &Proxy, replay: &Replay) -> Result<Vec<Expected>, String> {
    let now = jiff::Timestamp::now().as_second();
    let last_minute = now - now % 60;
    let prometheus = Prometheus::receiving("{}", &[]);
    replay.write_to(&prometheus, last_minute);
    let [from, to] = [last_minute, last_minute + 60].map(|time| jiff::Timestamp::from_second(time).unwrap());
    let [proxy_url, store_url] = [proxy.url("/"), prometheus.url()];

    let mut of_one_scrape = [
        ("top --proxy", surfaces::top("--proxy", &proxy_url)),
        ("the pages of a proxy", surfaces::pages("--proxy", &proxy_url, "")),
        ("the status page", surfaces::status_page(proxy)),
    ];
    // It takes ten minutes of history to tell that a card is frozen.
    let energy = "labelgraft_card_energy_joules_total";
    let still = format!("({energy} @ {last_minute} > 0) == {energy} @ {last_minute} offset 10m");
    if !prometheus.query(&still).is_empty() {
        for (_, shown) in &mut of_one_scrape {
            shown.retain(|said| !READINGS.contains(&said.figure));
        }
    }
    let of_history = [
        ("top --prometheus", surfaces::top("--prometheus", &store_url)),
        (
            "the pages of a store",
            surfaces::pages("--prometheus", &store_url, &format!("from={from}&to={to}")),
        ),
        ("report", surfaces::report(&store_url, from, to)),
    ];

    let figures = agreed(of_history.into_iter().chain(of_one_scrape))?;
    Ok(figures.iter().filter_map(|said| of_rules(said, replay.last_minute())).collect())
}

/// Each figure that any surface gives, or a list of the disagreements.
fn agreed(surfaces: impl Iterator<Item = (&'static str, Shown)>) -> Result<Vec<Said>, String> {
    let mut first = BTreeMap::new();
    let mut disagreements = Vec::new();
    for (surface, shown) in surfaces {
        for said in shown {
            let key = (said.scope.clone(), said.figure);
            let (other_surface, other) = first.entry(key).or_insert((surface, said.clone()));
            let agree = match (said.value.as_f64(), other.value.as_f64()) {
                (Some(one), Some(another)) => (one - another).abs() <= said.rounding + other.rounding,
                _ => said.value == other.value,
            };
            if !agree {
                let Said { figure, scope, value, .. } = said;
                disagreements.push(format!(
                    "{figure}{{{scope}}}: {surface} has {value}, {other_surface} {}",
                    other.value
                ));
            }
        }
    }
    if !disagreements.is_empty() {
        return Err(disagreements.join("\n"));
    }
    Ok(first.into_values().map(|(_, said)| said).collect())
}

/// That the rules give the same figure, where they have it.
fn of_rules(said: &Said, minute: usize) -> Option<Expected> {
    let Said { figure, scope, value, rounding } = said;
    let query = rule(scope.split('=').next()?, figure)?.replace("{}", &format!("{{{scope}}}"));
    Some(match value {
        Value::Null => Expected { query, minute, gives: BTreeMap::new() },
        _ => Expected {
            query: format!("abs(({query}) - {value}) <= bool {rounding}"),
            minute,
            gives: [("{}".to_owned(), 1.0)].into(),
        },
    })
}

/// The query for a figure, by the first label of its scope. The scope's matchers go into each `{}`.
fn rule(level: &str, figure: &str) -> Option<&'static str> {
    Some(match (level, figure) {
        ("" | "node", "gpus") => "sum(node:labelgraft_gpus:present{})",
        ("" | "node", "held") => "sum(node:labelgraft_gpus:allocated{})",
        ("" | "node", "unknown") => "sum(node:labelgraft_gpus:unknown{})",
        ("" | "node", "free") => "sum(node:labelgraft_gpus:free{})",
        ("" | "node", "busy") => "sum(node:labelgraft_allocated_gpus:busy{})",
        ("" | "node" | "team", "idle") => "sum(owner:labelgraft_gpus:idle{})",
        ("" | "node" | "UUID", "watts") => "sum(card:labelgraft_power_watts:sum{})",
        ("" | "node" | "UUID", "celsius") => "max(card:labelgraft_temperature_celsius:max{})",
        ("node", "fleet_utilisation") => {
            "sum(node:labelgraft_gpus:busy{}) / sum(node:labelgraft_gpus:measured{})"
        }
        ("", "fleet_utilisation") => "sum(cluster:labelgraft_fleet_utilisation:ratio)",
        ("", "utilisation") => "sum(cluster:labelgraft_allocated_utilisation:ratio)",
        ("", "allocation") => "sum(cluster:labelgraft_allocation:ratio)",
        ("", "stranded") => {
            r#"sum(max by (resource) (workload:labelgraft_devices:stranded{resource=~"(nvidia|amd)_com_gpu"})) or vector(0)"#
        }
        ("", "waiting") => {
            "count(group by (namespace, workload, workload_kind) (workload:labelgraft_waiting:info)) or vector(0)"
        }
        ("", "success_rate") => {
            "avg(workload:labelgraft_job:succeeded and on (namespace, workload) labelgraft_job_state)"
        }
        ("UUID", "activity") => "sum(card:labelgraft_activity:ratio{})",
        ("team", "held") => "sum(owner:labelgraft_gpus:held{})",
        ("team", "watts") => "sum(owner:labelgraft_power_watts:sum{})",
        ("team", "cost") => {
            "sum(owner:labelgraft_cost:per_hour{}) unless sum(owner:labelgraft_gpus:unpriced{}) > 0"
        }
        ("namespace", "held") => "sum(workload:labelgraft_gpus:held{})",
        _ => return None,
    })
}
