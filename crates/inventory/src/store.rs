//! The records of one kind, with the deleted ones that are still within their grace.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Instant;

use dashmap::{DashMap, Entry};
use labelgraft_enrich::{Liveness, Text};

use crate::kind::Kind;

pub(crate) struct Store<K: Kind> {
    slots: DashMap<Text, Slot<K::Record>>,
    /// Goes up after each change, and so also orders them.
    version: AtomicU64,
    /// The number of the list that is being read, or was read last.
    listing: AtomicU64,
}

#[derive(Clone)]
struct Slot<R> {
    record: R,
    liveness: Liveness,
    deleted_at: Option<Instant>,
    /// The last [`Store::listing`] during or after which the object was seen.
    listing: u64,
}

impl<K: Kind> Store<K> {
    pub(crate) fn new() -> Self {
        // The default is four shards a core, and GPU hosts have hundreds of cores.
        Self { slots: DashMap::with_shard_amount(8), version: AtomicU64::new(0), listing: AtomicU64::new(0) }
    }

    pub(crate) fn version(&self) -> u64 {
        self.version.load(SeqCst)
    }

    /// Adds an object, or updates it.
    pub(crate) fn apply(&self, record: K::Record) {
        let listing = self.listing.load(SeqCst);
        let liveness = Liveness::Live(self.version());
        match self.slots.entry(K::key(&record)) {
            Entry::Occupied(mut slot) if slot.get().deleted_at.is_none() => {
                let slot = slot.get_mut();
                slot.listing = listing;
                // Most updates touch nothing that is kept, and need no new snapshot.
                if slot.record == record {
                    return;
                }
                slot.record = record;
            }
            entry => {
                entry.insert(Slot { record, liveness, deleted_at: None, listing });
            }
        }
        self.version.fetch_add(1, SeqCst);
    }

    /// Marks an object as deleted. `record` is its last state.
    pub(crate) fn delete(&self, record: K::Record) {
        let liveness = Liveness::Deleted(self.version());
        self.slots
            .insert(K::key(&record), Slot { record, liveness, deleted_at: Some(Instant::now()), listing: 0 });
        self.version.fetch_add(1, SeqCst);
    }

    /// Starts on a full list. The records go on being served meanwhile.
    pub(crate) fn begin_list(&self) {
        self.listing.fetch_add(1, SeqCst);
    }

    /// A list tells of no deletions: whatever it did not have was deleted while no one was watching.
    pub(crate) fn end_list(&self) {
        let listing = self.listing.load(SeqCst);
        self.delete_where(|_, slot| slot.listing != listing);
    }

    /// Marks every object but those with these keys as deleted.
    pub(crate) fn keep_only(&self, keys: &HashSet<Text>) {
        self.delete_where(|key, _| !keys.contains(key));
    }

    fn delete_where(&self, is_gone: impl Fn(&Text, &Slot<K::Record>) -> bool) {
        let now = Instant::now();
        for mut slot in self.slots.iter_mut() {
            if slot.deleted_at.is_none() && is_gone(slot.key(), &slot) {
                slot.liveness = Liveness::Deleted(self.version.fetch_add(1, SeqCst));
                slot.deleted_at = Some(now);
            }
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
        for slot in earlier.slots.iter().filter(|slot| slot.deleted_at.is_some()) {
            self.slots.entry(slot.key().clone()).or_insert_with(|| slot.clone());
        }
        self.version.fetch_add(earlier.version() + 1, SeqCst);
    }

    /// Every record, live or deleted.
    pub(crate) fn records(&self) -> Vec<(K::Record, Liveness)> {
        self.slots.iter().map(|slot| (slot.record.clone(), slot.liveness)).collect()
    }

    /// When the longest-deleted of the records was deleted.
    pub(crate) fn first_deletion(&self) -> Option<Instant> {
        self.slots.iter().filter_map(|slot| slot.deleted_at).min()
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
    use crate::kinds::{PodRecord, Pods};

    fn pod(uid: &str) -> PodRecord {
        let pod = Pod { name: "same".into(), uid: uid.into(), ..Pod::default() };
        PodRecord { pod: pod.into(), claims: Box::default() }
    }

    fn best(store: &Store<Pods>) -> Text {
        let (record, _) = store.records().into_iter().max_by_key(|(_, liveness)| *liveness).unwrap();
        record.pod.uid.clone()
    }

    #[test]
    fn a_relist_keeps_serving_and_then_sweeps() {
        let store = Store::<Pods>::new();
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
        let store = Store::<Pods>::new();
        store.apply(pod("a"));
        let version = store.version();
        store.begin_list();
        store.apply(pod("a"));
        store.end_list();
        assert_eq!((store.version(), store.count()), (version, (1, 0)));
    }

    #[test]
    fn a_new_store_inherits_the_deleted_only() {
        let earlier = Store::<Pods>::new();
        let store = Store::new();
        earlier.apply(pod("live"));
        earlier.delete(pod("gone"));
        store.inherit(&earlier);
        assert_eq!((store.count(), best(&store)), ((0, 1), "gone".into()));
    }
}
