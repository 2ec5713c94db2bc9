//! Fetches an OAuth2 token by the client credentials grant.

use std::time::Duration;

use http::{HeaderValue, StatusCode};
use labelgraft_store::SourceError;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AuthType, ClientId, ClientSecret, HttpRequest, HttpResponse, RequestTokenError, Scope, TokenResponse,
    TokenUrl,
};
use serde_json::Value;

use super::exchange::exchange;
use crate::config::OAuth2;
use crate::reloadable::Reloadable;
use crate::upstream::Client;

/// The life of a token whose server names none.
const USUAL_LIFE: Duration = Duration::from_secs(600);
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 3600);

/// The errors of RFC 6749, section 5.2.
const ERROR_CODES: [&str; 6] = [
    "invalid_request",
    "invalid_client",
    "invalid_grant",
    "unauthorized_client",
    "unsupported_grant_type",
    "invalid_scope",
];

pub(super) struct Token {
    /// The value of `Authorization`.
    pub header: HeaderValue,
    pub life: Duration,
}

pub(super) struct TokenEndpoint {
    settings: OAuth2,
    client: Client,
    secret: Reloadable<Option<String>>,
    /// Where the server has taken the secret. Some want it in a header, and some in the form.
    known_way: Option<AuthType>,
}

impl TokenEndpoint {
    pub(super) fn new(settings: OAuth2) -> anyhow::Result<Self> {
        let uses_tls = settings.token_url.scheme() == "https";
        let client =
            Client::with_access("--http-config: oauth2".to_owned(), settings.access.clone(), uses_tls)?;
        let secret = settings.client_secret.clone();
        let known_way = secret.is_none().then_some(AuthType::RequestBody);
        let secret = Reloadable::new(Duration::ZERO, move |files, _| {
            secret.as_ref().map(|secret| secret.reveal(files)).transpose()
        })?;
        Ok(Self { settings, client, secret, known_way })
    }

    pub(super) async fn fetch(&mut self) -> Result<Token, String> {
        let mut way = self.known_way.clone().unwrap_or(AuthType::BasicAuth);
        let mut answer = self.ask(way.clone()).await;
        if self.known_way.is_none() && matches!(answer, Err(SourceError::Refused { .. })) {
            way = AuthType::RequestBody;
            answer = self.ask(way.clone()).await;
        }
        let token = answer.and_then(|answer| token(&answer)).map_err(|error| self.describe(error))?;
        self.known_way = Some(way);
        Ok(token)
    }

    async fn ask(&self, way: AuthType) -> Result<BasicTokenResponse, SourceError> {
        let mut oauth2 = BasicClient::new(ClientId::new(self.settings.client_id.clone()))
            .set_token_uri(TokenUrl::from_url(self.settings.token_url.clone()))
            .set_auth_type(way);
        if let Some(secret) = Option::clone(&self.secret.get()) {
            oauth2 = oauth2.set_client_secret(ClientSecret::new(secret));
        }
        let scopes = self.settings.scopes.iter().cloned().map(Scope::new);
        let mut request = oauth2.exchange_client_credentials().add_scopes(scopes);
        for (name, value) in &self.settings.endpoint_params {
            request = request.add_extra_param(name, value);
        }
        let client = self.client.current();
        let send = move |request| send(client.clone(), request);
        request.request_async(&send).await.map_err(|error| match error {
            RequestTokenError::Request(error) => error,
            _ => no_token(),
        })
    }

    fn describe(&self, error: SourceError) -> String {
        let server = self.settings.token_url.origin().ascii_serialization();
        match error {
            SourceError::Refused { status, message } => {
                format!("{server} gave no token: it answered {status}{message}")
            }
            error => format!("{server} gave no token: {error}"),
        }
    }
}

async fn send(client: reqwest::Client, request: HttpRequest) -> Result<HttpResponse, SourceError> {
    let response = exchange(client, request).await?;
    let mut json: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    if response.status() != StatusCode::OK {
        return Err(SourceError::Refused { status: response.status(), message: error_codes(&json) });
    }
    // The library holds to the RFC. Azure's older endpoint writes the life as a text, and some omit the type.
    let fields = json.as_object_mut().ok_or_else(no_token)?;
    if let Some(Value::String(seconds)) = fields.get("expires_in") {
        let seconds = seconds.parse::<u64>().ok();
        fields.insert("expires_in".to_owned(), seconds.into());
    }
    fields.entry("token_type").or_insert("Bearer".into());
    Ok(HttpResponse::new(json.to_string().into_bytes()))
}

/// Such as `, invalid_client, AADSTS7000215`. The second is Azure's.
fn error_codes(refusal: &Value) -> String {
    let standard = refusal["error"].as_str().filter(|code| ERROR_CODES.contains(code)).map(str::to_owned);
    let azure = refusal["error_codes"][0].as_u64().map(|number| format!("AADSTS{number}"));
    standard.into_iter().chain(azure).flat_map(|code| [", ".to_owned(), code]).collect()
}

fn token(answer: &BasicTokenResponse) -> Result<Token, SourceError> {
    let secret = answer.access_token().secret();
    if secret.is_empty() || !answer.token_type().as_ref().eq_ignore_ascii_case("bearer") {
        return Err(no_token());
    }
    let mut header = HeaderValue::try_from(format!("Bearer {secret}")).map_err(|_| no_token())?;
    header.set_sensitive(true);
    let life = answer.expires_in().filter(|life| !life.is_zero()).unwrap_or(USUAL_LIFE);
    Ok(Token { header, life: life.min(LONGEST_LIFE) })
}

fn no_token() -> SourceError {
    SourceError::Malformed("it is not JSON with a bearer token".to_owned())
}
