//! Reads closed hours in the background, and reads them again when samples arrive late.

use std::time::Duration;

use labelgraft_figures::definitions::recorded::PRICE;
use labelgraft_figures::facts::{CAPACITY, JOB_STATE, NODE_FAULTY};
use labelgraft_figures::{Digester, Gauge, HOUR_MINUTES, Period, Steps, Unanswered};
use labelgraft_ledger::names::{BUSY, POWER_WATTS, SHARE, UNPLACED};
use tokio::time::{Instant, sleep, timeout};

use super::CachedStore;
use crate::census::{Counts, has_more};
use crate::digests::Wanted;
use crate::{SourceError, now};

/// The pause after a check is this many times as long as the check took, so checks cost the store little.
const PAUSE_PER_CHECK: u32 = 50;

/// The longest time between two looks at what there is to do.
const TICK: Duration = Duration::from_secs(1);

const PAUSE_OF_SIMULATION: Duration = Duration::from_millis(20);

/// All that any page needs. One request at a time leaves the store free for others.
const EVERYTHING: Wanted<'_> =
    Wanted { gauges: Gauge::ALL, levels: Digester::KEPT, runs: true, cards: None, requests_at_once: 1 };

/// Late samples are looked for among these: the gauges of a bill, and a metric of each other kind.
const WATCHED: [&str; 7] =
    [SHARE, BUSY, POWER_WATTS, UNPLACED, CAPACITY.metric, JOB_STATE.metric, NODE_FAULTY.metric];

impl CachedStore {
    pub(crate) async fn keep_filled(&self) {
        // A simulated history costs this process the work, and many a demo is only scraped.
        if self.store.simulated.is_some() {
            self.wished.notified().await;
        }
        let mut next_check = Instant::now();
        loop {
            // Making up samples never waits, and the pages' requests share this thread.
            if self.store.simulated.is_some() {
                sleep(PAUSE_OF_SIMULATION).await;
            }
            let read = self.memory.lock().next_read(now());
            self.progress.send_replace(());
            if let Some(period) = read {
                if self.read(period, Counts::new()).await.is_ok() {
                    continue;
                }
                self.progress.send_replace(());
            } else if let Some(hour) = self.next_by_minute() {
                let read =
                    self.store.reader().await.digest(Steps { period: hour, minutes: 1 }, EVERYTHING).await;
                self.memory.lock().offer_by_minute(hour, read.ok().map(|(digest, _)| digest));
                continue;
            } else if next_check <= Instant::now() {
                let check = self.memory.lock().next_check(now());
                if let Some((period, counts)) = check {
                    let start = Instant::now();
                    let grown = self.grown_counts(period, &counts).await;
                    next_check = Instant::now() + start.elapsed() * PAUSE_PER_CHECK;
                    // After a failure the old digest stands, and the next check finds the same.
                    if let Ok(Some(counts)) = grown {
                        let _ = self.read(period, counts).await;
                    }
                    continue;
                }
            }
            let _ = timeout(TICK, self.wished.notified()).await;
        }
    }

    fn next_by_minute(&self) -> Option<Period> {
        self.memory.lock().next_by_minute(now())
    }

    /// Remembers a period whole, or not at all. `counted` is what the store has just said that it has.
    async fn read(&self, period: Period, counted: Counts) -> Result<(), ()> {
        let start = Instant::now();
        let reader = self.store.reader().await;
        let read = reader.digest(Steps { period, minutes: HOUR_MINUTES }, EVERYTHING).await;
        let mut memory = self.memory.lock();
        if reader.card.prices != self.store.card().prices {
            return Ok(());
        }
        match read {
            Ok((digest, counts)) => {
                memory.offer(digest, counts, &counted, now());
                memory.pace = start.elapsed().as_secs_f64() / period.minutes().max(12 * HOUR_MINUTES) as f64;
                Ok(())
            }
            Err(error) => {
                memory.note_failure(period, Unanswered::Failed(error.to_string()), now());
                Err(())
            }
        }
    }

    /// The store's counts of a period, if it has more samples than a digest was made of. Fewer are no cause to
    /// read again: the store has deleted them, or a replica with less history has answered.
    async fn grown_counts(&self, period: Period, own: &Counts) -> Result<Option<Counts>, SourceError> {
        let recorded_price = self.store.card().prices.is_none().then_some(PRICE);
        let metrics = Vec::from_iter(WATCHED.into_iter().chain(recorded_price));
        let counts = self.store.census(None, &metrics, period).await?.totals;
        Ok(has_more(&counts, own).then_some(counts))
    }
}
