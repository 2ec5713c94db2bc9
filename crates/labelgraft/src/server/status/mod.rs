//! The status page. Its template escapes every value, so text from the cluster stays text.

mod heat_map;

use std::time::Duration;

use askama::Template;
use labelgraft_enrich::{List, Policy, Rule};
use labelgraft_exposition::Label;
use labelgraft_inventory::KindStatus;
use strum::VariantArray;

use self::heat_map::HeatMap;
use crate::config::Upstream;
use crate::history::{LastScrape, losses};
use crate::proxy::Proxy;
use crate::visible;

const MAX_FAILURES_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "status.html")]
struct Page {
    version: &'static str,
    node: Option<String>,
    /// Whether this server has the pages of `views` too.
    has_pages: bool,
    notices: Vec<String>,
    upstreams: Vec<UpstreamRow>,
    map: HeatMap,
    cache: Vec<CacheRow>,
    policies: Vec<PolicyTable>,
}

struct UpstreamRow {
    name: String,
    kind: String,
    last: Option<LastRow>,
}

struct LastRow {
    /// `ok`, `partial` or `failed`.
    result: &'static str,
    targets: String,
    age: String,
    took: String,
    series: Option<u64>,
    misses: Vec<(&'static str, u64)>,
    troubles: Vec<String>,
}

struct CacheRow {
    status: KindStatus,
    source: String,
    is_well: bool,
}

/// The labels of one or more upstreams, and where each comes from.
#[derive(PartialEq)]
struct PolicyTable {
    upstreams: Vec<String>,
    rows: Vec<(String, Vec<String>)>,
}

pub(super) fn render(proxy: &Proxy, refusals: Vec<String>, has_pages: bool) -> askama::Result<String> {
    let active = proxy.active();
    let upstreams = &active.config.upstreams;
    let last: Vec<_> = upstreams.iter().map(|upstream| proxy.history.last(upstream.name())).collect();
    let not_ready = active.inventory.check_synced().err().map(|waits| format!("Not ready: {waits}"));
    let row = |(upstream, last): (&Upstream, &Option<_>)| UpstreamRow {
        name: upstream.name().to_owned(),
        kind: upstream.recipe.join.kind.to_string(),
        last: Option::as_deref(last).map(last_row),
    };
    let summaries = last.iter().filter_map(|last| last.as_ref()?.summary.as_ref());
    let page = Page {
        has_pages,
        version: env!("CARGO_PKG_VERSION"),
        node: active.config.node.clone(),
        notices: not_ready.into_iter().chain(proxy.reload_trouble.lock().clone()).chain(refusals).collect(),
        upstreams: upstreams.iter().zip(&last).map(row).collect(),
        map: HeatMap::of(summaries),
        cache: active.inventory.kinds().into_iter().map(cache_row).collect(),
        policies: policy_tables(upstreams),
    };
    Ok(visible::text(&page.render()?))
}

fn last_row(last: &LastScrape) -> LastRow {
    let tally = last.summary.as_ref().map(|summary| &summary.tally);
    let mut troubles: Vec<_> = last.failures.iter().take(MAX_FAILURES_SHOWN).cloned().collect();
    troubles.extend(tally.into_iter().flat_map(losses).map(|(_, loss)| loss));
    LastRow {
        result: match tally {
            None => "failed",
            Some(_) if last.failures.is_empty() => "ok",
            Some(_) => "partial",
        },
        targets: tally.map_or_else(
            || "none".to_owned(),
            |_| format!("{} of {}", last.targets - last.failures.len(), last.targets),
        ),
        age: age(last.ended.elapsed()),
        took: format!("{:.1} ms", last.took.as_secs_f64() * 1000.0),
        series: tally.map(|tally| tally.series),
        misses: tally
            .iter()
            .flat_map(|tally| tally.misses())
            .map(|(why, series)| (why.into(), series))
            .collect(),
        troubles,
    }
}

fn cache_row(status: KindStatus) -> CacheRow {
    let Some(watch) = &status.watch else {
        return CacheRow { status, source: "no API server".to_owned(), is_well: true };
    };
    let state = watch
        .error
        .as_ref()
        .map_or_else(|| if watch.is_up { "watching" } else { "listing" }.to_owned(), ToString::to_string);
    let contact =
        watch.last_contact.map_or_else(|| "never".to_owned(), |at| age(at.elapsed().unwrap_or_default()));
    CacheRow { source: format!("{state}; last contact {contact}"), is_well: watch.error.is_none(), status }
}

fn age(elapsed: Duration) -> String {
    format!("{} ago", humantime::format_duration(Duration::from_secs(elapsed.as_secs())))
}

fn policy_tables(upstreams: &[Upstream]) -> Vec<PolicyTable> {
    let mut tables: Vec<PolicyTable> = Vec::new();
    for upstream in upstreams {
        let name = upstream.name().to_owned();
        let rows = policy_rows(&upstream.recipe.policy);
        match tables.iter_mut().find(|table| table.rows == rows) {
            Some(table) => table.upstreams.push(name),
            None => tables.push(PolicyTable { upstreams: vec![name], rows }),
        }
    }
    tables
}

fn policy_rows(policy: &Policy) -> Vec<(String, Vec<String>)> {
    let rule = |rule: &Rule| (rule.name.clone(), rule.steps.iter().map(ToString::to_string).collect());
    let constant = |label: Label<'_>| (label.name.to_owned(), vec![format!("always \"{}\"", label.value)]);
    let rules = policy.rules.iter().map(rule).chain(policy.constants.labels().map(constant));
    let list = |&list: &List| {
        Some((format!("{}*", list.label_prefix()), vec![format!("{list} {}", policy.allow.patterns(list)?)]))
    };
    rules.chain(List::VARIANTS.iter().filter_map(list)).collect()
}
