//! The list of jobs: those that wait, those that run, and those that have ended.

use labelgraft_figures::facts::OF_JOBS;
use labelgraft_figures::{Answers, Gauge, Group, Question, Workloads};

use crate::export::rounded;
use crate::notices;
use crate::page::{Page, Panel, Tile};
use crate::request::Request;
use crate::table::{Cell, Table, figure, text};
use crate::unit::Unit;
use crate::workloads::{self, NAME_COLUMNS, name_cells, state_cell, unknown_cell};

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: OF_JOBS.to_vec(),
        gauges: [&[Gauge::TensorBusy, Gauge::MemoryUsedBytes], Gauge::OF_A_BILL].concat(),
        wants_runs: true,
        ..request.question(Workloads::LABELS)
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let question = question(request);
    let workloads = Workloads::new(&question, answers, request.window());
    let past = notices::or_missing(&answers.past.history);
    let coverage = past.as_ref().ok().map(|history| history.coverage.ratio());
    let hours = answers.hours().own();
    let fleet = answers.now(&request.selection).own();
    let held = fleet.held();
    let in_range = format!("in {}", request.range_in_words());

    let title = match request.selection.exact().get("user") {
        "" => "Jobs".to_owned(),
        user => format!("Jobs of {user}"),
    };
    let mut page = Page::new(title, "Every workload that holds GPUs, waits for them, or has held them");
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
        Ok(_) => format!("With their figures {in_range}."),
        Err(missing) => format!("Only the jobs that the cluster still has, without their hours. {missing}"),
    };
    page.panels = vec![
        workloads::waiting_panel(&workloads, request),
        Panel::table("running", "Running", Ok(running(&workloads, request)))
            .covering(coverage, request)
            .wide(),
        Panel::table("finished", "No longer running", Ok(finished(&workloads, request)))
            .covering(coverage, request)
            .remark(remark)
            .wide(),
    ];
    page
}

fn running(workloads: &Workloads<'_>, request: &Request) -> Table {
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
    let mut table = Table::new(&[&NAME_COLUMNS[..], &columns].concat(), "Nothing runs on a GPU.");
    for workload in workloads.iter().filter(|workload| workload.is_running) {
        let [now, past] = [&workload.now, &workload.past].map(Group::total);
        let mut row = name_cells(&workload, request);
        row.extend([
            now.gpus().into(),
            now.idle_gpus().into(),
            now.utilisation().into(),
            now.tensor_activity().into(),
            now.memory_used_bytes().into(),
            now.watts().into(),
            past.gpus().into(),
            past.cost().into(),
            unknown_cell(&workload),
        ]);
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
    let over = workloads.iter().enumerate().filter(|(_, it)| !it.is_running && it.waits_for.is_none());
    let mut places =
        Vec::from_iter(over.map(|(place, it)| (place, it.past.total().gpus().map_or(-1.0, rounded))));
    places.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let row = |(place, _)| {
        let workload = workloads.get(place);
        let past = workload.past.total();
        let mut row = name_cells(&workload, request);
        row.push(state_cell(workloads.state_of(&workload)));
        row.extend(
            [past.gpus(), past.idle_gpus(), past.utilisation(), past.kwh(), past.cost()].map(Cell::from),
        );
        row.push(unknown_cell(&workload));
        row
    };
    let table = Table::new(&[&NAME_COLUMNS[..], &columns].concat(), "No job is known to have ended.");
    table.with_rows(places.into_iter().map(row), request.format)
}
