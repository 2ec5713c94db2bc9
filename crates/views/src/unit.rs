//! How figures are written for people.

use jiff::Timestamp;

/// What stands for a figure that has no input.
const ABSENT: &str = "–";

/// What a figure measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    /// GPUs, hours, kilowatt-hours or any count.
    Number,
    /// A part of a whole, where 1 is all of it.
    Ratio,
    Cost,
    Bytes,
    Watts,
    Celsius,
    Seconds,
    /// Seconds since 1970.
    Time,
}

impl Unit {
    pub(crate) fn write(self, value: Option<f64>) -> String {
        let Some(value) = value else { return ABSENT.to_owned() };
        match self {
            Self::Number => number(value),
            Self::Ratio => format!("{:.0}%", value * 100.0),
            Self::Cost => with_commas(&format!("{value:.2}")),
            Self::Bytes if value >= TIB => format!("{} TiB", number(value / TIB)),
            Self::Bytes => format!("{} GiB", number(value / GIB)),
            Self::Watts if value >= 1000.0 => format!("{} kW", number(value / 1000.0)),
            Self::Watts => format!("{value:.0} W"),
            Self::Celsius => format!("{value:.0} °C"),
            Self::Seconds => duration(value as i64),
            Self::Time => time(value as i64, "%b %-d, %H:%M"),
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

fn with_commas(number: &str) -> String {
    let mut text = number.to_owned();
    let mut end = number.find('.').unwrap_or(number.len());
    while end > 3 {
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

/// A time in UTC, in the notation of `strftime`.
pub(crate) fn time(seconds: i64, notation: &str) -> String {
    Timestamp::from_second(seconds).map_or_else(|_| ABSENT.to_owned(), |it| it.strftime(notation).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_a_missing_one_is_not_zero() {
        assert_eq!([0.0, 0.428, 10.0, 99.99, 1234567.8].map(number), ["0", "0.43", "10", "100", "1,234,568"]);
        assert_eq!(Unit::Cost.write(Some(1234.5)), "1,234.50");
        assert_eq!(Unit::Seconds.write(Some(5400.0)), "1 h 30 min");
        assert_eq!(Unit::Ratio.write(None), "–");
    }
}
