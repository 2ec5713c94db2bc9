//! The ledger's samples of a period, fetched a day and a batch of cards at a time.

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use labelgraft_figures::definitions::recorded;
use labelgraft_figures::{
    Gauge, History, Hours, Labels, MINUTE_MILLIS, Period, Prices, Question, Samples, Series, Steps,
};
use labelgraft_ledger::names::{SHARE, UNPLACED};

use crate::api::{DAY_MINUTES, end_of, within_limits};
use crate::batches::{self, LISTED_BY, SAMPLES_PER_BATCH};
use crate::remote_read::RemoteRead;
use crate::selector::Selector;
use crate::{REQUESTS_AT_ONCE, SourceError, Store};

/// The part of the work that goes into listing the cards, for the sake of progress reports.
const LISTING_WORK: f64 = 0.2;

/// What is fetched at one time, for one piece of the period.
enum Batch {
    Cards(Period, Selector),
    Unplaced(Period),
}

/// The samples of a [`Batch`].
enum Fetched {
    Cards(Period, Samples),
    Unplaced(Period, Vec<Series>),
}

impl Store {
    /// The sums of a question's period. `progress` is told the part of the work that is done, from 0 to 1.
    pub async fn history(
        &self,
        question: &Question,
        progress: impl FnMut(f64),
    ) -> Result<History, SourceError> {
        self.history_of(question, question.period, None, progress).await
    }

    /// The sums of a part of the question's period, with a timeline if there are `steps`.
    pub(crate) async fn history_of(
        &self,
        question: &Question,
        period: Period,
        steps: Option<Steps>,
        mut progress: impl FnMut(f64),
    ) -> Result<History, SourceError> {
        let days = Vec::from_iter(period.pieces(DAY_MINUTES).map(|day| self.batches(question, day)));
        let day_count = days.len() as f64;
        let mut listings = stream::iter(days).buffered(REQUESTS_AT_ONCE).enumerate();
        let mut batches = Vec::new();
        while let Some((index, listed)) = listings.next().await {
            batches.extend(listed?);
            progress(LISTING_WORK * (index + 1) as f64 / day_count);
        }

        let prices = match &self.prices {
            Some(prices) => prices,
            None => &self.recorded_prices(period).await?,
        };
        let remote_read = self.remote_read().await;
        let fetch = |batch| self.fetch(batch, &question.gauges, remote_read.as_ref());
        let mut answers = stream::iter(Vec::from_iter(batches.iter().map(fetch))).buffered(REQUESTS_AT_ONCE);
        let mut hours = Hours::new(&question.selection, period, prices, steps);
        let mut done = 0.0;
        while let Some(fetched) = answers.try_next().await? {
            match fetched {
                Fetched::Cards(piece, samples) => hours.add_cards(&samples, piece),
                Fetched::Unplaced(piece, series) => hours.add_unplaced(&series, piece),
            }
            done += 1.0;
            progress(LISTING_WORK + (1.0 - LISTING_WORK) * done / batches.len() as f64);
        }
        Ok(hours.finish())
    }

    /// Counts a day's samples, and divides them into batches.
    async fn batches(&self, question: &Question, day: Period) -> Result<Vec<Batch>, SourceError> {
        // A job's cards are fetched whole, since its time on a card ends where another row's begins.
        let wanted = if question.is_of_one_job { question.selection.exact() } else { Labels::default() };
        let cards = self.count_samples(SHARE, &Selector::exactly(&wanted), LISTED_BY, day).await?;
        let end = Timestamp::from_millisecond(day.end * MINUTE_MILLIS).unwrap_or(Timestamp::MAX);
        batches::check_labels_honoured(&cards, &format!("in the {} minutes before {end}", day.minutes()))?;
        let mut batches =
            Vec::from_iter(batches::by_uuid(&cards).into_iter().map(|it| Batch::Cards(day, it)));

        let unplaced = self.count_samples(UNPLACED, &Selector::default(), "", day).await?;
        let samples: f64 = unplaced.iter().map(|(_, samples)| samples).sum();
        if samples > 0.0 {
            let minutes =
                (day.minutes() as f64 * SAMPLES_PER_BATCH / samples).clamp(60.0, DAY_MINUTES as f64);
            batches.extend(day.pieces(minutes as i64).map(Batch::Unplaced));
        }
        Ok(batches)
    }

    /// The number of a metric's samples that can stand at some time in a piece, by some labels.
    async fn count_samples(
        &self,
        metric: &str,
        selector: &Selector,
        by: &str,
        piece: Period,
    ) -> Result<Vec<(Labels, f64)>, SourceError> {
        let count = |part: Period| async move {
            let query = format!("sum by ({by}) (count_over_time({metric}{selector}[{}m]))", part.minutes());
            self.query(&query, end_of(part)).await
        };
        within_limits(Hours::time_of_scrapes(piece), count).await
    }

    async fn fetch(
        &self,
        batch: &Batch,
        gauges: &[Gauge],
        remote_read: Option<&RemoteRead>,
    ) -> Result<Fetched, SourceError> {
        match batch {
            Batch::Unplaced(piece) => {
                let series = self.samples(UNPLACED, &Selector::default(), *piece, remote_read).await?;
                Ok(Fetched::Unplaced(*piece, series))
            }
            Batch::Cards(piece, cards) => {
                let mut samples = Samples::default();
                for &gauge in gauges {
                    let answer = self.samples(gauge.name(), cards, *piece, remote_read).await?;
                    answer.into_iter().for_each(|series| samples.add(gauge, series));
                }
                Ok(Fetched::Cards(*piece, samples))
            }
        }
    }

    /// The samples that bear on a piece.
    async fn samples(
        &self,
        metric: &str,
        selector: &Selector,
        piece: Period,
        remote_read: Option<&RemoteRead>,
    ) -> Result<Vec<Series>, SourceError> {
        let time = Hours::time_needed(piece);
        // A gateway may let only queries through. Whatever goes wrong, the query API has the same samples.
        if let Some(remote_read) = remote_read
            && let Ok(series) = remote_read.samples(metric, selector, time).await
        {
            return Ok(series);
        }
        within_limits(time, |part| self.query_samples(metric, selector, part.minutes(), end_of(part))).await
    }

    async fn recorded_prices(&self, period: Period) -> Result<Prices, SourceError> {
        // The offset keeps a sample at the very end of a minute for the next one.
        let query = format!("max by (modelName) ({} offset 1ms)", recorded::PRICE);
        Ok(Prices::recorded(&self.query_minutes(&query, Prices::time_needed(period)).await?))
    }
}
