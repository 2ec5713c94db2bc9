//! Joins each subject once in a scrape.

use labelgraft_exposition::{Sample, unescape};

use crate::join::SubjectReader;
use crate::memo::{Found, Memo};
use crate::{Join, Joined, LaterSnapshots, Outcome, Pod, Policy, Snapshot, Subject};

/// Finds the objects of one target's series, in one scrape, and renders their labels once for each subject.
pub struct Joiner<'s> {
    snapshot: &'s Snapshot,
    later: Option<&'s LaterSnapshots>,
    policy: &'s Policy,
    join: &'s Join,
    exporter_node: Option<&'s str>,
    reader: SubjectReader,
    memo: Memo<'s>,
    limited: Limited,
    longest_labels: usize,
}

/// How often a limit cost an object a part of a value, or a whole label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limited {
    /// The values that were cut at [`Policy::max_value_bytes`].
    pub values_cut: u64,
    /// The labels that were past [`Policy::max_labels`].
    pub labels_left_out: u64,
}

impl<'s> Joiner<'s> {
    /// A joiner for one target. `exporter_node` counts only for a kind of exporter that runs on each node.
    pub fn new(
        snapshot: &'s Snapshot,
        policy: &'s Policy,
        join: &'s Join,
        exporter_node: Option<&'s str>,
    ) -> Self {
        Self {
            snapshot,
            later: None,
            policy,
            join,
            exporter_node: if join.kind.runs_on_each_node { exporter_node } else { None },
            reader: SubjectReader::default(),
            memo: Memo::default(),
            limited: Limited::default(),
            longest_labels: 0,
        }
    }

    /// Looks in `later` for the pods that the snapshot lacks.
    pub fn with_later(self, later: Option<&'s LaterSnapshots>) -> Self {
        Self { later, ..self }
    }

    /// Prepares for the samples in the next bytes of the body. It changes no result, and saves time where the
    /// body lists many pods in no order.
    pub fn look_ahead(&mut self, chunk: &[u8]) {
        if let Some(pod_label) = self.join.pod.first() {
            self.memo.look_ahead(chunk, pod_label);
        }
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
        self.memo.current()
    }

    /// What the policy's limits have cost so far.
    pub fn limited(&self) -> Limited {
        self.limited
    }

    /// About how many bytes the joins so far take.
    pub fn memory(&self) -> usize {
        self.memo.memory()
    }

    /// The most bytes of labels that any join so far has given.
    pub fn longest_labels(&self) -> usize {
        self.longest_labels
    }

    /// Frees the joins so far. That costs time only, since they are made again as they are needed.
    pub fn forget(&mut self) {
        self.memo.keep_only_current();
    }

    /// Makes the subject's entry in the memo the current one.
    #[inline]
    fn seek(&mut self, subject: &Subject<'_>) {
        // Few of a pod's series name its node. They can share the entry of the others.
        let without_node = Subject { node: "", ..*subject };
        if !self.memo.select(&without_node) {
            self.look_up(&without_node);
        }
        let names_another_node = !subject.node.is_empty() && self.current().node_name() != subject.node;
        if names_another_node && !self.memo.select(subject) {
            self.look_up(subject);
        }
    }

    /// Finds a subject's objects in the snapshot, and adds them to the memo with their labels.
    fn look_up(&mut self, subject: &Subject<'_>) {
        let host = || self.snapshot.node(&unescape(subject.host)).map(|node| &*node.name);
        let exporter_node = self.exporter_node.or_else(host);
        let (snapshot, search) = self.find_pod(subject, exporter_node);
        let pod = search.ok();
        let node_name = match subject.node {
            "" => exporter_node.or(pod.map(|pod| &*pod.node)).unwrap_or("").into(),
            named => unescape(named),
        };
        let namespace_name = match pod {
            Some(pod) => pod.namespace.as_str().into(),
            None => unescape(subject.namespace),
        };
        let found = Found {
            pod,
            node: snapshot.node(&node_name),
            namespace: snapshot.namespace(&namespace_name),
            outcome: search.err().unwrap_or(Outcome::Joined),
        };

        let objects = found.objects(&node_name, &namespace_name);
        let labels = self.policy.grafts(snapshot, &objects);
        for label in &labels {
            if label.is_surplus {
                self.limited.labels_left_out += 1;
            } else if label.cut_from.is_some() {
                self.limited.values_cut += 1;
            }
        }
        self.memo.make_room(self.snapshot.live_len(), self.longest_labels);
        self.memo.insert(subject, found, &objects, &labels);
        self.longest_labels = self.longest_labels.max(self.current().added().text.len());
    }

    /// Finds a subject's pod, and says in which snapshot. Where the scrape's own has none, or only a deleted
    /// one of that name, the exporter may mean a pod that has started since.
    fn find_pod(
        &self,
        subject: &Subject<'_>,
        exporter_node: Option<&str>,
    ) -> (&'s Snapshot, Result<&'s Pod, Outcome>) {
        let first = subject.find_pod(self.snapshot, exporter_node);
        let may_be_new = match first {
            Ok(pod) => subject.uid.is_empty() && self.snapshot.is_deleted(pod),
            Err(outcome) => outcome != Outcome::NoPod,
        };
        if may_be_new && let Some(later) = self.later {
            for snapshot in later.iter() {
                if let Ok(pod) = subject.find_pod(snapshot, exporter_node)
                    && first.ok().is_none_or(|deleted| deleted.uid != pod.uid)
                {
                    return (snapshot, Ok(pod));
                }
            }
        }
        (self.snapshot, first)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{ExporterKind, List, Liveness};

    /// Each pod's one value is cut, which is counted each time that its labels are rendered.
    #[test]
    fn a_pod_is_joined_once_however_long_its_labels_and_in_any_order() {
        let mut policy = Policy { max_value_bytes: 8000, ..Policy::default() };
        policy.allow.add(List::PodLabels, ["note"]);
        let names = Vec::from_iter((0..500).map(|number| format!("pod-{number}")));
        let pod = |name: &String| {
            let mut pod =
                Pod { namespace: "n".into(), name: name.into(), uid: name.into(), ..Pod::default() };
            pod.metadata.labels = [("note", name.repeat(2000))].into_iter().collect();
            (Arc::new(pod), Liveness::Live(0))
        };
        let snapshot = Snapshot::new(names.iter().map(pod), [], []);
        let join = Join::of(ExporterKind::GENERIC);
        let mut joiner = Joiner::new(&snapshot, &policy, &join, None);

        for stride in [1, 1, 7, 1, 499] {
            for name in (0..500).map(|turn| &names[turn * stride % 500]) {
                let joined = joiner.join(&Subject { namespace: "n", pod: name, ..Subject::default() });
                assert!(joined.added().text.starts_with(&format!(",pod_label_note=\"{name}{name}")));
            }
        }
        assert_eq!(joiner.limited().values_cut, 500);
    }
}
