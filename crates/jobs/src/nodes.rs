//! What nodes offer and have free, and how many of the waiting pods would fit there.

use foldhash::HashMap;
use labelgraft_enrich::{Snapshot, Text};

use crate::demand::PodSize;
use crate::family::{FITTING, NODE_ALLOCATABLE, NODE_CAPACITY, NODE_FREE, STRANDED};
use crate::output::SeriesSet;
use crate::{Records, RequestingPod};

/// The GPU devices that one node offers, by resource.
#[derive(Debug, PartialEq)]
pub struct Offer {
    /// The node's name.
    pub node: Text,
    /// The devices that it has.
    pub capacity: Vec<(Text, f64)>,
    /// The devices that are healthy.
    pub allocatable: Vec<(Text, f64)>,
    /// The resources whose devices are replicas of a card or an instance.
    pub replicated: Vec<Text>,
    /// Whether the node is ready and not cordoned.
    pub takes_pods: bool,
}

/// The free devices of one resource on one node.
struct Free {
    devices: f64,
    are_replicas: bool,
}

pub(crate) fn write(cluster: &Snapshot, waiting_sizes: &[PodSize<'_>], output: &mut SeriesSet<'_>) {
    let requested = requested_by_node(cluster);
    let mut free_by_resource = HashMap::<&str, Vec<Free>>::default();
    for offer in Records::<Offer>::of(cluster) {
        let labels = output.labels_of_node(&offer.node);
        for (resource, devices) in &offer.capacity {
            output.set(&NODE_CAPACITY, labels.clone().with_resource(resource), *devices);
        }
        for (resource, devices) in &offer.allocatable {
            let taken = requested.get(&(&offer.node, resource)).copied().unwrap_or(0.0);
            let free = if offer.takes_pods { (devices - taken).max(0.0) } else { 0.0 };
            output.set(&NODE_ALLOCATABLE, labels.clone().with_resource(resource), *devices);
            output.set(&NODE_FREE, labels.clone().with_resource(resource), free);
            let are_replicas = offer.replicated.contains(resource);
            free_by_resource.entry(resource).or_default().push(Free { devices: free, are_replicas });
        }
    }

    for &PodSize { resource, devices_per_pod } in waiting_sizes {
        // No node counts claims or fractions, so how many of those would fit cannot be told.
        let Some(free) = free_by_resource.get(resource) else { continue };
        let mut fitting = 0.0;
        let mut stranded = 0.0;
        // Several replicas may all be of one card, so they are no answer to a pod that wants several GPUs.
        for free in free.iter().filter(|free| !free.are_replicas || devices_per_pod <= 1.0) {
            fitting += (free.devices / devices_per_pod).floor();
            stranded += free.devices % devices_per_pod;
        }
        let labels = output.labels_of_cluster().with_size(resource, devices_per_pod);
        output.set(&FITTING, labels.clone(), fitting);
        output.set(&STRANDED, labels, stranded);
    }
}

/// The devices that placed pods have, by node and resource.
fn requested_by_node(cluster: &Snapshot) -> HashMap<(&Text, &Text), f64> {
    let mut requested = HashMap::default();
    for placed in Records::<RequestingPod>::of(cluster).iter().filter(|pod| pod.is_placed()) {
        for (resource, devices) in &placed.request.devices {
            *requested.entry((&placed.pod.node, resource)).or_default() += devices;
        }
    }
    requested
}
