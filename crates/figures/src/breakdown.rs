//! The answer to a selection.

use crate::tally::Tally;
use crate::{Caveat, Figures, Group, Labels, Selection, State};

/// The GPUs that have the same labels and the same state.
#[derive(Clone, Debug)]
pub struct Row {
    /// The labels that it is grouped by.
    pub labels: Labels,
    /// The state of its GPUs.
    pub state: State,
    /// What was measured of them.
    pub figures: Figures,
}

/// The fleet, or the part of it that passed the filters, divided by labels and state.
#[derive(Clone, Debug)]
pub struct Breakdown {
    /// The names of the labels that it is grouped by.
    pub by: Vec<String>,
    /// Its rows, by state and then with the most GPUs first.
    pub rows: Vec<Row>,
    /// What the rows leave out.
    pub caveats: Vec<Caveat>,
}

impl Breakdown {
    /// The rows that are a part of the fleet, which the unseen ones are not.
    pub fn fleet(&self) -> Group<'_> {
        self.rows.iter().filter(|row| row.state != State::Unseen).collect()
    }

    /// Filters and sums its rows anew. They must have the selection's labels.
    pub fn selected(self, selection: &Selection) -> Self {
        let mut tally = Tally::new(selection);
        let is_of_source = |it: &Caveat| {
            matches!(it, Caveat::NoLedger | Caveat::UpstreamDown(_) | Caveat::LabelsNotHonoured)
        };
        self.caveats.into_iter().filter(is_of_source).for_each(|caveat| tally.warn(caveat));
        self.rows.iter().for_each(|row| tally.add_row(&row.labels, row.state, &row.figures));
        tally.finish()
    }

    /// Keeps the rows that have idle GPUs, and puts those with the most first.
    pub fn keep_idle(&mut self) {
        let idle = |row: &Row| row.figures.idle_gpus().unwrap_or(0.0);
        self.rows.retain(|row| idle(row) > 0.0);
        self.rows.sort_by(|a, b| idle(b).total_cmp(&idle(a)));
    }
}
