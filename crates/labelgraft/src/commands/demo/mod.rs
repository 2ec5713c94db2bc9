//! `labelgraft demo`: the real server and pipeline, over a simulated cluster.

mod exporters;
mod history;

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use labelgraft_figures::{RateCard, Zone};
use labelgraft_inventory::{Inventory, Manifests};
use labelgraft_simulator::Cluster;
use labelgraft_store::{Backend, CachedStore, Simulated, Store};

use self::history::History;
use super::figures::{endpoint, prices};
use crate::config::{Config, ConfigError, ConfigSource, Override};
use crate::proxy::{Active, Proxy};
use crate::reloadable::Reloadable;
use crate::scrape::{self, Message, ScrapeRequest};
use crate::server::{Access, Server};
use crate::workers::{self, Workers};

/// A link to `config/views.yaml`, so that the shipped dashboards work on the demo.
const CONFIG: &str = include_str!("views.yaml");
const PRICES: &str = include_str!("prices.yaml");
const OBJECTS_INTERVAL: Duration = Duration::from_millis(500);
/// The status page shows the last scrape, and most people run the demo with no Prometheus.
const SCRAPE_INTERVAL: Duration = Duration::from_secs(5);

pub(super) fn run(listen: &str, prometheus: Option<&str>) -> anyhow::Result<()> {
    let cluster = Arc::new(Cluster::demo(SystemTime::now()));
    let background = workers::background()?;
    let config = config(listen, &background.block_on(exporters::start(Arc::clone(&cluster)))?)?;
    let inventory = Arc::new(Inventory::fixed(objects(&cluster)?, config.scope()));
    let proxy = Proxy::new(Active::new(config, Arc::clone(&inventory))?, Workers::start(&background)?);

    let enriched = background.block_on(scrape_all(&proxy))?;
    let server = Server::bind(Arc::clone(&proxy))?;
    let address = server.address()?;
    let history = Arc::new(History::new(&enriched, &cluster.objects(SystemTime::now()))?);
    let card = match prometheus {
        Some(_) => RateCard::none(Zone::UTC),
        None => RateCard { is_example: true, ..prices::parse(Path::new("prices.yaml"), PRICES, &Zone::UTC)? },
    };
    let backend = backend_of_pages(address, prometheus, &card, Arc::clone(&history))?;
    let server = server.with_pages(backend, Reloadable::fixed(card), Access::Open)?;
    write!(std::io::stdout(), "{}", introduction(&cluster, &enriched, address)?)?;

    background.spawn(repeat(OBJECTS_INTERVAL, move || {
        std::future::ready(objects(&cluster).map(|now| inventory.replace(now)))
    }));
    background.spawn(repeat(SCRAPE_INTERVAL, move || {
        let (proxy, history) = (Arc::clone(&proxy), Arc::clone(&history));
        async move { history.keep(&scrape_all(&proxy).await?) }
    }));
    server.run();
    background.shutdown_background();
    Ok(())
}

/// Without a Prometheus, the pages scrape the demo's own port, and have the simulated history.
fn backend_of_pages(
    mut address: SocketAddr,
    prometheus: Option<&str>,
    card: &RateCard,
    history: Arc<History>,
) -> anyhow::Result<Backend> {
    let store = |endpoint| Store::new(endpoint, Arc::new(card.clone()));
    let cached = |store| CachedStore::new(store, crate::cli::HISTORY_MEMORY.as_u64() as usize);
    if let Some(url) = prometheus {
        return Ok(Backend::Store(cached(store(endpoint("--prometheus", url, None)?))));
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let own = || endpoint("--listen", &format!("http://{address}/metrics"), None);
    let past = Simulated::new(move |metrics, period| history.series(metrics, period));
    Ok(Backend::Simulated(labelgraft_store::Proxy::new(own()?), cached(store(own()?).simulated(past))))
}

fn config(listen: &str, urls: &exporters::Urls) -> Result<Config, ConfigError> {
    let overrides = vec![
        Override::text("--listen", &["listen"], listen),
        Override::unset("demo", &["upstreams", "dcgm", "discover"]),
        Override::list("demo", &["upstreams", "dcgm", "url"], &urls.dcgm),
        Override::list("demo", &["upstreams", "ksm", "url"], &urls.kube_state_metrics),
        Override::list("demo", &["upstreams", "ksm", "keep"], ["*"]),
        Override::text("demo", &["upstreams", "amd", "kind"], "amd"),
        Override::list("demo", &["upstreams", "amd", "url"], &urls.amd),
        Override::text("demo", &["upstreams", "volcano", "kind"], "generic"),
        Override::text("demo", &["upstreams", "volcano", "url"], &urls.volcano),
    ];
    ConfigSource { path: None, overrides }.parse(CONFIG)
}

fn objects(cluster: &Cluster) -> anyhow::Result<Manifests> {
    let mut manifests = Manifests::default();
    manifests.add(&cluster.objects(SystemTime::now()).to_string())?;
    Ok(manifests)
}

async fn repeat<F: Future<Output = anyhow::Result<()>>>(interval: Duration, step: impl Fn() -> F) {
    loop {
        tokio::time::sleep(interval).await;
        if let Err(error) = step().await {
            tracing::warn!("{error:#}");
        }
    }
}

async fn scrape_all(proxy: &Arc<Proxy>) -> anyhow::Result<String> {
    let active = proxy.active();
    let upstreams = 0..active.config.upstreams.len();
    let request = ScrapeRequest {
        route: "/metrics".to_owned(),
        active,
        upstreams,
        parameters: Vec::new(),
        gzip: false,
        scrape_timeout: None,
    };
    let mut running = scrape::start(proxy, request);
    let mut body = Vec::new();
    loop {
        match running.next().await {
            Message::Part(part) => body.extend_from_slice(&part),
            Message::Last(part) => return Ok(String::from_utf8([&body, &part[..]].concat())?),
            Message::Failed(error) => return Err(error.into()),
        }
    }
}

fn introduction(cluster: &Cluster, enriched: &str, address: SocketAddr) -> anyhow::Result<String> {
    let first = |metric: &str| {
        let line = enriched.lines().find(|line| line.starts_with(metric) && line.contains("queue=\""));
        line.with_context(|| format!("the demo's scrape has no {metric}"))
    };
    let after = first("DCGM_FI_DEV_GPU_UTIL{")?;
    // The value has moved on since the scrape, so the exporter's line is shown with the scraped one.
    let (_, value) = after.rsplit_once(' ').unwrap_or_default();
    let nodes = cluster.gpu_nodes();
    let raw: String = nodes.iter().filter_map(|node| cluster.dcgm(node, SystemTime::now())).collect();
    let series = raw
        .lines()
        .filter_map(|line| line.rsplit_once('}').map(|(series, _value)| series))
        .find(|series| after.starts_with(series));
    let series = series.context("the demo's exporters lack a series that the proxy served")?;
    Ok(format!(
        "
Open http://{address}/cluster for the pages, /attention for what to act on, and /bill for each team's statement.

labelgraft is running in front of a simulated cluster of {gpus} GPUs on {nodes} nodes.

dcgm-exporter says:
  {series}}} {value}

labelgraft says:
  {after}

It merges the exporters into one scrape, keeps a GPU ledger that is safe to sum, and rolls up
kube-state-metrics' shards:
  {share}
  {rollup}

  http://{address}/              the status page, with a map of the GPUs
  http://{address}/metrics       all upstreams
  http://{address}/metrics/dcgm  dcgm-exporter and the ledger
  http://{address}/metrics/ksm   kube-state-metrics and its rollups
  http://{address}/-/metrics     the proxy's own metrics

The history and the prices are made up. For real ones, have a Prometheus scrape {address} with `honor_labels: true`,
and run the demo with --prometheus http://127.0.0.1:9090.

Ctrl-C stops it.
",
        gpus = cluster.physical_gpus(),
        nodes = nodes.len() + cluster.amd_nodes().len(),
        share = first("labelgraft_gpu_share{")?,
        rollup = first("ksm_gpu_requests_")?,
    ))
}
