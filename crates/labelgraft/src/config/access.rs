//! Resolves an upstream's credentials and TLS settings.

use std::fmt;
use std::path::{Path, PathBuf};

use http::HeaderName;
use rustls::pki_types::ServerName;

use super::file;
use super::scalars::Word;
use crate::files::FileError;
use crate::reloadable::FilesRead;
use crate::yaml::{Place, Problem, Scalar};

/// The sections of a file that say how to reach a server.
pub(super) struct Written {
    pub authorization: Option<file::Authorization>,
    pub basic_auth: Option<file::BasicAuth>,
    pub tls_config: Option<file::TlsConfig>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    /// More headers for each request. Only `--http-config` has them.
    pub headers: Vec<(HeaderName, Vec<Secret>)>,
    pub credentials: Option<Credentials>,
    pub tls: Tls,
}

#[derive(Clone, Debug)]
pub(crate) enum Credentials {
    Authorization { scheme: String, secret: Secret },
    Basic { username: String, password: Secret },
}

#[derive(Clone)]
pub(crate) enum Secret {
    Inline(String),
    File(PathBuf),
}

impl Secret {
    pub(crate) fn reveal(&self, files: &mut FilesRead) -> Result<String, FileError> {
        match self {
            Self::Inline(text) => Ok(text.clone()),
            Self::File(path) => match files.text(path)?.trim() {
                "" => Err(FileError::new(path, "it is empty")),
                text => Ok(text.to_owned()),
            },
        }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tls {
    pub ca_file: Option<PathBuf>,
    /// The certificate and the key.
    pub identity: Option<(PathBuf, PathBuf)>,
    pub server_name: Option<ServerName<'static>>,
    pub insecure_skip_verify: bool,
}

impl Access {
    pub(super) fn resolve(written: Written, folder: &Path, place: &Place) -> Result<Self, Problem> {
        let path = |path: Scalar<PathBuf>| folder.join(path.0);
        let secret = |inline: Option<Scalar<String>>, file: Option<Scalar<PathBuf>>, section, key| match (
            inline, file,
        ) {
            (Some(inline), None) => Ok(Secret::Inline(inline.0)),
            (None, Some(file)) => Ok(Secret::File(path(file))),
            _ => Err(place.key(section).problem(format!("it needs either `{key}` or `{key}_file`"))),
        };
        let credentials = match (written.authorization, written.basic_auth) {
            (None, None) => None,
            (Some(header), None) => Some(Credentials::Authorization {
                scheme: header.r#type.map_or_else(|| "Bearer".to_owned(), Word::text),
                secret: secret(header.credentials, header.credentials_file, "authorization", "credentials")?,
            }),
            (None, Some(basic)) => Some(Credentials::Basic {
                username: basic.username.0,
                password: secret(basic.password, basic.password_file, "basic_auth", "password")?,
            }),
            (Some(_), Some(_)) => {
                return Err(place.key("basic_auth").problem("it cannot stand beside `authorization`"));
            }
        };

        let tls = written.tls_config.unwrap_or_default();
        let place = place.key("tls_config");
        let identity = match (tls.cert_file, tls.key_file) {
            (None, None) => None,
            (Some(cert), Some(key)) => Some((path(cert), path(key))),
            _ => return Err(place.problem("`cert_file` and `key_file` go together")),
        };
        let server_name = tls.server_name.map(Word::text).map(ServerName::try_from).transpose();
        let tls = Tls {
            ca_file: tls.ca_file.map(path),
            identity,
            server_name: server_name
                .map_err(|_| place.key("server_name").problem("it is not a host name"))?,
            insecure_skip_verify: tls.insecure_skip_verify.is_some_and(|skip| skip.0),
        };
        Ok(Self { headers: Vec::new(), credentials, tls })
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let secret = self.credentials.as_ref().and_then(|credentials| match credentials {
            Credentials::Authorization { secret: Secret::File(path), .. }
            | Credentials::Basic { password: Secret::File(path), .. } => Some(path),
            _ => None,
        });
        let identity = self.tls.identity.iter().flat_map(|(cert, key)| [cert, key]);
        secret.into_iter().chain(&self.tls.ca_file).chain(identity)
    }
}
