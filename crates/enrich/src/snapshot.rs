//! The cluster at one moment.

use std::any::Any;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::controllers::ControllerIndex;
use crate::{Controller, Namespace, Node, Pod, Text, Workload, prefetch};

/// Whether an object exists, with its place in the order of events. Of several pods with one name, the
/// one with the greatest `Liveness` joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Liveness {
    /// It is gone, and is kept because an exporter may still name it. A later deletion has a higher number.
    Deleted(u64),
    /// It exists. An object that was first seen later has a higher number.
    Live(u64),
}

/// The cluster at one moment, with an index for each kind of object.
///
/// A scrape reads a single snapshot from start to end, so all of an object's series get the same labels
/// however the cluster changes meanwhile.
#[derive(Debug, Default)]
pub struct Snapshot {
    pods: PodIndex,
    nodes: HashMap<Text, Arc<Node>>,
    namespaces: HashMap<Text, Arc<Namespace>>,
    pub(crate) controllers: ControllerIndex,
    /// The queue of each of Volcano's PodGroups, by namespace and name.
    pod_group_queues: HashMap<(Text, Text), Text>,
    /// The indexes of kinds that the join does not read, one of each type.
    other_indexes: Vec<Box<dyn Any + Send + Sync>>,
}

impl Snapshot {
    /// A snapshot of these objects.
    pub fn new(
        pods: impl IntoIterator<Item = (Arc<Pod>, Liveness)>,
        nodes: impl IntoIterator<Item = Arc<Node>>,
        namespaces: impl IntoIterator<Item = Arc<Namespace>>,
    ) -> Self {
        let mut snapshot = Self::default();
        snapshot.set_pods(pods);
        snapshot.set_nodes(nodes);
        snapshot.set_namespaces(namespaces);
        snapshot
    }

    /// Replaces the pods.
    pub fn set_pods(&mut self, pods: impl IntoIterator<Item = (Arc<Pod>, Liveness)>) {
        self.pods = PodIndex::new(pods.into_iter().collect());
    }

    /// Replaces the nodes.
    pub fn set_nodes(&mut self, nodes: impl IntoIterator<Item = Arc<Node>>) {
        self.nodes = nodes.into_iter().map(|node| (node.name.clone(), node)).collect();
    }

    /// Replaces the namespaces.
    pub fn set_namespaces(&mut self, namespaces: impl IntoIterator<Item = Arc<Namespace>>) {
        self.namespaces =
            namespaces.into_iter().map(|namespace| (namespace.name.clone(), namespace)).collect();
    }

    /// Adds controllers of one kind.
    pub fn add_controllers(&mut self, all: impl IntoIterator<Item = (Arc<Controller>, Liveness)>) {
        all.into_iter().for_each(|(controller, liveness)| self.controllers.add(controller, liveness));
    }

    /// Gives each pod that names no queue that of its PodGroup. `queues` has each group's namespace and name with
    /// its queue. The pods must have been set.
    pub fn set_pod_group_queues(&mut self, queues: impl IntoIterator<Item = ((Text, Text), Text)>) {
        self.pod_group_queues = queues.into_iter().collect();
        if !self.pods.all.iter().any(|(pod, _)| self.queue_from_pod_group(pod).is_some()) {
            return;
        }
        let mut pods = std::mem::take(&mut self.pods).all;
        for (pod, _) in &mut pods {
            if let Some(queue) = self.queue_from_pod_group(pod) {
                Arc::make_mut(pod).workload.queue.clone_from(queue);
            }
        }
        self.set_pods(pods);
    }

    /// The queue of a pod's PodGroup, if the pod itself names none.
    pub fn queue_from_pod_group(&self, pod: &Pod) -> Option<&Text> {
        let Workload { queue, pod_group, .. } = &pod.workload;
        if self.pod_group_queues.is_empty() || pod_group.is_empty() || !queue.is_empty() {
            return None;
        }
        self.pod_group_queues.get(&(pod.namespace.clone(), pod_group.clone()))
    }

    /// Adds the index of another kind of object, in place of any earlier one of its type.
    pub fn set_index<T: Any + Send + Sync>(&mut self, index: T) {
        self.other_indexes.retain(|earlier| !earlier.is::<T>());
        self.other_indexes.push(Box::new(index));
    }

    /// The index of this type. `None` means that its kind was not read, not that the cluster has no such object.
    pub fn index<T: Any>(&self) -> Option<&T> {
        self.other_indexes.iter().find_map(|index| index.downcast_ref())
    }

    /// About how many bytes its indexes take. The records are shared with the cache, and do not count.
    pub fn memory(&self) -> usize {
        self.len() * 64
    }

    /// Whether the pod, which is one of this snapshot's, is kept only because an exporter may still name it.
    pub fn is_deleted(&self, pod: &Pod) -> bool {
        let mut namesakes = self.pods.named(&pod.namespace, &pod.name);
        namesakes
            .any(|(other, liveness)| std::ptr::eq(&**other, pod) && matches!(liveness, Liveness::Deleted(_)))
    }

    pub(crate) fn pod_by_uid(&self, uid: &str) -> Option<&Pod> {
        let pods = &self.pods;
        let has_uid = |pod: &Arc<Pod>| {
            prefetch::pod(pod);
            pod.uid == uid
        };
        pods.by_uid.find(pods.hasher.hash_one(uid), has_uid).map(|pod| &**pod)
    }

    /// The live pod of this name, else the last deleted one, among those bound to `node` if that is given.
    pub(crate) fn pod_by_name(&self, namespace: &str, name: &str, node: Option<&str>) -> Option<&Pod> {
        self.pods
            .named(namespace, name)
            .filter(|(pod, _)| node.is_none_or(|node| pod.node == node))
            .max_by_key(|(_, liveness)| liveness)
            .map(|(pod, _)| &**pod)
    }

    /// The node of this name.
    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.get(name).map(|node| &**node)
    }

    /// The namespace of this name.
    pub fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.namespaces.get(name).map(|namespace| &**namespace)
    }

    /// The pods in phase `Running` whose deletion no one has asked for, in no order.
    pub fn running_pods(&self) -> impl Iterator<Item = &Pod> {
        self.pods
            .all
            .iter()
            .filter(|(pod, liveness)| {
                pod.phase == "Running" && !pod.is_terminating && matches!(liveness, Liveness::Live(_))
            })
            .map(|(pod, _)| &**pod)
    }

    /// The number of objects that a series can be joined to.
    pub(crate) fn len(&self) -> usize {
        self.pods.all.len() + self.nodes.len() + self.namespaces.len()
    }

    /// The same without the deleted pods, of which an exporter names few.
    pub(crate) fn live_len(&self) -> usize {
        self.len() - self.pods.deleted
    }
}

#[derive(Debug, Default)]
struct PodIndex {
    all: Vec<(Arc<Pod>, Liveness)>,
    /// How many of them are deleted.
    deleted: usize,
    hasher: RandomState,
    by_uid: HashTable<Arc<Pod>>,
    /// Places in `all`, hashed by namespace and name. One name may be here several times.
    by_name: HashTable<u32>,
}

impl PodIndex {
    fn new(all: Vec<(Arc<Pod>, Liveness)>) -> Self {
        let hasher = RandomState::default();
        let uid_hash = |pod: &Arc<Pod>| hasher.hash_one(pod.uid.as_str());
        let name_hash = |&index: &u32| {
            let (pod, _) = &all[index as usize];
            hasher.hash_one((pod.namespace.as_str(), pod.name.as_str()))
        };
        let mut by_uid = HashTable::with_capacity(all.len());
        let mut by_name = HashTable::with_capacity(all.len());
        for (index, (pod, _)) in (0..).zip(&all) {
            if !pod.uid.is_empty() {
                by_uid.insert_unique(uid_hash(pod), Arc::clone(pod), uid_hash);
            }
            by_name.insert_unique(name_hash(&index), index, name_hash);
        }
        let deleted = all.iter().filter(|(_, liveness)| matches!(liveness, Liveness::Deleted(_))).count();
        Self { all, deleted, hasher, by_uid, by_name }
    }

    fn named(&self, namespace: &str, name: &str) -> impl Iterator<Item = &(Arc<Pod>, Liveness)> {
        self.by_name
            .iter_hash(self.hasher.hash_one((namespace, name)))
            .map(|&index| &self.all[index as usize])
            .filter(move |(pod, _)| pod.name == name && pod.namespace == namespace)
    }
}
