//! The proxy's own metrics.

mod sampled;

use std::sync::atomic::AtomicU64;
use std::time::{Duration, SystemTime};

use labelgraft_aggregate::Tally;
use labelgraft_exposition::Label;
use labelgraft_inventory::Inventory;
use labelgraft_ledger::Ignored;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use strum::VariantArray;

use crate::config::Config;

type OwnLabels = Vec<(&'static str, String)>;
type Counters = Family<OwnLabels, Counter>;

const DURATION_BUCKETS: [f64; 12] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

/// How a scrape, or one target's part in it, ended. It is the value of the label `result`.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum ScrapeResult {
    Ok,
    UpstreamError,
    Timeout,
    Limit,
    /// The scraper left or was too slow, or the scrape gave a target up for want of memory.
    Abandoned,
    NotReady,
    /// Other scrapes or targets had the time or the memory.
    Busy,
    Panic,
}

pub(crate) struct Telemetry {
    registry: Registry,
    scrapes: Counters,
    durations: Family<OwnLabels, Histogram, fn() -> Histogram>,
    in_flight: Gauge,
    memory: Gauge,
    response_bytes: Counters,
    requests: Counters,
    upstream_bytes: Counters,
    joins: Counters,
    dropped: Counters,
    limited: Counters,
    ignored: Counters,
    reloads: Counters,
    reload_successful: Gauge,
    reload_time: Gauge<f64, AtomicU64>,
    reload_pending: Gauge,
    files_refused: Gauge,
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> OwnLabels {
    pairs.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}

fn add<const N: usize>(counters: &Counters, pairs: [(&'static str, &str); N], amount: u64) {
    counters.get_or_create(&labels(pairs)).inc_by(amount);
}

fn register<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn unix_seconds(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl Telemetry {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("labelgraft");
        let r = &mut registry;
        let build: Family<OwnLabels, Gauge> = register(r, "build_info", "The version of this program");
        build.get_or_create(&labels([("version", env!("CARGO_PKG_VERSION"))])).set(1);
        let durations: Family<_, _, fn() -> _> =
            Family::new_with_constructor(|| Histogram::new(DURATION_BUCKETS));
        r.register("scrape_duration_seconds", "How long scrapes took, waiting included", durations.clone());
        let telemetry = Self {
            durations,
            scrapes: register(r, "scrapes", "Scrapes of the proxy, by how they ended"),
            in_flight: register(r, "scrapes_in_flight", "Scrapes that run or wait for their turn"),
            memory: register(r, "scrape_memory_bytes", "What scrapes hold, of limits.total_scrape_bytes"),
            response_bytes: register(r, "response_bytes", "Bytes sent to scrapers, after compression"),
            requests: register(r, "upstream_requests", "Requests to targets, by how they ended"),
            upstream_bytes: register(r, "upstream_bytes", "Bytes read from targets, after decompression"),
            joins: register(r, "joins", "Series, by how the search for their pod ended"),
            dropped: register(r, "lines_dropped", "Lines of an exporter that were not served"),
            limited: register(r, "labels_limited", "Labels of an object that a limit cut or left out"),
            ignored: register(r, "ledger_ignored", "Records that the GPU ledger did not believe"),
            reloads: register(r, "config_reloads", "Reloads of the config"),
            reload_successful: register(r, "config_last_reload_successful", "Whether the last reload worked"),
            reload_time: register(
                r,
                "config_last_reload_success_timestamp_seconds",
                "When the config in force was loaded",
            ),
            reload_pending: register(r, "config_reload_pending", "Whether a new config waits for its cache"),
            files_refused: register(
                r,
                "config_files_refused",
                "Web configs, certificates and credentials whose change was refused",
            ),
            registry,
        };
        add(&telemetry.reloads, [("result", "ok")], 0);
        add(&telemetry.reloads, [("result", "failed")], 0);
        telemetry
    }

    /// Notes that `config` is in force, and starts its counters at 0 so that `increase()` sees their first step.
    pub(crate) fn announce(&self, config: &Config) {
        self.reload_successful.set(1);
        self.reload_time.set(unix_seconds(SystemTime::now()));
        let names = || config.upstreams.iter().map(|upstream| upstream.name());
        for route in names().map(|name| format!("/metrics/{name}")).chain(["/metrics".to_owned()]) {
            add(&self.response_bytes, [("route", &route)], 0);
            for result in ScrapeResult::VARIANTS {
                add(&self.scrapes, [("route", &route), ("result", result.into())], 0);
            }
        }
        for upstream in &config.upstreams {
            let name = upstream.name();
            self.tallied(name, &Tally::default());
            add(&self.upstream_bytes, [("upstream", name)], 0);
            for result in ScrapeResult::VARIANTS.iter().filter(|&&result| result != ScrapeResult::NotReady) {
                add(&self.requests, [("upstream", name), ("result", result.into())], 0);
            }
            for reason in Tally::drop_reasons() {
                add(&self.dropped, [("upstream", name), ("reason", reason)], 0);
            }
            if upstream.recipe.ledger.is_some() {
                for reason in Ignored::VARIANTS {
                    add(&self.ignored, [("upstream", name), ("reason", reason.into())], 0);
                }
            }
        }
    }

    pub(crate) fn scrape_began(&self) {
        self.in_flight.inc();
    }

    pub(crate) fn scrape_ended(&self, route: &str, result: ScrapeResult, took: Duration) {
        self.in_flight.dec();
        add(&self.scrapes, [("route", route), ("result", result.into())], 1);
        self.durations.get_or_create(&labels([("route", route)])).observe(took.as_secs_f64());
    }

    pub(crate) fn response_bytes(&self, route: &str) -> Counter {
        self.response_bytes.get_or_create_owned(&labels([("route", route)]))
    }

    pub(crate) fn target_ended(&self, upstream: &str, result: ScrapeResult, bytes: usize) {
        add(&self.requests, [("upstream", upstream), ("result", result.into())], 1);
        add(&self.upstream_bytes, [("upstream", upstream)], bytes as u64);
    }

    pub(crate) fn tallied(&self, upstream: &str, tally: &Tally) {
        let upstream = ("upstream", upstream);
        for (outcome, series) in tally.joins() {
            add(&self.joins, [upstream, ("result", outcome.into())], series);
        }
        for (reason, &lines) in &tally.dropped {
            add(&self.dropped, [upstream, ("reason", reason)], lines);
        }
        for (reason, &records) in &tally.ledger_ignored {
            add(&self.ignored, [upstream, ("reason", reason.into())], records);
        }
        add(&self.limited, [upstream, ("limit", "label_value_bytes")], tally.limited.values_cut);
        add(&self.limited, [upstream, ("limit", "added_labels")], tally.limited.labels_left_out);
    }

    pub(crate) fn reloaded(&self, worked: bool) {
        add(&self.reloads, [("result", if worked { "ok" } else { "failed" })], 1);
        self.reload_successful.set(worked.into());
    }

    pub(crate) fn set_reload_pending(&self, is_pending: bool) {
        self.reload_pending.set(is_pending.into());
    }

    pub(crate) fn set_scrape_memory(&self, bytes: usize) {
        self.memory.set(bytes as i64);
    }

    pub(crate) fn set_files_refused(&self, count: usize) {
        self.files_refused.set(count as i64);
    }

    /// All of the proxy's own metrics, as text 0.0.4.
    pub(crate) fn render(&self, inventory: &Inventory) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        for registry in [&self.registry, &sampled::cache(inventory), &sampled::process()] {
            prometheus_text::encode(&mut text, registry)?;
        }
        // Users have stored these series with `le="5.0"`, and not every store takes `le="5"` for the same.
        for bound in DURATION_BUCKETS {
            text = text.replace(&format!("le=\"{bound}\""), &format!("le=\"{bound:?}\""));
        }
        Ok(text)
    }
}

/// The proxy's own metrics, with more labels on each series that has none of that name.
pub(crate) fn with_labels<'a>(text: &str, labels: impl Iterator<Item = Label<'a>>) -> String {
    let labels: Vec<_> = labels.collect();
    let relabel = |line: &str| {
        let Some((series, value)) = line.rsplit_once(' ').filter(|_| !line.starts_with('#')) else {
            return format!("{line}\n");
        };
        let mut series = series.to_owned();
        for Label { name, value } in &labels {
            series = match series.strip_suffix('}') {
                Some(open) if [',', '{'].iter().any(|start| open.contains(&format!("{start}{name}=\""))) => {
                    series
                }
                Some(open) => format!("{open},{name}=\"{value}\"}}"),
                None => format!("{series}{{{name}=\"{value}\"}}"),
            };
        }
        format!("{series} {value}\n")
    };
    text.lines().map(relabel).collect()
}
