//! Limits how many scrapes run at once.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::ScrapeError;

/// Fewer than the server's connections, so that waiting scrapers leave room for probes.
const MAX_WAITING: usize = 256;

pub(super) type Turn = OwnedSemaphorePermit;

pub(crate) struct Turns {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Turns {
    pub(crate) fn new(concurrent_scrapes: usize) -> Self {
        Self {
            running: Arc::new(Semaphore::new(concurrent_scrapes.min(Semaphore::MAX_PERMITS))),
            waiting: Semaphore::new(MAX_WAITING),
        }
    }

    /// First come, first served.
    pub(super) async fn wait(&self, deadline: Instant) -> Result<Turn, ScrapeError> {
        let _place = self.waiting.try_acquire().map_err(|_| ScrapeError::Busy)?;
        let turn = timeout_at(deadline, Arc::clone(&self.running).acquire_owned()).await;
        turn.ok().and_then(Result::ok).ok_or(ScrapeError::Busy)
    }
}
