//! The records of one kind, with the deleted ones that are still within their grace.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Instant;

use dashmap::DashMap;
use labelgraft_enrich::{LeftOut, Liveness, NamespaceLimit, Text};
use parking_lot::Mutex;

use crate::allowance::{Allowances, Standing};
use crate::deletions::Deletions;
use crate::kind::Kind;

pub(crate) struct RecordStore<K: Kind> {
    /// The live records.
    slots: DashMap<Text, Slot<K::Record>>,
    /// It is locked before any slot is, and for as long as a key is added to `slots` or removed. So its holder
    /// sees each key in one of the two at most.
    deletions: Mutex<Deletions<K>>,
    /// The most memory that deleted records may take. Past it, the namespace that has the most loses its oldest.
    deleted_limit: usize,
    /// The memory for live records, which the stores of all kinds share.
    allowances: Arc<Allowances>,
    /// The objects that it would have by now, if their namespaces had not named so many.
    backlog: Mutex<LeftOut>,
    /// Goes up after each change, and so also orders them.
    version: AtomicU64,
    /// The number of the list that is being read, or was read last.
    listing: AtomicU64,
}

struct Slot<R> {
    record: R,
    standing: Standing,
    liveness: Liveness,
    /// The last [`RecordStore::listing`] during or after which the object was seen.
    listing: u64,
}

impl<K: Kind> RecordStore<K> {
    pub(crate) fn new(deleted_limit: usize) -> Self {
        Self {
            // The default is four shards a core, and GPU hosts have hundreds of cores.
            slots: DashMap::with_shard_amount(8),
            deletions: Mutex::default(),
            deleted_limit,
            allowances: Arc::new(Allowances::new(usize::MAX)),
            backlog: Mutex::default(),
            version: AtomicU64::new(0),
            listing: AtomicU64::new(0),
        }
    }

    /// Holds each namespace to its allowance. A store has no limit without this.
    pub(crate) fn within(self, allowances: &Arc<Allowances>) -> Self {
        Self { allowances: Arc::clone(allowances), ..self }
    }

    pub(crate) fn version(&self) -> u64 {
        self.version.load(SeqCst)
    }

    /// Adds an object, or updates it.
    pub(crate) fn apply(&self, record: K::Record) {
        if !K::is_kept(&record) {
            return self.forget(&record);
        }
        let listing = self.listing.load(SeqCst);
        let key = K::key(&record);
        if let Some(mut slot) = self.slots.get_mut(&key) {
            slot.listing = listing;
            self.allowances.release::<K>(&slot.record, slot.standing);
            let (record, standing) = self.allowances.admit::<K>(record);
            // Most updates touch nothing that is kept, and need no new snapshot.
            if slot.record == record && slot.standing == standing {
                return;
            }
            slot.record = record;
            slot.standing = standing;
        } else {
            let (record, standing) = self.allowances.admit::<K>(record);
            let mut deletions = self.deletions.lock();
            deletions.remove(&key);
            let liveness = Liveness::Live(self.version());
            self.slots.insert(key, Slot { record, standing, liveness, listing });
        }
        self.version.fetch_add(1, SeqCst);
    }

    /// Marks an object as deleted. `record` is its last state.
    pub(crate) fn delete(&self, record: K::Record) {
        if !K::is_kept(&record) {
            return self.forget(&record);
        }
        self.delete_at(Instant::now(), record, &mut self.deletions.lock());
    }

    /// Drops whatever is kept under a record's key, with no grace.
    fn forget(&self, record: &K::Record) {
        let key = K::key(record);
        let mut deletions = self.deletions.lock();
        if self.remove_slot(&key) || deletions.remove(&key) {
            self.version.fetch_add(1, SeqCst);
        }
    }

    /// Drops a live record, and tells whether there was one.
    fn remove_slot(&self, key: &Text) -> bool {
        let Some((_, slot)) = self.slots.remove(key) else { return false };
        self.allowances.release::<K>(&slot.record, slot.standing);
        true
    }

    fn delete_at(&self, at: Instant, record: K::Record, deletions: &mut Deletions<K>) {
        self.remove_slot(&K::key(&record));
        deletions.push(record, self.version(), at);
        while deletions.bytes() > self.deleted_limit {
            deletions.make_room();
        }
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
        for record in self.live_where(is_gone) {
            self.delete(record);
        }
    }

    /// The live records that pass a test, in the order in which they were first seen.
    fn live_where(&self, passes: impl Fn(&Text, &Slot<K::Record>) -> bool) -> Vec<K::Record> {
        let live = self.slots.iter().filter(|slot| passes(slot.key(), slot));
        let mut live: Vec<_> = live.map(|slot| (slot.record.clone(), slot.liveness)).collect();
        live.sort_by_key(|(_, liveness)| *liveness);
        live.into_iter().map(|(record, _)| record).collect()
    }

    /// Forgets what was deleted at or before `cutoff`.
    pub(crate) fn expire(&self, cutoff: Instant) {
        let mut deletions = self.deletions.lock();
        while deletions.oldest_time().is_some_and(|at| at <= cutoff) {
            if deletions.forget_oldest() {
                self.version.fetch_add(1, SeqCst);
            }
        }
    }

    /// Takes over what an earlier cache knew and no list can tell: the objects that are gone. With
    /// `may_lag`, so are those that it still takes to be live.
    ///
    /// The two stores count and time their changes apart. But what this one has never seen was gone before
    /// its list, and so before all that it has seen deleted.
    pub(crate) fn inherit(&self, earlier: &Self, may_lag: bool) {
        let mut gone =
            Vec::from_iter(earlier.deletions.lock().iter().map(|(record, _, at)| (record.clone(), at)));
        if may_lag {
            let unseen = earlier.live_where(|key, _| !self.slots.contains_key(key));
            gone.extend(unseen.into_iter().map(|record| (record, Instant::now())));
        }

        let mut deletions = self.deletions.lock();
        let own = std::mem::take(&mut *deletions);
        let first_own = own.oldest_time().unwrap_or_else(Instant::now);
        for (record, at) in gone {
            let key = K::key(&record);
            if !self.slots.contains_key(&key) && !own.contains(&key) {
                self.delete_at(at.min(first_own), record, &mut deletions);
            }
        }
        for (record, _, at) in own.iter() {
            self.delete_at(at, record.clone(), &mut deletions);
        }
    }

    /// Every record, live or deleted.
    pub(crate) fn records(&self) -> Vec<(K::Record, Liveness)> {
        let deletions = self.deletions.lock();
        let mut records = Vec::with_capacity(self.slots.len() + deletions.len());
        records.extend(self.slots.iter().map(|slot| (slot.record.clone(), slot.liveness)));
        records.extend(deletions.iter().map(|(record, liveness, _)| (record.clone(), liveness)));
        records
    }

    pub(crate) fn set_backlog(&self, backlog: LeftOut) {
        let mut own = self.backlog.lock();
        if *own != backlog {
            *own = backlog;
            self.version.fetch_add(1, SeqCst);
        }
    }

    /// Counts the backlog, and the live records that are kept in brief.
    pub(crate) fn count_left_out(&self, left_out: &mut LeftOut) {
        left_out.add_all(&self.backlog.lock());
        for slot in self.slots.iter().filter(|slot| slot.standing == Standing::Brief) {
            left_out.add(K::namespace(&slot.record), NamespaceLimit::Cache, 1);
        }
    }

    /// When the longest-deleted of the records was deleted.
    pub(crate) fn first_deletion(&self) -> Option<Instant> {
        self.deletions.lock().oldest_time()
    }

    /// How many records are live, and how many deleted.
    pub(crate) fn count(&self) -> (usize, usize) {
        let deletions = self.deletions.lock();
        (self.slots.len(), deletions.len())
    }
}

#[cfg(test)]
mod tests {
    use labelgraft_enrich::Pod;

    use super::*;
    use crate::deletions::BYTES_PER_DELETION;
    use crate::kinds::{PodRecord, Pods};

    fn pod(uid: &str) -> PodRecord {
        let pod = Pod { name: "same".into(), uid: uid.into(), ..Pod::default() };
        PodRecord { pod: pod.into(), gpus: None, requesting: None }
    }

    fn best(store: &RecordStore<Pods>) -> Text {
        let (record, _) = store.records().into_iter().max_by_key(|(_, liveness)| *liveness).unwrap();
        record.pod.uid.clone()
    }

    #[test]
    fn a_namespace_past_its_allowance_has_brief_records_until_there_is_room() {
        let large = |namespace: &str, uid: &str| {
            let mut pod = Pod { namespace: namespace.into(), uid: uid.into(), ..Pod::default() };
            pod.workload.queue = "q".repeat(1_000).into();
            PodRecord { pod: pod.into(), gpus: None, requesting: None }
        };
        let room_for_one = Arc::new(Allowances::new(Pods::memory(&large("red", "a"))));
        let store = RecordStore::<Pods>::new(0).within(&room_for_one);
        let brief = || {
            let records = store.records().into_iter().map(|(record, _)| record.pod);
            let uids: Vec<_> =
                records.filter(|pod| pod.workload.queue.is_empty()).map(|pod| pod.uid.clone()).collect();
            let mut left_out = LeftOut::default();
            store.count_left_out(&mut left_out);
            assert_eq!(left_out.iter().map(|(_, _, objects)| objects).sum::<usize>(), uids.len());
            uids
        };
        for (namespace, uid) in [("red", "a"), ("red", "b"), ("blue", "c"), ("red", "a"), ("red", "b")] {
            store.apply(large(namespace, uid));
        }
        assert_eq!(brief(), ["b"]);

        store.delete(large("red", "a"));
        store.apply(large("red", "b"));
        assert_eq!(brief(), [""; 0]);

        store.apply(large("red", "d"));
        assert_eq!(brief(), ["d"]);
        let mut placed = large("red", "d");
        Arc::make_mut(&mut placed.pod).node = "n1".into();
        store.apply(placed);
        assert_eq!(brief(), [""; 0], "it may be on a row of the ledger");
    }

    #[test]
    fn a_relist_keeps_serving_and_then_sweeps() {
        let store = RecordStore::<Pods>::new(usize::MAX);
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
        let store = RecordStore::<Pods>::new(usize::MAX);
        store.apply(pod("a"));
        let version = store.version();
        store.begin_list();
        store.apply(pod("a"));
        store.end_list();
        assert_eq!((store.version(), store.count()), (version, (1, 0)));
    }

    #[test]
    fn a_new_store_inherits_the_live_only_from_one_that_may_lag() {
        let earlier = RecordStore::<Pods>::new(usize::MAX);
        earlier.apply(pod("second"));
        earlier.delete(pod("first"));
        for (may_lag, deleted, last) in [(false, 1, "first"), (true, 2, "second")] {
            let store = RecordStore::new(usize::MAX);
            store.inherit(&earlier, may_lag);
            assert_eq!((store.count(), best(&store)), ((0, deleted), last.into()));
        }
    }

    #[test]
    fn what_is_inherited_ranks_and_expires_before_what_the_new_store_saw_deleted() {
        let earlier = RecordStore::<Pods>::new(usize::MAX);
        let store = RecordStore::new(usize::MAX);
        store.delete(pod("second"));
        let second_deleted = Instant::now();
        // The earlier store has counted more changes, and hears of the first deletion late.
        (0..100).for_each(|number| earlier.delete(pod(&number.to_string())));
        store.inherit(&earlier, true);
        assert_eq!(best(&store), "second");
        store.expire(second_deleted);
        assert_eq!(store.count(), (0, 0));
    }

    #[test]
    fn pods_that_one_list_sweeps_keep_their_order() {
        let store = RecordStore::<Pods>::new(usize::MAX);
        (0..100).for_each(|number| store.apply(pod(&number.to_string())));
        store.begin_list();
        store.end_list();
        assert_eq!(best(&store), "99");
    }

    #[test]
    fn the_oldest_deleted_records_make_room_and_a_revived_one_stays() {
        let store = RecordStore::<Pods>::new(10 * (Pods::memory(&pod("00")) + BYTES_PER_DELETION));
        store.delete(pod("revived"));
        store.apply(pod("revived"));
        (10..99).for_each(|number| store.delete(pod(&number.to_string())));
        assert_eq!(store.count(), (1, 10));
        assert!(store.records().iter().all(|(record, _)| record.pod.uid.as_str() >= "89"));
    }

    #[test]
    fn one_namespaces_churn_does_not_end_the_grace_of_anothers_pod() {
        let of = |namespace: &str, uid: &str| {
            let mut record = pod(uid);
            Arc::make_mut(&mut record.pod).namespace = namespace.into();
            record
        };
        let store = RecordStore::<Pods>::new(100 * (Pods::memory(&pod("000")) + BYTES_PER_DELETION));
        store.delete(of("blue", "own"));
        (100..400).for_each(|number| store.delete(of("red", &number.to_string())));
        let uids: Vec<_> = store.records().into_iter().map(|(record, _)| record.pod.uid.clone()).collect();
        assert_eq!(uids[0], "own");
        assert!(uids.len() < 100);
        assert!(uids[1..].iter().map(Text::to_string).eq((401 - uids.len()..400).map(|it| it.to_string())));

        (400..4_000).for_each(|number| store.delete(of("red", &number.to_string())));
        assert!(store.count().1 > 40, "empty places have not taken all the room");
        store.expire(Instant::now());
        assert_eq!(store.deletions.lock().bytes(), 0);
    }

    #[test]
    fn a_key_has_one_record_however_often_it_comes_and_goes() {
        let store = RecordStore::<Pods>::new(usize::MAX);
        store.delete(pod("other"));
        store.delete(pod("again"));
        let first_deleted = Instant::now();
        for _ in 0..100 {
            store.apply(pod("again"));
            assert_eq!((store.count(), store.records().len()), ((1, 1), 2));
            store.delete(pod("again"));
            store.delete(pod("again"));
            assert_eq!((store.count(), store.records().len()), ((0, 2), 2));
        }
        store.expire(first_deleted);
        assert_eq!((store.count(), best(&store)), ((0, 1), "again".into()));
    }

    #[test]
    fn a_deletion_that_both_stores_saw_takes_its_room_once() {
        let room_for_two = 2 * (Pods::memory(&pod("a")) + BYTES_PER_DELETION);
        let [earlier, store] = [room_for_two; 2].map(RecordStore::<Pods>::new);
        earlier.delete(pod("a"));
        earlier.delete(pod("b"));
        store.delete(pod("b"));
        store.inherit(&earlier, true);
        assert_eq!((store.count(), best(&store)), ((0, 2), "b".into()));
    }
}
