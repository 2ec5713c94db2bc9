//! The file of `--http-config`: a store's credentials, in the format that promtool takes.

use std::path::{Path, PathBuf};

use http::HeaderName;
use indexmap::IndexMap;
use serde::Deserialize;

use super::access::{Access, Secret, Written};
use super::file::{Authorization, BasicAuth, TlsConfig};
use super::{OAuth2, SigV4, oauth2, sigv4};
use crate::files::{self, FileError};
use crate::yaml::{Document, Many, Node, Place, Problem, Scalar};

const PROXY_KEYS: &[&str] = &["proxy_url", "no_proxy", "proxy_from_environment", "proxy_connect_header"];
const TLS_KEYS: &[&str] =
    &["ca", "cert", "key", "ca_ref", "cert_ref", "key_ref", "min_version", "max_version"];
const JWT_KEYS: &[&str] = &[
    "client_certificate_key",
    "client_certificate_key_file",
    "client_certificate_key_id",
    "client_certificate_key_ref",
    "signature_algorithm",
    "iss",
    "audience",
    "claims",
];

/// Keys of Prometheus that are not taken, by section. They are no slips of the pen, so no near key is suggested.
const UNSUPPORTED: &[(&[&str], &[&str])] = &[
    (
        &[],
        &["bearer_token", "bearer_token_file", "follow_redirects", "enable_http2", "azuread", "google_iam"],
    ),
    (&[], PROXY_KEYS),
    (&["authorization"], &["credentials_ref"]),
    (&["basic_auth"], &["username_file", "username_ref", "password_ref"]),
    (&["tls_config"], TLS_KEYS),
    (&["oauth2"], &["client_secret_ref"]),
    (&["oauth2"], JWT_KEYS),
    (&["oauth2"], PROXY_KEYS),
    (&["oauth2", "tls_config"], TLS_KEYS),
    (&["sigv4"], &["use_fips_sts_endpoint"]),
];

#[derive(Default)]
pub(crate) struct HttpConfig {
    pub access: Access,
    pub login: Option<Login>,
}

/// Credentials that must be fetched or worked out for a request.
pub(crate) enum Login {
    OAuth2(Box<OAuth2>),
    SigV4(SigV4),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    authorization: Option<Authorization>,
    basic_auth: Option<BasicAuth>,
    oauth2: Option<oauth2::Section>,
    sigv4: Option<sigv4::Section>,
    tls_config: Option<TlsConfig>,
    http_headers: Option<IndexMap<String, Header>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    values: Option<Many<Scalar<String>>>,
    secrets: Option<Many<Scalar<String>>>,
    files: Option<Many<Scalar<PathBuf>>>,
}

impl HttpConfig {
    /// Reads an HTTP config. The paths in it are relative to its folder.
    pub(crate) fn read(path: &Path) -> Result<Self, FileError> {
        let text = files::read_text(path, files::SETTINGS_BYTES)?;
        let document = Document { path, text: &text };
        let node = document.read()?;
        if node == Node::Null {
            return Ok(Self::default());
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        resolve(node, folder).map_err(|problem| document.point_at(&problem))
    }
}

fn refuse_unsupported(node: &Node) -> Result<(), Problem> {
    for (section, keys) in UNSUPPORTED {
        if let Some(key) = keys.iter().find(|key| node.has(&[section, &[**key][..]].concat())) {
            return Err(Place::of(section)
                .key(key)
                .problem("labelgraft does not support this key of Prometheus"));
        }
    }
    Ok(())
}

fn resolve(node: Node, folder: &Path) -> Result<HttpConfig, Problem> {
    refuse_unsupported(&node)?;
    let named_login = ["sigv4", "oauth2"].into_iter().find(|key| node.has(&[key]));
    let File { authorization, basic_auth, oauth2, sigv4, tls_config, http_headers } = node.into_settings()?;
    if let Some(key) = named_login {
        let others = [
            ("authorization", authorization.is_some()),
            ("basic_auth", basic_auth.is_some()),
            ("oauth2", oauth2.is_some() && key != "oauth2"),
        ];
        if let Some((other, _)) = others.into_iter().find(|(_, is_there)| *is_there) {
            return Err(Place::of(&[key]).problem(format!("it cannot stand beside `{other}`")));
        }
    }
    let login = match (oauth2, sigv4, named_login) {
        (Some(section), _, _) => Some(Login::OAuth2(Box::new(section.resolve(folder)?))),
        (_, Some(section), _) => Some(Login::SigV4(section.resolve()?)),
        (_, _, Some(key)) => {
            return Err(Place::of(&[key]).problem("it is empty; give it keys or leave it out"));
        }
        (None, None, None) => None,
    };

    let mut access =
        Access::resolve(Written { authorization, basic_auth, tls_config }, folder, &Place::default())?;
    for (name, header) in http_headers.unwrap_or_default() {
        let place = Place::of(&["http_headers", &name]);
        let name =
            HeaderName::try_from(&name).map_err(|_| place.problem("it is not the name of a header"))?;
        if name == http::header::AUTHORIZATION {
            return Err(place.problem("set it with `authorization` or `basic_auth`"));
        }
        // These would have to be signed, but the client adds its headers after the signing.
        let is_signed = name == http::header::HOST || name.as_str().starts_with("x-amz-");
        if is_signed && matches!(login, Some(Login::SigV4(_))) {
            return Err(place.problem("it cannot stand beside `sigv4`"));
        }
        let inline = header.values.iter().chain(&header.secrets).flat_map(Many::values);
        let files = header.files.iter().flat_map(Many::values);
        let values =
            inline.cloned().map(Secret::Inline).chain(files.map(|file| Secret::File(folder.join(file))));
        access.headers.push((name, values.collect()));
    }
    Ok(HttpConfig { access, login })
}
