//! The ledger's samples, from a scrape or a store, and the present that they give.

use std::collections::BTreeMap;

use crate::card::{self, Card};
use crate::definitions::{CARD_KEY, FROZEN_MINUTES};
use crate::series::LONGEST_INTERVAL_MINUTES;
use crate::tally::Tally;
use crate::{Breakdown, Caveat, Figures, Gauge, Labels, Selection, Series};

/// The samples of some cards.
#[derive(Default)]
pub struct Samples {
    pub(crate) cards: BTreeMap<Labels, Card>,
    upstreams_down: Vec<String>,
}

impl Samples {
    /// Adds samples of one series. A series may come in several parts.
    pub fn add(&mut self, gauge: Gauge, series: Series) {
        self.cards.entry(series.labels.only(CARD_KEY)).or_default().add(gauge, series);
    }

    /// Notes that the proxy could not scrape a target of an upstream, whose cards are then missing.
    pub fn note_upstream_down(&mut self, upstream: &str) {
        self.upstreams_down.push(upstream.to_owned());
    }

    /// Keeps some of the cards, which are named by the labels [`CARD_KEY`].
    pub fn retain_cards(&mut self, is_kept: impl Fn(&Labels) -> bool) {
        self.cards.retain(|name, _| is_kept(name));
    }

    /// How many minutes of a gauge's samples [`Self::present`] needs.
    pub fn minutes_needed(gauge: Gauge) -> i64 {
        match gauge {
            Gauge::Joules => FROZEN_MINUTES + 2 * LONGEST_INTERVAL_MINUTES,
            _ => LONGEST_INTERVAL_MINUTES,
        }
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
            let Some(scrape) = card::newest(&card::scrapes(&sightings)) else { continue };
            has_ledger = true;
            tally.add_cards(1.0);
            for sighting in scrape {
                let (labels, state) = rows[sighting.row];
                tally.add_row(labels, state, &Figures::of_row(state, &sighting.readings));
            }
        }
        if !has_ledger {
            tally.warn(Caveat::NoLedger);
        }
        tally.finish()
    }
}
