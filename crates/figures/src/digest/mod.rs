//! What some time came to, whatever is later asked of it. `report` sums digests, and `views` remembers them.

mod digester;
mod shedding;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::digester::Digester;
use crate::definitions::OWNER;
use crate::levels::{self, Level};
use crate::packed::{Numbers, Packed};
use crate::presence::Presence;
use crate::rates::RateUse;
use crate::series::{INTERVALS_COMPARED, LONGEST_INTERVAL_MINUTES};
use crate::slices::{Slice, Tariff};
use crate::spans::{Span, hours};
use crate::{Figures, Labels, Period, State, Steps, Viewer, viewer};

/// The labels that tell a row's state, its place and its caveats.
const ALWAYS_READ: &[&str] = &["sharing", "pod", "exported_pod", "cluster", "node", "modelName", "resource"];

/// Each ledger row's means in each step of some time, when each card was seen, and the series beside them.
#[derive(Debug)]
pub struct Digest {
    /// The time that it is of.
    pub steps: Steps,
    /// A record has whether its row is unseen, the place of its tariff, and then its slices.
    rows: Arc<Packed>,
    tariffs: Vec<Tariff>,
    /// What each rate of the rate card did.
    pub(crate) rate_uses: Vec<RateUse>,
    pub(crate) has_prices: bool,
    pub(crate) presence: Presence,
    /// The cards' time, and the part of it that no row stood for.
    pub(crate) card_millis: f64,
    pub(crate) lost_millis: f64,
    runs: Arc<Packed>,
    levels: BTreeMap<&'static str, Arc<Packed>>,
    /// Each way to read its rows and series gives only what they may see.
    viewer: Viewer,
}

/// One row at one price, on one day.
pub(crate) struct Record<'a> {
    pub labels: Labels,
    pub state: State,
    pub tariff: Tariff,
    /// Otherwise it has lost its holder's labels, and its price.
    pub is_own: bool,
    pub slices: Numbers<'a>,
}

impl Record<'_> {
    /// Its slices in some of its digest's steps.
    pub(crate) fn slices_in(&self, steps: Steps, places: &Span) -> impl Iterator<Item = Slice> {
        Slice::all(self.slices.clone(), steps).filter(|slice| places.contains(&slice.step))
    }

    /// What those slices come to.
    pub(crate) fn figures_in(&self, steps: Steps, places: &Span) -> Figures {
        let mut figures = Figures::default();
        for slice in self.slices_in(steps, places) {
            figures.add_row(self.state, &slice.means, hours(slice.millis));
            figures.add_time(&slice.span);
        }
        if !self.is_own {
            figures.mark_as_others();
        } else if self.state != State::Unseen {
            figures.set_price(self.tariff.price);
        }
        figures
    }
}

impl Digest {
    /// The time whose samples bear on a period. With these, it does not matter where time is cut.
    ///
    /// The scrape that stands at the period's start is up to one interval old. Its usual interval, and whether
    /// its card is frozen, are told from the samples before it.
    pub fn time_needed(period: Period) -> Period {
        let before = LONGEST_INTERVAL_MINUTES * (1 + INTERVALS_COMPARED as i64);
        Period { start: period.start - before, end: period.end + LONGEST_INTERVAL_MINUTES }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let packed = [&self.rows, &self.runs].into_iter().chain(self.levels.values());
        packed.map(|packed| packed.bytes()).sum::<usize>() + self.presence.bytes()
    }

    /// The sum of the times in which each card was seen in a period.
    pub fn card_millis_in(&self, period: Period) -> i64 {
        let nodes = self.presence.0.values().flat_map(|cluster| cluster.nodes.values());
        nodes.map(|node| node.card_millis_in(&period.millis())).sum()
    }

    /// A digest that says only when cards were seen and nodes were listed, for time whose rows are in another.
    pub fn without_rows(&self) -> Self {
        Self { presence: self.presence.clone(), ..Self::empty(self.steps) }
    }

    /// The same digest as one viewer may see it. The rows are not copied.
    pub(crate) fn shown_to(&self, viewer: &Viewer) -> Self {
        Self {
            rows: Arc::clone(&self.rows),
            tariffs: self.tariffs.clone(),
            rate_uses: if viewer.sees_all() { self.rate_uses.clone() } else { Vec::new() },
            presence: if viewer.sees_all() { self.presence.clone() } else { self.presence.public() },
            runs: Arc::clone(&self.runs),
            levels: self.levels.clone(),
            viewer: viewer.clone(),
            ..*self
        }
    }

    fn empty(steps: Steps) -> Self {
        Self {
            steps,
            rows: Arc::default(),
            tariffs: Vec::new(),
            rate_uses: Vec::new(),
            has_prices: false,
            presence: Presence::default(),
            card_millis: 0.0,
            lost_millis: 0.0,
            runs: Arc::default(),
            levels: BTreeMap::new(),
            viewer: Viewer::anyone(),
        }
    }

    /// The rows, with the labels that their states and a selection need.
    pub(crate) fn records<'a>(&'a self, labels: &[&str]) -> impl Iterator<Item = Record<'a>> {
        let needed = ALWAYS_READ.iter().chain(labels).chain(if self.viewer.sees_all() { &[] } else { OWNER });
        let is_wanted = move |name: &str| needed.clone().any(|label| label.eq_ignore_ascii_case(name));
        self.rows.records(is_wanted).filter_map(|(labels, mut slices)| {
            let state = if slices.next()? == 1 { State::Unseen } else { State::of_row(&labels) };
            let tariff = self.tariffs[slices.next()? as usize];
            if self.viewer.owns(&labels) {
                return Some(Record { labels, state, tariff, is_own: true, slices });
            }
            let labels = viewer::anonymous(&labels, state);
            (state != State::Unseen).then_some(Record {
                labels,
                state,
                tariff: Tariff { price: None, ..tariff },
                is_own: false,
                slices,
            })
        })
    }

    /// The records that [`runs::pack`] made, with some labels. Those must include the owner's.
    pub(crate) fn runs<'a>(&'a self, labels: &'a [&str]) -> impl Iterator<Item = (Labels, Numbers<'a>)> {
        let is_wanted = |name: &str| labels.iter().any(|label| label.eq_ignore_ascii_case(name));
        self.runs.records(is_wanted).filter(|(labels, _)| self.viewer.owns(labels))
    }

    /// Whether a metric was read for it.
    pub(crate) fn has_levels(&self, metric: &str) -> bool {
        self.levels.contains_key(metric)
    }

    /// Each series of a metric that was kept, with its levels.
    pub(crate) fn levels(&self, metric: &str) -> impl Iterator<Item = (Labels, Vec<Level>)> {
        let records = self.levels.get(metric).into_iter().flat_map(|packed| packed.records(|_| true));
        records.filter_map(|(labels, numbers)| {
            Some((self.viewer.series(labels)?, levels::unpack(numbers, self.steps.period).collect()))
        })
    }
}
