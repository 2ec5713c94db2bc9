//! The cluster's page: where the GPUs are and where their hours went, with faults and queues.

use std::collections::BTreeSet;

use labelgraft_figures::definitions::NODE_KEY;
use labelgraft_figures::facts::{Facts, OF_JOBS, QUEUE_HANDED_OUT, QUEUE_QUOTA, STRANDED};
use labelgraft_figures::{
    Answers, Gauge, Group, Question, State, Trend, Usability, Workloads, ratio, stranded_gpus,
};

use crate::chart::{Chart, NO_READINGS};
use crate::faults::{self, Faults};
use crate::page::{Body, OrMissing, Page, Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, figure, text};
use crate::unit::{Unit, number};
use crate::{notices, parts, workloads};

const SOME_WITHOUT_SM: &str =
    "Only some of the held GPUs report the activity of their cores, so real work leaves out the others.";

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: [Usability::FACTS, faults::FACTS, OF_JOBS, &[STRANDED, QUEUE_QUOTA, QUEUE_HANDED_OUT]]
            .concat(),
        gauges: [&[Gauge::SmBusy], Gauge::OF_A_BILL].concat(),
        wants_timeline: true,
        // Stranded GPUs are a figure of the whole fleet.
        wants_stranded_hours: !request.is_filtered(),
        trend: Some(Trend::Vacancy),
        wants_faults: true,
        ..request.question(&[])
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let question = question(request);
    let workloads = Workloads::new(&question, answers, request.window());
    let faults = Faults::of(request, answers);
    let fleet = answers.now(&request.selection);
    let held = fleet.held();
    let hours = answers.hours();

    let mut page = Page::new("Cluster", summary(&fleet));
    page.notices = notices::of_hours(request, answers);
    if lacks_some_sm(&held) || lacks_some_sm(&hours.held()) {
        page.notices.push(SOME_WITHOUT_SM.to_owned());
    }
    page.notices.extend(workloads::notices(&workloads, answers));
    page.tiles = vec![
        Tile::new("allocation", "Allocated", Unit::Ratio, fleet.allocation()).remark(format!(
            "{} of {} GPUs",
            count(&held),
            count(&fleet)
        )),
        Tile::new("utilisation", "Utilisation", Unit::Ratio, held.total().utilisation())
            .remark("of the held GPUs"),
        Tile::new("idle_gpus", "Idle GPUs", Unit::Number, held.total().idle_gpus())
            .remark("held, and not used")
            .warn("idle"),
        Tile::new("free_gpus", "Free GPUs", Unit::Number, fleet.gpus_in(State::Free)).remark(usable(&fleet)),
        workloads::waiting_tile(&workloads, request),
        faults.tile(),
    ];

    let knows_stranded = question.wants_stranded_hours && workloads.are_jobs_read;
    let stranded = knows_stranded.then(|| stranded_gpus(answers.facts.all(STRANDED)));
    let history = notices::or_missing(&answers.past.history);
    let coverage = history.as_ref().ok().map(|history| history.coverage.ratio());
    let where_hours_went = history.map(|_| parts::body("gpu_hours", &hours, answers.past.stranded_hours));
    page.panels = vec![
        Panel::new("now", "Where the GPUs are", Ok(parts::body("gpus", &fleet, stranded)))
            .remark("GPUs now. Held, unknown and free make the fleet."),
        Panel::new("hours", "Where the GPU-hours went", where_hours_went)
            .covering(coverage, request)
            .remark(format!("GPU-hours in {}.", request.range_in_words())),
        Panel::new("gpus", "GPUs over time", gpus_chart(answers, request))
            .remark("The areas add up to the fleet."),
        rates_panel(answers, request),
        Panel::table("teams", "Teams now", Ok(teams(&held, request))),
        Panel::table("models", "Models now", Ok(models(&fleet, request))),
        Panel::table("queues", "Queues", queues(&answers.facts, request))
            .remark("Devices now, whatever the filters."),
        faults.panel(request),
        workloads::waiting_panel(&workloads, request),
    ];
    page
}

/// The remark under a count of free GPUs.
pub(super) fn usable(fleet: &Group<'_>) -> String {
    fleet
        .usable_gpus()
        .map_or_else(|| "no holder".to_owned(), |usable| format!("{} usable now", number(usable)))
}

fn count(group: &Group<'_>) -> String {
    number(group.total().gpus().unwrap_or(0.0))
}

pub(super) fn summary(fleet: &Group<'_>) -> String {
    let nodes = fleet.by(NODE_KEY).len();
    format!("{} GPUs on {nodes} node{}", count(fleet), if nodes == 1 { "" } else { "s" })
}

fn lacks_some_sm(held: &Group<'_>) -> bool {
    held.total().sm_busy().is_some() && held.total().part_without_sm().is_some()
}

fn gpus_chart(answers: &Answers, request: &Request) -> OrMissing<Body> {
    let timeline = notices::timeline(answers)?;
    let idle = |group: &Group<'_>| group.total().idle_gpus();
    let not_idle = |group: &Group<'_>| Some(group.gpus_in(State::Held)? - idle(group).unwrap_or(0.0));
    Chart::new(timeline.steps, Unit::Number, request)
        .area(["held_not_idle", "Held"], "held", timeline.values(not_idle))
        .area(["idle", "Held and idle"], "idle", timeline.values(idle))
        .area(["unknown", "Unknown"], "unknown", timeline.values(|it| it.gpus_in(State::Unknown)))
        .area(["free", "Free"], "free", timeline.values(|it| it.gpus_in(State::Free)))
        .line(["busy", "Busy"], "ink", timeline.values(|it| it.held().total().busy()))
        .finish(NO_READINGS)
}

fn rates_panel(answers: &Answers, request: &Request) -> Panel {
    let vacancy = answers.past.trend.clone();
    let remark = match &vacancy {
        Ok(values) if values.iter().any(Option::is_some) => {
            "Vacant GPUs are held, and idle for 30 minutes.".to_owned()
        }
        Ok(_) if answers.hours().held().is_empty() => {
            "There is no vacancy, since no GPU was held.".to_owned()
        }
        Ok(_) => format!("Vacancy is missing. {}", notices::nothing_recorded(answers)),
        Err(why) => format!("Vacancy is missing. {}", notices::why_missing(why)),
    };
    let chart = notices::timeline(answers).and_then(|timeline| {
        Chart::new(timeline.steps, Unit::Ratio, request)
            .line(["allocation", "Allocated"], "held", timeline.values(|it| it.allocation()))
            .line(
                ["utilisation", "Utilisation"],
                "busy",
                timeline.values(|it| it.held().total().utilisation()),
            )
            .line(["vacancy", "Vacant"], "idle", vacancy.unwrap_or_else(|_| timeline.values(|_| None)))
            .finish(NO_READINGS)
    });
    Panel::new("rates", "Allocation, utilisation and vacancy", chart).remark(remark)
}

fn teams(held: &Group<'_>, request: &Request) -> Table {
    let columns = [
        text("team", "Team"),
        figure("gpus", "GPUs", Unit::Number),
        figure("idle_gpus", "Idle", Unit::Number),
        figure("utilisation", "Utilisation", Unit::Ratio),
    ];
    let mut table = Table::new(&columns, "No one holds a GPU.");
    for (team, group) in held.by(&["team"]) {
        table.push(vec![
            workloads::owner_cell(&team, "team", request),
            group.total().gpus().into(),
            group.total().idle_gpus().into(),
            group.total().utilisation().into(),
        ]);
    }
    table.sort_by("gpus");
    table
}

fn models(fleet: &Group<'_>, request: &Request) -> Table {
    let columns = [
        text("modelName", "Model"),
        figure("gpus", "GPUs", Unit::Number),
        figure("free_gpus", "Free", Unit::Number),
        figure("allocation", "Allocated", Unit::Ratio),
        figure("usable_gpus", "Usable now", Unit::Number),
    ];
    let mut table = Table::new(&columns, "There are no GPUs.");
    for (model, group) in fleet.by(&["modelName"]) {
        table.push(vec![
            Cell::link(model.get("modelName"), request.link(View::Nodes, &model)),
            group.total().gpus().into(),
            group.gpus_in(State::Free).into(),
            group.allocation().into(),
            group.usable_gpus().into(),
        ]);
    }
    table.sort_by("gpus");
    table
}

fn queues(facts: &Facts, request: &Request) -> OrMissing<Table> {
    let columns = [
        text("cluster", ""),
        text("source", ""),
        text("resource", ""),
        text("queue", "Queue"),
        figure("allocated_devices", "Handed out", Unit::Number),
        figure("quota_devices", "Quota", Unit::Number),
        figure("use_of_quota", "Use of quota", Unit::Ratio),
    ];
    let queues: BTreeSet<_> =
        facts.all(QUEUE_QUOTA).chain(facts.all(QUEUE_HANDED_OUT)).map(|(it, _)| it).collect();
    if queues.is_empty() && !facts.has_any(OF_JOBS) {
        return Err(workloads::NO_JOBS.to_owned());
    }
    let mut table = Table::new(&columns, "No queue of Volcano or Kueue has GPUs.");
    for queue in queues {
        let place = ["cluster", "source", "resource"].map(|label| queue.get(label));
        let name = match queue.get("source") {
            // A job names one of Kueue's local queues, and a quota is a cluster queue's.
            "kueue" | "kueue_cohort" => Cell::from(queue.get("queue")),
            _ => Cell::link(queue.get("queue"), request.link(View::Jobs, &queue.only(&["queue"]))),
        };
        let handed_out = facts.get(QUEUE_HANDED_OUT, queue);
        let quota = facts.get(QUEUE_QUOTA, queue);
        let mut row: Vec<Cell> = place.map(Cell::from).into();
        row.extend([name.aside(&place), handed_out.into(), quota.into(), ratio(handed_out, quota).into()]);
        table.push(row);
    }
    Ok(table)
}
