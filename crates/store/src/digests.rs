//! Fetches all that a digest of some time is made of.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use labelgraft_figures::definitions::recorded::{ALLOCATION, PRICE};
use labelgraft_figures::facts::{CAPACITY, JOB_CREATED, JOB_ENDED, JOB_STARTED, JOB_STATE};
use labelgraft_figures::{Digest, Digester, Gauge, Levels, Period, Prices, Samples, Series, Steps, Thinned};
use labelgraft_jobs::names::POD_RUNNING_DEVICES;
use labelgraft_ledger::names::{SHARE, UNPLACED};

use crate::parts::{SAMPLES_FOR_LABELS, parts};
use crate::reader::Reader;
use crate::selector::Selector;
use crate::{SourceError, UPSTREAM_UP};

/// The most names of nodes or cards in one selector. Many gateways refuse a URL of over 8 KiB.
const NAMES_PER_SELECTOR: usize = 50;

/// Series that were not counted are first asked for over this many minutes.
const FIRST_MINUTES: i64 = 100;

/// How often some cards are asked for, while the store gives fewer samples than it counts.
const TRIES: usize = 10;

/// What a digest is to have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    /// With none, it has only what the proxies said of their nodes and upstreams.
    pub gauges: &'a [Gauge],
    /// Some of [`Digester::KEPT`].
    pub levels: &'a [&'static str],
    pub runs: bool,
    /// The UUIDs of its cards, unless it is of all.
    pub cards: Option<&'a [String]>,
    /// How many requests for cards the store works on at one time.
    pub requests_at_once: usize,
}

/// The number of samples of each metric that a digest was made of, in [`counted_time`].
pub(crate) type Counts = BTreeMap<&'static str, f64>;

/// The time over which samples are counted. It is a little less than is fetched, since stores differ on the
/// edges of a range.
pub(crate) fn counted_time(period: Period) -> Period {
    let needed = Digest::time_needed(period);
    Period { start: needed.start + 1, ..needed }
}

fn count_in(series: &Series, period: Period) -> f64 {
    let time = period.millis();
    let up_to = |millis| series.points.partition_point(|point| point.millis <= millis);
    (up_to(time.end) - up_to(time.start)) as f64
}

/// The samples of some cards, with the number of each gauge's.
type Batch = (Samples, Counts);

impl Reader<'_> {
    /// The digest of some steps, which are a day or less.
    pub(crate) async fn digest(
        &self,
        steps: Steps,
        wanted: Wanted<'_>,
    ) -> Result<(Digest, Counts), SourceError> {
        let period = steps.period;
        let is_priced = wanted.gauges.len() > 1 && wanted.cards.is_none();
        let mut metrics = wanted.levels.to_vec();
        if wanted.cards.is_none() {
            metrics.extend([CAPACITY.metric, UPSTREAM_UP]);
        }
        if is_priced {
            metrics.push(UNPLACED);
            metrics.extend(if self.store.prices.is_none() { &[PRICE, ALLOCATION][..] } else { &[] });
        }
        if wanted.runs {
            metrics.extend([JOB_STATE, JOB_CREATED, JOB_STARTED, JOB_ENDED].map(|fact| fact.metric));
        }
        let mut counts = Counts::new();
        let mut levels = self.levels(&metrics, &Selector::default(), period, &mut counts).await?;
        let mut take = |metric| levels.remove(metric).unwrap_or_default();

        let recorded_prices = Prices::recorded(&take(PRICE), &take(ALLOCATION));
        let prices = self.store.prices.as_ref().unwrap_or(&recorded_prices);
        let mut digester = Digester::new(steps, prices, &take(CAPACITY.metric), &take(UPSTREAM_UP));
        digester.add_unplaced(&take(UNPLACED));
        digester.add_runs(
            &take(JOB_STATE.metric),
            [JOB_CREATED, JOB_STARTED, JOB_ENDED].map(|it| take(it.metric)).each_ref(),
        );
        for metric in wanted.levels {
            digester.add_levels(metric, &take(metric));
        }
        if !wanted.gauges.is_empty() {
            self.add_cards(&mut digester, period, wanted, &mut counts).await?;
        }
        if is_priced {
            for nodes in digester.dark_nodes().chunks(NAMES_PER_SELECTOR) {
                let on_nodes = Selector::default().and_any_of("node", nodes);
                let running = self.levels(&[POD_RUNNING_DEVICES], &on_nodes, period, &mut counts).await?;
                running.values().for_each(|running| digester.add_running(running));
            }
        }
        Ok((digester.finish(), counts))
    }

    async fn levels(
        &self,
        metrics: &[&'static str],
        selector: &Selector,
        period: Period,
        counts: &mut Counts,
    ) -> Result<BTreeMap<&'static str, Levels>, SourceError> {
        if metrics.is_empty() {
            return Ok(BTreeMap::new());
        }
        let thin = |metric, series| (metric, count_in(&series, counted_time(period)), Thinned::from(series));
        let time = Prices::time_needed(Digest::time_needed(period));
        let mut by_metric = BTreeMap::<_, Vec<_>>::new();
        for (metric, count, series) in self.samples(metrics, selector, time, FIRST_MINUTES, thin).await? {
            *counts.entry(metric).or_default() += count;
            by_metric.entry(metric).or_default().push(series);
        }
        Ok(by_metric.into_iter().map(|(metric, series)| (metric, Levels::from_iter(series))).collect())
    }

    /// Has the store count the cards' samples, and fetches them in parts that fit.
    async fn add_cards(
        &self,
        digester: &mut Digester<'_>,
        period: Period,
        wanted: Wanted<'_>,
        counts: &mut Counts,
    ) -> Result<(), SourceError> {
        let all = Selector::default();
        let selectors = match wanted.cards {
            Some(uuids) => {
                uuids.chunks(NAMES_PER_SELECTOR).map(|some| all.and_any_of("UUID", some)).collect()
            }
            None => vec![all],
        };
        let mut requests = Vec::new();
        for selector in selectors {
            let cards = self.store.count_samples(SHARE, &selector, "UUID", counted_time(period)).await?;
            let size: f64 = cards.iter().map(|(_, samples)| samples + SAMPLES_FOR_LABELS).sum();
            for part in parts(size * wanted.gauges.len() as f64) {
                let counted =
                    cards.iter().filter(|(card, _)| part.has(card.get("UUID"))).map(|(_, it)| it).sum();
                requests.push(self.checked_batch(part.of(&selector), period, wanted.gauges, counted));
            }
        }
        let mut batches = stream::iter(requests).buffered(wanted.requests_at_once);
        while let Some((samples, own_counts)) = batches.try_next().await? {
            digester.add_cards(&samples);
            own_counts.into_iter().for_each(|(metric, count)| *counts.entry(metric).or_default() += count);
        }
        Ok(())
    }

    /// Behind one address there may be a replica that lacks some of the history. So an answer with fewer shares
    /// than were `counted` is asked for again.
    async fn checked_batch(
        &self,
        cards: Selector,
        period: Period,
        gauges: &[Gauge],
        counted: f64,
    ) -> Result<Batch, SourceError> {
        let metrics = Vec::from_iter(gauges.iter().map(|gauge| gauge.name()));
        let time = Digest::time_needed(period);
        let mut given = 0.0;
        for _ in 0..TRIES {
            let answer =
                self.samples(&metrics, &cards, time, time.minutes(), |metric, it| (metric, it)).await?;
            let shares = || answer.iter().filter(|(metric, _)| *metric == SHARE);
            given = shares().map(|(_, series)| series.points.len() as f64).sum();
            // Replicas scrape at different moments, so each series may differ by a sample.
            if given + shares().count() as f64 >= counted {
                let mut batch = Batch::default();
                for (metric, series) in answer {
                    *batch.1.entry(metric).or_default() += count_in(&series, counted_time(period));
                    batch.0.add(Gauge::named(metric).expect("a gauge was asked for"), series);
                }
                return Ok(batch);
            }
        }
        Err(SourceError::Inconsistent { counted, given })
    }
}
