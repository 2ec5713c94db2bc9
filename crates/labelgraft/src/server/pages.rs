//! Serves the pages of `labelgraft-views`, which are fetched and drawn on threads that do nothing else.

use std::iter::Peekable;
use std::sync::Arc;

use http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, LOCATION};
use http::{HeaderValue, StatusCode, Uri};
use jiff::Timestamp;
use labelgraft_figures::{RateCard, Viewer};
use labelgraft_store::Backend;
use labelgraft_views::{self as views, Format, Pieces, Reply, Request, Visit};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;

use super::response::{self, Response, plain};
use super::turns::{Turn, Turns};
use crate::reloadable::Reloadable;
use crate::visible;

/// A longer reply is sent in parts of about this size. It keeps its turn until the last, so that slow readers
/// cannot pile replies up.
const PART_BYTES: usize = 256 << 10;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; \
    base-uri 'none'; frame-ancestors 'none'";

/// The backend of the pages, and the threads that make them.
pub(super) struct PageServer {
    backend: Arc<Backend>,
    card: Reloadable<RateCard>,
    turns: Turns,
    fetching: Handle,
    drawing: Handle,
}

impl PageServer {
    /// The runtimes must outlast the server.
    pub(super) fn start(
        backend: Backend,
        card: Reloadable<RateCard>,
    ) -> std::io::Result<(Self, [Runtime; 2])> {
        let runtime =
            |name: &str| Builder::new_multi_thread().worker_threads(1).thread_name(name).enable_all().build();
        // Each thread has a heap of its own, and a page of 100,000 jobs takes tens of megabytes in each.
        let (fetching, drawing) = (runtime("fetching")?, runtime("drawing")?);
        let server = Self {
            backend: Arc::new(backend),
            card,
            turns: Turns::new(),
            fetching: fetching.handle().clone(),
            drawing: drawing.handle().clone(),
        };
        let backend = Arc::clone(&server.backend);
        fetching.spawn(async move { backend.keep_up().await });
        Ok((server, [fetching, drawing]))
    }

    /// When the client leaves, this is dropped, and with it the turn and the queries.
    pub(super) async fn answer(&self, uri: &Uri, viewer: Viewer) -> Response {
        let person = viewer.name().map(str::to_owned);
        let has_history = self.backend.store().is_some();
        let card = self.card.get();
        if let Some(store) = self.backend.store() {
            store.use_card(&card);
        }
        let visit =
            Visit { viewer, now: Timestamp::now(), has_history, card, card_refusal: self.card.refusal() };
        let request = match views::read(uri.path(), uri.query().unwrap_or_default(), visit) {
            Ok(request) => request,
            Err(reply) => return respond(reply, None),
        };
        let Some(turn) = self.turns.wait(person.as_deref()).await else {
            return respond(views::busy(&request), None);
        };
        match self.reply(request).await {
            Ok(reply) => respond(reply, Some(turn)),
            Err(error) => refusal(uri, StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
        }
    }

    /// Fetches what a request's page needs, and draws that.
    async fn reply(&self, request: Request) -> Result<Reply, JoinError> {
        let backend = Arc::clone(&self.backend);
        let question = views::question(&request);
        let fetched = self.fetching.spawn(async move { backend.fetch(&question).await });
        let fetched = AbortOnDropHandle::new(fetched).await?;
        let drawn = self.drawing.spawn(async move {
            match fetched {
                Ok(fetched) => views::draw(&request, fetched),
                Err(error) => views::unreadable(&request, &error),
            }
        });
        AbortOnDropHandle::new(drawn).await
    }
}

/// An error in one line, which is JSON under `/api/v1/`.
pub(super) fn refusal(uri: &Uri, status: StatusCode, cause: &str) -> Response {
    if views::is_api(uri.path()) { respond(views::error(status, cause), None) } else { plain(status, cause) }
}

/// A reply's body, which holds a turn for as long as it is in memory.
struct Parts {
    rest: Peekable<Pieces>,
    format: Format,
    _turn: Option<Turn>,
}

impl Iterator for Parts {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let mut part = self.rest.next()?;
        while let Some(piece) = self.rest.next_if(|_| part.len() < PART_BYTES) {
            part += &piece;
        }
        Some(if self.format == Format::Json { visible::json(part) } else { visible::text(part) })
    }
}

fn respond(reply: Reply, turn: Option<Turn>) -> Response {
    let media_type = match reply.format {
        Format::Html => "text/html; charset=utf-8",
        Format::Csv => "text/csv; charset=utf-8",
        Format::Json => "application/json",
    };
    let mut parts = Parts { rest: reply.body.peekable(), format: reply.format, _turn: turn };
    let first = parts.next().unwrap_or_default();
    // Only the last part can be short.
    let mut response = if first.len() < PART_BYTES {
        response::whole(media_type, first)
    } else {
        response::in_parts(media_type, std::iter::once(first).chain(parts))
    };
    *response.status_mut() = reply.status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if let Some(location) = reply.location {
        headers.insert(LOCATION, location.parse().expect("a link is percent-encoded"));
    }
    if let Some(name) = reply.file_name {
        headers.insert(
            CONTENT_DISPOSITION,
            format!("attachment; filename=\"{name}\"").parse().expect("a name is plain"),
        );
    }
    response
}
