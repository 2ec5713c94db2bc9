//! Serves the pages of `labelgraft-views`, on threads that do nothing else.

use std::sync::Arc;
use std::time::Duration;

use http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY};
use http::{HeaderValue, StatusCode, Uri};
use jiff::Timestamp;
use labelgraft_store::Backend;
use labelgraft_views::{self as views, Format, Reply};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;
use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;

use super::response::{self, Response, plain};
use crate::visible;

/// This bounds the queries that the store gets at once, and the memory of their answers.
const REQUESTS_AT_ONCE: usize = 4;
const WAIT_FOR_TURN: Duration = Duration::from_secs(10);

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; \
    base-uri 'none'; frame-ancestors 'none'";

/// The backend of the pages, and the threads that make them.
pub(super) struct PageServer {
    backend: Arc<Backend>,
    turns: Semaphore,
    fetching: Handle,
    drawing: Handle,
}

impl PageServer {
    /// The runtimes must outlast the server.
    pub(super) fn start(backend: Backend) -> std::io::Result<(Self, [Runtime; 2])> {
        let runtime =
            |name: &str| Builder::new_multi_thread().worker_threads(1).thread_name(name).enable_all().build();
        // Each thread has a heap of its own, and a page of 100,000 jobs takes tens of megabytes in each.
        let (fetching, drawing) = (runtime("fetching")?, runtime("drawing")?);
        let server = Self {
            backend: Arc::new(backend),
            turns: Semaphore::new(REQUESTS_AT_ONCE),
            fetching: fetching.handle().clone(),
            drawing: drawing.handle().clone(),
        };
        let backend = Arc::clone(&server.backend);
        fetching.spawn(async move { backend.keep_up().await });
        Ok((server, [fetching, drawing]))
    }

    pub(super) async fn answer(&self, uri: &Uri) -> Response {
        let turn = tokio::time::timeout(WAIT_FOR_TURN, self.turns.acquire()).await;
        let Ok(Ok(_turn)) = turn else {
            return plain(
                StatusCode::SERVICE_UNAVAILABLE,
                "too many pages are being drawn; try again shortly",
            );
        };
        self.reply(uri).await.map_or_else(|error| plain(StatusCode::INTERNAL_SERVER_ERROR, error), respond)
    }

    /// Reads the request, fetches what its page needs, and draws that.
    async fn reply(&self, uri: &Uri) -> Result<Reply, JoinError> {
        let has_history = matches!(*self.backend, Backend::Store(_));
        let request =
            match views::read(uri.path(), uri.query().unwrap_or_default(), Timestamp::now(), has_history) {
                Ok(request) => request,
                Err(refusal) => return Ok(refusal),
            };
        let backend = Arc::clone(&self.backend);
        let question = views::question(&request);
        let fetched = self.fetching.spawn(async move { backend.fetch(&question).await });
        let fetched = AbortOnDropHandle::new(fetched).await?;
        let drawn = self.drawing.spawn(async move {
            let mut reply = match fetched {
                Ok(fetched) => views::draw(&request, fetched),
                Err(error) => views::unreadable(&request, &error),
            };
            reply.body = if reply.format == Format::Json {
                visible::json(reply.body)
            } else {
                visible::text(reply.body)
            };
            reply
        });
        AbortOnDropHandle::new(drawn).await
    }
}

fn respond(reply: Reply) -> Response {
    let media_type = match reply.format {
        Format::Html => "text/html; charset=utf-8",
        Format::Csv => "text/csv; charset=utf-8",
        Format::Json => "application/json",
    };
    let mut response = response::whole(media_type, reply.body);
    *response.status_mut() = reply.status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if reply.format == Format::Csv {
        headers.insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
    }
    response
}
