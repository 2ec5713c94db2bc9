//! Joins each subject once per scrape, and keeps its labels as text that is ready to be copied.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use labelgraft_exposition::{Label, Sample, escape_into, unescape};

use crate::join::SubjectReader;
use crate::{Join, Namespace, Node, Objects, Outcome, Pod, Policy, Snapshot, Subject};

/// The memo is emptied when it outgrows the cluster by this measure, as it does under a body of
/// made-up names. That costs time only: the snapshot gives the same answers again.
const BYTES_PER_OBJECT: usize = 2048;
const MIN_BYTES: usize = 1 << 20;
const MAX_BYTES: usize = 1 << 30;

/// A body with this many subjects is taken to name every object of the cluster.
const CLUSTER_WIDE: usize = 1024;

/// Joins the series of one target, in one scrape.
pub struct Joiner<'s> {
    snapshot: &'s Snapshot,
    policy: &'s Policy,
    join: &'s Join,
    exporter_node: Option<&'s str>,
    reader: SubjectReader,
    memo: Memo<'s>,
    limited: Limited,
}

/// How often a limit cost an object a part of a value, or a whole label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limited {
    pub values_cut: u64,
    pub labels_left_out: u64,
}

/// The result of a join.
#[derive(Clone, Copy)]
pub struct Joined<'a> {
    entry: &'a Entry<'a>,
    memo: &'a Memo<'a>,
}

impl<'a> Joined<'a> {
    #[inline]
    pub fn outcome(self) -> Outcome {
        self.entry.outcome
    }

    #[inline]
    pub fn added(self) -> Added<'a> {
        let (first, end) = self.entry.cuts;
        Added {
            text: self.entry.part(&self.memo.text, LABELS),
            cuts: &self.memo.cuts[first as usize..end as usize],
        }
    }

    pub fn objects(self) -> Objects<'a> {
        let Entry { pod, node, namespace, .. } = *self.entry;
        let [node_name, namespace_name] =
            [NODE_NAME, NAMESPACE_NAME].map(|part| self.entry.part(&self.memo.text, part));
        Objects { pod, node, namespace, node_name, namespace_name }
    }
}

/// The labels that a series' objects give, as `,a="b",c="d"`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Added<'a> {
    pub(crate) text: &'a str,
    cuts: &'a [Cut],
}

/// Where a label's name ends, and where the whole label does.
#[derive(Clone, Copy, Debug)]
struct Cut {
    name_end: u32,
    end: u32,
}

impl<'a> Added<'a> {
    #[inline]
    pub(crate) fn labels(self) -> impl Iterator<Item = Label<'a>> {
        (0..self.cuts.len()).map(move |index| self.label(index))
    }

    /// The label `name`, with its index.
    #[inline]
    pub(crate) fn find(self, name: &str) -> Option<(usize, Label<'a>)> {
        let mut start = 0;
        let index = self.cuts.iter().position(|cut| {
            let own = std::mem::replace(&mut start, cut.end as usize) + 1..cut.name_end as usize;
            own.len() == name.len() && self.text.as_bytes()[own] == *name.as_bytes()
        })?;
        Some((index, self.label(index)))
    }

    #[inline(always)]
    fn label(self, index: usize) -> Label<'a> {
        let (range, name_end) = (self.range(index), self.cuts[index].name_end as usize);
        Label { name: &self.text[range.start + 1..name_end], value: &self.text[name_end + 2..range.end - 1] }
    }

    /// Where the label at `index` stands in the text, with its comma.
    #[inline]
    pub(crate) fn range(self, index: usize) -> std::ops::Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.cuts[before].end as usize)..self.cuts[index].end as usize
    }
}

impl<'s> Joiner<'s> {
    /// `exporter_node` counts only for a kind of exporter that runs on each node.
    pub fn new(
        snapshot: &'s Snapshot,
        policy: &'s Policy,
        join: &'s Join,
        exporter_node: Option<&'s str>,
    ) -> Self {
        let exporter_node = exporter_node.filter(|_| join.kind.runs_on_each_node());
        let (reader, memo, limited) = Default::default();
        Self { snapshot, policy, join, exporter_node, reader, memo, limited }
    }

    /// Joins the next sample of the body. Of a run of samples of one shape, all or none must be shown.
    #[inline]
    pub fn join_next(&mut self, sample: Sample<'_>) -> Joined<'_> {
        if !sample.repeats_labels(self.reader.extent) {
            if !sample.repeats_shape() {
                self.reader = SubjectReader::new(self.join, sample);
            }
            self.seek(&self.subject(sample));
        }
        self.current()
    }

    /// What the sample that was joined last says of its objects.
    #[inline]
    pub fn subject<'a>(&self, sample: Sample<'a>) -> Subject<'a> {
        self.reader.read(sample)
    }

    /// Joins something that is not part of the body, once that has ended.
    pub fn join(&mut self, subject: &Subject<'_>) -> Joined<'_> {
        self.seek(subject);
        self.current()
    }

    /// The result of the last join, which there must have been.
    #[inline]
    pub fn current(&self) -> Joined<'_> {
        Joined { entry: &self.memo.entries[self.memo.last], memo: &self.memo }
    }

    pub fn limited(&self) -> Limited {
        self.limited
    }

    #[inline]
    fn seek(&mut self, subject: &Subject<'_>) {
        // Few of a pod's series name its node. They can share the entry of the others.
        let without_node = Subject { node: "", ..*subject };
        self.memo.last = self.memo.find(&without_node).unwrap_or_else(|| self.insert(&without_node));
        if !subject.node.is_empty() && self.current().entry.part(&self.memo.text, NODE_NAME) != subject.node {
            self.memo.last = self.memo.find(subject).unwrap_or_else(|| self.insert(subject));
        }
    }

    fn insert(&mut self, subject: &Subject<'_>) -> usize {
        let snapshot = self.snapshot;
        let limit = (snapshot.len() * BYTES_PER_OBJECT).clamp(MIN_BYTES, MAX_BYTES);
        if self.memo.bytes() > limit {
            self.memo = Memo::default();
        } else if self.memo.entries.len() == CLUSTER_WIDE {
            // An eighth is spare, for objects with longer texts than the first ones.
            let times = (snapshot.len() * 9 / 8).div_ceil(CLUSTER_WIDE);
            self.memo.reserve(times.min(limit / self.memo.bytes()));
        }
        let exporter_node =
            self.exporter_node.or_else(|| snapshot.node(&unescape(subject.host)).map(|node| &*node.name));
        let found = subject.find_pod(snapshot, exporter_node);
        let pod = found.ok();
        let node_name = match subject.node {
            "" => exporter_node.or(pod.map(|pod| &*pod.node)).unwrap_or("").into(),
            named => unescape(named),
        };
        let namespace_name =
            pod.map_or_else(|| unescape(subject.namespace), |pod| pod.namespace.as_str().into());
        let (node, namespace) = (snapshot.node(&node_name), snapshot.namespace(&namespace_name));
        let objects =
            Objects { pod, node, namespace, node_name: &node_name, namespace_name: &namespace_name };

        let Memo { text, cuts, .. } = &mut self.memo;
        let mut bounds = [text.len() as u32; PARTS + 1];
        for (part, end) in
            parts(subject).into_iter().chain([&*node_name, &namespace_name]).zip(&mut bounds[1..])
        {
            text.push_str(part);
            *end = text.len() as u32;
        }
        let (start, first_cut) = (text.len(), cuts.len() as u32);
        for graft in self.policy.grafts(&objects) {
            if graft.is_surplus {
                self.limited.labels_left_out += 1;
                continue;
            }
            self.limited.values_cut += u64::from(graft.cut_from.is_some());
            text.push(',');
            text.push_str(&graft.name);
            let name_end = (text.len() - start) as u32;
            text.push_str("=\"");
            escape_into(text, graft.value);
            text.push('"');
            cuts.push(Cut { name_end, end: (text.len() - start) as u32 });
        }
        bounds[PARTS] = text.len() as u32;
        let (outcome, cuts) = (found.err().unwrap_or(Outcome::Joined), (first_cut, cuts.len() as u32));
        self.memo.push(subject, Entry { bounds, cuts, pod, node, namespace, outcome })
    }
}

/// An entry's text is its subject's five parts, and then these.
const NODE_NAME: usize = 5;
const NAMESPACE_NAME: usize = 6;
const LABELS: usize = 7;
const PARTS: usize = 8;

#[inline]
fn parts<'a>(subject: &Subject<'a>) -> [&'a str; 5] {
    [subject.pod, subject.uid, subject.namespace, subject.node, subject.host]
}

struct Entry<'s> {
    /// Where each part starts in [`Memo::text`], and where the last one ends.
    bounds: [u32; PARTS + 1],
    cuts: (u32, u32),
    pod: Option<&'s Pod>,
    node: Option<&'s Node>,
    namespace: Option<&'s Namespace>,
    outcome: Outcome,
}

impl Entry<'_> {
    #[inline]
    fn part<'t>(&self, text: &'t str, part: usize) -> &'t str {
        &text[self.bounds[part] as usize..self.bounds[part + 1] as usize]
    }

    #[inline]
    fn is_for(&self, text: &str, subject: &Subject<'_>) -> bool {
        parts(subject).into_iter().zip(self.bounds.windows(2)).all(|(part, bounds)| {
            let held = &text.as_bytes()[bounds[0] as usize..bounds[1] as usize];
            held.len() == part.len() && (part.is_empty() || held == part.as_bytes())
        })
    }
}

/// All entries share one text, so that a subject and its labels are neighbours in memory.
#[derive(Default)]
struct Memo<'s> {
    text: String,
    cuts: Vec<Cut>,
    entries: Vec<Entry<'s>>,
    /// Each entry's index, and its subject's hash.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
    last: usize,
}

impl<'s> Memo<'s> {
    #[inline]
    fn find(&self, subject: &Subject<'_>) -> Option<usize> {
        let is_for =
            |index: usize| self.entries.get(index).is_some_and(|entry| entry.is_for(&self.text, subject));
        // Families list their objects in one order, so the subject is mostly the one that came next before.
        [self.last + 1, self.last].into_iter().find(|&index| is_for(index)).or_else(|| {
            let hash = self.hasher.hash_one(subject) as u32;
            let found = self.table.find(widen(hash), |&(index, held)| held == hash && is_for(index as usize));
            found.map(|&(index, _)| index as usize)
        })
    }

    fn push(&mut self, subject: &Subject<'_>, entry: Entry<'s>) -> usize {
        let hash = self.hasher.hash_one(subject) as u32;
        self.table.insert_unique(widen(hash), (self.entries.len() as u32, hash), |&(_, hash)| widen(hash));
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// Makes room for `times` as much again. Growing by steps would leave as much behind in holes.
    fn reserve(&mut self, times: usize) {
        self.text.reserve(self.text.len() * times);
        self.cuts.reserve(self.cuts.len() * times);
        self.entries.reserve(self.entries.len() * times);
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
