//! What the server's and the clients' TLS have in common.

use std::path::Path;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{Error, RootCertStore};

use crate::files::FileError;
use crate::reloadable::FilesRead;

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// `path` is where the certificates are from.
pub(crate) fn authorities(
    certificates: &[CertificateDer<'_>],
    path: &Path,
) -> Result<Arc<RootCertStore>, FileError> {
    let mut roots = RootCertStore::empty();
    for certificate in certificates {
        roots.add(certificate.clone()).map_err(|error| FileError::new(path, error))?;
    }
    Ok(Arc::new(roots))
}

pub(crate) fn identity(
    files: &mut FilesRead,
    cert: &Path,
    key: &Path,
) -> Result<Arc<SingleCertAndKey>, FileError> {
    let chain = certificates(files, cert)?;
    let secret = PrivateKeyDer::from_pem_slice(files.text(key)?.as_bytes())
        .map_err(|_| FileError::new(key, "it has no unencrypted private key in PEM form"))?;
    let pair = CertifiedKey::from_der(chain, secret, &provider()).map_err(|error| match error {
        Error::InconsistentKeys(_) => FileError::new(key, format!("it does not go with {}", cert.display())),
        Error::InvalidCertificate(_) => {
            FileError::new(cert, format!("it is not a usable X.509 version 3 certificate: {error}"))
        }
        _ => FileError::new(key, error),
    })?;
    Ok(Arc::new(pair.into()))
}

pub(crate) fn certificates(
    files: &mut FilesRead,
    path: &Path,
) -> Result<Vec<CertificateDer<'static>>, FileError> {
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(files.text(path)?.as_bytes()).collect();
    certificates
        .ok()
        .filter(|certificates| !certificates.is_empty())
        .ok_or_else(|| FileError::new(path, "it has no certificate in PEM form"))
}
