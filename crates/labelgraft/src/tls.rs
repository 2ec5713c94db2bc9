//! What the server's and the clients' TLS have in common.

use std::path::Path;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{Error, RootCertStore};

use crate::config::ConfigError;
use crate::files::Reads;

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// `path` is where the certificates are from.
pub(crate) fn authorities(
    certificates: &[CertificateDer<'_>],
    path: &Path,
) -> Result<Arc<RootCertStore>, ConfigError> {
    let mut roots = RootCertStore::empty();
    for certificate in certificates {
        roots.add(certificate.clone()).map_err(|error| ConfigError::in_file(path, None, error))?;
    }
    Ok(Arc::new(roots))
}

pub(crate) fn identity(
    reads: &mut Reads,
    cert: &Path,
    key: &Path,
) -> Result<Arc<SingleCertAndKey>, ConfigError> {
    let chain = certificates(reads, cert)?;
    let secret = PrivateKeyDer::from_pem_slice(reads.text(key)?.as_bytes())
        .map_err(|_| ConfigError::in_file(key, None, "it has no unencrypted private key in PEM form"))?;
    let pair = CertifiedKey::from_der(chain, secret, &provider()).map_err(|error| match error {
        Error::InconsistentKeys(_) => {
            ConfigError::in_file(key, None, format!("it does not go with {}", cert.display()))
        }
        Error::InvalidCertificate(_) => ConfigError::in_file(
            cert,
            None,
            format!("it is not a usable X.509 version 3 certificate: {error}"),
        ),
        _ => ConfigError::in_file(key, None, error),
    })?;
    Ok(Arc::new(pair.into()))
}

pub(crate) fn certificates(
    reads: &mut Reads,
    path: &Path,
) -> Result<Vec<CertificateDer<'static>>, ConfigError> {
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(reads.text(path)?.as_bytes()).collect();
    (certificates.ok().filter(|certificates| !certificates.is_empty()))
        .ok_or_else(|| ConfigError::in_file(path, None, "it has no certificate in PEM form"))
}
