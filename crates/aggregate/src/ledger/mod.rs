//! The GPU ledger: who holds each card, in numbers that are safe to sum.
//!
//! dcgm-exporter's own series are not. Under MIG it repeats the board's power on each instance, under
//! time-slicing it copies the whole card's value to each sharer, and under Volcano vGPU or HAMi it names
//! no one. The ledger gathers a scrape's readings by card, decides who holds what, and splits each
//! card's share, activity and power among its rows.

mod access;
mod card;
mod holders;
mod readings;
mod split;
mod vgpu;

use std::collections::BTreeMap;

use labelgraft_enrich::{Joiner, List, Reads, Scheduler, Snapshot, Source, Subject, Text};
use strum::VariantArray;

pub use self::access::Suspect;
pub use self::card::{Card, Holder, Row, Sharing};
pub(crate) use self::card::{Entry, FAMILIES};
pub(crate) use self::readings::Readings;
use self::vgpu::Allocations;
use crate::Tally;

const REPLICAS_LABEL: &str = "nvidia.com/gpu.replicas";
const STRATEGY_LABEL: &str = "nvidia.com/gpu.sharing-strategy";

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// By the exporter's `modelName`.
    pub models: BTreeMap<String, Model>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Model {
    pub mig_slices: Option<u32>,
    pub idle_watts: Option<f64>,
}

/// Why something that the cluster or the exporter said was not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Ignored {
    /// A pod's record cannot be read, or has numbers that no card has.
    MalformedRecord,
    /// A record gives neither memory nor cores.
    EmptyRecord,
    /// A record is left over when each container with a GPU limit has one.
    NoGpuLimit,
    /// A record names more devices than its container's limit.
    OverLimit,
    /// A record names a card that its pod's node has not registered.
    UnknownCard,
    /// A record names a card that the exporter gives to another pod.
    HeldByOther,
    MalformedRegistration,
    /// A MIG profile does not say how many slices it has. The instance counts as one.
    MalformedProfile,
}

impl Ledger {
    pub(crate) fn add_reads(reads: &mut Reads) {
        reads.gpu_use = true;
        for key in [REPLICAS_LABEL, STRATEGY_LABEL] {
            reads.add_source(&Source::Key(List::NodeLabels, key.into()));
        }
        for scheduler in Scheduler::VARIANTS {
            reads.add_source(&Source::Key(List::NodeAnnotations, scheduler.registration_key().into()));
        }
    }

    pub(crate) fn settle(
        &self,
        readings: &Readings,
        snapshot: &Snapshot,
        joiner: &mut Joiner<'_>,
        tally: &mut Tally,
    ) -> (Vec<Card>, Vec<Suspect>) {
        let mut nodes = BTreeMap::new();
        let mut cards = Vec::with_capacity(readings.cards.len());
        for (uuid, readings) in &readings.cards {
            let mut card = Card::new(uuid, readings);
            let holders = readings.holders().map(|holder| card.subject(Some(holder)));
            let node_name =
                [card.subject(None)].into_iter().chain(holders).find_map(|subject: Subject<'_>| {
                    Some(joiner.join(&subject).objects().node_name.into())
                        .filter(|name: &Text| !name.is_empty())
                });
            card.node = node_name.unwrap_or_default();

            let allocations = nodes
                .entry(card.node.clone())
                .or_insert_with(|| Allocations::on(&card.node, snapshot, tally));
            let model = self.models.get(&*card.model).copied().unwrap_or_default();
            let holding =
                holders::decide(readings, snapshot.node(&card.node), allocations.of(uuid), model, tally);
            card.sharing = holding.sharing;
            card.rows = split::rows(&holding, readings.power, model.idle_watts);
            cards.push(card);
        }
        let suspects = nodes.keys().flat_map(|node| access::suspects(node, snapshot, readings)).collect();
        (cards, suspects)
    }
}
