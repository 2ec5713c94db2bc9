//! One scrape, and what its passes share.

use std::sync::Arc;

use labelgraft_enrich::{LaterSnapshots, LeftOut, Series, Snapshot};
use labelgraft_exposition::{Family, Format, MetricType};

use crate::{Account, Answer, Error, Fetched, Limits, Pass, Recipe, finish};

pub(crate) const UP: &str = "labelgraft_upstream_up";

/// How a scrape's series leave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One target, whose series leave its pass as they come.
    Stream,
    /// Any number of targets, each of which gives all of its series or none.
    Merge,
}

type Inspect<'s> = dyn Fn(&Series<'_>) + Sync + 's;

/// One scrape of one or more upstreams, against one snapshot of the cluster.
pub struct Scrape<'s> {
    pub(crate) snapshot: &'s Snapshot,
    pub(crate) later: Option<&'s LaterSnapshots>,
    pub(crate) mode: Mode,
    pub(crate) limits: Limits,
    pub(crate) account: Arc<Account>,
    pub(crate) has_rollups: bool,
    inspect: Option<&'s Inspect<'s>>,
    pub(crate) recipes: Vec<&'s Recipe>,
    /// The names of the families that the proxy computes in this scrape.
    pub(crate) computed_names: Vec<&'s str>,
}

impl<'s> Scrape<'s> {
    /// A scrape of the upstreams that have these recipes.
    pub fn new(
        snapshot: &'s Snapshot,
        recipes: impl IntoIterator<Item = &'s Recipe>,
        mode: Mode,
        limits: Limits,
    ) -> Self {
        let recipes: Vec<_> = recipes.into_iter().collect();
        let mut computed_names = Vec::new();
        if mode == Mode::Merge {
            computed_names.push(UP);
        }
        for recipe in &recipes {
            computed_names.extend(recipe.rollups.iter().map(|rollup| rollup.name.as_str()));
            if recipe.serves_jobs() && labelgraft_jobs::has_records(snapshot) {
                labelgraft_jobs::families().for_each(|name| computed_names.push(name));
            }
            if recipe.ledger.is_some() {
                labelgraft_ledger::families().for_each(|name| computed_names.push(name));
            }
            if recipe.ledger.is_some() || recipe.may_fold() {
                computed_names.push(LeftOut::METRIC);
            }
        }
        Self {
            snapshot,
            later: None,
            mode,
            limits,
            account: Account::unlimited(),
            has_rollups: true,
            inspect: None,
            recipes,
            computed_names,
        }
    }

    /// Counts its memory against a budget that it shares with other scrapes.
    pub fn with_account(self, account: Arc<Account>) -> Self {
        Self { account, ..self }
    }

    /// Looks in `later` for the pods that start while the exporters are answering.
    pub fn with_later(self, later: &'s LaterSnapshots) -> Self {
        Self { later: Some(later), ..self }
    }

    /// The cluster as it was last seen.
    pub(crate) fn newest_snapshot(&self) -> &'s Snapshot {
        self.later.and_then(|later| later.iter().last()).unwrap_or(self.snapshot)
    }

    /// Leaves the rollups out, for a scrape that asks the exporter for only some of its series.
    pub fn without_rollups(self) -> Self {
        Self { has_rollups: false, ..self }
    }

    /// Shows `inspect` each series that is served, rollups aside, before any merging.
    pub fn inspected_by(self, inspect: &'s Inspect<'s>) -> Self {
        Self { inspect: Some(inspect), ..self }
    }

    /// Starts on a target's body. `node` is the node that the exporter runs on, if that is known.
    pub fn open(&'s self, recipe: &'s Recipe, node: Option<&'s str>, format: Format) -> Pass<'s> {
        Pass::new(self, recipe, node, format)
    }

    /// The bytes of the passes that count against [`Limits::merge_bytes`].
    pub fn held_bytes(&self) -> usize {
        self.account.series_bytes()
    }

    /// Whether serving an exporter's family would repeat a name that the proxy computes.
    pub(crate) fn computes(&self, prefix: &str, family: &Family) -> bool {
        let suffixes = family.metric_type.map_or(&[][..], MetricType::suffixes);
        self.computed_names
            .iter()
            .filter_map(|name| name.strip_prefix(prefix)?.strip_prefix(&*family.name))
            .any(|rest| rest.is_empty() || suffixes.contains(&rest))
    }

    /// The name under which `family` is served, if that is a computed one with a suffix such as `_sum`.
    pub(crate) fn lookalike(&self, prefix: &str, family: &Family) -> Option<String> {
        let (stem, _) = family.name.rsplit_once('_')?;
        let is_stem = |name: &&str| name.strip_prefix(prefix) == Some(stem);
        self.computed_names.iter().any(is_stem).then(|| format!("{prefix}{}", family.name))
    }

    /// Shows a served series to whoever asked with [`Scrape::inspected_by`].
    #[inline]
    pub(crate) fn inspect(&self, series: &Series<'_>) {
        if let Some(inspect) = self.inspect {
            inspect(series);
        }
    }

    /// Merges the targets' series in the order given, and adds the ledger, the rollups and the targets' health.
    pub fn complete(&self, targets: Vec<Fetched<'_>>) -> Result<Answer, Error> {
        finish::finish(self, targets)
    }
}
