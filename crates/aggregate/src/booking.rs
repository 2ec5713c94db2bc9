//! Turns the entries of one target's ledger into served series.

use labelgraft_enrich::{Joiner, Series, Splicer, Text};
use labelgraft_ledger::{Card, Entry, names};

use crate::families::Families;
use crate::tally::Loss;
use crate::{Ended, Scrape};

/// Whether no earlier target has spoken of the same card.
#[derive(Clone, Copy)]
pub(crate) struct IsFirst {
    pub in_upstream: bool,
    pub in_scrape: bool,
}

/// What gives the entries their labels, and where their series go.
pub(crate) struct Booking<'a, 's> {
    pub scrape: &'a Scrape<'a>,
    pub joiner: Joiner<'s>,
    pub splicer: Splicer<'s>,
    pub ended: &'a mut Ended<'s>,
    pub computed: &'a mut Families,
}

impl Booking<'_, '_> {
    /// Books all of a card's entries, and notes in each portion the team and the user that its series got.
    pub(crate) fn book_card(&mut self, card: &mut Card, is_first: IsFirst) {
        for index in 0..card.portions.len() {
            let mut team = Text::default();
            let mut user = Text::default();
            for entry in card.entries(&card.portions[index]) {
                self.book(&entry, is_first, |series| {
                    if entry.family == names::SHARE {
                        team = series.get("team").into();
                        user = series.get("user").into();
                    }
                });
            }
            card.portions[index].team = team;
            card.portions[index].user = user;
        }
        for entry in card.board_entries() {
            self.book(&entry, is_first, |_| {});
        }
    }

    /// Serves one entry and shows it to the rollups. `see` is shown its series.
    pub(crate) fn book(&mut self, entry: &Entry<'_>, is_first: IsFirst, see: impl FnOnce(&Series<'_>)) {
        let joined = self.joiner.join(&entry.subject);
        let sample = entry.to_sample();
        let series = self.splicer.splice(sample.as_sample(), joined.added(), true);
        see(&series);
        for (rollup, inputs) in &mut self.ended.rollups {
            if is_first.in_upstream && rollup.of == entry.family {
                rollup.observe(&series, || entry.value, joined, None, inputs);
            }
        }
        if is_first.in_scrape {
            self.scrape.inspect(&series);
            let family = self.computed.declare(entry.family, entry.help, entry.metric_type());
            self.computed.push(family, series.identity(""), |text| series.write(text, ""));
        } else {
            self.ended.tally.lose(Loss::Duplicate, 1);
        }
    }
}
