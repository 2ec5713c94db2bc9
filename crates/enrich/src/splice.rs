//! Decides what becomes of each label where the exporter's meet the proxy's, so that no name comes twice.

use foldhash::HashSet;
use labelgraft_exposition::{Places, Sample};

use crate::series::{Edits, Fate};
use crate::{Added, Join, Kind, Policy, Series};

/// Splices the samples of one target. What depends on label names alone is worked out once for a run
/// of samples of one shape, whose first must be shown to it.
pub struct Splicer<'s> {
    policy: &'s Policy,
    join: &'s Join,
    drop_labels: &'s [String],
    /// The places of the exporter's labels whose names the proxy may add.
    contested: Vec<usize>,
    /// dcgm only: the labels that an enriched series always has.
    standard: Vec<Standard>,
    drops_any: bool,
    edits: Edits,
}

struct Standard {
    name: &'static str,
    own: Option<usize>,
    older_names: Places,
}

impl<'s> Splicer<'s> {
    pub fn new(policy: &'s Policy, join: &'s Join, drop_labels: &'s [String]) -> Self {
        let (contested, standard, drops_any, edits) = Default::default();
        Self { policy, join, drop_labels, contested, standard, drops_any, edits }
    }

    /// Without `enrich`, `added` only serves to tell whether a label of dcgm-exporter's may keep its name.
    #[inline]
    pub fn splice<'a>(&'a mut self, sample: Sample<'a>, added: Added<'a>, enrich: bool) -> Series<'a> {
        if !sample.repeats_shape() {
            self.plan(sample);
        }
        if !self.contested.is_empty() || !self.standard.is_empty() {
            self.edit(sample, added, enrich);
        }
        Series { sample, added: if enrich { added } else { Added::default() }, edits: &self.edits }
    }

    /// Works out the edits that depend on values.
    fn edit(&mut self, sample: Sample<'_>, added: Added<'_>, enrich: bool) {
        let edits = &mut self.edits;
        edits.hidden.clear();
        edits.rewrites = self.drops_any;
        for &place in &self.contested {
            let own = sample.label(place);
            let rival = added.find(own.name);
            let fate = match rival {
                Some(_) if own.value.is_empty() && enrich => Fate::Removed,
                _ if own.value.is_empty() => Fate::Kept,
                // dcgm-exporter can copy in a pod's labels under any name, so a tenant could pose as another team.
                _ if self.join.kind == Kind::Dcgm && rival.is_none_or(|(_, label)| label != own) => {
                    Fate::Exported
                }
                _ => {
                    edits.hidden.extend(rival.filter(|_| enrich).map(|(index, _)| index));
                    Fate::Kept
                }
            };
            edits.set(place, fate);
        }
        edits.hidden.sort_unstable();

        edits.filled.clear();
        for standard in self.standard.iter().filter(|_| enrich) {
            let from = standard.older_names.first_with_value(sample).map(|(place, _)| place);
            let is_filled =
                standard.own.is_none_or(|own| sample.label_value(own).is_empty() && from.is_some());
            if let Some(own) = standard.own {
                edits.set(own, if is_filled { Fate::Removed } else { Fate::Kept });
            }
            edits.filled.extend(is_filled.then_some((standard.name, from)));
        }
    }

    fn plan(&mut self, sample: Sample<'_>) {
        let is_dropped = |name: &str| self.drop_labels.iter().any(|dropped| dropped == name);
        self.edits.fates.clear();
        self.contested.clear();
        for (place, label) in sample.labels().enumerate() {
            let fate = if is_dropped(label.name) { Fate::Removed } else { Fate::Kept };
            self.edits.fates.push(fate);
            if fate == Fate::Kept && self.policy.claims(label.name) {
                self.contested.push(place);
            }
        }
        self.drops_any = self.edits.fates.contains(&Fate::Removed);
        self.edits.rewrites = self.drops_any;
        self.edits.hidden.clear();
        if self.join.kind != Kind::Dcgm {
            return;
        }

        let standard = |name, older_names| match is_dropped(name) {
            true => Standard { name, own: None, older_names: Places::default() },
            false => Standard { name, own: sample.place_of(name), older_names },
        };
        self.standard.clear();
        self.standard.extend([
            standard("namespace", Places::find(sample, &self.join.namespace)),
            standard("pod", Places::find(sample, &self.join.pod)),
            standard("container", Places::find(sample, &["container_name"])),
        ]);

        self.edits.exported_names.clear();
        if !self.contested.is_empty() {
            let mut taken: HashSet<String> = sample.labels().map(|label| label.name.to_owned()).collect();
            for &place in &self.contested {
                let mut name = format!("exported_{}", sample.label(place).name);
                while self.policy.claims(&name) || !taken.insert(name.clone()) {
                    name.insert_str(0, "exported_");
                }
                self.edits.exported_names.insert(place, name);
            }
        }
    }
}
