//! Limits how many scrapes run at once.

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use super::ScrapeError;

/// Fewer than the server's connections, so that waiting scrapers leave room for probes.
const MAX_WAITING: usize = 256;

pub(crate) struct Turns {
    running: Semaphore,
    waiting: Semaphore,
}

impl Turns {
    pub(crate) fn new(concurrent_scrapes: usize) -> Self {
        Self {
            running: Semaphore::new(concurrent_scrapes.min(Semaphore::MAX_PERMITS)),
            waiting: Semaphore::new(MAX_WAITING),
        }
    }

    /// First come, first served.
    pub(super) async fn wait(&self, deadline: Instant) -> Result<SemaphorePermit<'_>, ScrapeError> {
        let _place = self.waiting.try_acquire().map_err(|_| ScrapeError::Busy)?;
        timeout_at(deadline, self.running.acquire()).await.ok().and_then(Result::ok).ok_or(ScrapeError::Busy)
    }
}
