//! Rows in named columns, for a page, JSON and CSV.

mod cell;
mod html;
mod order;

use indexmap::IndexMap;
use labelgraft_figures::Period;
use serde_json::{Value, json};

pub(crate) use self::cell::{Cell, Column, figure, label, text};
pub(crate) use self::html::Shown;
pub(crate) use self::order::Order;
use self::order::{Key, ROWS_PER_PAGE};
use crate::export;
use crate::pieces::Pieces;
use crate::request::{Format, Request};
use crate::unit::Locale;

pub(crate) struct Table {
    columns: Vec<Column>,
    /// In JSON and CSV, the columns from this place on follow the constants. A released column keeps its place.
    later: usize,
    rows: Vec<Vec<Cell>>,
    /// The values of the rows after those, which no page shows, each as a JSON array. A long table would
    /// take ten times the memory in cells.
    rest: Vec<Box<str>>,
    /// Once it is arranged, the place of its first row among all, and the number of all.
    first: usize,
    count: usize,
    is_arranged: bool,
    /// Columns that are the same in each row and only in JSON and CSV.
    constants: Vec<(&'static str, Value)>,
    /// What a page says in place of no rows.
    pub when_empty: &'static str,
}

impl Table {
    pub(crate) fn new(columns: &[Column], when_empty: &'static str) -> Self {
        Self {
            columns: columns.to_vec(),
            later: columns.len(),
            rows: Vec::new(),
            rest: Vec::new(),
            first: 0,
            count: 0,
            is_arranged: false,
            constants: Vec::new(),
            when_empty,
        }
    }

    /// Adds columns that follow any constants.
    pub(crate) fn then(mut self, columns: &[Column]) -> Self {
        self.columns.extend_from_slice(columns);
        self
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

    /// Takes so many rows, in the order and of the page that a request asks of the table `id`. Each is made
    /// when it is needed, so a long table is never in memory.
    pub(crate) fn with_rows(
        mut self,
        count: usize,
        row: impl Fn(usize) -> Vec<Cell>,
        id: &str,
        request: &Request,
    ) -> Self {
        let order = request.order_of(id);
        let mut places = Vec::from_iter(0..count);
        if let Some(index) = self.columns.iter().position(|column| order.column() == Some(&column.key)) {
            let keys = Vec::from_iter((0..count).map(|place| Key::from(row(place).swap_remove(index))));
            places.sort_by(|&a, &b| order.compare(&keys[a], &keys[b]));
        }
        let wanted = order.places(count, request.format == Format::Html);
        (self.first, self.count, self.is_arranged) = (wanted.start, count, true);
        let is_sent = request.panel.as_ref().is_none_or(|only| only == id);
        let mut rows = places[wanted].iter().filter(|_| is_sent).map(|&place| row(place));
        self.rows = rows.by_ref().take(ROWS_PER_PAGE).collect();
        // A copy has no spare room, as the string that grew has.
        self.rest = rows.map(|row| Value::from(self.values(&row)).to_string().as_str().into()).collect();
        self
    }

    /// Puts the rows that were pushed in the order that a request asks for, and keeps the page that it asks for.
    pub(crate) fn arranged(mut self, id: &str, request: &Request) -> Self {
        if self.is_arranged {
            return self;
        }
        let rows = std::mem::take(&mut self.rows);
        self.with_rows(rows.len(), |place| rows[place].clone(), id, request)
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

    fn values(&self, row: &[Cell]) -> Vec<Value> {
        let value = |(column, cell): (&Column, &Cell)| {
            if column.unit.is_some() { json!(cell.value) } else { json!(cell.text) }
        };
        self.columns.iter().zip(row).map(value).collect()
    }

    /// The keys of all columns.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        let [first, later] = [&self.columns[..self.later], &self.columns[self.later..]]
            .map(|it| it.iter().map(|column| &*column.key));
        first.chain(self.constants.iter().map(|&(key, _)| key)).chain(later)
    }

    /// The values of all rows. Each row's memory is freed once it has been given.
    fn into_records(self) -> impl Iterator<Item = Vec<Value>> {
        let first = Vec::from_iter(self.rows.iter().map(|row| self.values(row)));
        let rest =
            self.rest.into_iter().map(|row| serde_json::from_str(&row).expect("it was written as JSON"));
        first.into_iter().chain(rest).map(move |mut values: Vec<Value>| {
            values.splice(self.later..self.later, self.constants.iter().map(|(_, value)| value.clone()));
            values
        })
    }

    pub(crate) fn into_csv(self) -> Pieces {
        let header = export::csv_lines([self.keys().map(str::to_owned).collect()]);
        let lines =
            self.into_records().map(|values| export::csv_lines([values.iter().map(export::field).collect()]));
        Pieces::from(header).followed_by(Pieces::new(lines))
    }

    /// As JSON, a table is a list with an object for each row.
    pub(crate) fn into_json(self) -> Pieces {
        let keys = Vec::from_iter(self.keys().map(str::to_owned));
        let object = move |values| Pieces::json(&IndexMap::<_, _>::from_iter(keys.iter().zip(values)));
        Pieces::array(self.into_records().map(object))
    }
}
