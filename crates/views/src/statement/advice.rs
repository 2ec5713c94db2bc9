//! What to do about a job's idle hours.

use labelgraft_figures::JobLine;

use crate::unit::{Locale, counted};

/// One or two sentences.
pub(super) fn on(job: &JobLine, locale: &Locale) -> String {
    let remedy = crate::advice::for_idle(job.labels.get("workload_kind"), job.idle_gpus_at_end > 0.0);
    if job.idle_gpus_at_end == 0.0 {
        return remedy.to_owned();
    }
    let cost = job.idle_cost_per_day.map(|_| format!(", at {} a day", locale.sum(job.idle_cost_per_day)));
    format!(
        "It still held {} when the period ended{}. {remedy}",
        counted(job.idle_gpus_at_end, "idle GPU"),
        cost.unwrap_or_default()
    )
}
