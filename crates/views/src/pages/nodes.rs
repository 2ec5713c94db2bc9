//! The nodes' page: the heat map, power, temperature and faults.

use std::collections::BTreeSet;

use labelgraft_figures::definitions::NODE_KEY;
use labelgraft_figures::facts::{CAPACITY, NODE_FREE};
use labelgraft_figures::{Answers, Fit, Gauge, Group, Question, State, Trend, Usability, fits};

use super::cluster::{summary, usable};
use crate::chart::{Chart, NO_READINGS};
use crate::faults::{self, Faults};
use crate::page::{Body, Choice, OrMissing, Page, Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, figure, text};
use crate::unit::{Unit, counted};
use crate::workloads::owner_cell;
use crate::{heat_map, notices};

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: [Usability::FACTS, faults::FACTS, &[NODE_FREE, CAPACITY]].concat(),
        wants_faults: true,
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
        Tile::new("free_gpus", "Free GPUs", Unit::Number, fleet.gpus_in(State::Free)).remark(usable(&fleet)),
        Tile::new("watts", "Power", Unit::Watts, fleet.total().watts()).remark("of the boards"),
        Tile::new("temperature_celsius", "Hottest card", Unit::Celsius, fleet.total().highest_celsius())
            .remark("now"),
        faults.tile(),
    ];
    let remark = if answers.facts.has_any(&[CAPACITY]) {
        "A free GPU is unusable if it is faulty or busy, in no MIG instance, or on a node that takes no pods."
    } else {
        "Cordoned nodes are not known without the series about jobs, so their free GPUs count as usable."
    };
    page.panels = vec![
        Panel::new("cards", "Cards", Ok(heat_map::body(request, answers, &faults))).wide(),
        Panel::new("power", "Power", power_chart(answers, request)),
        Panel::new("temperature", "Temperature", temperature_chart(answers, request)),
        faults.panel(request),
        Panel::new("faulty", "Faulty nodes over time", faulty_chart(answers, request)),
        Panel::table("nodes", "Nodes now", Ok(table(&fleet, answers, request))).remark(remark).wide(),
    ];
    let to_fit = request.option("fit").and_then(|gpus| gpus.parse().ok());
    let choice = |gpus: usize| Choice {
        text: format!("Room for {gpus}"),
        link: request.with_option("fit", &gpus.to_string()),
        is_current: to_fit == Some(gpus),
    };
    page.choices = [1, 2, 4, 8].map(choice).into();
    page.panels.splice(..0, to_fit.map(|gpus| fit_panel(gpus, request, answers)));
    page
}

/// A row for each node that has room, and for each pod that stands in the way on another.
fn fit_panel(gpus: usize, request: &Request, answers: &Answers) -> Panel {
    let columns = [
        text("cluster", ""),
        text("node", "Node"),
        text("modelName", ""),
        figure("usable_gpus", "Usable now", Unit::Number),
        text("fits", "Room"),
        text("namespace", ""),
        text("pod", ""),
        text("workload", "Idle, and in the way"),
        text("team", "Team"),
        text("user", "Person"),
        figure("idle_gpus", "It would free", Unit::Number),
    ];
    let mut table = Table::new(&columns, "No node has room, even without its idle pods.");
    for Fit { node, rows, free_cards, in_the_way } in
        fits(gpus, request.option("resource"), answers, &request.selection)
    {
        let models = Vec::from_iter(rows.values("modelName")).join(", ");
        let verdict = if in_the_way.is_empty() {
            Cell::badge("now", "busy")
        } else {
            Cell::badge("once idle pods go", "idle")
        };
        let no_pod = in_the_way.is_empty().then(Default::default);
        for (pod, cards) in in_the_way.into_iter().chain(no_pod) {
            table.push(vec![
                node.get("cluster").into(),
                Cell::link(node.get("node"), request.link(View::Nodes, &node))
                    .aside(&[node.get("cluster"), &models]),
                models.as_str().into(),
                Some(free_cards as f64).into(),
                verdict.clone(),
                pod.get("namespace").into(),
                pod.get("pod").into(),
                Cell::link(pod.get("workload"), request.unfiltered_job_link(&pod))
                    .aside(&[pod.get("namespace"), pod.get("pod")]),
                owner_cell(&pod, "team", request),
                owner_cell(&pod, "user", request),
                Some(cards as f64).filter(|&cards| cards > 0.0).into(),
            ]);
        }
    }
    let remark = format!(
        "For one pod of {}. This counts whole GPUs alone, and no CPUs, memory or taints.",
        counted(gpus as f64, "GPU")
    );
    Panel::table("fit", "Where it would fit", Ok(table)).remark(remark).wide()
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
        .finish(notices::nothing_recorded(answers))
}

fn table(fleet: &Group<'_>, answers: &Answers, request: &Request) -> Table {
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
        figure("usable_gpus", "Usable now", Unit::Number),
        text("why_unusable", "The rest"),
    ];
    let mut table = Table::new(&columns, "No node passes the filters.");
    for (node, group) in fleet.by(NODE_KEY) {
        let reasons = BTreeSet::from_iter(group.rows().filter_map(|row| answers.usability.of_row(row)));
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
            group.usable_gpus().into(),
            Vec::from_iter(reasons.into_iter().map(<&str>::from)).join(", ").as_str().into(),
        ]);
    }
    table
}
