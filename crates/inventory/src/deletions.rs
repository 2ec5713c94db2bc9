//! The deleted records of one kind, in the order of their deletion.
//!
//! They are forgotten in that order too, or a name would go back to an earlier object. Where pods come and go
//! quickly they outnumber the live ones, so no key is kept for them: it is read from the record.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use hashbrown::HashTable;
use labelgraft_enrich::{Liveness, Text};

use crate::kind::Kind;

/// What a deleted record takes here and in a snapshot, beside its own memory.
pub(crate) const BYTES_PER_DELETION: usize = 256;

pub(crate) struct Deletions<K: Kind> {
    queue: VecDeque<Deletion<K::Record>>,
    /// How many have left the queue. A deletion's number is this plus its place in the queue.
    forgotten: usize,
    /// The number of each deletion that has a record, by the hash of its key.
    numbers: HashTable<usize>,
    hasher: RandomState,
    bytes: usize,
}

struct Deletion<R> {
    /// `None` once an object of the same key has come since.
    record: Option<R>,
    key_hash: u64,
    /// Its place in the order of the store's changes.
    version: u64,
    at: Instant,
    bytes: usize,
}

impl<K: Kind> Default for Deletions<K> {
    fn default() -> Self {
        let hasher = RandomState::new();
        Self { queue: VecDeque::new(), forgotten: 0, numbers: HashTable::new(), hasher, bytes: 0 }
    }
}

impl<K: Kind> Deletions<K> {
    /// Adds a record, in place of any of the same key.
    pub(crate) fn push(&mut self, record: K::Record, version: u64, at: Instant) {
        let key = K::key(&record);
        self.remove(&key);
        let key_hash = self.hasher.hash_one(&key);
        let bytes = K::memory(&record) + BYTES_PER_DELETION;
        self.bytes += bytes;
        let number = self.forgotten + self.queue.len();
        self.queue.push_back(Deletion { record: Some(record), key_hash, version, at, bytes });
        self.numbers.insert_unique(key_hash, number, |number| self.queue[number - self.forgotten].key_hash);
    }

    pub(crate) fn contains(&self, key: &Text) -> bool {
        self.number_of(key).is_some()
    }

    /// Drops the record of this key, and tells whether there was one.
    pub(crate) fn remove(&mut self, key: &Text) -> bool {
        let Some(number) = self.number_of(key) else { return false };
        self.drop_record(number)
    }

    fn number_of(&self, key: &Text) -> Option<usize> {
        let has_key = |number: &usize| {
            self.queue[number - self.forgotten].record.as_ref().is_some_and(|record| K::key(record) == *key)
        };
        self.numbers.find(self.hasher.hash_one(key), has_key).copied()
    }

    fn drop_record(&mut self, number: usize) -> bool {
        let deletion = &mut self.queue[number - self.forgotten];
        if let Ok(entry) = self.numbers.find_entry(deletion.key_hash, |&other| other == number) {
            entry.remove();
        }
        deletion.record.take().is_some()
    }

    /// Forgets the oldest deletion, and tells whether it still had a record.
    pub(crate) fn forget_oldest(&mut self) -> bool {
        let Some(oldest) = self.queue.front() else { return false };
        self.bytes -= oldest.bytes;
        let had_record = self.drop_record(self.forgotten);
        self.queue.pop_front();
        self.forgotten += 1;
        had_record
    }

    /// The records, oldest first, each with the time of its deletion.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K::Record, Liveness, Instant)> {
        self.queue.iter().filter_map(|it| Some((it.record.as_ref()?, Liveness::Deleted(it.version), it.at)))
    }

    pub(crate) fn oldest_time(&self) -> Option<Instant> {
        self.queue.front().map(|oldest| oldest.at)
    }

    /// The number of records.
    pub(crate) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
