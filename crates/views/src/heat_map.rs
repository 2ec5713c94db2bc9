//! Each node's cards, coloured by what they do and named by who holds them.

use std::collections::BTreeSet;

use askama::Template;
use labelgraft_figures::definitions::{CARD_KEY, NODE_KEY};
use labelgraft_figures::{Answers, CardCondition, Group, Labels, State, Unusable, Workloads};
use strum::IntoEnumIterator;

use crate::faults::Faults;
use crate::page::Body;
use crate::request::{Request, View};
use crate::table::{Cell, Table, figure, text};
use crate::unit::Unit;
use crate::workloads::owner_cell;

/// With more nodes than this, a card is a small square that names its holders in a tooltip.
const MAX_NODES_IN_DETAIL: usize = 24;

#[derive(Template)]
#[template(path = "heat_map.html")]
struct HeatMap {
    nodes: Vec<Node>,
    fault_colour: &'static str,
}

struct Node {
    name: String,
    link: String,
    models: String,
    teams: String,
    faults: Vec<String>,
    cards: Vec<Card>,
}

struct Card {
    gpu: String,
    /// The class that colours it.
    colour: &'static str,
    /// Its state, where its holders do not say all.
    remark: &'static str,
    /// Each with the job that it hit.
    faults: Vec<(String, Cell)>,
    /// Why a pod could not have its free part, unless its faults or its remark say so.
    unusable: &'static str,
    activity: Option<f64>,
    readings: String,
    holders: Vec<Holder>,
    /// Whether none of its rows passes the filters.
    is_dimmed: bool,
}

struct Holder {
    workload: Cell,
    team: Cell,
    user: Cell,
    /// Whether its part is idle, on a card that is not idle as a whole.
    is_idle: bool,
    /// Its part of the card, unless that is all of it.
    share: Option<f64>,
}

impl HeatMap {
    fn is_detailed(&self) -> bool {
        self.nodes.len() <= MAX_NODES_IN_DETAIL
    }
}

/// A card's condition, as this map and the status page's name it.
pub fn in_words(condition: CardCondition) -> &'static str {
    match condition {
        CardCondition::Busy => "busy",
        CardCondition::Idle => "idle",
        CardCondition::Unmeasured => "no reading",
        CardCondition::BusyWithNoHolder => "busy with no holder",
        CardCondition::Unknown => "holders not known",
        CardCondition::Free => "free",
    }
}

impl Card {
    fn new(name: &Labels, group: &Group<'_>, faults: &Faults, answers: &Answers, request: &Request) -> Self {
        let condition = group.card_condition();
        let colour = match condition {
            _ if faults.is_faulty(name) => "fault",
            CardCondition::Busy => "busy",
            CardCondition::Idle => "idle",
            CardCondition::Unmeasured => "unmeasured",
            CardCondition::BusyWithNoHolder => "fault",
            CardCondition::Unknown => "unknown",
            CardCondition::Free => "free",
        };
        let remark = match condition {
            CardCondition::Busy => "",
            // A faulty card is not on offer.
            CardCondition::Free if faults.is_faulty(name) => "no holder",
            other => in_words(other),
        };
        let holders = group.held().by(Workloads::LABELS).into_iter().map(|(labels, group)| Holder {
            workload: Cell::link(labels.get("workload"), request.unfiltered_job_link(&labels)),
            team: owner_cell(&labels, "team", request),
            user: owner_cell(&labels, "user", request),
            is_idle: condition != CardCondition::Idle && group.total().idle_gpus() > Some(0.0),
            share: group.total().gpus().filter(|&share| share < 0.999),
        });
        let readings =
            [(Unit::Watts, group.total().watts()), (Unit::Celsius, group.total().highest_celsius())];
        let readings =
            readings.iter().filter(|(_, value)| value.is_some()).map(|(unit, value)| unit.write(*value));
        let gpu = joined(group.values("gpu"));
        let node = group.rows().next().map(|row| row.labels.only(NODE_KEY)).unwrap_or_default();
        let with_hit =
            |fault: &String| (fault.clone(), faults.job_hit(&node, &format!("GPU {gpu}: {fault}"), request));
        let unusable = group.rows().filter_map(|row| answers.usability.of_row(row)).min();
        Self {
            faults: faults.of_card(name).iter().map(with_hit).collect(),
            unusable: unusable
                .filter(|why| ![Unusable::Faulty, Unusable::Busy].contains(why))
                .map_or("", Into::into),
            gpu,
            colour,
            remark,
            activity: group.card_activity(),
            readings: Vec::from_iter(readings).join(" · "),
            holders: holders.collect(),
            is_dimmed: !group.rows().any(|row| request.selection.keeps_now(row)),
        }
    }

    /// The classes that draw it.
    fn classes(&self) -> String {
        let marks = [
            ("dimmed", self.is_dimmed),
            ("partly-idle", self.holders.iter().any(|holder| holder.is_idle)),
            ("unusable", self.colour == "free" && !self.unusable.is_empty()),
        ];
        Vec::from_iter(
            [self.colour].into_iter().chain(marks.into_iter().filter(|mark| mark.1).map(|mark| mark.0)),
        )
        .join(" ")
    }

    fn percent(&self) -> u8 {
        (self.activity.unwrap_or(0.0).min(1.0) * 100.0).round() as u8
    }

    fn tooltip(&self) -> String {
        let mut lines = vec![format!("GPU {}: {} busy", self.gpu, Unit::Ratio.write(self.activity))];
        lines.extend(self.faults.iter().map(|(fault, _)| fault.clone()));
        lines.extend([self.remark.to_owned(), self.unusable.to_owned(), self.readings.clone()]);
        lines.extend(self.holders.iter().map(|it| {
            format!(
                "{} · {} · {}{}",
                it.team.text,
                it.user.text,
                it.workload.text,
                if it.is_idle { " (idle)" } else { "" }
            )
        }));
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

fn joined(values: BTreeSet<&str>) -> String {
    Vec::from_iter(values).join(", ")
}

/// The map of every node that has a row which passes the filters, with all of that node's cards.
pub(crate) fn body(request: &Request, answers: &Answers, faults: &Faults) -> Body {
    let shown = answers.now(&request.selection).by(NODE_KEY);
    let mut nodes = Vec::new();
    for (name, group) in answers.present.fleet().by(NODE_KEY) {
        if !shown.contains_key(&name) {
            continue;
        }
        let cards = group
            .by(CARD_KEY)
            .into_iter()
            .map(|(name, card)| Card::new(&name, &card, faults, answers, request));
        let mut cards = Vec::from_iter(cards);
        cards.sort_by_key(|card| card.gpu.parse::<u32>().ok());
        nodes.push(Node {
            name: name.get("node").to_owned(),
            link: request.link(View::Nodes, &name),
            models: joined(group.values("modelName")),
            teams: joined(group.held().values("team")),
            faults: faults.by_node.get(&name).cloned().unwrap_or_default(),
            cards,
        });
    }
    Body::drawn(HeatMap { nodes, fault_colour: faults.colour() }, table(shown.values(), faults, answers))
}

/// A row for each pod on each card.
fn table<'a>(nodes: impl Iterator<Item = &'a Group<'a>>, faults: &Faults, answers: &Answers) -> Table {
    let names =
        ["cluster", "node", "gpu", "UUID", "modelName", "namespace", "workload", "pod", "team", "user"];
    let mut columns = Vec::from(names.map(|name| text(name, "")));
    columns.push(text("state", ""));
    columns.extend(["gpus", "busy", "watts", "temperature_celsius"].map(|key| figure(key, "", Unit::Number)));
    columns.extend([
        text("fault", ""),
        figure("idle_gpus", "", Unit::Number),
        figure("unusable_gpus", "", Unit::Number),
        text("why_unusable", ""),
    ]);
    let mut table = Table::new(&columns, "");
    for node in nodes {
        for state in State::iter() {
            for (labels, group) in node.in_state(state).by(&names) {
                let total = group.total();
                let mut row: Vec<Cell> = names.map(|name| labels.get(name).into()).into();
                row.push(state.name().into());
                row.extend(
                    [total.gpus(), total.busy(), total.watts(), total.highest_celsius()].map(Cell::from),
                );
                row.push(faults.of_card(&labels.only(CARD_KEY)).join(", ").as_str().into());
                let why = group.rows().filter_map(|row| answers.usability.of_row(row)).min();
                row.extend([
                    total.idle_gpus().into(),
                    total.unusable_gpus().into(),
                    why.map_or("", Into::into).into(),
                ]);
                table.push(row);
            }
        }
    }
    table
}
