//! The binary under test.

use std::fmt::Display;
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{Client, Dir, Metrics, Port, Process, Response, repository, run};

static BINARY: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os("LABELGRAFT_BIN").map_or_else(build, |path| repository().join(path)));

/// Cargo builds a binary only for the tests of its own package, so these tests ask for it.
fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).args(["build", "--locked", "--bin=labelgraft", "--message-format=json"]);
    // Build scripts watch the variables that `cargo test` sets for us, and would run again.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            cargo.env_remove(name);
        }
    }
    let messages = run(&mut cargo).success();
    messages
        .lines()
        .find_map(|line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into()))
        .expect("cargo built no executable")
}

/// A command for the binary that `LABELGRAFT_BIN` names, or else for a fresh build. Its environment
/// is empty and its home is nowhere, so it cannot find the cluster of whoever runs the tests.
pub fn labelgraft() -> Command {
    let mut command = Command::new(&*BINARY);
    command.env_clear().env("HOME", "/nonexistent");
    command
}

/// A running `labelgraft serve` or `labelgraft demo`.
pub struct Proxy {
    /// The process, for its logs, signals and memory.
    pub process: Process,
    /// The folder of its `config.yaml`.
    pub dir: Dir,
    port: Port,
}

impl Proxy {
    /// Serves a config, and waits until the proxy is ready.
    #[track_caller]
    pub fn serve(config: impl Display) -> Self {
        Self::serve_in(Dir::new(), config)
    }

    /// The same, in a folder that holds the files that the config names.
    #[track_caller]
    pub fn serve_in(dir: Dir, config: impl Display) -> Self {
        Self::start_in(dir, config).ready()
    }

    /// Serves a config, and waits only until the proxy listens.
    #[track_caller]
    pub fn start_in(dir: Dir, config: impl Display) -> Self {
        let config = dir.write("config.yaml", config.to_string());
        Self::spawn(dir, labelgraft().args(["serve", "--config"]).arg(config))
    }

    /// Runs the demo, and waits until it is ready.
    #[track_caller]
    pub fn demo() -> Self {
        Self::spawn(Dir::new(), labelgraft().arg("demo")).ready()
    }

    /// Runs a command from [`labelgraft`] with `--listen` added, and waits until it listens.
    #[track_caller]
    pub fn spawn(dir: Dir, command: &mut Command) -> Self {
        let port = Port::reserve();
        let mut process = Process::spawn(command.arg(format!("--listen={}", port.address())));
        process.wait_until("the proxy listens", || TcpStream::connect(port.address()).is_ok());
        Self { process, dir, port }
    }

    /// Waits until `/-/ready` answers 200 over plain HTTP.
    #[track_caller]
    pub fn ready(mut self) -> Self {
        let url = self.url("/-/ready");
        self.process.wait_until("the proxy is ready", || Client::new().get(&url).status == 200);
        self
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// The plain HTTP URL of a path.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }

    /// A GET on a new connection.
    #[track_caller]
    pub fn get(&self, path: &str) -> Response {
        Client::new().get(&self.url(path))
    }

    /// A scrape of `/metrics` that must succeed.
    #[track_caller]
    pub fn scrape(&self) -> Metrics {
        self.get("/metrics").metrics()
    }

    /// The sum of the proxy's own samples with this name and these labels.
    #[track_caller]
    pub fn own(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let metrics = self.get("/-/metrics").metrics();
        // A misspelt name must not read as 0.
        assert!(metrics.text.contains(name), "the proxy has no metric {name}");
        metrics.sum(name, labels)
    }
}
