//! Spans of whole minutes, and the time zones in which people name them.

use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use crate::InputError;

/// The milliseconds in a minute. Periods count minutes, and samples milliseconds.
pub const MINUTE_MILLIS: i64 = 60_000;

const MAX_MINUTES: i64 = 10 * 366 * 24 * 60;
const MAX_STEPS: i64 = 96;

/// A time zone of the IANA database, parsed from its name.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl FromStr for Zone {
    type Err = InputError;

    fn from_str(name: &str) -> Result<Self, InputError> {
        match TimeZone::get(name) {
            Ok(zone) if !zone.is_unknown() => Ok(Self(zone)),
            _ => Err(InputError::Zone(name.to_owned())),
        }
    }
}

impl Zone {
    /// The zone with no offset.
    pub const UTC: Self = Self(TimeZone::UTC);

    /// Reads RFC 3339, or a date or time without an offset, which is then in this zone.
    fn read(&self, text: &str) -> Result<Timestamp, InputError> {
        let local = || self.0.to_timestamp(text.parse::<DateTime>()?);
        let time = text.parse::<Timestamp>().or_else(|_| local());
        time.map_err(|error| InputError::Time { text: text.to_owned(), cause: error.to_string() })
    }

    fn write(&self, minute: i64) -> String {
        let time = start_of(minute);
        time.display_with_offset(self.0.to_offset(time)).to_string()
    }
}

/// The time at which a minute starts. Minutes are counted from 1970.
fn start_of(minute: i64) -> Timestamp {
    Timestamp::from_second(minute * 60).unwrap_or(Timestamp::MAX)
}

fn minute_of(time: Timestamp) -> i64 {
    time.as_second().div_euclid(60)
}

/// One or more whole minutes in a row. Times are rounded down to the minute, so that periods which meet
/// share no minute and miss none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// The first minute, counted from 1970.
    pub start: i64,
    /// The minute after the last. It is greater than `start`.
    pub end: i64,
}

impl Period {
    /// A calendar month such as `2026-11`, from midnight to midnight in a zone.
    pub fn month(month: &str, zone: &Zone) -> Result<Self, InputError> {
        let bounds = || -> Result<_, jiff::Error> {
            let first: Date = format!("{month}-01").parse()?;
            let next = first.last_of_month().tomorrow()?;
            Ok([zone.0.to_timestamp(first.into())?, zone.0.to_timestamp(next.into())?])
        };
        match bounds() {
            Ok([start, end]) if month.len() == "2026-11".len() => Self::new(minute_of(start), minute_of(end)),
            _ => Err(InputError::Month(month.to_owned())),
        }
    }

    /// From one time up to another. A time without an offset is in `zone`.
    pub fn between(from: &str, to: &str, zone: &Zone) -> Result<Self, InputError> {
        Self::new(minute_of(zone.read(from)?), minute_of(zone.read(to)?))
    }

    /// The time up to the start of the minute that `now` is in.
    pub fn last(length: Duration, now: Timestamp) -> Result<Self, InputError> {
        let minutes = i64::try_from(length.as_secs() / 60).map_err(|_| InputError::LongPeriod)?;
        let end = minute_of(now);
        Self::new(end - minutes, end)
    }

    fn new(start: i64, end: i64) -> Result<Self, InputError> {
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

    /// Cuts it into periods of at most this many minutes.
    pub fn pieces(self, minutes: i64) -> impl Iterator<Item = Self> {
        let starts = (self.start..self.end).step_by(minutes as usize);
        starts.map(move |start| Self { start, end: self.end.min(start + minutes) })
    }

    /// Cuts it before each minute for which `starts_run` holds.
    pub(crate) fn runs(self, starts_run: impl Fn(i64) -> bool) -> Vec<Self> {
        let ends = (self.start + 1..self.end).filter(|&minute| starts_run(minute)).chain([self.end]);
        let mut start = self.start;
        ends.map(|end| Self { start: std::mem::replace(&mut start, end), end }).collect()
    }
}

/// A period in steps of equal length, for a chart. A figure is read at the end of each.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// From the start of the first step to the end of the last.
    pub period: Period,
    /// The length of a step.
    pub minutes: i64,
}

impl Steps {
    /// The last step ends with the period, so the first may begin before it.
    pub fn over(period: Period) -> Self {
        let minutes = (period.minutes() + MAX_STEPS - 1) / MAX_STEPS;
        let count = (period.minutes() + minutes - 1) / minutes;
        Self { period: Period { start: period.end - count * minutes, end: period.end }, minutes }
    }

    /// The minute with which each step ends.
    pub fn ends(self) -> impl Iterator<Item = i64> {
        self.period.pieces(self.minutes).map(|step| step.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_follows_the_clock_of_its_zone() {
        for (month, zone, hours) in [
            ("2026-10", "Europe/Berlin", 745),
            ("2026-03", "America/New_York", 743),
            ("2028-02", "UTC", 696),
            ("2026-12", "Asia/Kolkata", 744),
            // The clock skipped the midnight with which this month starts.
            ("2023-10", "America/Asuncion", 743),
        ] {
            let period = Period::month(month, &zone.parse().unwrap()).unwrap();
            assert_eq!(period.minutes(), hours * 60, "{month} in {zone}");
        }
    }

    #[test]
    fn only_a_time_without_an_offset_is_in_the_zone() {
        let zone = "Europe/Berlin".parse().unwrap();
        let period = Period::between("2026-11-01", "2026-11-01T00:00:59Z", &zone).unwrap();
        assert_eq!(period.describe(&zone), "2026-11-01T00:00:00+01:00 to 2026-11-01T01:00:00+01:00");
    }
}
