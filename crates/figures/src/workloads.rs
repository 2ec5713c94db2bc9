//! All that is known of each workload, from the ledger and from the series about jobs.

use std::collections::{BTreeMap, BTreeSet};

use crate::definitions::{WORKLOAD, WORKLOAD_KEY};
use crate::facts::{Facts, JOB_STATE, OF_JOBS, WAITING, WAITING_PODS, WAITING_SINCE};
use crate::{Answers, Filter, Group, Labels, Question, Row, Run, STATE, Selection, State, Window, ratio};

/// Labels of a ledger row that say nothing of a job, even where a scraper has put them on a job's series.
const OF_ROWS_ONLY: &[&str] = &["node", "gpu", "UUID", "modelName", "sharing", "pod", "container", STATE];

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
    pub runs: Vec<Run<'a>>,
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
    /// The values that a label has on its rows and series.
    pub fn values(&self, label: &str) -> BTreeSet<&'a str> {
        self.labels.iter().map(|labels| labels.get(label)).filter(|value| !value.is_empty()).collect()
    }
}

/// The workloads that pass the filters.
pub struct Workloads<'a> {
    /// By the labels [`WORKLOAD_KEY`].
    pub by_name: BTreeMap<Labels, Workload<'a>>,
    /// The filtered labels that ledger rows may have, and the series about jobs have not.
    pub lacked_labels: Vec<&'a str>,
    /// Whether the proxy reads jobs, so that no waiting job means that none waits.
    pub are_jobs_read: bool,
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
        let past_runs = answers.past.runs.as_ref().ok();
        let mut all = Self {
            by_name: BTreeMap::new(),
            lacked_labels: lacked_labels(&question.selection, [&answers.facts].into_iter().chain(past_runs)),
            are_jobs_read: answers.facts.has_any(OF_JOBS),
            has_ledger: !answers.present.rows.is_empty(),
            window,
        };
        let hours = answers.hours();
        all.add_rows(&answers.now(&question.selection), &hours);

        let of_jobs = question.selection.without(&all.lacked_labels);
        let mut runs = Run::all(&answers.facts, past_runs);
        runs.retain(|run| of_jobs.keeps(run.labels, State::Held));
        all.add_runs(runs, question.is_of_one_job && hours.is_empty());
        all.add_waits(&answers.facts, &of_jobs);
        all.by_name.retain(|name, _| !name.get("workload").is_empty());
        all
    }

    fn named(&mut self, labels: &'a Labels) -> &mut Workload<'a> {
        let workload = self.by_name.entry(labels.only(WORKLOAD_KEY)).or_default();
        workload.labels.push(labels);
        workload
    }

    fn add_rows(&mut self, now: &Group<'a>, hours: &Group<'a>) {
        for row @ Row { labels, state, .. } in now.rows() {
            let workload = self.named(labels);
            workload.is_running = true;
            let group = if *state == State::Held { &mut workload.now } else { &mut workload.unknown };
            group.push(row);
        }
        for row @ Row { labels, state, .. } in hours.rows() {
            let workload = self.named(labels);
            let group = if *state == State::Held { &mut workload.past } else { &mut workload.unknown };
            group.push(row);
        }
    }

    /// With `any_will_do`, runs outside the window are kept if there is no other.
    fn add_runs(&mut self, mut runs: Vec<Run<'a>>, any_will_do: bool) {
        let passes_all_filters = self.lacked_labels.is_empty();
        if !passes_all_filters {
            // Only its rows can tell whether a job passes the other filters.
            let rows = self.by_name.values().flat_map(|workload| &workload.labels);
            let holders: BTreeSet<_> = rows.map(|labels| labels.only(Self::LABELS)).collect();
            runs.retain(|run| holders.contains(&run.labels.only(Self::LABELS)));
        }
        let window = self.window;
        let is_wanted = |run: &Run<'_>| run.meets(window) || run.goes_on();
        if !any_will_do || runs.iter().any(is_wanted) {
            runs.retain(is_wanted);
        }
        for run in runs {
            let workload = self.named(run.labels);
            workload.is_running |= passes_all_filters && run.state() == "running";
            workload.runs.push(run);
        }
    }

    fn add_waits(&mut self, facts: &'a Facts, filters: &Selection) {
        let passing = |fact| facts.all(fact).filter(|(labels, _)| filters.keeps(labels, State::Held));
        for (labels, _) in passing(WAITING) {
            self.named(labels).waits_for.get_or_insert(labels);
        }
        for (labels, since) in passing(WAITING_SINCE) {
            let earliest = self.named(labels).waiting_since.get_or_insert(since);
            *earliest = earliest.min(since);
        }
        for (labels, pods) in passing(WAITING_PODS) {
            self.named(labels).waiting_pods.push((labels, pods));
        }
    }

    /// The workloads that wait for GPUs, with their names.
    pub fn waiting(&self) -> impl Iterator<Item = (&Labels, &Workload<'a>)> {
        self.by_name.iter().filter(|(_, workload)| workload.waits_for.is_some())
    }

    /// Whether jobs wait of which it cannot be told if they pass the filters.
    pub fn waiting_is_unfiltered(&self) -> bool {
        !self.lacked_labels.is_empty() && self.waiting().next().is_some()
    }

    /// The number of workloads that wait, if that can be told.
    pub fn count_waiting(&self) -> Option<f64> {
        (self.are_jobs_read && !self.waiting_is_unfiltered()).then(|| self.waiting().count() as f64)
    }

    /// The number of workloads that run, if that can be told.
    pub fn count_running(&self) -> Option<f64> {
        self.has_ledger.then(|| self.by_name.values().filter(|workload| workload.is_running).count() as f64)
    }

    /// The verdicts of the runs that ended in the window.
    pub fn verdicts(&self) -> Verdicts {
        let count = |verdict| {
            let runs = self.by_name.values().flat_map(|workload| &workload.runs);
            runs.filter(|run| run.ends_in(self.window) && run.verdict() == Some(verdict)).count() as f64
        };
        Verdicts { succeeded: count("succeeded"), ended: count("succeeded") + count("failed") }
    }

    /// The state of a workload's newest run, unless it runs or waits. `inactive` is one that holds no GPU now,
    /// and has no verdict.
    pub fn state_of(&self, workload: &Workload<'a>) -> &'a str {
        match workload.runs.last().map(Run::state) {
            _ if workload.is_running => "running",
            _ if workload.waits_for.is_some() => "waiting",
            Some(state) if state != "inactive" => state,
            _ if self.has_ledger => "inactive",
            _ => "unknown",
        }
    }
}

fn lacked_labels<'s, 'f>(selection: &'s Selection, facts: impl Iterator<Item = &'f Facts>) -> Vec<&'s str> {
    let series = Vec::from_iter(facts.flat_map(|facts| facts.all(JOB_STATE).chain(facts.all(WAITING))));
    let is_on_jobs = |label| {
        WORKLOAD.contains(&label)
            || (!OF_ROWS_ONLY.contains(&label)
                && series.iter().any(|(labels, _)| !labels.get(label).is_empty()))
    };
    let labels: BTreeSet<_> = selection.filters().iter().map(Filter::label).collect();
    labels.into_iter().filter(|&label| !is_on_jobs(label)).collect()
}
