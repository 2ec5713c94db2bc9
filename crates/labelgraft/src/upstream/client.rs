//! The HTTP client of one upstream, with its credentials and certificates.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, USER_AGENT};
use http::{HeaderMap, HeaderValue};
use reqwest::Url;
use rustls::{ClientConfig, RootCertStore};

use super::verifier::Verifier;
use super::{Body, FetchError};
use crate::config::{Access, ConfigError, Credentials, Scheme, Secret, Targets, Tls, Upstream};
use crate::files::{Fresh, Reads};
use crate::tls;

const ACCEPTED: &str = "text/plain;version=0.0.4,application/openmetrics-text;version=1.0.0;q=0.5,*/*;q=0.1";

pub(crate) struct Client(Fresh<reqwest::Client>);

impl Client {
    pub(crate) fn new(upstream: &Upstream) -> Result<Self, ConfigError> {
        let uses_tls = match &upstream.targets {
            Targets::Urls(urls) => urls.iter().any(|url| url.scheme() == "https"),
            Targets::Discover(discover) => discover.scheme == Scheme::Https,
        };
        let (name, access) = (upstream.name().to_owned(), upstream.access.clone());
        let make = move |reads: &mut Reads, _: Option<&_>| {
            build(&access, uses_tls, reads).map_err(|error| ConfigError(format!("upstream {name}: {error}")))
        };
        Fresh::new(Duration::ZERO, make).map(Self)
    }

    /// Why its credentials or certificates, as they are on disk now, are not in use.
    pub(crate) fn refusal(&self) -> Option<String> {
        self.0.refusal()
    }

    /// Dropping the future or the body closes the connection.
    pub(crate) async fn fetch(&self, url: Url, body_limit: usize) -> Result<Body, FetchError> {
        let response =
            self.0.get().get(url).send().await.map_err(|error| FetchError::Request(root_cause(error)))?;
        Body::new(response, body_limit)
    }
}

/// reqwest's own message has the URL and not the cause.
pub(super) fn root_cause(error: reqwest::Error) -> String {
    let error: &dyn std::error::Error = &error.without_url();
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

fn build(access: &Access, uses_tls: bool, reads: &mut Reads) -> Result<reqwest::Client, ConfigError> {
    let mut headers = HeaderMap::from_iter([
        (ACCEPT, HeaderValue::from_static(ACCEPTED)),
        (ACCEPT_ENCODING, HeaderValue::from_static("gzip")),
        (USER_AGENT, HeaderValue::from_static(concat!("labelgraft/", env!("CARGO_PKG_VERSION")))),
    ]);
    if let Some(credentials) = &access.credentials {
        headers.insert(AUTHORIZATION, authorization(credentials, reads)?);
    }
    reqwest::Client::builder()
        .default_headers(headers)
        .redirect(reqwest::redirect::Policy::none())
        .no_proxy()
        // A kept connection would save a millisecond a scrape, and cost a descriptor for every target.
        .pool_max_idle_per_host(0)
        .tls_backend_preconfigured(tls_config(&access.tls, uses_tls, reads)?)
        .build()
        .map_err(|error| ConfigError(root_cause(error)))
}

fn authorization(credentials: &Credentials, reads: &mut Reads) -> Result<HeaderValue, ConfigError> {
    let mut reveal = |secret: &Secret| match secret {
        Secret::Inline(text) => Ok(text.clone()),
        Secret::File(path) => match reads.text(path)?.trim() {
            "" => Err(ConfigError::in_file(path, None, "it is empty")),
            text => Ok(text.to_owned()),
        },
    };
    let text = match credentials {
        Credentials::Authorization { scheme, secret } => format!("{scheme} {}", reveal(secret)?),
        Credentials::Basic { username, password } => {
            format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{}", reveal(password)?)))
        }
    };
    let mut value = HeaderValue::try_from(text)
        .map_err(|_| ConfigError("its credentials have a line break or a control character".to_owned()))?;
    value.set_sensitive(true);
    Ok(value)
}

fn tls_config(settings: &Tls, uses_tls: bool, reads: &mut Reads) -> Result<ClientConfig, ConfigError> {
    let mut pinned = Vec::new();
    let roots = match &settings.ca_file {
        _ if settings.insecure_skip_verify => None,
        Some(path) => {
            pinned = tls::certificates(reads, path)?;
            Some(tls::authorities(&pinned, path)?)
        }
        None => {
            let mut roots = RootCertStore::empty();
            if uses_tls {
                roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            }
            Some(Arc::new(roots))
        }
    };
    let provider = tls::provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| ConfigError(error.to_string()))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier {
            roots,
            pinned,
            server_name: settings.server_name.clone(),
            algorithms,
        }));
    Ok(match &settings.identity {
        Some((cert, key)) => builder.with_client_cert_resolver(tls::identity(reads, cert, key)?),
        None => builder.with_no_client_auth(),
    })
}
