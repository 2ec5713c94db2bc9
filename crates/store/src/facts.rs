//! The queries for the series beside the ledger.

use futures_util::future::try_join_all;
use labelgraft_figures::facts::{Fact, Facts, JOB_CREATED, JOB_ENDED, JOB_STARTED, JOB_STATE, Merge, RUN};
use labelgraft_figures::{Labels, Period};

use crate::api::{end_of, within_limits};
use crate::{SourceError, Store};

impl Store {
    /// The facts as they stand now. `filtered` are the labels that the filters read.
    pub(crate) async fn facts(&self, wanted: &[Fact], filtered: &[&str]) -> Result<Facts, SourceError> {
        let now = self.clock().await?;
        let queries = Vec::from_iter(wanted.iter().map(|&fact| merged(fact, filtered, fact.metric)));
        let answers = Vec::from_iter(queries.iter().map(|query| self.query(query, now)));
        Ok(collect(wanted, try_join_all(answers).await?))
    }

    /// The last value of each series of a fact that was there in a period.
    pub(crate) async fn last_values(
        &self,
        fact: Fact,
        filtered: &[&str],
        period: Period,
    ) -> Result<Facts, SourceError> {
        let series = format!("last_over_time({}[{}m])", fact.metric, period.minutes());
        Ok(collect(&[fact], vec![self.query(&merged(fact, filtered, &series), end_of(period)).await?]))
    }

    /// The states, starts and ends of the jobs in a period, each with the label [`RUN`]. The value of a state
    /// is the time at which it was last seen.
    pub(crate) async fn runs(&self, filtered: &[&str], period: Period) -> Result<Facts, SourceError> {
        let wanted = [JOB_STATE, JOB_STARTED, JOB_ENDED];
        let read = |fact| {
            within_limits(period, move |piece| async move {
                // A subquery's steps are on whole minutes. Its window is set half a minute off them, because
                // Prometheus 2 includes a step on the window's left edge and Prometheus 3 does not.
                let query = format!("max_over_time(({})[{}m:1m])", by_run(fact, filtered), piece.minutes());
                self.query(&query, end_of(piece) + 30.0).await
            })
        };
        Ok(collect(&wanted, try_join_all(wanted.map(read)).await?))
    }
}

fn collect(wanted: &[Fact], answers: Vec<Vec<(Labels, f64)>>) -> Facts {
    let mut facts = Facts::default();
    for (&fact, answer) in wanted.iter().zip(answers) {
        for (labels, value) in answer {
            facts.add(fact, labels, value);
        }
    }
    facts
}

/// A query for some series of a fact, with only its kept labels.
pub(crate) fn merged(fact: Fact, filtered: &[&str], series: &str) -> String {
    let labels = fact.labels(filtered).join(", ");
    match fact.merge {
        Merge::Max => format!("max by ({labels}) ({series})"),
        Merge::Min => format!("min by ({labels}) ({series})"),
        Merge::Sum => format!("max by ({labels}) (sum by ({labels}, job, instance) ({series}))"),
    }
}

/// A job's series with the label [`RUN`]. One that is older than the job's newest scrape is left out, since
/// it may be of an earlier run.
fn by_run(fact: Fact, filtered: &[&str]) -> String {
    let job = JOB_CREATED.labels(filtered).join(", ");
    let labels = fact.labels(filtered).join(", ");
    let created = format!("{} offset 1ms", JOB_CREATED.metric);
    let series = format!("{} offset 1ms", fact.metric);
    let seen = format!(
        "max by ({labels}) (timestamp({series})) >= on ({job}) group_left () max by ({job}) (timestamp({created}))"
    );
    let value = if fact.metric == JOB_STATE.metric {
        seen
    } else {
        format!("max by ({labels}) ({series}) and ({seen})")
    };
    format!(
        r#"({value}) * on ({job}) group_left ({RUN}) count_values by ({job}) ("{RUN}", max by ({job}) ({created}))"#
    )
}
