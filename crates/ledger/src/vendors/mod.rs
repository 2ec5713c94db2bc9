//! The makers of GPUs. Each has one file, with all its names and habits, and one place in [`ALL`].

mod amd;
pub(crate) mod nvidia;

use labelgraft_enrich::ExporterKind;

pub use self::amd::AMD;
pub use self::nvidia::NVIDIA;
use crate::device_labels::DeviceLabels;
use crate::devices::{DeviceKey, Devices};
use crate::fields::{Field, Quantity};
use crate::grant::Extent;
use crate::partitions::Partitioning;
use crate::{Doubt, resources};

/// Every vendor that the ledger knows.
pub const ALL: &[&Vendor] = &[&NVIDIA, &AMD];

/// How one maker's exporter, device plugin and DRA driver speak of its cards.
#[derive(Debug)]
pub struct Vendor {
    /// Its exporter, with the labels that name a series' pod and node.
    pub exporter: &'static ExporterKind,
    /// The exporter's labels that say which device a series is about. Of several, the first with a value counts.
    pub(crate) labels: DeviceLabels<&'static [&'static str]>,
    /// The field that a metric's name stands for.
    pub(crate) field: fn(&str) -> Option<Field>,
    /// Whether a sample's value is a reading, and no code for the lack of one.
    pub(crate) is_reading: fn(Quantity, f64) -> bool,
    /// The node label that names the model, for an exporter that may not.
    pub(crate) model_label: Option<&'static str>,

    /// The domain of its resources and device classes.
    pub domain: &'static str,
    /// The patterns of its resources that count devices.
    pub(crate) resources: &'static [&'static str],
    /// Those of them with which a pod asks for whole cards.
    pub whole_card_resources: &'static [&'static str],
    /// The words by which a resource says that it is of parts of cards.
    pub words_of_parts: &'static [&'static str],
    /// Whether the exporter names the pods of a resource without being told to.
    pub(crate) is_known_to_exporter: fn(&str) -> bool,
    /// The DRA drivers whose every device is one of its cards, or a part of one.
    pub(crate) dra_drivers: &'static [&'static str],
    /// The ids of its devices, where the kubelet and DRA have any that match the exporter's labels.
    pub(crate) device_ids: Option<DeviceIds>,

    /// How its cards are cut, where the exporter lists each part as a device of its own.
    pub(crate) partitioning: Option<Partitioning>,
    /// The node labels with a strategy of time-slicing and a count. With none, its cards are never time-sliced.
    pub(crate) replica_labels: &'static [[&'static str; 2]],
    /// Whether the records of HAMi, Volcano, KAI and Koordinator can name its cards.
    pub(crate) is_shared_by_schedulers: bool,
    /// Whether a container can reach its cards by setting [`VISIBLE_DEVICES`](crate::ContainerSpec::VISIBLE_DEVICES).
    pub(crate) obeys_visible_devices: bool,
    /// What mends a doubt, where that takes a setting of the vendor's own programs.
    pub(crate) remedy: fn(Doubt) -> Option<&'static str>,
}

/// The ids that the kubelet lists in a container's status.
#[derive(Debug)]
pub(crate) struct DeviceIds {
    /// Whether an id has the form of one of the vendor's.
    pub is_id: fn(&str) -> bool,
    /// The device that an id names, and how much of it.
    pub find: fn(&Devices<'_>, &str) -> Option<(DeviceKey, Extent)>,
}

impl Vendor {
    /// The vendor whose exporter is of this kind.
    pub fn of_exporter(kind: &ExporterKind) -> Option<&'static Self> {
        ALL.iter().copied().find(|vendor| vendor.exporter.name == kind.name)
    }

    pub(crate) fn of_driver(driver: &str) -> Option<&'static Self> {
        ALL.iter().copied().find(|vendor| vendor.dra_drivers.contains(&driver))
    }

    /// Whether a resource or a DRA driver may hand out its cards. Any may that is not another vendor's.
    pub(crate) fn may_be_behind(&self, resource: &str) -> bool {
        self.owns(resource) || !ALL.iter().any(|other| other.owns(resource))
    }

    fn owns(&self, resource: &str) -> bool {
        let name = resources::device_class(resource).unwrap_or(resource);
        let domain = name.split_once('/').map_or(name, |(domain, _)| domain);
        let subdomain = domain.strip_suffix(self.domain);
        subdomain.is_some_and(|it| it.is_empty() || it.ends_with('.')) || self.dra_drivers.contains(&name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_is_one_vendors_by_its_domain_and_otherwise_may_be_anyones() {
        for (resource, of_nvidia, of_amd) in [
            ("nvidia.com/a100", true, false),
            ("hami-core-gpu.project-hami.io", true, false),
            ("amd.com/cpx_nps4", false, true),
            ("gpu.amd.com", false, true),
            ("deviceclass.resource.kubernetes.io/gpu.amd.com", false, true),
            ("koordinator.sh/gpu-core", true, true),
            ("notamd.com/gpu", true, true),
        ] {
            assert_eq!(NVIDIA.may_be_behind(resource), of_nvidia, "{resource}");
            assert_eq!(AMD.may_be_behind(resource), of_amd, "{resource}");
        }
    }
}
