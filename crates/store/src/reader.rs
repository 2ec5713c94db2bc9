//! Reads samples as they are stored, in the cheapest way that a store has.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use labelgraft_figures::{Period, RateCard, Series};

use crate::api::within_limits;
use crate::remote_read::RemoteRead;
use crate::selector::Selector;
use crate::{Simulated, SourceError, Store};

/// Reads from one store, for the length of one task.
pub(crate) struct Reader<'a> {
    pub store: &'a Store,
    /// The one that was in force when the task began.
    pub card: Arc<RateCard>,
    remote_read: Option<RemoteRead>,
    has_remote_read_failed: AtomicBool,
}

impl Store {
    pub(crate) async fn reader(&self) -> Reader<'_> {
        Reader {
            store: self,
            card: self.card(),
            remote_read: if self.simulated.is_none() { self.remote_read().await } else { None },
            has_remote_read_failed: false.into(),
        }
    }
}

impl Reader<'_> {
    /// What `keep` makes of each series of some metrics in a period. A series may come in several parts.
    ///
    /// `minutes` is how much of the period is thought to fit in one answer.
    pub(crate) async fn samples<T>(
        &self,
        metrics: &[&'static str],
        selector: &Selector,
        period: Period,
        minutes: i64,
        keep: impl Fn(&'static str, Series) -> T,
    ) -> Result<Vec<T>, SourceError> {
        if let Some(Simulated(make)) = &self.store.simulated {
            let all = make(metrics, period).into_iter().filter(|(_, series)| selector.lists(&series.labels));
            return Ok(all.map(|(metric, series)| keep(metric, series)).collect());
        }
        let keep = |Series { labels, points }: Series| {
            let metric = metrics.iter().find(|metric| metric.eq_ignore_ascii_case(labels.get("__name__")));
            let metric =
                metric.ok_or_else(|| SourceError::Malformed("a series was not asked for".to_owned()))?;
            Ok(keep(metric, Series { labels: labels.without("__name__"), points }))
        };
        // A gateway may let only queries through. Whatever goes wrong, the query API has the same samples.
        if let Some(remote_read) =
            self.remote_read.as_ref().filter(|_| !self.has_remote_read_failed.load(Relaxed))
        {
            match remote_read.samples(&selector.and_any_of("__name__", metrics), period, &keep).await {
                Ok(kept) => return Ok(kept),
                Err(_) => self.has_remote_read_failed.store(true, Relaxed),
            }
        }
        let keep = &keep;
        let ask = |piece| async move {
            self.store.query_samples(metrics, selector, piece).await?.into_iter().map(keep).collect()
        };
        within_limits(period, minutes, ask).await
    }
}
