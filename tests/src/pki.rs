//! Certificates, made afresh for each test.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

/// A certificate authority.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its key, both in PEM, good for a server and for a client.
#[derive(Clone, Debug)]
pub struct Identity {
    /// The certificate.
    pub certificate: String,
    /// Its private key.
    pub key: String,
}

impl Authority {
    /// A new authority that nothing trusts yet.
    pub fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(params, new_key()).expect("cannot sign a certificate"))
    }

    /// Its own certificate, in PEM.
    pub fn certificate(&self) -> String {
        self.0.pem()
    }

    /// Issues a certificate for one host name or IP address.
    pub fn issue(&self, host: &str) -> Identity {
        let key = new_key();
        let mut params = CertificateParams::new([host.to_owned()]).expect("not a host name");
        params.distinguished_name.push(DnType::CommonName, host);
        let certificate = params.signed_by(&key, &self.0).expect("cannot sign a certificate");
        Identity { certificate: certificate.pem(), key: key.serialize_pem() }
    }
}

impl Identity {
    /// Marked as an authority's, as `openssl req -x509` makes it, and valid until the start of that year.
    pub fn self_signed(host: &str, until: i32) -> Self {
        let key = new_key();
        let mut params = CertificateParams::new([host.to_owned()]).expect("not a host name");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.not_after = rcgen::date_time_ymd(until, 1, 1);
        let certificate = params.self_signed(&key).expect("cannot sign a certificate");
        Self { certificate: certificate.pem(), key: key.serialize_pem() }
    }

    /// A server that shows this identity, and demands one from `clients` if that is given.
    pub(crate) fn server_config(&self, clients: Option<&Authority>) -> Arc<ServerConfig> {
        let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |authority| {
            let mut roots = RootCertStore::empty();
            roots.add(authority.0.der().clone()).expect("not a root certificate");
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build().expect("no roots")
        });
        let certificate = CertificateDer::from_pem_slice(self.certificate.as_bytes()).expect("not PEM");
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes()).expect("not PEM");
        ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .and_then(|builder| {
                builder.with_client_cert_verifier(verifier).with_single_cert(vec![certificate], key)
            })
            .expect("the key does not fit the certificate")
            .into()
    }
}

pub(crate) fn new_key() -> KeyPair {
    KeyPair::generate().expect("cannot generate a key")
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is the workspace's one provider")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
