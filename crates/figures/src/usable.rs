//! Which free GPUs no pod could have now, and why.

use std::collections::{BTreeMap, BTreeSet};

use crate::definitions::{CARD_KEY, NODE_KEY};
use crate::facts::{
    ECC_ERRORS, FATAL_XID, Fact, Facts, MEMORY_FAULT, NODE_CLOSED, NODE_FAULT, NODE_FAULTY, REMAP_FAILED,
    REMAP_PENDING, UNHEALTHY,
};
use crate::group::is_at_work;
use crate::{Breakdown, Labels, Row, State};

/// Why a free GPU is unusable. Where several hold, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[expect(missing_docs, reason = "their words say it")]
pub enum Unusable {
    #[strum(to_string = "faulty")]
    Faulty,
    #[strum(to_string = "node not ready")]
    NotReady,
    #[strum(to_string = "node cordoned")]
    Cordoned,
    #[strum(to_string = "busy with no holder")]
    Busy,
    #[strum(to_string = "in no MIG instance")]
    MigRemainder,
}

/// What keeps pods from the cards and nodes of a fleet.
#[derive(Debug, Default)]
pub struct Usability {
    faulty_cards: BTreeSet<Labels>,
    closed_nodes: BTreeMap<Labels, Unusable>,
    /// An older proxy names no profile, and its remainders cannot be told from its free instances.
    knows_profiles: bool,
}

impl Usability {
    /// The facts that it is made of.
    pub const FACTS: &'static [Fact] = &[
        NODE_FAULTY,
        NODE_FAULT,
        FATAL_XID,
        MEMORY_FAULT,
        ECC_ERRORS,
        REMAP_FAILED,
        REMAP_PENDING,
        UNHEALTHY,
        NODE_CLOSED,
    ];

    /// A card is faulty as the rules judge it, or without them if it reports an error of its memory.
    pub fn new(facts: &Facts, present: &Breakdown) -> Self {
        let faults: &[Fact] = if facts.has_any(&[NODE_FAULTY]) {
            &[FATAL_XID, MEMORY_FAULT, UNHEALTHY]
        } else {
            &[ECC_ERRORS, REMAP_FAILED, REMAP_PENDING, UNHEALTHY]
        };
        let faulty = faults.iter().flat_map(|&fault| facts.all(fault)).filter(|&(_, value)| value > 0.0);
        let mut closed_nodes = BTreeMap::new();
        for (node, _) in facts.all(NODE_CLOSED).chain(facts.all(NODE_FAULT)) {
            match node.get("reason") {
                "not_ready" => drop(closed_nodes.insert(node.only(NODE_KEY), Unusable::NotReady)),
                "cordoned" => drop(closed_nodes.entry(node.only(NODE_KEY)).or_insert(Unusable::Cordoned)),
                _ => {}
            }
        }
        Self {
            faulty_cards: faulty.map(|(card, _)| card.only(CARD_KEY)).collect(),
            closed_nodes,
            knows_profiles: present.rows.iter().any(|row| !row.labels.get("mig_profile").is_empty()),
        }
    }

    /// Why no pod could have a row's card, even if it were free.
    pub fn of_card(&self, row: &Labels) -> Option<Unusable> {
        let is_faulty = !self.faulty_cards.is_empty() && self.faulty_cards.contains(&row.only(CARD_KEY));
        if is_faulty { Some(Unusable::Faulty) } else { self.of_node(row) }
    }

    /// Why a node takes no pods.
    pub fn of_node(&self, labels: &Labels) -> Option<Unusable> {
        self.closed_nodes.get(&labels.only(NODE_KEY)).copied()
    }

    /// Why a ledger row is unusable, if it is free.
    pub fn of_row(&self, row: &Row) -> Option<Unusable> {
        if row.state != State::Free {
            return None;
        }
        let is_remainder = self.knows_profiles
            && row.labels.get("sharing") == "mig"
            && row.labels.get("mig_profile").is_empty();
        let of_part =
            is_at_work(row).then_some(Unusable::Busy).or(is_remainder.then_some(Unusable::MigRemainder));
        self.of_card(&row.labels).or(of_part)
    }

    /// Gives each free row its unusable GPUs. The rows must be those of the ledger, and no sums of them.
    pub fn mark(&self, present: &mut Breakdown) {
        for row in present.rows.iter_mut().filter(|row| row.state == State::Free) {
            let is_usable = self.of_row(row).is_none();
            row.figures.set_usable(is_usable);
        }
    }
}
