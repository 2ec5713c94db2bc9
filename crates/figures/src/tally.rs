//! Filters and sums ledger rows, into a breakdown.

use std::collections::{BTreeMap, BTreeSet};

use crate::figures::NEGLIGIBLE;
use crate::{Breakdown, Caveat, Figures, Labels, Row, Selection, State};

/// A breakdown in the making.
pub(crate) struct Tally {
    selection: Selection,
    /// By state, and by the values of the labels that the selection groups by.
    groups: BTreeMap<(State, Vec<String>), Figures>,
    /// The selection's labels that no row has had so far.
    absent_labels: BTreeSet<String>,
    /// The cards, and the GPUs of all their rows, including those that the filters drop.
    cards: f64,
    all_gpus: f64,
    caveats: Vec<Caveat>,
}

impl Tally {
    pub(crate) fn new(selection: &Selection) -> Self {
        Self {
            selection: selection.clone(),
            groups: BTreeMap::new(),
            absent_labels: selection.labels().map(str::to_owned).collect(),
            cards: 0.0,
            all_gpus: 0.0,
            caveats: Vec::new(),
        }
    }

    /// The figures of the group that a row belongs to, unless the filters drop it.
    fn group(&mut self, labels: &Labels, state: State) -> Option<&mut Figures> {
        self.absent_labels.retain(|label| labels.get(label).is_empty());
        if !self.selection.keeps(labels, state) {
            return None;
        }
        let values = self.selection.by().iter().map(|label| labels.get(label).to_owned()).collect();
        Some(self.groups.entry((state, values)).or_default())
    }

    /// Counts cards, or card-hours. The rows must not sum to more.
    pub(crate) fn add_cards(&mut self, cards: f64) {
        self.cards += cards;
    }

    pub(crate) fn add_row(&mut self, labels: &Labels, state: State, figures: &Figures) {
        self.all_gpus += figures.gpus().unwrap_or(0.0);
        let Some(group) = self.group(labels, state) else { return };
        group.add(figures);
        if figures.has_unpriced_hours() {
            self.warn(Caveat::Unpriced(labels.get("modelName").to_owned()));
        }
    }

    /// The figures are in the unit of the grant's `resource`.
    pub(crate) fn add_unseen(&mut self, grant: &Labels, figures: &Figures) {
        let Some(group) = self.group(grant, State::Unseen) else { return };
        let resource = grant.get("resource");
        if labelgraft_ledger::is_in_devices(resource) {
            group.add(figures);
        } else {
            self.warn(Caveat::Uncounted(resource.to_owned()));
        }
    }

    pub(crate) fn warn(&mut self, caveat: Caveat) {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }

    pub(crate) fn finish(self) -> Breakdown {
        let by = self.selection.by();
        let mut rows = Vec::new();
        for ((state, values), figures) in self.groups {
            rows.push(Row { labels: by.iter().zip(values).collect(), state, figures });
        }
        let gpus = |row: &Row| row.figures.gpus().unwrap_or(0.0);
        rows.sort_by(|a, b| a.state.cmp(&b.state).then(gpus(b).total_cmp(&gpus(a))));
        let mut breakdown = Breakdown { by: by.to_vec(), rows, caveats: self.caveats };

        let total = breakdown.fleet().total().clone();
        let caveats = &mut breakdown.caveats;
        caveats.extend(total.part_without_activity().map(Caveat::NoActivity));
        caveats.extend(total.part_without_power().map(Caveat::NoPower));
        if self.all_gpus > 0.0 {
            caveats.extend(self.absent_labels.into_iter().map(Caveat::AbsentLabel));
        }
        if self.all_gpus > self.cards * (1.0 + NEGLIGIBLE) {
            caveats.push(Caveat::Overcounted(self.all_gpus / self.cards));
        }
        breakdown
    }
}
