//! A whole proxy on the test's runtime, which the test reaches over HTTP.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tracing::subscriber::DefaultGuard;

use super::tick;
use crate::config::ConfigSource;
use crate::proxy::{Active, Proxy};
use crate::server::accept;
use crate::server::connection::Connections;
use crate::server::shared::Shared;
use crate::workers::Workers;

pub(super) struct RunningProxy {
    address: SocketAddr,
    dir: TempDir,
    _logging: DefaultGuard,
    _ticking: AbortOnDropHandle<()>,
}

pub(super) struct Response {
    pub status: u16,
    pub body: String,
}

impl RunningProxy {
    /// Serves a config over a cluster that has no objects.
    pub(super) async fn start(mut config: Value) -> Self {
        let dir = TempDir::new().unwrap();
        let log = fs::File::create(dir.path().join("log")).unwrap();
        let logging = tracing::subscriber::set_default(tracing_subscriber::fmt().with_writer(log).finish());

        let objects = dir.path().join("objects.json");
        fs::write(&objects, r#"{"apiVersion": "v1", "kind": "List", "items": []}"#).unwrap();
        config["kubernetes"] = json!({"objects": [objects]});
        let config = ConfigSource { path: None, overrides: Vec::new() }.parse(&config.to_string()).unwrap();
        let active = Active::start(config, None).await.unwrap();
        let shared = Arc::new(Shared {
            proxy: Some(Proxy::new(active, Workers::on_this_runtime())),
            pages: None,
            access: crate::server::Access::Open,
            web: None,
            connections: Connections::default(),
            stopping: CancellationToken::new(),
        });

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(async move { accept(listener, &shared, &TaskTracker::new()).await });
        Self { address, dir, _logging: logging, _ticking: AbortOnDropHandle::new(tokio::spawn(tick())) }
    }

    /// Sends a GET, and reads nothing yet. A scraper with a deadline gives it in seconds, as Prometheus does.
    pub(super) async fn ask(&self, path: &str, deadline: Option<u32>) -> TcpStream {
        let mut request = format!("GET {path} HTTP/1.0\r\n");
        if let Some(seconds) = deadline {
            request += &format!("X-Prometheus-Scrape-Timeout-Seconds: {seconds}\r\n");
        }
        request += "\r\n";
        let mut socket = TcpStream::connect(self.address).await.unwrap();
        socket.write_all(request.as_bytes()).await.unwrap();
        socket
    }

    /// The body of a GET that must succeed.
    pub(super) async fn get(&self, path: &str, deadline: Option<u32>) -> String {
        let response = Response::read(self.ask(path, deadline).await).await;
        assert_eq!(response.status, 200, "{:.400}", response.body);
        response.body
    }

    /// The sum of the proxy's own samples that have this name, and this text among their labels.
    pub(super) async fn own(&self, name: &str, labels: &str) -> usize {
        let metrics = self.get("/-/metrics", None).await;
        assert!(metrics.contains(name), "the proxy has no metric {name}");
        let matching = samples(&metrics, name).into_iter().filter(|(series, _)| series.contains(labels));
        matching.map(|(_, value)| value).sum()
    }

    pub(super) fn logs(&self) -> String {
        fs::read_to_string(self.dir.path().join("log")).unwrap()
    }
}

impl Response {
    pub(super) async fn read(mut socket: TcpStream) -> Self {
        let mut text = String::new();
        socket.read_to_string(&mut text).await.unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Self { status, body: body.to_owned() }
    }
}

/// Each series of this name, with its value.
pub(super) fn samples<'a>(metrics: &'a str, name: &str) -> Vec<(&'a str, usize)> {
    let lines = metrics.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
    let sample = |line: &'a str| {
        let (series, value) = line.rsplit_once(' ').unwrap();
        (series, value.parse().unwrap())
    };
    lines.map(sample).collect()
}
