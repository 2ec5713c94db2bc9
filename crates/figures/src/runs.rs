//! The runs of jobs. A name can be used again, so a run is a job object with its time of creation.

use std::collections::BTreeMap;

use crate::Labels;
use crate::facts::{Facts, JOB_CREATED, JOB_ENDED, JOB_STARTED, JOB_STATE, RUN};

/// The labels that name a job object.
const JOB: [&str; 6] = ["cluster", "namespace", "workload_kind", "workload", "job_kind", "job_name"];

/// One job object, as it was last seen. Times are in seconds since 1970.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The labels of its state's series.
    pub labels: &'a Labels,
    /// When the object was made.
    pub created: Option<f64>,
    /// When its first GPU pod started.
    pub started: Option<f64>,
    /// When it got its verdict.
    pub ended: Option<f64>,
    /// Whether the cluster has it now.
    exists: bool,
    /// Whether the store saw it in the range.
    was_seen: bool,
}

/// A span of time, in seconds since 1970.
#[derive(Clone, Copy)]
pub struct Window {
    /// Its first instant.
    pub start: f64,
    /// The instant after its last. It is infinite where the window reaches up to the present.
    pub end: f64,
}

impl<'a> Run<'a> {
    /// The runs that the cluster has now and those of the range, the oldest first.
    pub(crate) fn all(present: &'a Facts, past: Option<&'a Facts>) -> Vec<Self> {
        let mut runs = BTreeMap::<_, Self>::new();
        if let Some(past) = past {
            // In the past, the value of a state is the time at which it was last seen.
            let mut states = Vec::from_iter(past.all(JOB_STATE));
            states.sort_by(|(_, a), (_, b)| a.total_cmp(b));
            for (labels, _) in states {
                let run = Self::read(labels, past, labels.get(RUN).parse().ok());
                runs.insert(run.key(), Self { was_seen: true, ..run });
            }
        }
        for (labels, _) in present.all(JOB_STATE) {
            let created = present.get(JOB_CREATED, &labels.without("state"));
            let mut run = Self { exists: true, ..Self::read(labels, present, created) };
            if let Some(known) = runs.get(&run.key()) {
                // A store can give an old state beside the new one. The end time tells which is which.
                if known.exists && run.verdict().is_some() != run.ended.is_some() {
                    continue;
                }
                run.was_seen = known.was_seen;
            }
            runs.insert(run.key(), run);
        }
        runs.into_values().collect()
    }

    fn read(labels: &'a Labels, facts: &Facts, created: Option<f64>) -> Self {
        let job = labels.without("state");
        // An earlier run of the same name may have left its times.
        let time = |fact| facts.get(fact, &job).filter(|&time| Some(time) >= created);
        let [started, ended] = [JOB_STARTED, JOB_ENDED].map(time);
        Self { labels, created, started, ended, exists: false, was_seen: false }
    }

    fn key(&self) -> (Option<i64>, Labels) {
        (self.created.map(|time| time as i64), self.labels.only(&JOB))
    }

    /// How it ended, if that was seen.
    pub(crate) fn verdict(&self) -> Option<&'a str> {
        Some(self.labels.get("state")).filter(|state| !["running", "waiting"].contains(state))
    }

    /// Its state. One that went away with no verdict is `inactive`.
    pub fn state(&self) -> &'a str {
        if self.exists { self.labels.get("state") } else { self.verdict().unwrap_or("inactive") }
    }

    /// The seconds from its creation to its first pod.
    pub fn wait(&self) -> Option<f64> {
        Some(self.started? - self.created?)
    }

    /// Whether it runs or waits now.
    pub(crate) fn goes_on(&self) -> bool {
        self.exists && self.verdict().is_none()
    }

    /// Whether a part of its life is in the window.
    pub(crate) fn meets(&self, window: Window) -> bool {
        let began_before_end = self.created.is_none_or(|created| created < window.end);
        match self.ended {
            Some(ended) => began_before_end && ended >= window.start,
            None => began_before_end && (self.was_seen || window.end.is_infinite()),
        }
    }

    /// Whether it ended in the window. With no end time, it counts where its verdict was seen.
    pub(crate) fn ends_in(&self, window: Window) -> bool {
        self.verdict().is_some() && self.meets(window) && self.ended.is_none_or(|ended| ended < window.end)
    }
}
