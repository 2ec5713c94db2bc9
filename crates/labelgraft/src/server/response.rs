//! The server's responses.

use std::task::Poll;

use bytes::Bytes;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE, VARY, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Frame;

use super::connection::Scraping;
use crate::scrape::{Message, Running, ScrapeError};
use crate::visible;

pub(super) type Response = http::Response<UnsyncBoxBody<Bytes, ScrapeError>>;

const METRICS: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(super) fn whole(content_type: &'static str, body: impl Into<Bytes>) -> Response {
    with_type(content_type, Full::new(body.into()).map_err(|never| match never {}).boxed_unsync())
}

/// Each part is made when the client is ready for it, and other clients are served between two parts.
pub(super) fn in_parts(
    content_type: &'static str,
    parts: impl Iterator<Item = String> + Send + 'static,
) -> Response {
    let frames = futures_util::StreamExt::then(futures_util::stream::iter(parts), |part| async {
        tokio::task::yield_now().await;
        Ok(Frame::data(part.into()))
    });
    with_type(content_type, StreamBody::new(frames).boxed_unsync())
}

/// A one-line answer.
pub(super) fn plain(status: StatusCode, line: impl std::fmt::Display) -> Response {
    let mut response =
        whole("text/plain; charset=utf-8", visible::text(line.to_string()).replace('\n', " ") + "\n");
    *response.status_mut() = status;
    response
}

pub(super) fn metrics(body: impl Into<Bytes>, gzip: bool) -> Response {
    encoded(whole(METRICS, body), gzip)
}

/// Waits for a scrape's first message, which settles the status.
pub(super) async fn scraped(mut running: Running, gzip: bool, scraping: Scraping) -> Response {
    let mut next = match running.next().await {
        Message::Failed(error) => return plain(error.status(), error),
        Message::Last(body) => return metrics(body, gzip),
        first @ Message::Part(_) => Some(first),
    };
    let mut rest = Some((running, scraping));
    let frames = futures_util::stream::poll_fn(move |context| {
        let Some((running, _)) = &mut rest else { return Poll::Ready(None) };
        let message = match next.take() {
            Some(first) => first,
            None => std::task::ready!(running.poll_next(context)),
        };
        Poll::Ready(Some(match message {
            Message::Part(part) => Ok(Frame::data(part)),
            Message::Last(part) => {
                rest = None;
                Ok(Frame::data(part))
            }
            // hyper then closes the connection without the last chunk.
            Message::Failed(error) => Err(error),
        }))
    });
    encoded(with_type(METRICS, StreamBody::new(frames).boxed_unsync()), gzip)
}

fn with_type(content_type: &'static str, body: UnsyncBoxBody<Bytes, ScrapeError>) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn encoded(mut response: Response, gzip: bool) -> Response {
    response.headers_mut().insert(VARY, HeaderValue::from_static("Accept-Encoding"));
    if gzip {
        response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}
