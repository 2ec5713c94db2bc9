//! The ledger's samples, from a scrape or a store, and the present that they give.

use std::collections::{BTreeMap, BTreeSet};

use crate::card::{Card, Standing};
use crate::definitions::{FROZEN_MINUTES, ROW};
use crate::series::LONGEST_INTERVAL_MINUTES;
use crate::tally::Tally;
use crate::{Breakdown, Caveat, Figures, Gauge, Labels, Selection, Series};

/// The samples of some cards.
#[derive(Default)]
pub struct Samples {
    pub(crate) cards: BTreeMap<CardName, Card>,
    upstreams_down: Vec<String>,
    arriving_since: Option<i64>,
}

/// What tells one card from another, in whatever case a store gives it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CardName {
    cluster: String,
    pub uuid: String,
}

impl CardName {
    fn of(labels: &Labels) -> Self {
        Self { cluster: labels.get("cluster").to_lowercase(), uuid: labels.get("UUID").to_lowercase() }
    }
}

impl Samples {
    /// Adds samples of one series. A series may come in several parts.
    pub fn add(&mut self, gauge: Gauge, series: Series) {
        self.cards.entry(CardName::of(&series.labels)).or_default().add(gauge, series);
    }

    /// Notes that the scrapes after a time, in milliseconds, may not have arrived whole.
    pub fn note_arriving_since(&mut self, millis: i64) {
        self.arriving_since = Some(millis);
    }

    /// Notes that the proxy could not scrape a target of an upstream, whose cards are then missing.
    pub fn note_upstream_down(&mut self, upstream: &str) {
        self.upstreams_down.push(upstream.to_owned());
    }

    /// Keeps the cards that have these labels.
    pub fn retain_cards<'a>(&mut self, cards: impl Iterator<Item = &'a Labels>) {
        let kept = BTreeSet::from_iter(cards.map(CardName::of));
        self.cards.retain(|name, _| kept.contains(name));
    }

    /// How many minutes of a gauge's samples [`Self::present`] needs.
    pub fn minutes_needed(gauge: Gauge) -> i64 {
        match gauge {
            Gauge::Joules => FROZEN_MINUTES + 2 * LONGEST_INTERVAL_MINUTES,
            _ => LONGEST_INTERVAL_MINUTES,
        }
    }

    /// The rows of each card's newest scrape, with their own labels and those of a selection. None is left out.
    pub fn rows(&self, selection: &Selection) -> Breakdown {
        self.present(&Selection::default().grouped_by(&[ROW, &Vec::from_iter(selection.labels())].concat()))
    }

    /// The figures of each card's newest scrape.
    pub fn present(&self, selection: &Selection) -> Breakdown {
        let mut tally = Tally::new(selection);
        for upstream in &self.upstreams_down {
            tally.warn(Caveat::UpstreamDown(upstream.clone()));
        }
        let mut has_ledger = false;
        for card in self.cards.values() {
            let rows = card.rows();
            let sightings = card.sightings();
            for (row, readings) in
                Standing::newest(&sightings, self.arriving_since.unwrap_or(i64::MAX)).rows()
            {
                let (labels, state) = rows[row];
                tally.add_row(labels, state, &Figures::of_row(state, &readings));
                has_ledger = true;
            }
        }
        if !has_ledger {
            tally.warn(Caveat::NoLedger);
        }
        tally.finish()
    }
}
