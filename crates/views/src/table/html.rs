//! A table on a page, with the links that sort it and turn its pages.

use askama::Template;

use super::order::ROWS_PER_PAGE;
use super::{Cell, Column, Table};
use crate::request::Request;
use crate::unit::Unit;

#[derive(Template)]
#[template(path = "table.html")]
pub(crate) struct Shown<'a> {
    pub table: &'a Table,
    pub id: &'a str,
    pub request: &'a Request,
}

impl Shown<'_> {
    /// The columns with their places. One with no heading, or nothing in any row, is left out.
    fn columns(&self) -> Vec<(usize, &Column)> {
        let is_filled = |cell: &Cell| cell.value.is_some() || !cell.text.is_empty() || cell.link.is_some();
        let mut columns = Vec::from_iter(self.table.columns.iter().enumerate());
        columns.retain(|(index, it)| {
            !it.heading.is_empty() && self.table.rows.iter().any(|row| is_filled(&row[*index]))
        });
        columns
    }

    /// How the table is sorted by a column, in the words of ARIA.
    fn direction(&self, column: &Column) -> Option<&'static str> {
        let order = self.request.order_of(self.id);
        (order.column() == Some(&column.key)).then_some(if order.is_descending() {
            "descending"
        } else {
            "ascending"
        })
    }

    /// Figures start with the highest, texts with A, and a second click turns that round.
    fn sort_link(&self, column: &Column) -> String {
        let is_descending = self.direction(column).map_or(column.unit.is_some(), |now| now == "ascending");
        self.request.arranged(
            self.id,
            Some(&format!("{}{}", if is_descending { "-" } else { "" }, column.key)),
            1,
        )
    }

    /// The link to the page before this one, or to the one after it.
    fn page_link(&self, is_next: bool) -> Option<String> {
        let Table { first, count, .. } = *self.table;
        let page = first / ROWS_PER_PAGE + 1;
        let exists = if is_next { first + ROWS_PER_PAGE < count } else { first > 0 };
        let order = self.request.order_of(self.id);
        let sort =
            order.sort.as_deref().filter(|_| order.column().is_some_and(|key| self.table.has_column(key)));
        exists.then(|| self.request.arranged(self.id, sort, if is_next { page + 1 } else { page - 1 }))
    }

    fn write(&self, unit: &Unit, cell: &Cell) -> String {
        self.request.locale.write(*unit, cell.value)
    }
}
