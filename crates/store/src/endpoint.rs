//! A server, and the way to reach it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT, ACCEPT_ENCODING};
use reqwest::{Client, Method, RequestBuilder, Response, Url};

use crate::SourceError;

/// A little more than the two minutes after which Prometheus gives up a query by default.
const TIMEOUT: Duration = Duration::from_secs(130);

/// A server's URL, and the HTTP client that has its credentials. It is displayed without them.
#[derive(Clone)]
pub struct Endpoint {
    url: Url,
    client: Arc<dyn Fn() -> Client + Send + Sync>,
}

impl Endpoint {
    /// `client` is called for each request, so that it can follow a token or certificate that changes.
    pub fn new(url: Url, client: impl Fn() -> Client + Send + Sync + 'static) -> Self {
        Self { url, client: Arc::new(client) }
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn request(&self, method: Method, url: Url) -> RequestBuilder {
        (self.client)().request(method, url).header(ACCEPT_ENCODING, "identity").timeout(TIMEOUT)
    }

    pub(crate) async fn get(&self, url: Url, media_type: &str) -> Result<Response, SourceError> {
        send(self.request(Method::GET, url).header(ACCEPT, media_type)).await
    }
}

/// The response to a request, if it is a success.
pub(crate) async fn send(request: RequestBuilder) -> Result<Response, SourceError> {
    let response = request.send().await?;
    if response.status().is_success() { Ok(response) } else { Err(refusal(response).await) }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.url.origin().ascii_serialization(), self.url.path().trim_end_matches('/'))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The whole body of a response, unless it has more than `limit` bytes.
pub(crate) async fn read_body(mut response: Response, limit: usize) -> Result<Vec<u8>, SourceError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(SourceError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// The error for a response that is no success. Its message is the API's, or the first line of a plain text.
async fn refusal(response: Response) -> SourceError {
    let status = response.status();
    let body = read_body(response, 64 << 10).await.unwrap_or_default();
    let json: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
    let text = String::from_utf8_lossy(&body);
    let first_line = text.lines().next().filter(|line| !line.starts_with('<'));
    let message = json["error"].as_str().or(first_line).unwrap_or_default();
    SourceError::Refused { status, message: message.chars().take(400).collect() }
}
