//! Why a body could not be had.

use http::StatusCode;

use super::targets::NoPod;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FetchError {
    #[error(transparent)]
    NoPod(#[from] NoPod),
    #[error("the request failed: {0}")]
    Request(String),
    #[error("it answered {0}{hint}", hint = if .0.is_redirection() { "; redirects are not followed" } else { "" })]
    Status(StatusCode),
    #[error("it answered in protobuf, not text")]
    Protobuf,
    #[error("it answered with a Content-Encoding other than gzip")]
    Encoding,
    #[error("the body was cut short: {0}")]
    CutShort(String),
    #[error("the body is gzip that is broken or cut short: {0}")]
    Gzip(std::io::Error),
    #[error("cannot read the scrape: {0}")]
    Saved(std::io::Error),
    #[error("the body is larger than limits.body_bytes ({0} bytes)")]
    TooLarge(usize),
}

/// reqwest's own message has the URL and not the cause.
pub(super) fn root_cause(error: reqwest::Error) -> String {
    let error: &dyn std::error::Error = &error.without_url();
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
