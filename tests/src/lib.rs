//! What the end-to-end tests stand on: the real binary, a real API server, a real Prometheus, and
//! an exporter that does what a test tells it to.
//!
//! Everything here is synchronous, listens on loopback only, stops what it started when dropped,
//! and panics with the cause when it cannot do its job.
//!
//! ```no_run
//! use labelgraft_tests::{ApiServer, Config, Exporter, Proxy, eventually_eq, objects};
//!
//! let api = ApiServer::start();
//! api.create(&objects::pod("default", "train", "gpu-1", &[("team", "vision")]));
//! let exporter = Exporter::serving("load{namespace=\"default\",pod=\"train\"} 1\n");
//! let config = Config::new().kubeconfig(&api.admin_kubeconfig());
//! let proxy = Proxy::serve(config.upstream("app", "generic", exporter.url()));
//! eventually_eq("vision", || proxy.scrape().one("load", &[]).label("team").to_owned());
//! ```

mod apiserver;
pub mod browser;
mod client;
mod config;
mod dir;
mod exporter;
mod gateway;
mod metrics;
pub mod objects;
mod pki;
mod port;
mod process;
mod prometheus;
mod proxy;
mod relay;
mod remote_write;
mod replay;
mod victoria_metrics;
mod wait;

pub use apiserver::ApiServer;
pub use client::{Client, Response};
pub use config::Config;
pub use dir::{Dir, repository, samples};
pub use exporter::{Connection, Exporter, Request, TEXT};
pub use gateway::{Gateway, Handling};
pub use metrics::{Metrics, Sample};
pub use pki::{Authority, Identity};
pub use port::Port;
pub use process::{Finished, Process, Signal, program, run, run_with_input};
pub use prometheus::{Prometheus, assert_promtool_parses, promtool, rule_files};
pub use proxy::{Proxy, labelgraft};
pub use relay::Relay;
pub use remote_write::STALE;
pub use replay::{Expected, Question, Replay};
pub use victoria_metrics::VictoriaMetrics;
pub use wait::{PATIENCE, eventually, eventually_eq, within};
