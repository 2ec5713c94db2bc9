//! Takes each card of a scrape through the ledger's steps.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use labelgraft_enrich::{Joiner, LeftOut, Reads, Snapshot, Subject, Text};

use crate::allocation::allocate;
use crate::devices::Devices;
use crate::fields::Quantity;
use crate::ignored::IgnoredCounts;
use crate::node_view::NodeView;
use crate::observations::ObservedCard;
use crate::profile_names::ProfileNames;
use crate::reconcile::Holdings;
use crate::vendors::Vendor;
use crate::{
    Card, Ignored, Observations, Suspect, Unplaced, board, card_nodes, detail, models, partitions,
    passed_cards, replicas, resources, sources, split, suspects,
};

/// The length of `GPU-` and a UUID.
const UUID_BYTES: usize = 40;

/// One upstream's ledger, with its settings.
#[derive(Clone, Debug)]
pub struct Ledger {
    /// The settings for each model of card, by the exporter's `modelName`.
    pub models: BTreeMap<String, Model>,
    /// The namespaces whose pods hold cards for other pods, and never for themselves.
    pub reservation_namespaces: Vec<String>,
}

impl Default for Ledger {
    fn default() -> Self {
        let of_kai_and_run_ai = ["kai-resource-reservation", "runai-reservation"];
        Self { models: BTreeMap::new(), reservation_namespaces: of_kai_and_run_ai.map(str::to_owned).into() }
    }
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
    /// The cards in the exporter's order, and then those that virtual machines have.
    pub cards: Vec<Card>,
    /// The containers on the cards' nodes that can reach GPUs which they were not given.
    pub suspects: Vec<Suspect>,
    /// What the containers on the cards' nodes were granted, and no row shows.
    pub unplaced: Vec<Unplaced>,
    /// The pods whose entries in those two lists are past their namespace's limits.
    pub left_out: LeftOut,
    ignored: IgnoredCounts,
}

impl Ledger {
    /// Adds all that a ledger reads of the cluster.
    pub fn add_reads(reads: &mut Reads) {
        reads.ledger = true;
        resources::add_built_in_resources(reads);
        models::add_reads(reads);
        replicas::add_reads(reads);
        sources::add_reads(reads);
    }

    /// Decides who holds each card that was observed. `joiner` is the one that joined the exporter's samples.
    pub fn settle(
        &self,
        observations: Observations,
        cluster: &Snapshot,
        joiner: &mut Joiner<'_>,
    ) -> Statement {
        let vendor = observations.vendor;
        let mut observed = observations.into_cards();
        let mut nodes = BTreeMap::<Text, Vec<usize>>::new();
        for (index, node) in card_nodes::find(&observed, cluster, joiner).into_iter().enumerate() {
            nodes.entry(node).or_default().push(index);
        }
        // An exporter that has lost all of its cards leaves every container of its node unplaced.
        if nodes.is_empty() {
            nodes.insert(joiner.join(&Subject::default()).objects().node_name.into(), Vec::new());
        }
        for (node, indexes) in &nodes {
            for &index in indexes {
                models::complete(&mut observed[index].readings, vendor, node, cluster);
            }
        }
        for (node, indexes) in nodes.iter_mut().filter(|(node, _)| !node.is_empty()) {
            passed_cards::add(vendor, node, cluster, &mut observed, indexes);
        }

        let cards = observed.iter().map(|(uuid, observed)| Card::new(uuid, &observed.readings));
        let mut statement = Statement { cards: cards.collect(), ..Statement::default() };
        for (node, indexes) in nodes {
            indexes.iter().for_each(|&index| statement.cards[index].node.clone_from(&node));
            let devices = Devices::new(indexes.iter().filter_map(|&index| observed.get_index(index)));
            self.settle_node(
                &NodeView::new(vendor, &node, cluster, devices),
                &indexes,
                joiner,
                &mut statement,
            );
        }
        statement
    }

    /// What the cluster alone says of a node's cards, for when its exporter cannot be asked. Only the cards
    /// that the cluster names by their UUIDs are there, and none has readings.
    pub fn settle_unobserved(
        &self,
        vendor: &'static Vendor,
        node: &str,
        cluster: &Snapshot,
        joiner: &mut Joiner<'_>,
    ) -> Statement {
        let blind = NodeView::new(vendor, node, cluster, Devices::new([]));
        sources::evidence(&blind, &self.reservation_namespaces, joiner, &mut IgnoredCounts::default());
        let mut uuids = blind.devices.into_missed();
        uuids.retain(|uuid| uuid.len() == UUID_BYTES);

        let unobserved = ObservedCard::default();
        let card = |uuid| {
            let mut card = Card::new(uuid, &unobserved.readings);
            card.node = node.into();
            card
        };
        let mut statement = Statement { cards: uuids.iter().map(card).collect(), ..Statement::default() };
        let mut view =
            NodeView::new(vendor, node, cluster, Devices::new(uuids.iter().map(|uuid| (uuid, &unobserved))));
        // The capacity says nothing of replicas when most cards are not seen.
        view.shows_all_cards = false;
        self.settle_node(&view, &Vec::from_iter(0..uuids.len()), joiner, &mut statement);
        statement
    }

    /// Gives portions to the node's cards, which are at `indexes` in the statement.
    fn settle_node(
        &self,
        view: &NodeView<'_>,
        indexes: &[usize],
        joiner: &mut Joiner<'_>,
        statement: &mut Statement,
    ) {
        let Statement { cards, suspects, unplaced, left_out, ignored } = statement;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
        let evidence = sources::evidence(view, &self.reservation_namespaces, joiner, ignored);
        let holdings = Holdings::reconcile(view, &evidence, now, ignored);
        let profile_names = ProfileNames::of(view);
        for (place, &index) in indexes.iter().enumerate() {
            let card = &mut cards[index];
            let readings = view.devices.readings(place);
            let model = self.models.get(&*card.model).copied().unwrap_or_default();
            let slices = model.mig_slices;
            let partitioning = view.vendor.partitioning.as_ref();
            let allocation = partitioning
                .and_then(|it| partitions::allocate(it, place, readings, &holdings, slices))
                .unwrap_or_else(|| allocate(place, readings, &holdings, slices, ignored));
            card.sharing = allocation.sharing;
            let watts = readings.whole.value(Quantity::Power);
            card.portions = split::portions(&allocation, &profile_names, watts, model.idle_watts);
            card.board = board::values(readings);
        }
        unplaced.extend(detail::limit_unplaced(holdings.unplaced, left_out));
        suspects.extend(detail::limit_suspects(&suspects::on_node(view, cards), left_out));
    }
}

impl Statement {
    /// How many things were not believed, for each reason that came up.
    pub fn ignored(&self) -> impl Iterator<Item = (Ignored, u64)> {
        self.ignored.iter()
    }
}
