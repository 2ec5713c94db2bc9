//! A settled card, and the series that it gives.

use labelgraft_enrich::{Pod, Subject, Text};
use labelgraft_exposition::{Label, SampleBuf, escape, format_value};

use super::readings::CardReadings;

pub(super) const ACCESS: &str = "labelgraft_gpu_access_info";
const SHARE: &str = "labelgraft_gpu_share";
const BUSY: &str = "labelgraft_gpu_busy";
const POWER: &str = "labelgraft_gpu_power_watts";
pub(crate) const FAMILIES: [&str; 4] = [SHARE, BUSY, POWER, ACCESS];

/// One physical GPU. Texts that came from the exporter are escaped as label values.
#[derive(Clone, Debug, Default)]
pub struct Card {
    pub uuid: Text,
    pub gpu: Text,
    pub model: Text,
    /// Empty where neither the exporter's node nor a holder's is known.
    pub node: Text,
    pub sharing: Sharing,
    /// The holders by name, and last any part that no one holds.
    pub rows: Vec<Row>,
    node_label: Text,
    host: Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Sharing {
    Vgpu,
    Mig,
    Replicas,
    /// The node shares its cards, and the exporter names only one of the sharers.
    Unknown,
    #[default]
    None,
}

/// A container, as escaped label values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder {
    pub namespace: Text,
    pub pod: Text,
    pub container: Text,
    /// The pod's, where it is known.
    pub(super) uid: Text,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub holder: Option<Holder>,
    pub share: f64,
    /// In whole GPUs.
    pub busy: Option<f64>,
    pub watts: Option<f64>,
}

/// A series of the ledger, before it gets its objects' labels.
pub(crate) struct Entry<'a> {
    pub family: &'static str,
    pub help: &'static str,
    pub subject: Subject<'a>,
    pub sample: SampleBuf,
}

impl Holder {
    pub(super) fn of(pod: &Pod, container: &str) -> Self {
        let [namespace, name, container] =
            [&*pod.namespace, &pod.name, container].map(|text| escape(text).into());
        Self { namespace, pod: name, container, uid: pod.uid.clone() }
    }

    pub(super) fn shares_pod_with(&self, other: &Self) -> bool {
        self.namespace == other.namespace && self.pod == other.pod
    }

    pub(super) fn subject(&self) -> Subject<'_> {
        Subject { namespace: &self.namespace, pod: &self.pod, uid: &self.uid, ..Subject::default() }
    }

    pub(super) fn labels(holder: Option<&Self>) -> [Label<'_>; 3] {
        let [namespace, pod, container] =
            holder.map_or([""; 3], |it| [&it.namespace, &it.pod, &it.container]);
        [("namespace", namespace), ("pod", pod), ("container", container)]
            .map(|(name, value)| Label { name, value })
    }
}

impl Card {
    pub(super) fn new(uuid: &Text, readings: &CardReadings) -> Self {
        Self {
            uuid: uuid.clone(),
            gpu: readings.gpu.clone(),
            model: readings.model.clone(),
            node_label: readings.node_label.clone(),
            host: readings.host.clone(),
            ..Self::default()
        }
    }

    /// What a row's labels are looked up by. Every row is on the card's node, once that is known.
    pub(super) fn subject<'a>(&'a self, holder: Option<&'a Holder>) -> Subject<'a> {
        let node = if self.node_label.is_empty() { &self.node } else { &self.node_label };
        Subject { node, host: &self.host, ..holder.map(Holder::subject).unwrap_or_default() }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let own = [
            ("UUID", &*self.uuid),
            ("gpu", &self.gpu),
            ("modelName", &self.model),
            ("sharing", self.sharing.into()),
        ]
        .map(|(name, value)| Label { name, value });
        self.rows.iter().flat_map(move |row| {
            let gauges = [
                (SHARE, "The part of the GPU that is held. A GPU's series sum to 1.", Some(row.share)),
                (BUSY, "Activity in whole GPUs. A GPU's series sum to its activity, from 0 to 1.", row.busy),
                (POWER, "A part of the board's power. A GPU's series sum to all of it.", row.watts),
            ];
            gauges.into_iter().filter_map(move |(family, help, value)| {
                let labels = own.into_iter().chain(Holder::labels(row.holder.as_ref()));
                let sample = SampleBuf::new(family, labels, &format_value(value?));
                Some(Entry { family, help, subject: self.subject(row.holder.as_ref()), sample })
            })
        })
    }
}
