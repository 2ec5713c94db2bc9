//! How figures are written for people.

use labelgraft_figures::{Currency, Period, RateCard, Zone};

/// What stands for a figure that has no input.
const ABSENT: &str = "–";

/// What a figure measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    /// GPUs, hours, kilowatt-hours or any count.
    Number,
    /// GPU-hours on a bill, which are multiplied by rates.
    Hours,
    /// A part of a whole, where 1 is all of it.
    Ratio,
    /// The same, rounded down so that only all of it shows as 100%.
    Part,
    Cost,
    Bytes,
    Watts,
    Celsius,
    Seconds,
    /// Seconds since 1970.
    Time,
}

impl Unit {
    /// For money and times, use [`Locale::write`].
    pub(crate) fn write(self, value: Option<f64>) -> String {
        let Some(value) = value else { return ABSENT.to_owned() };
        match self {
            Self::Number => number(value),
            Self::Ratio => format!("{:.0}%", value * 100.0),
            Self::Part => format!("{}%", (value * 1000.0 + 1e-6).floor() / 10.0),
            Self::Cost => Locale::PLAIN.money(Some(value)),
            Self::Bytes if value >= TIB => format!("{} TiB", number(value / TIB)),
            Self::Bytes => format!("{} GiB", number(value / GIB)),
            Self::Watts if value >= 1000.0 => format!("{} kW", number(value / 1000.0)),
            Self::Watts => format!("{value:.0} W"),
            Self::Celsius => format!("{value:.0} °C"),
            Self::Seconds => duration(value as i64),
            Self::Time => Locale::PLAIN.write(self, Some(value)),
            Self::Hours => with_commas(&format!("{value:.2}")),
        }
    }

    /// The amount of which an axis counts round multiples, up to `most`.
    pub(crate) fn base(self, most: f64) -> f64 {
        match self {
            Self::Bytes if most >= TIB => TIB,
            Self::Bytes => GIB,
            _ => 1.0,
        }
    }
}

const GIB: f64 = (1u64 << 30) as f64;
const TIB: f64 = (1u64 << 40) as f64;

/// A number with about three significant digits, and all of those before its point.
pub(crate) fn number(value: f64) -> String {
    let text = match value.abs() {
        100.0.. => return with_commas(&format!("{value:.0}")),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    };
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// An amount with its noun, such as "1 GPU" or "0.5 GPUs".
pub(crate) fn counted(amount: f64, noun: &str) -> String {
    let amount = number(amount);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

fn with_commas(number: &str) -> String {
    let mut text = number.to_owned();
    let mut end = number.find('.').unwrap_or(number.len());
    while end > 3 + usize::from(number.starts_with('-')) {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

fn duration(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{} s", seconds.max(0)),
        60..3600 => format!("{} min", seconds / 60),
        3600..86400 => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
        _ => format!("{} d {} h", seconds / 86400, seconds % 86400 / 3600),
    }
}

/// The zone and the currency in which times and money are written.
#[derive(Clone, Debug)]
pub(crate) struct Locale {
    pub zone: Zone,
    pub currency: Currency,
}

impl Locale {
    const PLAIN: Self = Self { zone: Zone::UTC, currency: Currency::NAMELESS };

    pub(crate) fn of(card: &RateCard) -> Self {
        Self { zone: card.zone.clone(), currency: card.currency }
    }

    pub(crate) fn write(&self, unit: Unit, value: Option<f64>) -> String {
        match (unit, value) {
            (Unit::Cost, _) => self.money(value),
            (Unit::Time, Some(seconds)) => self.zone.format(seconds as i64, "%b %-d, %H:%M"),
            _ => unit.write(value),
        }
    }

    /// An amount without its currency.
    pub(crate) fn money(&self, amount: Option<f64>) -> String {
        let write =
            |amount| with_commas(&format!("{:.*}", self.currency.decimals(), self.currency.round(amount)));
        amount.map_or_else(|| ABSENT.to_owned(), write)
    }

    /// An amount with its currency.
    pub(crate) fn sum(&self, amount: Option<f64>) -> String {
        let code = if amount.is_some() { self.currency.code() } else { "" };
        format!("{} {code}", self.money(amount)).trim_end().to_owned()
    }

    /// A price, which may be finer than the currency's smallest unit.
    pub(crate) fn price(&self, price: Option<f64>) -> String {
        match price {
            Some(price) if self.currency.round(price) != price => price.to_string(),
            _ => self.money(price),
        }
    }

    /// A period in words.
    pub(crate) fn period(&self, period: Period) -> String {
        let at = |minute: i64, notation| self.zone.format(minute * 60, notation);
        match period.as_month(&self.zone) {
            Some(month) if month == period => at(period.start, "%B %Y"),
            _ if self.is_in_whole_days(period) => {
                format!("{} to {}", at(period.start, "%b %-d"), at(period.end - 1, "%b %-d, %Y"))
            }
            _ => format!("{} to {}", at(period.start, "%b %-d, %H:%M"), at(period.end, "%b %-d, %Y, %H:%M")),
        }
    }

    /// The first and the last day of a period.
    pub(crate) fn period_in_short(&self, period: Period) -> String {
        let [first, last] =
            [period.start, period.end - 1].map(|minute| self.zone.format(minute * 60, "%b %-d"));
        if first == last { first } else { format!("{first} to {last}") }
    }

    /// A period as a part of a file's name.
    pub(crate) fn period_in_name(&self, period: Period) -> String {
        let at = |minute: i64, notation| self.zone.format(minute * 60, notation);
        let notation = if self.is_in_whole_days(period) { "%Y-%m-%d" } else { "%Y-%m-%dT%H%M" };
        match period.as_month(&self.zone) {
            Some(month) if month == period => at(period.start, "%Y-%m"),
            _ => format!("{}-to-{}", at(period.start, notation), at(period.end, notation)),
        }
    }

    fn is_in_whole_days(&self, period: Period) -> bool {
        [period.start, period.end].iter().all(|minute| self.zone.format(minute * 60, "%H%M") == "0000")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_a_missing_one_is_not_zero() {
        assert_eq!([0.0, 0.428, 10.0, 99.99, 1234567.8].map(number), ["0", "0.43", "10", "100", "1,234,568"]);
        assert_eq!(Unit::Cost.write(Some(1234.5)), "1,234.50");
        assert_eq!(Unit::Cost.write(Some(-123.0)), "-123.00");
        assert_eq!(Unit::Seconds.write(Some(5400.0)), "1 h 30 min");
        assert_eq!(Unit::Ratio.write(None), "–");
    }
}
