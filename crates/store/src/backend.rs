//! Fetches all that one page asks, within its time.

use std::time::Duration;

use futures_util::future::{join4, try_join};
use labelgraft_figures::definitions::{NODE_KEY, ROW};
use labelgraft_figures::facts::{FAULT_HIT, NODE_FAULTY};
use labelgraft_figures::{
    Answer, Answers, Curve, FaultHistory, History, Past, Period, Question, Samples, Selection, Steps,
    Unanswered,
};
use labelgraft_ledger::names::SHARE;
use tokio::time::{Instant, timeout_at};

use crate::{Proxy, SourceError, Store};

/// All of a page's queries must end within this time.
const TIME_LIMIT: Duration = Duration::from_secs(25);

/// Where the figures come from.
#[derive(Debug)]
pub enum Backend {
    /// It has the present and the past.
    Store(Store),
    /// It has the present alone.
    Proxy(Proxy),
}

impl Backend {
    /// The ledger's newest samples.
    pub async fn present(&self) -> Result<Samples, SourceError> {
        match self {
            Self::Store(store) => store.present().await,
            Self::Proxy(proxy) => Ok(proxy.scrape(&[], &[]).await?.0),
        }
    }

    /// Fails only if the present cannot be read. A failure about the past costs a panel, and not the page.
    pub async fn answer(&self, question: &Question) -> Result<Answers, SourceError> {
        let deadline = Instant::now() + TIME_LIMIT;
        let filtered = question.selection.filtered_labels();
        let read = async {
            match self {
                Self::Store(store) => {
                    try_join(store.present(), store.facts(&question.facts, &filtered)).await
                }
                Self::Proxy(proxy) => proxy.scrape(&question.facts, &filtered).await,
            }
        };
        let (samples, facts) = in_time(deadline, read).await?;
        let present = samples.present(&Selection::default().grouped_by(&[ROW, &filtered].concat()));
        drop(samples);

        let past = match self {
            Self::Store(store) => Inquiry { store, question, deadline }.past().await,
            Self::Proxy(_) => Past::none(),
        };
        Ok(Answers { present, facts, past })
    }
}

async fn in_time<T>(
    deadline: Instant,
    read: impl Future<Output = Result<T, SourceError>>,
) -> Result<T, SourceError> {
    timeout_at(deadline, read).await.unwrap_or(Err(SourceError::Timeout))
}

/// One question about the past, put to a store.
struct Inquiry<'a> {
    store: &'a Store,
    question: &'a Question,
    deadline: Instant,
}

impl Inquiry<'_> {
    async fn past(&self) -> Past {
        let Self { store, question, .. } = self;
        let filtered = question.selection.filtered_labels();
        let steps = self.steps().await;
        let (history, trend, runs, faults) = join4(
            self.history(&steps),
            self.trend(&steps),
            self.ask_if(question.wants_runs, store.runs(&filtered, question.period)),
            self.ask_if(question.is_of_one_job, self.faults(&filtered)),
        )
        .await;
        let coverage = if question.is_of_one_job {
            self.ask(store.coverage_of(SHARE, question.period)).await
        } else {
            history.as_ref().map(|history| history.coverage.clone()).map_err(Clone::clone)
        };
        let stranded_hours = match &coverage {
            Ok(ledger) => {
                self.ask_if(question.wants_stranded_hours, store.stranded_hours(question.period, ledger))
                    .await
            }
            Err(why) => Err(why.clone()),
        };
        let history = match history {
            Ok(history) if history.coverage.covered_minutes() == 0 => Err(Unanswered::NoRows),
            other => other,
        };
        Past { coverage, history, runs, stranded_hours, trend, faults }
    }

    async fn ask<T>(&self, read: impl Future<Output = Result<T, SourceError>>) -> Answer<T> {
        let failed = |error: SourceError| Unanswered::Failed {
            cause: error.to_string(),
            is_over_limit: error.is_over_limit(),
        };
        in_time(self.deadline, read).await.map_err(failed)
    }

    async fn ask_if<T>(
        &self,
        is_wanted: bool,
        read: impl Future<Output = Result<T, SourceError>>,
    ) -> Answer<T> {
        if is_wanted { self.ask(read).await } else { Err(Unanswered::NotAsked) }
    }

    async fn steps(&self) -> Answer<Steps> {
        let Question { selection, period, .. } = self.question;
        if self.question.is_of_one_job {
            self.ask(self.store.lifetime(&selection.exact(), *period)).await?.ok_or(Unanswered::NoRows)
        } else {
            self.ask_if(self.question.wants_timeline, self.store.steps(*period)).await
        }
    }

    async fn history(&self, steps: &Answer<Steps>) -> Answer<History> {
        let mut period = self.question.period;
        if self.question.is_of_one_job {
            let lifetime = steps.clone()?.period;
            period = Period { start: lifetime.start.max(period.start), end: lifetime.end };
        }
        let steps = if self.question.wants_timeline { Some(steps.clone()?) } else { None };
        self.ask(self.store.history_of(self.question, period, steps, |_| {})).await
    }

    /// A trend's series know nodes and not holders, so only a filter on one node or cluster can apply.
    async fn trend(&self, steps: &Answer<Steps>) -> Answer<Curve> {
        let trend = self.question.trend.ok_or(Unanswered::NotAsked)?;
        let steps = steps.clone()?;
        let scope = self.question.selection.exact().only(NODE_KEY);
        if scope.iter().count() < self.question.selection.filters().len() {
            return Err(Unanswered::KeptByNode);
        }
        self.ask(self.store.trend(trend, &scope, steps)).await
    }

    async fn faults(&self, filtered: &[&str]) -> Result<FaultHistory, SourceError> {
        let period = self.question.period;
        let hits = self.store.last_values(FAULT_HIT, filtered, period).await?;
        Ok(FaultHistory { hits, judged: self.store.coverage_of(NODE_FAULTY.metric, period).await? })
    }
}
