//! Fetches all that one page asks, within its time.

use std::time::Duration;

use futures_util::future::try_join;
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
                    plot: Err(Unanswered::NoStore),
                })
            }
            Self::Store(cached) => {
                let present =
                    cached.in_turn(async { cached.store.present(&question.gauges).await.map(rows) });
                let now = in_time(try_join(present, cached.store.facts(&question.facts, &filtered)));
                let past = async { Ok(timeout(TIME_LIMIT, cached.past(question)).await) };
                let ((present, facts), past) = try_join(now, past).await?;
                let (digests, plot) = past.unwrap_or_else(|_| {
                    let too_slow = Unanswered::Failed(SourceError::Timeout.to_string());
                    (Err(too_slow.clone()), Err(too_slow))
                });
                Ok(Fetched { present, facts, digests, plot })
            }
        }
    }
}

async fn in_time<T>(read: impl Future<Output = Result<T, SourceError>>) -> Result<T, SourceError> {
    timeout(TIME_LIMIT, read).await.unwrap_or(Err(SourceError::Timeout))
}
