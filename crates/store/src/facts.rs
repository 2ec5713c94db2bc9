//! The series beside the ledger, as they stand now. No namespace's can keep another's from being read.

use futures_util::future::try_join_all;
use labelgraft_figures::Labels;
use labelgraft_figures::facts::{Fact, Facts, Merge};

use crate::digests::NAMES_PER_SELECTOR;
use crate::selector::Selector;
use crate::{SourceError, Store};

/// The largest answer about one fact. That of a sweep of 5,000 waiting jobs takes about a third of it.
const ANSWER_BYTES: usize = 8 << 20;

/// Where one answer is not enough, a namespace with more series than this is asked for by itself.
const MANY_SERIES: f64 = 100.0;

/// Of a namespace that is left out, so many teams are noted. It has several only if pods may name their own.
const MAX_TEAMS: usize = 100;

/// Reads facts at one time.
struct FactReader<'a> {
    store: &'a Store,
    /// The labels that the filters read.
    filtered: &'a [&'a str],
    time: f64,
}

impl Store {
    /// The facts as they stand now. `filtered` are the labels that the filters read.
    pub async fn facts(&self, wanted: &[Fact], filtered: &[&str]) -> Result<Facts, SourceError> {
        let reader = FactReader { store: self, filtered, time: self.clock().await? };
        let all = Selector::default();
        let mut facts = Facts::default();
        let (of_workloads, of_the_fleet): (Vec<Fact>, Vec<Fact>) =
            wanted.iter().partition(|it| it.is_of_workloads());
        let answers =
            try_join_all(Vec::from_iter(of_the_fleet.iter().map(|&fact| reader.read(fact, &all)))).await?;
        for (fact, answer) in of_the_fleet.into_iter().zip(answers) {
            facts.add_all(fact, answer);
        }
        // These can be large, so they are read one at a time.
        for fact in of_workloads {
            match reader.read(fact, &all).await {
                Err(error) if error.is_over_limit() => reader.read_by_namespace(fact, &mut facts).await?,
                answer => facts.add_all(fact, answer?),
            }
        }
        Ok(facts)
    }
}

impl FactReader<'_> {
    /// Some series of a fact, with only its kept labels.
    async fn read(&self, fact: Fact, selector: &Selector) -> Result<Vec<(Labels, f64)>, SourceError> {
        let labels = fact.labels(self.filtered).join(", ");
        let series = format!("{}{selector}", fact.metric);
        let query = match fact.merge {
            Merge::Max => format!("max by ({labels}) ({series})"),
            Merge::Min => format!("min by ({labels}) ({series})"),
            Merge::Sum => format!("max by ({labels}) (sum by ({labels}, job, instance) ({series}))"),
        };
        self.store.query_up_to(ANSWER_BYTES, &query, self.time).await
    }

    /// Leaves out each namespace whose series are too large by themselves.
    async fn read_by_namespace(&self, fact: Fact, facts: &mut Facts) -> Result<(), SourceError> {
        let counts = self.store.query(&format!("count by (namespace) ({})", fact.metric), self.time).await?;
        let (mut batches, mut small) = (Vec::new(), Vec::new());
        for (labels, count) in &counts {
            match labels.get("namespace") {
                namespace if facts.leaves_out(namespace) => {}
                namespace if *count > MANY_SERIES => batches.push(vec![namespace]),
                namespace => small.push(namespace),
            }
        }
        batches.extend(small.chunks(NAMES_PER_SELECTOR).map(<[_]>::to_vec));
        while let Some(batch) = batches.pop() {
            match self.read(fact, &Selector::default().and_any_of("namespace", &batch)).await {
                Err(error) if error.is_over_limit() => match batch[..] {
                    [namespace] => self.leave_out(fact, namespace, facts).await?,
                    _ => batches.extend(batch.iter().map(|&namespace| vec![namespace])),
                },
                answer => facts.add_all(fact, answer?),
            }
        }
        Ok(())
    }

    async fn leave_out(&self, fact: Fact, namespace: &str, facts: &mut Facts) -> Result<(), SourceError> {
        facts.leave_out(&Labels::from_iter([("namespace", namespace)]));
        let own = Selector::default().and_any_of("namespace", &[namespace]);
        let query = format!("topk({MAX_TEAMS}, count by (namespace, team) ({}{own}))", fact.metric);
        self.store.query(&query, self.time).await?.iter().for_each(|(team, _)| facts.leave_out(team));
        Ok(())
    }
}
