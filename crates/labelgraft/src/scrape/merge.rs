//! Fetches several targets at once, so that one which hangs costs only its own series.

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use labelgraft_aggregate::Scrape;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout, timeout_at};

use super::target::Job;
use super::{Fetched, ScrapeError, TargetError};

/// How many targets are fetched at a time. A slow one gives up its place and goes on beside the others,
/// or a rack of dead nodes would keep all the rest from being asked.
const FAN_OUT: usize = 64;
const SLOW_AFTER: Duration = Duration::from_secs(1);
const MAX_OPEN: usize = 256;
/// A cautious rate at which a merged body is compressed and sent, in bytes a second.
const SEND_RATE: f64 = 100e6;

/// The results are in the order of `jobs`.
pub(super) async fn fetch_all<'s>(
    jobs: &'s [Job<'s>],
    scrape: &'s Scrape<'s>,
    started: Instant,
    patience: Option<Duration>,
) -> Result<Vec<Fetched<'s>>, ScrapeError> {
    let (open, brisk) = (&Semaphore::new(MAX_OPEN), &Semaphore::new(FAN_OUT));
    let slow_after = patience.map_or(SLOW_AFTER, |patience| SLOW_AFTER.min(patience / 10));
    let mut running = FuturesUnordered::new();
    for (index, job) in jobs.iter().enumerate() {
        running.push(async move {
            let (_open, place) = (open.acquire().await, brisk.acquire().await);
            let mut fetch = pin!(job.fetch(scrape, None));
            let early = timeout(slow_after, &mut fetch).await;
            drop(place);
            (index, if let Ok(result) = early { result } else { fetch.await })
        });
    }

    let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
    loop {
        let next = match patience {
            None => Ok(running.next().await),
            // Stop waiting in time to send what there is.
            Some(patience) => {
                let sending =
                    Duration::from_secs_f64(scrape.held_bytes() as f64 / SEND_RATE).min(patience / 3);
                timeout_at(started + patience - sending, running.next()).await
            }
        };
        match next {
            Ok(Some((_, Err(TargetError::Pipeline(error))))) if error.fails_scrape() => {
                return Err(error.into());
            }
            Ok(Some((index, result))) => results[index] = Some(result),
            Ok(None) | Err(_) => break,
        }
    }
    jobs.iter().for_each(|job| job.is_cut_off.store(true, Relaxed));
    let too_late = || Err(TargetError::Timeout(started.elapsed()));
    Ok(jobs.iter().zip(results).map(|(job, result)| (job, result.unwrap_or_else(too_late))).collect())
}
