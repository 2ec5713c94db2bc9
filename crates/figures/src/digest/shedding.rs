//! Takes one namespace's runs out of a digest, so that they cannot crowd everyone's hours out of memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Digest;
use crate::facts::OVER_LIMIT;
use crate::packed::Packer;
use crate::{Levels, Thinned, allowance};

impl Digest {
    /// Adds the size of each namespace's runs, as it is when they are unpacked.
    pub fn weigh_runs(&self, bytes: &mut BTreeMap<String, usize>) {
        for (run, _) in self.runs.records(|_| true) {
            *bytes.entry(run.get("namespace").to_owned()).or_default() += run.bytes();
        }
    }

    /// The same digest with a series of [`OVER_LIMIT`] in the place of a namespace's runs, if it has any.
    pub fn without_runs_of(&self, namespace: &str) -> Option<Self> {
        self.runs.records(|name| name == "namespace").find(|(run, _)| run.get("namespace") == namespace)?;
        let mut runs = Packer::default();
        for (run, numbers) in self.runs.records(|_| true).filter(|(run, _)| run.get("namespace") != namespace)
        {
            runs.push(&run, &Vec::from_iter(numbers));
        }

        let period = self.steps.period;
        let new =
            Levels::from_iter([Thinned::throughout(allowance::over_limit(namespace), period)]).pack(period);
        let mut over_limit = Packer::default();
        for series in self.levels.get(OVER_LIMIT.metric).map(Arc::as_ref).into_iter().chain([&new]) {
            series.records(|_| true).for_each(|(labels, it)| over_limit.push(&labels, &Vec::from_iter(it)));
        }

        let mut digest = self.shown_to(&self.viewer);
        digest.runs = Arc::new(runs.finish());
        digest.levels.insert(OVER_LIMIT.metric, Arc::new(over_limit.finish()));
        Some(digest)
    }
}
