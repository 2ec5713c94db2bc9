//! Rows in named columns, for a page, JSON and CSV.

use askama::Template;
use serde_json::{Map, Value, json};

use crate::export::{self, rounded, without_formulas};
use crate::unit::Unit;

/// A page shows this many rows. JSON and CSV have all.
const MAX_ROWS_SHOWN: usize = 100;

/// A column. One without a heading is only in JSON and CSV.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    key: &'static str,
    heading: &'static str,
    /// `None` for text.
    unit: Option<Unit>,
}

pub(crate) const fn text(key: &'static str, heading: &'static str) -> Column {
    Column { key, heading, unit: None }
}

pub(crate) const fn figure(key: &'static str, heading: &'static str, unit: Unit) -> Column {
    Column { key, heading, unit: Some(unit) }
}

/// A text or a figure, with the way in which a page shows it.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    value: Option<f64>,
    pub link: Option<String>,
    /// The class of a coloured badge.
    pub badge: Option<&'static str>,
    /// A second line, which repeats columns that have no heading.
    aside: String,
}

impl Cell {
    pub(crate) fn link(text: &str, link: String) -> Self {
        Self { link: (!text.is_empty()).then_some(link), ..Self::from(text) }
    }

    pub(crate) fn badge(text: &str, class: &'static str) -> Self {
        Self { badge: Some(class), ..Self::from(text) }
    }

    pub(crate) fn aside(self, aside: &[&str]) -> Self {
        let parts: Vec<_> = aside.iter().copied().filter(|part| !part.is_empty()).collect();
        Self { aside: parts.join(" · "), ..self }
    }

    /// The length of a ratio's bar, in percent.
    fn bar(&self, column: &Column) -> Option<u8> {
        let ratio = self.value?.clamp(0.0, 1.0);
        (column.unit == Some(Unit::Ratio)).then_some((ratio * 100.0).round() as u8)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl From<Option<f64>> for Cell {
    fn from(value: Option<f64>) -> Self {
        Self { value: value.map(rounded), ..Self::default() }
    }
}

#[derive(Template)]
#[template(path = "table.html")]
pub(crate) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    /// What a page says in place of no rows.
    when_empty: &'static str,
}

impl Table {
    pub(crate) fn new(columns: &[Column], when_empty: &'static str) -> Self {
        Self { columns: columns.to_vec(), rows: Vec::new(), when_empty }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn push(&mut self, row: Vec<Cell>) {
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }

    /// Adds the part of the range that its hours cover, since CSV has no notices.
    pub(crate) fn with_coverage(mut self, coverage: Option<f64>) -> Self {
        self.columns.push(figure("coverage", "", Unit::Ratio));
        for row in &mut self.rows {
            row.push(coverage.into());
        }
        self
    }

    /// Puts the highest values of a column first. Rows that are equal in it keep their order.
    pub(crate) fn sort_by(&mut self, key: &str) {
        if let Some(index) = self.columns.iter().position(|column| column.key == key) {
            let value = |row: &[Cell]| row[index].value.unwrap_or(f64::MIN);
            self.rows.sort_by(|a, b| value(b).total_cmp(&value(a)));
        }
    }

    /// The columns that a page shows, with their places. One with nothing in any row is left out.
    fn shown_columns(&self) -> Vec<(usize, Column)> {
        let is_filled = |cell: &Cell| cell.value.is_some() || !cell.text.is_empty();
        let mut columns: Vec<_> = self.columns.iter().copied().enumerate().collect();
        columns.retain(|(index, it)| {
            !it.heading.is_empty() && self.rows.iter().any(|row| is_filled(&row[*index]))
        });
        columns
    }

    fn shown_rows(&self) -> &[Vec<Cell>] {
        &self.rows[..self.rows.len().min(MAX_ROWS_SHOWN)]
    }

    pub(crate) fn to_json(&self) -> Value {
        let field = |(column, cell): (&Column, &Cell)| {
            (column.key.to_owned(), if column.unit.is_some() { json!(cell.value) } else { json!(cell.text) })
        };
        self.rows.iter().map(|row| self.columns.iter().zip(row).map(field).collect::<Map<_, _>>()).collect()
    }

    pub(crate) fn to_csv(&self) -> String {
        let field =
            |cell: &Cell| cell.value.map_or_else(|| without_formulas(&cell.text), |it| it.to_string());
        let records = self.rows.iter().map(|row| row.iter().map(field).collect());
        export::to_csv(self.columns.iter().map(|column| column.key), records)
    }
}
