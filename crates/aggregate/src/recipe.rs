//! What is to be done with an upstream's series.

use labelgraft_enrich::{Join, Kind, Patterns, Policy, Reads};

use crate::ledger::{self, Ledger};
use crate::scrape::UP;
use crate::{Filter, Rollup};

#[derive(Clone, Debug)]
pub struct Recipe {
    /// The upstream's name.
    pub name: String,
    pub join: Join,
    pub policy: Policy,
    pub prefix: String,
    pub keep: Patterns,
    pub enrich: Patterns,
    pub drop_labels: Vec<String>,
    pub rollups: Vec<Rollup>,
    pub ledger: Option<Ledger>,
}

impl Recipe {
    /// A recipe that serves every family, and has no rule, rollup or ledger.
    pub fn new(name: &str, kind: Kind) -> Self {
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
        name == UP || ledger::FAMILIES.contains(&name)
    }

    pub fn add_reads(&self, reads: &mut Reads) {
        reads.add_policy(&self.policy);
        for filter in self.rollups.iter().flat_map(|rollup| &rollup.filters) {
            if let Filter::Source(condition) = filter {
                reads.add_source(&condition.source);
            }
        }
        if self.ledger.is_some() {
            Ledger::add_reads(reads);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub line_bytes: usize,
    pub merge_bytes: usize,
    pub rollup_groups: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { line_bytes: 1 << 20, merge_bytes: 1 << 30, rollup_groups: 100_000 }
    }
}
