//! What the sources say of who holds a card, in one form for all of them.

use labelgraft_enrich::Text;

use crate::Holder;

/// One source's word that a container holds a part of a card.
#[derive(Clone)]
pub(crate) struct Grant {
    pub source: Source,
    pub holder: Holder,
    pub portion: Portion,
}

/// Who speaks in a [`Grant`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// A scheduler's annotation on the pod, which the pod's owner can write too.
    Scheduler,
    /// The exporter's labels, which it has from the kubelet.
    Exporter,
}

/// The part of a card that a [`Grant`] is for.
#[derive(Clone)]
pub(crate) enum Portion {
    /// A part of the card's cores or memory.
    Percent(f64),
    /// So many of the card's replicas. A card that is not time-sliced has one.
    Replicas(f64),
    /// The MIG instance with this id, alone or with others.
    Instance(Text),
}

/// All that the sources say of one card.
#[derive(Default)]
pub(crate) struct Evidence {
    /// The grants of each source, in order of their holders' names for each part of the card.
    pub grants: Vec<Grant>,
    /// Whether a vGPU scheduler hands the card out, even if it has given none of it.
    pub is_registered: bool,
    /// The replicas that the card has by its node's labels.
    pub replicas: Option<u32>,
    /// Whether its node's labels say that cards are shared in time.
    pub is_time_shared: bool,
}

impl Evidence {
    pub(crate) fn grants_of(&self, source: Source) -> impl Iterator<Item = &Grant> {
        self.grants.iter().filter(move |grant| grant.source == source)
    }
}
