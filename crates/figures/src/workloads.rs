//! All that is known of each workload, from the ledger and from the series about jobs.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;

use crate::definitions::{WORKLOAD, WORKLOAD_KEY};
use crate::facts::{Facts, OF_JOBS, WAITING, WAITING_PODS, WAITING_SINCE};
use crate::{Answers, Filter, Group, Labels, Question, Row, Run, STATE, Selection, State, Window, ratio};

/// Labels of a ledger row that say nothing of a job, even where a scraper has put them on a job's series.
const OF_ROWS_ONLY: &[&str] =
    &["node", "gpu", "UUID", "modelName", "sharing", "mig_profile", "pod", "container", STATE];

/// One workload, as far as it passes the filters.
#[derive(Default)]
pub struct Workload<'a> {
    /// What it holds now.
    pub now: Group<'a>,
    /// What it held over the period.
    pub past: Group<'a>,
    /// Its rows on cards whose holders cannot be told, now and over the period.
    pub unknown: Group<'a>,
    /// Whether it has a row now, or a run that goes on.
    pub is_running: bool,
    /// Its runs in the period and those that go on now, the oldest first.
    pub runs: Vec<&'a Run>,
    /// When it began to wait, in seconds since 1970.
    pub waiting_since: Option<f64>,
    /// The series that says why it waits, if it does.
    pub waits_for: Option<&'a Labels>,
    /// The series of each size of pod that waits, with their number.
    pub waiting_pods: Vec<(&'a Labels, f64)>,
    /// The labels of each of its rows and series.
    labels: Vec<&'a Labels>,
}

impl<'a> Workload<'a> {
    /// Its labels [`WORKLOAD_KEY`].
    pub fn name(&self) -> Labels {
        self.labels.first().map(|labels| labels.only(WORKLOAD_KEY)).unwrap_or_default()
    }

    /// When it ended, or else when it last held a GPU, in seconds since 1970.
    pub fn end(&self) -> Option<f64> {
        let last_seen = || self.past.total().first_and_last_seen().map(|[_, last]| last);
        self.runs.last().and_then(|run| run.ended).or_else(last_seen)
    }

    /// The values that a label has on its rows and series.
    pub fn values(&self, label: &str) -> BTreeSet<&'a str> {
        self.labels.iter().map(|labels| labels.get(label)).filter(|value| !value.is_empty()).collect()
    }
}

/// One thing that is known of a workload.
#[derive(Clone, Copy)]
enum Part<'a> {
    Now(&'a Row),
    Past(&'a Row),
    Run(&'a Run),
    WaitsFor(&'a Labels),
    WaitingSince(&'a Labels, f64),
    WaitingPods(&'a Labels, f64),
}

impl<'a> Part<'a> {
    fn labels(self) -> &'a Labels {
        match self {
            Self::Now(row) | Self::Past(row) => &row.labels,
            Self::Run(run) => &run.labels,
            Self::WaitsFor(labels) | Self::WaitingSince(labels, _) | Self::WaitingPods(labels, _) => labels,
        }
    }
}

/// The workloads that pass the filters. There can be 100,000, so each is put together only when it is wanted.
pub struct Workloads<'a> {
    /// The parts of all workloads, and where each workload's start, in the order of their names.
    parts: Vec<Part<'a>>,
    starts: Vec<usize>,
    /// The filtered labels that ledger rows may have, and the series about jobs have not.
    pub lacked_labels: Vec<&'a str>,
    /// Whether the proxy reads jobs, so that no waiting job means that none waits.
    pub are_jobs_read: bool,
    /// Whether a namespace that may pass the filters has jobs now that its limit leaves out.
    pub are_some_left_out: bool,
    /// Whether there is a ledger now, so that no row means no GPU.
    has_ledger: bool,
    window: Window,
}

/// The runs that ended with a verdict.
#[derive(Clone, Copy)]
pub struct Verdicts {
    /// Those that succeeded.
    pub succeeded: f64,
    /// Those that succeeded or failed. A run that was stopped is neither.
    pub ended: f64,
}

impl Verdicts {
    fn of<'a>(runs: impl Iterator<Item = &'a Run>, window: Window) -> Self {
        let mut verdicts = Self { succeeded: 0.0, ended: 0.0 };
        for verdict in runs.filter(|run| run.ends_in(window)).filter_map(Run::verdict) {
            verdicts.succeeded += f64::from(verdict == "succeeded");
            verdicts.ended += f64::from(verdict == "succeeded" || verdict == "failed");
        }
        verdicts
    }

    /// The part that succeeded.
    pub fn success_rate(self) -> Option<f64> {
        ratio(Some(self.succeeded), Some(self.ended))
    }
}

impl<'a> Workloads<'a> {
    /// The labels by which a question must sum the period, for each workload to have its hours and owners.
    pub const LABELS: &'static [&'static str] =
        &["cluster", "namespace", "workload_kind", "workload", "team", "user"];

    /// `window` is the time whose ended runs count.
    pub fn new(question: &'a Question, answers: &'a Answers, window: Window) -> Self {
        let lacked_labels = lacked_labels(&question.selection, answers);
        let hours = answers.hours();
        let mut parts = Vec::from_iter(answers.now(&question.selection).rows().map(Part::Now));
        parts.extend(hours.rows().map(Part::Past));

        let of_jobs = question.selection.without(&lacked_labels);
        let mut runs =
            Vec::from_iter(answers.runs.iter().filter(|run| of_jobs.keeps(&run.labels, State::Held)));
        if !lacked_labels.is_empty() {
            // Only its rows can tell whether a job passes the other filters.
            let holders: HashSet<_> = parts.iter().map(|part| part.labels().only(Self::LABELS)).collect();
            runs.retain(|run| holders.contains(&run.labels.only(Self::LABELS)));
        }
        // One job's page shows runs outside the window if it has nothing else to show.
        let is_wanted = |run: &&Run| run.meets(window) || run.goes_on();
        if !(question.is_of_one_job && hours.is_empty()) || runs.iter().any(is_wanted) {
            runs.retain(is_wanted);
        }
        parts.extend(runs.into_iter().map(Part::Run));
        parts.extend(waits(&answers.facts).filter(|part| of_jobs.keeps(part.labels(), State::Held)));

        let (parts, starts) = by_name(parts);
        let are_jobs_read = answers.facts.has_any(OF_JOBS);
        Self {
            parts,
            starts,
            lacked_labels,
            are_jobs_read,
            are_some_left_out: answers.over_limit.now.iter().any(|namespace| !namespace.is_empty()),
            has_ledger: !answers.present.rows.is_empty(),
            window,
        }
    }

    /// Keeps only some of them.
    pub fn retain(&mut self, keep: impl Fn(&Self, &Workload<'a>) -> bool) {
        let (mut parts, mut starts) = (Vec::new(), Vec::new());
        for place in (0..self.count()).filter(|&place| keep(self, &self.get(place))) {
            starts.push(parts.len());
            parts.extend_from_slice(self.parts_of(place));
        }
        (self.parts, self.starts) = (parts, starts);
    }

    fn parts_of(&self, place: usize) -> &[Part<'a>] {
        &self.parts[self.starts[place]..self.starts.get(place + 1).copied().unwrap_or(self.parts.len())]
    }

    /// The verdicts of one workload's runs that ended in the window.
    pub fn verdicts_of(&self, workload: &Workload<'a>) -> Verdicts {
        Verdicts::of(workload.runs.iter().copied(), self.window)
    }

    /// Whether a workload is in a state, or has a run that ended so in the window.
    pub fn has_state(&self, workload: &Workload<'a>, state: &str) -> bool {
        self.state_of(workload) == state
            || workload.runs.iter().any(|run| run.ends_in(self.window) && run.verdict() == Some(state))
    }

    /// Their number.
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The workload at one place in the order of their names.
    pub fn get(&self, place: usize) -> Workload<'a> {
        let mut workload = Workload::default();
        for &part in self.parts_of(place) {
            workload.labels.push(part.labels());
            match part {
                Part::Now(row) | Part::Past(row) if row.state != State::Held => workload.unknown.push(row),
                Part::Now(row) => workload.now.push(row),
                Part::Past(row) => workload.past.push(row),
                Part::Run(run) => workload.runs.push(run),
                Part::WaitsFor(labels) => workload.waits_for = workload.waits_for.or(Some(labels)),
                Part::WaitingSince(_, since) => {
                    workload.waiting_since = Some(since.min(workload.waiting_since.unwrap_or(since)));
                }
                Part::WaitingPods(labels, pods) => workload.waiting_pods.push((labels, pods)),
            }
            workload.is_running |= match part {
                Part::Now(_) => true,
                Part::Run(run) => self.lacked_labels.is_empty() && run.state() == "running",
                _ => false,
            };
        }
        workload
    }

    /// Each workload, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = Workload<'a>> {
        (0..self.count()).map(|place| self.get(place))
    }

    /// The workloads that wait for GPUs.
    pub fn waiting(&self) -> impl Iterator<Item = Workload<'a>> {
        let waits = self.parts.iter().enumerate().filter(|(_, part)| matches!(part, Part::WaitsFor(_)));
        let places = waits.map(|(index, _)| self.starts.partition_point(|&start| start <= index) - 1);
        BTreeSet::from_iter(places).into_iter().map(|place| self.get(place))
    }

    /// Whether jobs wait of which it cannot be told if they pass the filters.
    pub fn waiting_is_unfiltered(&self) -> bool {
        !self.lacked_labels.is_empty() && self.waiting().next().is_some()
    }

    /// The number of workloads that wait, if that can be told.
    pub fn count_waiting(&self) -> Option<f64> {
        let is_known = self.are_jobs_read && !self.waiting_is_unfiltered() && !self.are_some_left_out;
        is_known.then(|| self.waiting().count() as f64)
    }

    /// The number of workloads that run, if that can be told.
    pub fn count_running(&self) -> Option<f64> {
        self.has_ledger.then(|| self.iter().filter(|workload| workload.is_running).count() as f64)
    }

    /// The verdicts of the runs that ended in the window.
    pub fn verdicts(&self) -> Verdicts {
        let runs =
            self.parts.iter().filter_map(|part| if let Part::Run(run) = part { Some(*run) } else { None });
        Verdicts::of(runs, self.window)
    }

    /// The state of a workload's newest run, unless it runs or waits. `inactive` is one that holds no GPU now,
    /// and has no verdict.
    pub fn state_of(&self, workload: &Workload<'a>) -> &'a str {
        match workload.runs.last().map(|run| run.state()) {
            _ if workload.is_running => "running",
            _ if workload.waits_for.is_some() => "waiting",
            Some(state) if state != "inactive" => state,
            _ if self.has_ledger => "inactive",
            _ => "unknown",
        }
    }
}

fn waits(facts: &Facts) -> impl Iterator<Item = Part<'_>> {
    let reasons = facts.all(WAITING).map(|(labels, _)| Part::WaitsFor(labels));
    let times = facts.all(WAITING_SINCE).map(|(labels, since)| Part::WaitingSince(labels, since));
    reasons.chain(times).chain(facts.all(WAITING_PODS).map(|(labels, pods)| Part::WaitingPods(labels, pods)))
}

/// Puts the parts in the order of their workloads' names, and gives the place at which each workload's start.
fn by_name(parts: Vec<Part<'_>>) -> (Vec<Part<'_>>, Vec<usize>) {
    let mut names = IndexSet::new();
    let named = parts.into_iter().filter(|part| !part.labels().get("workload").is_empty());
    let mut parts =
        Vec::from_iter(named.map(|part| (names.insert_full(part.labels().only(WORKLOAD_KEY)).0, part)));
    parts.sort_by_key(|&(name, _)| name);
    let mut workloads = Vec::from_iter(parts.chunk_by(|(a, _), (b, _)| a == b));
    workloads.sort_unstable_by_key(|parts| &names[parts[0].0]);

    let (mut in_order, mut starts) = (Vec::with_capacity(parts.len()), Vec::new());
    for parts in workloads {
        starts.push(in_order.len());
        in_order.extend(parts.iter().map(|&(_, part)| part));
    }
    (in_order, starts)
}

fn lacked_labels<'s>(selection: &'s Selection, answers: &Answers) -> Vec<&'s str> {
    let is_on_jobs = |label| {
        let waits = answers.facts.all(WAITING).map(|(labels, _)| labels);
        let mut series = answers.runs.iter().map(|run| &run.labels).chain(waits);
        WORKLOAD.contains(&label)
            || (!OF_ROWS_ONLY.contains(&label) && series.any(|labels| !labels.get(label).is_empty()))
    };
    let labels: BTreeSet<_> = selection.filters().iter().map(Filter::label).collect();
    labels.into_iter().filter(|&label| !is_on_jobs(label)).collect()
}
