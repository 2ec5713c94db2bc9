//! What a completed scrape gives.

use labelgraft_ledger::{Card, Statement, Suspect, Unplaced};

use crate::{Allotment, Tally};

/// The result of a scrape: the rest of its body, and what became of each upstream's series.
pub struct Answer {
    /// The part of the body that did not stream out of a pass, in order.
    pub pieces: Vec<Vec<u8>>,
    /// A summary for each of the scrape's recipes, in their order.
    pub summaries: Vec<Summary>,
    /// The pieces count against the budget until the answer is dropped.
    pub(crate) _allotments: Vec<Allotment>,
}

/// What all the targets of one upstream gave.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// What became of the lines.
    pub tally: Tally,
    /// One for each target with a ledger. No card is in two of them.
    pub(crate) statements: Vec<Statement>,
}

impl Summary {
    /// The cards of the ledger, in the order of the targets. Each of a card's portions has the `team` and the
    /// `user` that its served series had, escaped as label values.
    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.statements.iter().flat_map(|statement| &statement.cards)
    }

    /// What containers were granted, and no row shows.
    pub fn unplaced(&self) -> impl Iterator<Item = &Unplaced> {
        self.statements.iter().flat_map(|statement| &statement.unplaced)
    }

    /// The containers that can reach GPUs which they were not given.
    pub fn suspects(&self) -> impl Iterator<Item = &Suspect> {
        self.statements.iter().flat_map(|statement| &statement.suspects)
    }
}
