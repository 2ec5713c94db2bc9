//! The sentences that tell a reader what a page's figures leave out.

use labelgraft_figures::definitions::OWNER;
use labelgraft_figures::{Answer, Answers, Breakdown, Caveat, Group, Timeline, Unanswered};

use crate::page::OrMissing;
use crate::request::Request;
use crate::unit::Unit;

/// A part of the past, or a sentence on why a panel that needs it is missing.
pub(crate) fn or_missing<T>(answer: &Answer<T>) -> OrMissing<&T> {
    answer.as_ref().map_err(why_missing)
}

/// The figures for a page's charts.
pub(crate) fn timeline(answers: &Answers) -> OrMissing<&Timeline> {
    or_missing(&answers.past.history)?.timeline.as_ref().ok_or_else(|| why_missing(&Unanswered::NotAsked))
}

pub(crate) fn why_missing(why: &Unanswered) -> String {
    match why {
        Unanswered::NotAsked => "This was not fetched.".to_owned(),
        Unanswered::NoStore => "This needs history. Start the pages with --prometheus URL.".to_owned(),
        Unanswered::NoRows => "Prometheus has no ledger rows in this range.".to_owned(),
        Unanswered::KeptByNode => {
            "This is kept by node, so it is shown only for the fleet or for one node.".to_owned()
        }
        Unanswered::Failed { cause, is_over_limit } => {
            let advice = if *is_over_limit { " Choose a shorter range." } else { "" };
            format!("Prometheus did not give all of the history: {cause}.{advice}")
        }
    }
}

/// What every page says: what the present leaves out, and what the store failed to give.
pub(crate) fn of_source(request: &Request, answers: &Answers) -> Vec<String> {
    let mut notices = of_caveats(request, &answers.present, "At present");
    let failures = answers.past.unanswered().filter(|why| matches!(why, Unanswered::Failed { .. }));
    notices.extend(failures.map(why_missing));
    notices
}

/// What a page with hours, energy or cost says.
pub(crate) fn of_hours(request: &Request, answers: &Answers) -> Vec<String> {
    let mut notices = Vec::new();
    if let Ok(coverage) = &answers.past.coverage
        && coverage.ratio() < 1.0
    {
        let period = request.period;
        let [start, end] =
            [period.start, period.end].map(|minute| Unit::Time.write(Some((minute * 60) as f64)));
        notices.push(format!(
            "Prometheus has {} of the {} minutes from {start} to {end}. \
             Hours, energy, cost and all else about the past cover only those.",
            coverage.covered_minutes(),
            period.minutes()
        ));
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
