//! What the period tells of the rows that there are now: since when they rest or work, and at which price.

use std::collections::HashMap;
use std::sync::Arc;

use crate::slices::Slice;
use crate::{Digest, Labels, Period, Row};

/// The labels that are the same for a row throughout its life.
const KEY: &[&str] = &["cluster", "UUID", "namespace", "pod", "container", "mig_profile"];

/// The past of one row. Times are in milliseconds since 1970.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trace {
    pub first_seen: i64,
    /// Since then it has been at rest.
    pub rests_since: i64,
    /// Since then it has been at work, to within a step.
    pub works_since: i64,
    /// Its latest.
    pub price: Option<f64>,
    last_seen: i64,
}

impl Trace {
    fn of(slice: &Slice, price: Option<f64>) -> Self {
        let Slice { span, means, rests_since, .. } = slice;
        let working = (slice.millis as f64 * (1.0 - means.at_rest)) as i64;
        // A time that is just the slice's start says that the same may have held before it.
        let changed = |time: i64| if time > span.start { time } else { 0 };
        Self {
            first_seen: span.start,
            rests_since: changed(*rests_since),
            works_since: if means.at_rest > 0.0 { span.end - working } else { 0 },
            price,
            last_seen: span.end,
        }
    }

    fn add(&mut self, other: Self) {
        let latest = if other.last_seen > self.last_seen { other } else { *self };
        *self = Self {
            first_seen: self.first_seen.min(other.first_seen),
            rests_since: self.rests_since.max(other.rests_since),
            works_since: self.works_since.max(other.works_since),
            ..latest
        };
    }
}

pub(super) struct Traces(HashMap<Labels, Option<Trace>>);

impl Traces {
    pub(super) fn new<'a>(
        rows: impl Iterator<Item = &'a Row>,
        digests: &[Arc<Digest>],
        period: Period,
    ) -> Self {
        let mut traces = HashMap::<_, Option<Trace>>::from_iter(rows.map(|row| (row.labels.only(KEY), None)));
        for digest in digests {
            let steps = digest.steps.within(period);
            for record in digest.records(KEY).take_while(|_| !steps.is_empty()) {
                let Some(trace) = traces.get_mut(&record.labels.only(KEY)) else { continue };
                for slice in record.slices_in(digest.steps, &steps) {
                    let new = Trace::of(&slice, record.tariff.price);
                    trace.get_or_insert(new).add(new);
                }
            }
        }
        Self(traces)
    }

    /// `None` for a row that the period does not have.
    pub(super) fn of(&self, row: &Row) -> Option<Trace> {
        let trace = (*self.0.get(&row.labels.only(KEY))?)?;
        let [rests_since, works_since] =
            [trace.rests_since, trace.works_since].map(|it| it.max(trace.first_seen));
        Some(Trace { rests_since, works_since, ..trace })
    }

    /// What some rows cost in a day.
    pub(super) fn cost_per_day<'a>(&self, rows: impl Iterator<Item = &'a Row>) -> Option<f64> {
        rows.map(|row| Some(self.of(row)?.price? * row.figures.gpus()? * 24.0))
            .reduce(|a, b| Some(a? + b?))?
    }
}
