//! What is kept of KAI's BindRequests. The scheduler makes one for each pod that it places, and leaves it for as
//! long as the pod exists. No role that KAI ships lets a tenant write it.

use std::sync::Arc;

use foldhash::HashMap;
use labelgraft_enrich::{Pod, Text};

/// The scheduler's own record of the fraction that it gave a pod.
#[derive(Debug, PartialEq)]
pub struct Binding {
    /// The pod's UID.
    pub pod_uid: Text,
    /// The node that the scheduler chose.
    pub node: Text,
    /// The pod's group on each of its cards.
    pub groups: Box<[Text]>,
    /// Its part of each card, rounded to a hundredth.
    pub portion: Option<f64>,
}

/// The bindings, by their pods' UIDs.
#[derive(Debug)]
pub struct BindingIndex(HashMap<Text, Arc<Binding>>);

impl BindingIndex {
    /// An index of these bindings, none of which may be deleted.
    pub fn new(bindings: impl IntoIterator<Item = Arc<Binding>>) -> Self {
        Self(bindings.into_iter().map(|binding| (binding.pod_uid.clone(), binding)).collect())
    }

    /// The binding by which this very pod came to its node.
    pub(crate) fn of(&self, pod: &Pod) -> Option<&Binding> {
        self.0.get(&pod.uid).map(AsRef::as_ref).filter(|binding| binding.node == pod.node)
    }
}
