//! The list of jobs: those that wait, those that run, and those that have ended.

use std::collections::BTreeMap;

use labelgraft_figures::definitions::WORKLOAD_KEY;
use labelgraft_figures::facts::{HUNG, OF_JOBS, STRAGGLER};
use labelgraft_figures::{Answers, Gauge, Group, Kind, Labels, PartOfState, Question, STATE, Workloads};

use crate::page::{Choice, Page, Panel, Tile};
use crate::request::Request;
use crate::table::{Cell, Table, figure, text};
use crate::unit::Unit;
use crate::workloads::{
    self, NAME_COLUMNS, VERDICT_COLUMNS, name_cells, state_cell, unknown_cell, verdict_cells,
};
use crate::{advice, notices};

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: [OF_JOBS, &[HUNG, STRAGGLER]].concat(),
        gauges: [&[Gauge::TensorBusy, Gauge::MemoryUsedBytes], Gauge::OF_A_BILL].concat(),
        wants_runs: true,
        ..request.question(Workloads::LABELS)
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let question = question(request);
    let mut workloads = Workloads::new(&question, answers, request.window());
    if !request.job_states.is_empty() {
        workloads
            .retain(|all, workload| request.job_states.iter().any(|state| all.has_state(workload, state)));
    }
    if request.selection.part.is_some() {
        workloads.retain(|_, workload| !workload.now.is_empty());
    }
    let past = notices::or_missing(&answers.past.history);
    let coverage = past.as_ref().ok().map(|history| history.coverage.ratio());
    let (mut fleet, mut hours) = (answers.now(&request.selection).own(), answers.hours().own());
    if !request.job_states.is_empty() || request.selection.part.is_some() {
        fleet = workloads.iter().flat_map(|workload| Vec::from_iter(workload.now.rows())).collect();
        hours = workloads.iter().flat_map(|workload| Vec::from_iter(workload.past.rows())).collect();
    }
    let held = fleet.held();
    let in_range = format!("in {}", request.range_in_words());

    let title = match request.selection.exact().get("user") {
        "" => "Jobs".to_owned(),
        user => format!("Jobs of {user}"),
    };
    let mut page = Page::new(title, "Every workload that holds GPUs, waits for them, or has held them");
    page.choices = states(request);
    page.notices = notices::of_hours(request, answers);
    page.notices.extend(workloads::notices(&workloads, answers));
    page.notices.extend(notices::of_unknown(&[&fleet, &hours]));
    let verdicts = workloads.verdicts();
    // A job that runs with no row of its own holds GPUs that cannot be counted.
    let can_count = !held.is_empty() || workloads.count_running() == Some(0.0);
    let gpus = if can_count { fleet.owners_gpus() } else { None };
    let gpu_hours = if past.is_ok() { hours.owners_gpus() } else { None };
    page.tiles = vec![
        Tile::new("running_workloads", "Running", Unit::Number, workloads.count_running()).remark("now"),
        workloads::waiting_tile(&workloads, request),
        Tile::new("gpus", "GPUs held", Unit::Number, gpus).remark("now"),
        Tile::new("utilisation", "Utilisation", Unit::Ratio, held.total().utilisation()).remark("now"),
        Tile::new("gpu_hours", "GPU-hours", Unit::Number, gpu_hours).remark(if past.is_ok() {
            &in_range
        } else {
            "needs history"
        }),
        Tile::new("success_rate", "Succeeded", Unit::Ratio, verdicts.success_rate())
            .remark(format!("{} of {} runs with a verdict", verdicts.succeeded, verdicts.ended)),
    ];
    let remark = match &past {
        Ok(_) => format!("The latest to end is first, with its figures {in_range}."),
        Err(missing) => format!("Only the jobs that the cluster still has, without their hours. {missing}"),
    };
    page.panels = vec![
        workloads::waiting_panel(&workloads, request),
        Panel::table("running", "Running", Ok(running(&workloads, answers, request)))
            .covering(coverage, request)
            .priced(request)
            .wide(),
        Panel::table("finished", "No longer running", Ok(finished(&workloads, request)))
            .covering(coverage, request)
            .priced(request)
            .remark(remark)
            .wide(),
    ];
    page
}

fn states(request: &Request) -> Vec<Choice> {
    let is_idle = request.selection.part == Some(PartOfState::Idle);
    let all = Choice {
        text: "all".to_owned(),
        link: request.without_filters_on(STATE),
        is_current: !is_idle && request.job_states.is_empty(),
    };
    let choice = |state: &str| Choice {
        text: state.to_owned(),
        link: request.with_filter(STATE, STATE, state),
        is_current: request.job_states == [state] || (is_idle && state == "idle"),
    };
    [all].into_iter().chain(["waiting", "running", "idle", "succeeded", "failed"].map(choice)).collect()
}

/// What the rules have found of each workload. A hang outweighs a straggler.
fn judged(answers: &Answers) -> BTreeMap<Labels, Kind> {
    let of = |fact, kind| answers.facts.all(fact).map(move |(labels, _)| (labels.only(WORKLOAD_KEY), kind));
    of(STRAGGLER, Kind::Straggler).chain(of(HUNG, Kind::Hung)).collect()
}

fn running(workloads: &Workloads<'_>, answers: &Answers, request: &Request) -> Table {
    let columns = [
        figure("gpus", "GPUs", Unit::Number),
        figure("idle_gpus", "Idle", Unit::Number),
        figure("utilisation", "Utilisation", Unit::Ratio),
        figure("tensor_activity", "Tensor", Unit::Ratio),
        figure("memory_used_bytes", "Memory", Unit::Bytes),
        figure("watts", "Power", Unit::Watts),
        figure("gpu_hours", "GPU-hours", Unit::Number),
        figure("cost", "Cost", Unit::Cost),
        text("left_out", "Left out"),
    ];
    let later = [figure("idle_gpu_hours", "Idle hours", Unit::Number), text("finding", "Finding")];
    let judged = judged(answers);
    let mut table = Table::new(&[&NAME_COLUMNS[..], &columns].concat(), "Nothing runs on a GPU.")
        .then(&[&later[..], &VERDICT_COLUMNS].concat());
    for workload in workloads.iter().filter(|workload| workload.is_running) {
        let [now, past] = [&workload.now, &workload.past].map(Group::total);
        let finding =
            judged.get(&workload.name()).copied().or((now.idle_gpus() > Some(0.0)).then_some(Kind::Idle));
        let (words, colour) = finding.map(advice::badge).unzip();
        let mut row = name_cells(&workload, request);
        row.extend([
            now.gpus().into(),
            now.idle_gpus().into(),
            Cell::from(now.utilisation()).coloured(colour),
            now.tensor_activity().into(),
            now.memory_used_bytes().into(),
            now.watts().into(),
            past.gpus().into(),
            past.cost().into(),
            unknown_cell(&workload),
            past.idle_gpus().into(),
            Cell::from(words.unwrap_or_default()).coloured(colour),
        ]);
        row.extend(verdict_cells(workloads.verdicts_of(&workload)));
        table.push(row);
    }
    table.sort_by("gpus");
    table
}

fn finished(workloads: &Workloads<'_>, request: &Request) -> Table {
    let columns = [
        text("state", "State"),
        figure("gpu_hours", "GPU-hours", Unit::Number),
        figure("idle_gpu_hours", "Idle hours", Unit::Number),
        figure("utilisation", "Utilisation", Unit::Ratio),
        figure("kwh", "kWh", Unit::Number),
        figure("cost", "Cost", Unit::Cost),
        text("left_out", "Left out"),
    ];
    let later = [figure("end_timestamp_seconds", "Ended", Unit::Time)];
    let over = workloads.iter().enumerate().filter(|(_, it)| !it.is_running && it.waits_for.is_none());
    let mut places = Vec::from_iter(over.map(|(place, workload)| (place, workload.end().unwrap_or(0.0))));
    places.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let row = |index: usize| {
        let workload = workloads.get(places[index].0);
        let past = workload.past.total();
        let mut row = name_cells(&workload, request);
        row.push(state_cell(workloads.state_of(&workload)));
        row.extend(
            [past.gpus(), past.idle_gpus(), past.utilisation(), past.kwh(), past.cost()].map(Cell::from),
        );
        row.extend([unknown_cell(&workload), workload.end().into()]);
        row.extend(verdict_cells(workloads.verdicts_of(&workload)));
        row
    };
    let table = Table::new(&[&NAME_COLUMNS[..], &columns].concat(), "No job is known to have ended.");
    table.then(&[&later[..], &VERDICT_COLUMNS].concat()).with_rows(places.len(), row, "finished", request)
}
