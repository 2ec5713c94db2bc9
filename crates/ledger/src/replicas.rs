//! Whether a node's devices are time-sliced, and into how many replicas. That names no holder.

use labelgraft_enrich::{List, Reads, Source};

use crate::devices::DeviceKey;
use crate::node_view::NodeView;
use crate::resources;

/// The labels with a strategy and a count: those of NVIDIA's GPU feature discovery, and GKE's.
const NVIDIA: [&str; 2] = ["nvidia.com/gpu.sharing-strategy", "nvidia.com/gpu.replicas"];
const GKE: [&str; 2] =
    ["cloud.google.com/gke-gpu-sharing-strategy", "cloud.google.com/gke-max-shared-clients-per-gpu"];

pub(crate) fn add_reads(reads: &mut Reads) {
    for key in NVIDIA.into_iter().chain(GKE) {
        reads.add_source(&Source::Key(List::NodeLabels, key.into()));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Replicas {
    /// Nothing says that the device is shared.
    One,
    /// The node's labels say so. They may not say into how many.
    Labelled(Option<u32>),
    /// No label speaks, and the node offers this many times the devices that the exporter shows. A card
    /// that has left the bus can look the same.
    Likely(u32),
}

impl Replicas {
    pub(crate) fn count(self) -> Option<u32> {
        match self {
            Self::One => None,
            Self::Labelled(count) => count,
            Self::Likely(count) => Some(count),
        }
    }
}

/// What is known of one node's time-slicing.
pub(crate) struct TimeSlicing<'a> {
    view: &'a NodeView<'a>,
    /// Whether MIG instances have resources of their own. Otherwise they are offered as cards are.
    has_mig_resources: bool,
    /// What holds for the devices that are offered as cards.
    of_cards: Replicas,
}

impl<'a> TimeSlicing<'a> {
    pub(crate) fn of(view: &'a NodeView<'a>) -> Self {
        let has_mig_resources =
            view.capacity().any(|(resource, _)| resources::mig_profile(resource).is_some())
                || view
                    .gpu_node
                    .is_some_and(|node| node.mig_labels.get("nvidia.com/mig.strategy") == Some("mixed"));
        let mut slicing = Self { view, has_mig_resources, of_cards: Replicas::One };
        let mut labelled =
            [GKE, NVIDIA].into_iter().filter_map(|keys| by_labels(keys.map(|key| view.label(key))));
        slicing.of_cards = labelled.next().unwrap_or_else(|| slicing.by_capacity(None));
        slicing
    }

    pub(crate) fn replicas(&self, device: &DeviceKey) -> Replicas {
        let Some(profile) = self.view.devices.profile(device) else { return self.of_cards };
        let label =
            |suffix| self.view.gpu_node?.mig_labels.get(&format!("nvidia.com/mig-{profile}.{suffix}"));
        match by_labels([label("sharing-strategy"), label("replicas")]) {
            Some(labelled) => labelled,
            None if self.has_mig_resources => self.by_capacity(Some(&profile)),
            None => self.of_cards,
        }
    }

    /// Whether a container with this resource may be on this device.
    pub(crate) fn fits(&self, resource: &str, device: &DeviceKey) -> bool {
        match resources::mig_profile(resource) {
            Some(profile) => self.view.devices.profile(device).is_some_and(|own| own == profile),
            None if resources::may_be_any_device(resource) => true,
            None => !(device.is_instance() && self.has_mig_resources),
        }
    }

    /// Whether the node offers the replicas of this resource under another name, so that it means whole devices.
    pub(crate) fn is_exclusive(&self, resource: &str) -> bool {
        self.view.capacity().any(|(offered, _)| offered.strip_suffix(".shared") == Some(resource))
    }

    /// For the instances of one profile, or else for the devices that are offered as cards.
    fn by_capacity(&self, profile: Option<&str>) -> Replicas {
        let offered =
            self.view.capacity().filter(|(resource, _)| resources::mig_profile(resource) == profile);
        let whole: u64 =
            offered.clone().filter(|(resource, _)| self.is_exclusive(resource)).map(|(_, count)| count).sum();
        let shared = offered.filter(|(resource, _)| !self.is_exclusive(resource));
        let Some((resource, capacity)) = shared.max_by_key(|&(_, count)| count) else { return Replicas::One };
        let seen = self.view.devices.all().filter(|device| self.fits(resource, device)).count() as u64;
        match seen.saturating_sub(whole) {
            seen if self.view.shows_all_cards
                && seen > 0
                && capacity > seen
                && capacity.is_multiple_of(seen) =>
            {
                Replicas::Likely(u32::try_from(capacity / seen).unwrap_or(u32::MAX))
            }
            _ => Replicas::One,
        }
    }
}

/// What a strategy and a count say, if either is there.
fn by_labels([strategy, count]: [Option<&str>; 2]) -> Option<Replicas> {
    let count = count.and_then(|count| count.parse::<u32>().ok());
    match (strategy, count) {
        (None, None) => None,
        (_, Some(2..)) => Some(Replicas::Labelled(count)),
        (None | Some("none" | ""), _) | (_, Some(1)) => Some(Replicas::One),
        (Some(_), _) => Some(Replicas::Labelled(None)),
    }
}
