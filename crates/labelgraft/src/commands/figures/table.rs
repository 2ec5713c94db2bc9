//! A sheet for a terminal, with bars and a total.

use bytesize::ByteSize;
use comfy_table::{CellAlignment, Table, presets};
use labelgraft_figures::{Figures, State};
use labelgraft_views::{Column, Sheet};

use crate::visible;

/// Stands for a missing label or figure.
const MISSING: &str = "-";

/// The length of the longest bar, in characters.
const BAR_LENGTH: f64 = 16.0;

pub(super) fn render(sheet: &Sheet<'_>) -> String {
    let breakdown = sheet.breakdown;
    let fleet = breakdown.fleet();
    let most_gpus = fleet.rows().filter_map(|row| row.figures.gpus()).fold(0.0, f64::max);

    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(sheet.header().chain(["█ busy ░ rest"]));
    for row in &breakdown.rows {
        let mut cells: Vec<_> = sheet.texts(row).map(label).collect();
        cells.extend(numbers(sheet, &row.figures));
        cells.push(if row.state == State::Unseen { String::new() } else { bar(&row.figures, most_gpus) });
        table.add_row(cells);
    }
    let mut total = vec![String::new(); breakdown.by.len()];
    total.push("total".to_owned());
    total.extend(numbers(sheet, &fleet.total()));
    table.add_row(total);

    let first_number = breakdown.by.len() + 1;
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if (first_number..first_number + sheet.columns.len()).contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

fn label(value: &str) -> String {
    if value.is_empty() { MISSING.to_owned() } else { visible::line(value) }
}

fn numbers(sheet: &Sheet<'_>, figures: &Figures) -> Vec<String> {
    let number = |&column: &Column| match (sheet.value(figures, column), column) {
        (None, _) => MISSING.to_owned(),
        (Some(bytes), Column::MemoryUsedBytes) => ByteSize::b(bytes as u64).to_string(),
        (Some(watts), Column::Watts) => format!("{watts:.0}"),
        // Rounded down, so that only a whole period shows as 100%.
        (Some(ratio), Column::Coverage) => format!("{:.1}%", (ratio * 1000.0).floor() / 10.0),
        (Some(value), _) => format!("{value:.2}"),
    };
    sheet.columns.iter().map(number).collect()
}

/// As long as the row's GPUs, and filled as far as they are busy.
fn bar(figures: &Figures, most_gpus: f64) -> String {
    let length = |gpus: Option<f64>| (gpus.unwrap_or(0.0) / most_gpus * BAR_LENGTH).round() as usize;
    let all = length(figures.gpus()).max(1);
    let busy = length(figures.busy()).min(all);
    "█".repeat(busy) + &"░".repeat(all - busy)
}
