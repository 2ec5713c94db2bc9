//! Why a target or a scrape failed. Each error knows its status code and its verdict.

use std::time::Duration;

use http::StatusCode;
use labelgraft_aggregate::Error as PipelineError;
use labelgraft_exposition::BodyError;
use labelgraft_inventory::NotSynced;

use crate::telemetry::Verdict;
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
    pub(super) fn verdict(&self) -> Verdict {
        match self {
            Self::Fetch(FetchError::TooLarge(_))
            | Self::Pipeline(PipelineError::Body(BodyError::TooManyFamilies(_))) => Verdict::Limit,
            Self::Fetch(_) | Self::Pipeline(PipelineError::Body(_)) => Verdict::UpstreamError,
            Self::Pipeline(_) => Verdict::Limit,
            Self::Timeout(_) => Verdict::Timeout,
            Self::ScraperLeft => Verdict::Abandoned,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ScrapeError {
    /// Series without their labels would be stored as other series.
    #[error(transparent)]
    NotReady(#[from] NotSynced),
    #[error("too many scrapes at once; see limits.concurrent_scrapes")]
    Busy,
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
    pub(super) fn verdict(&self) -> Verdict {
        match self {
            Self::NotReady(_) => Verdict::NotReady,
            Self::Busy => Verdict::Busy,
            Self::Target { error, .. } => error.verdict(),
            Self::NoTarget(_) => Verdict::UpstreamError,
            Self::Limit(_) => Verdict::Limit,
            Self::ScraperLeft | Self::Crashed => Verdict::Abandoned,
        }
    }

    pub(crate) fn status(&self) -> StatusCode {
        match self.verdict() {
            Verdict::NotReady | Verdict::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Verdict::Timeout => StatusCode::GATEWAY_TIMEOUT,
            Verdict::UpstreamError | Verdict::Limit => StatusCode::BAD_GATEWAY,
            Verdict::Ok | Verdict::Abandoned => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}
