//! Finds one of a node's cards or MIG instances by any of the names that the sources have for it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::Text;

use crate::fields::Quantity;
use crate::mig;
use crate::observations::ObservedCard;
use crate::readings::CardReadings;

/// A card, or one of its MIG instances or partitions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DeviceKey {
    /// The card's place among those of its node.
    pub card: usize,
    /// The id of the instance, or empty for the whole card.
    pub instance: Text,
}

impl DeviceKey {
    pub(crate) fn whole(card: usize) -> Self {
        Self { card, instance: Text::default() }
    }

    pub(crate) fn is_instance(&self) -> bool {
        !self.instance.is_empty()
    }
}

/// The cards that one exporter shows of one node.
pub(crate) struct Devices<'a> {
    pub cards: Vec<&'a ObservedCard>,
    by_uuid: BTreeMap<&'a str, usize>,
    /// The UUIDs that were asked for in vain.
    missed: RefCell<BTreeSet<Text>>,
}

impl<'a> Devices<'a> {
    pub(crate) fn new(cards: impl IntoIterator<Item = (&'a Text, &'a ObservedCard)>) -> Self {
        let (uuids, cards): (Vec<&Text>, _) = cards.into_iter().unzip();
        let by_uuid = uuids.into_iter().map(Text::as_str).zip(0..).collect();
        Self { cards, by_uuid, missed: RefCell::default() }
    }

    pub(crate) fn readings(&self, card: usize) -> &'a CardReadings {
        &self.cards[card].readings
    }

    pub(crate) fn card(&self, uuid: &str) -> Option<usize> {
        let card = self.by_uuid.get(uuid).copied();
        if card.is_none() {
            self.missed.borrow_mut().insert(uuid.into());
        }
        card
    }

    pub(crate) fn into_missed(self) -> BTreeSet<Text> {
        self.missed.into_inner()
    }

    /// The card whose device file has this name.
    pub(crate) fn card_of_file(&self, file: &str) -> Option<usize> {
        self.cards.iter().position(|card| card.readings.device_file == file)
    }

    /// The card at a PCI address.
    pub(crate) fn card_at(&self, address: &str) -> Option<usize> {
        self.cards.iter().position(|card| card.readings.is_at(address))
    }

    /// The card as one device, unless it is cut into instances.
    pub(crate) fn whole(&self, card: usize) -> Option<DeviceKey> {
        self.readings(card).instances.is_empty().then(|| DeviceKey::whole(card))
    }

    pub(crate) fn instance(&self, card: usize, id: &str) -> Option<DeviceKey> {
        self.readings(card).instances.contains_key(id).then(|| DeviceKey { card, instance: id.into() })
    }

    pub(crate) fn instance_of_uuid(&self, uuid: &str) -> Option<DeviceKey> {
        let has_uuid = |key: &DeviceKey| self.readings(key.card).instances[&key.instance].uuid == uuid;
        (0..self.cards.len())
            .flat_map(|card| self.instances(card))
            .find(|key| !uuid.is_empty() && has_uuid(key))
    }

    pub(crate) fn instances(&self, card: usize) -> impl Iterator<Item = DeviceKey> {
        self.readings(card).instances.keys().map(move |id| DeviceKey { card, instance: id.clone() })
    }

    /// Each card that is whole, and each instance of the others.
    pub(crate) fn all(&self) -> impl Iterator<Item = DeviceKey> {
        (0..self.cards.len()).flat_map(|card| self.whole(card).into_iter().chain(self.instances(card)))
    }

    /// An instance's profile, as the exporter spells it.
    pub(crate) fn profile(&self, device: &DeviceKey) -> Option<&'a str> {
        Some(&self.readings(device.card).instances.get(&device.instance)?.profile)
    }

    /// Whether the exporter reads any activity on a device.
    pub(crate) fn is_at_work(&self, device: &DeviceKey) -> bool {
        let card = self.readings(device.card);
        let readings = card.instances.get(&device.instance).unwrap_or(&card.whole);
        if card.partitions.is_some() {
            let activity =
                readings.value(Quantity::EngineActivity).or(card.whole.value(Quantity::Utilisation));
            return activity.is_some_and(|value| value > 0.0);
        }
        let mut activities = [Quantity::Utilisation, Quantity::EngineActivity].into_iter();
        activities.any(|quantity| readings.value(quantity).is_some_and(|value| value > 0.0))
    }

    pub(crate) fn has_profile(&self, device: &DeviceKey, profile: &str) -> bool {
        self.profile(device).is_some_and(|own| mig::is_same_profile(own, profile))
    }
}
