//! The pages. Each module says what its page needs, and lays the answers out as tiles and panels.

mod attention;
mod bill;
mod cluster;
mod job;
mod jobs;
mod nodes;
mod people;
mod search;
mod statement;
mod trends;

use labelgraft_figures::facts::{JOB_STATE, WAITING};
use labelgraft_figures::{Answers, Question};

use crate::page::{Failure, Page};
use crate::request::{Request, View};

/// Fails if a request cannot be answered, whatever the source has.
pub(crate) fn check(request: &Request) -> Result<(), Failure> {
    match request.view {
        View::Job => job::check(request),
        View::Bill | View::Statement => bill::terms(request).map(drop),
        _ => Ok(()),
    }
}

/// All that must be fetched for a request.
pub fn question(request: &Request) -> Question {
    let mut question = match request.view {
        _ if request.search.is_some() => search::question(request),
        View::Cluster => cluster::question(request),
        View::Attention => attention::question(request),
        View::Nodes => nodes::question(request),
        View::Jobs => jobs::question(request),
        View::Job => job::question(request),
        View::People => people::question(request),
        View::Trends => trends::question(request),
        View::Bill => bill::question(request),
        View::Statement => statement::question(request),
    };
    // A filter may fit only a job that waits.
    for fact in [JOB_STATE, WAITING].into_iter().filter(|_| request.is_filtered()) {
        if question.facts.iter().all(|known| known.metric != fact.metric) {
            question.facts.push(fact);
        }
    }
    question
}

pub(crate) fn page(request: &Request, answers: &Answers) -> Result<Page, Failure> {
    let mut page = match (request.view, &request.search) {
        (_, Some(text)) => search::page(text, request, answers),
        (View::Cluster, _) => cluster::page(request, answers),
        (View::Attention, _) => attention::page(request, answers),
        (View::Nodes, _) => nodes::page(request, answers),
        (View::Jobs, _) => jobs::page(request, answers),
        (View::Job, _) => return job::page(request, answers),
        (View::People, _) => people::page(request, answers),
        (View::Trends, _) => trends::page(request, answers),
        (View::Bill, _) => bill::page(request, answers)?,
        (View::Statement, _) => return statement::page(request, answers),
    };
    search::explain_filters(&mut page, request, answers);
    Ok(page)
}
