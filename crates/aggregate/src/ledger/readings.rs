//! What a scrape of dcgm-exporter says of each card.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use labelgraft_enrich::{Subject, Text};
use labelgraft_exposition::{Places, Sample};

use super::Holder;
use crate::Error;

/// Room for about 8,000 cards with their holders. A node has 8 or 16.
const MEMORY_LIMIT: usize = 16 << 20;
const MEMORY_PER_ITEM: usize = 1024;
/// Far above any board's power, and far below DCGM's sentinels.
const MAX_WATTS: f64 = 100_000.0;

/// The labels that are read, each under its present name and any older one.
const LABELS: [&[&str]; 7] = [
    &["UUID", "uuid"],
    &["gpu"],
    &["modelName"],
    &["container", "container_name"],
    &["GPU_I_ID"],
    &["GPU_I_PROFILE"],
    &["vgpu"],
];

#[derive(Default)]
pub(crate) struct Readings {
    /// By UUID, in the exporter's order.
    pub(super) cards: IndexMap<Text, CardReadings, RandomState>,
    memory: usize,
    /// For the current shape: where each of [`LABELS`] is, and what its samples measure.
    places: [Places; LABELS.len()],
    field: Option<Field>,
}

#[derive(Default)]
pub(super) struct CardReadings {
    pub gpu: Text,
    pub model: Text,
    pub node_label: Text,
    pub host: Text,
    pub power: Option<f64>,
    pub has_replicas: bool,
    /// From the series that name no MIG instance.
    pub whole: Device,
    /// By `GPU_I_ID`.
    pub instances: BTreeMap<Text, Device>,
}

/// A whole card, or a MIG instance.
#[derive(Default)]
pub(super) struct Device {
    pub profile: Text,
    /// By namespace, pod and container.
    pub holds: BTreeMap<[Text; 3], Hold>,
    pub utilisation: Activity,
    /// As the exporter wrote it, until [`Readings::scale_ratios`] has found its unit.
    pub utilisation_ratio: Activity,
    pub engine: Activity,
}

pub(super) struct Hold {
    pub holder: Holder,
    pub replicas: BTreeSet<Text>,
}

/// A field that measures activity, from 0 to 1. An impossible reading is there, as `None`.
#[derive(Default)]
pub(super) struct Activity {
    /// From the series that names no pod.
    total: Option<Option<f64>>,
    by_pod: BTreeMap<[Text; 2], Option<f64>>,
}

impl Activity {
    /// Without a total beside them, the pods' series are copies of the device's value. If they differ
    /// they are the pods' own values after all, and the device's is missing.
    pub(super) fn value(&self) -> Option<f64> {
        self.total.unwrap_or_else(|| {
            let mut values = self.by_pod.values().flatten();
            values.next().filter(|&first| values.all(|value| value == first)).copied()
        })
    }

    /// The pod's own activity, where the exporter measures that.
    pub(super) fn of_pod(&self, holder: &Holder) -> Option<f64> {
        self.total.and(*self.by_pod.get(&[holder.namespace.clone(), holder.pod.clone()])?)
    }

    fn divide_by(&mut self, full: f64) {
        for slot in self.total.iter_mut().chain(self.by_pod.values_mut()) {
            *slot = slot.map(|value| value / full).filter(|&value| value <= 1.0);
        }
    }

    fn record(&mut self, subject: &Subject<'_>, value: f64, max: f64) {
        let slot = match subject.pod {
            "" => self.total.get_or_insert(None),
            pod => self.by_pod.entry([subject.namespace.into(), pod.into()]).or_default(),
        };
        *slot = slot.or((0.0..=max).contains(&value).then_some(value));
    }
}

impl CardReadings {
    /// Every container that the exporter names on this card. One may come more than once.
    pub(super) fn holders(&self) -> impl Iterator<Item = &Holder> {
        [&self.whole].into_iter().chain(self.instances.values()).flat_map(Device::holders)
    }
}

impl Device {
    pub(super) fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.holds.values().map(|hold| &hold.holder)
    }
}

#[derive(Clone, Copy)]
enum Field {
    Utilisation,
    UtilisationRatio,
    Engine,
    Power,
}

impl Field {
    fn of(metric: &str) -> Option<Self> {
        const NAMES: [(&str, Field); 8] = [
            ("DCGM_FI_DEV_GPU_UTIL", Field::Utilisation),
            ("DCGM_FI_DEV_GPU_UTIL_RATIO", Field::UtilisationRatio),
            ("dcgm_gpu_utilization", Field::Utilisation),
            ("DCGM_FI_PROF_GR_ENGINE_ACTIVE", Field::Engine),
            ("DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO", Field::Engine),
            ("DCGM_FI_DEV_POWER_USAGE", Field::Power),
            ("DCGM_FI_DEV_BOARD_POWER_WATTS", Field::Power),
            ("dcgm_power_usage", Field::Power),
        ];
        NAMES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(metric)).map(|(_, field)| field)
    }
}

impl Readings {
    /// Every family counts as evidence of who holds a card, since the user chooses which are exported.
    /// Of a run of samples of one shape, all or none must be shown.
    pub(crate) fn observe(&mut self, sample: Sample<'_>, subject: &Subject<'_>) {
        if !sample.repeats_shape() {
            self.places = LABELS.map(|names| Places::find(sample, names));
            self.field = Field::of(sample.name());
        }
        let [uuid, gpu, model, container, instance, profile, replica] =
            self.places.each_ref().map(|places| places.read(sample));
        if uuid.is_empty() {
            return;
        }

        let mut charge = || self.memory += MEMORY_PER_ITEM + sample.as_str().len();
        let index = self.cards.get_index_of(uuid).unwrap_or_else(|| {
            charge();
            self.cards.insert_full(uuid.into(), CardReadings::default()).0
        });
        let card = &mut self.cards[index];
        fill(&mut card.gpu, gpu);
        fill(&mut card.model, model);
        fill(&mut card.node_label, subject.node);
        fill(&mut card.host, subject.host);
        card.has_replicas |= !replica.is_empty();

        let device = match instance {
            "" => &mut card.whole,
            id => card.instances.entry(id.into()).or_insert_with(|| {
                charge();
                Device::default()
            }),
        };
        fill(&mut device.profile, profile);
        if !subject.pod.is_empty() {
            let key = [subject.namespace, subject.pod, container].map(Text::from);
            let hold = device.holds.entry(key).or_insert_with_key(|key| {
                charge();
                let [namespace, pod, container] = key.clone();
                Hold {
                    holder: Holder { namespace, pod, container, uid: Text::default() },
                    replicas: BTreeSet::new(),
                }
            });
            fill(&mut hold.holder.uid, subject.uid);
            if !replica.is_empty() && hold.replicas.insert(replica.into()) {
                charge();
            }
        }

        match self.field {
            Some(Field::Utilisation) => device.utilisation.record(subject, sample.value() / 100.0, 1.0),
            Some(Field::UtilisationRatio) => device.utilisation_ratio.record(subject, sample.value(), 100.0),
            Some(Field::Engine) => device.engine.record(subject, sample.value(), 1.0),
            Some(Field::Power) => {
                card.power =
                    card.power.or(Some(sample.value()).filter(|watts| (0.0..MAX_WATTS).contains(watts)));
            }
            None => {}
        }
    }

    /// `GPU_UTIL_RATIO` runs from 0 to 1, but exporters 4.8.3 and 4.8.4 give a percentage under that name.
    /// A pod's own value is a sum over processes, so only a card's value tells which it is.
    pub(crate) fn scale_ratios(&mut self) {
        let mut values = self.cards.values().filter_map(|card| card.whole.utilisation_ratio.value());
        let full = if values.any(|value| value > 1.0) { 100.0 } else { 1.0 };
        for card in self.cards.values_mut() {
            card.whole.utilisation_ratio.divide_by(full);
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.memory > MEMORY_LIMIT { Err(Error::LedgerTooLarge) } else { Ok(()) }
    }
}

fn fill(slot: &mut Text, value: &str) {
    if slot.is_empty() && !value.is_empty() {
        *slot = value.into();
    }
}
