//! The commands, one to a module.

mod cardinality;
mod check;
mod demo;
mod enrich;
mod explain;
mod figures;
mod inputs;
mod losses;
mod saved;
mod serve;
mod table;

use std::io::Write;

use clap::CommandFactory;

pub(crate) use self::figures::{UrlError, UsageError, prices};
use crate::cli::{Cli, Command, Output};
use crate::config::Config;
use crate::visible;

pub(crate) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(flags) => serve::run(flags),
        Command::Demo { listen, prometheus } => demo::run(&listen, prometheus.as_deref()),
        Command::Enrich { inputs, scrape } => block_on(enrich::run(&inputs, &scrape)),
        Command::Check { config } => check::run(config),
        Command::Explain { pod: (namespace, pod), inputs, cluster, output } => {
            let config = inputs.load_with(cluster.overrides())?;
            block_on(explain::run(&namespace, &pod, &config, output))
        }
        Command::Cardinality { inputs, scrape, output } => {
            block_on(cardinality::run(&inputs, &scrape, output))
        }
        Command::Top(flags) => block_on(figures::top::run(&flags)),
        Command::Report(flags) => block_on(figures::report::run(&flags)),
        Command::Statement(flags) => block_on(figures::statement::run(&flags)),
        Command::Views(flags) => figures::views::run(&flags),
        Command::Doctor(flags) => block_on(figures::doctor::run(&flags)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "labelgraft", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Command::Schema => Ok(writeln!(std::io::stdout(), "{:#}", Config::schema())?),
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(command)
}

fn print(report: &(impl serde::Serialize + std::fmt::Display), output: Output) -> anyhow::Result<()> {
    let text = match output {
        Output::Text => visible::text(report.to_string()),
        Output::Json => visible::json(&serde_json::to_string_pretty(report)?) + "\n",
    };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
