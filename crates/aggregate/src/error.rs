//! Why a pass or a scrape cannot go on.

use labelgraft_exposition::BodyError;

use crate::OverBudget;

/// A failure of the pipeline.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The body cannot be read as metrics.
    #[error(transparent)]
    Body(#[from] BodyError),
    /// The ledger's memory for one target is used up.
    #[error("the body names too many GPUs and pods for the ledger")]
    LedgerTooLarge,
    /// The passes together keep more than this many bytes.
    #[error("the scrape would hold more than limits.merge_bytes ({0} bytes)")]
    MergeBytes(usize),
    /// The budget has no room for the series about jobs.
    #[error(transparent)]
    Memory(#[from] OverBudget),
    /// A rollup has too many groups.
    #[error("rollup {rollup} has more groups than limits.rollup_groups ({limit})")]
    RollupGroups {
        /// The rollup's name.
        rollup: String,
        /// The limit.
        limit: usize,
    },
    /// A part of a rolled-up histogram would take the name of another family.
    #[error("rollup {rollup} would write {name}, which the scrape has already; give it another name")]
    RollupName {
        /// The rollup's name.
        rollup: String,
        /// The name that is taken.
        name: String,
    },
}

impl Error {
    /// Whether the whole scrape fails, and not just the target whose pass met this.
    pub fn fails_scrape(&self) -> bool {
        !matches!(self, Self::Body(_) | Self::LedgerTooLarge)
    }
}
