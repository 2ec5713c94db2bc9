//! Sorts the samples of one exporter's scrape by card, into readings and the names of holders.

use std::fmt::Write;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use labelgraft_enrich::{Subject, Text};
use labelgraft_exposition::{Places, Sample};

use crate::device_labels::DeviceLabels;
use crate::fields::{Field, Quantity};
use crate::named::NamedContainers;
use crate::partitions::{self, Listing};
use crate::readings::{self, CardReadings};
use crate::vendors::Vendor;
use crate::vendors::nvidia::XID_LABEL;

/// Room for about 8,000 cards with their holders and readings. A node has 8 or 16.
const MEMORY_LIMIT: usize = 32 << 20;
/// What a card, a MIG instance, a holder or a replica is taken to cost, beside the text of its line.
const MEMORY_PER_ITEM: usize = 1024;

/// What one exporter's scrape has said of each card so far.
pub struct Observations {
    pub(crate) vendor: &'static Vendor,
    /// Where the exporter lists partitions as devices, each of those is a card until the body has ended.
    cards: Cards,
    /// What each such device says of its card, in the same order.
    listings: Vec<Listing>,
    /// The name of the current sample's device, where no label has one.
    device_name: String,
    memory: usize,
    /// Where the labels are in samples of the current shape.
    places: DeviceLabels<Places>,
    /// What samples of the current shape measure.
    field: Option<Field>,
}

/// The cards by UUID, in the exporter's order.
pub(crate) type Cards = IndexMap<Text, ObservedCard, RandomState>;

#[derive(Default)]
pub(crate) struct ObservedCard {
    pub readings: CardReadings,
    pub named: NamedContainers,
}

impl Observations {
    /// For a scrape of this vendor's exporter.
    pub fn new(vendor: &'static Vendor) -> Self {
        Self {
            vendor,
            cards: Cards::default(),
            listings: Vec::new(),
            device_name: String::new(),
            memory: 0,
            places: DeviceLabels::default(),
            field: None,
        }
    }

    /// Takes the next sample of the body. Of a run of samples of one shape, all or none must be shown.
    ///
    /// Every family counts as evidence of who holds a card, since the user chooses which are exported.
    pub fn observe(&mut self, sample: Sample<'_>, subject: &Subject<'_>) {
        if !sample.repeats_shape() {
            self.places = self.vendor.labels.map(|names| Places::find(sample, names));
            self.field = (self.vendor.field)(sample.name());
        }
        let labels = self.places.map(|places| places.read(sample));
        let partitioning = self.vendor.partitioning.as_ref();
        let name = if partitioning.is_some() && !labels.gpu.is_empty() {
            self.device_name.clear();
            write!(self.device_name, "{}-gpu{}", subject.host, labels.gpu).expect("a String takes any write");
            &self.device_name
        } else {
            labels.uuid
        };
        if name.is_empty() {
            return;
        }

        let mut new_items = 0;
        let index = self.cards.get_index_of(name).unwrap_or_else(|| {
            new_items += 1;
            self.listings.extend(partitioning.map(|partitioning| Listing::read(partitioning, sample)));
            self.cards.insert(name.into(), ObservedCard::default());
            self.cards.len() - 1
        });
        let card = &mut self.cards[index];
        let items_before = card.items();
        let reading = self.field.map(|field| {
            let value = sample.value();
            (field, (self.vendor.is_reading)(field.quantity, value).then_some(value))
        });
        self.memory += card.readings.record(&labels, subject, reading);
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
        match &self.vendor.partitioning {
            Some(partitioning) => partitions::assemble(partitioning, self.cards, self.listings),
            None => self.cards,
        }
    }
}

impl ObservedCard {
    fn items(&self) -> usize {
        self.readings.instances.len() + self.readings.recent_xids.len() + self.named.items()
    }
}
