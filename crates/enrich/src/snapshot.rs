//! The cluster at one moment. A scrape reads a single snapshot from start to end, so all of an
//! object's series get the same labels however the cluster changes meanwhile.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{Namespace, Node, Pod, Text};

/// Whether a pod exists, and its place in the order of events. Of pods with one name, the greatest joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Deleted(u64),
    Live(u64),
}

#[derive(Debug, Default)]
pub struct Snapshot {
    pods: Vec<(Arc<Pod>, Standing)>,
    hasher: RandomState,
    by_uid: HashTable<Arc<Pod>>,
    /// One name may be here several times.
    by_name: HashTable<u32>,
    gpu_users_by_node: HashMap<Text, Vec<Arc<Pod>>>,
    nodes: HashMap<Text, Arc<Node>>,
    namespaces: HashMap<Text, Arc<Namespace>>,
}

impl Snapshot {
    pub fn new(
        pods: impl IntoIterator<Item = (Arc<Pod>, Standing)>,
        nodes: impl IntoIterator<Item = Arc<Node>>,
        namespaces: impl IntoIterator<Item = Arc<Namespace>>,
    ) -> Self {
        let pods: Vec<_> = pods.into_iter().collect();
        let hasher = RandomState::default();
        let uid_hash = |pod: &Arc<Pod>| hasher.hash_one(pod.uid.as_str());
        let name_hash = |&index: &u32| {
            let pod = &pods[index as usize].0;
            hasher.hash_one((pod.namespace.as_str(), pod.name.as_str()))
        };
        let (mut by_uid, mut by_name) =
            (HashTable::with_capacity(pods.len()), HashTable::with_capacity(pods.len()));
        let mut gpu_users_by_node = HashMap::<_, Vec<_>>::default();
        for (index, (pod, standing)) in (0..).zip(&pods) {
            if !pod.uid.is_empty() {
                by_uid.insert_unique(uid_hash(pod), Arc::clone(pod), uid_hash);
            }
            by_name.insert_unique(name_hash(&index), index, name_hash);
            if pod.gpu_use.is_some() && may_run(pod, *standing) {
                gpu_users_by_node.entry(pod.node.clone()).or_default().push(Arc::clone(pod));
            }
        }
        for users in gpu_users_by_node.values_mut() {
            users.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        }
        let nodes = nodes.into_iter().map(|node| (node.name.clone(), node)).collect();
        let namespaces =
            namespaces.into_iter().map(|namespace| (namespace.name.clone(), namespace)).collect();
        Self { pods, hasher, by_uid, by_name, gpu_users_by_node, nodes, namespaces }
    }

    pub(crate) fn pod_by_uid(&self, uid: &str) -> Option<&Pod> {
        self.by_uid.find(self.hasher.hash_one(uid), |pod| pod.uid == uid).map(|pod| &**pod)
    }

    /// The live pod of this name, else the last deleted one, among those bound to `node` if that is given.
    pub(crate) fn pod_by_name(&self, namespace: &str, name: &str, node: Option<&str>) -> Option<&Pod> {
        (self.by_name.iter_hash(self.hasher.hash_one((namespace, name))))
            .map(|&index| &self.pods[index as usize])
            .filter(|(pod, _)| pod.name == name && pod.namespace == namespace)
            .filter(|(pod, _)| node.is_none_or(|node| pod.node == node))
            .max_by_key(|(_, standing)| standing)
            .map(|(pod, _)| &**pod)
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.get(name).map(|node| &**node)
    }

    pub(crate) fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.namespaces.get(name).map(|namespace| &**namespace)
    }

    /// The pods in phase `Running` whose deletion no one has asked for, in no order.
    pub fn running_pods(&self) -> impl Iterator<Item = &Pod> {
        let running = |(pod, standing): &&(Arc<Pod>, _)| {
            pod.phase == "Running" && !pod.is_terminating && may_run(pod, *standing)
        };
        self.pods.iter().filter(running).map(|(pod, _)| &**pod)
    }

    /// The live, unfinished pods on `node` that have a [`Pod::gpu_use`], by namespace and name.
    pub fn gpu_users(&self, node: &str) -> &[Arc<Pod>] {
        self.gpu_users_by_node.get(node).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn len(&self) -> usize {
        self.pods.len() + self.nodes.len() + self.namespaces.len()
    }
}

/// Whether any of the pod's containers may be running. Init containers run while it is `Pending`.
fn may_run(pod: &Pod, standing: Standing) -> bool {
    matches!(standing, Standing::Live(_)) && !matches!(&*pod.phase, "Succeeded" | "Failed")
}
