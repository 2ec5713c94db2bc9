//! The connection to the API server.

mod collection;
mod error;

use std::path::Path;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};

pub(crate) use self::collection::{Change, Collection};
pub(crate) use self::error::Cause;
pub use self::error::{ApiError, ConnectError};
use crate::kind::Kind;

/// A connection to an API server. It is cheap to clone.
#[derive(Clone)]
pub struct Api(kube::Client);

impl Api {
    /// Sets up a client, and sends nothing yet.
    ///
    /// Without a file it tries `$KUBECONFIG`, `~/.kube/config`, then the pod's service account.
    pub async fn connect(kubeconfig: Option<&Path>) -> Result<Self, ConnectError> {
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
            None => kube::Config::infer().await.map_err(|_| {
                let hint = "set kubernetes.kubeconfig or kubernetes.objects";
                ConnectError(format!(
                    "there is no usable ~/.kube/config and no service account token; {hint}"
                ))
            })?,
        };
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        kube::Client::try_from(config).map(Self).map_err(|error| ConnectError(error.to_string()))
    }

    /// Finds where the server serves a kind. For the core group that takes no request.
    pub(crate) async fn collection<K: Kind>(&self) -> Result<Collection<K>, ApiError> {
        Collection::find(self.0.clone()).await
    }
}

/// A YAML error may quote the file, tokens and keys included.
fn describe(error: &kube::config::KubeconfigError) -> String {
    match error {
        kube::config::KubeconfigError::Parse(_) => "the kubeconfig is not valid YAML of that form".to_owned(),
        other => other.to_string(),
    }
}
