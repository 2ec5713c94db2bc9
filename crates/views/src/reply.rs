//! From a URL to a request, and from a page or a failure to the reply in the wanted format.

use std::fmt::Display;

use http::StatusCode;
use labelgraft_figures::{Answers, Fetched, Labels, Unanswered};
use serde_json::json;

use crate::page::{Failure, Page};
use crate::pieces::Pieces;
use crate::request::{Format, Request, Route, View, Visit};
use crate::{notices, pages};

/// The answer to one request.
pub struct Reply {
    /// Its HTTP status.
    pub status: StatusCode,
    /// The form of its body.
    pub format: Format,
    /// Its body.
    pub body: Pieces,
    /// Where it leads, if it is a redirect.
    pub location: Option<String>,
    /// The name of its file, if it is a download. It needs no quoting.
    pub file_name: Option<String>,
}

impl Reply {
    fn new(status: StatusCode, format: Format, body: impl Into<Pieces>) -> Self {
        Self { status, format, body: body.into(), location: None, file_name: None }
    }
}

/// Reads a GET of a path for which [`is_page`](crate::is_page) holds. `query` is the part of the URL after its
/// `?`. The error is the reply to a request for which nothing needs to be fetched.
pub fn read(path: &str, query: &str, visit: Visit) -> Result<Request, Reply> {
    let Some(route) = Route::of(path) else {
        let pages = "cluster, attention, nodes, jobs, job, people, trends or bill";
        return Err(error(StatusCode::NOT_FOUND, &format!("no such route; try /api/v1/{pages}")));
    };
    if let Some(name) = path.strip_suffix('/').filter(|_| route.format == Format::Html) {
        // The pages' links are relative, and would lead below it.
        let query = if query.is_empty() { String::new() } else { encoded(query) };
        return Err(redirect(format!("..{name}{query}"), route.format));
    }
    let (request, mistake) = Request::new(&route, query, visit);
    if let Some(cause) = mistake {
        return Err(failed(&request, Failure::of_address(cause)));
    }
    if route.is_me {
        return Err(own_jobs(&request));
    }
    pages::check(&request).map_err(|failure| failed(&request, failure))?;
    Ok(request)
}

/// A query after its `?`, with only the characters that a header may have.
fn encoded(query: &str) -> String {
    form_urlencoded::Serializer::for_suffix("?".to_owned(), 1)
        .extend_pairs(form_urlencoded::parse(query.as_bytes()))
        .finish()
}

fn redirect(location: String, format: Format) -> Reply {
    Reply { location: Some(location), ..Reply::new(StatusCode::FOUND, format, String::new()) }
}

/// Leads to the jobs of whoever has logged in.
fn own_jobs(request: &Request) -> Reply {
    let Some(name) = request.viewer.name() else {
        let cause = "These pages have no login. Start `labelgraft views` with `--user-header`.".to_owned();
        return failed(request, Failure { status: StatusCode::NOT_FOUND, title: "Who are you?", cause });
    };
    redirect(request.link(View::Jobs, &Labels::from_iter([("user", name)])), request.format)
}

/// Draws a request's page from what was fetched for its [`question`](crate::question).
pub fn draw(request: &Request, fetched: Fetched) -> Reply {
    let mut request = request.clone();
    request.period = fetched.period;
    request.awaits_history = matches!(fetched.digests, Err(Unanswered::Filling(_)));
    let request = &request;
    let answers = Answers::new(&pages::question(request), fetched);
    if let ([(label, value)], None) = (&answers.found[..], &request.panel) {
        return redirect(request.link_to_found(label, value), request.format);
    }
    let page = pages::page(request, &answers).and_then(|mut page| page.arrange(request).map(|()| page));
    let mut page = match page {
        Ok(page) => page,
        Err(failure) => return failed(request, failure),
    };
    let own_notices = std::mem::take(&mut page.notices);
    for notice in notices::of_source(request, &answers).into_iter().chain(own_notices) {
        if !page.notices.contains(&notice) {
            page.notices.push(notice);
        }
    }
    let no_hours = notices::why_no_hours(request, &answers);
    // The answers and the reply can both be large.
    drop(answers);
    page.panels.sort_by_key(|panel| panel.body.is_err());
    match (request.format, &request.panel) {
        (Format::Html, _) => html(StatusCode::OK, &page, request),
        (_, None) => json(StatusCode::OK, page.into_json()),
        (_, Some(id)) => panel(page, id, request, no_hours),
    }
}

/// The reply where not even the present could be fetched.
pub fn unreadable(request: &Request, cause: &impl Display) -> Reply {
    let source = if request.has_history { "Prometheus" } else { "The proxy" };
    let cause = format!("{source} cannot be read: {}.", request.viewer.cause(cause.to_string()));
    failed(request, Failure { status: StatusCode::BAD_GATEWAY, title: "No figures right now", cause })
}

/// The reply where a request has waited too long for its turn.
pub fn busy(request: &Request) -> Reply {
    let cause = "Too many pages are being drawn. Try again shortly.".to_owned();
    failed(request, Failure { status: StatusCode::SERVICE_UNAVAILABLE, title: "No figures right now", cause })
}

fn failed(request: &Request, failure: Failure) -> Reply {
    if request.format != Format::Html {
        return error(failure.status, &failure.cause);
    }
    let mut page = Page::new(failure.title, "");
    page.notices.push(failure.cause);
    html(failure.status, &page, request)
}

/// The rows of one panel. A download has no notices, so one of hours fails where there are `no_hours`.
fn panel(mut page: Page, id: &str, request: &Request, no_hours: Option<Failure>) -> Reply {
    let Some(place) = page.panels.iter().position(|panel| panel.id == id) else {
        let ids = Vec::from_iter(page.panels.iter().map(|panel| panel.id)).join(", ");
        return error(StatusCode::NOT_FOUND, &format!("no such table; try {ids}"));
    };
    let panel = page.panels.swap_remove(place);
    match panel.body {
        Ok(body) if request.format == Format::Csv => {
            if let Some(failure) = no_hours.filter(|_| panel.has_hours) {
                return failed(request, failure);
            }
            let name = page.file_name.unwrap_or_else(|| {
                let period = request.locale.period_in_name(request.period);
                let now = request.locale.zone.format(request.now() as i64, "%Y-%m-%dT%H%M");
                let is_of_period =
                    request.has_history && (panel.has_hours || body.table.has_column("timestamp_seconds"));
                format!("{}-{id}-{}", request.view, if is_of_period { period } else { now })
            });
            Reply {
                file_name: Some(name + ".csv"),
                ..Reply::new(StatusCode::OK, Format::Csv, body.table.into_csv())
            }
        }
        Ok(body) => {
            let fields = vec![("rows", body.table.into_json()), ("notices", Pieces::json(&page.notices))];
            json(StatusCode::OK, Pieces::object(fields))
        }
        Err(missing) => error(StatusCode::SERVICE_UNAVAILABLE, &missing),
    }
}

fn html(status: StatusCode, page: &Page, request: &Request) -> Reply {
    match page.to_html(request) {
        Ok(body) => Reply::new(status, Format::Html, body),
        Err(cause) => error(StatusCode::INTERNAL_SERVER_ERROR, &cause.to_string()),
    }
}

fn json(status: StatusCode, json: Pieces) -> Reply {
    Reply::new(status, Format::Json, json.followed_by("\n"))
}

/// An error as JSON.
pub fn error(status: StatusCode, cause: &str) -> Reply {
    json(status, Pieces::json(&json!({"error": cause})))
}
