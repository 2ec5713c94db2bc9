//! Free GPUs that are too few on their node for a waiting pod.

use std::collections::BTreeMap;

use crate::definitions::WHOLE_GPU;
use crate::{Coverage, Labels, MINUTE_MILLIS, Series};

/// Stranded hours are known only if the proxy read jobs for this part of the history.
const MIN_COVERAGE_OF_JOBS: f64 = 0.95;

/// The stranded GPUs, from the series that the proxy serves for each cluster and each size of waiting pod.
/// In each cluster, the size that strands the most counts.
pub fn stranded_gpus<'a>(series: impl IntoIterator<Item = (&'a Labels, f64)>) -> f64 {
    let mut by_cluster = BTreeMap::<&str, f64>::new();
    for (labels, devices) in series {
        if labels.get("resource") == WHOLE_GPU {
            let most = by_cluster.entry(labels.get("cluster")).or_default();
            *most = most.max(devices);
        }
    }
    by_cluster.values().fold(0.0, |sum, devices| sum + devices)
}

/// The stranded GPU-hours in the minutes that `ledger` covers, from those series' values at the end of each
/// minute. `jobs` has the minutes in which the proxy read jobs.
pub fn stranded_hours(series: &[Series], ledger: &Coverage, jobs: &Coverage) -> Option<f64> {
    let covered = || ledger.covered().iter().flat_map(|run| run.start..run.end);
    let with_jobs = covered().filter(|&minute| jobs.has(minute)).count();
    if (with_jobs as f64) < MIN_COVERAGE_OF_JOBS * ledger.covered_minutes() as f64 {
        return None;
    }
    let at_end_of = |minute: i64| {
        series.iter().filter_map(move |Series { labels, points }| {
            let index = points.binary_search_by_key(&((minute + 1) * MINUTE_MILLIS), |point| point.millis);
            Some((labels, points[index.ok()?].value))
        })
    };
    Some(covered().fold(0.0, |hours, minute| hours + stranded_gpus(at_end_of(minute)) / 60.0))
}
