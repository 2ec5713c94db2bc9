//! The joins that one scrape has made so far, by their subject.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::added::Cut;
use crate::forecast::{Forecast, Steps};
use crate::{Added, Graft, Namespace, Node, Objects, Outcome, Pod, Subject, prefetch};

/// The memo is emptied when it outgrows the cluster, as it does under a body of made-up names. That costs
/// time only: the snapshot gives the same answers again. Each object may take this much beside its labels.
const BYTES_PER_OBJECT: usize = 2048;
const MIN_BYTES: usize = 1 << 20;
const MAX_BYTES: usize = 1 << 30;

/// A body with this many subjects is taken to name every object of the cluster.
const CLUSTER_WIDE: usize = 1024;

/// The most of an entry's text that is fetched in advance. The processor sees to the rest of a long one.
const PREFETCH_BYTES: usize = 512;

/// The numbers of an entry's parts of text. The five parts of its subject come first.
const POD_NAME: usize = 0;
const NODE_NAME: usize = 5;
const NAMESPACE_NAME: usize = 6;
const LABELS: usize = 7;
const PARTS: usize = 8;

#[inline]
fn parts<'a>(subject: &Subject<'a>) -> [&'a str; 5] {
    [subject.pod, subject.uid, subject.namespace, subject.node, subject.host]
}

/// The result of a join.
#[derive(Clone, Copy)]
pub struct Joined<'a> {
    entry: &'a MemoEntry<'a>,
    memo: &'a Memo<'a>,
}

impl<'a> Joined<'a> {
    /// How the search for the pod ended.
    #[inline]
    pub fn outcome(self) -> Outcome {
        self.entry.found.outcome
    }

    /// The labels that the objects give.
    #[inline]
    pub fn added(self) -> Added<'a> {
        let cuts = self.entry.first_cut as usize..self.entry.end_cut as usize;
        Added { text: self.part(LABELS), cuts: &self.memo.cuts[cuts] }
    }

    /// The objects that were found.
    pub fn objects(self) -> Objects<'a> {
        self.entry.found.objects(self.node_name(), self.part(NAMESPACE_NAME))
    }

    #[inline]
    pub(crate) fn node_name(self) -> &'a str {
        self.part(NODE_NAME)
    }

    #[inline]
    fn part(self, part: usize) -> &'a str {
        self.entry.part(&self.memo.text, part)
    }
}

/// What the snapshot has for a subject.
#[derive(Clone, Copy)]
pub(crate) struct Found<'s> {
    pub pod: Option<&'s Pod>,
    pub node: Option<&'s Node>,
    pub namespace: Option<&'s Namespace>,
    pub outcome: Outcome,
}

impl<'a> Found<'a> {
    pub(crate) fn objects(self, node_name: &'a str, namespace_name: &'a str) -> Objects<'a> {
        Objects { pod: self.pod, node: self.node, namespace: self.namespace, node_name, namespace_name }
    }
}

struct MemoEntry<'s> {
    /// Where each part starts in [`Memo::text`], and where the last one ends.
    bounds: [u32; PARTS + 1],
    /// Its labels are those from `first_cut` up to `end_cut` in [`Memo::cuts`].
    first_cut: u32,
    end_cut: u32,
    /// Of its subject.
    hash: u32,
    found: Found<'s>,
}

impl MemoEntry<'_> {
    #[inline]
    fn part<'t>(&self, text: &'t str, part: usize) -> &'t str {
        &text[self.bounds[part] as usize..self.bounds[part + 1] as usize]
    }

    #[inline]
    fn is_for(&self, text: &str, subject: &Subject<'_>) -> bool {
        parts(subject).into_iter().zip(self.bounds.windows(2)).all(|(part, bounds)| {
            let own = &text.as_bytes()[bounds[0] as usize..bounds[1] as usize];
            own.len() == part.len() && (part.is_empty() || own == part.as_bytes())
        })
    }
}

/// Each subject's objects and rendered labels. All entries share one text, so that a subject and its
/// labels are neighbours in memory.
#[derive(Default)]
pub(crate) struct Memo<'s> {
    text: String,
    cuts: Vec<Cut>,
    entries: Vec<MemoEntry<'s>>,
    /// The indices of the entries, by their subjects.
    table: HashTable<u32>,
    hasher: RandomState,
    /// The index of the entry that was found or inserted last.
    current: usize,
    /// How the body has moved among the entries in its present chunk.
    steps: Steps,
    forecast: Forecast,
}

impl<'s> Memo<'s> {
    /// The entry that was found or inserted last, which there must have been.
    #[inline]
    pub(crate) fn current(&self) -> Joined<'_> {
        Joined { entry: &self.entries[self.current], memo: self }
    }

    /// Makes the subject's entry the current one, and tells whether it has one.
    #[inline]
    pub(crate) fn select(&mut self, subject: &Subject<'_>) -> bool {
        // With no forecast, families list their objects in one order, so the subject is mostly the next entry's.
        let guess = self.forecast.expected().next().unwrap_or(self.current + 1);
        let index = if self.is_for(guess, subject) {
            guess
        } else if self.is_for(self.current, subject) {
            return true;
        } else {
            let Some(index) = self.find(subject) else { return false };
            index
        };
        self.forecast.pass(index);
        self.steps.count(self.current, index);
        self.current = index;
        true
    }

    /// Fetches the entries that the body's next chunk will need, if the last chunk had no order.
    pub(crate) fn look_ahead(&mut self, chunk: &[u8], pod_label: &str) {
        if std::mem::take(&mut self.steps).are_in_order() {
            self.forecast.clear();
            return;
        }
        self.forecast.learn(self.entries.len(), |index| self.entries[index].part(&self.text, POD_NAME));
        self.forecast.read(chunk, pod_label);

        // The entries are fetched first, since they say where their texts are. An entry spans cache lines, and
        // its outcome is read only to fetch another of them.
        let fetch = |entry: &MemoEntry<'_>| (entry.bounds[0], entry.bounds[PARTS], entry.found.outcome);
        let fetched = Vec::from_iter(self.forecast.expected().map(|index| fetch(&self.entries[index])));
        for (start, end, _) in black_box(fetched) {
            let text = &self.text.as_bytes()[start as usize..end as usize];
            prefetch::text(&text[..text.len().min(PREFETCH_BYTES)]);
        }
    }

    #[inline]
    fn is_for(&self, index: usize, subject: &Subject<'_>) -> bool {
        self.entries.get(index).is_some_and(|entry| entry.is_for(&self.text, subject))
    }

    fn find(&self, subject: &Subject<'_>) -> Option<usize> {
        let hash = self.hasher.hash_one(subject) as u32;
        self.table
            .find(widen(hash), |&index| self.is_for(index as usize, subject))
            .map(|&index| index as usize)
    }

    /// Prepares for one more entry, in a cluster of this many objects whose labels take at most so many bytes.
    pub(crate) fn make_room(&mut self, objects: usize, label_bytes: usize) {
        let limit = (objects * (BYTES_PER_OBJECT + label_bytes)).clamp(MIN_BYTES, MAX_BYTES);
        if self.bytes() > limit {
            *self = Self::default();
        } else if self.entries.len() == CLUSTER_WIDE {
            // Growing by steps would leave as much behind in holes. An eighth is spare, for objects with
            // longer texts than the first ones.
            let times = (objects * 9 / 8).div_ceil(CLUSTER_WIDE).min(limit / self.bytes());
            self.text.reserve(self.text.len() * times);
            self.cuts.reserve(self.cuts.len() * times);
            self.entries.reserve(self.entries.len() * times);
        }
    }

    /// Adds an entry, which becomes the current one.
    pub(crate) fn insert(
        &mut self,
        subject: &Subject<'_>,
        found: Found<'s>,
        objects: &Objects<'_>,
        labels: &[Graft<'_>],
    ) {
        let mut bounds = [self.text.len() as u32; PARTS + 1];
        let names = parts(subject).into_iter().chain([objects.node_name, objects.namespace_name]);
        for (part, end) in names.zip(&mut bounds[1..]) {
            self.text.push_str(part);
            *end = self.text.len() as u32;
        }
        let first_cut = self.cuts.len() as u32;
        self.render(labels);
        bounds[PARTS] = self.text.len() as u32;

        self.current = self.entries.len();
        let hash = self.hasher.hash_one(subject) as u32;
        self.entries.push(MemoEntry { bounds, first_cut, end_cut: self.cuts.len() as u32, hash, found });
        let rehash = |&index: &u32| widen(self.entries[index as usize].hash);
        self.table.insert_unique(widen(hash), self.current as u32, rehash);
    }

    /// Frees all entries but the current one, which the next sample may share.
    pub(crate) fn keep_only_current(&mut self) {
        let Some(entry) = self.entries.get(self.current) else { return };
        let start = entry.bounds[0];
        let cuts = self.cuts[entry.first_cut as usize..entry.end_cut as usize].to_vec();
        let bounds = entry.bounds.map(|bound| bound - start);
        *self = Self {
            text: self.text[start as usize..entry.bounds[PARTS] as usize].to_owned(),
            entries: vec![MemoEntry { bounds, first_cut: 0, end_cut: cuts.len() as u32, ..*entry }],
            cuts,
            ..Self::default()
        };
    }

    /// Spare room counts, since the allocator may have given it pages that are in use.
    pub(crate) fn memory(&self) -> usize {
        let lists =
            self.cuts.capacity() * size_of::<Cut>() + self.entries.capacity() * size_of::<MemoEntry<'_>>();
        self.text.capacity() + lists + self.table.allocation_size() + self.forecast.memory()
    }

    fn render(&mut self, labels: &[Graft<'_>]) {
        let text = &mut self.text;
        let start = text.len();
        for label in labels.iter().filter(|label| !label.is_surplus) {
            self.cuts.push(Cut::write(text, start, &label.name, label.value));
        }
    }

    fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.cuts[..]) + size_of_val(&self.entries[..])
    }
}

/// The table reads both the top and the bottom bits of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
