//! Puts a case through the pipeline, and reads the ledger from what it serves.

use std::error::Error;

use labelgraft_aggregate::{Fetched, Limits, Mode, Recipe, Scrape};
use labelgraft_exposition::Format;
use labelgraft_inventory::{Inventory, Manifests, Scope};
use labelgraft_ledger::Ledger;
use labelgraft_ledger::vendors::{AMD, NVIDIA};
use labelgraft_tests::{Metrics, Sample};
use serde_json::json;

use crate::amd_exporter::card_name;
use crate::case::Case;

/// A row of `labelgraft_gpu_share`.
#[derive(Debug)]
pub(crate) struct ServedShare {
    pub card: usize,
    /// `namespace/pod/container`, or `None` on the empty row.
    pub holder: Option<String>,
    pub sharing: String,
    pub mig_profile: String,
    pub share: f64,
}

impl ServedShare {
    pub(crate) fn is_unknown(&self) -> bool {
        self.sharing == "unknown"
    }
}

/// A series of `labelgraft_gpu_unplaced`.
#[derive(Debug)]
pub(crate) struct Unplaced {
    /// `namespace/pod/container`
    pub holder: String,
    pub resource: String,
    pub amount: f64,
}

/// What the ledger says of a case.
pub(crate) struct Answer {
    pub rows: Vec<ServedShare>,
    pub unplaced: Vec<Unplaced>,
}

impl Answer {
    pub(crate) fn of(case: &Case) -> Self {
        let served = serve(case).unwrap_or_else(|error| panic!("{error}\n{case}"));
        let metrics = Metrics::parse(&served);

        let row = |sample: &Sample| ServedShare {
            card: (0..case.node.cards)
                .find(|&card| card_name(&case.node, card) == sample.label("UUID"))
                .unwrap_or_else(|| panic!("{sample:?} is of no card\n{case}")),
            holder: (!sample.label("pod").is_empty()).then(|| path(sample)),
            sharing: sample.label("sharing").into(),
            mig_profile: sample.label("mig_profile").into(),
            share: sample.value,
        };
        let unplaced = |sample: &Sample| Unplaced {
            holder: path(sample),
            resource: sample.label("resource").into(),
            amount: sample.value,
        };
        Self {
            rows: metrics.select("labelgraft_gpu_share", &[]).into_iter().map(row).collect(),
            unplaced: metrics.select("labelgraft_gpu_unplaced", &[]).into_iter().map(unplaced).collect(),
        }
    }

    pub(crate) fn rows_of(&self, holder: &str) -> impl Iterator<Item = &ServedShare> {
        self.rows.iter().filter(move |row| row.holder.as_deref() == Some(holder))
    }

    pub(crate) fn is_unplaced(&self, holder: &str) -> bool {
        self.unplaced.iter().any(|unplaced| unplaced.holder == holder)
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "The ledger:")?;
        for ServedShare { card, holder, sharing, mig_profile, share } in &self.rows {
            writeln!(
                out,
                "  card {card}: {share:.3} {sharing} {mig_profile} {}",
                holder.as_deref().unwrap_or("-")
            )?;
        }
        for Unplaced { holder, resource, amount } in &self.unplaced {
            writeln!(out, "  unplaced: {amount} {resource} {holder}")?;
        }
        Ok(())
    }
}

/// What a proxy with the default settings serves, where it does not know the exporter's node beforehand.
fn serve(case: &Case) -> Result<String, Box<dyn Error>> {
    let kind = if case.node.kind.is_amd() { AMD.exporter } else { NVIDIA.exporter };
    let recipe = Recipe { ledger: Some(Ledger::default()), ..Recipe::new(kind.name, kind) };
    let mut scope = Scope::default();
    recipe.add_reads(&mut scope.reads);
    if case.sources.watches_claims {
        scope.reads.claims = true;
    }
    let mut manifests = Manifests::default();
    manifests.add(&json!({"apiVersion": "v1", "kind": "List", "items": case.objects}).to_string())?;
    let cluster = Inventory::fixed(manifests, scope).snapshot()?;

    let scrape = Scrape::new(&cluster, [&recipe], Mode::Stream, Limits::default());
    let mut served = Vec::new();
    let mut pass = scrape.open(&recipe, None, Format::Text);
    pass.feed(case.body.as_bytes(), &mut served)?;
    let ended = pass.close(&mut served)?;
    for piece in scrape.complete(vec![Fetched::answered("", ended)])?.pieces {
        served.extend_from_slice(&piece);
    }
    Ok(String::from_utf8(served)?)
}

fn path(sample: &Sample) -> String {
    ["namespace", "pod", "container"].map(|name| sample.label(name)).join("/")
}
