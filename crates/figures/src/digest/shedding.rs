//! Takes one namespace's runs out of a digest, so that they cannot crowd everyone's hours out of memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use labelgraft_jobs::names::WORKLOAD_PENDING_DEVICES;

use super::Digest;
use crate::facts::OVER_LIMIT;
use crate::packed::{Packed, Packer};
use crate::{Levels, Thinned, allowance};

impl Digest {
    /// Adds the size of each namespace's runs and demand, as it is when they are unpacked.
    pub fn weigh_runs(&self, bytes: &mut BTreeMap<String, usize>) {
        for (run, _) in self.of_jobs().flat_map(|packed| packed.records(|_| true)) {
            *bytes.entry(run.get("namespace").to_owned()).or_default() += run.bytes();
        }
    }

    /// The same digest with a series of [`OVER_LIMIT`] in the place of a namespace's runs, if it has any.
    pub fn without_runs_of(&self, namespace: &str) -> Option<Self> {
        let mut all = self.of_jobs().flat_map(|packed| packed.records(|name| name == "namespace"));
        all.find(|(run, _)| run.get("namespace") == namespace)?;

        let period = self.steps.period;
        let new =
            Levels::from_iter([Thinned::throughout(allowance::over_limit(namespace), period)]).pack(period);
        let mut over_limit = Packer::default();
        for series in self.levels.get(OVER_LIMIT.metric).map(Arc::as_ref).into_iter().chain([&new]) {
            series.records(|_| true).for_each(|(labels, it)| over_limit.push(&labels, &Vec::from_iter(it)));
        }

        let mut digest = self.shown_to(&self.viewer);
        digest.runs = without(&self.runs, namespace);
        if let Some(demand) = digest.levels.get_mut(WORKLOAD_PENDING_DEVICES) {
            *demand = without(demand, namespace);
        }
        digest.levels.insert(OVER_LIMIT.metric, Arc::new(over_limit.finish()));
        Some(digest)
    }

    fn of_jobs(&self) -> impl Iterator<Item = &Arc<Packed>> {
        [&self.runs].into_iter().chain(self.levels.get(WORKLOAD_PENDING_DEVICES))
    }
}

fn without(records: &Packed, namespace: &str) -> Arc<Packed> {
    let mut others = Packer::default();
    for (labels, numbers) in records.records(|_| true).filter(|(it, _)| it.get("namespace") != namespace) {
        others.push(&labels, &Vec::from_iter(numbers));
    }
    Arc::new(others.finish())
}
