//! A server, and the way to reach it.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, Request, RequestBuilder, Response, Url};
use tokio::time::Instant;

use crate::SourceError;

/// A little more than the two minutes after which Prometheus gives up a query by default.
const TIMEOUT: Duration = Duration::from_secs(130);

/// The longest wait that a server can ask for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Gives a request the credentials that must be fetched or worked out for it, or says why it cannot.
pub type Authorizer = Arc<dyn Fn(Request) -> BoxFuture<'static, Result<Request, String>> + Send + Sync>;

/// A server's URL, and the HTTP client that has its credentials. It is displayed without them.
#[derive(Clone)]
pub struct Endpoint {
    url: Url,
    client: Arc<dyn Fn() -> Client + Send + Sync>,
    authorizer: Option<Authorizer>,
    /// The server has asked for no request before this time.
    not_before: Arc<Mutex<Instant>>,
}

impl Endpoint {
    /// `client` is called for each request, so that it can follow a token or certificate that changes.
    pub fn new(
        url: Url,
        client: impl Fn() -> Client + Send + Sync + 'static,
        authorizer: Option<Authorizer>,
    ) -> Self {
        Self { url, client: Arc::new(client), authorizer, not_before: Arc::new(Mutex::new(Instant::now())) }
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn request(&self, method: Method, url: Url) -> RequestBuilder {
        (self.client)().request(method, url).header(ACCEPT_ENCODING, "identity").timeout(TIMEOUT)
    }

    pub(crate) async fn get(&self, url: Url, media_type: &str) -> Result<Response, SourceError> {
        self.send(self.request(Method::GET, url).header(ACCEPT, media_type)).await
    }

    /// The response to a request, if it is a success. After a `Retry-After`, all requests wait.
    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response, SourceError> {
        let not_before = *self.not_before.lock();
        if not_before > Instant::now() {
            tokio::time::sleep_until(not_before).await;
        }
        let (client, request) = request.build_split();
        let request = match &self.authorizer {
            Some(authorize) => authorize(request?).await.map_err(SourceError::Credentials)?,
            None => request?,
        };
        let response = client.execute(request).await?;
        if response.status().is_success() {
            return Ok(response);
        }
        if let Some(wait) = response.headers().get(RETRY_AFTER).and_then(wait) {
            *self.not_before.lock() = Instant::now() + wait.min(LONGEST_WAIT);
        }
        Err(refusal(response).await)
    }
}

/// `Retry-After` has seconds, or a date.
fn wait(retry_after: &HeaderValue) -> Option<Duration> {
    let text = retry_after.to_str().ok()?;
    let until_date = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date)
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
    // Google's and Azure's `error` is an object, and Amazon's errors have just a message.
    let places = [&json["error"], &json["error"]["message"], &json["message"]];
    let message = places.into_iter().find_map(|it| it.as_str()).or(first_line).unwrap_or_default();
    SourceError::Refused { status, message: message.chars().take(400).collect() }
}
