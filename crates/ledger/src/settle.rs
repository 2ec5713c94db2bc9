//! Takes each card of a scrape through the ledger's steps.

use std::collections::BTreeMap;

use labelgraft_enrich::{Joiner, Reads, Snapshot, Text};

use crate::ignored::IgnoredCounts;
use crate::reconcile::reconcile;
use crate::sources::exporter::NamedContainers;
use crate::sources::{self, NodeSources};
use crate::{Card, Ignored, Observations, Suspect, split, suspects};

/// The settings of one upstream's ledger.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// The settings for each model of card, by the exporter's `modelName`.
    pub models: BTreeMap<String, Model>,
}

/// What a config says of one model of card.
#[derive(Clone, Copy, Debug, Default)]
pub struct Model {
    /// The compute slices of a whole card, in place of the built-in number.
    pub mig_slices: Option<u32>,
    /// What an idle card draws. That much is split by share, and the rest by activity.
    pub idle_watts: Option<f64>,
}

/// The ledger of one exporter's cards, at one scrape.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    cards: Vec<Card>,
    suspects: Vec<Suspect>,
    ignored: IgnoredCounts,
}

impl Ledger {
    /// Adds all that a ledger reads of the cluster.
    pub fn add_reads(reads: &mut Reads) {
        reads.gpu_use = true;
        sources::add_reads(reads);
    }

    /// Decides who holds each card that was observed. `joiner` is the one that joined the exporter's samples.
    pub fn settle(
        &self,
        observations: Observations,
        cluster: &Snapshot,
        joiner: &mut Joiner<'_>,
    ) -> Statement {
        let mut statement = Statement::default();
        let ignored = &mut statement.ignored;
        let mut nodes = BTreeMap::new();
        for (uuid, observed) in &observations.into_cards() {
            let readings = &observed.readings;
            let mut card = Card::new(uuid, readings);
            card.node = find_node(&card, &observed.named, joiner);
            let model = self.models.get(&*card.model).copied().unwrap_or_default();

            let sources = nodes
                .entry(card.node.clone())
                .or_insert_with(|| NodeSources::read(&card.node, cluster, ignored));
            let evidence = sources.evidence(uuid, &observed.named);
            let allocation = reconcile(readings, &evidence, model.mig_slices, ignored);
            card.sharing = allocation.sharing;
            card.rows = split::rows(&allocation, readings.watts, model.idle_watts);
            statement.cards.push(card);
        }
        for node in nodes.keys().filter(|node| !node.is_empty()) {
            statement.suspects.extend(suspects::on_node(node, cluster, &statement.cards));
        }
        statement
    }
}

/// The exporter's node, else that of the first pod that it names on the card. Empty if neither is known.
fn find_node(card: &Card, named: &NamedContainers, joiner: &mut Joiner<'_>) -> Text {
    for holder in [None].into_iter().chain(named.holders().map(Some)) {
        let node = joiner.join(&card.subject(holder)).objects().node_name;
        if !node.is_empty() {
            return node.into();
        }
    }
    Text::default()
}

impl Statement {
    /// The cards, in the exporter's order.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// Keeps only the cards for which `keep` is true. It sees each one once, in order.
    pub fn retain_cards(&mut self, keep: impl FnMut(&Card) -> bool) {
        self.cards.retain(keep);
    }

    /// The containers on the cards' nodes that can reach GPUs which they were not given.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }

    /// How many things were not believed, for each reason that came up.
    pub fn ignored(&self) -> impl Iterator<Item = (Ignored, u64)> {
        self.ignored.iter()
    }
}
