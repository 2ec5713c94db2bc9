//! The controllers above pods, whose labels and annotations the sources `owner.*` read.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{Liveness, Metadata, Pod, Text};

/// No real chain of controllers is longer, and a tenant can make one that is a circle.
const MAX_CHAIN: usize = 6;

/// One object's mention of a controller in its own namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControllerRef {
    /// The controller's kind, spelled as in [`Workload::kind`](crate::Workload::kind).
    pub kind: Text,
    /// The controller's name.
    pub name: Text,
    /// The controller's UID. It is empty where it is not known.
    pub uid: Text,
}

impl ControllerRef {
    /// A mention of the controller with this kind, name and UID.
    pub fn new(kind: &str, name: &str, uid: &str) -> Self {
        Self { kind: kind.into(), name: name.into(), uid: uid.into() }
    }
}

/// What is kept of a Deployment, a Job or the like.
#[derive(Debug, PartialEq, Eq)]
pub struct Controller {
    /// The namespace that it is in.
    pub namespace: Text,
    /// What others call it.
    pub own: ControllerRef,
    /// The labels and annotations that are read.
    pub metadata: Metadata,
    /// Its own controller.
    pub parent: Option<ControllerRef>,
}

/// The controllers of one snapshot.
#[derive(Debug, Default)]
pub(crate) struct ControllerIndex {
    /// By namespace and name.
    by_name: HashMap<(Text, Text), Namesakes>,
}

/// Controllers of one name. They are of different kinds, or all but one are deleted.
type Namesakes = Vec<(Arc<Controller>, Liveness)>;

impl ControllerIndex {
    pub(crate) fn add(&mut self, controller: Arc<Controller>, liveness: Liveness) {
        let name = (controller.namespace.clone(), controller.own.name.clone());
        self.by_name.entry(name).or_default().push((controller, liveness));
    }

    /// The controllers above a pod, nearest first. Where their chain leads through a kind that is not read,
    /// such as a Spark driver's pod, it goes on at the pod's workload.
    pub(crate) fn above(&self, pod: &Pod) -> Vec<&Controller> {
        let mut chain = Vec::new();
        let workload = ControllerRef::new(&pod.workload.kind, &pod.workload.name, "");
        // A namesake of a controller that the chain names is no controller of this pod.
        let mut is_workload_named = false;
        let mut next = pod.controller.as_deref();
        for _ in 0..MAX_CHAIN {
            let reference = match next {
                Some(reference) => reference,
                None if is_workload_named => break,
                None => &workload,
            };
            is_workload_named |= reference.kind == workload.kind && reference.name == workload.name;
            let found = self.find(&pod.namespace, reference);
            next = found.and_then(|controller| controller.parent.as_ref());
            chain.extend(found);
        }
        chain
    }

    fn find(&self, namespace: &Text, wanted: &ControllerRef) -> Option<&Controller> {
        let namesakes = self.by_name.get(&(namespace.clone(), wanted.name.clone()))?;
        let is_it = |own: &ControllerRef| {
            own.kind == wanted.kind && (own.uid == wanted.uid || own.uid.is_empty() || wanted.uid.is_empty())
        };
        let found = namesakes.iter().filter(|(controller, _)| is_it(&controller.own));
        found.max_by_key(|(_, liveness)| liveness).map(|(controller, _)| &**controller)
    }
}
