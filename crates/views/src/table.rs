//! Rows in named columns, for a page, JSON and CSV.

use std::borrow::Cow;

use askama::Template;
use indexmap::IndexMap;
use labelgraft_figures::Period;
use serde::ser::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::export::{self, rounded};
use crate::request::Format;
use crate::unit::{Locale, Unit};

/// A page shows this many rows. JSON and CSV have all.
const MAX_ROWS_SHOWN: usize = 100;

/// A column. One without a heading is only in JSON and CSV.
#[derive(Clone)]
pub(crate) struct Column {
    key: Cow<'static, str>,
    heading: Cow<'static, str>,
    /// `None` for text.
    unit: Option<Unit>,
}

pub(crate) const fn text(key: &'static str, heading: &'static str) -> Column {
    Column { key: Cow::Borrowed(key), heading: Cow::Borrowed(heading), unit: None }
}

/// The column of a label that a request names.
pub(crate) fn label(name: &str) -> Column {
    Column { key: name.to_owned().into(), heading: name.to_owned().into(), unit: None }
}

pub(crate) const fn figure(key: &'static str, heading: &'static str, unit: Unit) -> Column {
    Column { key: Cow::Borrowed(key), heading: Cow::Borrowed(heading), unit: Some(unit) }
}

/// A text or a figure, with the way in which a page shows it.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    value: Option<f64>,
    pub link: Option<String>,
    /// What its link says if it has no text.
    pub when_empty: &'static str,
    /// The class of a coloured badge.
    pub badge: Option<&'static str>,
    /// A second line, which repeats columns that have no heading.
    aside: String,
}

impl Cell {
    pub(crate) fn link(text: &str, link: String) -> Self {
        Self { link: (!text.is_empty()).then_some(link), ..Self::from(text) }
    }

    /// Makes it a link if there is one, with a text for a page to show in place of none.
    pub(crate) fn leading_to(self, link: Option<String>, when_empty: &'static str) -> Self {
        Self { link, when_empty, ..self }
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
struct Shown<'a> {
    table: &'a Table,
    locale: &'a Locale,
}

pub(crate) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    /// The values of the rows after those, which no page shows: a JSON array on each line. A long table would
    /// take ten times the memory in cells.
    rest: String,
    rest_count: usize,
    /// The last columns, which are the same in each row and only in JSON and CSV.
    constants: Vec<(&'static str, Value)>,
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
            constants: Vec::new(),
            when_empty,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn has_column(&self, key: &str) -> bool {
        self.keys().any(|own| own == key)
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

    /// Adds a column that has one value. CSV has no title and no notices to say it in.
    pub(crate) fn add_constant(&mut self, key: &'static str, value: impl Into<Value>) {
        self.constants.push((key, value.into()));
    }

    /// Adds the columns `from` and `to`.
    pub(crate) fn add_period(&mut self, period: Period, locale: &Locale) {
        self.add_constant("from", locale.zone.write(period.start));
        self.add_constant("to", locale.zone.write(period.end));
    }

    /// Puts the highest values of a column first. Rows that are equal in it keep their order.
    pub(crate) fn sort_by(&mut self, key: &str) {
        if let Some(index) = self.columns.iter().position(|column| column.key == key) {
            let value = |row: &[Cell]| row[index].value.unwrap_or(f64::MIN);
            self.rows.sort_by(|a, b| value(b).total_cmp(&value(a)));
        }
    }

    /// The columns that a page shows, with their places. One with nothing in any row is left out.
    fn shown_columns(&self) -> Vec<(usize, &Column)> {
        let is_filled = |cell: &Cell| cell.value.is_some() || !cell.text.is_empty() || cell.link.is_some();
        let mut columns: Vec<_> = self.columns.iter().enumerate().collect();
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
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.key).chain(self.constants.iter().map(|&(key, _)| key))
    }

    /// The values of all rows.
    fn records(&self) -> impl Iterator<Item = Vec<Value>> {
        let rest = self.rest.lines().map(|line| serde_json::from_str(line).expect("it was written as JSON"));
        self.rows.iter().map(|row| self.values(row)).chain(rest).map(|mut values: Vec<Value>| {
            values.extend(self.constants.iter().map(|(_, value)| value.clone()));
            values
        })
    }

    pub(crate) fn to_html(&self, locale: &Locale) -> askama::Result<String> {
        Shown { table: self, locale }.render()
    }

    pub(crate) fn to_csv(&self) -> String {
        export::to_csv(self.keys(), self.records().map(|values| values.iter().map(export::field).collect()))
    }
}

/// As JSON, a table is a list with an object for each row.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_seq(self.records().map(|values| IndexMap::<_, _>::from_iter(self.keys().zip(values))))
    }
}
