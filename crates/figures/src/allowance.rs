//! Keeps one namespace's series about jobs from taking the memory of everyone's pages.

use std::collections::{BTreeSet, HashMap};

use crate::Labels;

/// A sweep of 5,000 jobs takes about half of this.
const BYTES_PER_NAMESPACE: usize = 16 << 20;

/// This is about 150,000 runs.
const BYTES_OF_PAST_RUNS: usize = 48 << 20;

/// What it takes to keep a series, beside its labels.
const BYTES_PER_SERIES: usize = 64;

/// The memory that each namespace's series have taken.
#[derive(Debug)]
pub struct Allowance {
    limit: usize,
    taken: HashMap<String, usize>,
    exceeded: BTreeSet<String>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { limit: BYTES_PER_NAMESPACE, taken: HashMap::new(), exceeded: BTreeSet::new() }
    }
}

impl Allowance {
    /// The allowance for the runs of a whole period.
    pub(crate) fn for_past_runs() -> Self {
        Self { limit: BYTES_OF_PAST_RUNS, ..Self::default() }
    }

    /// Counts a series, and tells whether its namespace is still within the limit.
    pub fn admits(&mut self, series: &Labels) -> bool {
        let namespace = series.get("namespace");
        let taken = self.taken.entry(namespace.to_owned()).or_default();
        *taken += series.bytes() + BYTES_PER_SERIES;
        if *taken > self.limit {
            self.exceed(namespace);
        }
        !self.is_exceeded(namespace)
    }

    /// Notes that a namespace's series were too many to fetch.
    pub(crate) fn exceed(&mut self, namespace: &str) {
        self.exceeded.insert(namespace.to_owned());
    }

    /// Whether a namespace is past the limit. None of its series is then to be used.
    pub fn is_exceeded(&self, namespace: &str) -> bool {
        self.exceeded.contains(namespace)
    }

    /// The labels of a series of [`OVER_LIMIT`](crate::facts::OVER_LIMIT) for each namespace past the limit.
    pub fn exceeded(&self) -> impl Iterator<Item = Labels> {
        self.exceeded.iter().map(|namespace| over_limit(namespace))
    }
}

/// The labels of the series which says that the pages leave out a namespace's jobs.
pub(crate) fn over_limit(namespace: &str) -> Labels {
    Labels::from_iter([("namespace", namespace), ("limit", "pages")])
}
