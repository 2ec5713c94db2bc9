//! Sorts the samples of one exporter's scrape by card, into readings and the names of holders.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use labelgraft_enrich::{Subject, Text};
use labelgraft_exposition::{Places, Sample};

use crate::dcgm::{DeviceLabels, LABEL_NAMES, XID_LABEL};
use crate::fields::{DcgmField, Quantity};
use crate::named::NamedContainers;
use crate::readings::{self, CardReadings};

/// Room for about 8,000 cards with their holders and readings. A node has 8 or 16.
const MEMORY_LIMIT: usize = 32 << 20;
/// What a card, a MIG instance, a holder or a replica is taken to cost, beside the text of its line.
const MEMORY_PER_ITEM: usize = 1024;

/// What one exporter's scrape has said of each card so far.
#[derive(Default)]
pub struct Observations {
    cards: Cards,
    memory: usize,
    /// Where the labels are in samples of the current shape.
    places: DeviceLabels<Places>,
    /// What samples of the current shape measure.
    field: Option<DcgmField>,
}

/// The cards by UUID, in the exporter's order.
pub(crate) type Cards = IndexMap<Text, ObservedCard, RandomState>;

#[derive(Default)]
pub(crate) struct ObservedCard {
    pub readings: CardReadings,
    pub named: NamedContainers,
}

impl Observations {
    /// Takes the next sample of the body. Of a run of samples of one shape, all or none must be shown.
    ///
    /// Every family counts as evidence of who holds a card, since the user chooses which are exported.
    pub fn observe(&mut self, sample: Sample<'_>, subject: &Subject<'_>) {
        if !sample.repeats_shape() {
            self.places = LABEL_NAMES.map(|names| Places::find(sample, names));
            self.field = DcgmField::of(sample.name());
        }
        let labels = self.places.map(|places| places.read(sample));
        if labels.uuid.is_empty() {
            return;
        }

        let mut new_items = 0;
        let index = self.cards.get_index_of(labels.uuid).unwrap_or_else(|| {
            new_items += 1;
            self.cards.insert(labels.uuid.into(), ObservedCard::default());
            self.cards.len() - 1
        });
        let card = &mut self.cards[index];
        let items_before = card.items();
        self.memory +=
            card.readings.record(&labels, subject, self.field.map(|field| (field, sample.value())));
        if self.field.is_some_and(|field| field.quantity == Quantity::RecentXids) {
            card.readings.record_xid(Places::find(sample, &[XID_LABEL]).read(sample), sample.value());
        }
        card.named.record(&labels, subject);
        new_items += card.items() - items_before;
        self.memory += new_items * (MEMORY_PER_ITEM + sample.as_str().len());
    }

    /// Whether the body has named so many cards and pods that it must be given up.
    pub fn is_too_large(&self) -> bool {
        self.memory > MEMORY_LIMIT
    }

    /// About how many bytes the observations take.
    pub fn memory(&self) -> usize {
        self.memory
    }

    pub(crate) fn into_cards(mut self) -> Cards {
        readings::convert_to_ratios(self.cards.values_mut().map(|card| &mut card.readings));
        self.cards
    }
}

impl ObservedCard {
    fn items(&self) -> usize {
        self.readings.instances.len() + self.readings.recent_xids.len() + self.named.items()
    }
}
