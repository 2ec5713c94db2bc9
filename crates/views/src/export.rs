//! What CSV and JSON need, whichever table they are of.

use serde_json::Value;

/// Six decimals hide the noise of long sums.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// A number, a text or a null as a field of CSV.
pub(crate) fn field(value: &Value) -> String {
    match value.as_f64() {
        Some(figure) => figure.to_string(),
        None => without_formulas(value.as_str().unwrap_or_default()),
    }
}

/// CSV with one header row. Each record must have a field for each column.
pub(crate) fn to_csv<'a>(
    header: impl Iterator<Item = &'a str>,
    records: impl Iterator<Item = Vec<String>>,
) -> String {
    let header = header.map(str::to_owned).collect();
    csv_lines(std::iter::once(header).chain(records))
}

/// A line of CSV for each of these records, which must be of one length.
pub(crate) fn csv_lines(records: impl IntoIterator<Item = Vec<String>>) -> String {
    const IN_MEMORY: &str = "records of one length can be written to memory";
    let mut csv = csv::Writer::from_writer(Vec::new());
    for record in records {
        csv.write_record(record).expect(IN_MEMORY);
    }
    String::from_utf8(csv.into_inner().expect(IN_MEMORY)).expect("every field is text")
}

/// Puts `'` wherever a spreadsheet could start a formula. That includes the text after a semicolon, a tab
/// or a line break, where a spreadsheet with another separator starts a new cell.
pub(crate) fn without_formulas(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for cell in text.split_inclusive([';', '\t', '\r', '\n']) {
        let start = cell.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            safe.push('\'');
        }
        safe.push_str(cell);
    }
    safe
}
