//! Keeps an OAuth2 token, and renews it before it expires.

use std::time::{Duration, Instant, SystemTime};

use http::HeaderValue;
use http::header::AUTHORIZATION;
use reqwest::Request;
use tokio::sync::Mutex;

use super::token_endpoint::TokenEndpoint;

/// How long before its end a token is renewed, if it lives twice as long.
const MARGIN: Duration = Duration::from_secs(300);

/// How long a failure is the answer, so that the requests that waited for it do not each ask again.
const PAUSE: Duration = Duration::from_secs(1);

/// The lock is held while a token is fetched, so only one request fetches.
pub(super) struct TokenCache(Mutex<State>);

struct State {
    endpoint: TokenEndpoint,
    token: Option<Kept>,
    failure: Option<(Instant, String)>,
}

/// Its times are the wall clock's, which runs on while a laptop sleeps.
struct Kept {
    header: HeaderValue,
    renew_at: SystemTime,
    expires_at: SystemTime,
}

impl TokenCache {
    pub(super) fn new(endpoint: TokenEndpoint) -> Self {
        Self(Mutex::new(State { endpoint, token: None, failure: None }))
    }

    pub(super) async fn authorize(&self, mut request: Request) -> Result<Request, String> {
        let header = self.0.lock().await.header().await?;
        request.headers_mut().insert(AUTHORIZATION, header);
        Ok(request)
    }
}

impl State {
    async fn header(&mut self) -> Result<HeaderValue, String> {
        if let Some(token) = self.token.as_ref().filter(|token| SystemTime::now() < token.renew_at) {
            return Ok(token.header.clone());
        }
        // A token that cannot be renewed serves until its end.
        self.renew().await.or_else(|cause| match &self.token {
            Some(token) if SystemTime::now() < token.expires_at => Ok(token.header.clone()),
            _ => Err(cause),
        })
    }

    async fn renew(&mut self) -> Result<HeaderValue, String> {
        if let Some((_, cause)) = self.failure.as_ref().filter(|(time, _)| time.elapsed() < PAUSE) {
            return Err(cause.clone());
        }
        let asked_at = SystemTime::now();
        let fetched = self.endpoint.fetch().await;
        self.failure = fetched.as_ref().err().map(|cause| (Instant::now(), cause.clone()));
        let token = fetched?;
        let expires_at = asked_at + token.life;
        let renew_at = expires_at - MARGIN.min(token.life / 2);
        self.token = Some(Kept { header: token.header.clone(), renew_at, expires_at });
        Ok(token.header)
    }
}
