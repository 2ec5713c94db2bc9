//! The minutes of a period in which a store has the ledger.

use crate::Period;

/// A period, divided into the stretches in which the store has any ledger row and the gaps between them.
#[derive(Clone, Debug)]
pub struct Coverage {
    period: Period,
    covered: Vec<Period>,
    gaps: Vec<Period>,
}

impl Coverage {
    /// `is_scraped` says whether a minute has a sample. It is also asked of the one on either side of the period.
    ///
    /// A lone minute between two of them is covered, so that a scrape every two minutes leaves no gap.
    pub fn new(period: Period, is_scraped: impl Fn(i64) -> bool) -> Self {
        let is_covered =
            |minute: i64| is_scraped(minute) || (is_scraped(minute - 1) && is_scraped(minute + 1));
        let runs = period.runs(|minute| is_covered(minute) != is_covered(minute - 1));
        let (covered, gaps) = runs.into_iter().partition(|run| is_covered(run.start));
        Self { period, covered, gaps }
    }

    /// The part of the period's minutes that is covered, from 0 to 1.
    pub fn ratio(&self) -> f64 {
        self.covered_minutes() as f64 / self.period.minutes() as f64
    }

    /// The stretches that are in no figure, in order.
    pub fn gaps(&self) -> &[Period] {
        &self.gaps
    }

    pub(crate) fn covered(&self) -> &[Period] {
        &self.covered
    }

    pub(crate) fn has(&self, minute: i64) -> bool {
        let run = self.covered.get(self.covered.partition_point(|run| run.end <= minute));
        run.is_some_and(|run| run.start <= minute)
    }

    /// The number of minutes that are covered.
    pub fn covered_minutes(&self) -> i64 {
        self.covered.iter().map(|run| run.minutes()).sum()
    }
}
