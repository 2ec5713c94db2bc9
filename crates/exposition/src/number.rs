//! Values and timestamps, held to what Prometheus' own parser takes: one that it refuses would fail
//! the whole scrape.

/// Reads a sample's value.
pub(crate) fn value(text: &str) -> Option<f64> {
    let number: f64 = text.parse().ok()?;
    let overflowed = number.is_infinite() && text.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    let signed_nan = number.is_nan() && text.starts_with(['+', '-']);
    (!overflowed && !signed_nan).then_some(number)
}

/// Whether [`value`] reads `text`, without the cost of converting the commonest values.
#[inline]
pub(crate) fn is_value(text: &str) -> bool {
    is_small_integer(text) || value(text).is_some()
}

/// Whether `text` is a timestamp in milliseconds. Prometheus takes no sign here.
pub(crate) fn is_millis(text: &str) -> bool {
    is_small_integer(text) || (!text.starts_with(['+', '-']) && text.parse::<i64>().is_ok())
}

/// Converts an OpenMetrics timestamp.
pub(crate) fn seconds_to_millis(text: &str) -> Option<i64> {
    let millis = (value(text)? * 1000.0).round();
    (0.0..i64::MAX as f64).contains(&millis).then_some(millis as i64)
}

#[inline]
fn is_small_integer(text: &str) -> bool {
    (1..=18).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Spells a computed value in the fewest digits that read back as the same number.
pub fn format_value(value: f64) -> String {
    match value {
        f64::INFINITY => "+Inf".to_owned(),
        f64::NEG_INFINITY => "-Inf".to_owned(),
        0.0 => "0".to_owned(),
        _ if (1e-6..1e21).contains(&value.abs()) => value.to_string(),
        _ => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_those_of_prometheus() {
        for good in ["0", "-1.5e+09", "1.", ".5", "+Inf", "-infinity", "NaN", "nan", "9223372036854775808"] {
            assert!(is_value(good), "{good}");
        }
        for bad in ["", "N/A", "0x10", "1_000", "1e999", "-nan", "1,5", "1 2"] {
            assert!(!is_value(bad), "{bad}");
        }
    }

    #[test]
    fn timestamps_are_unsigned_and_fit_64_bits() {
        assert!(is_millis("9223372036854775807"));
        for bad in ["9223372036854775808", "-1", "+1", "1.0", ""] {
            assert!(!is_millis(bad), "{bad}");
        }
        assert_eq!(seconds_to_millis("1.001"), Some(1001));
        assert_eq!(seconds_to_millis("1e19"), None);
        assert_eq!(seconds_to_millis("NaN"), None);
    }

    #[test]
    fn computed_values_read_back() {
        assert_eq!(format_value(-0.0), "0");
        assert_eq!(format_value(f64::NAN), "NaN");
        for number in [3.0, 3.0 / 7.0, 1e300, -1e-300, f64::INFINITY] {
            assert_eq!(value(&format_value(number)), Some(number));
        }
    }
}
