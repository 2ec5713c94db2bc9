//! The small cluster that these tests share, and checks that several of them make.

use std::io::{Read, Write};
use std::net::TcpStream;

use flate2::Compression;
use flate2::write::GzEncoder;
use labelgraft_tests::{Client, Config, Dir, Exporter, PATIENCE, Proxy, Response, objects};
use serde_json::{Value, json};

pub(crate) const MIB: usize = 1 << 20;

/// A series of the pod `lab/train`.
pub(crate) const SERIES: &str = "load{namespace=\"lab\",pod=\"train\"} 1\n";

/// Two pods of two teams, on one node and in one namespace.
pub(crate) fn cluster() -> Vec<Value> {
    vec![
        objects::namespace("lab", &[("cost-center", "cc-1")]),
        objects::node("gpu-1", &[("pool", "a100")]),
        objects::pod("lab", "train", "gpu-1", &[("team", "vision"), ("tier", "batch")]),
        objects::pod("lab", "chat", "gpu-1", &[("team", "speech"), ("tier", "online")]),
    ]
}

/// A folder with the cluster in `objects.json`.
pub(crate) fn folder() -> Dir {
    let dir = Dir::new();
    dir.write("objects.json", objects::list(&cluster()));
    dir
}

/// A config that reads that file and has one generic upstream, `app`.
pub(crate) fn config(url: impl Into<Value>) -> Config {
    Config::new().set("kubernetes.objects", json!(["objects.json"])).upstream("app", "generic", url)
}

#[track_caller]
pub(crate) fn serve(config: Config) -> Proxy {
    Proxy::serve_in(folder(), config)
}

/// At least `bytes` of distinct, good series of `lab/train`.
pub(crate) fn series_of(bytes: usize) -> String {
    let padding = "x".repeat(200);
    (0..=bytes / 240)
        .map(|n| format!("load{{namespace=\"lab\",pod=\"train\",n=\"{n}\",padding=\"{padding}\"}} 1\n"))
        .collect()
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A scraper that gives up after `seconds`, and says so as Prometheus does.
pub(crate) fn with_deadline(seconds: &str) -> Client {
    Client::new().header("X-Prometheus-Scrape-Timeout-Seconds", seconds)
}

/// Sends a GET on a bare socket, and reads nothing yet.
pub(crate) fn ask(proxy: &Proxy, target: &str, headers: &str) -> TcpStream {
    let mut socket = connect(proxy);
    socket.write_all(format!("GET {target} HTTP/1.1\r\nHost: proxy\r\n{headers}\r\n").as_bytes()).unwrap();
    socket
}

pub(crate) fn connect(proxy: &Proxy) -> TcpStream {
    let socket = TcpStream::connect(proxy.address()).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

/// All that arrives until the proxy closes or resets the connection.
#[track_caller]
pub(crate) fn read_until_closed(socket: &mut TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Err(error) = socket.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset, "the connection was left open");
    }
    bytes
}

/// A refusal has its status and a reason of one line, with `cause` in it.
#[track_caller]
pub(crate) fn assert_refused(response: &Response, status: u16, cause: &str) {
    let reason = response.text();
    assert_eq!(response.status, status, "{reason:.400}");
    assert_eq!(reason.lines().count(), 1, "{reason:.400}");
    assert!(reason.to_lowercase().contains(&cause.to_lowercase()), "{cause:?} is not in {reason:?}");
}

/// Mends the exporter, and expects a good scrape at the first try.
#[track_caller]
pub(crate) fn assert_recovers(proxy: &Proxy, exporter: &Exporter) {
    exporter.serve(SERIES);
    assert_eq!(proxy.scrape().one("load", &[]).label("team"), "vision");
}
