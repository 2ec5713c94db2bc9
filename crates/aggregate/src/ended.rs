//! What a target leaves behind for the end of its scrape.

use foldhash::HashSet;
use labelgraft_enrich::{Joiner, Splicer};
use labelgraft_exposition::BadLine;
use labelgraft_ledger::Statement;

use crate::families::Families;
use crate::rollup::RollupInputs;
use crate::{Allotment, OverBudget, Recipe, Rollup, Tally};

/// What a series of the ledger takes before it gets the labels of its objects: its text, and a part of its card.
const BYTES_PER_ENTRY: usize = 400;

/// The result of a [`Pass`](crate::Pass) that has read its whole body.
pub struct Ended<'s> {
    pub(crate) recipe: &'s Recipe,
    pub(crate) has_samples: bool,
    /// The series that wait to be merged. A pass that streams leaves none.
    pub(crate) families: Families,
    pub(crate) rollups: Vec<(&'s Rollup, RollupInputs)>,
    /// The served families whose names a rollup of a histogram could need.
    pub(crate) lookalikes: HashSet<String>,
    pub(crate) ledger: Option<SettledLedger<'s>>,
    pub(crate) tally: Tally,
    pub(crate) bad_lines: Vec<BadLine>,
    pub(crate) allotment: Allotment,
}

/// A target's ledger, with what gives its series their labels.
pub(crate) struct SettledLedger<'s> {
    pub statement: Statement,
    pub joiner: Joiner<'s>,
    pub splicer: Splicer<'s>,
}

impl Ended<'_> {
    /// Counts against the scrape's account what it holds, what its ledger and its rollups will take as text,
    /// and `buffers` bytes of the caller's.
    pub fn count_memory(&mut self, buffers: usize) -> Result<(), OverBudget> {
        let rollup_text: usize = self.rollups.iter().map(|(_, inputs)| 2 * inputs.group_bytes).sum();
        let ledger = self.ledger.as_ref().map_or(0, |SettledLedger { statement, joiner, .. }| {
            joiner.memory() + statement.max_entries() * (BYTES_PER_ENTRY + joiner.longest_labels())
        });
        self.allotment
            .resize(size_of::<Self>() + self.allotment.series_bytes() + rollup_text + ledger + buffers)
    }

    /// The lines that were found unreadable only at the end of the body.
    pub fn bad_lines(&self) -> &[BadLine] {
        &self.bad_lines
    }
}

/// One target of a scrape, and what came of asking it.
pub struct Fetched<'s> {
    pub(crate) recipe: &'s Recipe,
    /// Its `target` label in `labelgraft_upstream_up`.
    pub(crate) name: &'s str,
    /// `None` where the target failed.
    pub(crate) ended: Option<Ended<'s>>,
    /// Whether it had a fair chance to answer.
    pub(crate) is_health_known: bool,
}

impl<'s> Fetched<'s> {
    /// A target that gave its whole body. `name` is its `target` label in `labelgraft_upstream_up`.
    pub fn answered(name: &'s str, ended: Ended<'s>) -> Self {
        Self { recipe: ended.recipe, name, ended: Some(ended), is_health_known: true }
    }

    /// A target of `recipe`'s upstream that failed. None of its series are served.
    pub fn failed(name: &'s str, recipe: &'s Recipe) -> Self {
        Self { recipe, name, ended: None, is_health_known: true }
    }

    /// A target that the proxy had no time for. It is left out as one that failed is, but is not said to be down.
    pub fn skipped(name: &'s str, recipe: &'s Recipe) -> Self {
        Self { recipe, name, ended: None, is_health_known: false }
    }
}
