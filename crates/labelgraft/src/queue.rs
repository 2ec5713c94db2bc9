//! Limits how many scrapes run at once.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

/// Fewer than the server's connections, so that waiting scrapers leave room for probes.
const MAX_WAITING: usize = 256;

/// The right to run one scrape, until it is dropped.
pub(crate) type Permit = OwnedSemaphorePermit;

#[derive(Debug, thiserror::Error)]
#[error("too many scrapes at once; see limits.concurrent_scrapes")]
pub(crate) struct Busy;

pub(crate) struct ScrapeQueue {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl ScrapeQueue {
    pub(crate) fn new(concurrent_scrapes: usize) -> Self {
        Self {
            running: Arc::new(Semaphore::new(concurrent_scrapes.min(Semaphore::MAX_PERMITS))),
            waiting: Semaphore::new(MAX_WAITING),
        }
    }

    /// Waits for a permit. They go in the order of asking.
    pub(crate) async fn wait(&self, deadline: Instant) -> Result<Permit, Busy> {
        let _place = self.waiting.try_acquire().map_err(|_| Busy)?;
        let permit = timeout_at(deadline, Arc::clone(&self.running).acquire_owned()).await;
        permit.ok().and_then(Result::ok).ok_or(Busy)
    }
}
