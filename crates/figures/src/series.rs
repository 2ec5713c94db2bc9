//! Samples over time, and the time for which each of them stands.

use std::ops::Range;

use labelgraft_ledger::names;

use crate::{Labels, MINUTE_MILLIS};

/// A sample stands until the next, if that comes within this many minutes.
pub(crate) const LONGEST_INTERVAL_MINUTES: i64 = 5;
pub(crate) const LONGEST_INTERVAL: i64 = LONGEST_INTERVAL_MINUTES * MINUTE_MILLIS;

/// The usual interval is the median of this many.
pub(crate) const INTERVALS_COMPARED: usize = 3;

/// A metric of the ledger that figures are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount, strum::VariantArray)]
pub enum Gauge {
    /// A row's part of its card.
    Share,
    /// A row's activity.
    Busy,
    /// The activity of a row's multiprocessors.
    SmBusy,
    /// The activity of a row's tensor cores.
    TensorBusy,
    /// A row's video activity.
    VideoBusy,
    /// A row's memory in use.
    MemoryUsedBytes,
    /// A row's power.
    Watts,
    /// A card's temperature.
    Celsius,
    /// A card's energy counter, which tells whether it is frozen.
    Joules,
}

impl Gauge {
    /// What hours, idle hours, energy and cost are made of.
    pub const OF_A_BILL: &[Self] = &[Self::Share, Self::Busy, Self::VideoBusy, Self::Watts, Self::Joules];

    /// All of them.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name of its metric.
    pub fn name(self) -> &'static str {
        match self {
            Self::Share => names::SHARE,
            Self::Busy => names::BUSY,
            Self::SmBusy => names::SM_BUSY,
            Self::TensorBusy => names::TENSOR_BUSY,
            Self::VideoBusy => names::VIDEO_BUSY,
            Self::MemoryUsedBytes => names::MEMORY_USED_BYTES,
            Self::Watts => names::POWER_WATTS,
            Self::Celsius => names::CARD_TEMPERATURE_CELSIUS,
            Self::Joules => names::CARD_ENERGY_JOULES_TOTAL,
        }
    }

    /// The gauge whose metric has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|gauge| gauge.name() == name)
    }
}

/// One sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Its time, in milliseconds since 1970.
    pub millis: i64,
    /// Its value, which is finite.
    pub value: f64,
}

/// Some samples of one series.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its labels, without the metric's name.
    pub labels: Labels,
    /// Its samples, in order of time.
    pub points: Vec<Point>,
}

/// The time for which each of some scrapes stands: until the next, or for one usual interval if the next is
/// too long in coming. So a failed scrape loses no time, and a node that vanishes is not billed on.
pub(crate) fn spans(times: &[i64]) -> impl Iterator<Item = Range<i64>> {
    times.iter().enumerate().map(|(index, &time)| match times.get(index + 1) {
        Some(&next) if next - time <= LONGEST_INTERVAL => time..next,
        _ => time..time + usual_interval(&times[..=index]),
    })
}

/// The interval between the last few of these times. It is a minute where there is none to go by.
fn usual_interval(times: &[i64]) -> i64 {
    let newest_first = times.windows(2).rev().map(|pair| pair[1] - pair[0]);
    let unbroken = newest_first.take_while(|&interval| interval <= LONGEST_INTERVAL);
    let mut intervals = Vec::from_iter(unbroken.take(INTERVALS_COMPARED));
    intervals.sort_unstable();
    intervals.get(intervals.len().saturating_sub(1) / 2).copied().unwrap_or(MINUTE_MILLIS)
}

/// Looks up a series' values at times that never go back.
pub(crate) struct Cursor<'a>(pub &'a [Point]);

impl Cursor<'_> {
    /// The value of the newest point in a span of time.
    pub(crate) fn newest_in(&mut self, from: i64, through: i64) -> Option<f64> {
        while self.0.get(1).is_some_and(|next| next.millis <= through) {
            self.0 = &self.0[1..];
        }
        let point = self.0.first()?;
        (from..=through).contains(&point.millis).then_some(point.value)
    }

    /// The value that stands at one time.
    pub(crate) fn at(&mut self, millis: i64) -> Option<f64> {
        self.newest_in(millis - LONGEST_INTERVAL, millis)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_stood(times: &[i64]) -> Vec<i64> {
        let times = Vec::from_iter(times.iter().map(|seconds| seconds * 1000));
        spans(&times).map(|span| (span.end - span.start) / 1000).collect()
    }

    #[test]
    fn a_scrape_stands_until_the_next_or_for_one_usual_interval() {
        assert_eq!(seconds_stood(&[0, 30, 60, 150]), [30, 30, 90, 30]);
        assert_eq!(seconds_stood(&[0, 300, 601, 616]), [300, 300, 15, 15]);
        assert_eq!(seconds_stood(&[0]), [60]);
    }
}
