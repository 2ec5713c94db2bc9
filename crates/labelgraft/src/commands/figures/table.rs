//! A sheet for a terminal, with bars and a total.

use bytesize::ByteSize;
use comfy_table::{CellAlignment, Table, presets};
use labelgraft_figures::State;
use labelgraft_views::{Column, Sheet};
use serde_json::Value;

use crate::visible;

/// Stands for a missing label or figure.
const MISSING: &str = "-";

/// The length of the longest bar, in characters.
const BAR_LENGTH: f64 = 16.0;

pub(super) fn render(sheet: &Sheet<'_>) -> String {
    let fleet = sheet.rows.iter().filter(|row| row.state != State::Unseen);
    let most_gpus = fleet.filter_map(|row| row.values[0].as_f64()).fold(0.0, f64::max);
    let columns = shown_columns(sheet);
    let cells = |values: &[Value]| {
        Vec::from_iter(columns.iter().map(|&(index, column)| cell(&values[index], column, sheet.decimals)))
    };

    let mut table = Table::new();
    let header =
        sheet.by.iter().map(String::as_str).chain(["state"]).chain(columns.iter().map(|(_, it)| it.name()));
    table.load_style(presets::NOTHING).set_header(header.chain(["█ busy ░ rest"]));
    for row in &sheet.rows {
        let bar = if row.state == State::Unseen { String::new() } else { bar(&row.values, most_gpus) };
        table.add_row(sheet.texts(row).map(label).chain(cells(&row.values)).chain([bar]));
    }
    let mut total = vec![String::new(); sheet.by.len()];
    total.push("total".to_owned());
    total.extend(cells(&sheet.total));
    table.add_row(total);

    let first_number = sheet.by.len() + 1;
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if (first_number..first_number + columns.len()).contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

/// The columns with their places. What the heading says, or no row has, is left out.
fn shown_columns(sheet: &Sheet<'_>) -> Vec<(usize, Column)> {
    let is_shown = |&(index, column): &(usize, Column)| match column {
        Column::Currency | Column::To => false,
        Column::From => sheet.rows.iter().any(|row| row.values[index..] != sheet.total[index..]),
        Column::IdleCost | Column::Overhead => sheet.rows.iter().any(|row| !row.values[index].is_null()),
        _ => true,
    };
    sheet.columns.iter().copied().enumerate().filter(is_shown).collect()
}

fn label(value: &str) -> String {
    if value.is_empty() { MISSING.to_owned() } else { visible::line(value) }
}

fn cell(value: &Value, column: Column, decimals_of_money: usize) -> String {
    match (value.as_f64(), column) {
        (_, Column::From) => {
            value.as_str().and_then(|time| time.split('T').next()).unwrap_or_default().to_owned()
        }
        (None, _) => MISSING.to_owned(),
        (Some(bytes), Column::MemoryUsedBytes) => ByteSize::b(bytes as u64).to_string(),
        (Some(watts), Column::Watts) => format!("{watts:.0}"),
        (Some(amount), Column::Cost | Column::IdleCost | Column::Overhead) => {
            format!("{amount:.decimals_of_money$}")
        }
        // Rounded down, so that only a whole period shows as 100%.
        (Some(ratio), Column::Coverage) => format!("{:.1}%", (ratio * 1000.0).floor() / 10.0),
        (Some(value), _) => format!("{value:.2}"),
    }
}

/// As long as the row's GPUs, and filled as far as they are busy.
fn bar(values: &[Value], most_gpus: f64) -> String {
    let length = |gpus: &Value| (gpus.as_f64().unwrap_or(0.0) / most_gpus * BAR_LENGTH).round() as usize;
    let all = length(&values[0]).max(1);
    let busy = length(&values[1]).min(all);
    "█".repeat(busy) + &"░".repeat(all - busy)
}
