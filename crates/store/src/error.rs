//! Why a question was not answered.

use reqwest::StatusCode;

/// Why a store or a proxy gave no answer that can be used.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    /// The connection could not be made, or broke.
    #[error("the request failed: {0}")]
    Request(String),
    /// The answer took too long.
    #[error("it did not answer in time")]
    Timeout,
    /// The answer is larger than this crate will hold.
    #[error("its answer is too large")]
    TooLarge,
    /// The server answered with an error.
    #[error("it answered {status}{}{message}{}", if .message.is_empty() { "" } else { ": " }, hint(*.status))]
    Refused {
        /// The status of the answer.
        status: StatusCode,
        /// The server's own words, if it gave any.
        message: String,
    },
    /// The store says that a part of its data is missing from the answer.
    #[error("its answer is partial: {0}")]
    Partial(String),
    /// The answer is not in the expected format.
    #[error("its answer cannot be read: {0}")]
    Malformed(String),
    /// The scraper replaced the holders' names with the proxy's own.
    #[error(
        "its ledger rows have `exported_pod` {0}, so `pod` names the proxy and not the holder; \
         scrape the proxy with `honor_labels: true`"
    )]
    LabelsNotHonoured(String),
}

fn hint(status: StatusCode) -> &'static str {
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "; check the credentials of --http-config",
        StatusCode::NOT_FOUND => "; check the URL's path",
        _ if status.is_redirection() => "; redirects are not followed",
        _ => "",
    }
}

impl SourceError {
    /// Whether the same request may succeed in a moment.
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Request(_) | Self::Partial(_) => true,
            Self::Refused { status, .. } => {
                !self.is_over_limit()
                    && (status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS)
            }
            _ => false,
        }
    }

    /// Whether a query over less time may succeed.
    pub(crate) fn is_over_limit(&self) -> bool {
        match self {
            Self::Timeout | Self::TooLarge => true,
            Self::Refused { status: StatusCode::TOO_MANY_REQUESTS, .. } => false,
            // Stores agree on no status for their limits, so their words count too.
            Self::Refused { status, message } => {
                matches!(status.as_u16(), 413 | 422 | 504)
                    || ["timed out", "too many", "exceed"].iter().any(|words| message.contains(words))
            }
            _ => false,
        }
    }
}

impl From<reqwest::Error> for SourceError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::Timeout;
        }
        // reqwest's own message has the URL, which may hold a password, and lacks the cause.
        let error: &dyn std::error::Error = &error.without_url();
        let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Self::Request(root.to_string())
    }
}
