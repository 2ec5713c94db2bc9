//! A settled card and its portions.

use labelgraft_enrich::{Subject, Text};

use crate::board::BoardValue;
use crate::readings::CardReadings;
use crate::work::Work;
use crate::{Doubt, Holder, HolderSource};

/// One physical GPU. Texts that came from the exporter are escaped as label values.
#[derive(Clone, Debug, Default)]
pub struct Card {
    /// Its UUID, or else its serial number, or else its host's name with its number there.
    pub uuid: Text,
    /// Its number on its node.
    pub gpu: Text,
    /// The name of its model.
    pub model: Text,
    /// The name of its node. It is empty where neither the exporter's node nor a holder's is known.
    pub node: Text,
    /// How it is shared. Some of its portions may be unknown even so.
    pub sharing: Sharing,
    /// One for each holder and MIG profile, by name, and after them those that no one is known to hold.
    pub portions: Vec<Portion>,
    /// What was measured of the card as a whole.
    pub(crate) board: Vec<BoardValue>,
    /// The node's name as the exporter's series give it, if they do.
    node_label: Text,
    /// The exporter's host name.
    host: Text,
}

/// How a card is shared. As a `&'static str` it is the value of the label `sharing`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Sharing {
    /// A scheduler hands out parts of its cores and memory.
    Vgpu,
    /// It is cut into MIG instances.
    Mig,
    /// It is cut into partitions of one size.
    Partitions,
    /// Several containers take turns on it.
    Replicas,
    /// Who holds it, or how much each holder has, cannot be told.
    Unknown,
    /// It has one holder, or none.
    #[default]
    None,
}

/// One holder's part of a card: a row of the ledger.
#[derive(Clone, Debug)]
pub struct Portion {
    /// The container, or `None` for a part that no one is known to hold.
    pub holder: Option<Holder>,
    /// The evidence for the holder.
    pub source: Option<HolderSource>,
    /// Its label `sharing`, which is the card's unless it is in doubt.
    pub sharing: Sharing,
    /// The profile of its MIG instances, such as `1g.20gb`. It is empty where it is of none.
    pub mig_profile: Text,
    /// Why it is [`Sharing::Unknown`], if it is.
    pub doubt: Option<Doubt>,
    /// Its part of the card, from 0 to 1.
    pub share: f64,
    /// Its activities in whole GPUs, and its memory.
    pub work: Work,
    /// Its part of the board's power, if that was measured.
    pub watts: Option<f64>,
    /// The label `team` of its series as they were served. It is empty if they had none, or are not yet served.
    pub team: Text,
    /// The label `user`, likewise.
    pub user: Text,
}

impl Card {
    /// A card whose node and portions are not known yet.
    pub(crate) fn new(uuid: &Text, readings: &CardReadings) -> Self {
        Self {
            uuid: uuid.clone(),
            gpu: readings.gpu.clone(),
            model: readings.model.clone(),
            node_label: readings.node_label.clone(),
            host: readings.host.clone(),
            ..Self::default()
        }
    }

    /// What a portion's labels are looked up by. Every portion is on the card's node, once that is known.
    pub(crate) fn subject<'a>(&'a self, holder: Option<&'a Holder>) -> Subject<'a> {
        let node = if self.node_label.is_empty() { &self.node } else { &self.node_label };
        Subject { node, host: &self.host, ..holder.map(Holder::subject).unwrap_or_default() }
    }
}
