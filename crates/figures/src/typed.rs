//! Times, zones and lengths of time, as people type them.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use crate::InputError;

/// A length in `m` up to this may be meant as months.
const MOST_MONTHS: u64 = 12;

/// A time zone of the IANA database, parsed from its name.
#[derive(Clone, Debug, PartialEq)]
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

    /// Its name in the database.
    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// A time in seconds since 1970, in the notation of `strftime`.
    pub fn format(&self, seconds: i64, notation: &str) -> String {
        let time = Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX);
        time.to_zoned_datetime(self.0.clone()).strftime(notation).to_string()
    }

    /// The minutes that its clock is ahead of UTC, at a minute since 1970.
    pub fn minutes_ahead(&self, minute: i64) -> i64 {
        i64::from(self.0.to_offset(start_of(minute)).seconds() / 60)
    }

    pub(crate) fn date(&self, minute: i64) -> Date {
        self.0.to_datetime(start_of(minute)).date()
    }

    pub(crate) fn midnight(&self, day: Date) -> Result<Timestamp, jiff::Error> {
        self.0.to_timestamp(day.into())
    }

    /// Reads a date or a time. It is in this zone unless it has an offset, or a zone's name in brackets.
    pub fn read(&self, text: &str) -> Result<Timestamp, InputError> {
        let read = || {
            let pieces = Pieces::parse(text.trim())?;
            let time = DateTime::from_parts(pieces.date(), pieces.time().unwrap_or(Time::midnight()));
            match (pieces.to_time_zone()?, pieces.to_numeric_offset()) {
                // This fails if the offset is not the zone's.
                (Some(_), Some(_)) => Ok(text.trim().parse::<jiff::ZonedDateTime>()?.timestamp()),
                (None, Some(offset)) => offset.to_timestamp(time),
                (Some(zone), None) => zone.to_timestamp(time),
                (None, None) => self.0.to_timestamp(time),
            }
        };
        read().map_err(|error: jiff::Error| InputError::Time {
            text: text.to_owned(),
            cause: error.to_string(),
        })
    }

    /// The start of a minute since 1970, in RFC 3339.
    pub fn write(&self, minute: i64) -> String {
        let time = start_of(minute);
        time.display_with_offset(self.0.to_offset(time)).to_string()
    }
}

fn start_of(minute: i64) -> Timestamp {
    Timestamp::from_second(minute * 60).unwrap_or(Timestamp::MAX)
}

/// A length of time in whole minutes, parsed from a text such as `7d` or `90min`.
#[derive(Clone, Copy, Debug)]
pub struct Length(i32);

impl Length {
    /// 24 hours.
    pub const DAY: Self = Self(24 * 60);

    pub(crate) fn minutes(self) -> i64 {
        self.0.into()
    }
}

impl FromStr for Length {
    type Err = InputError;

    /// Months have no one length, and a few `m` may be meant as months. Both are refused.
    fn from_str(text: &str) -> Result<Self, InputError> {
        let text = text.trim();
        let may_be_months = text.strip_suffix('m').and_then(|count| count.trim().parse::<u64>().ok());
        if let Some(count) = may_be_months.filter(|count| (1..=MOST_MONTHS).contains(count)) {
            return Err(InputError::MinutesOrMonths(count));
        }
        let mut units = text.split(|character: char| !character.is_alphabetic());
        if units.any(|unit| unit == "M" || unit.to_lowercase().starts_with("mo")) {
            return Err(InputError::Months(text.to_owned()));
        }
        let length = humantime::parse_duration(text).map_err(|_| InputError::Length(text.to_owned()))?;
        i32::try_from(length.as_secs() / 60).map(Self).map_err(|_| InputError::LongPeriod)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_in_the_zone_that_it_names() {
        let tokyo: Zone = "Asia/Tokyo".parse().unwrap();
        for (text, utc) in [
            ("2026-11-01", "2026-10-31T15:00:00Z"),
            (" 2026-11-01 08:00", "2026-10-31T23:00:00Z"),
            ("2026-11-01T00:00Z", "2026-11-01T00:00:00Z"),
            ("2026-11-01T00:00-05:00", "2026-11-01T05:00:00Z"),
            ("2026-11-01[Europe/Berlin]", "2026-10-31T23:00:00Z"),
            ("2026-07-01T00:00[Europe/Berlin]", "2026-06-30T22:00:00Z"),
            ("2026-07-01T00:00+02:00[Europe/Berlin]", "2026-06-30T22:00:00Z"),
        ] {
            assert_eq!(tokyo.read(text).unwrap().to_string(), utc, "{text}");
        }
        for text in ["2026-07-01T00:00+01:00[Europe/Berlin]", "2026-11-01[Berlin]", "2026-11-01 00:00 CET"] {
            assert!(tokyo.read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_length_that_may_mean_months_is_refused() {
        for (text, minutes) in [("1min", 1), ("15m", 15), ("1h5m", 65), ("2w", 20_160), ("30 days", 43_200)] {
            assert_eq!(text.parse::<Length>().unwrap().minutes(), minutes, "{text}");
        }
        for text in ["1m", "12 m", "1M", "1mo", "3months", "1 Month"] {
            assert!(text.parse::<Length>().unwrap_err().to_string().contains("month"), "{text}");
        }
    }
}
