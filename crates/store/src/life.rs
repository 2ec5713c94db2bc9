//! Finds the time of a job that began before the period in which it is looked for.

use labelgraft_figures::facts::{JOB_CREATED, JOB_ENDED};
use labelgraft_figures::{DAY_MINUTES, HOUR_MINUTES, Period, Question};

use crate::selector::{Operator, Selector};
use crate::{Store, this_minute};

const DAYS_SEARCHED: i64 = 400;

/// The longest period of a page.
const LONGEST: i64 = 93 * DAY_MINUTES;

impl Store {
    /// The period of the newest run of the job that a question names, if that began before the question's own.
    /// A store that cannot search so far back knows of none.
    pub(crate) async fn earlier_life(&self, question: &Question) -> Option<Period> {
        let name = question.selection.exact();
        let job = ["namespace", "workload"]
            .iter()
            .fold(Selector::default(), |it, label| it.and(label, Operator::Is, name.get(label)));
        let latest = async |metric: &str| {
            let query = format!("max by (team, user) (max_over_time({metric}{job}[{DAYS_SEARCHED}d]))");
            let times =
                self.query(&query, (question.period.end.min(this_minute() + 1) * 60) as f64).await.ok()?;
            times
                .into_iter()
                .filter(|(owner, _)| question.viewer.owns(owner))
                .map(|(_, time)| time as i64 / 60)
                .max()
        };
        let created = latest(JOB_CREATED.metric)
            .await
            .filter(|created| (0..question.period.start).contains(created))?;
        let ended = latest(JOB_ENDED.metric).await.filter(|&ended| ended >= created);
        let end = ended.map_or(question.period.end, |ended| question.period.end.min(ended + HOUR_MINUTES));
        Some(Period { start: (created - HOUR_MINUTES).max(end - LONGEST), end })
    }
}
