//! What `report` and `statement` share: the terms of a bill, its reading, and the verdict on it.

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use labelgraft_figures::{Bill, Billing, Caveat, Coverage, InputError, Period, Selection, Terms};
use labelgraft_store::Store;
use labelgraft_views::Sheet;

use super::{endpoint, prices, warn_of};
use crate::cli::BillFlags;
use crate::visible;

/// The most gaps that are named one by one.
const NAMED_GAPS: usize = 20;

/// Returns to the start of a terminal's line, and erases it.
const ERASE_LINE: &str = "\r\x1b[K";

pub(super) fn terms(flags: &BillFlags, now: Timestamp) -> anyhow::Result<Terms> {
    let selection = Selection::new(&flags.figures.by, &flags.figures.filters)?;
    Sheet::check_labels_of_bill(selection.by())?;
    let within = Selection::new(&flags.spread_within, &[])?;
    Ok(Terms {
        selection,
        period: period(flags, now)?,
        every: flags.every,
        spread_within: flags.spread.then(|| within.by().to_vec()),
        card: Arc::new(prices::read(flags.prices.as_deref(), &flags.timezone)?),
        budgets: Vec::new(),
        wants_statements: false,
    })
}

fn period(flags: &BillFlags, now: Timestamp) -> Result<Period, InputError> {
    match (&flags.month, &flags.from, &flags.to, flags.last) {
        (Some(month), ..) => Period::month(month, &flags.timezone, now),
        (_, Some(from), Some(to), _) => Period::between(from, to, &flags.timezone),
        (.., Some(length)) => Period::last(length, now),
        _ => unreachable!("the command line requires a period"),
    }
}

/// Makes the bills of some periods, which are in order, in one reading of the store.
pub(super) async fn read<const N: usize>(flags: &BillFlags, terms: [&Terms; N]) -> anyhow::Result<[Bill; N]> {
    let endpoint = endpoint("--prometheus", &flags.prometheus, flags.figures.http_config.as_deref())?;
    let store = Store::new(endpoint.clone(), Arc::clone(&terms[0].card));
    let progress = |part: f64| show_progress(&format!("Reading the store: {:.0}%", part * 100.0));
    let bills = store.bills(terms.map(Billing::new), progress).await;
    show_progress("");
    bills.with_context(|| format!("cannot query {endpoint}"))
}

fn show_progress(text: &str) {
    let mut stderr = std::io::stderr();
    if stderr.is_terminal() {
        // The bill is still worth having if its progress cannot be shown.
        let _ = write!(stderr, "{ERASE_LINE}{text}");
    }
}

/// Says what the bill leaves out, and fails if no one should be billed by it.
pub(super) fn judge(bill: &Bill, flags: &BillFlags) -> anyhow::Result<()> {
    let mut caveats = bill.caveats.clone();
    caveats.retain(|caveat| bill.has_prices || !matches!(caveat, Caveat::Unpriced(_)));
    warn_of(&caveats);
    let of_overhead = bill.coverage_of_overhead.as_ref().filter(|it| it.ratio() < bill.coverage.ratio());
    let coverage = of_overhead.unwrap_or(&bill.coverage);
    name_gaps(coverage, flags);

    let mut faults = Vec::new();
    if coverage.ratio() < flags.min_coverage {
        let days = coverage.describe_history(bill.terms.period, &flags.timezone);
        faults.push(format!(
            "the coverage {}is {}, under --min-coverage {}; {}a proxy or the store may have been down, or the \
             store may not keep data so long, or may have downsampled it",
            if of_overhead.is_some() { "of the fleet that the overhead comes from " } else { "" },
            (coverage.ratio() * 1e6).floor() / 1e6,
            flags.min_coverage,
            days.map(|days| format!("the store {days}; ")).unwrap_or_default()
        ));
    }
    let has = |is_it: &dyn Fn(&Caveat) -> bool| caveats.iter().any(is_it);
    if has(&|caveat| matches!(caveat, Caveat::Unpriced(_) | Caveat::NoOverhead)) {
        faults.push("some hours have no price".to_owned());
    }
    if has(&|caveat| matches!(caveat, Caveat::NoFit { .. })) {
        faults.push("a value of --where fits no row of the period".to_owned());
    }
    if has(&|caveat| matches!(caveat, Caveat::AbsentLabel(label) if flags.spread_within.contains(label))) {
        faults.push("no row has a label of --spread-within".to_owned());
    }
    ensure!(faults.is_empty(), "the bill may be short: {}", faults.join("; and "));
    Ok(())
}

fn name_gaps(coverage: &Coverage, flags: &BillFlags) {
    let gaps = coverage.gaps();
    for gap in gaps.iter().take(NAMED_GAPS) {
        tracing::warn!("gap: {}", visible::line(&gap.describe(&flags.timezone)));
    }
    if gaps.len() > NAMED_GAPS {
        tracing::warn!("and {} more gaps, none of them longer", gaps.len() - NAMED_GAPS);
    }
}
