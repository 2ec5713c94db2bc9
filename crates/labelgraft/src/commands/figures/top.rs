//! `labelgraft top`: who holds the GPUs now.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, ensure};
use labelgraft_figures::{Breakdown, Caveat, Gauge, RateCard, Selection, Usability, Zone};
use labelgraft_store::{Endpoint, Proxy, Store};
use labelgraft_views::Sheet;

use super::{endpoint, render, warn_of};
use crate::cli::{SheetFormat, Top};
use crate::visible;

const WATCH_INTERVAL: Duration = Duration::from_secs(5);

/// Moves a terminal's cursor to the top, and erases the screen.
const ERASE_SCREEN: &str = "\x1b[H\x1b[2J";

pub(in crate::commands) async fn run(flags: &Top) -> anyhow::Result<()> {
    let selection = Selection::new(&flags.figures.by, &flags.figures.filters)?;
    Sheet::check_labels_of_present(selection.by())?;
    let endpoint = match (&flags.prometheus, &flags.proxy) {
        (Some(url), _) => endpoint("--prometheus", url, flags.figures.http_config.as_deref())?,
        (_, Some(url)) => endpoint("--proxy", url, flags.figures.http_config.as_deref())?,
        _ => unreachable!("the command line requires a source"),
    };
    let format = flags.output;
    let mut present = Ok(read(flags, &endpoint, &selection).await?);
    loop {
        if flags.watch && format == SheetFormat::Table && std::io::stdout().is_terminal() {
            write!(std::io::stdout(), "{ERASE_SCREEN}")?;
            std::io::stdout().flush()?;
        }
        match present {
            Ok(breakdown) => {
                std::io::stdout().write_all(render(&Sheet::of_present(&breakdown), format).as_bytes())?;
                warn_of(&breakdown.caveats);
            }
            // A source that has answered once may well come back.
            Err(error) => tracing::warn!("{}", visible::line(&format!("{error:#}"))),
        }
        if !flags.watch {
            return Ok(());
        }
        tokio::time::sleep(WATCH_INTERVAL).await;
        present = read(flags, &endpoint, &selection).await;
    }
}

async fn read(flags: &Top, endpoint: &Endpoint, selection: &Selection) -> anyhow::Result<Breakdown> {
    let read = async {
        if flags.proxy.is_some() {
            return Proxy::new(endpoint.clone()).scrape(Usability::FACTS, &[]).await;
        }
        let store = Store::new(endpoint.clone(), RateCard::none(Zone::UTC).into());
        Ok((store.present(Gauge::ALL).await?, store.facts(Usability::FACTS, &[]).await?))
    };
    let (samples, facts) = read.await.with_context(|| format!("cannot read {endpoint}"))?;
    let mut rows = samples.rows(selection);
    Usability::new(&facts, &rows).mark(&mut rows);
    let mut breakdown = rows.selected(selection);
    ensure!(!breakdown.caveats.contains(&Caveat::NoLedger), "cannot read {endpoint}: {}", Caveat::NoLedger);
    if flags.idle {
        breakdown.keep_idle();
    }
    Ok(breakdown)
}
