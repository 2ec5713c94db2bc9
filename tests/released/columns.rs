//! A release's `columns.yaml`, and the one change that a table may have: more columns at its end.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::release::{Release, yaml};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Columns {
    /// These follow the labels of `--by`.
    pub top: Vec<String>,
    pub report: Vec<String>,
    /// By the page's address.
    pub pages: BTreeMap<String, Page>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Page {
    pub figures: Vec<String>,
    pub details: Vec<String>,
    pub tables: BTreeMap<String, Vec<String>>,
    /// The tables that are `missing` with `--proxy`.
    #[serde(default)]
    pub need_a_store: Vec<String>,
}

impl Columns {
    pub(crate) fn of(release: &Release) -> Self {
        yaml(release.path("columns.yaml"))
    }
}

/// An object's keys, in its own order.
#[track_caller]
pub(crate) fn keys(object: &Value) -> Vec<String> {
    object.as_object().unwrap_or_else(|| panic!("{object} is no object")).keys().cloned().collect()
}

/// `table` is an object with `rows`, and there must be some.
#[track_caller]
pub(crate) fn assert_json_columns(place: &str, table: &Value, released: &[String]) {
    let rows = table["rows"].as_array().filter(|rows| !rows.is_empty());
    for row in rows.unwrap_or_else(|| panic!("{place} has no rows: {table}")) {
        let columns = keys(row);
        assert!(columns.starts_with(released), "{place} has the keys {columns:?}, and had {released:?}");
    }
}

#[track_caller]
pub(crate) fn assert_csv_columns(place: &str, csv: &str, released: &[String]) {
    let header = csv.lines().next().unwrap_or_default();
    let columns: Vec<_> = header.split(',').map(str::to_owned).collect();
    assert!(columns.starts_with(released), "{place} has the header {columns:?}, and had {released:?}");
}
