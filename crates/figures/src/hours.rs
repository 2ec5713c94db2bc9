//! From scrapes to hours: each scrape of a card counts for the time that it stood.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::card::{self, Card};
use crate::series::{INTERVALS_COMPARED, LONGEST_INTERVAL_MINUTES, spans};
use crate::tally::Tally;
use crate::{
    Breakdown, Coverage, Figures, Group, MINUTE_MILLIS, Period, Prices, Readings, Samples, Selection, Series,
    State, Steps,
};

/// The labels that tell one unplaced grant from another, whichever proxy served it.
const GRANT_KEY: &[&str] = &["cluster", "namespace", "pod", "container", "resource"];

/// The sums of a period, in the making. The period is given in pieces, and each piece in batches of cards.
pub struct Hours<'a> {
    period: Period,
    prices: &'a Prices,
    tally: Tally,
    /// Whether any card was scraped in each minute, from the one before the period to the one after it.
    scraped: Vec<bool>,
    steps: Option<Steps>,
    /// The rows at the end of each step, by the step's last millisecond.
    moments: BTreeMap<i64, Tally>,
}

/// What a period came to.
#[derive(Debug)]
pub struct History {
    /// The sums, in which each figure is multiplied by hours.
    pub breakdown: Breakdown,
    /// How much of the period the samples cover.
    pub coverage: Coverage,
    /// The figures at even steps, if those were asked for.
    pub timeline: Option<Timeline>,
}

/// The rows that pass the filters, at the end of each step.
#[derive(Debug)]
pub struct Timeline {
    /// When they were read.
    pub steps: Steps,
    moments: Vec<Breakdown>,
}

impl Timeline {
    /// One figure at each step.
    pub fn values(&self, figure: impl Fn(&Group<'_>) -> Option<f64>) -> Vec<Option<f64>> {
        self.moments.iter().map(|moment| figure(&moment.fleet())).collect()
    }
}

impl<'a> Hours<'a> {
    /// With `steps`, the result has a timeline too.
    pub fn new(selection: &Selection, period: Period, prices: &'a Prices, steps: Option<Steps>) -> Self {
        let by_state = selection.grouped_by(&[]);
        let moment = |end: i64| (end * MINUTE_MILLIS - 1, Tally::new(&by_state));
        Self {
            period,
            prices,
            tally: Tally::new(selection),
            scraped: vec![false; period.minutes() as usize + 2],
            steps,
            moments: steps.into_iter().flat_map(Steps::ends).map(moment).collect(),
        }
    }

    /// The time whose scrapes can stand in a piece, or tell that its first or last minute is covered.
    pub fn time_of_scrapes(piece: Period) -> Period {
        Period { start: piece.start - LONGEST_INTERVAL_MINUTES, end: piece.end + 1 }
    }

    /// The time whose samples bear on a piece. With these, it does not matter where a period is cut.
    ///
    /// The scrape that stands at the piece's start is up to one interval old. Its usual interval, and whether
    /// its card is frozen, are told from the samples before it.
    pub fn time_needed(piece: Period) -> Period {
        let before = LONGEST_INTERVAL_MINUTES * (1 + INTERVALS_COMPARED as i64);
        Period { start: piece.start - before, end: piece.end + LONGEST_INTERVAL_MINUTES }
    }

    /// Adds the hours of some cards in a piece of the period.
    pub fn add_cards(&mut self, samples: &Samples, piece: Period) {
        for card in samples.cards.values() {
            self.add_card(card, piece);
        }
    }

    fn add_card(&mut self, card: &Card, piece: Period) {
        let rows = card.rows();
        let prices = Vec::from_iter(rows.iter().map(|(labels, _)| self.prices.of(labels.get("modelName"))));
        let sightings = card.sightings();
        let scrapes = card::scrapes(&sightings);
        let times = Vec::from_iter(scrapes.iter().map(|scrape| scrape[0].millis));

        let mut sums = vec![Figures::default(); rows.len()];
        for (scrape, span) in scrapes.iter().zip(spans(&times)) {
            self.note_scrape(span.start);
            let Some(span) = within(span, piece) else { continue };
            let hours = hours_of(&span);
            self.tally.add_cards(hours);
            for sighting in *scrape {
                let (labels, state) = rows[sighting.row];
                let price = prices[sighting.row].at(span.start / MINUTE_MILLIS);
                sums[sighting.row].add_row(state, &sighting.readings, hours);
                sums[sighting.row].add_cost(sighting.readings.share * hours, price);
                for (_, moment) in self.moments.range_mut(span.clone()) {
                    moment.add_row(labels, state, &Figures::of_row(state, &sighting.readings));
                }
            }
        }
        for ((labels, state), sum) in rows.into_iter().zip(sums) {
            if sum.gpus().is_some() {
                self.tally.add_row(labels, state, &sum);
            }
        }
    }

    fn note_scrape(&mut self, millis: i64) {
        let index = usize::try_from(millis / MINUTE_MILLIS - (self.period.start - 1));
        if let Some(is_scraped) = index.ok().and_then(|index| self.scraped.get_mut(index)) {
            *is_scraped = true;
        }
    }

    /// Adds the hours of the grants that no row shows, in a piece of the period.
    pub fn add_unplaced(&mut self, series: &[Series], piece: Period) {
        let mut grants = BTreeMap::<_, Vec<_>>::new();
        for (index, Series { labels, points }) in series.iter().enumerate() {
            grants
                .entry(labels.only(GRANT_KEY))
                .or_default()
                .extend(points.iter().map(|point| (point, index)));
        }
        let mut sums = BTreeMap::<usize, Figures>::new();
        for mut points in grants.into_values() {
            points.sort_by_key(|(point, _)| point.millis);
            points.dedup_by_key(|(point, _)| point.millis);
            let times = Vec::from_iter(points.iter().map(|(point, _)| point.millis));
            for ((point, index), span) in points.into_iter().zip(spans(&times)) {
                let Some(span) = within(span, piece) else { continue };
                let granted = Readings { share: point.value, ..Readings::default() };
                sums.entry(index).or_default().add_row(State::Unseen, &granted, hours_of(&span));
            }
        }
        for (index, sum) in sums {
            self.tally.add_unseen(&series[index].labels, &sum);
        }
    }

    /// The result, once every piece has been added.
    pub fn finish(self) -> History {
        let is_scraped = |minute: i64| self.scraped[(minute - (self.period.start - 1)) as usize];
        let moments = self.moments.into_values().map(Tally::finish).collect();
        History {
            coverage: Coverage::new(self.period, is_scraped),
            breakdown: self.tally.finish(),
            timeline: self.steps.map(|steps| Timeline { steps, moments }),
        }
    }
}

/// The part of a span that is in a period, if there is one.
fn within(span: Range<i64>, period: Period) -> Option<Range<i64>> {
    let part = span.start.max(period.start * MINUTE_MILLIS)..span.end.min(period.end * MINUTE_MILLIS);
    (!part.is_empty()).then_some(part)
}

fn hours_of(span: &Range<i64>) -> f64 {
    (span.end - span.start) as f64 / (60 * MINUTE_MILLIS) as f64
}
