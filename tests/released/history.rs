//! A release's cluster over time, as a store would have it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::SystemTime;

use labelgraft_tests::{Metrics, Prometheus, Replay, Sample};
use serde::Deserialize;

use crate::release::{Release, read, yaml};

/// Long enough for the rules that look back half an hour.
pub(crate) const LAST_MINUTE: usize = 45;

/// A cluster's `history.yaml`, whose comments explain it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Events {
    more: String,
    changes: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    minute: usize,
    name: String,
    labels: BTreeMap<String, String>,
    value: Option<f64>,
}

impl Events {
    /// The sample as the changes have left it by this minute, unless it is gone.
    fn apply(&self, mut sample: Sample, minute: usize) -> Option<Sample> {
        for change in &self.changes {
            let has_labels = change.labels.iter().all(|(label, value)| sample.label(label) == value);
            if change.minute <= minute && change.name == sample.name && has_labels {
                sample.value = change.value?;
            }
        }
        Some(sample)
    }
}

/// A sample as it is stored in one minute. A counter rises by its first value each minute.
fn stored(sample: &Sample, minute: usize) -> Sample {
    let mut sample = sample.clone();
    sample.labels.insert("cluster".to_owned(), "east".to_owned());
    if sample.name.ends_with("_total") {
        sample.value *= (minute + 1) as f64;
    }
    sample
}

/// The history for the rules to run over.
pub(crate) fn replay(release: &Release) -> Replay {
    let file = release.path(&release.offered.cluster).join("history.yaml");
    let events: Events = if file.exists() { yaml(file) } else { Events::default() };
    let mut samples = release.cluster_samples();
    samples.extend(Metrics::parse(&events.more).samples);

    let mut replay = Replay::default();
    for minute in 0..=LAST_MINUTE {
        let changed = samples.iter().filter_map(|sample| events.apply(stored(sample, minute), minute));
        replay.push(&changed.collect::<Vec<_>>());
    }
    replay
}

/// A store that has scraped the cluster for an hour. The samples run on, so that a slow test still finds them.
pub(crate) fn store(release: &Release) -> Prometheus {
    let recorded = read(release.path(&release.offered.cluster).join("recorded.prom"));
    let mut samples = release.cluster_samples();
    samples.extend(Metrics::parse(&recorded).samples);

    let start = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as usize - 3600;
    let mut text = String::new();
    for mut sample in samples {
        if sample.name.ends_with("timestamp_seconds") {
            sample.value += start as f64;
        }
        for minute in 0..120 {
            let sample = stored(&sample, minute);
            writeln!(text, "{} {} {}", sample.series(), sample.value, start + 60 * minute).unwrap();
        }
    }
    Prometheus::with_history(&(text + "# EOF\n"), &[])
}

/// One scrape of a proxy in front of the whole cluster.
pub(crate) fn scrape(release: &Release) -> String {
    let line = |sample: &Sample| format!("{} {}\n", sample.series(), sample.value);
    release.cluster_samples().iter().map(line).collect()
}
