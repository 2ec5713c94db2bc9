//! What was measured of a card, whoever holds it.

use std::collections::BTreeMap;

use labelgraft_enrich::{Subject, Text};

use crate::Holder;
use crate::device_labels::DeviceLabels;
use crate::fields::{Field, Quantity, Unit};
use crate::partitions::Partitions;

/// A pod's own value is a sum over its processes, and can be this many times a device's maximum.
const MAX_PROCESSES: f64 = 1000.0;

/// One card as the exporter describes it. The texts are escaped label values.
#[derive(Default)]
pub(crate) struct CardReadings {
    pub gpu: Text,
    pub device_file: Text,
    /// Its PCI address, where the exporter gives it.
    pub address: Text,
    pub model: Text,
    /// What stands for its model where nothing gives that a name.
    pub part_number: Text,
    /// The node's name, where the series have a label for it.
    pub node_label: Text,
    /// The exporter's host name.
    pub host: Text,
    /// How often each XID came up in the exporter's window.
    pub recent_xids: BTreeMap<Text, f64>,
    /// The readings of the board, and those from the series that name no MIG instance.
    pub whole: DeviceReadings,
    /// The readings of each MIG instance or partition, by its id.
    pub instances: BTreeMap<Text, DeviceReadings>,
    /// Is set where its instances are partitions.
    pub partitions: Option<Partitions>,
}

/// The readings of a whole card, or of one MIG instance or partition.
#[derive(Default)]
pub(crate) struct DeviceReadings {
    pub profile: Text,
    /// An instance's own UUID, where the exporter gives it.
    pub uuid: Text,
    /// One for each field that the exporter gives.
    readings: Vec<Reading>,
}

/// The values of one field on one device, in the base unit. A value that no device can have is there, as `None`.
///
/// Those of a field that may be in either of two units are as they came, until [`convert_to_ratios`] has run.
pub(crate) struct Reading {
    field: Field,
    /// The most that the device itself can read.
    maximum: f64,
    /// The value of the series that names no pod, or of any series if pods have no values of their own.
    total: Option<Option<f64>>,
    /// The values of the series that name a pod, in order of namespace and name.
    by_pod: Vec<PodValue>,
    /// How many values the total is the mean of, where the field has one for each engine.
    engines: u32,
}

struct PodValue {
    namespace: Text,
    pod: Text,
    value: Option<f64>,
}

impl CardReadings {
    /// Whether it has this PCI address. The exporter writes capitals, and a longer domain than the kernel does.
    pub(crate) fn is_at(&self, address: &str) -> bool {
        let [own, other] = [self.address.as_str(), address].map(|it| it.trim_start_matches('0'));
        !own.is_empty() && own.eq_ignore_ascii_case(other)
    }

    /// Notes what a series' labels say of the card, and gives the device that the series is about.
    fn describe(&mut self, labels: &DeviceLabels<&str>, subject: &Subject<'_>) -> &mut DeviceReadings {
        set_once(&mut self.gpu, labels.gpu);
        set_once(&mut self.model, labels.model);
        set_once(&mut self.node_label, subject.node);
        set_once(&mut self.host, subject.host);
        set_once(&mut self.device_file, labels.device);
        set_once(&mut self.address, labels.address);
        let device = match labels.instance {
            "" => &mut self.whole,
            id => self.instances.entry(id.into()).or_default(),
        };
        set_once(&mut device.profile, labels.profile);
        set_once(&mut device.uuid, labels.instance_uuid);
        device
    }

    /// Notes a series, and its value if it is of a field that the ledger reads. Of several values for one
    /// thing, the first that is possible counts. Gives about how many more bytes the readings take.
    pub(crate) fn record(
        &mut self,
        labels: &DeviceLabels<&str>,
        subject: &Subject<'_>,
        reading: Option<(Field, Option<f64>)>,
    ) -> usize {
        let device = self.describe(labels, subject);
        let Some((field, value)) = reading else { return 0 };
        let device = if field.quantity.is_of_instance() { device } else { &mut self.whole };
        let readings_before = device.readings.len();
        let pod_bytes = device.reading_mut(field).record(subject, value.map(|it| field.in_base_unit(it)));
        pod_bytes + (device.readings.len() - readings_before) * size_of::<Reading>()
    }

    /// Notes how often an XID has come up.
    pub(crate) fn record_xid(&mut self, code: &str, count: f64) {
        if code.parse::<u32>().is_ok() && (1.0..=Quantity::RecentXids.maximum()).contains(&count) {
            self.recent_xids.entry(code.into()).or_insert(count);
        }
    }

    /// The size of the card's memory. Under MIG it is known only if the exporter gives the board's own values.
    pub(crate) fn memory_size(&self) -> Option<f64> {
        let part = |quantity| self.whole.value(quantity);
        // Older drivers count what they keep for themselves as used.
        let reserved = part(Quantity::MemoryReserved).unwrap_or(0.0);
        let sum = || Some(part(Quantity::MemoryUsed)? + part(Quantity::MemoryFree)? + reserved);
        part(Quantity::MemorySize).or_else(sum).filter(|&size| size > 0.0)
    }
}

impl DeviceReadings {
    /// The first field of this quantity that gives the device a value.
    pub(crate) fn reading(&self, quantity: Quantity) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.field.quantity == quantity && reading.value().is_some())
    }

    pub(crate) fn value(&self, quantity: Quantity) -> Option<f64> {
        self.reading(quantity)?.value()
    }

    /// Gives it a value in the base unit, unless it has a larger one.
    pub(crate) fn raise(&mut self, quantity: Quantity, value: f64) {
        let reading = self.reading_mut(Field { quantity, unit: Unit::Base });
        let largest = reading.value().map_or(value, |known| known.max(value));
        reading.total = Some(Some(largest));
    }

    fn reading_mut(&mut self, field: Field) -> &mut Reading {
        match self.readings.iter().rposition(|reading| reading.field == field) {
            Some(index) => &mut self.readings[index],
            None => self.readings.push_mut(Reading {
                field,
                maximum: if field.unit == Unit::RatioOrPercent { 100.0 } else { field.quantity.maximum() },
                total: None,
                by_pod: Vec::new(),
                engines: 0,
            }),
        }
    }
}

impl Reading {
    /// The device's value.
    ///
    /// Without a total beside them, the pods' series are copies of it. If they differ they are the pods'
    /// own values after all, and the device's is missing.
    pub(crate) fn value(&self) -> Option<f64> {
        if let Some(total) = self.total {
            return total.filter(|&total| total <= self.maximum);
        }
        let mut values = self.by_pod.iter().filter_map(|pod| pod.value);
        let first = values.next()?;
        (first <= self.maximum && values.all(|value| value == first)).then_some(first)
    }

    /// The value of the holder's own pod, where the exporter measures pods apart.
    pub(crate) fn of_pod(&self, holder: &Holder) -> Option<f64> {
        self.total?;
        self.by_pod[self.place_of(&holder.namespace, &holder.pod).ok()?].value
    }

    fn place_of(&self, namespace: &str, pod: &str) -> Result<usize, usize> {
        self.by_pod.binary_search_by(|own| (&*own.namespace, &*own.pod).cmp(&(namespace, pod)))
    }

    /// Gives about how many more bytes it takes.
    fn record(&mut self, subject: &Subject<'_>, value: Option<f64>) -> usize {
        if self.field.unit == Unit::PercentByEngine {
            self.add_engine(value);
            return 0;
        }
        if subject.pod.is_empty() || !self.field.quantity.may_be_by_pod() {
            let total = self.total.get_or_insert(None);
            *total = total.or(value.filter(|&value| value <= self.maximum));
            return 0;
        }
        let value = value.filter(|&value| value <= self.maximum * MAX_PROCESSES);
        match self.place_of(subject.namespace, subject.pod) {
            Ok(place) => {
                self.by_pod[place].value = self.by_pod[place].value.or(value);
                0
            }
            Err(place) => {
                // Most devices have one pod, and a vector would start with room for four.
                self.by_pod.reserve_exact(usize::from(self.by_pod.is_empty()));
                let own = PodValue { namespace: subject.namespace.into(), pod: subject.pod.into(), value };
                self.by_pod.insert(place, own);
                size_of::<PodValue>() + subject.namespace.len() + subject.pod.len()
            }
        }
    }

    fn add_engine(&mut self, value: Option<f64>) {
        let Some(value) = value.filter(|&value| value <= self.maximum) else { return };
        let sum = self.value().unwrap_or(0.0) * f64::from(self.engines) + value;
        self.engines = self.engines.saturating_add(1);
        self.total = Some(Some((sum / f64::from(self.engines)).min(self.maximum)));
    }

    fn divide_by(&mut self, full: f64) {
        for slot in self.total.iter_mut().chain(self.by_pod.iter_mut().map(|pod| &mut pod.value)) {
            *slot = slot.map(|value| value / full);
        }
        self.maximum = 1.0;
    }
}

/// Brings the fields that may be ratios or percentages to the range from 0 to 1, on all of one exporter's cards.
///
/// They are percentages if any device's value passes 1. A pod's own value does not tell, since it is a sum
/// over processes and can pass the maximum.
pub(crate) fn convert_to_ratios<'a>(cards: impl Iterator<Item = &'a mut CardReadings>) {
    let readings: Vec<&mut Reading> = cards
        .flat_map(|card| card.instances.values_mut().chain([&mut card.whole]))
        .flat_map(|device| &mut device.readings)
        .filter(|reading| reading.field.unit == Unit::RatioOrPercent)
        .collect();
    let is_percent = readings.iter().any(|reading| reading.value().is_some_and(|value| value > 1.0));
    for reading in readings {
        reading.divide_by(if is_percent { 100.0 } else { 1.0 });
    }
}

/// Keeps the first value that is not empty.
pub(crate) fn set_once(slot: &mut Text, value: &str) {
    if slot.is_empty() && !value.is_empty() {
        *slot = value.into();
    }
}
