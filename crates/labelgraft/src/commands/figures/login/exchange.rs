//! One request to a server that hands out credentials.

use std::time::Duration;

use http::HeaderValue;
use http::header::{ACCEPT, ACCEPT_ENCODING};
use labelgraft_store::SourceError;
use reqwest::{Body, Client, Request};

const TIMEOUT: Duration = Duration::from_secs(10);
const ANSWER_BYTES: usize = 1 << 20;

/// The whole answer, whatever its status, and without its headers.
pub(super) async fn exchange(
    client: Client,
    request: http::Request<impl Into<Body>>,
) -> Result<http::Response<Vec<u8>>, SourceError> {
    let mut request = Request::try_from(request)?;
    *request.timeout_mut() = Some(TIMEOUT);
    // The client's own headers ask for compressed metrics.
    request.headers_mut().entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
    request.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));

    let mut response = client.execute(request).await?;
    let mut answer = http::Response::new(Vec::new());
    *answer.status_mut() = response.status();
    while let Some(chunk) = response.chunk().await? {
        if answer.body().len() + chunk.len() > ANSWER_BYTES {
            return Err(SourceError::TooLarge);
        }
        answer.body_mut().extend_from_slice(&chunk);
    }
    Ok(answer)
}
