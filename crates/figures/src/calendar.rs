//! Days, weeks and months on the clock of a zone.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use crate::{InputError, Period, Zone};

/// A length of the calendar. Weeks begin on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Every {
    Day,
    Week,
    Month,
}

impl Every {
    /// The one that a minute is in.
    pub fn around(self, minute: i64, zone: &Zone) -> Period {
        let day = zone.date(minute);
        let (first, length) = match self {
            Self::Day => (day, 1.day()),
            Self::Week => (day.saturating_sub(day.weekday().to_monday_zero_offset().days()), 1.week()),
            Self::Month => (day.first_of_month(), 1.month()),
        };
        let start_of = |day| zone.midnight(day).unwrap_or(Timestamp::MAX).as_second().div_euclid(60);
        // Where a clock is set back across midnight, a minute can follow the start of the next day.
        Period { start: start_of(first), end: start_of(first.saturating_add(length)).max(minute + 1) }
    }

    /// Cuts a period where one ends and the next begins.
    pub fn within(self, period: Period, zone: &Zone) -> Vec<Period> {
        let starting_at = |start: i64| {
            (start < period.end).then(|| Period { start, end: self.around(start, zone).end.min(period.end) })
        };
        std::iter::successors(starting_at(period.start), |piece| starting_at(piece.end)).collect()
    }
}

impl Period {
    /// A calendar month from midnight to midnight: one such as `2026-11`, the `last`, or `this` so far.
    pub fn month(month: &str, zone: &Zone, now: Timestamp) -> Result<Self, InputError> {
        let now = now.as_second().div_euclid(60);
        let this = Every::Month.around(now, zone);
        let month = match &*month.trim().to_lowercase() {
            "this" => Self { end: now.max(this.start + 1), ..this },
            "last" => Every::Month.around(this.start - 1, zone),
            name => {
                let first =
                    format!("{name}-01").parse::<Date>().ok().filter(|_| name.len() == "2026-11".len());
                let start = first.and_then(|first| zone.midnight(first).ok());
                let start = start.ok_or_else(|| InputError::Month(month.to_owned()))?;
                Every::Month.around(start.as_second().div_euclid(60), zone)
            }
        };
        Self::new(month.start, month.end)
    }

    /// The calendar month that it is, or is the first part of.
    pub fn as_month(self, zone: &Zone) -> Option<Self> {
        Some(Every::Month.around(self.start, zone))
            .filter(|month| month.start == self.start && self.end <= month.end)
    }

    /// What it is compared with: the month before a month, as much of that as it has of a month that goes on,
    /// or else as long a time just before it.
    pub fn before(self, zone: &Zone, now: Timestamp) -> Self {
        let goes_on = self.end >= now.as_second() / 60 - 1;
        let earlier = Every::Month.around(self.start - 1, zone);
        match self.as_month(zone) {
            Some(month) if month == self => earlier,
            Some(_) if goes_on => Self { end: earlier.end.min(earlier.start + self.minutes()), ..earlier },
            _ => Self { start: self.start - self.minutes(), end: self.start },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn now() -> Timestamp {
        "2026-03-31T22:30:00Z".parse().unwrap()
    }

    #[test]
    fn a_month_follows_the_clock_of_its_zone() {
        for (month, zone, hours) in [
            ("2026-10", "Europe/Berlin", 745),
            ("2026-03", "America/New_York", 743),
            ("2028-02", "UTC", 696),
            ("2026-12", "Asia/Kolkata", 744),
            // The clock skipped the midnight with which this month starts.
            ("2023-10", "America/Asuncion", 743),
            // In Berlin it is April already.
            ("last", "Europe/Berlin", 743),
            ("Last", "UTC", 672),
        ] {
            let period = Period::month(month, &zone.parse().unwrap(), now()).unwrap();
            assert_eq!(period.minutes(), hours * 60, "{month} in {zone}");
        }
    }

    #[test]
    fn weeks_begin_on_monday_and_a_month_so_far_is_compared_with_as_much_of_the_last() {
        let zone = "Europe/Berlin".parse().unwrap();
        let march = Period::month("2026-03", &zone, now()).unwrap();
        let hours = Every::Week.within(march, &zone).into_iter().map(|week| week.minutes() / 60);
        assert_eq!(Vec::from_iter(hours), [24, 168, 168, 168, 167, 48]);
        assert_eq!(march.before(&zone, now()).minutes(), 28 * 24 * 60);

        let so_far = Period::month("this", &zone, now()).unwrap();
        assert_eq!(so_far.before(&zone, now()), Period { end: march.start + 30, ..march });
    }
}
