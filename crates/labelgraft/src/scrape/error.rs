//! Why a target or a scrape failed. Each error knows its status code and its `result` label.

use std::time::Duration;

use http::StatusCode;
use labelgraft_aggregate::{Error as PipelineError, OverBudget};
use labelgraft_exposition::BodyError;
use labelgraft_inventory::NotSynced;

use crate::panics::Panicked;
use crate::queue::Busy;
use crate::telemetry::ScrapeResult;
use crate::upstream::FetchError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TargetError {
    #[error(transparent)]
    Fetch(#[from] FetchError),
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    #[error("it did not finish within {:.1} s", .0.as_secs_f64())]
    Timeout(Duration),
    #[error("the proxy had too little time left for it, after waiting for other scrapes or targets")]
    NoTime,
    #[error(transparent)]
    Memory(#[from] OverBudget),
    #[error("the scraper took the body too slowly")]
    SlowScraper,
    #[error("the scraper left")]
    ScraperLeft,
}

impl TargetError {
    pub(super) fn result(&self) -> ScrapeResult {
        match self {
            Self::Fetch(FetchError::TooLarge(_))
            | Self::Pipeline(PipelineError::Body(BodyError::TooManyFamilies(_))) => ScrapeResult::Limit,
            Self::Fetch(_) | Self::Pipeline(PipelineError::Body(_)) => ScrapeResult::UpstreamError,
            Self::Pipeline(_) => ScrapeResult::Limit,
            Self::Timeout(_) => ScrapeResult::Timeout,
            Self::NoTime => ScrapeResult::Busy,
            Self::Memory(_) | Self::SlowScraper | Self::ScraperLeft => ScrapeResult::Abandoned,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ScrapeError {
    /// Series without their labels would be stored as other series.
    #[error(transparent)]
    NotReady(#[from] NotSynced),
    #[error(transparent)]
    Busy(#[from] Busy),
    #[error("{target}: {error}")]
    Target { target: String, error: TargetError },
    #[error("no target answered; {0}")]
    NoTarget(String),
    #[error(transparent)]
    Limit(PipelineError),
    #[error("the scraper left")]
    ScraperLeft,
    #[error(transparent)]
    Memory(#[from] OverBudget),
    #[error(transparent)]
    Panicked(#[from] Panicked),
}

impl From<PipelineError> for ScrapeError {
    fn from(error: PipelineError) -> Self {
        match error {
            PipelineError::Memory(over_budget) => Self::Memory(over_budget),
            error => Self::Limit(error),
        }
    }
}

impl ScrapeError {
    pub(super) fn result(&self) -> ScrapeResult {
        match self {
            Self::NotReady(_) => ScrapeResult::NotReady,
            Self::Busy(_) => ScrapeResult::Busy,
            Self::Target { error, .. } => error.result(),
            Self::NoTarget(_) => ScrapeResult::UpstreamError,
            Self::Limit(_) => ScrapeResult::Limit,
            Self::Memory(error) if error.room_for_retry().is_some() => ScrapeResult::Busy,
            Self::Memory(_) => ScrapeResult::Limit,
            Self::ScraperLeft => ScrapeResult::Abandoned,
            Self::Panicked(_) => ScrapeResult::Panic,
        }
    }

    pub(crate) fn status(&self) -> StatusCode {
        match self.result() {
            ScrapeResult::NotReady | ScrapeResult::Busy => StatusCode::SERVICE_UNAVAILABLE,
            ScrapeResult::Timeout => StatusCode::GATEWAY_TIMEOUT,
            ScrapeResult::UpstreamError | ScrapeResult::Limit => StatusCode::BAD_GATEWAY,
            ScrapeResult::Ok | ScrapeResult::Abandoned | ScrapeResult::Panic => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_is_counted_and_answered_as_one() {
        let error =
            ScrapeError::from(crate::panics::catch(async { panic!("on purpose") }).await.unwrap_err());
        assert_eq!(
            (error.result(), error.status()),
            (ScrapeResult::Panic, StatusCode::INTERNAL_SERVER_ERROR)
        );
        assert!(error.to_string().contains("panicked"));
    }
}
