//! One card's samples, put together again into the scrapes that they came from.

use std::collections::HashMap;

use indexmap::IndexMap;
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
    rows: IndexMap<Labels, Points>,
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

/// The rows among which a card is divided at one time.
///
/// A scrape's shares sum to 1, so its rows push out all earlier ones. But a store may take each series from
/// another replica, or have only a part of a scrape. So a row stands until newer ones have filled the card.
#[derive(Clone, Default)]
pub(crate) struct Standing<'a> {
    /// The newest first, each with the part of it that has room on the card.
    rows: Vec<(&'a Sighting, f64)>,
}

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
        let mut identities = HashMap::new();
        let mut sightings = Vec::new();
        for (row, (labels, points)) in self.rows.iter().enumerate() {
            let points = self.in_any_case(labels, points);
            let identity = *identities.entry(labels.only(ROW)).or_insert(row);
            let sighting = |(millis, readings)| Sighting { millis, row, identity, readings };
            sightings.extend(readings_of_row(points).map(sighting));
        }
        sightings.sort_by_key(|sighting| (sighting.millis, sighting.identity));
        sightings.dedup_by_key(|sighting| (sighting.millis, sighting.identity));
        self.apply_board(&mut sightings);
        sightings
    }

    /// A row's points. A store that ignores case may spell the labels of each of its gauges in another way.
    fn in_any_case<'a>(&'a self, labels: &Labels, points: &'a Points) -> [&'a [Point]; Gauge::COUNT] {
        let mut gauges = points.each_ref().map(Vec::as_slice);
        let without_share = self.rows.iter().filter(|(_, other)| other[Gauge::Share as usize].is_empty());
        for (_, other) in without_share.filter(|(other, _)| other.eq_ignoring_case(labels)) {
            for (own, other) in gauges.iter_mut().zip(other).filter(|(own, _)| own.is_empty()) {
                *own = other;
            }
        }
        gauges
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
fn readings_of_row(points: [&[Point]; Gauge::COUNT]) -> impl Iterator<Item = (i64, Readings)> {
    let shares = points[Gauge::Share as usize];
    let mut cursors = points.map(Cursor);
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

/// Divides a card's sightings by their times.
pub(crate) fn instants(sightings: &[Sighting]) -> impl Iterator<Item = &[Sighting]> {
    sightings.chunk_by(|a, b| a.millis == b.millis)
}

impl<'a> Standing<'a> {
    /// Moves on to the rows of a later instant.
    pub(crate) fn advance(&mut self, instant: &'a [Sighting]) {
        self.rows.retain(|(old, _)| {
            instant[0].millis - old.millis <= LONGEST_INTERVAL
                && instant.iter().all(|new| new.identity != old.identity)
        });
        self.rows.extend(instant.iter().map(|row| (row, 1.0)));
        self.rows.rotate_right(instant.len());

        let mut room = 1.0;
        let mut with_room = 0;
        for rows in self.rows.chunk_by_mut(|(a, _), (b, _)| a.millis == b.millis) {
            // At one instant they are too many only where two proxies disagree. Each then counts alike.
            let shares: f64 = rows.iter().map(|(row, _)| row.readings.share).sum();
            let part = if shares > room + NEGLIGIBLE { room / shares } else { 1.0 };
            rows.iter_mut().for_each(|row| row.1 = part);
            with_room += rows.len();
            room -= shares;
            if room < NEGLIGIBLE {
                break;
            }
        }
        self.rows.truncate(with_room);
    }

    /// Each row's place in [`Card::rows`], with its readings.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, Readings)> {
        self.rows.iter().map(|(sighting, part)| (sighting.row, sighting.readings.scaled(*part)))
    }

    /// How much is known of the card: its shares and readings, weighted by the shares.
    fn knowledge(&self) -> f64 {
        let known = |row: Readings| row.share * (1 + row.measured().iter().flatten().count()) as f64;
        self.rows().map(|(_, readings)| known(readings)).sum()
    }

    /// The rows that stand now. A scrape after the time `settled` may have only half arrived, so it does not
    /// count while it tells less than the one before.
    pub(crate) fn newest(sightings: &'a [Sighting], settled: i64) -> Self {
        let [mut standing, mut newest] = [Self::default(), Self::default()];
        for instant in instants(sightings) {
            standing.advance(instant);
            if instant[0].millis <= settled || standing.knowledge() > newest.knowledge() - NEGLIGIBLE {
                newest.rows.clone_from(&standing.rows);
            }
        }
        newest
    }
}
