//! Free GPUs that are too few on their node for a waiting pod.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::definitions::is_whole_gpu;
use crate::facts::STRANDED;
use crate::missing::ClusterHistory;
use crate::presence::Presence;
use crate::spans::{Spans, hours};
use crate::{Digest, Labels, Period};

/// Stranded hours are known only if the proxy read jobs for this part of the history.
const MIN_COVERAGE_OF_JOBS: f64 = 0.95;

/// The stranded GPUs, from the series that the proxy serves for each cluster and each size of waiting pod.
/// For each cluster and resource, the size that strands the most counts.
pub fn stranded_gpus<'a>(series: impl IntoIterator<Item = (&'a Labels, f64)>) -> f64 {
    let mut by_resource = BTreeMap::<_, f64>::new();
    for (labels, devices) in series {
        if is_whole_gpu(labels.get("resource")) {
            let most = by_resource.entry((labels.get("cluster"), labels.get("resource"))).or_default();
            *most = most.max(devices);
        }
    }
    by_resource.values().fold(0.0, |sum, devices| sum + devices)
}

/// The stranded GPU-hours of a period, if the proxies read jobs for nearly all of its history.
pub(crate) fn stranded_hours(digests: &[Arc<Digest>], period: Period) -> Option<f64> {
    let mut presence = Presence::default();
    digests.iter().for_each(|digest| presence.add(&digest.presence, &period.millis()));
    let (mut with_cards, mut with_jobs) = (0, 0);
    for cluster in presence.0.values() {
        let seen = cluster.seen();
        with_cards += seen.millis();
        with_jobs += seen.shared_with(&ClusterHistory::new(cluster, period.millis()).listing).millis();
    }
    if (with_jobs as f64) < MIN_COVERAGE_OF_JOBS * with_cards as f64 {
        return None;
    }

    let mut stranded = 0.0;
    // Digests can overlap, where one is of a part of another's hour.
    let mut uncounted = Spans::from(period.millis());
    for digest in digests.iter().filter(|digest| digest.has_levels(STRANDED.metric)) {
        let time = uncounted.within(&digest.steps.period.millis());
        uncounted = uncounted.without(&time);
        let series = Vec::from_iter(digest.levels(STRANDED.metric));
        let levels = series.iter().flat_map(|(_, levels)| levels);
        let changes = BTreeSet::from_iter(levels.flat_map(|level| [level.span.start, level.span.end]));
        for (&start, &end) in changes.iter().zip(changes.iter().skip(1)) {
            let standing = series.iter().filter_map(|(labels, levels)| {
                let level = levels.get(levels.partition_point(|level| level.span.end <= start))?;
                (level.span.start <= start).then_some((labels, level.value))
            });
            stranded += stranded_gpus(standing) * hours(time.within(&(start..end)).millis());
        }
    }
    Some(stranded)
}
