//! Whether a node's devices are time-sliced, and into how many replicas. That names no holder.

use labelgraft_enrich::{List, Reads, Source};

use crate::devices::DeviceKey;
use crate::node_view::NodeView;
use crate::records::Offered;
use crate::vendors::nvidia;
use crate::{mig, resources, vendors};

pub(crate) fn add_reads(reads: &mut Reads) {
    let of_vendors = vendors::ALL.iter().flat_map(|vendor| vendor.replica_labels.as_flattened());
    for &key in of_vendors.chain(&[nvidia::COUNT_LABEL]) {
        reads.add_source(&Source::Key(List::NodeLabels, key.into()));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Replicas {
    /// Nothing says that the device is shared.
    One,
    /// The node's labels say so. They may not say into how many.
    Labelled(Option<u32>),
    /// No label says so, but the node offers this many times the devices that the exporter shows, and more
    /// of them are healthy than it shows.
    Offered(u32),
    /// The node has more devices than the exporter shows, perhaps so many times as many. A card that has left
    /// the bus looks the same.
    Likely(Option<u32>),
}

impl Replicas {
    pub(crate) fn count(self) -> Option<u32> {
        match self {
            Self::One => None,
            Self::Labelled(count) | Self::Likely(count) => count,
            Self::Offered(count) => Some(count),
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
            view.offered().iter().any(|it| resources::mig_profile(&it.resource).is_some())
                || view
                    .gpu_node
                    .is_some_and(|node| node.mig_labels.get(nvidia::MIG_STRATEGY_LABEL) == Some("mixed"));
        let mut slicing = Self { view, has_mig_resources, of_cards: Replicas::One };
        let mut labelled =
            view.vendor.replica_labels.iter().filter_map(|keys| by_labels(keys.map(|key| view.label(key))));
        slicing.of_cards = slicing.by_labels_or_capacity(labelled.next(), None);
        slicing
    }

    pub(crate) fn replicas(&self, device: &DeviceKey) -> Replicas {
        let Some(profile) = self.view.devices.profile(device) else { return self.of_cards };
        let labelled = by_labels(["sharing-strategy", "replicas"].map(|name| self.mig_label(profile, name)));
        if labelled.is_none() && !self.has_mig_resources {
            return self.of_cards;
        }
        self.by_labels_or_capacity(labelled, Some(profile))
    }

    /// Whether a container with this resource may be on this device.
    pub(crate) fn fits(&self, resource: &str, device: &DeviceKey) -> bool {
        if let Some(partitioning) = &self.view.vendor.partitioning {
            return partitioning.fits(resource, self.view.devices.readings(device.card));
        }
        match resources::mig_profile(resource) {
            Some(profile) => self.view.devices.has_profile(device, profile),
            None if resources::may_be_any_device(resource) => true,
            None => !(device.is_instance() && self.has_mig_resources),
        }
    }

    /// Whether the node offers the replicas of this resource under another name, so that it means whole devices.
    pub(crate) fn is_exclusive(&self, resource: &str) -> bool {
        self.view.offered().iter().any(|it| it.resource.strip_suffix(".shared") == Some(resource))
    }

    /// The value of the node's label that ends in `mig-PROFILE.NAME`.
    fn mig_label(&self, profile: &str, name: &str) -> Option<&'a str> {
        self.view.gpu_node?.mig_labels.iter().find_map(|(key, value)| {
            let (own, own_name) = key.strip_prefix(nvidia::MIG_PREFIX)?.rsplit_once('.')?;
            (own_name == name && mig::is_same_profile(own, profile)).then_some(value)
        })
    }

    /// Labels that deny any sharing may be older than the device plugin's config.
    fn by_labels_or_capacity(&self, labelled: Option<Replicas>, profile: Option<&str>) -> Replicas {
        match labelled {
            None => self.by_capacity(profile),
            Some(Replicas::One) => match self.by_capacity(profile) {
                offered @ Replicas::Offered(_) => offered,
                _ => Replicas::One,
            },
            Some(sliced) => sliced,
        }
    }

    /// For the instances of one profile, or else for the devices that are offered as cards.
    fn by_capacity(&self, profile: Option<&str>) -> Replicas {
        if self.view.vendor.replica_labels.is_empty() {
            return Replicas::One;
        }
        // What a vGPU plugin offers for each card are places for pods, and no slices of its time.
        if !self.view.shows_all_cards || self.view.is_under_vgpu() {
            return Replicas::One;
        }
        let is_for_these = |it: &&Offered| match (resources::mig_profile(&it.resource), profile) {
            _ if resources::counts_slots(&it.resource) => false,
            (Some(offered), Some(wanted)) => mig::is_same_profile(offered, wanted),
            (offered, wanted) => offered == wanted,
        };
        let offered = self.view.offered().iter().copied().filter(is_for_these);
        let (whole, shared): (Vec<_>, Vec<_>) = offered.partition(|it| self.is_exclusive(&it.resource));
        // Beside a built-in resource, one of the cluster's own may be of cards that the exporter never sees.
        let largest = shared.into_iter().max_by_key(|it| (resources::is_built_in(&it.resource), it.capacity));
        let Some(Offered { resource, capacity, allocatable }) = largest else { return Replicas::One };

        let fitting = self.view.devices.all().filter(|device| self.fits(resource, device)).count() as u64;
        let seen = fitting.saturating_sub(whole.iter().map(|it| it.capacity).fold(0, u64::saturating_add));
        let count_label =
            profile.map_or(self.view.label(nvidia::COUNT_LABEL), |profile| self.mig_label(profile, "count"));
        let counted: u64 = count_label.and_then(|count| count.parse().ok()).unwrap_or(0);
        if seen == 0 || *capacity <= seen.max(counted) {
            return Replicas::One;
        }
        let count = capacity.is_multiple_of(seen).then(|| u32::try_from(capacity / seen).unwrap_or(u32::MAX));
        // The device plugin takes a card that has left the bus for unhealthy.
        match (count, *allocatable > seen) {
            (Some(count), true) => Replicas::Offered(count),
            (None, false) => Replicas::One,
            _ => Replicas::Likely(count),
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
