//! The faults of nodes: as the rules judge them, or else as the cards report them.

use std::collections::BTreeMap;

use labelgraft_figures::definitions::{CARD_KEY, NODE_KEY};
use labelgraft_figures::facts::{
    ECC_ERRORS, FATAL_XID, FAULT_HIT, Fact, LAST_XID, MEMORY_FAULT, NODE_FAULT, NODE_FAULTY, REMAP_FAILED,
    UNHEALTHY,
};
use labelgraft_figures::{Answers, Labels, State};

use crate::page::{Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, text};
use crate::unit::Unit;

/// What is needed beside [`Usability::FACTS`](labelgraft_figures::Usability::FACTS).
pub(crate) const FACTS: &[Fact] = &[LAST_XID, FAULT_HIT];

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
    /// The latest job that each fault hit, by the node and the fault as [`Self::by_node`] words it.
    hits: BTreeMap<(Labels, String), Labels>,
}

/// A fault's `reason`, in words.
fn describe(reason: &str) -> &str {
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

/// The fault that a series names by its `reason` and `xid`.
pub(crate) fn in_words(labels: &Labels) -> String {
    format!("{} {}", describe(labels.get("reason")), labels.get("xid")).trim_end().to_owned()
}

fn hits(answers: &Answers) -> BTreeMap<(Labels, String), Labels> {
    let in_period = answers.past.faults.iter().flat_map(|faults| faults.hits.all(FAULT_HIT));
    let mut hits = Vec::from_iter(in_period.chain(answers.facts.all(FAULT_HIT)));
    hits.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let keys = |hit: &Labels| {
        let faults = [format!("GPU {}: {}", hit.get("gpu"), in_words(hit)), in_words(hit)];
        faults.map(|fault| ((hit.only(NODE_KEY), fault), hit.clone()))
    };
    hits.into_iter().flat_map(|(hit, _)| keys(hit)).collect()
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
        // This is the exporter's own verdict, and of the present.
        for faults in [&mut judged, &mut reported] {
            faults.extend(errors(UNHEALTHY).map(|(card, _)| (card, describe("unhealthy").to_owned())));
        }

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
        let has_input = facts.has_any(&[
            NODE_FAULTY,
            NODE_FAULT,
            FATAL_XID,
            MEMORY_FAULT,
            LAST_XID,
            ECC_ERRORS,
            REMAP_FAILED,
        ]);
        Self {
            are_judged,
            has_input,
            by_node,
            judged: by_card(judged),
            reported: by_card(reported),
            hits: hits(answers),
        }
    }

    /// Whether the rules find a card faulty.
    pub(crate) fn is_faulty(&self, card: &Labels) -> bool {
        self.judged.contains_key(card)
    }

    /// A card's faults, or else the errors that it reports.
    pub(crate) fn of_card(&self, card: &Labels) -> &[String] {
        self.judged.get(card).or(self.reported.get(card)).map_or(&[], Vec::as_slice)
    }

    /// A link to the job that a node's fault hit, if it is known to have hit one.
    pub(crate) fn job_hit(&self, node: &Labels, fault: &str, request: &Request) -> Cell {
        let hit = self.hits.get(&(node.only(NODE_KEY), fault.to_owned()));
        hit.map(|hit| Cell::link(hit.get("workload"), request.unfiltered_job_link(hit))).unwrap_or_default()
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
        let mut table = Table::new(
            &[text("cluster", ""), text("node", "Node"), text("fault", "Fault"), text("workload", "It hit")],
            when_empty,
        );
        for (node, faults) in &self.by_node {
            for fault in faults {
                let name = Cell::link(node.get("node"), request.link(View::Nodes, node));
                table.push(vec![
                    node.get("cluster").into(),
                    name,
                    Cell::badge(fault, self.colour()),
                    self.job_hit(node, fault, request),
                ]);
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
