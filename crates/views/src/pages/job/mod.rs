//! The page of one job, whether it waits, runs or has ended.

mod waiting;

use std::collections::BTreeSet;

use http::StatusCode;
use labelgraft_figures::definitions::{NODE_KEY, WORKLOAD, WORKLOAD_KEY};
use labelgraft_figures::facts::{FAULT_HIT, Facts, OF_JOBS};
use labelgraft_figures::{
    Answers, FaultHistory, Figures, Filter, Gauge, Labels, Past, Question, State, Unanswered, Workload,
    Workloads,
};

use crate::chart::{Chart, NO_READINGS};
use crate::faults::in_words;
use crate::page::{Body, Choice, Failure, OrMissing, Page, Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Table, figure, text};
use crate::unit::Unit;
use crate::workloads::{self, label_cell, state_cell};
use crate::{advice, notices};

/// The labels that name one of a job's pods on one card.
const RANK: [&str; 5] = ["cluster", "pod", "node", "gpu", "UUID"];
/// The seconds that may pass from a job's start to its first row, for its image and for the exporter.
const EXPORTER_LAG: f64 = 900.0;

pub(super) fn check(request: &Request) -> Result<(), Failure> {
    let asked = request.selection.exact();
    if asked.get("namespace").is_empty() || asked.get("workload").is_empty() {
        return Err(which_job("Name one job, as in job?namespace=ml&workload=train."));
    }
    Ok(())
}

fn which_job(cause: &str) -> Failure {
    Failure { status: StatusCode::BAD_REQUEST, title: "Which job?", cause: cause.to_owned() }
}

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: [OF_JOBS, advice::FACTS, waiting::FACTS].concat(),
        gauges: [&[Gauge::SmBusy, Gauge::TensorBusy, Gauge::MemoryUsedBytes], Gauge::OF_A_BILL].concat(),
        wants_timeline: true,
        wants_runs: true,
        is_of_one_job: true,
        wants_whole_life: request.wants_whole_life(),
        wants_faults: true,
        ..request.question(&[Workloads::LABELS, &RANK].concat())
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Result<Page, Failure> {
    let question = question(request);
    let workloads = Workloads::new(&question, answers, request.window());
    if workloads.count() > 1 {
        return Err(which_job(
            "Several jobs have this name. Add `workload_kind` or `cluster` to the address.",
        ));
    }
    let Some(workload) = &workloads.iter().next() else {
        let cause = format!("No such job is there now. {}", why_no_hours(request, &answers.past));
        return Err(Failure { status: StatusCode::NOT_FOUND, title: "No such job", cause });
    };
    let name = &workload.name();
    let state = workloads.state_of(workload);
    let newest = workload.runs.last();

    let place = ["workload_kind", "namespace"].map(|label| name.get(label));
    let mut page = Page::new(name.get("workload"), place.join(" in "));
    // The gaps of a month in which it held nothing say nothing of it.
    if !(request.wants_whole_life() && answers.hours().is_empty()) {
        page.notices = notices::of_hours(request, answers);
    }
    page.notices.extend(workloads::notices(&workloads, answers));
    page.notices.extend(what_is_summed(workload, request, answers));
    page.details = details(workload, state, request);
    let wait = match state {
        "waiting" => workload.waiting_since.map(|since| request.now() - since),
        _ => newest.and_then(|run| run.wait()),
    };
    page.tiles = tiles(workload, wait, request);
    page.tiles.extend(tiles_of_its_life(workload, request, answers));
    if request.has_history && !request.wants_whole_life() {
        let link = request.with_option("life", "whole");
        page.choices.push(Choice { text: "Show its whole life".to_owned(), link, is_current: false });
    }

    if let Some(why) = workload.waits_for {
        page.panels.push(waiting::panel(workload, why, &answers.facts, request));
        page.panels.push(workloads::waiting_panel(&workloads, request));
    }
    let explained = |chart: OrMissing<Body>| match answers.past.history {
        Ok(_) => chart,
        Err(_) => Err(why_no_hours(request, &answers.past)),
    };
    page.panels.extend([
        Panel::new("activity", "Activity", explained(activity_chart(answers, request))),
        Panel::new("memory", "GPU memory", explained(memory_chart(answers, request))),
        advice::panel(name, workload, &answers.facts),
        faults_panel(name, answers, request),
        Panel::table("ranks", "Ranks", Ok(ranks(workload, request)))
            .covering(answers.past.coverage.as_ref().ok().map(|coverage| coverage.ratio()), request)
            .remark("Each pod on each card.")
            .wide(),
    ]);
    if !workload.runs.is_empty() {
        page.panels
            .push(Panel::table("runs", "Runs", Ok(runs(workload))).remark("The newest is first.").wide());
    }
    Ok(page)
}

/// Why there is no history of the job.
fn why_no_hours(request: &Request, past: &Past) -> String {
    let range = request.range_in_words();
    match past.coverage.as_ref().map(|coverage| coverage.ratio()) {
        Err(why) => notices::why_missing(why),
        Ok(_) if request.wants_whole_life() => {
            format!("No GPU is recorded for it from {}.", request.locale.period(request.period))
        }
        Ok(0.0) => notices::why_missing(&Unanswered::NoRows),
        Ok(1.0) => format!("No GPU is recorded for it in {range}."),
        Ok(_) => format!("No GPU is recorded for it in the part of {range} that Prometheus has."),
    }
}

/// Says where the figures are of more than one run, or of less than all of a run.
fn what_is_summed(workload: &Workload<'_>, request: &Request, answers: &Answers) -> Vec<String> {
    let mut notices = Vec::from_iter(notices::of_unknown(&[&workload.unknown]));
    if workload.is_running && workload.now.is_empty() && workload.unknown.is_empty() {
        notices
            .push("It runs, but no card names it as a holder now, so its GPUs cannot be counted.".to_owned());
    }
    if workload.runs.len() > 1 {
        notices.push(format!(
            "{} runs have this name. Hours, energy and cost are their sums, and the times are the newest's.",
            workload.runs.len()
        ));
    }
    if let Ok(timeline) = notices::timeline(answers) {
        let first_seen = timeline.steps.period.start;
        let started_earlier = match workload.runs.first().and_then(|run| run.started) {
            Some(started) if started < (first_seen * 60) as f64 - EXPORTER_LAG => true,
            Some(started) => started < (request.period.start * 60) as f64,
            None => first_seen <= request.period.start,
        };
        if started_earlier {
            notices.push(
                "It ran before the history that is shown here, and those hours are left out.".to_owned(),
            );
        }
    }
    notices
}

fn details(workload: &Workload<'_>, state: &str, request: &Request) -> Vec<(&'static str, Cell)> {
    let newest = workload.runs.last();
    let time = |time: Option<f64>| match time {
        Some(time) => request.locale.zone.format(time as i64, "%b %-d, %H:%M %Z").as_str().into(),
        None => Cell::default(),
    };
    let mut details = vec![
        ("State", state_cell(state)),
        ("Team", label_cell(workload, "team", request)),
        ("Person", label_cell(workload, "user", request)),
        ("Queue", label_cell(workload, "queue", request)),
        ("Started", time(newest.and_then(|run| run.started))),
        ("Ended", time(newest.and_then(|run| run.ended))),
    ];
    details.retain(|(_, cell)| !cell.text.is_empty());
    details
}

fn runs(workload: &Workload<'_>) -> Table {
    let columns = [
        text("job_name", "Name"),
        text("user", "Person"),
        text("state", "State"),
        figure("created_timestamp_seconds", "Created", Unit::Time),
        figure("wait_seconds", "Waited", Unit::Seconds),
        figure("start_timestamp_seconds", "Started", Unit::Time),
        figure("end_timestamp_seconds", "Ended", Unit::Time),
    ];
    let mut table = Table::new(&columns, "");
    for run in workload.runs.iter().rev() {
        let mut row =
            vec![run.labels.get("job_name").into(), run.labels.get("user").into(), state_cell(run.state())];
        row.extend([run.created, run.wait(), run.started, run.ended].map(Cell::from));
        table.push(row);
    }
    table
}

fn tiles(workload: &Workload<'_>, wait: Option<f64>, request: &Request) -> Vec<Tile> {
    let Workload { now, past, .. } = workload;
    let in_range = if !past.is_empty() {
        format!("in {}", request.range_in_words())
    } else if workload.waits_for.is_some() && request.has_history {
        "none is recorded".to_owned()
    } else if workload.unknown.is_empty() {
        "no history".to_owned()
    } else {
        "holders not known".to_owned()
    };
    let utilisation = if past.is_empty() { now } else { past };
    vec![
        Tile::new("wait_seconds", "Waited", Unit::Seconds, wait).remark(if wait.is_some() {
            "for its first pod"
        } else {
            "not known"
        }),
        Tile::new("gpus", "GPUs held", Unit::Number, now.total().gpus()).remark("now"),
        Tile::new("utilisation", "Utilisation", Unit::Ratio, utilisation.total().utilisation())
            .remark(if past.is_empty() { "now" } else { "over its hours" }),
        Tile::new("gpu_hours", "GPU-hours", Unit::Number, past.total().gpus()).remark(&in_range),
        Tile::new("kwh", "Energy, kWh", Unit::Number, past.total().kwh()).remark(&in_range),
        Tile::new("cost", "Cost", Unit::Cost, past.total().cost()).remark(in_range),
    ]
}

fn tiles_of_its_life(workload: &Workload<'_>, request: &Request, answers: &Answers) -> [Tile; 3] {
    let past = workload.past.total();
    let of_run = workload
        .runs
        .last()
        .and_then(|run| Some(run.ended.or(workload.is_running.then(|| request.now()))? - run.started?));
    let run_time = of_run.or(past.first_and_last_seen().map(|[first, last]| last - first));
    let over_time =
        answers.past.timeline.iter().flat_map(|timeline| timeline.values(|rows| rows.held().total().gpus()));
    let most_gpus = over_time.chain([workload.now.total().gpus()]).flatten().reduce(f64::max);
    let peak = [past, workload.now.total()].iter().filter_map(Figures::peak_memory_bytes).reduce(f64::max);
    [
        Tile::new("run_seconds", "Run time", Unit::Seconds, run_time).remark(if of_run.is_some() {
            "of its newest run"
        } else {
            "first to last GPU"
        }),
        Tile::new("most_gpus", "GPUs", Unit::Number, most_gpus).remark("at most"),
        Tile::new("peak_memory_bytes", "Peak memory", Unit::Bytes, peak).remark("on one GPU"),
    ]
}

fn activity_chart(answers: &Answers, request: &Request) -> OrMissing<Body> {
    let timeline = notices::timeline(answers)?;
    let values = |figure: fn(&Figures) -> Option<f64>| timeline.values(|rows| figure(&rows.held().total()));
    Chart::new(timeline.steps, Unit::Ratio, request)
        .line(["utilisation", "Utilisation"], "busy", values(Figures::utilisation))
        .line(["sm_activity", "Cores (SM)"], "held", values(Figures::sm_activity))
        .line(["tensor_activity", "Tensor"], "unknown", values(Figures::tensor_activity))
        .finish(NO_READINGS)
}

fn memory_chart(answers: &Answers, request: &Request) -> OrMissing<Body> {
    let timeline = notices::timeline(answers)?;
    let bytes = timeline.values(|rows| rows.held().total().memory_used_bytes());
    Chart::new(timeline.steps, Unit::Bytes, request)
        .area(["memory_used_bytes", "In use"], "held", bytes)
        .finish(NO_READINGS)
}

fn ranks(workload: &Workload<'_>, request: &Request) -> Table {
    let columns = [
        text("pod", "Pod"),
        text("node", "Node"),
        text("gpu", "GPU"),
        text("UUID", ""),
        figure("gpus", "Share", Unit::Number),
        figure("utilisation", "Utilisation now", Unit::Ratio),
        figure("tensor_activity", "Tensor now", Unit::Ratio),
        figure("memory_used_bytes", "Memory", Unit::Bytes),
        figure("watts", "Power", Unit::Watts),
        figure("gpu_hours", "GPU-hours", Unit::Number),
        figure("mean_utilisation", "Mean utilisation", Unit::Ratio),
    ];
    let mut table = Table::new(&columns, "No card is known to be its own.");
    let [now, past] = [&workload.now, &workload.past].map(|group| group.by(&RANK));
    let mut ranks = Vec::from_iter(now.keys().chain(past.keys()).collect::<BTreeSet<_>>());
    // Shorter names go first, so that worker-2 is before worker-10.
    ranks.sort_by_key(|rank| (rank.get("pod").len(), rank.get("pod"), rank.get("gpu").parse::<u32>().ok()));
    for rank in ranks {
        let [now, past] = [&now, &past].map(|groups| groups.get(rank).cloned().unwrap_or_default());
        table.push(vec![
            rank.get("pod").into(),
            node_cell(rank, request),
            rank.get("gpu").into(),
            rank.get("UUID").into(),
            now.total().gpus().into(),
            now.total().utilisation().into(),
            now.total().tensor_activity().into(),
            now.total().memory_used_bytes().into(),
            now.total().watts().into(),
            past.total().gpus().into(),
            past.total().utilisation().into(),
        ]);
    }
    table
}

fn node_cell(labels: &Labels, request: &Request) -> Cell {
    Cell::link(labels.get("node"), request.link(View::Nodes, &labels.only(NODE_KEY)))
}

fn faults_panel(name: &Labels, answers: &Answers, request: &Request) -> Panel {
    let mut remark = String::new();
    let table =
        notices::or_missing(&answers.past.faults).and_then(|&FaultHistory { ref hits, judged_minutes }| {
            let table = faults(name, hits, request);
            if judged_minutes == 0 && table.is_empty() {
                return Err(format!(
                    "No fault was looked for in this range. {}",
                    notices::nothing_recorded(answers)
                ));
            }
            let all = request.period.minutes();
            if judged_minutes < all {
                remark =
                    format!("The rules looked for faults in {judged_minutes} of the range's {all} minutes.");
            }
            Ok(table)
        });
    Panel::table("faults", "Faults that hit it", table).remark(remark)
}

fn faults(name: &Labels, facts: &Facts, request: &Request) -> Table {
    let columns = [
        figure("timestamp_seconds", "Time", Unit::Time),
        text("node", "Node"),
        text("gpu", "GPU"),
        text("fault", "Fault"),
    ];
    let mut table = Table::new(&columns, "No fault was seen to hit it while the rules ran.");
    // A hit has the labels of its card's holder and place, and no others.
    let is_on_hits = |label: &&str| WORKLOAD.contains(label) || ["node", "gpu"].contains(label);
    let filtered = request.selection.filters().iter().map(Filter::label);
    let of_hits = request.selection.without(&Vec::from_iter(filtered.filter(|label| !is_on_hits(label))));
    let is_its_own = |hit: &Labels| hit.only(WORKLOAD_KEY) == *name && of_hits.keeps(hit, State::Held);
    for (hit, time) in facts.all(FAULT_HIT).filter(|(hit, _)| is_its_own(hit)) {
        let fault = Cell::badge(&in_words(hit), "fault");
        table.push(vec![Some(time).into(), node_cell(hit, request), hit.get("gpu").into(), fault]);
    }
    table.sort_by("timestamp_seconds");
    table
}
