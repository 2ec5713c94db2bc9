//! Fetches several targets at once, so that one which hangs costs only its own series.

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use labelgraft_aggregate::{Ended, Scrape};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout, timeout_at};

use super::error::{ScrapeError, TargetError};
use super::target::Target;

/// How many targets are fetched at a time. A slow one gives up its place and goes on beside the others,
/// or a rack of dead nodes would keep all the rest from being asked.
const FAN_OUT: usize = 64;
const SLOW_AFTER: Duration = Duration::from_secs(1);
const MAX_OPEN: usize = 256;
/// A cautious rate at which a merged body is compressed and sent, in bytes a second.
const SEND_RATE: f64 = 100e6;

/// Fetches all targets. The results are in their order.
pub(super) async fn fetch_all<'s>(
    targets: &'s [Target<'s>],
    scrape: &'s Scrape<'s>,
    started: Instant,
    scrape_timeout: Option<Duration>,
) -> Result<Vec<Result<Ended<'s>, TargetError>>, ScrapeError> {
    let sockets = &Semaphore::new(MAX_OPEN);
    let places = &Semaphore::new(FAN_OUT);
    let slow_after = scrape_timeout.map_or(SLOW_AFTER, |timeout| SLOW_AFTER.min(timeout / 10));
    let mut running = FuturesUnordered::new();
    for (index, target) in targets.iter().enumerate() {
        running.push(async move {
            let _socket = sockets.acquire().await;
            let place = places.acquire().await;
            let mut fetch = pin!(target.fetch(scrape, None));
            let early = timeout(slow_after, &mut fetch).await;
            drop(place);
            (index, if let Ok(result) = early { result } else { fetch.await })
        });
    }

    let mut results: Vec<_> = targets.iter().map(|_| None).collect();
    loop {
        let next = match scrape_timeout {
            None => Ok(running.next().await),
            // Stop waiting in time to send what there is.
            Some(timeout) => {
                let sending =
                    Duration::from_secs_f64(scrape.held_bytes() as f64 / SEND_RATE).min(timeout / 3);
                timeout_at(started + timeout - sending, running.next()).await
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
    targets.iter().for_each(|target| target.is_cut_off.store(true, Relaxed));
    let too_late = || Err(TargetError::Timeout(started.elapsed()));
    Ok(results.into_iter().map(|result| result.unwrap_or_else(too_late)).collect())
}
