//! Reads closed hours in the background, and reads them again when samples arrive late.

use std::time::Duration;

use jiff::Timestamp;
use labelgraft_figures::definitions::recorded::PRICE;
use labelgraft_figures::facts::CAPACITY;
use labelgraft_figures::{Digester, Gauge, HOUR_MINUTES, Period, Steps, Unanswered};
use labelgraft_ledger::names::{POWER_WATTS, SHARE};
use tokio::time::{Instant, timeout};

use super::CachedStore;
use crate::SourceError;
use crate::digests::{Counts, Wanted, counted_time};
use crate::selector::Selector;

/// The pause after a check is this many times as long as the check took, so checks cost the store little.
const PAUSE_PER_CHECK: u32 = 50;

/// The longest time between two looks at what there is to do.
const TICK: Duration = Duration::from_secs(1);

/// All that any page needs. One request at a time leaves the store free for others.
const EVERYTHING: Wanted<'_> =
    Wanted { gauges: Gauge::ALL, levels: Digester::KEPT, runs: true, cards: None, requests_at_once: 1 };

pub(super) fn now() -> i64 {
    Timestamp::now().as_second()
}

impl CachedStore {
    pub(crate) async fn keep_filled(&self) {
        let mut next_check = Instant::now();
        loop {
            let read = self.memory.lock().next_read(now());
            self.progress.send_replace(());
            if let Some(period) = read {
                if self.read(period, Counts::new()).await.is_ok() {
                    continue;
                }
                self.progress.send_replace(());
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

    /// Remembers a period whole, or not at all. `counted` is what the store has just said that it has.
    async fn read(&self, period: Period, counted: Counts) -> Result<(), ()> {
        let start = Instant::now();
        let read =
            self.store.reader().await.digest(Steps { period, minutes: HOUR_MINUTES }, EVERYTHING).await;
        let mut memory = self.memory.lock();
        match read {
            Ok((digest, mut counts)) => {
                // A store may count what it does not give, such as a NaN. That is no cause to read again.
                for (metric, count) in counted {
                    counts.entry(metric).and_modify(|own| *own = own.max(count)).or_insert(count);
                }
                memory.keep(digest, counts, now());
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
        let mut counts = Counts::new();
        let recorded_price = self.store.prices.is_none().then_some(PRICE);
        for metric in [SHARE, POWER_WATTS, CAPACITY.metric].into_iter().chain(recorded_price) {
            let parts =
                self.store.count_samples(metric, &Selector::default(), "", counted_time(period)).await?;
            counts.insert(metric, parts.iter().map(|(_, count)| count).sum());
        }
        let has_grown = counts.iter().any(|(metric, &count)| count > own.get(metric).copied().unwrap_or(0.0));
        Ok(has_grown.then_some(counts))
    }
}
