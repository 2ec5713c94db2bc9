//! Each upstream's last scrape, for the status page and the log.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use labelgraft_aggregate::{Summary, Tally};
use parking_lot::Mutex;
use tracing::warn;

/// The same kind of trouble with one upstream is logged once in this time.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct LastScrape {
    pub ended: Instant,
    pub took: Duration,
    pub targets: usize,
    /// One for each target that failed, or the one reason why the whole scrape did.
    pub failures: Vec<String>,
    /// `None` where nothing of the upstream was served.
    pub summary: Option<Summary>,
}

#[derive(Default)]
pub(crate) struct History(Mutex<HashMap<String, UpstreamLog>>);

struct UpstreamLog {
    last: Arc<LastScrape>,
    logged: HashMap<&'static str, Instant>,
}

impl History {
    pub(crate) fn last(&self, upstream: &str) -> Option<Arc<LastScrape>> {
        self.0.lock().get(upstream).map(|entry| Arc::clone(&entry.last))
    }

    pub(crate) fn record(&self, upstream: &str, scrape: LastScrape) {
        let scrape = Arc::new(scrape);
        let mut troubles = troubles(&scrape);
        {
            let mut entries = self.0.lock();
            let fresh = || UpstreamLog { last: Arc::clone(&scrape), logged: HashMap::new() };
            let entry = entries.entry(upstream.to_owned()).or_insert_with(fresh);
            entry.last = Arc::clone(&scrape);
            entry.logged.retain(|_, at| at.elapsed() < LOG_INTERVAL);
            troubles.retain(|(kind, _)| *entry.logged.entry(kind).or_insert(scrape.ended) == scrape.ended);
        }
        for (_, message) in troubles {
            warn!(upstream, "{message}");
        }
    }
}

fn troubles(scrape: &LastScrape) -> Vec<(&'static str, String)> {
    let mut troubles = match &scrape.failures[..] {
        [] => Vec::new(),
        [only] => vec![("failure", only.clone())],
        [first, rest @ ..] => vec![("failure", format!("{first}; {} more targets failed", rest.len()))],
    };
    if let Some(tally) = scrape.summary.as_ref().map(|summary| &summary.tally) {
        troubles.extend(tally.first_bad_line.map(|bad| ("bad line", format!("dropped {bad}"))));
        troubles.extend(losses(tally));
    }
    troubles
}

/// All that a scrape left out, each with its kind.
pub(crate) fn losses(tally: &Tally) -> Vec<(&'static str, String)> {
    let dropped = tally.dropped.iter().map(|(&reason, count)| (reason, *count, "lines dropped"));
    let ignored =
        tally.ledger_ignored.iter().map(|(reason, count)| (reason.into(), *count, "GPU records ignored"));
    let limited = [
        ("limits.label_value_bytes", tally.limited.values_cut, "values cut"),
        ("limits.added_labels", tally.limited.labels_left_out, "labels left out"),
    ];
    dropped
        .chain(ignored)
        .chain(limited)
        .filter(|(_, count, _)| *count > 0)
        .map(|(reason, count, what)| (reason, format!("{what}: {count} ({reason})")))
        .collect()
}
