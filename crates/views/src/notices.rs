//! The sentences that tell a reader what a page's figures leave out.

use http::StatusCode;
use labelgraft_figures::definitions::OWNER;
use labelgraft_figures::facts::NODE_FAULTY;
use labelgraft_figures::{Answer, Answers, Caveat, Coverage, Group, Period, Timeline, Unanswered, Zone};

use crate::faults::NO_RULES;
use crate::page::{Failure, OrMissing};
use crate::request::Request;
use crate::unit::Unit;

pub(crate) const EXAMPLE_PRICES: &str =
    "This is the demo: its history is simulated, and its prices and budgets are made-up examples.";

/// The most gaps that are named one by one.
const NAMED_GAPS: usize = 20;

/// The newest scrapes may not have reached the store yet, so a coverage above this is whole unless it has a gap.
const NEARLY_WHOLE: f64 = 0.99;

/// A part of the past, or a sentence on why a panel that needs it is missing.
pub(crate) fn or_missing<T>(answer: &Answer<T>) -> OrMissing<&T> {
    answer.as_ref().map_err(why_missing)
}

/// The figures for a page's charts.
pub(crate) fn timeline(answers: &Answers) -> OrMissing<&Timeline> {
    or_missing(&answers.past.timeline)
}

pub(crate) fn why_missing(why: &Unanswered) -> String {
    match why {
        Unanswered::NotAsked => "This was not fetched.".to_owned(),
        Unanswered::NoStore => "This needs history. Start the pages with --prometheus URL.".to_owned(),
        Unanswered::NoRows => "Prometheus has no ledger rows in this range.".to_owned(),
        Unanswered::KeptByNode => {
            "This is kept by node, so it is shown only for the fleet or for one node.".to_owned()
        }
        Unanswered::Filling(percent) => {
            format!("The history is still being read: {percent}% of this range is done. Reload in a while.")
        }
        Unanswered::TooLong => {
            "This range does not fit in memory. Choose a shorter one, use `labelgraft report`, \
                                or give `labelgraft views` more `--history-memory`."
                .to_owned()
        }
        Unanswered::Failed(cause) => format!("Prometheus did not give all of the history: {cause}."),
    }
}

/// Whether the store may have an answer that the page lacks.
pub(crate) fn is_failure(why: &Unanswered) -> bool {
    matches!(why, Unanswered::Filling(_) | Unanswered::TooLong | Unanswered::Failed(_))
}

/// What every page says: what the present leaves out, and what the store failed to give.
pub(crate) fn of_source(request: &Request, answers: &Answers) -> Vec<String> {
    let mut notices = of_caveats(request, &answers.present.caveats, "At present");
    let unanswered = [answers.past.history.as_ref().err(), answers.past.timeline.as_ref().err()];
    notices.extend(unanswered.into_iter().flatten().filter(|why| is_failure(why)).map(why_missing));
    notices
}

/// Why a store gave no hours for the period, if it gave none.
pub(crate) fn why_no_hours(request: &Request, answers: &Answers) -> Option<Failure> {
    let why = answers.past.history.as_ref().err().filter(|why| **why != Unanswered::NoStore)?;
    let mut cause = why_missing(why);
    let coverage = answers.past.coverage.as_ref().ok();
    if let Some(days) = coverage.and_then(|it| it.describe_history(request.period, &request.locale.zone)) {
        cause += &format!(" It {days}.");
    }
    let status =
        if *why == Unanswered::NoRows { StatusCode::NOT_FOUND } else { StatusCode::SERVICE_UNAVAILABLE };
    Some(Failure { status, title: "No hours for this period", cause })
}

/// What a page with hours, energy or cost says.
pub(crate) fn of_hours(request: &Request, answers: &Answers) -> Vec<String> {
    let mut notices = Vec::new();
    if let Ok(coverage) = &answers.past.coverage {
        notices.extend(of_coverage(
            coverage,
            request.period,
            &request.range_in_words(),
            &request.locale.zone,
        ));
    }
    if let Ok(history) = &answers.past.history {
        notices.extend(of_caveats(request, &history.breakdown.caveats, "Over the range"));
    }
    notices.extend(of_prices(request));
    notices
}

/// What a page with costs says of its price file.
pub(crate) fn of_prices(request: &Request) -> Vec<String> {
    let refusal = request
        .card_refusal
        .clone()
        .map(|cause| format!("The price file is refused: {}.", request.viewer.cause(cause)));
    refusal.into_iter().chain(request.card.is_example.then(|| EXAMPLE_PRICES.to_owned())).collect()
}

/// Why a panel of recorded series is empty.
pub(crate) fn nothing_recorded(answers: &Answers) -> &'static str {
    if answers.facts.has_any(&[NODE_FAULTY]) {
        "The recording rules run now, but recorded nothing of this in the range."
    } else {
        NO_RULES
    }
}

/// Says how much of a period is missing, and where. `range` is the period in words that can follow "in".
pub(crate) fn of_coverage(coverage: &Coverage, period: Period, range: &str, zone: &Zone) -> Option<String> {
    if coverage.ratio() >= NEARLY_WHOLE && coverage.gaps().is_empty() {
        return None;
    }
    let percent = (coverage.ratio() * 1000.0).floor() / 10.0;
    let mut notice = format!("Prometheus has {percent}% of the GPU-hours in {range}");
    if coverage.missing_hours() > 0.0 {
        notice += &format!(", and {} are in no figure", Unit::Number.write(Some(coverage.missing_hours())));
    }
    if let Some(days) = coverage.describe_history(period, zone) {
        notice += &format!(". It {days}");
    }
    let mut gaps = Vec::from_iter(coverage.gaps().iter().take(NAMED_GAPS).map(|gap| gap.describe(zone)));
    if coverage.gaps().len() > NAMED_GAPS {
        gaps.push(format!("and {} more, none of them longer", coverage.gaps().len() - NAMED_GAPS));
    }
    Some(if gaps.is_empty() { notice + "." } else { format!("{notice}. Gaps: {}.", gaps.join("; ")) })
}

/// Says that rows are in no one's figures, if any is on a card whose holders cannot be told.
pub(crate) fn of_unknown(groups: &[&Group<'_>]) -> Option<String> {
    groups.iter().any(|group| group.has_unknown()).then(|| {
        "The holders of some of these cards cannot be told. Their GPUs, hours and cost are in no job's or \
         person's figures."
            .to_owned()
    })
}

pub(crate) fn of_caveats(request: &Request, caveats: &[Caveat], when: &str) -> Vec<String> {
    let matters =
        |label: &str| OWNER.contains(&label) || request.selection.filtered_labels().contains(&label);
    let mut notices = Vec::new();
    let mut unpriced = Vec::new();
    for caveat in caveats {
        match caveat {
            Caveat::NoLedger => notices.push(format!("The source shows no GPUs: {caveat}.")),
            Caveat::Unpriced(model) => {
                unpriced.push(if model.is_empty() { "cards with no model" } else { model });
            }
            // A page's filter may be meant for jobs that wait, so its misses are told from more than the rows.
            Caveat::NoFit { .. } => {}
            Caveat::AbsentLabel(label) if !matters(label) => {}
            _ => notices.push(format!("{when}, {caveat}.")),
        }
    }
    if !unpriced.is_empty() {
        unpriced.sort_unstable();
        notices.push(format!(
            "Cost is left out where hours have no price: {}. To set prices, run `labelgraft views` with \
             `--prices FILE`, or set the chart's `views.prices`. The simplest file has a line `MODEL: PRICE` for each model.",
            unpriced.join(", ")
        ));
    }
    notices
}
