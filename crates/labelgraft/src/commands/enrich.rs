//! `labelgraft enrich`

use std::io::{StdoutLock, Write};

use labelgraft_aggregate::{Fetched, Mode, Scrape};
use labelgraft_exposition::BadLine;

use super::losses::{self, LineWarnings};
use super::saved::SavedBody;
use crate::cli::{Inputs, Saved};
use crate::cluster;
use crate::config::{Cluster, ConfigError};
use crate::driver::{Sink, drive};
use crate::scrape::HOLD_BACK;

pub(super) async fn run(inputs: &Inputs, saved: &Saved) -> anyhow::Result<()> {
    let config = inputs.load()?;
    let upstream = saved.upstream(&config)?;
    if !matches!(config.cluster, Cluster::Files(_)) {
        let cause = "--objects is required, since the config has no kubernetes.objects";
        return Err(ConfigError(cause.to_owned()).into());
    }
    let snapshot = cluster::open(&config).await?.snapshot()?;
    let body = SavedBody::open(saved, config.limits.body_bytes)?;

    let recipe = &upstream.recipe;
    let scrape = Scrape::new(&snapshot, [recipe], Mode::Stream, config.limits.pipeline);
    let mut printer =
        Printer { text: Vec::new(), stdout: std::io::stdout().lock(), warnings: LineWarnings::default() };
    let ended = drive(&scrape, upstream, upstream.node.as_deref(), body, &mut printer).await?;
    let answer = scrape.complete(vec![Fetched::answered("", ended)])?;
    losses::warn_of_totals(&answer);

    let Printer { text, mut stdout, .. } = printer;
    stdout.write_all(&text)?;
    for piece in answer.pieces {
        stdout.write_all(&piece)?;
    }
    Ok(stdout.flush()?)
}

/// Holds lines back as `serve` does, so that a small scrape which fails prints nothing.
struct Printer {
    text: Vec<u8>,
    stdout: StdoutLock<'static>,
    warnings: LineWarnings,
}

impl Sink for Printer {
    type Error = anyhow::Error;

    fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.text
    }

    async fn flush(&mut self, bad_lines: &[BadLine]) -> anyhow::Result<()> {
        self.warnings.add(bad_lines);
        if self.text.len() >= HOLD_BACK {
            self.stdout.write_all(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }
}
