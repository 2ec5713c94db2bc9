//! `labelgraft report`: a bill for a period.

use std::io::{IsTerminal, Write};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use labelgraft_figures::{Caveat, Coverage, History, InputError, Period, Zone};
use labelgraft_store::Store;
use labelgraft_views::Sheet;

use super::{endpoint, prices, render, selection, warn_of};
use crate::cli::{Report, SheetFormat};
use crate::visible;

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
    let history = store.history(&selection, period, progress).await;
    show_progress("");
    let history = history.with_context(|| format!("cannot query {endpoint}"))?;

    let mut text = render(&Sheet::of_history(&history), flags.figures.output);
    if flags.figures.output == SheetFormat::Table {
        text = format!("{}\n\n{text}", period.describe(&flags.timezone));
    }
    let written = std::io::stdout().write_all(text.as_bytes());

    // The verdict goes before an error in writing, so that a closed pipe cannot hide it.
    judge(history, flags)?;
    Ok(written?)
}

/// Says what the bill leaves out, and fails if no one should be billed by it.
fn judge(history: History, flags: &Report) -> anyhow::Result<()> {
    let History { breakdown, coverage, has_prices, .. } = history;
    let mut caveats = breakdown.caveats;
    caveats.retain(|caveat| has_prices || !matches!(caveat, Caveat::Unpriced(_)));
    warn_of(&caveats);
    name_gaps(&coverage, &flags.timezone);

    let mut faults = Vec::new();
    if coverage.ratio() < flags.min_coverage {
        faults.push(format!(
            "the coverage is {}, under --min-coverage {}; a proxy or the store may have been down, or the store \
             may not keep data so long, or may have downsampled it",
            (coverage.ratio() * 1e6).floor() / 1e6,
            flags.min_coverage
        ));
    }
    if caveats.iter().any(|caveat| matches!(caveat, Caveat::Unpriced(_))) {
        faults.push("some hours have no price".to_owned());
    }
    if caveats.iter().any(|caveat| matches!(caveat, Caveat::NoFit { .. })) {
        faults.push("a value of --where fits no row of the period".to_owned());
    }
    ensure!(faults.is_empty(), "the bill may be short: {}", faults.join("; and "));
    Ok(())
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

fn name_gaps(coverage: &Coverage, zone: &Zone) {
    let gaps = coverage.gaps();
    for gap in gaps.iter().take(NAMED_GAPS) {
        tracing::warn!("gap: {}", visible::line(&gap.describe(zone)));
    }
    if gaps.len() > NAMED_GAPS {
        tracing::warn!("and {} more gaps, none of them longer", gaps.len() - NAMED_GAPS);
    }
}
