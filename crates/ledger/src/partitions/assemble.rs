//! Puts the devices that an exporter lists together into cards.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use labelgraft_enrich::Text;
use labelgraft_exposition::{Places, Sample};

use super::{Cut, FIRST, Partitioning, Partitions};
use crate::fields::Quantity;
use crate::observations::{Cards, ObservedCard};
use crate::readings::set_once;

/// Each partition has these. They may be copies of the card's, so the largest counts, and not their sum.
const FAULTS: [Quantity; 2] = [Quantity::UncorrectableEccErrors, Quantity::Unhealthy];

/// No vendor has this mode.
const UNTOLD_MODE: &str = "?";

/// What a device's labels say of its card.
pub(crate) struct Listing {
    serial: Option<Text>,
    part_number: Text,
    id: Option<u8>,
    mode: Text,
}

struct Device {
    /// Its host's name with its number there.
    name: Text,
    listing: Listing,
    observed: ObservedCard,
}

impl Listing {
    pub(crate) fn read(partitioning: &Partitioning, sample: Sample<'_>) -> Self {
        let label = |name: &str| Places::find(sample, &[name]).read(sample);
        let serial = label(partitioning.serial_label);
        let id = label(partitioning.id_label);
        Self {
            serial: (partitioning.is_serial_of_card)(serial, id).then(|| serial.into()),
            part_number: label(partitioning.part_number_label).into(),
            id: id.parse().ok(),
            mode: label(partitioning.mode_label).into(),
        }
    }
}

/// The cards of these devices, each of which has a listing. A card goes by its serial where that tells it
/// from the others. Otherwise each device is a card, under its own name.
pub(crate) fn assemble(partitioning: &Partitioning, devices: Cards, listings: Vec<Listing>) -> Cards {
    let mut by_serial = IndexMap::<_, Vec<Device>>::new();
    for ((name, observed), listing) in devices.into_iter().zip(listings) {
        by_serial.entry(listing.serial.clone()).or_default().push(Device { name, listing, observed });
    }

    let mut cards = Cards::default();
    for (serial, devices) in by_serial {
        let ids = BTreeSet::from_iter(devices.iter().filter_map(|device| device.listing.id));
        let is_one_card = ids.len() == devices.len() || devices.len() == 1;
        match serial.filter(|_| is_one_card) {
            Some(serial) => {
                cards.insert(serial, card(partitioning, devices, !ids.is_empty()));
            }
            None => {
                for mut device in devices {
                    // Devices of one serial that do not say how they are cut may well be partitions.
                    if device.listing.serial.is_some() && device.listing.mode.is_empty() {
                        device.listing.mode = UNTOLD_MODE.into();
                    }
                    cards.insert(device.name.clone(), card(partitioning, vec![device], false));
                }
            }
        }
    }
    cards
}

/// `are_told_apart` says that no other device can be a partition of the same card, and that each has an id.
fn card(partitioning: &Partitioning, mut devices: Vec<Device>, are_told_apart: bool) -> ObservedCard {
    devices.sort_by_key(|device| device.listing.id);
    let Listing { mode, id, part_number, .. } = &devices[0].listing;
    let (mode, part_number) = (mode.clone(), part_number.clone());
    let cut = partitioning.cut(&mode);
    let is_whole = cut == Some(Cut::Whole) && id.unwrap_or(0) == 0 && devices.len() == 1;

    let mut card = ObservedCard::default();
    if is_whole {
        card = devices.remove(0).observed;
    } else {
        let cut = cut.filter(|&cut| cut != Cut::Whole && are_told_apart);
        card.readings.partitions = Some(Partitions { cut, mode });
        devices.into_iter().for_each(|device| add_partition(partitioning, &mut card, device));
    }
    card.readings.part_number = part_number;
    card
}

fn add_partition(partitioning: &Partitioning, card: &mut ObservedCard, device: Device) {
    let id = Text::from(device.listing.id.unwrap_or(0).to_string());
    let ObservedCard { readings: own, named } = device.observed;
    let readings = &mut card.readings;
    set_once(&mut readings.gpu, &own.gpu);
    set_once(&mut readings.model, &own.model);
    set_once(&mut readings.node_label, &own.node_label);
    set_once(&mut readings.host, &own.host);

    let of_card = if id == FIRST { partitioning.of_card } else { &[] };
    for &quantity in of_card.iter().chain(&FAULTS) {
        if let Some(value) = own.whole.value(quantity) {
            readings.whole.raise(quantity, value);
        }
    }
    card.named.add_partition(&id, named);
    readings.instances.insert(id, own.whole);
}
