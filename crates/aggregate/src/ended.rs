//! What a target leaves behind for the end of its scrape.

use foldhash::HashSet;
use labelgraft_enrich::{Joiner, Splicer};
use labelgraft_exposition::BadLine;
use labelgraft_ledger::Statement;

use crate::budget::Claim;
use crate::families::Families;
use crate::rollup::Inputs;
use crate::{Recipe, Rollup, Tally};

/// The result of a [`Pass`](crate::Pass) that has read its whole body.
pub struct Ended<'s> {
    pub(crate) recipe: &'s Recipe,
    pub(crate) has_samples: bool,
    /// The series that wait to be merged. A pass that streams leaves none.
    pub(crate) families: Families,
    pub(crate) rollups: Vec<(&'s Rollup, Inputs)>,
    /// The served families whose names a rollup of a histogram could need.
    pub(crate) lookalikes: HashSet<String>,
    pub(crate) ledger: Option<SettledLedger<'s>>,
    pub(crate) tally: Tally,
    pub(crate) bad_lines: Vec<BadLine>,
    /// All of the above counts against the scrape's memory until it is dropped.
    pub(crate) _claim: Claim<'s>,
}

/// A target's ledger, with what gives its series their labels.
pub(crate) struct SettledLedger<'s> {
    pub statement: Statement,
    pub joiner: Joiner<'s>,
    pub splicer: Splicer<'s>,
}

impl Ended<'_> {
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
}

impl<'s> Fetched<'s> {
    /// A target that gave its whole body. `name` is its `target` label in `labelgraft_upstream_up`.
    pub fn answered(name: &'s str, ended: Ended<'s>) -> Self {
        Self { recipe: ended.recipe, name, ended: Some(ended) }
    }

    /// A target of `recipe`'s upstream that failed. None of its series are served.
    pub fn failed(name: &'s str, recipe: &'s Recipe) -> Self {
        Self { recipe, name, ended: None }
    }
}
