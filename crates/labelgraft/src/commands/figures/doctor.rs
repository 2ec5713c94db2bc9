//! `labelgraft doctor`: what would spoil the first bill. `helm test` runs it.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use labelgraft_figures::definitions::NO_ONE;
use labelgraft_figures::{Bill, Billing, Breakdown, Caveat, Gauge, Group, Period, Selection, Terms};
use labelgraft_store::Store;
use serde_json::Value;

use super::{Connection, prices};
use crate::cli::Doctor;
use crate::visible;

const DAY: Duration = Duration::from_secs(24 * 3600);

/// A month is billed after it has ended, so the store must keep more than the longest one.
const LONGEST_MONTH: Duration = DAY.saturating_mul(31);

/// Prices are judged by a bill of the last minutes.
const MINUTES_BILLED: i64 = 10;

const NAMESPACES_NAMED: usize = 5;
const STATUS_BYTES: usize = 64 << 10;
const STATUS_TIMEOUT: Duration = Duration::from_secs(10);

const RETENTION_REMEDY: &str = "Have the store keep 45 days or more: give Prometheus \
    --storage.tsdb.retention.time=45d, which in kube-prometheus-stack is prometheus.prometheusSpec.retention.";
const PRICES_REMEDY: &str = "Write a rate card as docs/month-end.md shows, and pass it as --prices, or to the chart as \
    views.prices or views.pricesConfigMap. Prices from the chart's rules.prices take a few minutes to arrive.";

enum Verdict {
    Sound(String),
    NotChecked(String),
    Warning { fault: String, remedy: &'static str },
}

pub(in crate::commands) async fn run(flags: &Doctor) -> anyhow::Result<()> {
    let connection = Connection::new("--prometheus", &flags.prometheus, flags.http_config.as_deref())?;
    let endpoint = connection.endpoint();
    let this_minute = Timestamp::now().as_second() / 60;
    let terms = Terms {
        selection: Selection::default(),
        // A new install's only scrape may be in the present minute.
        period: Period { start: this_minute - MINUTES_BILLED, end: this_minute + 1 },
        every: None,
        spread_within: None,
        card: Arc::new(prices::read(flags.prices.as_deref(), &flags.timezone)?),
        budgets: Vec::new(),
        wants_statements: false,
    };
    let store = Store::new(endpoint.clone(), Arc::clone(&terms.card));
    let cannot_read = || format!("cannot read {endpoint}");

    let selection = Selection::new(&["team", "namespace"], &[])?;
    let samples = store.present(Gauge::OF_A_BILL).await.with_context(cannot_read)?;
    let present = samples.rows(&selection).selected(&selection);
    ensure!(!present.caveats.contains(&Caveat::NoLedger), "{}: {}", cannot_read(), Caveat::NoLedger);
    let [bill] = store.bills([Billing::new(&terms)], |_| {}).await.with_context(cannot_read)?;

    let verdicts = [
        Verdict::Sound(format!("GPUs in the store: {}.", gpus(&present.fleet()))),
        of_retention(stated_retention(&connection).await.as_deref()),
        of_prices(&bill),
        of_teams(&present),
    ];
    for verdict in verdicts {
        let text = match verdict {
            Verdict::Sound(text) => format!("ok: {}", visible::line(&text)),
            Verdict::NotChecked(text) => format!("not checked: {}", visible::line(&text)),
            Verdict::Warning { fault, remedy } => format!("WARNING: {}\n  {remedy}", visible::line(&fault)),
        };
        writeln!(std::io::stdout(), "{text}")?;
    }
    Ok(())
}

fn gpus(rows: &Group<'_>) -> f64 {
    (rows.total().gpus().unwrap_or(0.0) * 100.0).round() / 100.0
}

/// Prometheus' own words, such as `15d`, `10GiB` or `15d or 10GiB`. Other stores have none.
async fn stated_retention(Connection { url, client, authorizer }: &Connection) -> Option<String> {
    let mut url = url.clone();
    url.set_path(&format!("{}/api/v1/status/runtimeinfo", url.path().trim_end_matches('/')));
    let client = client.current();
    let mut request =
        client.get(url).header("Accept-Encoding", "identity").timeout(STATUS_TIMEOUT).build().ok()?;
    if let Some(authorize) = authorizer {
        request = authorize(request).await.ok()?;
    }
    let mut response = client.execute(request).await.ok()?;
    let mut body = Vec::new();
    while body.len() < STATUS_BYTES
        && let Some(chunk) = response.chunk().await.ok()?
    {
        body.extend_from_slice(&chunk);
    }
    let status: Value = serde_json::from_slice(&body).ok()?;
    status["data"]["storageRetention"].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn of_retention(stated: Option<&str>) -> Verdict {
    let advice = "See that it keeps 45 days or more at full resolution.";
    let Some(stated) = stated else {
        return Verdict::NotChecked(format!("The store does not say what its retention is. {advice}"));
    };
    let time = stated.split(" or ").next().and_then(|time| humantime::parse_duration(time).ok());
    match time {
        Some(time) if time <= LONGEST_MONTH => Verdict::Warning {
            fault: format!("The store's retention is {stated}, which is too short to bill a whole month."),
            remedy: RETENTION_REMEDY,
        },
        Some(_) if !stated.contains(" or ") => Verdict::Sound(format!("The store's retention is {stated}.")),
        _ => Verdict::NotChecked(format!(
            "The store's retention is {stated}, and so depends on its size. {advice}"
        )),
    }
}

fn of_prices(bill: &Bill) -> Verdict {
    let mut unpriced = Vec::from_iter(bill.caveats.iter().filter_map(|caveat| match caveat {
        Caveat::Unpriced(model) => Some(format!("`{model}`")),
        _ => None,
    }));
    unpriced.sort();
    let fault = match (bill.has_prices, &unpriced[..]) {
        _ if bill.lines.is_empty() => {
            return Verdict::NotChecked("There are no hours to price yet.".to_owned());
        }
        (true, []) => return Verdict::Sound("Every GPU has a price.".to_owned()),
        (true, _) => {
            format!("Some GPUs have no price, so a bill would fail. Their models: {}.", unpriced.join(", "))
        }
        (false, _) => {
            format!("No price is set, so a bill has no costs. Your models: {}.", unpriced.join(", "))
        }
    };
    Verdict::Warning { fault, remedy: PRICES_REMEDY }
}

fn of_teams(present: &Breakdown) -> Verdict {
    let held = present.fleet().held();
    if held.is_empty() {
        return Verdict::NotChecked("No GPU is held now, so there are no teams to see.".to_owned());
    }
    let teamless = Group::from_iter(held.rows().filter(|row| NO_ONE.contains(&row.labels.get("team"))));
    let count = format!("Held GPUs with no team: {} of {}", gpus(&teamless), gpus(&held));
    if gpus(&teamless) * 2.0 <= gpus(&held) {
        return Verdict::Sound(format!("{count}."));
    }
    let mut namespaces = Vec::from_iter(teamless.by(&["namespace"]));
    namespaces.sort_by(|(_, a), (_, b)| gpus(b).total_cmp(&gpus(a)));
    let names = Vec::from_iter(namespaces.iter().take(NAMESPACES_NAMED).map(|(it, _)| it.get("namespace")));
    Verdict::Warning {
        fault: format!(
            "{count}, so most hours would be in no team's bill. Most are in: {}.",
            names.join(", ")
        ),
        remedy: "Give each namespace its team, as in `kubectl label namespace NAME team=TEAM`, or say where your \
            teams are in the config's labels.team. Hours that are stored already keep the team that they had.",
    }
}
