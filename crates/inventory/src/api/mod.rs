//! The connection to the API server.

mod backoff;
mod collection;
mod error;
mod list_reader;
pub(crate) mod pace;
mod request;
mod settings;

use std::path::Path;

pub(crate) use self::backoff::Backoff;
pub(crate) use self::collection::{Change, Collection};
pub(crate) use self::error::Cause;
pub use self::error::{ApiError, ConnectError};
use crate::kind::{ApiResource, Kind};

/// A connection to an API server. It is cheap to clone.
#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    server: http::Uri,
    fingerprint: u64,
}

impl Api {
    /// Sets up a client, and sends nothing yet.
    ///
    /// Without a file it tries `$KUBECONFIG`, `~/.kube/config`, then the pod's service account.
    pub async fn connect(kubeconfig: Option<&Path>) -> Result<Self, ConnectError> {
        let config = settings::load(kubeconfig).await?;
        let server = config.cluster_url.clone();
        let fingerprint = settings::fingerprint(&config);
        Ok(Self { client: settings::client(config)?, server, fingerprint })
    }

    /// Whether the two reach the same URL.
    pub fn has_server_of(&self, other: &Self) -> bool {
        self.server == other.server
    }

    /// Whether the two reach the same URL in the same way, and with the same credentials.
    pub fn has_settings_of(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    /// Finds where the server serves a kind. For the core group that takes no request.
    pub(crate) async fn collection<K: Kind>(&self) -> Result<Collection<K>, ApiError> {
        Collection::find(self.client.clone()).await
    }

    /// One object of a namespace as JSON, or `None` if the cluster has no such object or kind.
    pub(crate) async fn get_text(
        &self,
        resource: &ApiResource,
        namespace: &str,
        name: &str,
    ) -> Result<Option<String>, ApiError> {
        collection::get_text(&self.client, resource, namespace, name).await
    }
}
