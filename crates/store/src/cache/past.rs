//! Gathers the digests of a page's period: its whole hours from memory, and its ends from the store.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use labelgraft_figures::facts::{FAULT_HIT, HUNG, NODE_FAULTY, OVER_LIMIT, STRAGGLER, STRANDED};
use labelgraft_figures::{Answer, Digest, HOUR_MINUTES, Hours, Period, Plot, Question, Steps, Unanswered};
use labelgraft_jobs::names::WORKLOAD_PENDING_DEVICES;
use tokio::time::{Instant, timeout_at};

use super::CachedStore;
use super::memory::closed_until;
use crate::digests::Wanted;
use crate::{now, this_minute};

/// A page waits for hours that are not remembered yet, if they will be within this time.
const PATIENCE: Duration = Duration::from_secs(15);

/// The filler has this long to read an hour that has closed, before a page counts on it.
const SECONDS_TO_FILL: i64 = 5 * 60;

/// Up to this many minutes, a chart has steps that are finer than hours, and is read from the store.
const FINE_MINUTES: i64 = 6 * HOUR_MINUTES;

const REQUESTS_AT_ONCE: usize = 1;

type Digests = Vec<Arc<Digest>>;

impl CachedStore {
    /// The digests of a question's period, and its plot.
    pub(crate) async fn past(&self, question: &Question) -> (Answer<Digests>, Answer<Plot>) {
        match self.digests(question, question.period).await {
            Ok(plot) if question.wants_timeline => {
                (Ok(plot.digests.clone()), self.narrowed(plot, question).await)
            }
            Ok(plot) => (Ok(plot.digests), Err(Unanswered::NotAsked)),
            Err(why) => (Err(why.clone()), Err(why)),
        }
    }

    /// The digests of the period that a question's is compared with.
    pub(crate) async fn before(&self, question: &Question) -> Answer<Digests> {
        Ok(self.digests(question, question.before.ok_or(Unanswered::NotAsked)?).await?.digests)
    }

    /// The digests of a whole period, as a plot of it.
    async fn digests(&self, question: &Question, period: Period) -> Answer<Plot> {
        let (mut digests, closed) = self.remembered(period).await?;
        // A store's clock may be a little ahead of ours.
        let Some(until_now) = period.shared_with(Period { start: 0, end: this_minute() + HOUR_MINUTES })
        else {
            return Ok(Plot::of_hours(period, digests));
        };
        let whole_hours = Period {
            start: Period { end: period.start, ..period }.widened_to(HOUR_MINUTES).end,
            end: Period { start: period.end, ..period }.widened_to(HOUR_MINUTES).start.min(closed),
        };
        let has_fine_chart =
            question.wants_timeline && !question.is_of_one_job && period.minutes() <= FINE_MINUTES;
        if has_fine_chart {
            let steps = Steps::over(period);
            let mut digests = Vec::from_iter(digests.iter().map(|digest| Arc::new(digest.without_rows())));
            digests.push(self.fresh(steps, question, None).await?);
            return Ok(Plot { steps, period, digests });
        }

        // Each end is cut at the clock's hours, as what is remembered is.
        let first = Period { end: whole_hours.start, ..period };
        let last = Period { start: whole_hours.end.max(whole_hours.start), ..period };
        let ends = [first, last].into_iter().filter_map(|end| end.shared_with(until_now));
        let read = |period| async move {
            let remembered = self.memory.lock().by_minute(period);
            match remembered {
                Some(digest) => Ok(digest),
                None => self.fresh(Steps { period, minutes: HOUR_MINUTES }, question, None).await,
            }
        };
        digests.extend(try_join_all(Vec::from_iter(ends.map(read))).await?);
        Ok(Plot::of_hours(period, digests))
    }

    /// What is remembered of a period and its surroundings, and the minute up to which that goes.
    async fn remembered(&self, period: Period) -> Answer<(Digests, i64)> {
        let wanted = Hours::with_surroundings(period).widened_to(HOUR_MINUTES);
        let deadline = Instant::now() + PATIENCE;
        let mut progress = self.progress.subscribe();
        self.memory.lock().wish(wanted, now());
        self.wished.notify_one();
        loop {
            let (holdings, closed, pace) = {
                let memory = self.memory.lock();
                let closed = closed_until(now() - SECONDS_TO_FILL).max(memory.newest_end());
                (memory.holdings(Period { end: wanted.end.min(closed), ..wanted }), closed, memory.pace)
            };
            // What fails around the period, such as a day past a store's retention, is like a day with nothing.
            let cause_in = |failures: &[(Period, Unanswered)]| {
                failures
                    .iter()
                    .find(|(failed, _)| failed.shared_with(period).is_some())
                    .map(|(_, why)| why.clone())
            };
            if let Some(why) = cause_in(&holdings.failures) {
                return Err(why);
            }
            if holdings.lacking_minutes == 0 {
                let far =
                    Vec::from_iter(self.memory.lock().beyond(wanted, Hours::with_far_surroundings(period)));
                return Ok(([holdings.digests, far].concat(), closed));
            }
            let done = Instant::now() + Duration::from_secs_f64(pace * holdings.lacking_minutes as f64);
            if done > deadline || timeout_at(deadline, progress.changed()).await.is_err() {
                let minutes = wanted.end.min(closed) - wanted.start;
                let filling = Unanswered::Filling(100 * (minutes - holdings.lacking_minutes) / minutes);
                return Err(cause_in(&holdings.retries).unwrap_or(filling));
            }
        }
    }

    /// Narrows a plot to the time in which it has something, in finer steps if that is short.
    async fn narrowed(&self, mut plot: Plot, question: &Question) -> Answer<Plot> {
        if question.is_of_one_job {
            let (lifetime, cards) = plot.lifetime(question).ok_or(Unanswered::NoRows)?;
            if lifetime.minutes() > FINE_MINUTES {
                return Ok(Plot::of_hours(lifetime, plot.digests));
            }
            // A job's cards are fetched whole, since its time on a card ends where another row's begins.
            let by_minute = Steps { period: lifetime, minutes: 1 };
            plot.digests = vec![self.fresh(by_minute, question, Some(&Vec::from_iter(cards))).await?];
            let (period, _) = plot.lifetime(question).ok_or(Unanswered::NoRows)?;
            return Ok(Plot { steps: Steps::over(period), period, ..plot });
        }
        let period = plot.time_with_cards().ok_or(Unanswered::NoRows)?;
        if period.minutes() > FINE_MINUTES {
            let hours = period.widened_to(HOUR_MINUTES).shared_with(plot.period).unwrap_or(period);
            return Ok(Plot::of_hours(hours, plot.digests));
        }
        if plot.steps.minutes < HOUR_MINUTES && period.minutes() > plot.period.minutes() / 2 {
            return Ok(plot);
        }
        let steps = Steps::over(period);
        Ok(Plot { steps, period, digests: vec![self.fresh(steps, question, None).await?] })
    }

    /// A digest that is read for one question, with just what that needs.
    async fn fresh(
        &self,
        steps: Steps,
        question: &Question,
        cards: Option<&[String]>,
    ) -> Answer<Arc<Digest>> {
        let mut levels = question.trend.map(|trend| trend.metrics().to_vec()).unwrap_or_default();
        levels.extend(question.wants_stranded_hours.then_some(STRANDED.metric));
        levels.extend(if question.wants_findings { &[HUNG.metric, STRAGGLER.metric][..] } else { &[] });
        levels.extend((!question.trend_parts.is_empty()).then_some(WORKLOAD_PENDING_DEVICES));
        if question.wants_faults && cards.is_none() {
            levels.extend([FAULT_HIT.metric, NODE_FAULTY.metric]);
        }
        let runs = question.wants_runs && cards.is_none();
        levels.extend(runs.then_some(OVER_LIMIT.metric));
        levels.sort_unstable();
        levels.dedup();
        let wanted = Wanted {
            gauges: &question.gauges,
            levels: &levels,
            runs,
            cards,
            requests_at_once: REQUESTS_AT_ONCE,
        };
        match self.in_turn(self.store.reader().await.digest(steps, wanted)).await {
            Ok((digest, _)) => Ok(Arc::new(digest)),
            Err(error) => Err(Unanswered::Failed(error.to_string())),
        }
    }
}
