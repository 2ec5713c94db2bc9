//! `labelgraft enrich`

use std::io::Write;

use labelgraft_aggregate::{Mode, Pass, Scrape, Target};
use labelgraft_inventory::Inventory;
use tracing::warn;

use crate::cli::{Inputs, Saved};
use crate::config::{Cluster, ConfigError};
use crate::history::losses;
use crate::proxy::read_objects;
use crate::scrape::HOLD_BACK;

pub(super) fn run(inputs: &Inputs, saved: &Saved) -> anyhow::Result<()> {
    let config = inputs.load()?;
    let upstream = saved.upstream(&config)?;
    let Cluster::Files(paths) = &config.cluster else {
        return Err(ConfigError(
            "--objects is required, since the config has no kubernetes.objects".to_owned(),
        )
        .into());
    };
    let snapshot = Inventory::fixed(read_objects(paths)?, config.scope()).snapshot()?;
    let mut body = saved.open(config.limits.body_bytes)?;

    let recipe = &upstream.recipe;
    let scrape = Scrape::new(&snapshot, [recipe], Mode::Stream, config.limits.pipeline);
    let mut pass = scrape.open(recipe, upstream.node.as_deref(), body.format);
    let (mut text, mut stdout) = (Vec::new(), std::io::stdout().lock());
    let warn_of_lines = |pass: &Pass<'_>| pass.bad_lines().iter().for_each(|bad| warn!("dropped {bad}"));
    while let Some(chunk) = body.next()? {
        pass.feed(chunk, &mut text)?;
        warn_of_lines(&pass);
        if text.len() >= HOLD_BACK {
            stdout.write_all(&text)?;
            text.clear();
        }
    }
    pass.end(&mut text)?;
    warn_of_lines(&pass);

    let finished = scrape.finish(vec![Target { recipe, name: "", pass: Some(pass) }])?;
    [text].iter().chain(&finished.pieces).try_for_each(|piece| stdout.write_all(piece))?;
    for report in &finished.reports {
        losses(&report.tally).iter().for_each(|(_, loss)| warn!("{loss}"));
        for (outcome, series) in report.tally.misses() {
            warn!("series without their pod's labels: {series} ({})", <&str>::from(outcome));
        }
    }
    Ok(stdout.flush()?)
}
