//! The sentences that tell a reader what a page's figures leave out.

use labelgraft_figures::definitions::OWNER;
use labelgraft_figures::{Answer, Answers, Breakdown, Caveat, Group, Timeline, Unanswered, Zone};

use crate::page::OrMissing;
use crate::request::Request;
use crate::unit::Unit;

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
        Unanswered::Filling(percent) => format!(
            "The history is still being read from Prometheus: {percent}% of this range is done. Reload in a while."
        ),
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
    let mut notices = of_caveats(request, &answers.present, "At present");
    let unanswered = [answers.past.history.as_ref().err(), answers.past.timeline.as_ref().err()];
    notices.extend(unanswered.into_iter().flatten().filter(|why| is_failure(why)).map(why_missing));
    notices
}

/// What a page with hours, energy or cost says.
pub(crate) fn of_hours(request: &Request, answers: &Answers) -> Vec<String> {
    let mut notices = Vec::new();
    if let Ok(coverage) = &answers.past.coverage
        && (coverage.ratio() < NEARLY_WHOLE || !coverage.gaps().is_empty())
    {
        let mut gaps =
            Vec::from_iter(coverage.gaps().iter().take(NAMED_GAPS).map(|gap| gap.describe(&Zone::UTC)));
        if coverage.gaps().len() > NAMED_GAPS {
            gaps.push(format!("and {} more, none of them longer", coverage.gaps().len() - NAMED_GAPS));
        }
        let percent = (coverage.ratio() * 1000.0).floor() / 10.0;
        let mut notice =
            format!("Prometheus has {percent}% of the GPU-hours in {}", request.range_in_words());
        if coverage.missing_hours() > 0.0 {
            notice +=
                &format!(", and {} are in no figure", Unit::Number.write(Some(coverage.missing_hours())));
        }
        notices.push(if gaps.is_empty() {
            notice + "."
        } else {
            format!("{notice}. Gaps: {}.", gaps.join("; "))
        });
    }
    if let Ok(history) = &answers.past.history {
        notices.extend(of_caveats(request, &history.breakdown, "Over the range"));
    }
    notices
}

/// Says that rows are in no one's figures, if any is on a card whose holders cannot be told.
pub(crate) fn of_unknown(groups: &[&Group<'_>]) -> Option<String> {
    groups.iter().any(|group| group.has_unknown()).then(|| {
        "The holders of some of these cards cannot be told. Their GPUs, hours and cost are in no job's or \
         person's figures."
            .to_owned()
    })
}

fn of_caveats(request: &Request, breakdown: &Breakdown, when: &str) -> Vec<String> {
    let matters =
        |label: &str| OWNER.contains(&label) || request.selection.filtered_labels().contains(&label);
    let mut notices = Vec::new();
    let mut unpriced = Vec::new();
    for caveat in &breakdown.caveats {
        match caveat {
            Caveat::NoLedger => notices.push(format!("The source shows no GPUs: {caveat}.")),
            Caveat::Unpriced(model) => {
                unpriced.push(if model.is_empty() { "cards with no model" } else { model });
            }
            // A page's filter may be meant for jobs that wait, which have no row.
            Caveat::NoFit { .. } => {}
            Caveat::AbsentLabel(label) if !matters(label) => {}
            _ => notices.push(format!("{when}, {caveat}.")),
        }
    }
    if !unpriced.is_empty() {
        unpriced.sort_unstable();
        notices.push(format!(
            "Cost is left out where hours have no price: {}. To set prices, run `labelgraft views` with \
             `--prices FILE`, where each line of the file is `MODEL: PRICE` for one GPU-hour.",
            unpriced.join(", ")
        ));
    }
    notices
}
