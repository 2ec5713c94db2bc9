//! The records of one resource, with the deleted ones that are still within their grace.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Instant;

use dashmap::{DashMap, Entry};
use labelgraft_enrich::{Standing, Text};

use crate::project::Record;

pub(crate) struct Store<R> {
    slots: DashMap<Text, Slot<R>>,
    /// Goes up after each change, and so also orders them.
    version: AtomicU64,
    /// The number of the list that is being read, or was read last.
    listing: AtomicU64,
}

struct Slot<R> {
    record: Arc<R>,
    standing: Standing,
    deleted_at: Option<Instant>,
    /// The last [`Store::listing`] during or after which the object was seen.
    listing: u64,
}

impl<R: Record> Store<R> {
    pub(crate) fn new() -> Self {
        // The default is four shards a core, and GPU hosts have hundreds of cores.
        Self { slots: DashMap::with_shard_amount(8), version: AtomicU64::new(0), listing: AtomicU64::new(0) }
    }

    pub(crate) fn version(&self) -> u64 {
        self.version.load(SeqCst)
    }

    pub(crate) fn apply(&self, record: R) {
        let (listing, standing) = (self.listing.load(SeqCst), Standing::Live(self.version()));
        match self.slots.entry(record.key()) {
            Entry::Occupied(mut slot) if slot.get().deleted_at.is_none() => {
                let slot = slot.get_mut();
                slot.listing = listing;
                // Most updates touch nothing that is kept, and need no new snapshot.
                if *slot.record == record {
                    return;
                }
                slot.record = Arc::new(record);
            }
            entry => {
                entry.insert(Slot { record: Arc::new(record), standing, deleted_at: None, listing });
            }
        }
        self.version.fetch_add(1, SeqCst);
    }

    /// `record` is the object's last state.
    pub(crate) fn delete(&self, record: R) {
        let (standing, deleted_at) = (Standing::Deleted(self.version()), Some(Instant::now()));
        self.slots.insert(record.key(), Slot { record: Arc::new(record), standing, deleted_at, listing: 0 });
        self.version.fetch_add(1, SeqCst);
    }

    /// Starts on a full list. The records go on being served meanwhile.
    pub(crate) fn begin_list(&self) {
        self.listing.fetch_add(1, SeqCst);
    }

    /// A list tells of no deletions: whatever it did not have was deleted while no one was watching.
    pub(crate) fn end_list(&self) {
        let (listing, now) = (self.listing.load(SeqCst), Instant::now());
        for mut slot in
            self.slots.iter_mut().filter(|slot| slot.deleted_at.is_none() && slot.listing != listing)
        {
            (slot.standing, slot.deleted_at) =
                (Standing::Deleted(self.version.fetch_add(1, SeqCst)), Some(now));
        }
    }

    /// Forgets what was deleted at or before `cutoff`.
    pub(crate) fn expire(&self, cutoff: Instant) {
        self.slots.retain(|_, slot| {
            let is_expired = slot.deleted_at.is_some_and(|at| at <= cutoff);
            if is_expired {
                self.version.fetch_add(1, SeqCst);
            }
            !is_expired
        });
    }

    /// Takes over what an earlier cache knew and no list can tell: the objects that are gone.
    pub(crate) fn inherit(&self, earlier: &Self) {
        for slot in &earlier.slots {
            if let (Some(_), Entry::Vacant(vacant)) = (slot.deleted_at, self.slots.entry(slot.key().clone()))
            {
                vacant.insert(Slot { record: Arc::clone(&slot.record), ..*slot });
            }
        }
        self.version.fetch_add(earlier.version() + 1, SeqCst);
    }

    /// Every record. `first_deletion` is lowered to the time of the earliest deletion among them.
    pub(crate) fn records(&self, first_deletion: &mut Option<Instant>) -> Vec<(Arc<R>, Standing)> {
        let mut read = |slot: &Slot<R>| {
            *first_deletion = (*first_deletion).into_iter().chain(slot.deleted_at).min();
            (Arc::clone(&slot.record), slot.standing)
        };
        self.slots.iter().map(|slot| read(&slot)).collect()
    }

    /// How many records are live, and how many deleted.
    pub(crate) fn count(&self) -> (usize, usize) {
        self.slots.iter().fold((0, 0), |(live, deleted), slot| match slot.deleted_at {
            None => (live + 1, deleted),
            Some(_) => (live, deleted + 1),
        })
    }
}

#[cfg(test)]
mod tests {
    use labelgraft_enrich::Pod;

    use super::*;

    fn pod(uid: &str) -> Pod {
        Pod { name: "same".into(), uid: uid.into(), ..Pod::default() }
    }

    fn best(store: &Store<Pod>) -> Text {
        store.records(&mut None).into_iter().max_by_key(|(_, standing)| *standing).unwrap().0.uid.clone()
    }

    #[test]
    fn a_relist_keeps_serving_and_then_sweeps() {
        let store = Store::new();
        store.apply(pod("old"));
        store.begin_list();
        store.apply(pod("new"));
        assert_eq!((store.count(), best(&store)), ((2, 0), "new".into()));
        store.end_list();
        assert_eq!(store.count(), (1, 1));
        store.delete(pod("new"));
        assert_eq!(best(&store), "new", "the last one deleted joins");
        store.expire(Instant::now());
        assert_eq!(store.count(), (0, 0));
    }

    #[test]
    fn an_update_that_changes_nothing_needs_no_new_snapshot() {
        let store = Store::new();
        store.apply(pod("a"));
        let version = store.version();
        store.begin_list();
        store.apply(pod("a"));
        store.end_list();
        assert_eq!((store.version(), store.count()), (version, (1, 0)));
    }

    #[test]
    fn a_new_store_inherits_the_deleted_only() {
        let (earlier, store) = (Store::new(), Store::new());
        earlier.apply(pod("live"));
        earlier.delete(pod("gone"));
        store.inherit(&earlier);
        assert_eq!((store.count(), best(&store)), ((0, 1), "gone".into()));
    }
}
