//! The cells, tile and panel about workloads that several pages have.

use labelgraft_figures::definitions::whole_gpu_resources;
use labelgraft_figures::{Answers, Labels, OTHERS, OverLimit, Verdicts, Workload, Workloads};

use crate::page::{Panel, Tile};
use crate::request::{Request, View};
use crate::table::{Cell, Column, Table, figure, text};
use crate::unit::Unit;

pub(crate) const NO_JOBS: &str =
    "There are no series about jobs and queues. The proxy serves them with kubernetes.watch: [jobs].";

/// The most namespaces past their limit that a page names.
const NAMED_NAMESPACES: usize = 20;

/// The columns of [`name_cells`].
pub(crate) const NAME_COLUMNS: [Column; 6] = [
    text("cluster", ""),
    text("namespace", ""),
    text("workload_kind", ""),
    text("workload", "Job"),
    text("team", "Team"),
    text("user", "Person"),
];

pub(crate) fn name_cells(workload: &Workload<'_>, request: &Request) -> Vec<Cell> {
    let name = workload.name();
    let place = ["cluster", "namespace", "workload_kind"].map(|label| name.get(label));
    let mut cells: Vec<Cell> = place.map(Cell::from).into();
    cells.push(Cell::link(name.get("workload"), request.job_link(&name)).aside(&place));
    cells.push(label_cell(workload, "team", request));
    cells.push(label_cell(workload, "user", request));
    cells
}

/// A team as a link to its people, or a person or a queue as a link to their jobs.
pub(crate) fn owner_cell(labels: &Labels, label: &str, request: &Request) -> Cell {
    match labels.get(label) {
        OTHERS => OTHERS.into(),
        value => Cell::link(
            value,
            request.link(if label == "team" { View::People } else { View::Jobs }, &labels.only(&[label])),
        ),
    }
}

/// A workload's values of a label, as a link if there is just one.
pub(crate) fn label_cell(workload: &Workload<'_>, label: &str, request: &Request) -> Cell {
    match Vec::from_iter(workload.values(label))[..] {
        [value] => owner_cell(&Labels::from_iter([(label, value)]), label, request),
        ref values => values.join(", ").as_str().into(),
    }
}

pub(crate) fn state_cell(state: &str) -> Cell {
    let colour = match state {
        "running" => "busy",
        "waiting" => "waiting",
        "succeeded" => "held",
        "failed" => "fault",
        _ => "free",
    };
    Cell::badge(state, colour)
}

/// A mark for a workload whose figures leave out cards, because their holders cannot be told.
pub(crate) fn unknown_cell(workload: &Workload<'_>) -> Cell {
    if workload.unknown.is_empty() { Cell::default() } else { Cell::badge("holders not known", "unknown") }
}

/// Says which jobs are left out of the lists, or are listed without some of the filters.
pub(crate) fn notices(workloads: &Workloads<'_>, answers: &Answers) -> Vec<String> {
    let mut notices = Vec::new();
    if workloads.waiting_is_unfiltered() {
        let labels = workloads.lacked_labels.join(", ");
        notices.push(format!(
            "A job that waits has no `{labels}` yet, so the waiting jobs are listed without that filter."
        ));
    }
    let OverLimit { now, in_period } = &answers.over_limit;
    for namespace in now.union(in_period).take(NAMED_NAMESPACES) {
        let has = if now.contains(namespace) { "has" } else { "had" };
        notices.push(match namespace.as_str() {
            "" => format!("A namespace {has} more jobs than its limit, so any of yours there may not be listed."),
            _ => format!(
                "The namespace `{namespace}` {has} more jobs than its limit, so not all of them are listed or \
                 counted. Its GPUs, hours and cost are whole."
            ),
        });
    }
    notices
}

pub(crate) fn waiting_tile(workloads: &Workloads<'_>, request: &Request) -> Tile {
    let first = workloads.waiting().filter_map(|workload| workload.waiting_since).reduce(f64::min);
    let remark = match first {
        _ if workloads.waiting_is_unfiltered() => {
            format!("not known by {}", workloads.lacked_labels.join(", "))
        }
        _ if !workloads.are_jobs_read => "jobs are not read".to_owned(),
        _ if workloads.are_some_left_out => format!("{} are listed", workloads.waiting().count()),
        None => "now".to_owned(),
        Some(since) => format!("longest {}", Unit::Seconds.write(Some(request.now() - since))),
    };
    Tile::new("waiting_workloads", "Jobs waiting", Unit::Number, workloads.count_waiting()).remark(remark)
}

/// The columns of [`verdict_cells`].
pub(crate) const VERDICT_COLUMNS: [Column; 2] = [
    figure("succeeded_runs", "Runs succeeded", Unit::Number),
    figure("failed_runs", "Runs failed", Unit::Number),
];

/// They are empty for a workload with no verdict in the range.
pub(crate) fn verdict_cells(verdicts: Verdicts) -> [Cell; 2] {
    [verdicts.succeeded, verdicts.ended - verdicts.succeeded]
        .map(|runs| Some(runs).filter(|_| verdicts.ended > 0.0).into())
}

/// What one size of waiting pod asks for.
pub(crate) fn size_in_words(size: &Labels) -> String {
    // `GPU` stands for any vendor's name for that, as in `GPU_shared`.
    let resource = size.get("resource").to_owned();
    let resource = whole_gpu_resources().fold(resource, |name, whole| name.replace(&whole, "GPU"));
    format!("{} {resource}", size.get("devices_per_pod"))
}

pub(crate) fn waiting_panel(workloads: &Workloads<'_>, request: &Request) -> Panel {
    let columns = [
        figure("wait_seconds", "Waited", Unit::Seconds),
        text("wants", "Pods × size"),
        text("reason", "Why"),
        text("message", ""),
    ];
    // Only the list of jobs reads the runs of its range.
    let verdicts: &[Column] = if request.view == View::Jobs { &VERDICT_COLUMNS } else { &[] };
    let mut waiting = Vec::from_iter(workloads.waiting());
    waiting
        .sort_by(|a, b| a.waiting_since.unwrap_or(f64::MAX).total_cmp(&b.waiting_since.unwrap_or(f64::MAX)));
    let row = |place: usize| {
        let workload = &waiting[place];
        let [reason, message] =
            ["reason", "message"].map(|label| workload.waits_for.map_or("", |why| why.get(label)));
        let wants =
            workload.waiting_pods.iter().map(|(size, pods)| format!("{pods} × {}", size_in_words(size)));
        let mut row = name_cells(workload, request);
        row.push(workload.waiting_since.map(|since| request.now() - since).into());
        row.push(Vec::from_iter(wants).join(", ").as_str().into());
        row.push(Cell::badge(reason, "waiting").aside(&[message]));
        row.push(message.into());
        row.extend(verdict_cells(workloads.verdicts_of(workload)).into_iter().take(verdicts.len()));
        row
    };
    let table = Table::new(&[&NAME_COLUMNS[..], &columns, verdicts].concat(), "Nothing waits for GPUs.");
    let table = table.with_rows(waiting.len(), row, "waiting", request);
    let table = if workloads.are_jobs_read { Ok(table) } else { Err(NO_JOBS.to_owned()) };
    Panel::table("waiting", "Waiting for GPUs", table).wide()
}
