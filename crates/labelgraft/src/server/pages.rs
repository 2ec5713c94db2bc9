//! Serves the pages of `labelgraft-views`, on threads that do nothing else.

use std::sync::Arc;
use std::time::Duration;

use http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY};
use http::{HeaderValue, StatusCode, Uri};
use jiff::Timestamp;
use labelgraft_store::Backend;
use labelgraft_views::{self as views, Format, Reply};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use super::response::{self, Response, plain};
use crate::visible;

/// This bounds the queries that the store gets at once, and the memory of their answers.
const REQUESTS_AT_ONCE: usize = 4;
const WAIT_FOR_TURN: Duration = Duration::from_secs(10);

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; \
    base-uri 'none'; frame-ancestors 'none'";

/// The source of the pages, and the threads that make them.
pub(super) struct PageServer {
    backend: Arc<Backend>,
    turns: Arc<Semaphore>,
    threads: tokio::runtime::Handle,
}

impl PageServer {
    /// The runtime must outlast the server.
    pub(super) fn start(backend: Backend) -> std::io::Result<(Self, Runtime)> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(REQUESTS_AT_ONCE)
            .thread_name("pages")
            .enable_all()
            .build()?;
        let turns = Arc::new(Semaphore::new(REQUESTS_AT_ONCE));
        Ok((Self { backend: Arc::new(backend), turns, threads: runtime.handle().clone() }, runtime))
    }

    pub(super) async fn answer(&self, uri: &Uri) -> Response {
        let turn = tokio::time::timeout(WAIT_FOR_TURN, Arc::clone(&self.turns).acquire_owned()).await;
        let Ok(Ok(turn)) = turn else {
            return plain(
                StatusCode::SERVICE_UNAVAILABLE,
                "too many pages are being drawn; try again shortly",
            );
        };
        let backend = Arc::clone(&self.backend);
        let uri = uri.clone();
        let made = self.threads.spawn(async move {
            let _turn = turn;
            respond(&reply(&backend, &uri).await)
        });
        AbortOnDropHandle::new(made)
            .await
            .unwrap_or_else(|error| plain(StatusCode::INTERNAL_SERVER_ERROR, error))
    }
}

/// Reads the request, fetches what its page needs, and draws that.
async fn reply(backend: &Backend, uri: &Uri) -> Reply {
    let has_history = matches!(backend, Backend::Store(_));
    let request =
        match views::read(uri.path(), uri.query().unwrap_or_default(), Timestamp::now(), has_history) {
            Ok(request) => request,
            Err(refusal) => return refusal,
        };
    match backend.answer(&views::question(&request)).await {
        Ok(answers) => views::draw(&request, &answers),
        Err(error) => views::unreadable(&request, &error),
    }
}

fn respond(reply: &Reply) -> Response {
    let mut response = match reply.format {
        Format::Html => response::whole("text/html; charset=utf-8", visible::text(&reply.body)),
        Format::Csv => response::whole("text/csv; charset=utf-8", visible::text(&reply.body)),
        Format::Json => response::whole("application/json", visible::json(&reply.body)),
    };
    *response.status_mut() = reply.status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if reply.format == Format::Csv {
        headers.insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
    }
    response
}
