//! `labelgraft report`: a bill for a period.

use std::io::{IsTerminal, Write};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use labelgraft_figures::{Caveat, Coverage, InputError, Period, Question, Zone};
use labelgraft_store::Store;
use labelgraft_views::Sheet;

use super::{endpoint, prices, render, selection, warn_of_caveats};
use crate::cli::{Report, SheetFormat};

/// The most gaps that are named one by one.
const NAMED_GAPS: usize = 20;

/// Returns to the start of a terminal's line, and erases it.
const ERASE_LINE: &str = "\r\x1b[K";

pub(in crate::commands) async fn run(flags: &Report) -> anyhow::Result<()> {
    let selection = selection(&flags.figures)?;
    let period = period(flags)?;
    let prices = flags.prices.as_deref().map(prices::read).transpose()?;
    let endpoint = endpoint("--prometheus", &flags.prometheus, flags.figures.http_config.as_deref())?;

    let store = Store::new(endpoint.clone(), prices);
    let progress = |part: f64| show_progress(&format!("Reading the store: {:.0}%", part * 100.0));
    let history = store.history(&Question::new(selection, period), progress).await;
    show_progress("");
    let history = history.with_context(|| format!("cannot query {endpoint}"))?;

    let mut text = render(&Sheet::of_history(&history), flags.figures.output);
    if flags.figures.output == SheetFormat::Table {
        text = format!("{}\n\n{text}", period.describe(&flags.timezone));
    }
    let written = std::io::stdout().write_all(text.as_bytes());

    // The verdict goes before an error in writing, so that a closed pipe cannot hide it.
    warn_of_caveats(&history.breakdown);
    check_coverage(&history.coverage, flags.min_coverage, &flags.timezone)?;
    ensure!(!history.breakdown.caveats.iter().any(Caveat::spoils_bill), "some GPUs are counted twice");
    Ok(written?)
}

fn period(flags: &Report) -> Result<Period, InputError> {
    match (&flags.month, &flags.from, &flags.to, flags.last) {
        (Some(month), ..) => Period::month(month, &flags.timezone),
        (_, Some(from), Some(to), _) => Period::between(from, to, &flags.timezone),
        (.., Some(length)) => Period::last(length, Timestamp::now()),
        _ => unreachable!("the command line requires a period"),
    }
}

fn show_progress(text: &str) {
    let mut stderr = std::io::stderr();
    if stderr.is_terminal() {
        // The report is still worth having if its progress cannot be shown.
        let _ = write!(stderr, "{ERASE_LINE}{text}");
    }
}

fn check_coverage(coverage: &Coverage, minimum: f64, zone: &Zone) -> anyhow::Result<()> {
    if coverage.ratio() >= minimum {
        return Ok(());
    }
    let mut gaps = coverage.gaps().to_vec();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.minutes()));
    for gap in gaps.iter().take(NAMED_GAPS) {
        tracing::warn!("gap: no ledger row from {} ({} min)", gap.describe(zone), gap.minutes());
    }
    if gaps.len() > NAMED_GAPS {
        tracing::warn!("and {} more gaps, none of them longer", gaps.len() - NAMED_GAPS);
    }
    anyhow::bail!(
        "the coverage is {}, under --min-coverage {minimum}, and the gaps are in no figure; the store may \
         have been down, may not keep data so long, or may have downsampled it",
        (coverage.ratio() * 1e6).floor() / 1e6
    )
}
