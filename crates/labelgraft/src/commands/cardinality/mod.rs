//! `labelgraft cardinality`

mod report;

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use labelgraft_aggregate::{Mode, Pass, Scrape, Target};
use labelgraft_enrich::{Series, Snapshot};
use labelgraft_exposition::{Format, Parser};
use labelgraft_inventory::Inventory;
use parking_lot::Mutex;

use self::report::{AddedLabel, Measure, Report};
use crate::cli::{Inputs, Output, Saved};
use crate::config::{Cluster, Config, Upstream};
use crate::proxy::{connect, read_objects};
use crate::upstream::{Client, endpoints};

pub(super) async fn run(inputs: &Inputs, saved: &Saved, output: Output) -> anyhow::Result<()> {
    let config = inputs.load()?;
    let upstream = saved.upstream(&config)?;
    let snapshot = snapshot(&config).await?;
    let stdin = std::io::stdin();
    let is_live = saved.file.is_none() && (stdin.is_terminal() || stdin.lock().fill_buf()?.is_empty());
    let endpoints = if is_live { endpoints(upstream, &snapshot)? } else { Vec::new() };

    let added = Mutex::new(BTreeMap::<String, (AddedLabel, HashSet<String>)>::new());
    let count_added = |series: &Series<'_>| {
        let mut added = added.lock();
        for label in series.added_labels() {
            let (counts, values) = added.entry(label.name.to_owned()).or_default();
            counts.series += 1;
            counts.bytes += label.name.len() + label.value.len() + r#",="""#.len();
            values.insert(label.value.to_owned());
        }
    };
    let mode = if is_live && upstream.is_merged() { Mode::Merge } else { Mode::Stream };
    let scrape =
        Scrape::new(&snapshot, [&upstream.recipe], mode, config.limits.pipeline).inspected_by(&count_added);

    let mut scales = Scales::new(&config);
    let mut targets = Vec::new();
    let target = |name, pass| Target { recipe: &upstream.recipe, name, pass: Some(pass) };
    if !is_live {
        let mut body = saved.open(config.limits.body_bytes)?;
        let mut weighing = scales.open(&scrape, upstream, upstream.node.as_deref(), body.format);
        while let Some(chunk) = body.next()? {
            weighing.feed(chunk)?;
        }
        targets.push(target("", weighing.end()?));
    }
    for endpoint in &endpoints {
        let fetch = async {
            let mut body =
                Client::new(upstream)?.fetch(endpoint.url.clone(), config.limits.body_bytes).await?;
            let mut weighing = scales.open(&scrape, upstream, endpoint.node, body.format);
            while let Some(chunk) = body.next().await? {
                weighing.feed(chunk)?;
            }
            weighing.end()
        };
        let fetched =
            tokio::time::timeout(upstream.timeout, fetch).await.unwrap_or_else(|late| Err(late.into()));
        targets.push(target(
            &endpoint.name,
            fetched.with_context(|| format!("cannot scrape {}", endpoint.name))?,
        ));
    }
    scrape
        .finish(targets)?
        .pieces
        .iter()
        .try_for_each(|piece| scales.after.add(&mut scales.output, piece))?;

    let labels = std::mem::take(&mut *added.lock()).into_iter();
    let labels =
        labels.map(|(name, (counts, values))| AddedLabel { name, distinct_values: values.len(), ..counts });
    super::print(&Report::new(upstream.name(), scales.before, scales.after, labels.collect()), output)
}

async fn snapshot(config: &Config) -> anyhow::Result<Arc<Snapshot>> {
    let inventory = match &config.cluster {
        Cluster::Files(paths) => Inventory::fixed(read_objects(paths)?, config.scope()),
        Cluster::ApiServer { kubeconfig } => {
            Inventory::watch(&connect(kubeconfig.as_ref()).await?, config.scope())
        }
    };
    let has_failed =
        || inventory.status().iter().any(|it| it.watch.as_ref().is_some_and(|watch| watch.errors > 0));
    while inventory.check_synced().is_err() && !has_failed() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(inventory.snapshot()?)
}

/// Measures what goes into the pipeline and what comes out.
struct Scales {
    before: Measure,
    after: Measure,
    output: Parser,
    line_bytes: usize,
}

struct Weighing<'a, 's> {
    scales: &'a mut Scales,
    input: Parser,
    pass: Pass<'s>,
}

impl Scales {
    fn new(config: &Config) -> Self {
        let (output, line_bytes) = (Parser::new(Format::Text, usize::MAX), config.limits.pipeline.line_bytes);
        Self { before: Measure::default(), after: Measure::default(), output, line_bytes }
    }

    fn open<'s>(
        &mut self,
        scrape: &'s Scrape<'s>,
        upstream: &'s Upstream,
        node: Option<&'s str>,
        format: Format,
    ) -> Weighing<'_, 's> {
        Weighing {
            input: Parser::new(format, self.line_bytes),
            pass: scrape.open(&upstream.recipe, node, format),
            scales: self,
        }
    }
}

impl<'s> Weighing<'_, 's> {
    fn feed(&mut self, chunk: &[u8]) -> anyhow::Result<()> {
        let mut text = Vec::new();
        self.pass.feed(chunk, &mut text)?;
        self.scales.before.add(&mut self.input, chunk)?;
        Ok(self.scales.after.add(&mut self.scales.output, &text)?)
    }

    fn end(mut self) -> anyhow::Result<Pass<'s>> {
        let mut text = Vec::new();
        self.pass.end(&mut text)?;
        self.input.finish(&mut |event| self.scales.before.count(event))?;
        self.scales.after.add(&mut self.scales.output, &text)?;
        Ok(self.pass)
    }
}
