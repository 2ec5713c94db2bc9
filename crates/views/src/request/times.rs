//! The period of a request.

use labelgraft_figures::{DAY_MINUTES, Every, Period, Window};

use super::{Request, View};

/// The ranges that a page offers.
pub(crate) const RANGES: [&str; 5] = ["1h", "6h", "24h", "7d", "30d"];
pub(super) const RANGE_OF_A_SEARCH: &str = "30d";
const MAX_DAYS: i64 = 93;

/// A job is looked for in so many days, which are those that `views` keeps ready.
const DAYS_OF_A_JOB: i64 = 30;

/// A bill offers this month and so many before it.
const MONTHS_OFFERED: usize = 12;

impl Request {
    pub(super) fn read_period(&self) -> Result<Period, String> {
        let zone = &self.locale.zone;
        let period = match (self.time("from"), self.time("to"), self.range(), self.month()) {
            (Some(from), Some(to), None, None) => Period::between(from, to, zone),
            (None, None, Some(range), None) => {
                range.parse().and_then(|length| Period::last(length, self.now))
            }
            (None, None, None, Some(month)) => Period::month(month, zone, self.now),
            (None, None, None, None) if self.view == View::Trends => Ok(self.period_of_trends()),
            (None, None, None, None) => Ok(self.last_days(DAYS_OF_A_JOB)),
            _ => return Err("Give either `range`, or `month`, or both `from` and `to`.".to_owned()),
        };
        let period = period.map_err(|error| error.to_string())?;
        let period = match self.view {
            // It is of the present. Its range is only passed on to the other pages.
            View::Attention => self.last_days(DAYS_OF_A_JOB),
            View::Trends => self.in_whole_parts(period),
            _ => period,
        };
        if period.minutes() > MAX_DAYS * DAY_MINUTES {
            return Err(format!("A page covers {MAX_DAYS} days at most. For more, use `labelgraft report`."));
        }
        Ok(if self.wants_whole_life() { self.with_room_for_a_life(period) } else { period })
    }

    pub(super) fn last_days(&self, days: i64) -> Period {
        let end = self.now.as_second() / 60;
        Period { start: end - days * DAY_MINUTES, end }
    }

    /// Whether a job's page is of its whole life. A period then only says where to look for it.
    pub(crate) fn wants_whole_life(&self) -> bool {
        self.view == View::Job && (self.times.is_empty() || self.option("life").is_some())
    }

    fn with_room_for_a_life(&self, period: Period) -> Period {
        let recent = self.last_days(DAYS_OF_A_JOB);
        let margin = DAYS_OF_A_JOB / 2 * DAY_MINUTES;
        if period.start >= recent.start {
            return recent;
        }
        let start = (period.start - margin).max(0);
        Period {
            start,
            end: (period.end + margin).min(recent.end).min(start + MAX_DAYS * DAY_MINUTES).max(period.end),
        }
    }

    /// The length of each part of a page of trends.
    pub(crate) fn every(&self) -> Every {
        self.option("every").and_then(|every| every.parse().ok()).unwrap_or(Every::Week)
    }

    /// The present day, week or month, and some whole ones before it.
    fn period_of_trends(&self) -> Period {
        let (every, now) = (self.every(), self.now.as_second() / 60);
        let count = match every {
            Every::Day => 14,
            Every::Week => 4,
            Every::Month => 2,
        };
        let start = (0..count).fold(now, |start, _| every.around(start - 1, &self.locale.zone).start);
        Period { start, end: now }
    }

    /// The period from its first whole day, week or month on, but with one before its last to compare that with.
    fn in_whole_parts(&self, period: Period) -> Period {
        let around = |minute: i64| self.every().around(minute, &self.locale.zone);
        let first_whole = around(period.start - 1).end;
        let before_last = around(around(period.end - 1).start - 1).start;
        Period { start: first_whole.min(before_last).max(0), ..period }
    }

    fn time(&self, name: &str) -> Option<&str> {
        self.times.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// The time at which it was made, in seconds since 1970.
    pub(crate) fn now(&self) -> f64 {
        self.now.as_second() as f64
    }

    /// The time whose ended jobs are shown. One that reaches the present has no end, so that it has a job that has
    /// just ended.
    pub(crate) fn window(&self) -> Window {
        let has_start = self.has_history || !self.times.is_empty();
        let start = if has_start { (self.period.start * 60) as f64 } else { 0.0 };
        let goes_on = self.period.end >= self.now.as_second() / 60 || self.wants_whole_life();
        Window { start, end: if goes_on { f64::INFINITY } else { (self.period.end * 60) as f64 } }
    }

    /// The length of the range, unless it is given in another way.
    pub(crate) fn range(&self) -> Option<&str> {
        let default = match self.view {
            _ if self.search.is_some() => Some(RANGE_OF_A_SEARCH),
            View::Cluster | View::Nodes | View::Jobs | View::People => Some("24h"),
            View::Attention | View::Job | View::Trends | View::Bill | View::Statement => None,
        };
        self.time("range").or(default.filter(|_| self.times.is_empty()))
    }

    /// A bill is of this month, unless another time is given.
    fn month(&self) -> Option<&str> {
        let is_bill = matches!(self.view, View::Bill | View::Statement);
        self.time("month").or((self.times.is_empty() && is_bill && self.search.is_none()).then_some("this"))
    }

    /// The value and the text of each month that can be chosen, after those of the period in force.
    pub(crate) fn months(&self) -> Vec<[String; 2]> {
        let zone = &self.locale.zone;
        let this = Every::Month.around(self.now.as_second() / 60, zone);
        let earlier = |month: &Period| Some(Every::Month.around(month.start - 1, zone));
        let months = std::iter::successors(earlier(&this), earlier).take(MONTHS_OFFERED);
        let mut choices = vec![["this".to_owned(), "This month so far".to_owned()]];
        choices.extend(months.map(|month| [self.locale.period_in_name(month), self.locale.period(month)]));
        if self.month() != Some("this") {
            let chosen =
                [zone.format(self.period.start * 60, "%Y-%m"), zone.format(self.period.start * 60, "%B %Y")];
            choices.retain(|choice| *choice != chosen);
            choices.insert(0, chosen);
        }
        choices
    }

    /// The range in words that can follow "in".
    pub(crate) fn range_in_words(&self) -> String {
        match (self.range(), self.month()) {
            _ if self.wants_whole_life() => "its whole life".to_owned(),
            _ if self.view == View::Attention => format!("the last {DAYS_OF_A_JOB}d"),
            _ if self.view == View::Trends => "these periods".to_owned(),
            (Some(range), _) => format!("the last {range}"),
            (_, Some("this")) => "this month so far".to_owned(),
            (_, Some(_)) => self.locale.period(self.period),
            _ => "the chosen period".to_owned(),
        }
    }
}
