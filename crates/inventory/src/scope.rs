//! What an inventory is asked to keep.

use std::time::Duration;

use labelgraft_enrich::Reads;

/// What is kept, and for how long.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Where this is set, only that node and what is on it are kept.
    pub node: Option<String>,
    /// The kinds, labels and annotations that are needed.
    pub reads: Reads,
    /// How long an object is kept after its deletion, since exporters lag.
    pub deleted_grace: Duration,
}
