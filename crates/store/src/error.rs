//! Why a question was not answered.

use labelgraft_figures::Caveat;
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
    /// The store counts more samples than it gives.
    #[error(
        "it counts {counted} samples and gives {given}; if its address leads to replicas whose \
         histories differ, name one of them"
    )]
    Inconsistent {
        /// What it counts.
        counted: f64,
        /// What it gave, at the last of several tries.
        given: f64,
    },
    /// A token or a signature could not be had.
    #[error("the credentials of --http-config failed: {0}")]
    Credentials(String),
    /// What it has cannot be used.
    #[error("{0}")]
    Unusable(Caveat),
}

/// Stores agree on no status for their limits, so their words tell.
const WORDS_OF_A_LIMIT: [&str; 7] =
    ["timed out", "too many", "too large", "exceed", "limit", "more than", "maximum"];

fn hint(status: StatusCode) -> &'static str {
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "; check the credentials of --http-config",
        StatusCode::NOT_FOUND => "; check the URL's path",
        _ if status.is_redirection() => "; redirects are not followed",
        _ => "",
    }
}

impl SourceError {
    /// Whether the same request may succeed in a moment. Thanos answers 422 while one of its stores is down.
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Request(_) | Self::Partial(_) | Self::Credentials(_) => true,
            Self::Refused { status, .. } => {
                let may_pass = status.is_server_error() || matches!(status.as_u16(), 408 | 422 | 429);
                may_pass && !self.is_over_limit() && !self.is_not_understood()
            }
            _ => false,
        }
    }

    /// Whether the store may be down, even though it speaks of a limit.
    pub(crate) fn may_be_outage(&self) -> bool {
        let Self::Refused { status, message } = self else { return false };
        let message = message.to_lowercase();
        self.is_over_limit()
            && (status.is_server_error()
                || ["timed out", "deadline"].iter().any(|words| message.contains(words)))
    }

    /// Whether a query over less time may succeed.
    pub(crate) fn is_over_limit(&self) -> bool {
        match self {
            Self::Timeout | Self::TooLarge => true,
            Self::Refused { status: StatusCode::TOO_MANY_REQUESTS, .. } => false,
            Self::Refused { status, message } => {
                let message = message.to_lowercase();
                matches!(status.as_u16(), 413 | 504)
                    || WORDS_OF_A_LIMIT.iter().any(|words| message.contains(words))
            }
            _ => false,
        }
    }

    /// Whether a plainer request may succeed.
    pub(crate) fn is_not_understood(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::BAD_REQUEST | StatusCode::NOT_IMPLEMENTED, .. })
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
