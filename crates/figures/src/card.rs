//! One card's samples, put together again into the scrapes that they came from.

use std::collections::BTreeMap;

use strum::EnumCount;

use crate::definitions::{FROZEN_MINUTES, ROW};
use crate::figures::NEGLIGIBLE;
use crate::series::{Cursor, LONGEST_INTERVAL};
use crate::{Gauge, Labels, MINUTE_MILLIS, Point, Readings, Series, State};

/// The points of each gauge, in order of time.
type Points = [Vec<Point>; Gauge::COUNT];

/// All that is known of one card, from any number of proxies.
#[derive(Default)]
pub(crate) struct Card {
    /// By all of a series' labels, so the same row from two proxies is here twice.
    rows: BTreeMap<Labels, Points>,
    board: Points,
}

/// One row in one scrape.
pub(crate) struct Sighting {
    pub millis: i64,
    /// The row's place in [`Card::rows`].
    pub row: usize,
    /// A number that is the same for the same row from any proxy.
    identity: usize,
    pub readings: Readings,
}

/// The rows of one scrape. There is at least one.
pub(crate) type Scrape<'a> = &'a [Sighting];

impl Card {
    pub(crate) fn add(&mut self, gauge: Gauge, series: Series) {
        let gauges = match gauge {
            Gauge::Celsius | Gauge::Joules => &mut self.board,
            _ => self.rows.entry(series.labels).or_default(),
        };
        let points = &mut gauges[gauge as usize];
        if points.is_empty() {
            *points = series.points;
        } else {
            points.extend(series.points);
            points.sort_by_key(|point| point.millis);
            points.dedup_by_key(|point| point.millis);
        }
    }

    /// The labels and the state of each row.
    pub(crate) fn rows(&self) -> Vec<(&Labels, State)> {
        self.rows.keys().map(|labels| (labels, State::of_row(labels))).collect()
    }

    /// Each row in each scrape, in order of time. Proxies that were scraped at the same instant count once.
    pub(crate) fn sightings(&self) -> Vec<Sighting> {
        let mut identities = BTreeMap::new();
        let mut sightings = Vec::new();
        for (row, (labels, points)) in self.rows.iter().enumerate() {
            let identity = *identities.entry(labels.only(ROW)).or_insert(row);
            let sighting = |(millis, readings)| Sighting { millis, row, identity, readings };
            sightings.extend(readings_of_row(points).map(sighting));
        }
        sightings.sort_by_key(|sighting| (sighting.millis, sighting.identity));
        sightings.dedup_by_key(|sighting| (sighting.millis, sighting.identity));
        self.apply_board(&mut sightings);
        sightings
    }

    /// Gives each row its card's temperature, and takes all readings from the rows of a frozen card.
    fn apply_board(&self, sightings: &mut [Sighting]) {
        let cursor = |gauge| Cursor(&self.board[gauge as usize]);
        let [mut celsius, mut joules, mut earlier_joules] =
            [Gauge::Celsius, Gauge::Joules, Gauge::Joules].map(cursor);
        for Sighting { millis, readings, .. } in sightings {
            if is_frozen(joules.at(*millis), earlier_joules.at(*millis - FROZEN_MINUTES * MINUTE_MILLIS)) {
                *readings = Readings { share: readings.share, ..Readings::default() };
            } else {
                readings.celsius = celsius.at(*millis);
            }
        }
    }
}

/// A card at rest still draws power, so a still energy counter means that the exporter repeats old readings.
/// A card without a meter can report a constant 0.
fn is_frozen(joules: Option<f64>, earlier_joules: Option<f64>) -> bool {
    joules > Some(0.0) && joules == earlier_joules
}

/// A row's readings at each sample of its share.
///
/// The gauges of one scrape mostly have one time, but a store may take each series from another replica. So a
/// reading counts for a share that is within half an interval of it.
fn readings_of_row(points: &Points) -> impl Iterator<Item = (i64, Readings)> {
    let shares = &points[Gauge::Share as usize];
    let mut cursors = points.each_ref().map(|points| Cursor(points));
    shares.iter().enumerate().map(move |(index, &Point { millis, value: share })| {
        let since_last = index.checked_sub(1).map(|last| millis - shares[last].millis);
        let until_next = shares.get(index + 1).map(|next| next.millis - millis);
        let interval = since_last.into_iter().chain(until_next).fold(LONGEST_INTERVAL, i64::min);
        let reach = (interval + 1) / 2;
        let mut read = |gauge: Gauge| cursors[gauge as usize].newest_in(millis - reach, millis + reach - 1);
        let readings = Readings {
            share,
            busy: read(Gauge::Busy),
            sm_busy: read(Gauge::SmBusy),
            tensor_busy: read(Gauge::TensorBusy),
            video_busy: read(Gauge::VideoBusy),
            memory_used_bytes: read(Gauge::MemoryUsedBytes),
            watts: read(Gauge::Watts),
            celsius: None,
        };
        (millis, readings)
    })
}

/// Divides a card's sightings into scrapes.
///
/// The rows of a scrape mostly have one time. Where they have not, they are known by their shares, which sum
/// to 1.
pub(crate) fn scrapes(sightings: &[Sighting]) -> Vec<Scrape<'_>> {
    let mut scrapes: Vec<Scrape<'_>> = Vec::new();
    let mut end = 0;
    for instant in sightings.chunk_by(|a, b| a.millis == b.millis) {
        end += instant.len();
        match scrapes.last_mut() {
            Some(scrape) if lacks(scrape, instant) => {
                *scrape = &sightings[end - instant.len() - scrape.len()..end];
            }
            _ => scrapes.push(instant),
        }
    }
    scrapes
}

/// Whether some later rows can be the rest of a scrape.
fn lacks(scrape: Scrape<'_>, later: &[Sighting]) -> bool {
    let is_new = |row: &Sighting| scrape.iter().all(|known| known.identity != row.identity);
    shares(scrape) + shares(later) < 1.0 + NEGLIGIBLE
        && later[0].millis - scrape[0].millis < LONGEST_INTERVAL
        && later.iter().all(is_new)
}

fn shares(rows: &[Sighting]) -> f64 {
    rows.iter().map(|row| row.readings.share).sum()
}

/// The scrape that stands now. With two proxies, during a rollout or after the store restarts, an older one
/// can still name the card's last holder. A scrape that has only half arrived does not count yet.
pub(crate) fn newest<'a>(scrapes: &[Scrape<'a>]) -> Option<Scrape<'a>> {
    let whole = scrapes.iter().rev().take(2).find(|scrape| shares(scrape) > 1.0 - NEGLIGIBLE);
    whole.or(scrapes.last()).copied()
}
