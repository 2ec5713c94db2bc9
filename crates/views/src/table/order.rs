//! The order of a table's rows, and the page of them that is wanted.

use std::cmp::Ordering;
use std::ops::Range;

use super::Cell;

/// A page has this many rows.
pub(super) const ROWS_PER_PAGE: usize = 100;

#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    /// A column's key, after a `-` if the highest is first.
    pub sort: Option<String>,
    /// From 1 on. Without it a page shows the first, and JSON and CSV have all rows.
    pub page: Option<usize>,
}

/// What a cell is sorted by.
pub(super) struct Key(Option<f64>, Box<str>);

impl From<Cell> for Key {
    fn from(cell: Cell) -> Self {
        Self(cell.value, cell.text.to_lowercase().into())
    }
}

impl Key {
    fn is_empty(&self) -> bool {
        self.0.is_none() && self.1.is_empty()
    }
}

impl Order {
    pub(crate) fn column(&self) -> Option<&str> {
        self.sort.as_deref().map(|sort| sort.strip_prefix('-').unwrap_or(sort))
    }

    pub(super) fn is_descending(&self) -> bool {
        self.sort.as_ref().is_some_and(|sort| sort.starts_with('-'))
    }

    /// An empty cell is last either way.
    pub(super) fn compare(&self, a: &Key, b: &Key) -> Ordering {
        let ascending = a.0.unwrap_or(0.0).total_cmp(&b.0.unwrap_or(0.0)).then_with(|| a.1.cmp(&b.1));
        a.is_empty().cmp(&b.is_empty()).then(if self.is_descending() {
            ascending.reverse()
        } else {
            ascending
        })
    }

    /// The places of the rows that are wanted. A browser that asks for a page past the last gets the last.
    pub(super) fn places(&self, count: usize, is_shown: bool) -> Range<usize> {
        let page = match self.page {
            None if !is_shown => return 0..count,
            page if is_shown => page.unwrap_or(1).min(count.div_ceil(ROWS_PER_PAGE).max(1)),
            page => page.unwrap_or(1),
        };
        let start = (page - 1).saturating_mul(ROWS_PER_PAGE).min(count);
        start..(start + ROWS_PER_PAGE).min(count)
    }
}
