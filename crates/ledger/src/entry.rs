//! The series that the ledger gives.

use labelgraft_enrich::Subject;
use labelgraft_exposition::{Label, MetricType, SampleBuf, format_value};

use crate::board::{self, BoardValue};
use crate::vendors::nvidia::XID_LABEL;
use crate::{Card, Holder, Portion, Statement, Suspect, Unplaced, names};

/// A gauge that has a series for each portion of each card.
struct Gauge {
    name: &'static str,
    help: &'static str,
    value: fn(&Portion) -> Option<f64>,
}

const GAUGES: &[Gauge] = &[
    Gauge {
        name: names::SHARE,
        help: "The part of the GPU that is held. A GPU's series sum to 1.",
        value: |portion| Some(portion.share),
    },
    Gauge {
        name: names::BUSY,
        help: "Activity in whole GPUs. A GPU's series sum to its activity, from 0 to 1.",
        value: |portion| portion.work.busy,
    },
    Gauge {
        name: names::POWER_WATTS,
        help: "A part of the board's power. A GPU's series sum to all of it.",
        value: |portion| portion.watts,
    },
    Gauge {
        name: names::SM_BUSY,
        help: "The activity of the multiprocessors, in whole GPUs.",
        value: |portion| portion.work.sm,
    },
    Gauge {
        name: names::TENSOR_BUSY,
        help: "The activity of the tensor cores, in whole GPUs.",
        value: |portion| portion.work.tensor,
    },
    Gauge {
        name: names::DRAM_BUSY,
        help: "The activity of the memory interface, in whole GPUs.",
        value: |portion| portion.work.dram,
    },
    Gauge {
        name: names::VIDEO_BUSY,
        help: "The activity of the video encoder or decoder, whichever is greater, in whole GPUs.",
        value: |portion| portion.work.video,
    },
    Gauge {
        name: names::MEMORY_USED_BYTES,
        help: "A part of the GPU memory in use. A GPU's series sum to all of it.",
        value: |portion| portion.work.memory_bytes,
    },
];

const ACCESS_HELP: &str = "A container that can reach GPUs which it was not given.";
const UNPLACED_HELP: &str = "What a container was granted and no row shows, in the unit of its resource.";

/// The name of each family that the ledger can give.
pub fn families() -> impl Iterator<Item = &'static str> {
    let of_boards = board::FAMILIES.iter().map(|family| family.name);
    GAUGES.iter().map(|gauge| gauge.name).chain(of_boards).chain([names::ACCESS_INFO, names::UNPLACED])
}

/// A series of the ledger, before it gets the labels of its objects.
#[derive(Debug)]
pub struct Entry<'a> {
    /// The name of its family.
    pub family: &'static str,
    /// The help text of its family.
    pub help: &'static str,
    /// What its pod, node and namespace are looked up by.
    pub subject: Subject<'a>,
    labels: Vec<Label<'a>>,
    /// Its value.
    pub value: f64,
}

impl Entry<'_> {
    /// The type of its family.
    pub fn metric_type(&self) -> MetricType {
        if self.family.ends_with("_total") { MetricType::Counter } else { MetricType::Gauge }
    }

    /// Its line of text.
    pub fn to_sample(&self) -> SampleBuf {
        SampleBuf::new(self.family, self.labels.iter().copied(), &format_value(self.value))
    }
}

impl Portion {
    /// Each of its figures that was measured, after the name of its family.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, f64)> {
        GAUGES.iter().filter_map(|gauge| Some((gauge.name, (gauge.value)(self)?)))
    }
}

impl Card {
    /// The series of one of its portions. A figure that was not measured has none.
    pub fn entries<'a>(&'a self, portion: &'a Portion) -> impl Iterator<Item = Entry<'a>> {
        let holder = portion.holder.as_ref();
        let sharing = Label { name: "sharing", value: portion.sharing.into() };
        let profile = Some(Label { name: "mig_profile", value: &portion.mig_profile });
        let profile = profile.filter(|label| !label.value.is_empty());
        GAUGES.iter().filter_map(move |gauge| {
            let value = (gauge.value)(portion)?;
            let of_part = [sharing].into_iter().chain(profile);
            let labels = self.labels().into_iter().chain(of_part).chain(Holder::labels(holder)).collect();
            Some(Entry { family: gauge.name, help: gauge.help, subject: self.subject(holder), labels, value })
        })
    }

    /// The series of the card as a whole.
    pub fn board_entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.board.iter().map(|BoardValue { family, xid, value }| {
            let xid = xid.iter().map(|code| Label { name: XID_LABEL, value: code });
            let labels = self.labels().into_iter().chain(xid).chain(Holder::labels(None)).collect();
            Entry {
                family: family.name,
                help: family.help,
                subject: self.subject(None),
                labels,
                value: *value,
            }
        })
    }

    fn labels(&self) -> [Label<'_>; 3] {
        [
            Label { name: "UUID", value: &self.uuid },
            Label { name: "gpu", value: &self.gpu },
            Label { name: "modelName", value: &self.model },
        ]
    }
}

impl Statement {
    /// The most series that it gives.
    pub fn max_entries(&self) -> usize {
        let portions: usize = self.cards.iter().map(|card| card.portions.len()).sum();
        let of_boards: usize = self.cards.iter().map(|card| card.board.len()).sum();
        portions * GAUGES.len() + of_boards + self.suspects.len() + self.unplaced.len()
    }

    /// The series that are of no card: the suspects, and the unplaced containers that are not new.
    pub fn other_entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let unplaced = self.unplaced.iter().filter(|unplaced| !unplaced.is_new);
        self.suspects.iter().map(Suspect::entry).chain(unplaced.map(Unplaced::entry))
    }
}

impl Suspect {
    fn entry(&self) -> Entry<'_> {
        let mut labels = Vec::from(Holder::labels(Some(&self.holder)));
        labels.push(Label { name: "access", value: self.access });
        if let Some(uuid) = &self.uuid {
            labels.push(Label { name: "UUID", value: uuid });
        }
        Entry {
            family: names::ACCESS_INFO,
            help: ACCESS_HELP,
            subject: self.holder.subject(),
            labels,
            value: 1.0,
        }
    }
}

impl Unplaced {
    fn entry(&self) -> Entry<'_> {
        let mut labels = Vec::from(Holder::labels(Some(&self.holder)));
        labels.push(Label { name: "resource", value: &self.resource });
        Entry {
            family: names::UNPLACED,
            help: UNPLACED_HELP,
            // A sum has no pod to find its node by.
            subject: Subject { node: &self.node, ..self.holder.subject() },
            labels,
            value: self.amount,
        }
    }
}
