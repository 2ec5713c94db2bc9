//! The pages. Each module says what its page needs, and lays the answers out as tiles and panels.

mod bill;
mod cluster;
mod job;
mod jobs;
mod nodes;
mod people;
mod statement;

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
    match request.view {
        View::Cluster => cluster::question(request),
        View::Nodes => nodes::question(request),
        View::Jobs => jobs::question(request),
        View::Job => job::question(request),
        View::People => people::question(request),
        View::Bill => bill::question(request),
        View::Statement => statement::question(request),
    }
}

pub(crate) fn page(request: &Request, answers: &Answers) -> Result<Page, Failure> {
    match request.view {
        View::Cluster => Ok(cluster::page(request, answers)),
        View::Nodes => Ok(nodes::page(request, answers)),
        View::Jobs => Ok(jobs::page(request, answers)),
        View::Job => job::page(request, answers),
        View::People => Ok(people::page(request, answers)),
        View::Bill => bill::page(request, answers),
        View::Statement => statement::page(request, answers),
    }
}
