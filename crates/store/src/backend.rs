//! Fetches all that one page asks, within its time.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join, try_join};
use labelgraft_figures::facts::Facts;
use labelgraft_figures::{
    Answer, Breakdown, Digest, Fetched, HOUR_MINUTES, Period, Plot, Question, Unanswered,
};
use tokio::time::{Instant, timeout_at};

use crate::{CachedStore, Proxy, SourceError};

/// All of a page's queries must end within this time.
const TIME_LIMIT: Duration = Duration::from_secs(25);

/// What is recorded of a job can lie this many minutes outside its rows, as a fault that ended it does.
const MINUTES_AROUND_LIFE: i64 = 10;

/// Where the pages' figures come from.
#[derive(Debug)]
pub enum Backend {
    /// It has the present and the past.
    Store(CachedStore),
    /// It has the present alone.
    Proxy(Proxy),
    /// The proxy has the present, and the store a [simulated](crate::Store::simulated) past.
    Simulated(Proxy, CachedStore),
}

/// A period, its digests, those of the period before, and its plot.
type Past = (Period, Answer<Vec<Arc<Digest>>>, Answer<Vec<Arc<Digest>>>, Answer<Plot>);

impl Backend {
    /// What has the past, if anything does.
    pub fn store(&self) -> Option<&CachedStore> {
        match self {
            Self::Store(store) | Self::Simulated(_, store) => Some(store),
            Self::Proxy(_) => None,
        }
    }

    /// Does the work that no page waits for. It never ends for a store.
    pub async fn keep_up(&self) {
        if let Some(store) = self.store() {
            store.keep_filled().await;
        }
    }

    /// Fails only if the present cannot be read. A failure about the past costs panels, and not the page.
    pub async fn fetch(&self, question: &Question) -> Result<Fetched, SourceError> {
        let deadline = Instant::now() + TIME_LIMIT;
        let now =
            timeout_at(deadline, self.present(question)).map(|it| it.unwrap_or(Err(SourceError::Timeout)));
        let ((present, facts), (period, digests, digests_before, plot)) =
            try_join(now, self.past(question, deadline).map(Ok)).await?;
        Ok(Fetched { period, present, facts, digests, digests_before, plot })
    }

    async fn present(&self, question: &Question) -> Result<(Breakdown, Facts), SourceError> {
        let selection = question.selection.grouped_by(&[]);
        let filtered = selection.filtered_labels();
        let (present, mut facts) = match self {
            Self::Proxy(proxy) | Self::Simulated(proxy, _) => {
                let (samples, facts) = proxy.scrape(&question.facts, &filtered).await?;
                (samples.rows(&selection), facts)
            }
            Self::Store(cached @ CachedStore { store, .. }) => {
                let rows = store.present(&question.gauges).map(|samples| Ok(samples?.rows(&selection)));
                try_join(cached.in_turn(rows), store.facts(&question.facts, &filtered)).await?
            }
        };
        if let Some(simulated) = self.store().and_then(|cached| cached.store.simulated.as_ref()) {
            simulated.add_recorded(&mut facts, &question.facts, &filtered);
        }
        Ok((present, facts))
    }

    async fn past(&self, question: &Question, deadline: Instant) -> Past {
        let Some(cached) = self.store() else {
            return (
                question.period,
                Err(Unanswered::NoStore),
                Err(Unanswered::NoStore),
                Err(Unanswered::NoStore),
            );
        };
        let mut question = question.clone();
        if question.wants_whole_life && matches!(self, Self::Store(_)) {
            let earlier = timeout_at(deadline, cached.store.earlier_life(&question)).await;
            question.period = earlier.ok().flatten().unwrap_or(question.period);
        }
        // The period before is asked for first, so that the page's own is the latest wish of the cache.
        let (before, own) = join(
            timeout_at(deadline, cached.before(&question)),
            timeout_at(deadline, cached.past(&question)),
        )
        .await;
        let too_slow = || Unanswered::Failed(SourceError::Timeout.to_string());
        let (digests, plot) = own.unwrap_or_else(|_| (Err(too_slow()), Err(too_slow())));

        let life =
            plot.as_ref().ok().filter(|_| question.wants_whole_life).and_then(|Plot { period, .. }| {
                let around = Period {
                    start: period.start - MINUTES_AROUND_LIFE,
                    end: period.end + MINUTES_AROUND_LIFE,
                };
                around.widened_to(HOUR_MINUTES).shared_with(question.period)
            });
        (life.unwrap_or(question.period), digests, before.unwrap_or_else(|_| Err(too_slow())), plot)
    }
}
