//! A sample with its added labels, and how it is written.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use labelgraft_exposition::{Label, Sample};

use crate::Added;

/// What becomes of one of the exporter's labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Keep,
    Remove,
    /// It is served under its entry in [`Edits::new_names`].
    Rename,
}

/// How a series differs from its sample with the added labels put after it.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    /// The action for each of the exporter's labels, in their order.
    pub actions: Vec<Action>,
    /// Whether any action is not [`Action::Keep`].
    pub rewrites: bool,
    /// The name that a label gets if it is renamed, by its place.
    pub new_names: HashMap<usize, String>,
    /// The owner labels that the sample lacks, each with the place of any older label to copy.
    pub filled: Vec<(&'static str, Option<usize>)>,
    /// The added labels that yield to the exporter's, in order.
    pub hidden: Vec<usize>,
}

impl Edits {
    #[inline]
    pub(crate) fn set(&mut self, place: usize, action: Action) {
        self.actions[place] = action;
        self.rewrites |= action != Action::Keep;
    }
}

/// A sample with its added labels. It is a view over both, and is never turned into a map.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// The sample as the exporter gave it.
    pub sample: Sample<'a>,
    pub(crate) added: Added<'a>,
    pub(crate) edits: &'a Edits,
}

impl<'a> Series<'a> {
    /// The exporter's labels, then the proxy's.
    pub fn labels(&self) -> impl Iterator<Item = Label<'a>> {
        self.own_labels().chain(self.filled_labels()).chain(self.added_labels())
    }

    /// The labels that came from the series' objects.
    pub fn added_labels(&self) -> impl Iterator<Item = Label<'a>> {
        let shown = self.added.labels().enumerate().filter(|(index, _)| !self.edits.hidden.contains(index));
        shown.map(|(_, label)| label)
    }

    #[inline]
    fn filled_labels(&self) -> impl Iterator<Item = Label<'a>> {
        let value = |from: Option<usize>| from.map_or("", |place| self.sample.label_value(place));
        self.edits.filled.iter().map(move |&(name, from)| Label { name, value: value(from) })
    }

    fn own_labels(&self) -> impl Iterator<Item = Label<'a>> + use<'a> {
        let edits = self.edits;
        self.sample.labels().enumerate().filter_map(|(place, label)| match edits.actions[place] {
            Action::Keep => Some(label),
            Action::Remove => None,
            Action::Rename => Some(Label { name: &edits.new_names[&place], ..label }),
        })
    }

    /// The escaped value of the label `name`; empty where there is none.
    pub fn get(&self, name: &str) -> &'a str {
        if self.edits.rewrites || !self.edits.filled.is_empty() {
            return self.labels().find(|label| label.name == name).map_or("", |label| label.value);
        }
        // An added label is hidden only by one of the exporter's, which is found first.
        match self.sample.place_of(name) {
            Some(place) => self.sample.label_value(place),
            None => self.added.find(name).map_or("", |(_, label)| label.value),
        }
    }

    /// A hash of `name` and the labels, which within one process is equal for series that Prometheus
    /// stores as one: the order of labels and empty ones make no difference.
    pub fn identity(&self, name: &str) -> u64 {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        let hasher = &*HASHER;
        self.labels()
            .filter(|label| !label.value.is_empty())
            .map(|label| hasher.hash_one((label.name, label.value)))
            .fold(hasher.hash_one(name), u64::wrapping_add)
    }

    /// Appends the line, with `prefix` before the metric's name.
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>, prefix: &str) {
        if !prefix.is_empty() {
            out.extend_from_slice(prefix.as_bytes());
        }
        // Each label is written after a comma. The first comma then becomes the brace.
        let brace = out.len() + self.sample.name().len();
        let write_label = |out: &mut Vec<u8>, label: Label<'_>| {
            out.push(b',');
            label.write(out);
        };
        if self.edits.rewrites {
            out.extend_from_slice(self.sample.name().as_bytes());
            self.own_labels().for_each(|label| write_label(out, label));
        } else {
            out.extend_from_slice(self.sample.head().as_bytes());
        }
        self.filled_labels().for_each(|label| write_label(out, label));

        let added = self.added.text.as_bytes();
        let mut from = 0;
        for hidden in self.edits.hidden.iter().map(|&index| self.added.range(index)) {
            out.extend_from_slice(&added[from..hidden.start]);
            from = hidden.end;
        }
        out.extend_from_slice(&added[from..]);

        if let Some(first) = out.get_mut(brace) {
            *first = b'{';
            out.push(b'}');
        }
        out.extend_from_slice(self.sample.tail().as_bytes());
        out.push(b'\n');
    }
}
