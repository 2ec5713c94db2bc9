//! The runs of jobs. A name can be used again, so a run is a job object with its time of creation.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::facts::{Facts, JOB_CREATED, JOB_ENDED, JOB_REQUEUED, JOB_STARTED, JOB_STATE};
use crate::levels::Level;
use crate::packed::{Packed, Packer};
use crate::spans::overlap;
use crate::{Allowance, Digest, Labels, Levels, Period};

/// The labels that name a job object.
const JOB: [&str; 6] = ["cluster", "namespace", "workload_kind", "workload", "job_kind", "job_name"];

/// One job object, as it was last seen. Times are in seconds since 1970.
#[derive(Debug)]
pub struct Run {
    /// The labels of its state's series.
    pub labels: Labels,
    /// When the object was made.
    pub created: Option<f64>,
    /// When it last went back to waiting, if it has.
    requeued: Option<f64>,
    /// When its first GPU pod started, after its latest wait.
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

/// Packs the runs that were seen in a period, and had not ended before it. A record has the labels of a run's
/// last state, and then the milliseconds at which it was first and last seen, made, started, ended and requeued.
pub(crate) fn pack(states: &Levels, times: [&Levels; 4], period: Period) -> Packed {
    let mut jobs = IndexMap::<Labels, Vec<(&Labels, &Level)>>::new();
    for (labels, level) in states.iter() {
        jobs.entry(labels.without("state")).or_default().push((labels, level));
    }
    let [created, started, ended, requeued] =
        times.map(|times| HashMap::<_, _>::from_iter(times.0.iter().map(|(job, levels)| (job, &levels[..]))));
    let mut packer = Packer::default();
    for (job, states) in &jobs {
        let mut creations = Vec::from_iter(created.get(job).copied().unwrap_or_default());
        creations.dedup_by_key(|level| level.value);
        for run in 0..creations.len().max(1) {
            // A run has the job's series until the next run of that name appears.
            let since = creations.get(run).filter(|_| run > 0).map_or(0, |level| level.span.start);
            let until = creations.get(run + 1).map_or(i64::MAX, |next| next.span.start);
            let window = overlap(&(since..until), &period.millis());
            let own_states = || states.iter().filter(|(_, level)| !overlap(&level.span, &window).is_empty());
            let Some(&(labels, last)) = own_states().max_by_key(|(_, level)| level.span.start) else {
                continue;
            };
            let first_seen = own_states().map(|(_, level)| level.span.start).min().unwrap_or(0);
            let seen = overlap(&(first_seen..last.span.end), &window);

            let created = creations.get(run).map(|level| level.value);
            let time = |times: &HashMap<_, &[Level]>| {
                let own = times.get(job)?.iter().filter(|level| level.span.start < window.end);
                // When a job's pods go, its status gives an earlier start than theirs.
                own.map(|level| level.value).filter(|&time| Some(time) >= created).reduce(f64::max)
            };
            let times = [created, time(&started), time(&ended), time(&requeued)]
                .map(|time| (time.unwrap_or(0.0) * 1000.0) as i64);
            if !(1..period.millis().start).contains(&times[2]) {
                packer.push(labels, &[&[seen.start, seen.end], &times[..]].concat());
            }
        }
    }
    packer.finish()
}

impl Run {
    /// The runs that the cluster has now and those that were seen in a period, the oldest first. `filtered` are
    /// the labels that the filters read. With them come the namespaces whose past runs are too many.
    pub(crate) fn all(
        present: &Facts,
        past: &[Arc<Digest>],
        period: Period,
        filtered: &[&str],
    ) -> (Vec<Self>, Vec<Labels>) {
        let mut allowance = Allowance::for_past_runs();
        let kept = JOB_STATE.labels(filtered);
        // Each run is there once for each sighting, with the time at which that ended.
        let mut runs = Vec::new();
        for (labels, numbers) in past.iter().flat_map(|digest| digest.runs(&kept)) {
            let [first_seen, last_seen, ref times @ ..] = Vec::from_iter(numbers)[..] else { continue };
            let time = |index: usize| (times[index] > 0).then(|| times[index] as f64 / 1000.0);
            let [created, started, ended, requeued] = [0, 1, 2, 3].map(time);
            if !overlap(&(first_seen..last_seen), &period.millis()).is_empty() && allowance.admits(&labels) {
                runs.push((
                    last_seen,
                    Self { labels, created, requeued, started, ended, exists: false, was_seen: true },
                ));
            }
        }
        runs.retain(|(_, run)| !allowance.is_exceeded(run.labels.get("namespace")));
        runs.extend(present.all(JOB_STATE).map(|(labels, _)| {
            let run = Self::read(labels, present);
            // A store can give an old state beside the new one. The end time tells which is which.
            (i64::MAX - i64::from(run.verdict().is_some() != run.ended.is_some()), run)
        }));

        runs.sort_unstable_by(|(a_seen, a), (b_seen, b)| a.cmp_keys(b).then(b_seen.cmp(a_seen)));
        runs.dedup_by(|(_, older), (_, newest)| {
            let is_same = older.cmp_keys(newest).is_eq();
            if is_same {
                newest.was_seen |= older.was_seen;
                newest.started = newest.started.into_iter().chain(older.started).reduce(f64::max);
                newest.requeued = newest.requeued.into_iter().chain(older.requeued).reduce(f64::max);
            }
            is_same
        });
        (runs.into_iter().map(|(_, run)| run).collect(), allowance.exceeded().collect())
    }

    fn read(labels: &Labels, facts: &Facts) -> Self {
        let job = labels.without("state");
        let created = facts.get(JOB_CREATED, &job);
        // An earlier run of the same name may have left its times.
        let time = |fact| facts.get(fact, &job).filter(|&time| Some(time) >= created);
        let [started, ended, requeued] = [JOB_STARTED, JOB_ENDED, JOB_REQUEUED].map(time);
        Self { labels: labels.clone(), created, requeued, started, ended, exists: true, was_seen: false }
    }

    /// Orders by the time of creation, and then by the name.
    fn cmp_keys(&self, other: &Self) -> std::cmp::Ordering {
        let [own_second, other_second] = [self, other].map(|run| run.created.map(|time| time as i64));
        let [own_name, other_name] = [self, other].map(|run| JOB.iter().map(|label| run.labels.get(label)));
        own_second.cmp(&other_second).then_with(|| own_name.cmp(other_name))
    }

    /// How it ended, if that was seen.
    pub(crate) fn verdict(&self) -> Option<&str> {
        Some(self.labels.get("state")).filter(|state| !["running", "waiting"].contains(state))
    }

    /// Its state. One that went away with no verdict is `inactive`.
    pub fn state(&self) -> &str {
        if self.exists { self.labels.get("state") } else { self.verdict().unwrap_or("inactive") }
    }

    /// The seconds of its latest wait, once that is over.
    pub fn wait(&self) -> Option<f64> {
        Some(self.started? - self.requeued.or(self.created)?).filter(|&seconds| seconds >= 0.0)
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
