//! What a completed scrape gives.

use labelgraft_ledger::{Card, Statement, Suspect, Unplaced};

use crate::Tally;

/// The result of a scrape: the rest of its body, and what became of each upstream's series.
#[derive(Debug)]
pub struct Answer {
    pub(crate) pieces: Vec<Vec<u8>>,
    pub(crate) summaries: Vec<Summary>,
}

/// What all the targets of one upstream gave.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub(crate) tally: Tally,
    /// One for each target with a ledger. No card is in two of them.
    pub(crate) statements: Vec<Statement>,
}

impl Answer {
    /// A summary for each of the scrape's recipes, in their order.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// Takes the summaries out, and leaves none.
    pub fn take_summaries(&mut self) -> Vec<Summary> {
        std::mem::take(&mut self.summaries)
    }

    /// The part of the body that did not stream out of a pass, in order.
    pub fn into_pieces(self) -> Vec<Vec<u8>> {
        self.pieces
    }
}

impl Summary {
    /// What became of the lines.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The cards of the ledger, in the order of the targets. Each of a card's portions has the `team` and the
    /// `user` that its served series had, escaped as label values.
    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.statements.iter().flat_map(Statement::cards)
    }

    /// What containers were granted, and no row shows.
    pub fn unplaced(&self) -> impl Iterator<Item = &Unplaced> {
        self.statements.iter().flat_map(Statement::unplaced)
    }

    /// The containers that can reach GPUs which they were not given.
    pub fn suspects(&self) -> impl Iterator<Item = &Suspect> {
        self.statements.iter().flat_map(Statement::suspects)
    }
}
