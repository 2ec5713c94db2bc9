//! Amounts as the API server writes them: 20000 is `20k`, and a half is `500m`.

use std::collections::BTreeMap;

use labelgraft_enrich::{Reads, Text};
use serde_json::Value;

/// Quantities by name. A file written by hand may have them as numbers.
pub(crate) type Quantities = Option<BTreeMap<Text, Value>>;

pub(crate) fn quantity(written: &Value) -> Option<f64> {
    let Some(text) = written.as_str() else { return written.as_f64() };
    let number = text.trim_end_matches(char::is_alphabetic);
    let suffix = &text[number.len()..];
    let base: f64 = if suffix.ends_with('i') { 1024.0 } else { 1000.0 };
    let power = match suffix.strip_suffix('i').unwrap_or(suffix) {
        "m" => -1,
        "" => 0,
        "k" | "K" => 1,
        unit => ["M", "G", "T", "P", "E"].iter().position(|&larger| larger == unit)? as i32 + 2,
    };
    Some(number.parse::<f64>().ok()? * base.powi(power))
}

/// Each name with its amount, where that can be read.
pub(crate) fn amounts(quantities: &Quantities) -> impl Iterator<Item = (&str, f64)> {
    quantities.iter().flatten().filter_map(|(name, written)| Some((name.as_str(), quantity(written)?)))
}

/// The amount of one resource.
pub(crate) fn amount_of(quantities: &Quantities, resource: &str) -> Option<f64> {
    quantity(quantities.as_ref()?.get(resource)?)
}

/// Those of the amounts that are numbers of GPU devices.
pub(crate) fn gpu_devices<'a>(
    amounts: impl Iterator<Item = (&'a str, f64)>,
    reads: &Reads,
) -> Vec<(Text, f64)> {
    let devices =
        amounts.filter(|(resource, _)| labelgraft_ledger::counts_devices(resource, reads.gpu_resources()));
    devices.map(|(resource, amount)| (resource.into(), amount)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_the_api_server_writes_them() {
        for (text, expected) in
            [("2", 2.0), ("20k", 20e3), ("4Ki", 4096.0), ("1e3", 1e3), ("2M", 2e6), ("500m", 0.5)]
        {
            assert_eq!(quantity(&text.into()), Some(expected), "{text}");
        }
        assert_eq!(quantity(&"many".into()), None);
    }
}
