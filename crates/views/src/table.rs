//! Rows in named columns, for a page, JSON and CSV.

use askama::Template;
use indexmap::IndexMap;
use serde::ser::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::export::{self, rounded, without_formulas};
use crate::request::Format;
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
    /// The values of the rows after those, which no page shows: a JSON array on each line. A long table would
    /// take ten times the memory in cells.
    rest: String,
    rest_count: usize,
    /// The value of a last column, `coverage`, if it has that.
    coverage: Option<Option<f64>>,
    /// What a page says in place of no rows.
    when_empty: &'static str,
}

impl Table {
    pub(crate) fn new(columns: &[Column], when_empty: &'static str) -> Self {
        Self {
            columns: columns.to_vec(),
            rows: Vec::new(),
            rest: String::new(),
            rest_count: 0,
            coverage: None,
            when_empty,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn push(&mut self, row: Vec<Cell>) {
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }

    /// Takes rows that are in their final order. For a page, those that it does not show are never made.
    pub(crate) fn with_rows(
        mut self,
        mut rows: impl ExactSizeIterator<Item = Vec<Cell>>,
        format: Format,
    ) -> Self {
        self.rows.extend(rows.by_ref().take(MAX_ROWS_SHOWN));
        self.rest_count = rows.len();
        if format != Format::Html {
            for row in rows {
                self.rest += &Value::from(self.values(&row)).to_string();
                self.rest.push('\n');
            }
        }
        self
    }

    /// Adds the part of the GPU-hours that its figures have, since CSV has no notices.
    pub(crate) fn with_coverage(self, coverage: Option<f64>) -> Self {
        Self { coverage: Some(coverage.map(rounded)), ..self }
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

    fn count(&self) -> usize {
        self.rows.len() + self.rest_count
    }

    fn values(&self, row: &[Cell]) -> Vec<Value> {
        let value = |(column, cell): (&Column, &Cell)| {
            if column.unit.is_some() { json!(cell.value) } else { json!(cell.text) }
        };
        self.columns.iter().zip(row).map(value).collect()
    }

    /// The keys of all columns.
    fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().map(|column| column.key).chain(self.coverage.map(|_| "coverage"))
    }

    /// The values of all rows.
    fn records(&self) -> impl Iterator<Item = Vec<Value>> {
        let rest = self.rest.lines().map(|line| serde_json::from_str(line).expect("it was written as JSON"));
        self.rows.iter().map(|row| self.values(row)).chain(rest).map(|mut values: Vec<Value>| {
            values.extend(self.coverage.map(Value::from));
            values
        })
    }

    pub(crate) fn to_csv(&self) -> String {
        let field = |value: Value| match value.as_f64() {
            Some(figure) => figure.to_string(),
            None => without_formulas(value.as_str().unwrap_or_default()),
        };
        export::to_csv(self.keys(), self.records().map(|values| values.into_iter().map(field).collect()))
    }
}

/// As JSON, a table is a list with an object for each row.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_seq(self.records().map(|values| IndexMap::<_, _>::from_iter(self.keys().zip(values))))
    }
}
