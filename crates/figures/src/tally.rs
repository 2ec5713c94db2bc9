//! Filters and sums ledger rows, into a breakdown.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::misses::Misses;
use crate::{Breakdown, Caveat, Figures, Labels, Row, Selection, State};

/// A breakdown in the making.
pub(crate) struct Tally {
    selection: Selection,
    /// The states, with the labels that the selection groups by.
    groups: IndexSet<(State, Labels)>,
    /// Each group's row, which gets its labels at the end. There can be too many to keep twice.
    rows: Vec<Row>,
    /// The selection's labels that no row has had so far.
    absent_labels: BTreeSet<String>,
    misses: Misses,
    has_rows: bool,
    caveats: Vec<Caveat>,
}

impl Tally {
    pub(crate) fn new(selection: &Selection) -> Self {
        Self {
            selection: selection.clone(),
            groups: IndexSet::new(),
            rows: Vec::new(),
            absent_labels: selection.labels().map(str::to_owned).collect(),
            misses: Misses::new(selection),
            has_rows: false,
            caveats: Vec::new(),
        }
    }

    /// Whether a row passes the filters. Every row must be shown here, so that a filter that fits none is found.
    pub(crate) fn admits(&mut self, labels: &Labels, state: State) -> bool {
        self.has_rows = true;
        if !labels.get("exported_pod").is_empty() {
            self.warn(Caveat::LabelsNotHonoured);
        }
        self.absent_labels.retain(|label| labels.get(label).is_empty());
        self.misses.note(labels);
        self.selection.keeps(labels, state)
    }

    /// Groups by no label from here on, and tells which of some labels no row has.
    pub(crate) fn forget_groups(&mut self, labels: &[&str]) {
        self.absent_labels.extend(labels.iter().copied().map(str::to_owned));
        self.selection = self.selection.grouped_by(&[]);
    }

    /// Notes that a row has lost labels that its viewer may not see, so that none is known to be absent.
    pub(crate) fn note_hidden_labels(&mut self) {
        self.absent_labels.clear();
    }

    /// Adds a row if it passes the filters.
    pub(crate) fn add_row(&mut self, labels: &Labels, state: State, figures: &Figures) {
        if self.admits(labels, state) {
            self.add_admitted(labels, state, figures);
        }
    }

    /// An unseen row's figures are in the unit of its `resource`.
    pub(crate) fn add_admitted(&mut self, labels: &Labels, state: State, figures: &Figures) {
        let (place, is_new) = self.groups.insert_full((state, labels.only(self.selection.by())));
        if is_new {
            self.rows.push(Row { labels: Labels::default(), state, figures: Figures::default() });
        }
        if state == State::Unseen && !labelgraft_ledger::is_in_devices(labels.get("resource")) {
            return self.warn(Caveat::Uncounted(labels.get("resource").to_owned()));
        }
        self.rows[place].figures.add(figures);
        if figures.has_unpriced_hours() {
            self.warn(Caveat::Unpriced(labels.get("modelName").to_owned()));
        }
    }

    pub(crate) fn warn(&mut self, caveat: Caveat) {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }

    pub(crate) fn finish(self) -> Breakdown {
        let by = self.selection.by();
        let mut rows = self.rows;
        rows.iter_mut().zip(self.groups).for_each(|(row, (_, labels))| row.labels = labels);
        // In millionths, so that the noise of a sum decides no order.
        let gpus = |row: &Row| (row.figures.gpus().unwrap_or(0.0) * 1e6).round() as i64;
        rows.sort_unstable_by(|a, b| {
            let [names_of_a, names_of_b] = [a, b].map(|row| by.iter().map(|label| row.labels.get(label)));
            (a.state, gpus(b)).cmp(&(b.state, gpus(a))).then_with(|| names_of_a.cmp(names_of_b))
        });
        let mut breakdown = Breakdown { by: by.to_vec(), rows, caveats: self.caveats };

        let total = breakdown.fleet().total();
        let caveats = &mut breakdown.caveats;
        caveats.extend(total.part_without_activity().map(Caveat::NoActivity));
        caveats.extend(total.part_without_power().map(Caveat::NoPower));
        if self.has_rows {
            caveats.extend(self.absent_labels.into_iter().map(Caveat::AbsentLabel));
        }
        caveats.extend(self.misses.finish().map(|(filter, nearest)| Caveat::NoFit { filter, nearest }));
        breakdown
    }
}
