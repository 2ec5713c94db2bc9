//! The figures of a scrape before and after, held against the default limits downstream.

use std::fmt;

use bytesize::ByteSize;
use labelgraft_exposition::{BodyError, Event, Next, Parser};
use serde::Serialize;

use crate::commands::table;

/// The stores count `__name__`, and the scraper adds `job` and `instance`.
const LABELS_DOWNSTREAM: usize = 3;
const LABEL_LIMITS: [(&str, usize, &str); 2] =
    [("Mimir", 30, "max_label_names_per_series"), ("VictoriaMetrics", 40, "-maxLabelsPerTimeseries")];
const VMAGENT_BODY_BYTES: usize = 16 << 20;

#[derive(Serialize)]
pub(super) struct Report {
    upstream: String,
    before: Volume,
    after: Volume,
    /// The dearest first.
    added_labels: Vec<AddedLabel>,
    warnings: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Volume {
    series: usize,
    bytes: usize,
    /// Empty labels are not stored, and do not count.
    most_labels: usize,
    most_labels_metric: String,
}

#[derive(Default, Serialize)]
pub(super) struct AddedLabel {
    pub name: String,
    pub series: usize,
    pub distinct_values: usize,
    pub bytes: usize,
}

impl Volume {
    pub(super) fn add(&mut self, parser: &mut Parser, chunk: &[u8]) -> Result<(), BodyError> {
        self.bytes += chunk.len();
        parser.feed(chunk, &mut |event| self.count(event))
    }

    pub(super) fn count(&mut self, event: Event<'_>) -> Next {
        if let Event::Sample(_, sample) = event {
            self.series += 1;
            let labels = sample.labels().filter(|label| !label.value.is_empty()).count();
            if labels > self.most_labels {
                self.most_labels = labels;
                self.most_labels_metric = sample.name().to_owned();
            }
        }
        Next::Continue
    }
}

impl Report {
    pub(super) fn new(
        upstream: &str,
        before: Volume,
        after: Volume,
        mut added_labels: Vec<AddedLabel>,
    ) -> Self {
        added_labels.sort_by_key(|label| std::cmp::Reverse(label.bytes));
        let stored = after.most_labels + LABELS_DOWNSTREAM;
        let too_many = LABEL_LIMITS.iter().filter(|(_, limit, _)| stored > *limit).map(|(store, limit, setting)| {
            let metric = &after.most_labels_metric;
            format!("{metric} has {stored} labels with its name, job and instance; {store} takes {limit} by default ({setting})")
        });
        let too_large = (after.bytes > VMAGENT_BODY_BYTES).then(|| {
            format!(
                "the body is {}; vmagent takes 16 MiB by default (-promscrape.maxScrapeSize)",
                size(after.bytes)
            )
        });
        Self {
            upstream: upstream.to_owned(),
            warnings: too_many.chain(too_large).collect(),
            before,
            after,
            added_labels,
        }
    }
}

fn size(bytes: usize) -> String {
    ByteSize(bytes as u64).to_string()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |title: &str, figure: fn(&Volume) -> String| {
            [title.to_owned(), figure(&self.before), figure(&self.after)]
        };
        writeln!(f, "Upstream {}\n", self.upstream)?;
        table::write(
            f,
            ["", "BEFORE", "AFTER"],
            [
                row("series", |volume| volume.series.to_string()),
                row("bytes", |volume| size(volume.bytes)),
                row("most labels on a series", |volume| volume.most_labels.to_string()),
            ],
        )?;
        writeln!(f)?;
        let labels = self.added_labels.iter().map(|label| {
            [
                label.name.clone(),
                label.series.to_string(),
                label.distinct_values.to_string(),
                size(label.bytes),
            ]
        });
        table::write(f, ["ADDED LABEL", "SERIES", "DISTINCT VALUES", "BYTES"], labels)?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}\n"))
    }
}
