//! What is to be done with an upstream's series.

use labelgraft_enrich::{ExporterKind, Join, Patterns, Policy, Reads};
use labelgraft_ledger::Ledger;

use crate::scrape::UP;
use crate::{Rollup, RollupFilter};

/// All that is done with one upstream's series.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The upstream's name.
    pub name: String,
    /// The labels that name a series' objects.
    pub join: Join,
    /// The labels that the objects give.
    pub policy: Policy,
    /// What is put before the name of each of the exporter's families.
    pub prefix: String,
    /// The families that are served.
    pub keep: Patterns,
    /// The families that get labels.
    pub enrich: Patterns,
    /// The labels that are taken off the served series.
    pub drop_labels: Vec<String>,
    /// The families that are computed from others.
    pub rollups: Vec<Rollup>,
    /// The settings of the GPU ledger, if there is to be one.
    pub ledger: Option<Ledger>,
}

impl Recipe {
    /// A recipe that serves every family, and has no rule, rollup or ledger.
    pub fn new(name: &str, kind: &'static ExporterKind) -> Self {
        Self {
            name: name.to_owned(),
            join: Join::of(kind),
            policy: Policy::default(),
            prefix: String::new(),
            keep: Patterns::everything(),
            enrich: Patterns::everything(),
            drop_labels: Vec::new(),
            rollups: Vec::new(),
            ledger: None,
        }
    }

    /// Whether the proxy may compute a family of this name without being told to.
    pub fn is_built_in_family(name: &str) -> bool {
        name == UP
            || labelgraft_ledger::families().chain(labelgraft_jobs::families()).any(|family| family == name)
    }

    /// Whether the series about jobs go with this upstream's, where the snapshot has jobs.
    pub fn serves_jobs(&self) -> bool {
        self.join.kind.reports_whole_cluster
    }

    /// Whether a namespace can be past its allowance in one of the rollups.
    pub(crate) fn may_fold(&self) -> bool {
        self.rollups.iter().any(Rollup::groups_by_namespace)
    }

    /// Adds all that the recipe reads of the cluster.
    pub fn add_reads(&self, reads: &mut Reads) {
        reads.add_policy(&self.policy);
        for filter in self.rollups.iter().flat_map(|rollup| &rollup.filters) {
            if let RollupFilter::Source(condition) = filter {
                reads.add_condition(condition);
            }
        }
        if self.ledger.is_some() {
            Ledger::add_reads(reads);
        }
    }
}

/// The bounds on the memory of one scrape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest line that is read.
    pub line_bytes: usize,
    /// The most that all passes together may keep of series, for the merge, the rollups and `drop_labels`.
    pub merge_bytes: usize,
    /// The most groups that one rollup may have.
    pub rollup_groups: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { line_bytes: 1 << 20, merge_bytes: 1 << 30, rollup_groups: 100_000 }
    }
}
