//! What every connection needs.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::access::Access;
use super::connection::Connections;
use super::pages::PageServer;
use super::web_config::WebConfig;
use crate::proxy::Proxy;
use crate::reloadable::Reloadable;
use crate::upstream::Client;

pub(super) struct Shared {
    /// `serve` has the proxy, `views` has the pages, and `demo` has both.
    pub proxy: Option<Arc<Proxy>>,
    pub pages: Option<PageServer>,
    pub access: Access,
    pub web: Option<Reloadable<WebConfig>>,
    pub connections: Connections,
    /// Is cancelled when the server has been told to stop.
    pub stopping: CancellationToken,
}

impl Shared {
    /// The changed web config, certificates and credentials that are not in force, each with its cause.
    pub(super) fn refusals(&self, proxy: &Proxy) -> Vec<String> {
        let web = self.web.as_ref().and_then(Reloadable::refusal);
        web.into_iter().chain(proxy.active().clients.iter().filter_map(Client::refusal)).collect()
    }
}
