//! The simulated cluster's exporters, served over HTTP on loopback like real ones.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::SystemTime;

use http::{Request, Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use labelgraft_simulator::Cluster;
use tokio::net::TcpListener;

const SHARDS: usize = 2;

pub(super) struct Urls {
    pub dcgm: Vec<String>,
    pub amd: Vec<String>,
    pub kube_state_metrics: Vec<String>,
    pub volcano: String,
}

pub(super) async fn start(cluster: Arc<Cluster>) -> std::io::Result<Urls> {
    let listener = TcpListener::bind(SocketAddr::from(([127, 0, 0, 1], 0))).await?;
    let base = format!("http://{}", listener.local_addr()?);
    let urls = Urls {
        dcgm: cluster.gpu_nodes().iter().map(|node| format!("{base}/dcgm/{node}")).collect(),
        amd: cluster.amd_nodes().iter().map(|node| format!("{base}/amd/{node}")).collect(),
        kube_state_metrics: (0..SHARDS).map(|shard| format!("{base}/ksm/{shard}")).collect(),
        volcano: format!("{base}/volcano/metrics"),
    };
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let cluster = Arc::clone(&cluster);
            let service = service_fn(move |request: Request<_>| {
                let body = scrape(&cluster, request.uri().path());
                let status = if body.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
                std::future::ready(Response::builder().status(status).body(body.unwrap_or_default()))
            });
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
        }
    });
    Ok(urls)
}

fn scrape(cluster: &Cluster, path: &str) -> Option<String> {
    let now = SystemTime::now();
    match path.strip_prefix('/')?.split_once('/')? {
        ("dcgm", node) => cluster.dcgm(node, now),
        ("amd", node) => cluster.amd(node, now),
        ("ksm", shard) => {
            Some(cluster.kube_state_metrics(shard.parse().ok().filter(|&it| it < SHARDS)?, SHARDS, now))
        }
        ("volcano", _) => Some(cluster.volcano(now)),
        _ => None,
    }
}
