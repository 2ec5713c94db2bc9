//! Which cards a pod holds and by what evidence, or why that cannot be told.

use std::fmt;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::join_all;
use labelgraft_aggregate::{Fetched, Mode, Scrape, Summary};
use labelgraft_enrich::{Joiner, Snapshot};
use labelgraft_exposition::{BadLine, unescape};
use labelgraft_ledger::vendors::Vendor;
use labelgraft_ledger::{Card, Doubt, GpuPodIndex, Holder, Ledger, Unplaced};
use serde::Serialize;

use crate::commands::table;
use crate::config::{Config, Upstream};
use crate::driver::{Sink, drive};
use crate::upstream::{Client, Endpoint, endpoints};

/// An exporter is often out of reach from where `explain` runs.
const EXPORTER_TIMEOUT: Duration = Duration::from_secs(5);

/// What the ledger of one upstream says of a pod.
#[derive(Serialize)]
pub(super) struct GpuReport {
    #[serde(skip)]
    vendor: &'static Vendor,
    upstream: String,
    /// Why the report rests on the cluster's objects alone, if it does.
    exporter_error: Option<String>,
    cards: Vec<HeldCard>,
    unplaced: Vec<UnplacedGrant>,
}

#[derive(Serialize)]
struct HeldCard {
    container: String,
    uuid: String,
    gpu: String,
    sharing: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    mig_profile: String,
    /// It is not known on a card that is in doubt.
    share: Option<f64>,
    evidence: &'static str,
    #[serde(skip)]
    evidence_in_words: &'static str,
    doubt: Option<Explanation>,
}

#[derive(Serialize)]
struct UnplacedGrant {
    container: String,
    resource: String,
    amount: f64,
    /// Whether it has not yet run for two minutes.
    is_new: bool,
    doubt: Explanation,
}

#[derive(Serialize, PartialEq)]
struct Explanation {
    reason: &'static str,
    cause: &'static str,
    remedy: &'static str,
}

impl Explanation {
    fn new(doubt: Doubt, vendor: &Vendor) -> Self {
        Self { reason: doubt.into(), cause: doubt.cause(), remedy: doubt.remedy(vendor) }
    }
}

impl GpuReport {
    /// A report for each ledger, or none if the pod has asked for no GPU.
    pub(super) async fn all(
        config: &Config,
        cluster: &Snapshot,
        node: &str,
        namespace: &str,
        pod: &str,
    ) -> Vec<Self> {
        let has_asked = cluster
            .index::<GpuPodIndex>()
            .is_some_and(|pods| pods.has(node, namespace, pod, cluster.index()));
        let mut reports = Vec::new();
        if !has_asked || node.is_empty() {
            return reports;
        }
        for upstream in &config.upstreams {
            let Some(ledger) = &upstream.recipe.ledger else { continue };
            let Some(vendor) = Vendor::of_exporter(upstream.recipe.join.kind) else { continue };
            let mut report = Self {
                vendor,
                upstream: upstream.name().to_owned(),
                exporter_error: None,
                cards: Vec::new(),
                unplaced: Vec::new(),
            };
            let is_its =
                |holder: &Holder| unescape(&holder.namespace) == namespace && unescape(&holder.pod) == pod;
            match scrape(config, upstream, cluster, node).await {
                Ok(summary) => report.add(summary.cards(), summary.unplaced(), is_its),
                Err(error) => {
                    report.exporter_error = Some(format!("{error:#}"));
                    report.add_unobserved(ledger, upstream, cluster, node, is_its);
                }
            }
            reports.push(report);
        }
        // In a mixed fleet, the exporters of the other vendors have nothing to say of the pod.
        let with_gpus = reports.iter().filter(|it| !(it.cards.is_empty() && it.unplaced.is_empty()));
        let kinds: Vec<&str> = with_gpus.map(|report| report.vendor.exporter.name).collect();
        reports.retain(|report| kinds.is_empty() || kinds.contains(&report.vendor.exporter.name));
        reports
    }

    fn add_unobserved(
        &mut self,
        ledger: &Ledger,
        upstream: &Upstream,
        cluster: &Snapshot,
        node: &str,
        is_its: impl Fn(&Holder) -> bool,
    ) {
        let mut joiner = Joiner::new(cluster, &upstream.recipe.policy, &upstream.recipe.join, Some(node));
        let statement = ledger.settle_unobserved(self.vendor, node, cluster, &mut joiner);
        self.add(statement.cards.iter(), statement.unplaced.iter(), is_its);
    }

    fn add<'a>(
        &mut self,
        cards: impl Iterator<Item = &'a Card>,
        unplaced: impl Iterator<Item = &'a Unplaced>,
        is_its: impl Fn(&Holder) -> bool,
    ) {
        for card in cards {
            for portion in &card.portions {
                let (Some(holder), Some(source)) = (&portion.holder, portion.source) else { continue };
                if !is_its(holder) {
                    continue;
                }
                self.cards.push(HeldCard {
                    container: unescape(&holder.container).into_owned(),
                    uuid: unescape(&card.uuid).into_owned(),
                    gpu: unescape(&card.gpu).into_owned(),
                    sharing: portion.sharing.into(),
                    mig_profile: unescape(&portion.mig_profile).into_owned(),
                    share: portion.doubt.is_none().then_some(portion.share),
                    evidence: source.into(),
                    evidence_in_words: source.description(),
                    doubt: portion.doubt.map(|doubt| Explanation::new(doubt, self.vendor)),
                });
            }
        }
        for unplaced in unplaced.filter(|unplaced| is_its(&unplaced.holder)) {
            self.unplaced.push(UnplacedGrant {
                container: unescape(&unplaced.holder.container).into_owned(),
                resource: unescape(&unplaced.resource).into_owned(),
                amount: unplaced.amount,
                is_new: unplaced.is_new,
                doubt: Explanation::new(unplaced.doubt, self.vendor),
            });
        }
    }
}

/// Scrapes the targets that may be on the node. One of them must show a card of it.
async fn scrape(
    config: &Config,
    upstream: &Upstream,
    cluster: &Snapshot,
    node: &str,
) -> anyhow::Result<Summary> {
    let mut endpoints = endpoints(upstream, cluster)?;
    endpoints.retain(|endpoint| endpoint.node.is_none_or(|own| own == node));
    let client = Client::new(upstream)?;
    let scrape =
        Scrape::new(cluster, [&upstream.recipe], Mode::Stream, config.limits.pipeline).without_rollups();
    let mut first_error = None;
    for batch in endpoints.chunks(64) {
        let mut fetched = Vec::new();
        for result in join_all(batch.iter().map(|it| fetch(config, upstream, &client, &scrape, it))).await {
            match result {
                Ok(target) => fetched.push(target),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        let summary = scrape.complete(fetched)?.summaries.remove(0);
        if summary.cards().any(|card| card.node == node) {
            return Ok(summary);
        }
    }
    Err(first_error.unwrap_or_else(|| anyhow::anyhow!("no target shows a card of node {node}")))
}

async fn fetch<'s>(
    config: &Config,
    upstream: &'s Upstream,
    client: &Client,
    scrape: &'s Scrape<'s>,
    endpoint: &'s Endpoint<'s>,
) -> anyhow::Result<Fetched<'s>> {
    let read = async {
        let body = client.fetch(endpoint.url.clone(), config.limits.body_bytes).await?;
        drive(scrape, upstream, endpoint.node, body, &mut Discard::default()).await
    };
    let ended = tokio::time::timeout(EXPORTER_TIMEOUT, read).await.unwrap_or_else(|late| Err(late.into()));
    Ok(Fetched::answered(&endpoint.name, ended.with_context(|| format!("cannot scrape {}", endpoint.name))?))
}

/// Only the ledger is wanted, and not the exporter's own series.
#[derive(Default)]
struct Discard(Vec<u8>);

impl Sink for Discard {
    type Error = anyhow::Error;

    fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }

    async fn flush(&mut self, _: &[BadLine]) -> anyhow::Result<()> {
        self.0.clear();
        Ok(())
    }
}

impl fmt::Display for GpuReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "GPUs in the ledger of {}:", self.upstream)?;
        if let Some(error) = &self.exporter_error {
            writeln!(
                f,
                "  This is from the cluster's objects alone, and the exporter may know more: {error}"
            )?;
        }
        if !self.cards.is_empty() {
            let row = |card: &HeldCard| {
                let share = card.share.map_or("unknown".to_owned(), |share| format!("{share:.3}"));
                let gpu = if card.gpu.is_empty() { "-" } else { &card.gpu };
                let sharing = format!("{} {}", card.sharing, card.mig_profile);
                [&card.container, gpu, &card.uuid, sharing.trim_end(), &share, card.evidence_in_words]
                    .map(str::to_owned)
            };
            table::write(
                f,
                ["CONTAINER", "GPU", "UUID", "SHARING", "SHARE", "EVIDENCE"],
                self.cards.iter().map(row),
            )?;
        } else if self.unplaced.is_empty() {
            writeln!(f, "  It holds none. An admin claim and a reservation pod never do.")?;
        }
        for UnplacedGrant { container, resource, amount, is_new, .. } in &self.unplaced {
            let lag = if *is_new {
                " Its pod came less than two minutes ago, so the exporter may only be late."
            } else {
                ""
            };
            writeln!(f, "  Container {container} has {amount} of {resource} on no known card.{lag}")?;
        }

        let of_cards = self.cards.iter().filter_map(|card| card.doubt.as_ref());
        let mut shown = Vec::new();
        for doubt in of_cards.chain(self.unplaced.iter().map(|unplaced| &unplaced.doubt)) {
            if !shown.contains(&doubt) {
                writeln!(f, "\n  Why: {}\n  To mend it: {}", doubt.cause, doubt.remedy)?;
                shown.push(doubt);
            }
        }
        Ok(())
    }
}
