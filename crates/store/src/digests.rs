//! Fetches all that a digest of some time is made of.

use futures_util::{StreamExt, TryStreamExt, stream};
use labelgraft_figures::definitions::recorded::{ALLOCATION, PRICE};
use labelgraft_figures::facts::{CAPACITY, JOB_CREATED, JOB_ENDED, JOB_REQUEUED, JOB_STARTED, JOB_STATE};
use labelgraft_figures::{Digest, Digester, Gauge, Levels, Period, Prices, Samples, Steps};
use labelgraft_jobs::names::POD_RUNNING_DEVICES;
use labelgraft_ledger::names::{SHARE, UNPLACED};

use crate::census::{Census, Counts, count_in};
use crate::levels::{ByMetric, OF_RUNS};
use crate::parts::{SAMPLES_FOR_LABELS, parts};
use crate::reader::Reader;
use crate::selector::Selector;
use crate::{SourceError, UPSTREAM_UP};

/// The most names of nodes or cards in one selector. Many gateways refuse a URL of over 8 KiB.
pub(crate) const NAMES_PER_SELECTOR: usize = 50;

/// How often a store is asked, while what it gives and what it counts differ.
const TRIES: usize = 10;

/// Two replicas scrape at different moments, and so agree on only this part of a time.
const NEARLY_ALL: f64 = 0.9;

/// The metrics beside the shares that tell whether an answer is from a replica with all of the history.
const COUNTED: [&str; 3] = [CAPACITY.metric, UPSTREAM_UP, PRICE];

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

/// The samples of some cards, with the number of each gauge's.
type Batch = (Samples, Counts);

impl Wanted<'_> {
    fn is_priced(&self) -> bool {
        self.gauges.len() > 1 && self.cards.is_none()
    }

    /// The metrics beside the cards' gauges.
    fn metrics(&self, needs_recorded_prices: bool) -> Vec<&'static str> {
        let mut metrics = self.levels.to_vec();
        if self.cards.is_none() {
            metrics.extend([CAPACITY.metric, UPSTREAM_UP]);
        }
        if self.is_priced() {
            metrics.push(UNPLACED);
            metrics.extend(if needs_recorded_prices { &[PRICE, ALLOCATION][..] } else { &[] });
        }
        if self.runs {
            metrics.extend(OF_RUNS);
        }
        metrics
    }

    fn card_selectors(&self) -> Vec<Selector> {
        let all = Selector::default();
        match self.cards {
            Some(uuids) => {
                uuids.chunks(NAMES_PER_SELECTOR).map(|some| all.and_any_of("UUID", some)).collect()
            }
            None => vec![all],
        }
    }
}

impl Reader<'_> {
    /// The digest of some steps, which are a week or less, with the number of samples that it was made of.
    pub(crate) async fn digest(
        &self,
        steps: Steps,
        wanted: Wanted<'_>,
    ) -> Result<(Digest, Counts), SourceError> {
        let metrics = wanted.metrics(self.card.prices.is_none());
        let counted = Vec::from_iter(COUNTED.into_iter().filter(|metric| metrics.contains(metric)));
        let mut tries = 0;
        loop {
            let mut censuses = Vec::new();
            for selector in wanted.card_selectors() {
                let cards = (!wanted.gauges.is_empty()).then_some(&selector);
                let census = self.store.census(cards, &counted, steps.period).await?;
                censuses.push((selector, census));
            }
            let (digest, counts) = self.checked_digest(steps, wanted, &metrics, &censuses).await?;
            // Counts from a replica with less history would let the other answers come from it too.
            let shares = counts.get(SHARE).copied().unwrap_or(0.0);
            tries += 1;
            let is_checked = !counted.is_empty() && self.store.simulated.is_none();
            if tries == TRIES || !is_checked || !censuses[0].1.is_short_of(shares) {
                return Ok((digest, counts));
            }
        }
    }

    async fn checked_digest(
        &self,
        steps: Steps,
        wanted: Wanted<'_>,
        metrics: &[&'static str],
        censuses: &[(Selector, Census)],
    ) -> Result<(Digest, Counts), SourceError> {
        let period = steps.period;
        let counted = censuses.first().map(|(_, census)| census.totals.clone()).unwrap_or_default();
        let (mut levels, mut counts) = self.checked_levels(metrics, period, &counted).await?;
        let mut take = |metric| levels.remove(metric).unwrap_or_default();

        let recorded_prices = Prices::recorded(&take(PRICE), &take(ALLOCATION));
        let prices = self.card.prices.as_ref().unwrap_or(&recorded_prices);
        let capacities = take(CAPACITY.metric);
        let mut digester = Digester::new(steps, &self.card.zone, prices, &capacities, &take(UPSTREAM_UP));
        digester.add_unplaced(&take(UNPLACED));
        digester.add_runs(
            &take(JOB_STATE.metric),
            [JOB_CREATED, JOB_STARTED, JOB_ENDED, JOB_REQUEUED].map(|it| take(it.metric)).each_ref(),
        );
        for metric in wanted.levels {
            digester.add_levels(metric, &take(metric));
        }
        if !wanted.gauges.is_empty() {
            self.add_cards(&mut digester, period, wanted, censuses, &mut counts).await?;
        }
        if wanted.is_priced() {
            for nodes in digester.dark_nodes().chunks(NAMES_PER_SELECTOR) {
                digester.add_running(&self.running(nodes, period, &capacities).await?);
            }
        }
        Ok((digester.finish(), counts))
    }

    async fn checked_levels(
        &self,
        metrics: &[&'static str],
        period: Period,
        counted: &Counts,
    ) -> Result<(ByMetric, Counts), SourceError> {
        let mut tries = 0;
        loop {
            let (levels, counts) = self.levels(metrics, &Selector::default(), period).await?;
            let given = |metric| counts.get(metric).copied().unwrap_or(0.0);
            let series = |metric| levels.get(metric).map_or(0.0, |levels| levels.series() as f64);
            // As with the shares, each series may differ by a sample.
            let mut short = counted.iter().filter(|&(metric, &count)| given(metric) + series(metric) < count);
            tries += 1;
            match short.next() {
                None => return Ok((levels, counts)),
                Some(_) if tries < TRIES => {}
                // A price that is no number is counted and never given. Its hours are told as unpriced.
                Some((&PRICE, _)) => return Ok((levels, counts)),
                Some((metric, &counted)) => {
                    return Err(SourceError::Inconsistent { counted, given: given(metric) });
                }
            }
        }
    }

    /// The devices that ran on some nodes. The nodes' capacities come in the same answer, and tell whether it is
    /// from a replica that has the history.
    async fn running(
        &self,
        nodes: &[String],
        period: Period,
        capacities: &Levels,
    ) -> Result<Levels, SourceError> {
        let listed = |levels: &Levels| {
            levels.minutes_in(period, |labels| nodes.iter().any(|it| it == labels.get("node")))
        };
        let on_nodes = Selector::default().and_any_of("node", nodes);
        let (counted, mut given) = (listed(capacities), 0.0);
        for _ in 0..TRIES {
            let (mut levels, _) =
                self.levels(&[POD_RUNNING_DEVICES, CAPACITY.metric], &on_nodes, period).await?;
            given = levels.get(CAPACITY.metric).map_or(0.0, listed);
            if given >= NEARLY_ALL * counted {
                return Ok(levels.remove(POD_RUNNING_DEVICES).unwrap_or_default());
            }
        }
        Err(SourceError::Inconsistent { counted, given })
    }

    /// Fetches the cards' samples in parts that fit.
    async fn add_cards(
        &self,
        digester: &mut Digester<'_>,
        period: Period,
        wanted: Wanted<'_>,
        censuses: &[(Selector, Census)],
        counts: &mut Counts,
    ) -> Result<(), SourceError> {
        let mut requests = Vec::new();
        for (selector, Census { cards, .. }) in censuses {
            let size: f64 = cards.iter().map(|(_, samples)| samples + SAMPLES_FOR_LABELS).sum();
            for part in parts(size * wanted.gauges.len() as f64) {
                let counted =
                    cards.iter().filter(|(card, _)| part.has(card.get("UUID"))).map(|(_, it)| it).sum();
                requests.push(self.checked_batch(part.of(selector), period, wanted.gauges, counted));
            }
        }
        let mut batches = stream::iter(requests).buffered(wanted.requests_at_once);
        while let Some((samples, own_counts)) = batches.try_next().await? {
            digester.add_cards(&samples);
            own_counts.into_iter().for_each(|(metric, count)| *counts.entry(metric).or_default() += count);
        }
        Ok(())
    }

    /// An answer with fewer shares than were `counted` is asked for again.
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
                    *batch.1.entry(metric).or_default() += count_in(&series, period);
                    batch.0.add(Gauge::named(metric).expect("a gauge was asked for"), series);
                }
                return Ok(batch);
            }
        }
        Err(SourceError::Inconsistent { counted, given })
    }
}
