//! The HTTP client of one upstream, with its credentials and certificates.

use std::sync::Arc;
use std::time::Duration;

use headers::Authorization;
use headers::authorization::Credentials as _;
use http::header::{ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, USER_AGENT};
use http::{HeaderMap, HeaderValue};
use reqwest::Url;
use rustls::{ClientConfig, RootCertStore};

use super::body::Body;
use super::error::{FetchError, root_cause};
use super::verifier::Verifier;
use crate::config::{Access, Credentials, Scheme, Targets, Tls, Upstream};
use crate::files::FileError;
use crate::reloadable::{FilesRead, Reloadable};
use crate::tls;

const ACCEPTED: &str = "text/plain;version=0.0.4,application/openmetrics-text;version=1.0.0;q=0.5,*/*;q=0.1";

/// Why an upstream's credentials or TLS settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{subject}: {cause}")]
pub(crate) struct ClientError {
    subject: String,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("its credentials have a line break or a control character")]
    Credentials,
    #[error(transparent)]
    Tls(#[from] rustls::Error),
    #[error("{0}")]
    Library(String),
}

pub(crate) struct Client(Reloadable<reqwest::Client>);

impl Client {
    pub(crate) fn new(upstream: &Upstream) -> Result<Self, ClientError> {
        let uses_tls = match &upstream.targets {
            Targets::Urls(urls) => urls.iter().any(|url| url.scheme() == "https"),
            Targets::Discover(discover) => discover.scheme == Scheme::Https,
        };
        Self::with_access(format!("upstream {}", upstream.name()), upstream.access.clone(), uses_tls)
    }

    /// `subject` is what an error calls the settings.
    pub(crate) fn with_access(subject: String, access: Access, uses_tls: bool) -> Result<Self, ClientError> {
        let make = move |files: &mut FilesRead, _: Option<&_>| {
            build(&access, uses_tls, files).map_err(|cause| ClientError { subject: subject.clone(), cause })
        };
        Reloadable::new(Duration::ZERO, make).map(Self)
    }

    /// The client with the credentials and certificates that are on disk now.
    pub(crate) fn current(&self) -> reqwest::Client {
        reqwest::Client::clone(&self.0.get())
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

fn build(access: &Access, uses_tls: bool, files: &mut FilesRead) -> Result<reqwest::Client, Cause> {
    let mut headers = HeaderMap::from_iter([
        (ACCEPT, HeaderValue::from_static(ACCEPTED)),
        (ACCEPT_ENCODING, HeaderValue::from_static("gzip")),
        (USER_AGENT, HeaderValue::from_static(concat!("labelgraft/", env!("CARGO_PKG_VERSION")))),
    ]);
    if let Some(credentials) = &access.credentials {
        headers.insert(AUTHORIZATION, authorization(credentials, files)?);
    }
    for (name, secrets) in &access.headers {
        let values: Vec<_> = secrets.iter().map(|secret| secret.reveal(files)).collect::<Result<_, _>>()?;
        let mut value = HeaderValue::try_from(values.join(", ")).map_err(|_| Cause::Credentials)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    reqwest::Client::builder()
        .default_headers(headers)
        .redirect(reqwest::redirect::Policy::none())
        .no_proxy()
        // A kept connection would save a millisecond a scrape, and cost a descriptor for every target.
        .pool_max_idle_per_host(0)
        .tls_backend_preconfigured(tls_config(&access.tls, uses_tls, files)?)
        .build()
        .map_err(|error| Cause::Library(root_cause(error)))
}

fn authorization(credentials: &Credentials, files: &mut FilesRead) -> Result<HeaderValue, Cause> {
    let mut value = match credentials {
        Credentials::Authorization { scheme, secret } => {
            HeaderValue::try_from(format!("{scheme} {}", secret.reveal(files)?))
                .map_err(|_| Cause::Credentials)?
        }
        Credentials::Basic { username, password } => {
            let Authorization(basic) = Authorization::basic(username, &password.reveal(files)?);
            basic.encode()
        }
    };
    value.set_sensitive(true);
    Ok(value)
}

fn tls_config(settings: &Tls, uses_tls: bool, files: &mut FilesRead) -> Result<ClientConfig, Cause> {
    let mut pinned = Vec::new();
    let roots = match &settings.ca_file {
        _ if settings.insecure_skip_verify => None,
        Some(path) => {
            pinned = tls::certificates(files, path)?;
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
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier {
            roots,
            pinned,
            server_name: settings.server_name.clone(),
            algorithms,
        }));
    Ok(match &settings.identity {
        Some((cert, key)) => builder.with_client_cert_resolver(tls::identity(files, cert, key)?),
        None => builder.with_no_client_auth(),
    })
}
