//! Finds out how the API server is reached.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use http::HeaderValue;
use http::header::USER_AGENT;
use kube::config::{InferConfigError, KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::error::ConnectError;

/// The settings of a kubeconfig, or else those that kube finds.
pub(super) async fn load(kubeconfig: Option<&Path>) -> Result<kube::Config, ConnectError> {
    let named = match kubeconfig {
        Some(path) => Some(Kubeconfig::read_from(path)),
        None => Kubeconfig::from_env().transpose(),
    };
    let mut config = match named {
        Some(file) => {
            let file = file.map_err(|error| ConnectError(describe(&error)))?;
            let config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
            config.map_err(|error| ConnectError(describe(&error)))?
        }
        None => kube::Config::infer().await.map_err(|error| ConnectError(describe_search(&error)))?,
    };
    config.default_retry = false;
    config.connect_timeout = Some(Duration::from_secs(10));
    config
        .headers
        .push((USER_AGENT, HeaderValue::from_static(concat!("labelgraft/", env!("CARGO_PKG_VERSION")))));
    // As for kubectl, `proxy:3128` is an HTTP proxy.
    if let Some(proxy) = config.proxy_url.take_if(|proxy| proxy.scheme().is_none()) {
        config.proxy_url = format!("http://{proxy}").parse().ok().or(Some(proxy));
    }
    Ok(config)
}

/// A number that differs where a client would. A token file is left out, since kube reads that again.
pub(super) fn fingerprint(config: &kube::Config) -> u64 {
    let mut hasher = DefaultHasher::new();
    config.cluster_url.hash(&mut hasher);
    config.proxy_url.hash(&mut hasher);
    config.root_cert.hash(&mut hasher);
    config.tls_server_name.hash(&mut hasher);
    config.accept_invalid_certs.hash(&mut hasher);
    serde_json::to_value(&config.auth_info).ok().hash(&mut hasher);
    for path in [&config.auth_info.client_certificate, &config.auth_info.client_key].into_iter().flatten() {
        std::fs::read(path).ok().hash(&mut hasher);
    }
    hasher.finish()
}

pub(super) fn client(config: kube::Config) -> Result<kube::Client, ConnectError> {
    kube::Client::try_from(config).map_err(|error| match error {
        // kube's message has the URL, and any password in it.
        kube::Error::ProxyProtocolUnsupported { .. } => {
            ConnectError("the URL of a proxy must start with http://, https:// or socks5://".to_owned())
        }
        other => ConnectError(other.to_string()),
    })
}

/// A YAML error may quote the file, tokens and keys included.
fn describe(error: &KubeconfigError) -> String {
    match error {
        KubeconfigError::Parse(_) => "the kubeconfig is not valid YAML of that form".to_owned(),
        KubeconfigError::ParseNoProxy(cause) => {
            format!("NO_PROXY must be hosts, addresses or ranges with one comma between them: {cause}")
        }
        other => other.to_string(),
    }
}

fn describe_search(error: &InferConfigError) -> String {
    let mut causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    match causes.find_map(|cause| cause.downcast_ref()) {
        Some(proxy @ (KubeconfigError::ParseNoProxy(_) | KubeconfigError::ParseProxyUrl(_))) => {
            describe(proxy)
        }
        _ => "there is no usable ~/.kube/config and no service account token; \
              set kubernetes.kubeconfig or kubernetes.objects"
            .to_owned(),
    }
}
