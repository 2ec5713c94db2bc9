//! Why a target or a scrape failed. Each error knows its status code and its `result` label.

use std::time::Duration;

use http::StatusCode;
use labelgraft_aggregate::Error as PipelineError;
use labelgraft_exposition::BodyError;
use labelgraft_inventory::NotSynced;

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
            Self::ScraperLeft => ScrapeResult::Abandoned,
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
    Limit(#[from] PipelineError),
    #[error("the scraper left")]
    ScraperLeft,
    #[error("the scrape ended on a fault of the proxy's own")]
    Crashed,
}

impl ScrapeError {
    pub(super) fn result(&self) -> ScrapeResult {
        match self {
            Self::NotReady(_) => ScrapeResult::NotReady,
            Self::Busy(_) => ScrapeResult::Busy,
            Self::Target { error, .. } => error.result(),
            Self::NoTarget(_) => ScrapeResult::UpstreamError,
            Self::Limit(_) => ScrapeResult::Limit,
            Self::ScraperLeft | Self::Crashed => ScrapeResult::Abandoned,
        }
    }

    pub(crate) fn status(&self) -> StatusCode {
        match self.result() {
            ScrapeResult::NotReady | ScrapeResult::Busy => StatusCode::SERVICE_UNAVAILABLE,
            ScrapeResult::Timeout => StatusCode::GATEWAY_TIMEOUT,
            ScrapeResult::UpstreamError | ScrapeResult::Limit => StatusCode::BAD_GATEWAY,
            ScrapeResult::Ok | ScrapeResult::Abandoned => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}
