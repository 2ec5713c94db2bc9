//! Aligned columns for a terminal.

use std::fmt;

/// Writes the rows indented. Control characters are spelled out, since cells hold text from the cluster.
pub(super) fn write<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let rows: Vec<[String; N]> =
        rows.into_iter().map(|row| row.map(|cell| cell.chars().map(spell).collect())).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}
