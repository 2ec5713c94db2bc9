//! Why a pass or a scrape cannot go on.

use labelgraft_exposition::BodyError;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Body(#[from] BodyError),
    #[error("the body names too many GPUs and pods for the ledger")]
    LedgerTooLarge,
    #[error("the scrape would hold more than limits.merge_bytes ({0} bytes)")]
    MergeBytes(usize),
    #[error("rollup {rollup} has more groups than limits.rollup_groups ({limit})")]
    RollupGroups { rollup: String, limit: usize },
    #[error("rollup {rollup} would write {name}, which the scrape has already; give it another name")]
    RollupName { rollup: String, name: String },
}

impl Error {
    /// Whether the whole scrape fails, and not just the target whose pass met this.
    pub fn fails_scrape(&self) -> bool {
        matches!(self, Self::MergeBytes(_) | Self::RollupGroups { .. } | Self::RollupName { .. })
    }
}
