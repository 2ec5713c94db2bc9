//! What the reqsign library leaves to its user: files, HTTP and hashes.

use std::path::Path;

use bytes::Bytes;
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{Context, Error, FileRead, HttpSend, OsEnv, Result};
use ring::{digest, hmac};

use super::exchange::exchange;
use crate::config::Access;
use crate::files::{self, FileError};
use crate::upstream::{Client, ClientError};

/// AWS's own servers get none of the store's headers and TLS settings.
pub(super) fn context() -> std::result::Result<Context, ClientError> {
    let client = Client::with_access("--http-config: sigv4".to_owned(), Access::default(), true)?;
    Ok(Context::new()
        .with_env(OsEnv)
        .with_file_read(Files)
        .with_http_send(Http(client.current()))
        .with_crypto(Ring))
}

#[derive(Debug)]
struct Files;

impl FileRead for Files {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>> {
        let path = Path::new(path);
        files::read(path, files::SETTINGS_BYTES)
            .map_err(|error| Error::config_invalid(FileError::unreadable(path, &error).to_string()))
    }
}

#[derive(Debug)]
struct Http(reqwest::Client);

impl HttpSend for Http {
    async fn http_send(&self, request: http::Request<Bytes>) -> Result<http::Response<Bytes>> {
        let response = exchange(self.0.clone(), request).await;
        Ok(response.map_err(|error| Error::unexpected(error.to_string()))?.map(Bytes::from))
    }
}

/// TLS brings ring already.
#[derive(Debug)]
struct Ring;

impl CryptoProvider for Ring {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20]> {
        array(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32]> {
        array(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20]> {
        array(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32]> {
        array(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }
}

fn array<const N: usize>(hash: impl AsRef<[u8]>) -> Result<[u8; N]> {
    hash.as_ref().try_into().map_err(|_| Error::unexpected("a hash has the wrong length"))
}
