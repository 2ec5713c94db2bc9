//! Reads the history of the series beside the ledger, within each namespace's limit.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use labelgraft_figures::facts::{JOB_CREATED, JOB_ENDED, JOB_REQUEUED, JOB_STARTED, JOB_STATE, OVER_LIMIT};
use labelgraft_figures::{Allowance, Digest, Labels, Levels, Period, Prices, Series, Thinned};
use labelgraft_jobs::names::{POD_RUNNING_DEVICES, WORKLOAD_PENDING_DEVICES};
use labelgraft_ledger::names::UNPLACED;
use parking_lot::Mutex;

use crate::SourceError;
use crate::census::{Counts, count_in};
use crate::reader::Reader;
use crate::selector::Selector;

/// The metrics that the runs of jobs are made of.
pub(crate) const OF_RUNS: [&str; 5] =
    [JOB_STATE.metric, JOB_CREATED.metric, JOB_STARTED.metric, JOB_ENDED.metric, JOB_REQUEUED.metric];

/// The metrics of unseen hours. Past its limit, a namespace's series keep only the labels that it cannot edit.
const OF_GRANTS: [&str; 2] = [UNPLACED, POD_RUNNING_DEVICES];
const OF_A_GRANT: &[&str] = &["cluster", "node", "namespace", "team", "pod", "container", "resource"];

/// These series are first asked for over this many minutes.
const FIRST_MINUTES: i64 = 100;

pub(crate) type ByMetric = BTreeMap<&'static str, Levels>;

/// Whether a tenant decides how many series a metric has.
fn is_of_jobs(metric: &str) -> bool {
    OF_RUNS.contains(&metric) || metric == WORKLOAD_PENDING_DEVICES
}

/// What is noted of the series as they come.
#[derive(Default)]
struct Intake {
    allowance: Allowance,
    hasher: RandomState,
    /// A series that comes in several parts takes from the allowance once.
    admitted: HashSet<u64>,
}

impl Intake {
    fn admits(&mut self, metric: &str, series: &Labels) -> bool {
        if self.allowance.is_exceeded(series.get("namespace")) {
            return false;
        }
        !self.admitted.insert(self.hasher.hash_one((metric, series))) || self.allowance.admits(series)
    }
}

impl Reader<'_> {
    /// The levels that bear on a period. A namespace whose runs pass the limit gets a series of [`OVER_LIMIT`]
    /// in their place.
    pub(crate) async fn levels(
        &self,
        metrics: &[&'static str],
        selector: &Selector,
        period: Period,
    ) -> Result<(ByMetric, Counts), SourceError> {
        if metrics.is_empty() {
            return Ok(Default::default());
        }
        let intake = Mutex::new(Intake::default());
        let thin = |metric, mut series: Series| {
            if OF_GRANTS.contains(&metric) && !intake.lock().admits(metric, &series.labels) {
                series.labels = series.labels.only(OF_A_GRANT);
            }
            let is_kept = !is_of_jobs(metric) || intake.lock().admits(metric, &series.labels);
            (metric, count_in(&series, period), is_kept.then(|| Thinned::from(series)))
        };
        let time = Prices::time_needed(Digest::time_needed(period));
        let answer = self.samples(metrics, selector, time, FIRST_MINUTES, thin).await?;

        let allowance = intake.into_inner().allowance;
        let over_limit = allowance.exceeded().map(|labels| Thinned::throughout(labels, period));
        let mut by_metric = BTreeMap::from([(OVER_LIMIT.metric, Vec::from_iter(over_limit))]);
        let mut counts = Counts::new();
        for (metric, count, series) in answer {
            *counts.entry(metric).or_default() += count;
            let is_within_limit = |series: &Thinned| {
                !is_of_jobs(metric) || !allowance.is_exceeded(series.labels().get("namespace"))
            };
            by_metric.entry(metric).or_default().extend(series.filter(is_within_limit));
        }
        let levels = by_metric.into_iter().map(|(metric, series)| (metric, Levels::from_iter(series)));
        Ok((levels.collect(), counts))
    }
}
