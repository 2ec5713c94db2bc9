//! Decides what becomes of each label where the exporter's meet the proxy's, so that no name comes twice.

use foldhash::HashSet;
use labelgraft_exposition::{Places, Sample};

use crate::series::{Action, Edits};
use crate::{Added, Join, Policy, Series};

/// Puts the added labels onto the samples of one target.
///
/// What depends on label names alone is worked out once for a run of samples of one shape, so the first
/// sample of each run must be shown to it.
pub struct Splicer<'s> {
    policy: &'s Policy,
    join: &'s Join,
    drop_labels: &'s [String],
    /// The places of the exporter's labels whose names the proxy may add.
    contested: Vec<usize>,
    /// The labels that an enriched series of this exporter always has.
    owner_labels: Vec<OwnerLabel>,
    drops_any: bool,
    edits: Edits,
}

/// `namespace`, `pod` or `container`, and where a sample of the current shape has its value.
struct OwnerLabel {
    name: &'static str,
    /// The place of the sample's own label of this name.
    own: Option<usize>,
    older_names: Places,
}

impl<'s> Splicer<'s> {
    /// A splicer that also removes the exporter's labels named in `drop_labels`.
    pub fn new(policy: &'s Policy, join: &'s Join, drop_labels: &'s [String]) -> Self {
        Self {
            policy,
            join,
            drop_labels,
            contested: Vec::new(),
            owner_labels: Vec::new(),
            drops_any: false,
            edits: Edits::default(),
        }
    }

    /// The sample with its added labels. Without `enrich` only the constant labels are added, and `added` only
    /// serves to tell whether a label of the exporter's may keep its name.
    #[inline]
    pub fn splice<'a>(&'a mut self, sample: Sample<'a>, added: Added<'a>, enrich: bool) -> Series<'a> {
        if !sample.repeats_shape() {
            self.plan(sample);
        }
        let served = if enrich { added } else { self.policy.constants.added() };
        if !self.contested.is_empty() || !self.owner_labels.is_empty() {
            self.edits.rewrites = self.drops_any;
            self.settle_clashes(sample, added, served);
            self.edits.filled.clear();
            if enrich {
                self.fill_owner_labels(sample);
            }
        }
        Series { sample, added: served, edits: &self.edits }
    }

    /// Decides between each contested label of the exporter's and the added one of that name. `served` is
    /// the part of `added` that the series gets.
    fn settle_clashes(&mut self, sample: Sample<'_>, added: Added<'_>, served: Added<'_>) {
        let edits = &mut self.edits;
        edits.hidden.clear();
        for &place in &self.contested {
            let own = sample.label(place);
            let rival = served.find(own.name);
            let is_proxys = || rival.or_else(|| added.find(own.name)).is_some_and(|(_, label)| label == own);
            let action = if own.value.is_empty() {
                if rival.is_some() { Action::Remove } else { Action::Keep }
            } else if self.join.kind.copies_pod_labels && !is_proxys() {
                Action::Rename
            } else {
                if let Some((index, _)) = rival {
                    edits.hidden.push(index);
                }
                Action::Keep
            };
            edits.set(place, action);
        }
        edits.hidden.sort_unstable();
    }

    /// Adds each owner label that the sample lacks, or that is empty while an older name has a value.
    fn fill_owner_labels(&mut self, sample: Sample<'_>) {
        for label in &self.owner_labels {
            let from = label.older_names.first_with_value(sample).map(|(place, _)| place);
            let is_filled = label.own.is_none_or(|own| sample.label_value(own).is_empty() && from.is_some());
            if let Some(own) = label.own {
                self.edits.set(own, if is_filled { Action::Remove } else { Action::Keep });
            }
            if is_filled {
                self.edits.filled.push((label.name, from));
            }
        }
    }

    /// Works out what holds for every sample of this one's shape.
    fn plan(&mut self, sample: Sample<'_>) {
        self.edits.actions.clear();
        self.contested.clear();
        // By index, so that no label's value is cut out: some bodies come here on every line.
        for place in 0..sample.labels().len() {
            let name = sample.label(place).name;
            let action = if self.drops(name) { Action::Remove } else { Action::Keep };
            self.edits.actions.push(action);
            if action == Action::Keep && self.policy.may_add(name) {
                self.contested.push(place);
            }
        }
        self.drops_any = self.edits.actions.contains(&Action::Remove);
        self.edits.rewrites = self.drops_any;
        self.edits.hidden.clear();

        if let Some(container_labels) = self.join.kind.fills_owner_labels {
            let labels = [
                self.owner_label(sample, "namespace", &self.join.namespace),
                self.owner_label(sample, "pod", &self.join.pod),
                self.owner_label(sample, "container", container_labels),
            ];
            self.owner_labels.clear();
            self.owner_labels.extend(labels);
        }
        self.edits.new_names.clear();
        if self.join.kind.copies_pod_labels && !self.contested.is_empty() {
            self.choose_new_names(sample);
        }
    }

    fn drops(&self, name: &str) -> bool {
        self.drop_labels.iter().any(|dropped| dropped == name)
    }

    fn owner_label(&self, sample: Sample<'_>, name: &'static str, older: &[impl AsRef<str>]) -> OwnerLabel {
        if self.drops(name) {
            return OwnerLabel { name, own: None, older_names: Places::default() };
        }
        OwnerLabel { name, own: sample.place_of(name), older_names: Places::find(sample, older) }
    }

    /// Finds each contested label a free name that starts with `exported_`, as Prometheus would.
    fn choose_new_names(&mut self, sample: Sample<'_>) {
        let mut taken: HashSet<String> = sample.labels().map(|label| label.name.to_owned()).collect();
        for &place in &self.contested {
            let mut name = format!("exported_{}", sample.label(place).name);
            while self.policy.may_add(&name) || !taken.insert(name.clone()) {
                name.insert_str(0, "exported_");
            }
            self.edits.new_names.insert(place, name);
        }
    }
}
