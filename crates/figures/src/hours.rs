//! Sums the digests of a period into its hours and their coverage.

use crate::coverage::RanOn;
use crate::digest::Record;
use crate::missing::ClusterHistory;
use crate::presence::Presence;
use crate::spans::{Span, Spans};
use crate::tally::Tally;
use crate::{Breakdown, Caveat, Coverage, DAY_MINUTES, Digest, Period, STATE, Selection, State};

/// A card's first scrapes can be short of a row where a store mixes replicas. Less than this is not told.
const NOTABLE_LOSS: f64 = 0.005;

/// The labels that only a card's own row can have.
const OF_CARDS: &[&str] = &[STATE, "modelName", "UUID", "gpu", "sharing", "mig_profile", "container"];

/// How far from a period its glimpses are, and how long each is.
const GLIMPSE_DAYS: [i64; 5] = [2, 4, 8, 16, 32];
const GLIMPSE_MINUTES: i64 = 10;

/// The sums of a period, in the making.
pub struct Hours<'a> {
    selection: &'a Selection,
    period: Period,
    /// The labels that are read.
    labels: Vec<&'a str>,
    tally: Tally,
    presence: Presence,
    /// The time of all digests so far.
    looked_at: Spans,
    ran_on: RanOn,
    /// The filters that can be held against a pod whose card is not seen.
    of_pods: Selection,
    has_prices: bool,
    card_millis: f64,
    lost_millis: f64,
}

/// What a period came to.
#[derive(Debug)]
pub struct History {
    /// The sums, in which each figure is multiplied by hours.
    pub breakdown: Breakdown,
    /// How much of the GPU-hours they have.
    pub coverage: Coverage,
    /// Whether any price was given or recorded.
    pub has_prices: bool,
    /// Whether any card was seen, whatever the filters.
    pub has_ledger: bool,
}

impl<'a> Hours<'a> {
    /// Sums the rows that pass a selection's filters, by its labels.
    pub fn new(selection: &'a Selection, period: Period) -> Self {
        Self {
            selection,
            period,
            labels: selection.labels().collect(),
            tally: Tally::new(selection),
            presence: Presence::default(),
            looked_at: Spans::default(),
            ran_on: RanOn::default(),
            of_pods: selection.without(OF_CARDS),
            has_prices: false,
            card_millis: 0.0,
            lost_millis: 0.0,
        }
    }

    /// A period with a day on either side. What is there tells whether a card is missing at the period's ends,
    /// or had yet to come or was gone.
    pub fn with_surroundings(period: Period) -> Period {
        Period { start: period.start - DAY_MINUTES, end: period.end + DAY_MINUTES }
    }

    /// A period with the time around it in which a sighting still tells that an outage is no retirement.
    pub fn with_far_surroundings(period: Period) -> Period {
        let reach = (GLIMPSE_DAYS[GLIMPSE_DAYS.len() - 1] + 1) * DAY_MINUTES;
        Period { start: period.start - reach, end: period.end + reach }
    }

    /// Some minutes of the far surroundings, before the period and after it. They stand for all of that time.
    pub fn glimpses(period: Period, now: i64) -> [Vec<Period>; 2] {
        let ending_at = |end: i64| Period { start: end - GLIMPSE_MINUTES, end };
        let near = Self::with_surroundings(period);
        let before = GLIMPSE_DAYS.map(|days| period.start - days * DAY_MINUTES);
        let mut after = Vec::from(GLIMPSE_DAYS.map(|days| now.min(period.end + days * DAY_MINUTES)));
        after.dedup();
        [
            before.into_iter().filter(|&end| end > DAY_MINUTES).map(ending_at).collect(),
            after.into_iter().filter(|&end| end - GLIMPSE_MINUTES >= near.end).map(ending_at).collect(),
        ]
    }

    /// Adds a digest's steps that lie wholly in the period. No other digest may have added them.
    pub fn add(&mut self, digest: &Digest) {
        self.presence.add(&digest.presence, &Self::with_far_surroundings(self.period).millis());
        self.looked_at.add(digest.steps.period.millis());
        let steps = digest.steps.within(self.period);
        if steps.is_empty() {
            return;
        }
        self.has_prices |= digest.has_prices;
        self.card_millis += digest.card_millis;
        self.lost_millis += digest.lost_millis;
        for record in digest.records(&self.labels.clone()) {
            self.add_record(&record, digest, &steps);
        }
    }

    fn add_record(&mut self, record: &Record<'_>, digest: &Digest, steps: &Span) {
        let Record { labels, state, is_own, .. } = record;
        if record.slices_in(digest.steps, steps).next().is_none() {
            return;
        }
        if !is_own {
            self.tally.note_hidden_labels();
        }
        if *state == State::Unseen && self.of_pods.keeps(labels, *state) {
            self.ran_on.perhaps.add(labels);
        }
        if self.tally.admits(labels, *state) {
            self.tally.add_admitted(labels, *state, &record.figures_in(digest.steps, steps));
            self.ran_on.surely.add(labels);
        }
    }

    /// Keeps only a sum for each state, for a caller that groups the rows itself, and needs `more` labels.
    pub(crate) fn without_groups(mut self, more: impl Iterator<Item = &'a String>) -> Self {
        self.labels.extend(more.map(String::as_str));
        self.tally.forget_groups(&self.labels);
        self
    }

    /// The coverage of a part of the period, among the nodes that some filters or the chosen rows point to.
    pub(crate) fn coverage(&self, period: Period, selection: &Selection) -> Coverage {
        Coverage::new(&self.presence, period, self.period, selection, &self.ran_on).knowing(&self.looked_at)
    }

    /// Whether the cards around the period must be added too, or its proxies and nodes have told enough.
    pub fn needs_cards_around(&self) -> bool {
        let mut clusters = self.presence.0.values().peekable();
        clusters.peek().is_none()
            || clusters.any(|it| ClusterHistory::new(it, self.period.millis()).depends_on_surroundings())
    }

    /// The result, once every digest has been added.
    pub fn finish(mut self) -> History {
        if self.lost_millis > NOTABLE_LOSS * self.card_millis {
            self.tally.warn(Caveat::RowsLost(self.lost_millis / self.card_millis));
        }
        History {
            coverage: self.coverage(self.period, self.selection),
            breakdown: self.tally.finish(),
            has_prices: self.has_prices,
            has_ledger: !self.presence.seen().within(&self.period.millis()).is_empty(),
        }
    }
}
