//! Has the store count its samples, so that an answer which lacks some of them is noticed.
//!
//! Behind one address there may be replicas with different histories. All counts of a time come in one answer,
//! and so from one replica, and each other answer is held against them.

use std::collections::BTreeMap;

use labelgraft_figures::{Digest, Labels, Period, Series};
use labelgraft_ledger::names::SHARE;

use crate::api::{end_of, within_limits};
use crate::selector::Selector;
use crate::{SourceError, Store};

/// The label by which an answer says what a count is of, unless that is a card's shares.
const COUNTED: &str = "counted";

/// So many samples of a card may arrive between their count and their reading.
const ARRIVING_PER_CARD: f64 = 10.0;

/// The number of samples of each metric, in [`counted_time`].
pub(crate) type Counts = BTreeMap<&'static str, f64>;

/// Whether the first has more samples of any metric than the second.
pub(crate) fn has_more(first: &Counts, second: &Counts) -> bool {
    first.iter().any(|(metric, &count)| count > second.get(metric).copied().unwrap_or(0.0))
}

/// What a store says that it has of some time.
#[derive(Default)]
pub(crate) struct Census {
    /// The shares of each card, by its label `UUID`. A card may be there several times.
    pub cards: Vec<(Labels, f64)>,
    /// The other metrics that were asked about.
    pub totals: Counts,
}

/// The time over which samples are counted. It is a little less than is fetched, since stores differ on the
/// edges of a range.
fn counted_time(period: Period) -> Period {
    let needed = Digest::time_needed(period);
    Period { start: needed.start + 1, ..needed }
}

/// The samples of a series that a census of a period counts.
pub(crate) fn count_in(series: &Series, period: Period) -> f64 {
    let time = counted_time(period).millis();
    let up_to = |millis| series.points.partition_point(|point| point.millis <= millis);
    (up_to(time.end) - up_to(time.start)) as f64
}

impl Store {
    /// Counts the shares of some cards, and all samples of some metrics, for the digest of a period.
    pub(crate) async fn census(
        &self,
        cards: Option<&Selector>,
        metrics: &[&'static str],
        period: Period,
    ) -> Result<Census, SourceError> {
        if self.simulated.is_some() {
            return Ok(Census::default());
        }
        let count = |part: Period| async move {
            let range = format!("[{}m]", part.minutes());
            let of_cards =
                cards.map(|cards| format!("sum by (UUID) (count_over_time({SHARE}{cards}{range}))"));
            let totals = metrics.iter().map(|metric| {
                format!(
                    r#"label_replace(sum(count_over_time({metric}{range})), "{COUNTED}", "{metric}", "", "")"#
                )
            });
            self.query(&Vec::from_iter(of_cards.into_iter().chain(totals)).join(" or "), end_of(part)).await
        };
        let time = counted_time(period);
        let mut census = Census::default();
        for (labels, count) in within_limits(time, time.minutes(), count).await? {
            match metrics.iter().find(|metric| metric.eq_ignore_ascii_case(labels.get(COUNTED))) {
                Some(metric) => *census.totals.entry(metric).or_default() += count,
                None => census.cards.push((labels, count)),
            }
        }
        Ok(census)
    }
}

impl Census {
    /// Whether it came from a replica with less history than gave so many shares.
    pub(crate) fn is_short_of(&self, shares: f64) -> bool {
        shares > self.cards.iter().map(|(_, count)| count + ARRIVING_PER_CARD).sum()
    }
}
