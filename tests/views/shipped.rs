//! The shipped files, parsed.

use std::fs;
use std::path::{Path, PathBuf};

use labelgraft_tests::{repository, rule_files};
use regex::{Captures, Regex};
use serde_json::Value;

pub(crate) const RULES: &str = "deploy/helm/labelgraft/files/rules";
pub(crate) const CASES: &str = "tests/views/rules";
pub(crate) const DASHBOARDS: &str = "deploy/helm/labelgraft/files/dashboards";

/// The text of a file, named from the top of the checkout or in full.
pub(crate) fn read(path: impl AsRef<Path>) -> String {
    let path = repository().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A YAML or JSON file.
pub(crate) fn parse(path: impl AsRef<Path>) -> Value {
    serde_yaml::from_str(&read(&path)).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// The files of a folder, which must have some, by name.
pub(crate) fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join(&folder)).expect("the folder exists");
    let mut files: Vec<_> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    assert!(!files.is_empty(), "{} is empty", folder.as_ref().display());
    files.sort();
    files
}

/// The items of a list; none where it is left out.
pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The items of a list, to change them.
pub(crate) fn each(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The groups of all rule files.
pub(crate) fn groups() -> Vec<Value> {
    groups_in(&rule_files())
}

pub(crate) fn groups_in(files: &[PathBuf]) -> Vec<Value> {
    files.iter().flat_map(|file| items(&parse(file)["groups"]).cloned().collect::<Vec<_>>()).collect()
}

/// The names of all rules of one kind: `record` or `alert`.
pub(crate) fn rule_names(kind: &str) -> Vec<String> {
    let groups = groups();
    let rules = groups.iter().flat_map(|group| items(&group["rules"]));
    rules.filter_map(|rule| rule[kind].as_str().map(str::to_owned)).collect()
}

pub(crate) fn dashboards() -> Vec<Value> {
    files(DASHBOARDS).iter().map(parse).collect()
}

/// One query of one panel.
pub(crate) struct Query {
    /// Its dashboard, panel and letter, for messages.
    pub(crate) place: String,
    pub(crate) expr: String,
}

pub(crate) fn queries(dashboard: &Value) -> Vec<Query> {
    let query = |panel: &Value, target: &Value| Query {
        place: [&dashboard["uid"], &panel["title"], &target["refId"]].map(text).join(", "),
        expr: figure(text(&target["expr"])).to_owned(),
    };
    items(&dashboard["panels"])
        .flat_map(|panel| items(&panel["targets"]).map(|target| query(panel, target)).collect::<Vec<_>>())
        .collect()
}

/// A query less the key and the placeholder that a table adds, with which it would never be empty.
/// `tests/grafana` runs the whole of it.
fn figure(expr: &str) -> &str {
    let keyed = expr.strip_prefix("label_join(").and_then(|rest| rest.rsplit_once(r#", "row_key", "/", "#));
    keyed.map_or(expr, |(figure, _)| figure)
}

/// Fills in variables as Grafana does, over two hours, with "All" for those that are not `chosen`.
pub(crate) fn fill(expr: &str, chosen: &[(&str, &str)]) -> String {
    let value = |variable: &Captures| match &variable[1] {
        "__range" => "2h",
        "__range_s" => "7200",
        "__rate_interval" => "1m",
        name => chosen.iter().find(|(chosen, _)| *chosen == name).map_or(".*", |(_, value)| value),
    };
    regex(r"\$([a-z_]+)").replace_all(expr, value).into_owned()
}
