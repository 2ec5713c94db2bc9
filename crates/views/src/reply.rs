//! From a URL to a request, and from a page or a failure to the reply in the wanted format.

use std::fmt::Display;

use http::StatusCode;
use jiff::Timestamp;
use labelgraft_figures::{Answers, Fetched};
use serde::Serialize;
use serde_json::json;

use crate::page::{Failure, Page};
use crate::request::{Format, Request};
use crate::table::Table;
use crate::{notices, pages};

/// The answer to one request.
#[derive(Debug)]
pub struct Reply {
    /// Its HTTP status.
    pub status: StatusCode,
    /// The form of its body.
    pub format: Format,
    /// Its body.
    pub body: String,
}

/// Reads a GET of a path for which [`is_page`](crate::is_page) holds. `query` is the part of the URL after its
/// `?`, and `has_history` says whether the source is a store.
pub fn read(path: &str, query: &str, now: Timestamp, has_history: bool) -> Result<Request, Reply> {
    let Some(plain) = Request::of_path(path, now, has_history) else {
        return Err(error(
            StatusCode::NOT_FOUND,
            "no such route; try /api/v1/cluster, nodes, jobs, job or people",
        ));
    };
    let request = plain.with_query(query).map_err(|cause| {
        failed(
            &plain,
            Failure { status: StatusCode::BAD_REQUEST, title: "This address cannot be read", cause },
        )
    })?;
    pages::check(&request).map_err(|failure| failed(&request, failure))?;
    Ok(request)
}

/// Draws a request's page from what was fetched for its [`question`](crate::question).
pub fn draw(request: &Request, fetched: Fetched) -> Reply {
    let answers = Answers::new(&pages::question(request), fetched);
    let mut page = match pages::page(request, &answers) {
        Ok(page) => page,
        Err(failure) => return failed(request, failure),
    };
    let own_notices = std::mem::take(&mut page.notices);
    for notice in notices::of_source(request, &answers).into_iter().chain(own_notices) {
        if !page.notices.contains(&notice) {
            page.notices.push(notice);
        }
    }
    // The answers and the reply can both be large.
    drop(answers);
    page.panels.sort_by_key(|panel| panel.body.is_err());
    match (request.format, &request.panel) {
        (Format::Html, _) => html(StatusCode::OK, &page, request),
        (_, None) => json(StatusCode::OK, &page.to_json()),
        (format, Some(id)) => panel(&page, id, format),
    }
}

/// The reply where not even the present could be fetched.
pub fn unreadable(request: &Request, cause: &impl Display) -> Reply {
    let source = if request.has_history { "Prometheus" } else { "The proxy" };
    let cause = format!("{source} cannot be read: {cause}.");
    failed(request, Failure { status: StatusCode::BAD_GATEWAY, title: "No figures right now", cause })
}

fn failed(request: &Request, failure: Failure) -> Reply {
    if request.format != Format::Html {
        return error(failure.status, &failure.cause);
    }
    let mut page = Page::new(failure.title, "");
    page.notices.push(failure.cause);
    html(failure.status, &page, request)
}

#[derive(Serialize)]
struct TableJson<'a> {
    rows: &'a Table,
    notices: &'a [String],
}

/// The rows of one panel.
fn panel(page: &Page, id: &str, format: Format) -> Reply {
    let Some(panel) = page.panels.iter().find(|panel| panel.id == id) else {
        let ids = Vec::from_iter(page.panels.iter().map(|panel| panel.id)).join(", ");
        return error(StatusCode::NOT_FOUND, &format!("no such table; try {ids}"));
    };
    match &panel.body {
        Ok(body) if format == Format::Csv => {
            Reply { status: StatusCode::OK, format, body: body.table.to_csv() }
        }
        Ok(body) => json(StatusCode::OK, &TableJson { rows: &body.table, notices: &page.notices }),
        Err(missing) => error(StatusCode::SERVICE_UNAVAILABLE, missing),
    }
}

fn html(status: StatusCode, page: &Page, request: &Request) -> Reply {
    match page.to_html(request) {
        Ok(body) => Reply { status, format: Format::Html, body },
        Err(cause) => error(StatusCode::INTERNAL_SERVER_ERROR, &cause.to_string()),
    }
}

fn json(status: StatusCode, json: &impl Serialize) -> Reply {
    let body = serde_json::to_string(json).expect("every key is text") + "\n";
    Reply { status, format: Format::Json, body }
}

fn error(status: StatusCode, cause: &str) -> Reply {
    json(status, &json!({"error": cause}))
}
