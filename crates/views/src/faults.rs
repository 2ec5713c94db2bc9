//! The faults of nodes: as the rules judge them, or else as the cards report them.

use std::collections::BTreeMap;

use labelgraft_figures::definitions::{CARD_KEY, NODE_KEY};
use labelgraft_figures::facts::{
    ECC_ERRORS, FATAL_XID, Fact, LAST_XID, MEMORY_FAULT, NODE_FAULT, NODE_FAULTY, REMAP_FAILED,
};
use labelgraft_figures::{Answers, Labels, State};

use crate::page::{Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, text};
use crate::unit::Unit;

pub(crate) const FACTS: &[Fact] =
    &[NODE_FAULTY, NODE_FAULT, FATAL_XID, MEMORY_FAULT, LAST_XID, ECC_ERRORS, REMAP_FAILED];

pub(crate) const NO_RULES: &str = "This needs Prometheus with labelgraft's recording rules.";

/// The faults of the nodes that pass the filters.
pub(crate) struct Faults {
    /// Whether the rules have judged them. Otherwise they are cards' readings, which may be old.
    pub are_judged: bool,
    /// Whether there is any verdict or reading, so that no fault means none.
    has_input: bool,
    pub by_node: BTreeMap<Labels, Vec<String>>,
    /// Each card's faults, as the rules judge them.
    judged: BTreeMap<Labels, Vec<String>>,
    /// The errors that each card reports.
    reported: BTreeMap<Labels, Vec<String>>,
}

/// A fault's `reason`, in words.
pub(crate) fn describe(reason: &str) -> &str {
    match reason {
        "xid" => "fatal XID",
        "ecc" => "uncorrectable memory error",
        "row_remap" => "memory row remapped",
        "row_remap_failure" => "row remap failed",
        "row_remap_pending" => "row remap waits for a reset",
        "gpu_missing" => "GPU missing",
        "not_ready" => "node not ready",
        other => other,
    }
}

fn by_card(faults: Vec<(&Labels, String)>) -> BTreeMap<Labels, Vec<String>> {
    let mut cards = BTreeMap::<_, Vec<_>>::new();
    for (card, fault) in faults {
        cards.entry(card.only(CARD_KEY)).or_default().push(fault);
    }
    cards
}

impl Faults {
    pub(crate) fn of(request: &Request, answers: &Answers) -> Self {
        let facts = &answers.facts;
        let are_judged = facts.has_any(&[NODE_FAULTY]);
        let mut judged = Vec::new();
        for (card, _) in facts.all(FATAL_XID) {
            judged.push((card, format!("{} {}", describe("xid"), card.get("xid"))));
        }
        for (card, _) in facts.all(MEMORY_FAULT) {
            judged.push((card, describe(card.get("reason")).to_owned()));
        }
        let errors = |fact| facts.all(fact).filter(|&(_, value)| value > 0.0);
        let mut reported = Vec::new();
        reported.extend(errors(LAST_XID).map(|(card, code)| (card, format!("last XID {code}"))));
        reported.extend(errors(ECC_ERRORS).map(|(card, count)| (card, format!("{count} ECC errors"))));
        reported.extend(errors(REMAP_FAILED).map(|(card, _)| (card, "row remap failed".to_owned())));

        let mut by_node = BTreeMap::<_, Vec<_>>::new();
        let on_cards = if are_judged { &judged } else { &reported };
        for (card, fault) in on_cards {
            by_node.entry(card.only(NODE_KEY)).or_default().push(format!("GPU {}: {fault}", card.get("gpu")));
        }
        for (node, _) in facts.all(NODE_FAULT) {
            let fault = describe(node.get("reason"));
            let known = by_node.entry(node.only(NODE_KEY)).or_default();
            if !known.iter().any(|of_card| of_card.contains(fault)) {
                known.push(fault.to_owned());
            }
        }
        // A node that is down has no rows, so its own labels may pass the filters too.
        let shown = answers.now(&request.selection).by(NODE_KEY);
        by_node.retain(|node, _| shown.contains_key(node) || request.selection.keeps(node, State::Unknown));
        let has_input = facts.has_any(FACTS);
        Self { are_judged, has_input, by_node, judged: by_card(judged), reported: by_card(reported) }
    }

    /// Whether the rules find a card faulty.
    pub(crate) fn is_faulty(&self, card: &Labels) -> bool {
        self.judged.contains_key(card)
    }

    /// A card's faults, or else the errors that it reports.
    pub(crate) fn of_card(&self, card: &Labels) -> &[String] {
        self.judged.get(card).or(self.reported.get(card)).map_or(&[], Vec::as_slice)
    }

    /// The class that colours a fault.
    pub(crate) fn colour(&self) -> &'static str {
        if self.are_judged { "fault" } else { "idle" }
    }

    pub(crate) fn tile(&self) -> Tile {
        let count = self.are_judged.then_some(self.by_node.len() as f64);
        let remark = if self.are_judged { "now" } else { "needs the rules" };
        Tile::new("faulty_nodes", "Faulty nodes", Unit::Number, count).remark(remark).warn("fault")
    }

    pub(crate) fn panel(&self, request: &Request) -> Panel {
        let when_empty = if self.are_judged { "No node is faulty." } else { "No card reports an error." };
        let mut table =
            Table::new(&[text("cluster", ""), text("node", "Node"), text("fault", "Fault")], when_empty);
        for (node, faults) in &self.by_node {
            for fault in faults {
                let name = Cell::link(node.get("node"), request.link(View::Nodes, node));
                table.push(vec![node.get("cluster").into(), name, Cell::badge(fault, self.colour())]);
            }
        }
        let remark = if self.are_judged {
            "As the recording rules judge them."
        } else {
            "Errors that cards report, which may be old. Telling which are faults needs the recording rules."
        };
        let table = if self.has_input { Ok(table) } else { Err(NO_RULES.to_owned()) };
        Panel::table("faults", "Faults now", table).remark(remark)
    }
}
