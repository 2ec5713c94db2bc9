//! What nodes offer and have free, and how many of the waiting pods would fit there.

use foldhash::{HashMap, HashSet};
use labelgraft_enrich::{Snapshot, Text};

use crate::demand::PodSize;
use crate::family::{
    FITTING, NODE_ALLOCATABLE, NODE_CAPACITY, NODE_CLOSED, NODE_DRA, NODE_FREE, NODE_VM, STRANDED,
};
use crate::output::SeriesSet;
use crate::{Records, RequestingPod};

/// The GPU devices that one node offers, by resource.
#[derive(Debug, PartialEq)]
pub struct Offer {
    /// The node's name.
    pub node: Text,
    /// Whether its cards are set up for virtual machines, and so are not the device plugin's.
    pub is_for_vms: bool,
    /// The devices that it has.
    pub capacity: Vec<(Text, f64)>,
    /// The devices that are healthy, and what they are.
    pub allocatable: Vec<(Text, f64, Unit)>,
    /// Whether its `Ready` condition is there, and not true.
    pub is_down: bool,
    /// Whether it is marked as unschedulable.
    pub is_cordoned: bool,
}

/// What one of a node's devices is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// A card or a MIG instance.
    Device,
    /// A replica of either.
    Replica,
    /// A place on one of so many healthy cards, which a scheduler hands out in parts.
    PlaceOnCards(f64),
    /// A place for a pod, on cards whose number or use is not known.
    Place,
}

/// That a DRA driver offers GPUs of a node. The node's status says nothing of those.
#[derive(Debug, PartialEq)]
pub struct DraOffer {
    /// The node's name.
    pub node: Text,
    /// The driver's name.
    pub driver: Text,
}

/// The devices of one resource on one node that pods could get.
struct Room {
    free: f64,
    /// What would be free if the node had no pod.
    when_empty: f64,
    are_replicas: bool,
}

pub(crate) fn write(cluster: &Snapshot, waiting_sizes: &[PodSize<'_>], output: &mut SeriesSet<'_>) {
    let mut placed = HashMap::<&Text, Vec<&RequestingPod>>::default();
    for pod in Records::<RequestingPod>::of(cluster).iter().filter(|pod| pod.is_placed()) {
        placed.entry(&pod.pod.node).or_default().push(pod);
    }
    let mut rooms = HashMap::<&str, Vec<Room>>::default();
    for offer in Records::<Offer>::of(cluster) {
        let labels = output.labels_of_node(&offer.node);
        let pods = placed.get(&offer.node).map_or(&[][..], Vec::as_slice);
        for (holds, reason) in [(offer.is_down, "not_ready"), (offer.is_cordoned, "cordoned")] {
            if holds {
                output.set(&NODE_CLOSED, labels.clone().with("reason", reason), 1.0);
            }
        }
        for (resource, devices) in &offer.capacity {
            output.set(&NODE_CAPACITY, labels.clone().with_resource(resource), *devices);
        }
        if offer.is_for_vms {
            output.set(&NODE_VM, labels.clone(), 1.0);
        }
        for (resource, devices, unit) in &offer.allocatable {
            output.set(&NODE_ALLOCATABLE, labels.clone().with_resource(resource), *devices);
            let Some(room) = offer.room(resource, *devices, *unit, pods) else { continue };
            output.set(&NODE_FREE, labels.clone().with_resource(resource), room.free);
            rooms.entry(resource).or_default().push(room);
        }
    }
    for DraOffer { node, driver } in Records::<DraOffer>::of(cluster).iter().map(AsRef::as_ref) {
        output.set(&NODE_DRA, output.labels_of_node(node).with("driver", driver), 1.0);
    }
    for size in waiting_sizes {
        // No node counts claims or fractions, so how many of those would fit cannot be told.
        if let Some(rooms) = rooms.get(size.resource) {
            write_fit(size, rooms, output);
        }
    }
}

fn write_fit(
    &PodSize { resource, devices_per_pod }: &PodSize<'_>,
    rooms: &[Room],
    output: &mut SeriesSet<'_>,
) {
    let mut fitting = 0.0;
    let mut left_over = 0.0;
    let mut fits_an_empty_node = false;
    // Several replicas may all be of one card, so they are no answer to a pod that wants several GPUs.
    for room in rooms.iter().filter(|room| !room.are_replicas || devices_per_pod <= 1.0) {
        fitting += (room.free / devices_per_pod).floor();
        left_over += room.free % devices_per_pod;
        fits_an_empty_node |= room.when_empty >= devices_per_pod;
    }
    let labels = output.labels_of_cluster().with_size(resource, devices_per_pod);
    output.set(&FITTING, labels.clone(), fitting);
    // No packing would make room for a pod that is larger than every node.
    output.set(&STRANDED, labels, if fits_an_empty_node { left_over } else { 0.0 });
}

impl Offer {
    /// `pods` are those that are placed on the node.
    fn room(&self, resource: &str, devices: f64, unit: Unit, pods: &[&RequestingPod]) -> Option<Room> {
        let are_replicas = unit == Unit::Replica;
        let requests = pods.iter().flat_map(|pod| &pod.request.devices);
        let requested: f64 = requests.filter(|(own, _)| own == resource).map(|(_, devices)| devices).sum();
        let (free, when_empty) = match unit {
            _ if self.is_down || self.is_cordoned => (0.0, 0.0),
            Unit::Device | Unit::Replica => (devices - requested, devices),
            // A pod of several devices needs as many cards, and each whole unless it says otherwise.
            Unit::PlaceOnCards(cards) => ((devices - requested).min(cards - self.cards_in_use(pods)), cards),
            Unit::Place => return None,
        };
        Some(Room { free: free.max(0.0), when_empty, are_replicas })
    }

    /// The cards of which any pod has a part. A pod with no record is taken to have cards of its own.
    fn cards_in_use(&self, pods: &[&RequestingPod]) -> f64 {
        let recorded: HashSet<&Text> = pods.iter().flat_map(|pod| &pod.cards).collect();
        let is_of_other_devices = |resource: &Text| {
            self.allocatable.iter().any(|(own, _, unit)| own == resource && *unit == Unit::Device)
        };
        let requests = pods.iter().filter(|pod| pod.cards.is_empty()).flat_map(|pod| &pod.request.devices);
        let unrecorded = requests.filter(|(resource, _)| !is_of_other_devices(resource));
        recorded.len() as f64 + unrecorded.map(|(_, devices)| devices.ceil()).sum::<f64>()
    }
}
