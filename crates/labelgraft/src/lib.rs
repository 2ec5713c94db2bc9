//! The labelgraft program: its config, commands, upstream client and server.
//!
//! The pipeline itself is in `labelgraft-aggregate` and the crates below it, which do no I/O. This
//! crate is a library so that tests and fuzzers can reach [`Config`] and [`parse_prices`].
//!
//! ```
//! let error = labelgraft::Config::parse(b"upstreams:\n  gpu: {kind: dgcm}").unwrap_err();
//! assert_eq!(error.to_string(), "config:2: upstreams.gpu.kind: unknown kind `dgcm`; did you mean `dcgm`?");
//! ```

mod cli;
mod cluster;
mod commands;
mod config;
mod driver;
mod files;
mod history;
mod logging;
mod panics;
mod proxy;
mod queue;
mod reload;
mod reloadable;
mod scrape;
mod server;
mod sockets;
mod telemetry;
mod tls;
mod upstream;
mod visible;
mod workers;
mod yaml;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

pub use crate::config::{Config, ConfigError};

/// Reads a price file as `--prices` does, in UTC.
pub fn parse_prices(bytes: &[u8]) -> Result<labelgraft_figures::RateCard, String> {
    let path = std::path::Path::new("prices");
    let text = files::decode(path, bytes.to_vec());
    text.and_then(|text| commands::prices::parse(path, &text, &labelgraft_figures::Zone::UTC))
        .map_err(|error| error.to_string())
}

/// Runs the command line. The exit code is 1 for a failure at run time, and 2 for bad usage or config.
pub fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    logging::init(cli.log_format, matches!(cli.command, cli::Command::Serve(_) | cli::Command::Demo { .. }));
    let Err(error) = commands::run(cli.command) else { return ExitCode::SUCCESS };
    // As in `labelgraft enrich | head`.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    match cli.log_format {
        logging::Format::Text => eprintln!("error: {}", visible::text(format!("{error:#}"))),
        logging::Format::Json => tracing::error!("{error:#}"),
    }
    ExitCode::from(if is_in_settings(&error) { 2 } else { 1 })
}

/// Whether the fault is in the flags, the config or a file that they name.
fn is_in_settings(error: &anyhow::Error) -> bool {
    error.is::<ConfigError>()
        || error.is::<files::FileError>()
        || error.is::<cluster::ClusterError>()
        || error.is::<proxy::StartError>()
        || error.is::<upstream::ClientError>()
        || error.is::<labelgraft_inventory::ConnectError>()
        || error.is::<commands::UrlError>()
        || error.is::<commands::UsageError>()
        || error.is::<labelgraft_figures::InputError>()
}
