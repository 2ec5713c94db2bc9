//! The nodes' page: the heat map, power, temperature and faults.

use labelgraft_figures::definitions::NODE_KEY;
use labelgraft_figures::{Answers, Gauge, Group, Question, State, Trend};

use super::cluster::summary;
use crate::chart::{Chart, NO_READINGS};
use crate::faults::{self, Faults, NO_RULES};
use crate::page::{Body, OrMissing, Page, Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, figure, text};
use crate::unit::Unit;
use crate::{heat_map, notices};

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: faults::FACTS.to_vec(),
        gauges: [&[Gauge::Celsius], Gauge::OF_A_BILL].concat(),
        wants_timeline: true,
        trend: Some(Trend::FaultyNodes),
        ..request.question(&[])
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let fleet = answers.now(&request.selection);
    let faults = Faults::of(request, answers);

    let exact = request.selection.exact();
    let title = if exact.get("node").is_empty() { "Nodes" } else { exact.get("node") };
    let mut page = Page::new(title, summary(&fleet));
    page.tiles = vec![
        Tile::new("utilisation", "Fleet utilisation", Unit::Ratio, fleet.total().utilisation())
            .remark("held or not"),
        Tile::new("idle_gpus", "Idle GPUs", Unit::Number, fleet.total().idle_gpus())
            .remark("held, and not used")
            .warn("idle"),
        Tile::new("free_gpus", "Free GPUs", Unit::Number, fleet.gpus_in(State::Free)).remark("no holder"),
        Tile::new("watts", "Power", Unit::Watts, fleet.total().watts()).remark("of the boards"),
        Tile::new("temperature_celsius", "Hottest card", Unit::Celsius, fleet.total().highest_celsius())
            .remark("now"),
        faults.tile(),
    ];
    page.panels = vec![
        Panel::new("cards", "Cards", Ok(heat_map::body(request, answers, &faults))).wide(),
        Panel::new("power", "Power", power_chart(answers, request)),
        Panel::new("temperature", "Temperature", temperature_chart(answers, request)),
        faults.panel(request),
        Panel::new("faulty", "Faulty nodes over time", faulty_chart(answers, request)),
        Panel::table("nodes", "Nodes now", Ok(table(&fleet, request))).wide(),
    ];
    page
}

fn power_chart(answers: &Answers, request: &Request) -> OrMissing<Body> {
    let timeline = notices::timeline(answers)?;
    let watts = |state| timeline.values(|fleet| fleet.in_state(state).total().watts());
    Chart::new(timeline.steps, Unit::Watts, request)
        .area(["held_watts", "Held"], "held", watts(State::Held))
        .area(["unknown_watts", "Unknown"], "unknown", watts(State::Unknown))
        .area(["free_watts", "Free"], "free", watts(State::Free))
        .finish(NO_READINGS)
}

fn temperature_chart(answers: &Answers, request: &Request) -> OrMissing<Body> {
    let timeline = notices::timeline(answers)?;
    Chart::new(timeline.steps, Unit::Celsius, request)
        .line(
            ["highest_celsius", "Hottest card"],
            "fault",
            timeline.values(|it| it.total().highest_celsius()),
        )
        .line(["mean_celsius", "Mean"], "held", timeline.values(|it| it.total().mean_celsius()))
        .finish(NO_READINGS)
}

fn faulty_chart(answers: &Answers, request: &Request) -> OrMissing<Body> {
    let faulty = notices::or_missing(&answers.past.trend)?;
    Chart::new(notices::timeline(answers)?.steps, Unit::Number, request)
        .line(["faulty_nodes", "Faulty nodes"], "fault", faulty.clone())
        .finish(NO_RULES)
}

fn table(fleet: &Group<'_>, request: &Request) -> Table {
    let columns = [
        text("cluster", ""),
        text("node", "Node"),
        figure("gpus", "GPUs", Unit::Number),
        figure("held_gpus", "Held", Unit::Number),
        figure("idle_gpus", "Idle", Unit::Number),
        figure("free_gpus", "Free", Unit::Number),
        figure("utilisation", "Fleet utilisation", Unit::Ratio),
        figure("watts", "Power", Unit::Watts),
        figure("temperature_celsius", "Hottest", Unit::Celsius),
    ];
    let mut table = Table::new(&columns, "No node passes the filters.");
    for (node, group) in fleet.by(NODE_KEY) {
        table.push(vec![
            node.get("cluster").into(),
            Cell::link(node.get("node"), request.link(View::Nodes, &node)).aside(&[node.get("cluster")]),
            group.total().gpus().into(),
            group.gpus_in(State::Held).into(),
            group.total().idle_gpus().into(),
            group.gpus_in(State::Free).into(),
            group.total().utilisation().into(),
            group.total().watts().into(),
            group.total().highest_celsius().into(),
        ]);
    }
    table
}
