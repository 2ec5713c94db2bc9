//! When a store has a metric, and the series that are read at even steps.

use std::collections::BTreeSet;

use labelgraft_figures::definitions::recorded::{HELD_AND_MEASURED, NODE_FAULTY, VACANT};
use labelgraft_figures::facts::{CAPACITY, STRANDED};
use labelgraft_figures::{Coverage, Curve, Labels, MINUTE_MILLIS, Period, Steps, Trend, stranded_hours};
use labelgraft_ledger::names::SHARE;

use crate::facts::merged;
use crate::selector::Selector;
use crate::{SourceError, Store};

impl Store {
    /// The minutes of a period in which the store has a sample of a metric.
    pub(crate) async fn coverage_of(&self, metric: &str, period: Period) -> Result<Coverage, SourceError> {
        let query = format!("count(count_over_time({metric}[1m] offset 1ms))");
        let wider = Period { start: period.start - 1, end: period.end + 1 };
        let points = self.query_minutes(&query, wider).await?.into_iter().flat_map(|series| series.points);
        let scraped: BTreeSet<_> = points.map(|point| point.millis / MINUTE_MILLIS - 1).collect();
        Ok(Coverage::new(period, |minute| scraped.contains(&minute)))
    }

    /// Steps through the period from where the store's ledger begins, so that a young store fills a chart.
    pub(crate) async fn steps(&self, period: Period) -> Result<Steps, SourceError> {
        let mut steps = Steps::over(period);
        // The second pass is finer, and is needed only where the first has moved the start.
        for _ in 0..2 {
            match self.span_of(&format!("count({SHARE})"), steps).await? {
                Some(span) if span.start > steps.period.start => {
                    steps = Steps::over(Period { start: span.start, end: period.end });
                }
                _ => break,
            }
        }
        Ok(steps)
    }

    /// Steps through the part of the period in which there were rows with these labels, if there were any.
    pub(crate) async fn lifetime(
        &self,
        labels: &Labels,
        period: Period,
    ) -> Result<Option<Steps>, SourceError> {
        let mut span = period;
        // The second pass is finer, for a job that is short beside the period.
        for _ in 0..2 {
            let steps = Steps::over(span);
            let query =
                format!("count(count_over_time({SHARE}{}[{}m]))", Selector::exactly(labels), steps.minutes);
            let Some(found) = self.span_of(&query, steps).await? else { return Ok(None) };
            span = found;
        }
        // A row counts until the next scrape, which may be minutes after its last sample.
        let start = (span.start - 1).clamp(period.start, period.end - 1);
        Ok(Some(Steps::over(Period { start, end: (span.end + 5).clamp(start + 1, period.end) })))
    }

    /// The steps in which a query of one series has a value, and those between them.
    async fn span_of(&self, query: &str, steps: Steps) -> Result<Option<Period>, SourceError> {
        let points = self.query_steps(query, steps).await?.into_iter().flat_map(|series| series.points);
        let ends = Vec::from_iter(points.map(|point| point.millis / MINUTE_MILLIS));
        Ok(ends.first().zip(ends.last()).map(|(first, &end)| Period { start: first - steps.minutes, end }))
    }

    /// A trend of the nodes that have the labels `scope`.
    pub(crate) async fn trend(
        &self,
        trend: Trend,
        scope: &Labels,
        steps: Steps,
    ) -> Result<Curve, SourceError> {
        let scope = Selector::exactly(scope);
        let query = match trend {
            Trend::Vacancy => format!("sum({VACANT}{scope}) / (sum({HELD_AND_MEASURED}{scope}) > 0)"),
            Trend::FaultyNodes => format!("sum(max by (cluster, node) ({NODE_FAULTY}{scope}))"),
        };
        let mut values = Vec::from_iter(steps.ends().map(|_| None));
        for point in self.query_steps(&query, steps).await?.into_iter().flat_map(|series| series.points) {
            let step = (point.millis / MINUTE_MILLIS - 1 - steps.period.start).div_euclid(steps.minutes);
            if let Some(value) = usize::try_from(step).ok().and_then(|step| values.get_mut(step)) {
                *value = Some(point.value);
            }
        }
        Ok(Curve { steps, values })
    }

    /// The stranded GPU-hours in the minutes of a period that `ledger` covers.
    pub(crate) async fn stranded_hours(
        &self,
        period: Period,
        ledger: &Coverage,
    ) -> Result<Option<f64>, SourceError> {
        let jobs = self.coverage_of(CAPACITY.metric, period).await?;
        let query = merged(STRANDED, &[], &format!("{} offset 1ms", STRANDED.metric));
        Ok(stranded_hours(&self.query_minutes(&query, period).await?, ledger, &jobs))
    }
}
