//! A release's `offered.yaml`, which lists what it added to the earlier releases.

#![cfg_attr(not(feature = "peers"), expect(dead_code, reason = "only Helm can test the chart's part"))]

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Offered {
    /// The folder whose objects and scrapes give its series.
    pub cluster: String,
    /// Command lines that must succeed and print something.
    pub commands: Vec<String>,
    /// Command lines that print JSON, each with pointers into that.
    pub json_keys: BTreeMap<String, Vec<String>>,
    pub demo_routes: Vec<String>,
    /// The samples of `/-/metrics`, each with its labels in order of their names.
    pub own_metrics: BTreeMap<String, Vec<String>>,
    /// The series of the ledger and of jobs.
    #[serde(default)]
    pub series: Vec<Series>,
    /// What `chart/every-value.yaml` does to the chart's output, beside its marked texts.
    pub every_value: Texts,
    #[serde(default)]
    pub installations: Vec<Installation>,
}

/// Metrics that have the same labels.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Series {
    pub names: Vec<String>,
    /// All that any series of a metric has, even with an empty value, in order of their names.
    pub labels: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Texts {
    pub shows: Vec<String>,
    pub lacks: Vec<String>,
}

/// Files of `chart/values` that go together.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Installation {
    pub files: Vec<String>,
    /// Some of the objects that they give, as `KIND/NAME`.
    pub objects: Vec<String>,
    pub shows: Vec<String>,
}
