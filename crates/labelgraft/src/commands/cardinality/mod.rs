//! `labelgraft cardinality`

mod meter;
mod report;

use std::io::{BufRead, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use labelgraft_aggregate::{Fetched, Mode, Scrape};
use labelgraft_enrich::{Series, Snapshot};
use labelgraft_inventory::KindStatus;
use parking_lot::Mutex;

use self::meter::{AddedLabels, Meter};
use self::report::Report;
use super::losses;
use super::saved::SavedBody;
use crate::cli::{Inputs, Output, Saved};
use crate::cluster;
use crate::config::Config;
use crate::upstream::{Client, endpoints};

pub(super) async fn run(inputs: &Inputs, saved: &Saved, output: Output) -> anyhow::Result<()> {
    let config = inputs.load()?;
    let upstream = saved.upstream(&config)?;
    let snapshot = snapshot(&config).await?;
    let stdin = std::io::stdin();
    let is_live = saved.file.is_none() && (stdin.is_terminal() || stdin.lock().fill_buf()?.is_empty());
    let endpoints = if is_live { endpoints(upstream, &snapshot)? } else { Vec::new() };

    let added = Mutex::new(AddedLabels::default());
    let count_added = |series: &Series<'_>| added.lock().count(series);
    let mode = if is_live && upstream.is_merged() { Mode::Merge } else { Mode::Stream };
    let recipe = &upstream.recipe;
    let scrape = Scrape::new(&snapshot, [recipe], mode, config.limits.pipeline).inspected_by(&count_added);

    let mut meter = Meter::new(config.limits.pipeline.line_bytes);
    let mut targets = Vec::new();
    if !is_live {
        let body = SavedBody::open(saved, config.limits.body_bytes)?;
        let ended = meter.drive(&scrape, upstream, upstream.node.as_deref(), body).await?;
        targets.push(Fetched::answered("", ended));
    }
    for endpoint in &endpoints {
        let fetch = async {
            let body = Client::new(upstream)?.fetch(endpoint.url.clone(), config.limits.body_bytes).await?;
            meter.drive(&scrape, upstream, endpoint.node, body).await
        };
        let ended =
            tokio::time::timeout(upstream.timeout, fetch).await.unwrap_or_else(|late| Err(late.into()));
        let ended = ended.with_context(|| format!("cannot scrape {}", endpoint.name))?;
        targets.push(Fetched::answered(&endpoint.name, ended));
    }
    let answer = scrape.complete(targets)?;
    losses::warn_of_totals(&answer);
    for piece in answer.pieces {
        meter.count_output(&piece)?;
    }

    let added = added.lock().totals();
    super::print(&Report::new(upstream.name(), meter.before, meter.after, added), output)
}

/// Waits until the cache has synced, or has met its first error.
async fn snapshot(config: &Config) -> anyhow::Result<Arc<Snapshot>> {
    let inventory = cluster::open(config).await?;
    let has_failed =
        |kind: &KindStatus| kind.is_required && kind.watch.as_ref().is_some_and(|watch| watch.errors > 0);
    while inventory.check_synced().is_err() && !inventory.kinds().iter().any(has_failed) {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(inventory.snapshot()?)
}
