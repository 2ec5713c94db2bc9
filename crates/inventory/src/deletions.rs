//! The deleted records of one kind, in the order of their deletion.
//!
//! Those of a namespace are forgotten in that order too, or a name would go back to an earlier object. Where pods
//! come and go quickly they outnumber the live ones, so no key is kept for them: it is read from the record.

use std::collections::{HashMap, VecDeque};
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
    namespaces: HashMap<Text, Share>,
    /// The sum of the namespaces' bytes.
    record_bytes: usize,
}

/// The records of one namespace.
#[derive(Default)]
struct Share {
    /// Their deletions' numbers, oldest first. The first always has its record.
    numbers: VecDeque<usize>,
    bytes: usize,
}

struct Deletion<R> {
    /// `None` once an object of the same key has come since, or it has had to make room.
    record: Option<R>,
    key_hash: u64,
    /// Its place in the order of the store's changes.
    version: u64,
    at: Instant,
}

impl<K: Kind> Default for Deletions<K> {
    fn default() -> Self {
        Self {
            queue: VecDeque::new(),
            forgotten: 0,
            numbers: HashTable::new(),
            hasher: RandomState::new(),
            namespaces: HashMap::new(),
            record_bytes: 0,
        }
    }
}

impl<K: Kind> Deletions<K> {
    /// What a deletion takes of the queue, with or without its record.
    const PLACE_BYTES: usize = size_of::<Deletion<K::Record>>();

    fn bytes_of(record: &K::Record) -> usize {
        K::memory(record) + BYTES_PER_DELETION - Self::PLACE_BYTES
    }

    /// Adds a record, in place of any of the same key.
    pub(crate) fn push(&mut self, record: K::Record, version: u64, at: Instant) {
        let key = K::key(&record);
        self.remove(&key);
        let key_hash = self.hasher.hash_one(&key);
        let number = self.forgotten + self.queue.len();
        let bytes = Self::bytes_of(&record);
        let share = self.namespaces.entry(K::namespace(&record).into()).or_default();
        share.numbers.push_back(number);
        share.bytes += bytes;
        self.record_bytes += bytes;
        self.queue.push_back(Deletion { record: Some(record), key_hash, version, at });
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
        let Some(record) = deletion.record.take() else { return false };
        self.take_off_share(&record);
        true
    }

    fn take_off_share(&mut self, record: &K::Record) {
        let namespace = K::namespace(record);
        let share = self.namespaces.get_mut(namespace).expect("each record is in its namespace's share");
        let bytes = Self::bytes_of(record);
        share.bytes -= bytes;
        self.record_bytes -= bytes;
        while share.numbers.front().is_some_and(|first| self.queue[first - self.forgotten].record.is_none()) {
            share.numbers.pop_front();
        }
        if share.numbers.is_empty() {
            self.namespaces.remove(namespace);
        }
    }

    /// Frees some memory, at the cost of the namespace that has the most.
    pub(crate) fn make_room(&mut self) {
        let is_oldest_empty = self.queue.front().is_some_and(|oldest| oldest.record.is_none());
        // Only the oldest place can be freed, and the empty ones behind it must not take all the room.
        let has_too_many_places = self.queue.len() * Self::PLACE_BYTES > self.record_bytes;
        if is_oldest_empty || has_too_many_places {
            self.forget_oldest();
        } else if let Some(largest) = self.namespaces.values().max_by_key(|share| share.bytes) {
            self.drop_record(largest.numbers[0]);
        }
    }

    /// Forgets the oldest deletion, and tells whether it still had a record.
    pub(crate) fn forget_oldest(&mut self) -> bool {
        if self.queue.is_empty() {
            return false;
        }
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
        self.record_bytes + self.queue.len() * Self::PLACE_BYTES
    }
}
