//! One budget for the memory that all scrapes hold.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

/// The bytes that scrapes hold, and the most that they may.
#[derive(Default)]
pub struct MemoryBudget {
    limit: AtomicUsize,
    used: AtomicUsize,
    freed: Notify,
}

/// A scrape wants more than the budget has left.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} would hold more than limits.total_scrape_bytes ({limit} bytes)",
    if wanted > limit { "the scrape" } else { "the scrapes that run at once" }
)]
pub struct OverBudget {
    limit: usize,
    /// What this scrape alone would have held.
    wanted: usize,
}

impl OverBudget {
    /// What to reserve for another try, unless the scrape is too large even when it runs alone.
    pub fn room_for_retry(&self) -> Option<usize> {
        // It was not finished, so it needs more. A quarter is left, so that no small scrape can keep it waiting.
        let room = self.wanted.saturating_mul(2).min(self.limit / 4 * 3).max(self.wanted);
        (room <= self.limit).then_some(room)
    }
}

impl MemoryBudget {
    /// Sets the most bytes that all scrapes together may hold.
    pub fn set_limit(&self, limit: usize) {
        self.limit.store(limit, SeqCst);
        self.freed.notify_waiters();
    }

    /// The bytes that are held or reserved now.
    pub fn used(&self) -> usize {
        self.used.load(SeqCst)
    }

    /// Counts memory that exists already, whatever the limit.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        self.used.fetch_add(bytes, SeqCst);
        Charge { budget: Arc::clone(self), bytes }
    }

    /// Waits until `reserved` bytes are free, and sets them aside for one scrape.
    pub async fn open_account(
        self: &Arc<Self>,
        reserved: usize,
        deadline: Instant,
    ) -> Result<Arc<Account>, OverBudget> {
        let mut charge = self.charge(0);
        loop {
            let freed = pin!(self.freed.notified());
            let limit = self.limit.load(SeqCst);
            let reserved = reserved.min(limit);
            if charge.try_resize(reserved) {
                return Ok(Account::new(charge));
            }
            timeout_at(deadline, freed).await.map_err(|_| OverBudget { limit, wanted: reserved })?;
        }
    }
}

/// Bytes that count against the budget until this is dropped.
pub struct Charge {
    budget: Arc<MemoryBudget>,
    bytes: usize,
}

impl Charge {
    /// Shrinking always works.
    fn try_resize(&mut self, bytes: usize) -> bool {
        let MemoryBudget { limit, used, freed } = &*self.budget;
        let resize = |used: usize| {
            let after = used - self.bytes + bytes;
            (after <= used || after <= limit.load(SeqCst)).then_some(after)
        };
        if used.fetch_update(SeqCst, SeqCst, resize).is_err() {
            return false;
        }
        if bytes < std::mem::replace(&mut self.bytes, bytes) {
            freed.notify_waiters();
        }
        true
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.try_resize(0);
    }
}

/// One scrape's part of the budget. It is the sum of its allotments, or what was reserved for it if that is more.
pub struct Account(Mutex<Balance>);

struct Balance {
    charge: Charge,
    reserved: usize,
    allotted: usize,
    /// The sum of the allotments' `series_bytes`.
    series_bytes: usize,
}

impl Account {
    fn new(charge: Charge) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Balance { reserved: charge.bytes, charge, allotted: 0, series_bytes: 0 })))
    }

    /// The account of a scrape that shares no budget with others.
    pub(crate) fn unlimited() -> Arc<Self> {
        let budget = Arc::new(MemoryBudget { limit: usize::MAX.into(), ..MemoryBudget::default() });
        Self::new(budget.charge(0))
    }

    /// The bytes that count against [`Limits::merge_bytes`](crate::Limits::merge_bytes).
    pub(crate) fn series_bytes(&self) -> usize {
        self.0.lock().series_bytes
    }

    /// An allotment of no bytes yet.
    pub fn allot(self: &Arc<Self>) -> Allotment {
        Allotment { account: Arc::clone(self), bytes: 0, series_bytes: 0 }
    }
}

/// What one part of a scrape holds, until this is dropped.
pub struct Allotment {
    account: Arc<Account>,
    bytes: usize,
    /// What it holds of series: for the merge, the rollups and `drop_labels`.
    series_bytes: usize,
}

impl Allotment {
    /// Makes it this large, unless the budget has too little left.
    pub fn resize(&mut self, bytes: usize) -> Result<(), OverBudget> {
        let Balance { charge, reserved, allotted, .. } = &mut *self.account.0.lock();
        let wanted = *allotted - self.bytes + bytes;
        if !charge.try_resize(wanted.max(*reserved)) {
            return Err(OverBudget { limit: charge.budget.limit.load(SeqCst), wanted });
        }
        *allotted = wanted;
        self.bytes = bytes;
        Ok(())
    }

    pub(crate) fn series_bytes(&self) -> usize {
        self.series_bytes
    }

    /// Notes what it holds of series, and gives what its whole scrape does.
    pub(crate) fn set_series_bytes(&mut self, bytes: usize) -> usize {
        let balance = &mut *self.account.0.lock();
        balance.series_bytes = balance.series_bytes - self.series_bytes + bytes;
        self.series_bytes = bytes;
        balance.series_bytes
    }

    /// Whether so little is left that what is kept only for speed should go.
    pub(crate) fn is_tight(&self) -> bool {
        let Balance { charge, reserved, allotted, .. } = &*self.account.0.lock();
        let in_use = charge.budget.used().saturating_sub(reserved.saturating_sub(*allotted));
        in_use > charge.budget.limit.load(SeqCst) / 4 * 3
    }
}

impl Drop for Allotment {
    fn drop(&mut self) {
        self.set_series_bytes(0);
        self.resize(0).expect("an allotment can always shrink");
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_scrape_that_is_crowded_out_gets_its_room_when_the_other_ends() {
        let budget = Arc::<MemoryBudget>::default();
        budget.set_limit(100);
        let later = Instant::now() + Duration::from_secs(600);
        let mut first = budget.open_account(10, later).await.unwrap().allot();
        let mut second = budget.open_account(10, later).await.unwrap().allot();
        first.resize(60).unwrap();
        assert_eq!(budget.used(), 70);
        assert_eq!(second.resize(101).unwrap_err().room_for_retry(), None);
        let room = second.resize(41).unwrap_err().room_for_retry().unwrap();
        drop(second);

        let mut retry = pin!(budget.open_account(room, later));
        assert!(retry.as_mut().now_or_never().is_none());
        drop(first);
        retry.await.unwrap().allot().resize(100).unwrap();
        assert_eq!(budget.used(), 0);
    }
}
