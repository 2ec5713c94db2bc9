//! An upstream's targets at one moment.

use std::collections::BTreeSet;
use std::net::IpAddr;

use labelgraft_enrich::Snapshot;
use reqwest::Url;

use crate::config::{Discover, Targets, Upstream, without_credentials};

pub(crate) struct Endpoint<'a> {
    pub url: Url,
    /// The URL as it may be shown.
    pub name: String,
    /// The node that the exporter runs on.
    pub node: Option<&'a str>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("no running pod with an address in namespace {namespace} matches `{selector}`")]
pub(crate) struct NoPod {
    namespace: String,
    selector: String,
}

/// An upstream's targets, in config order, or by pod name. There is at least one.
pub(crate) fn endpoints<'a>(
    upstream: &'a Upstream,
    cluster: &'a Snapshot,
) -> Result<Vec<Endpoint<'a>>, NoPod> {
    let endpoint = |url: Url, node| Endpoint { name: without_credentials(&url), url, node };
    let Discover { namespace, selector, template, .. } = match &upstream.targets {
        Targets::Urls(urls) => {
            return Ok(urls.iter().map(|url| endpoint(url.clone(), upstream.node.as_deref())).collect());
        }
        Targets::Discover(discover) => discover,
    };
    let mut pods: Vec<_> = cluster
        .running_pods()
        .filter(|pod| pod.namespace == namespace && selector.matches(&pod.metadata.labels))
        .collect();
    pods.sort_by_key(|pod| &pod.name);

    // On the host's network, an exporter and its replacement have one address.
    let mut addresses = BTreeSet::new();
    let found = pods.into_iter().filter_map(|pod| {
        let address: IpAddr = pod.ip.parse().ok().filter(|&address| addresses.insert(address))?;
        let mut url = template.clone();
        url.set_ip_host(address).ok()?;
        let node = Some(pod.node.as_str()).filter(|node| !node.is_empty());
        Some(endpoint(url, node.or(upstream.node.as_deref())))
    });
    let found = Vec::from_iter(found);
    if found.is_empty() {
        return Err(NoPod { namespace: namespace.clone(), selector: selector.to_string() });
    }
    Ok(found)
}
