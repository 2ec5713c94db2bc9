//! What a store has of a period, found before any figure is asked for.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::api::Series;
use super::promql::{FROZEN_MINUTES, Hazards};
use super::{QUERIES_AT_ONCE, Store, promql};
use crate::figures::{BUSY, SHARE, VIDEO_BUSY, WATTS};
use crate::period::start_of;
use crate::prices::{PriceHistory, REACH_MINUTES};
use crate::{Coverage, Period, SourceError};

/// The most time that one query is about.
pub(super) const MAX_PIECE_MINUTES: i64 = 24 * 60;

/// An overlap counts for the whole block of this many minutes that it is in. That keeps the pieces few.
const BLOCK_MINUTES: i64 = 20;

/// How long a store may go on giving a sample. Prometheus' default is 5 minutes.
const LOOKBACK_MINUTES: i64 = 15;

/// The values of a query that gives one series at most, by minute.
type Values = BTreeMap<i64, f64>;

/// The extent and shape of a store's ledger in one period.
pub(super) struct Survey {
    pub coverage: Coverage,
    findings: Findings,
}

/// When the store has the ledger, and when plain sums are not enough. A set is of minutes, unless its name
/// says otherwise.
#[derive(Default)]
struct Findings {
    scraped: BTreeSet<i64>,
    /// Of the share, on the fullest day.
    samples_per_minute: i64,
    blocks_with_overlap: BTreeSet<i64>,
    missing_readings: BTreeSet<i64>,
    frozen: BTreeSet<i64>,
    video: BTreeSet<i64>,
    unseen: BTreeSet<i64>,
}

impl Findings {
    fn add(&mut self, other: Self) {
        self.scraped.extend(other.scraped);
        self.samples_per_minute = self.samples_per_minute.max(other.samples_per_minute);
        self.blocks_with_overlap.extend(other.blocks_with_overlap);
        self.missing_readings.extend(other.missing_readings);
        self.frozen.extend(other.frozen);
        self.video.extend(other.video);
        self.unseen.extend(other.unseen);
    }
}

fn meets(minutes: &BTreeSet<i64>, period: Period) -> bool {
    minutes.range(period.start..period.end).next().is_some()
}

/// A count has no value where there is nothing to count.
fn count_at(counts: &Values, minute: i64) -> f64 {
    counts.get(&minute).copied().unwrap_or(0.0)
}

impl Survey {
    /// How many samples of one gauge a query reads for each minute.
    pub(super) fn samples_per_minute(&self) -> i64 {
        self.findings.samples_per_minute
    }

    /// Whether the store may give series of several scrapes of one card, in or near this minute.
    pub(super) fn has_overlap(&self, minute: i64) -> bool {
        self.findings.blocks_with_overlap.contains(&minute.div_euclid(BLOCK_MINUTES))
    }

    /// What the queries about a piece must allow for. Scrapes must overlap in all of it, or in none.
    pub(super) fn hazards(&self, piece: Period) -> Hazards {
        Hazards {
            overlap: self.has_overlap(piece.start),
            frozen: meets(&self.findings.frozen, piece),
            video: meets(&self.findings.video, piece),
        }
    }

    /// Whether any row lacks its activity or power, in a period without overlap.
    pub(super) fn misses_readings(&self, period: Period) -> bool {
        meets(&self.findings.missing_readings, period)
    }

    pub(super) fn may_have_unseen(&self, period: Period) -> bool {
        meets(&self.findings.unseen, period)
    }
}

impl Store {
    /// `progress` is told the part of the period that has been surveyed.
    pub(super) async fn survey(
        &self,
        period: Period,
        progress: &mut impl FnMut(f64),
    ) -> Result<Survey, SourceError> {
        let mut findings = Findings::default();
        let wider = Period { start: period.start - 1, end: period.end + 1 };
        // A little under a day, so that one query covers it with the time that the store looks back.
        let days = Vec::from_iter(wider.pieces(MAX_PIECE_MINUTES - LOOKBACK_MINUTES));
        let mut surveys = stream::iter(&days).map(|&day| self.survey_day(day)).buffered(QUERIES_AT_ONCE);
        for day in &days {
            findings.add(surveys.try_next().await?.unwrap_or_default());
            progress((day.end - wider.start) as f64 / wider.minutes() as f64);
        }
        let coverage = Coverage::new(period, &findings.scraped);
        self.check_labels_honoured(&coverage).await?;
        Ok(Survey { coverage, findings })
    }

    async fn survey_day(&self, day: Period) -> Result<Findings, SourceError> {
        let mut findings = Findings { scraped: self.minutes_scraped(day).await?, ..Findings::default() };
        findings.frozen = self.minutes_maybe_frozen(day).await?;
        findings.video.extend(self.whole_if_any(promql::any_video, day).await?);
        findings.unseen.extend(self.whole_if_any(promql::any_unseen, day).await?);

        let mut overlap = Vec::from_iter(self.values(&promql::excess_shares(), day).await?.into_keys());
        let samples = self.samples(SHARE, day).await?;
        findings.samples_per_minute = samples / (findings.scraped.len() as i64 + LOOKBACK_MINUTES);

        // A reading that has as many samples as the share is in every scrape of every row. It is then never
        // missing, and never outlasts its row, so the costly counts for each minute can be spared.
        let mut rows = None;
        for gauge in [BUSY, WATTS] {
            if self.samples(gauge, day).await? == samples {
                continue;
            }
            let rows = match &mut rows {
                Some(rows) => rows,
                None => rows.insert(self.values(&promql::given(SHARE), day).await?),
            };
            let given = self.values(&promql::given(gauge), day).await?;
            let scraped = self.values(&promql::scraped(gauge), day).await?;
            for minute in day.start..day.end {
                if count_at(&given, minute) > count_at(&scraped, minute) {
                    overlap.push(minute);
                }
                if count_at(&given, minute) < count_at(rows, minute) {
                    findings.missing_readings.insert(minute);
                }
            }
        }
        if !findings.video.is_empty() && self.samples(VIDEO_BUSY, day).await? != samples {
            overlap.extend(self.values(&promql::lingering(VIDEO_BUSY), day).await?.into_keys());
        }
        findings.blocks_with_overlap.extend(overlap.iter().map(|minute| minute.div_euclid(BLOCK_MINUTES)));
        Ok(findings)
    }

    /// The minutes in which any row was scraped. The first card of each node usually settles that.
    async fn minutes_scraped(&self, period: Period) -> Result<BTreeSet<i64>, SourceError> {
        let mut minutes = self.values(&promql::scraped(&format!(r#"{SHARE}{{gpu="0"}}"#)), period).await?;
        let mut open = (period.start..period.end).filter(|minute| !minutes.contains_key(minute));
        if let Some(start) = open.next() {
            let end = open.next_back().unwrap_or(start) + 1;
            minutes.extend(self.values(&promql::scraped(SHARE), Period { start, end }).await?);
        }
        Ok(minutes.into_keys().collect())
    }

    /// The number of a gauge's samples in the period, and in the time that the store looks back from it.
    async fn samples(&self, gauge: &str, period: Period) -> Result<i64, SourceError> {
        let count = |piece: Period| async move {
            let answer =
                self.query(&promql::samples(gauge, piece.minutes()), (piece.end * 60) as f64).await?;
            Ok(answer.first().map_or(0, |count| count.value as i64))
        };
        let wider = Period { start: period.start - LOOKBACK_MINUTES, end: period.end };
        Ok(within_limits(wider, count).await?.iter().sum())
    }

    /// The minutes in which a card may be frozen, found much more cheaply than the frozen cards themselves.
    ///
    /// Time is cut into windows half as long as a freeze, so that each freeze has a whole window in it, in which
    /// the card's counter stands still. A freeze is missed only if the counter has no sample in that window.
    pub(super) async fn minutes_maybe_frozen(&self, period: Period) -> Result<BTreeSet<i64>, SourceError> {
        let window = FROZEN_MINUTES / 2;
        let reach = FROZEN_MINUTES + window;
        let search = |piece: Period| async move {
            let start = (piece.start - reach).div_euclid(window) * window;
            let end = (piece.end + window - 1).div_euclid(window) * window;
            let windows = Period { start, end };
            let count = |query: fn(i64) -> String| async move {
                Ok::<_, SourceError>(by_minute(self.query_every(&query(window), windows, window).await?))
            };
            let still = count(promql::still_meters).await?;
            let at_zero =
                if still.is_empty() { Values::new() } else { count(promql::meters_at_zero).await? };
            let mut minutes = Vec::new();
            for Period { start, end } in windows.pieces(window) {
                if count_at(&still, end - 1) != count_at(&at_zero, end - 1) {
                    minutes.extend(start..end + reach);
                }
            }
            Ok(minutes)
        };
        Ok(within_limits(period, search).await?.into_iter().flatten().collect())
    }

    /// All minutes of each piece of the period for which a query about its length has a value.
    async fn whole_if_any(&self, query: fn(i64) -> String, period: Period) -> Result<Vec<i64>, SourceError> {
        let search = |piece: Period| async move {
            let query = query(piece.minutes() + LOOKBACK_MINUTES);
            let answer = self.query(&query, (piece.end * 60) as f64).await?;
            Ok((!answer.is_empty()).then_some(piece.start..piece.end))
        };
        Ok(within_limits(period, search).await?.into_iter().flatten().flatten().collect())
    }

    async fn values(&self, query: &str, period: Period) -> Result<Values, SourceError> {
        Ok(by_minute(self.query_minutes_within_limits(query, period).await?))
    }

    async fn check_labels_honoured(&self, coverage: &Coverage) -> Result<(), SourceError> {
        let (Some(first), Some(last)) = (coverage.covered().first(), coverage.covered().last()) else {
            return Ok(());
        };
        let period = Period { start: first.start, end: last.end };
        match self.values(&promql::rows_with_exported_pod(), period).await?.into_keys().next_back() {
            Some(minute) => Err(SourceError::LabelsNotHonoured(start_of(minute).to_string())),
            None => Ok(()),
        }
    }

    pub(super) async fn recorded_prices(&self, period: Period) -> Result<PriceHistory, SourceError> {
        let wider = Period { start: period.start - REACH_MINUTES, end: period.end + REACH_MINUTES };
        let mut prices = PriceHistory::default();
        for series in self.query_minutes_within_limits(&promql::prices(), wider).await? {
            for point in series.points {
                prices.record(series.labels.get("modelName"), point.minute, point.value);
            }
        }
        Ok(prices)
    }

    /// The answers for each piece of the period, in order of time.
    async fn query_minutes_within_limits(
        &self,
        query: &str,
        period: Period,
    ) -> Result<Vec<Series>, SourceError> {
        let answers = within_limits(period, |piece| self.query_minutes(query, piece)).await?;
        Ok(answers.into_iter().flatten().collect())
    }
}

fn by_minute(answer: Vec<Series>) -> Values {
    let points = answer.into_iter().flat_map(|series| series.points);
    points.map(|point| (point.minute, point.value)).collect()
}

/// Asks about a period piece by piece, and halves the pieces whenever the store finds one too large.
pub(super) async fn within_limits<T, F: Future<Output = Result<T, SourceError>>>(
    period: Period,
    ask: impl Fn(Period) -> F,
) -> Result<Vec<T>, SourceError> {
    let mut answers = Vec::new();
    let mut start = period.start;
    let mut minutes = MAX_PIECE_MINUTES;
    while start < period.end {
        let piece = Period { start, end: period.end.min(start + minutes) };
        match ask(piece).await {
            Ok(answer) => {
                answers.push(answer);
                start = piece.end;
            }
            Err(error) if error.is_over_limit() && piece.minutes() > 1 => minutes = piece.minutes() / 2,
            Err(error) => return Err(error),
        }
    }
    Ok(answers)
}
