//! Fetches all that one page asks, within its time.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join, try_join};
use labelgraft_figures::definitions::ROW;
use labelgraft_figures::{Fetched, Question, Samples, Selection, Unanswered};
use tokio::time::timeout;

use crate::{CachedStore, Proxy, SourceError};

/// All of a page's queries must end within this time.
const TIME_LIMIT: Duration = Duration::from_secs(25);

/// Where the pages' figures come from.
#[derive(Debug)]
pub enum Backend {
    /// It has the present and the past.
    Store(CachedStore),
    /// It has the present alone.
    Proxy(Proxy),
}

impl Backend {
    /// Does the work that no page waits for. It never ends for a store.
    pub async fn keep_up(&self) {
        if let Self::Store(store) = self {
            store.keep_filled().await;
        }
    }

    /// Fails only if the present cannot be read. A failure about the past costs panels, and not the page.
    pub async fn fetch(&self, question: &Question) -> Result<Fetched, SourceError> {
        let filtered = question.selection.filtered_labels();
        let rows =
            |samples: Samples| samples.present(&Selection::default().grouped_by(&[ROW, &filtered].concat()));
        match self {
            Self::Proxy(proxy) => {
                let (samples, facts) = in_time(proxy.scrape(&question.facts, &filtered)).await?;
                Ok(Fetched {
                    present: rows(samples),
                    facts,
                    digests: Err(Unanswered::NoStore),
                    digests_before: Err(Unanswered::NoStore),
                    plot: Err(Unanswered::NoStore),
                })
            }
            Self::Store(cached) => {
                let present =
                    cached.in_turn(async { cached.store.present(&question.gauges).await.map(rows) });
                let now = in_time(try_join(present, cached.store.facts(&question.facts, &filtered)));
                let too_slow = || Unanswered::Failed(SourceError::Timeout.to_string());
                // The period before is asked for first, so that the page's own is the latest wish of the cache.
                let past = join(
                    timeout(TIME_LIMIT, cached.before(question)),
                    timeout(TIME_LIMIT, cached.past(question)),
                );
                let ((present, facts), (before, past)) = try_join(now, past.map(Ok)).await?;
                let (digests, plot) = past.unwrap_or_else(|_| (Err(too_slow()), Err(too_slow())));
                Ok(Fetched {
                    present,
                    facts,
                    digests,
                    digests_before: before.unwrap_or_else(|_| Err(too_slow())),
                    plot,
                })
            }
        }
    }
}

async fn in_time<T>(read: impl Future<Output = Result<T, SourceError>>) -> Result<T, SourceError> {
    timeout(TIME_LIMIT, read).await.unwrap_or(Err(SourceError::Timeout))
}
