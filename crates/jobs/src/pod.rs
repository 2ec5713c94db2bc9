//! What is kept of a pod that asks for GPUs.

use std::sync::Arc;

use labelgraft_enrich::{Pod, Text};

use crate::GpuRequest;

/// A message becomes a label's value, and a scheduler's can list every node.
pub(crate) const MAX_MESSAGE_BYTES: usize = 256;
const MAX_REASON_BYTES: usize = 64;

/// The kind and name of an object in a known namespace. Volcano's Job has the kind `VolcanoJob`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectName {
    pub(crate) kind: Text,
    pub(crate) name: Text,
}

impl ObjectName {
    /// The object of this kind and name.
    pub fn new(kind: &str, name: &str) -> Self {
        Self { kind: kind.into(), name: name.into() }
    }

    pub(crate) fn memory(&self) -> usize {
        size_of::<Self>() + self.kind.len() + self.name.len()
    }
}

/// Why something waits, in the words of a scheduler or a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// Who says so, such as `scheduler` or `kueue`.
    pub(crate) source: &'static str,
    pub(crate) reason: Text,
    pub(crate) message: Text,
}

impl Reason {
    /// The reason and message of a condition, of which only the starts are kept.
    pub fn new(source: &'static str, reason: &str, message: &str) -> Self {
        let start = |text: &str, bytes| Text::from(&text[..text.floor_char_boundary(bytes)]);
        Self { source, reason: start(reason, MAX_REASON_BYTES), message: start(message, MAX_MESSAGE_BYTES) }
    }
}

/// A pod that asks for GPUs, in any phase. Times are in seconds since 1970.
#[derive(Clone, Debug, PartialEq)]
pub struct RequestingPod {
    /// Its record for the join.
    pub pod: Arc<Pod>,
    /// What it asks for.
    pub request: GpuRequest,
    /// The cards of which a scheduler has given it parts.
    pub cards: Vec<Text>,
    /// Its controller, if it has one.
    pub controller: Option<ObjectName>,
    /// When it was created.
    pub created: Option<i64>,
    /// When its kubelet took it on.
    pub started: Option<i64>,
    /// Why the scheduler has given it no node.
    pub unscheduled: Option<Reason>,
}

impl RequestingPod {
    /// About how many bytes of memory it takes, beside its [`Pod`].
    pub fn memory(&self) -> usize {
        let controller = self.controller.as_ref().map_or(0, ObjectName::memory);
        size_of::<Self>() + MAX_MESSAGE_BYTES + controller + self.request.memory() + self.memory_of_cards()
    }

    /// The part of that which the names of its cards take.
    pub fn memory_of_cards(&self) -> usize {
        self.cards.iter().map(|card| size_of::<Text>() + card.len()).sum()
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(&*self.pod.phase, "Succeeded" | "Failed")
    }

    /// Whether it has devices on a node, though it may not have started there.
    pub(crate) fn is_placed(&self) -> bool {
        !self.has_ended() && !self.pod.node.is_empty()
    }

    pub(crate) fn is_waiting(&self) -> bool {
        !self.has_ended() && self.pod.node.is_empty()
    }
}
