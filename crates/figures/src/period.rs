//! Spans of whole minutes, and their steps.

use jiff::Timestamp;

use crate::InputError;
use crate::spans::Span;
use crate::typed::{Length, Zone};

/// The milliseconds in a minute. Periods count minutes, and samples milliseconds.
pub const MINUTE_MILLIS: i64 = 60_000;

/// The minutes in an hour.
pub const HOUR_MINUTES: i64 = 60;
/// The minutes in a day of UTC.
pub const DAY_MINUTES: i64 = 24 * HOUR_MINUTES;

const MAX_MINUTES: i64 = 10 * 366 * 24 * 60;
const MAX_STEPS: i64 = 96;

fn minute_of(time: Timestamp) -> i64 {
    time.as_second().div_euclid(60)
}

/// One or more whole minutes in a row. Times are rounded down to the minute, so that periods which meet
/// share no minute and miss none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    /// The first minute, counted from 1970.
    pub start: i64,
    /// The minute after the last. It is greater than `start`.
    pub end: i64,
}

impl Period {
    /// From one time up to another. A time without an offset is in `zone`.
    pub fn between(from: &str, to: &str, zone: &Zone) -> Result<Self, InputError> {
        Self::new(minute_of(zone.read(from)?), minute_of(zone.read(to)?))
    }

    /// The time up to the start of the minute that `now` is in.
    pub fn last(length: Length, now: Timestamp) -> Result<Self, InputError> {
        let end = minute_of(now);
        Self::new(end - length.minutes(), end)
    }

    /// The minutes that a span touches.
    pub(crate) fn around(span: &Span) -> Self {
        Self { start: span.start / MINUTE_MILLIS, end: (span.end + MINUTE_MILLIS - 1) / MINUTE_MILLIS }
    }

    /// A span of over a minute, rounded to the nearest minutes.
    pub(crate) fn near(span: &Span) -> Self {
        let [start, end] = [span.start, span.end].map(|millis| (millis + MINUTE_MILLIS / 2) / MINUTE_MILLIS);
        Self { start, end }
    }

    pub(crate) fn new(start: i64, end: i64) -> Result<Self, InputError> {
        if end <= start {
            return Err(InputError::EmptyPeriod);
        }
        if start < 0 || end - start > MAX_MINUTES {
            return Err(InputError::LongPeriod);
        }
        Ok(Self { start, end })
    }

    /// Its length.
    pub fn minutes(self) -> i64 {
        self.end - self.start
    }

    /// Its start and end in RFC 3339, on the clock of a zone.
    pub fn describe(self, zone: &Zone) -> String {
        format!("{} to {}", zone.write(self.start), zone.write(self.end))
    }

    /// From its first millisecond up to its end.
    pub fn millis(self) -> Span {
        self.start * MINUTE_MILLIS..self.end * MINUTE_MILLIS
    }

    /// Cuts it into periods of at most this many minutes.
    pub fn pieces(self, minutes: i64) -> impl Iterator<Item = Self> {
        let starts = (self.start..self.end).step_by(minutes as usize);
        starts.map(move |start| Self { start, end: self.end.min(start + minutes) })
    }

    /// The smallest period around it whose ends are multiples of so many minutes.
    pub fn widened_to(self, minutes: i64) -> Self {
        Self {
            start: self.start - self.start.rem_euclid(minutes),
            end: self.end + (-self.end).rem_euclid(minutes),
        }
    }

    /// The minutes that are in both, if there are any.
    pub fn shared_with(self, other: Self) -> Option<Self> {
        let shared = Self { start: self.start.max(other.start), end: self.end.min(other.end) };
        (shared.start < shared.end).then_some(shared)
    }
}

/// A period in steps of equal length. The last may be shorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    /// From the start of the first step to the end of the last.
    pub period: Period,
    /// The length of a step.
    pub minutes: i64,
}

impl Steps {
    /// As many steps as a chart can show.
    pub fn over(period: Period) -> Self {
        Self { period, minutes: (period.minutes() + MAX_STEPS - 1) / MAX_STEPS }
    }

    /// As [`Self::over`], but each step is some of the clock's hours. So the first may begin before the period.
    pub fn of_hours(period: Period) -> Self {
        let whole = period.widened_to(HOUR_MINUTES);
        let hours = (whole.minutes() / HOUR_MINUTES + MAX_STEPS - 1) / MAX_STEPS;
        Self { period: Period { start: whole.start, end: period.end }, minutes: hours * HOUR_MINUTES }
    }

    /// Each step.
    pub fn iter(self) -> impl Iterator<Item = Period> {
        self.period.pieces(self.minutes)
    }

    pub(crate) fn nth(self, step: i64) -> Period {
        let start = self.period.start + step * self.minutes;
        Period { start, end: self.period.end.min(start + self.minutes) }
    }

    /// The places of the steps that lie wholly in a period.
    pub(crate) fn within(self, period: Period) -> std::ops::Range<i64> {
        let first = self.iter().take_while(|step| step.start < period.start).count();
        first as i64..self.iter().take_while(|step| step.end <= period.end).count() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_time_without_an_offset_is_in_the_zone() {
        let zone = "Europe/Berlin".parse().unwrap();
        let period = Period::between("2026-11-01", "2026-11-01T00:00:59Z", &zone).unwrap();
        assert_eq!(period.describe(&zone), "2026-11-01T00:00:00+01:00 to 2026-11-01T01:00:00+01:00");
    }
}
