//! Values and timestamps, held to what Prometheus' own parser takes: one that it refuses would fail
//! the whole scrape.

/// Reads a sample's value.
pub(crate) fn value(text: &str) -> Option<f64> {
    let number: f64 = text.parse().ok()?;
    let overflowed = number.is_infinite() && text.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    let signed_nan = number.is_nan() && text.starts_with(['+', '-']);
    (!overflowed && !signed_nan).then_some(number)
}

pub(crate) fn is_value(text: &str) -> bool {
    is_plain(text) || value(text).is_some()
}

/// Whether `text` is spelled like `12`, `0.5` or `1.7e+09`, as nearly all values are. [`value`] reads
/// every such text, since it is too short to overflow.
#[inline]
pub(crate) fn is_plain(text: &str) -> bool {
    let digits = |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = text.as_bytes().split_at(digits(text.as_bytes()));
    let exponent = rest.strip_prefix(b".").map_or(rest, |fraction| &fraction[digits(fraction)..]);
    (1..=20).contains(&whole.len()) && matches!(exponent, [] | [b'e', b'+' | b'-', b'0'..=b'9', b'0'..=b'9'])
}

/// Whether `text` is a timestamp in milliseconds. Prometheus takes no sign here.
pub(crate) fn is_millis(text: &str) -> bool {
    !text.starts_with(['+', '-']) && text.parse::<i64>().is_ok()
}

/// Converts an OpenMetrics timestamp.
pub(crate) fn seconds_to_millis(text: &str) -> Option<i64> {
    let millis = (value(text)? * 1000.0).round();
    (0.0..i64::MAX as f64).contains(&millis).then_some(millis as i64)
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
    fn every_plain_text_is_a_value() {
        for plain in ["7", "7.", "0.25", "1.7e+09", "1.e-99", "99999999999999999999.9e+99"] {
            assert!(is_plain(plain) && value(plain).is_some(), "{plain}");
        }
        for other in ["", ".", "e+09", "1e+", "1e+999", "1.2.3", "1e+09 ", "1 2", &"9".repeat(400)] {
            assert!(!is_plain(other) && value(other).is_none(), "{other}");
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
