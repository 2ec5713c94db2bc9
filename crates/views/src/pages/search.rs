//! Helps with filters: finds a name, offers values, and says when nothing fits.

use std::collections::BTreeSet;

use labelgraft_figures::definitions::ROW;
use labelgraft_figures::facts::{JOB_STATE, WAITING};
use labelgraft_figures::{Answers, Filter, Gauge, OTHERS, PartOfState, Question};

use crate::page::{Choice, Page, Panel};
use crate::request::{Format, Request, View, WORDS};
use crate::table::{Cell, Table, text};

/// The labels whose values a page's field offers, and how many of each.
const OFFERED: [&str; 7] = ["team", "user", "node_pool", "modelName", "queue", "node", "workload"];
const OFFERS_PER_LABEL: usize = 100;

/// The word that the pages have for a label.
fn word_for(label: &str) -> &str {
    WORDS.iter().find(|(_, own)| *own == label).map_or(label, |(word, _)| word)
}

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: vec![JOB_STATE, WAITING],
        gauges: vec![Gauge::Share],
        search: request.search.clone(),
        ..request.question(&[])
    }
}

/// What a search found. Where that is just one name, the reply leads straight to it.
pub(super) fn page(typed: &str, request: &Request, answers: &Answers) -> Page {
    let mut page =
        Page::new(format!("Names with “{typed}”"), format!("Now, and in {}", request.range_in_words()));
    let columns = [text("value", "Name"), text("label", "Is a")];
    let mut table = Table::new(&columns, "No person, team, job, node, queue or model has such a name.");
    for (label, value) in &answers.found {
        table.push(vec![Cell::link(value, request.link_to_found(label, value)), word_for(label).into()]);
    }
    page.panels.push(Panel::table("found", "Found", Ok(table)).wide());
    page
}

/// Adds to any page what its reader must know of its filters, and what they could choose.
pub(super) fn explain_filters(page: &mut Page, request: &Request, answers: &Answers) {
    for label in OFFERED {
        let values = answers.present.fleet().values(label).into_iter().filter(|&value| value != OTHERS);
        page.offers.extend(values.take(OFFERS_PER_LABEL).map(|value| format!("{}={value}", word_for(label))));
    }
    page.offers.extend(["idle", "unusable", "failed"].map(|state| format!("state={state}")));

    if request.view != View::Jobs && !request.job_states.is_empty() {
        page.notices
            .push("A job's state filters only the list of jobs, and changes nothing here.".to_owned());
    }
    match request.selection.part {
        Some(_) if request.view == View::Bill => {
            page.notices.push("A bill cannot follow this `state`.".to_owned());
        }
        Some(part) if request.has_history => {
            let whole = if part == PartOfState::Idle { "held" } else { "free" };
            page.notices.push(format!("`state={part}` chooses among the GPUs as they are now. Hours and charts are of all {whole} ones."));
        }
        _ => {}
    }
    if request.is_filtered() && answers.now(&request.selection).is_empty() {
        let tables = page.panels.iter_mut().filter_map(|panel| panel.body.as_mut().ok());
        tables.for_each(|body| body.table.when_empty = "Nothing here passes the filters.");
    }
    if request.search.is_none() {
        explain_misses(page, request, answers);
    }
}

fn explain_misses(page: &mut Page, request: &Request, answers: &Answers) {
    let misses = answers.misses(&request.selection);
    let is_missed = |filter: &&Filter| misses.iter().any(|(missed, _)| missed == *filter);
    // Several values of one label are a list, of which the others may still fit.
    let empties_page = |label: &str| {
        request.selection.filters().iter().filter(|it| it.label() == label).all(|it| is_missed(&it))
    };
    if request.format == Format::Html && misses.iter().any(|(filter, _)| empties_page(filter.label())) {
        let offers = std::mem::take(&mut page.offers);
        *page = Page::new("Nothing fits", format!("Neither now, nor in {}", request.range_in_words()));
        page.offers = offers;
    }
    for (filter, nearest) in &misses {
        let label = filter.label();
        let mut notice = format!("Nothing fits `{label}={}`.", filter.text());
        let mut suggestions = Vec::from_iter(nearest.iter().map(|value| (label, value.as_str())));
        if nearest.is_empty() {
            let labels =
                labelgraft_figures::nearest(label, BTreeSet::from_iter(ROW.iter().map(|&it| it.to_owned())));
            let other = ROW
                .iter()
                .find(|&&it| !ROW.contains(&label) && labels.first().is_some_and(|near| near == it));
            let of_word = WORDS.iter().find(|(word, _)| *word == label).map(|(_, own)| own);
            // What was given for a model is seldom its whole name.
            let other = of_word.or(other).filter(|&&other| other != "modelName");
            suggestions.extend(other.map(|&other| (other, filter.text())));
        }
        if !suggestions.is_empty() {
            let texts = suggestions.iter().map(|(label, value)| format!("`{label}={value}`"));
            notice += &format!(" The nearest: {}.", Vec::from_iter(texts).join(", "));
        }
        if filter.text().contains(',') {
            notice += " For several values, add a filter for each.";
        }
        page.notices.insert(0, notice);
        page.choices.extend(suggestions.into_iter().map(|(other, value)| Choice {
            text: format!("{}={value}", word_for(other)),
            link: request.with_filter(label, other, value),
            is_current: false,
        }));
    }
}
