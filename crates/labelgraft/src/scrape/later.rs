//! Takes the snapshots in which a scrape looks for pods that have started since it began.

use std::sync::Arc;
use std::time::{Duration, Instant};

use labelgraft_aggregate::Allotment;
use labelgraft_enrich::{LaterSnapshots, Snapshot};
use labelgraft_inventory::Inventory;

/// A scrape has only a few. In a cluster that changes all the time, waits that grow from this one spread
/// them over its length.
const FIRST_WAIT: Duration = Duration::from_millis(250);

/// `allotment` holds the memory of `first` already.
pub(super) fn snapshots_after(
    first: &Arc<Snapshot>,
    inventory: &Arc<Inventory>,
    mut allotment: Allotment,
) -> LaterSnapshots {
    let inventory = Arc::clone(inventory);
    let mut newest = Arc::clone(first);
    let mut bytes = first.memory();
    let mut not_before = Instant::now();
    let mut wait = FIRST_WAIT;
    LaterSnapshots::new(move || {
        if Instant::now() < not_before {
            return None;
        }
        let snapshot = inventory.snapshot().ok().filter(|snapshot| !Arc::ptr_eq(snapshot, &newest))?;
        not_before = Instant::now() + wait;
        wait = wait.saturating_mul(4).min(Duration::from_secs(60));
        allotment.resize(bytes + snapshot.memory()).ok()?;
        bytes += snapshot.memory();
        newest = Arc::clone(&snapshot);
        Some(snapshot)
    })
}
