//! Which of the sources of evidence a cluster has.

use fastrand::Rng;
use strum::VariantArray;

use crate::truth::Pod;

/// The versions of dcgm-exporter that differ in what they write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub(crate) enum Version {
    /// With `--use-old-namespace`: `uuid`, `pod_name` and so on.
    OldLabels,
    /// A free GPU has `pod=""`.
    V3_3,
    /// A free GPU has no pod labels.
    V4_2,
    /// With `--kubernetes-virtual-gpus`, utilisation is a total and a value for each pod.
    V4_8_2,
    /// New names and units.
    V4_9,
}

/// Whom the exporter names on a device that has several holders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub(crate) enum Naming {
    /// It cannot reach the kubelet, and names no pod anywhere.
    Nobody,
    OneSharer,
    /// With `--kubernetes-virtual-gpus`.
    EachReplica,
}

/// The pods that have their scheduler's record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Records {
    All,
    EveryOther,
    None,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sources {
    pub version: Version,
    pub naming: Naming,
    /// Whether the exporter goes on naming pods that have finished. That misleads, and is no source.
    pub names_finished_pods: bool,
    /// Whether the exporter's counters file has `DCGM_FI_DEV_UUID, label`.
    pub has_mig_uuids: bool,
    /// Whether the exporter rounds a MIG profile's memory down, where the device plugin rounds it up.
    pub misspells_profiles: bool,
    /// Whether AMD's exporter lists more than the first partition of each card.
    pub lists_all_partitions: bool,
    pub has_device_ids: bool,
    pub has_node_labels: bool,
    /// Whether the config has `watch: [claims]`.
    pub watches_claims: bool,
    pub has_slices: bool,
    pub records: Records,
    /// Whether the node has HAMi's or Volcano's list of its cards.
    pub has_registration: bool,
}

impl Sources {
    /// Every source, with any version of the exporter.
    pub(crate) fn all(rng: &mut Rng) -> Self {
        Self {
            version: Version::VARIANTS[rng.usize(..Version::VARIANTS.len())],
            naming: if rng.bool() { Naming::OneSharer } else { Naming::EachReplica },
            names_finished_pods: rng.bool(),
            has_mig_uuids: true,
            misspells_profiles: rng.bool(),
            lists_all_partitions: true,
            has_device_ids: true,
            has_node_labels: true,
            watches_claims: true,
            has_slices: true,
            records: Records::All,
            has_registration: true,
        }
    }

    /// Each source is missing or not, at random.
    pub(crate) fn some(rng: &mut Rng) -> Self {
        Self {
            naming: Naming::VARIANTS[rng.usize(..Naming::VARIANTS.len())],
            has_mig_uuids: rng.bool(),
            lists_all_partitions: rng.u8(..4) > 0,
            has_device_ids: rng.u8(..3) == 0,
            has_node_labels: rng.bool(),
            watches_claims: rng.bool(),
            has_slices: rng.bool(),
            records: [Records::All, Records::EveryOther, Records::None][rng.usize(..3)],
            has_registration: rng.u8(..4) > 0,
            ..Self::all(rng)
        }
    }

    pub(crate) fn has_record(&self, pod: &Pod) -> bool {
        match self.records {
            Records::All => true,
            Records::EveryOther => pod.number.is_multiple_of(2),
            Records::None => false,
        }
    }

    /// Up to 4.8.4, `--kubernetes-virtual-gpus` switches the naming of claims' pods off.
    pub(crate) fn exporter_names_claims(&self) -> bool {
        match self.naming {
            Naming::Nobody => false,
            Naming::OneSharer => self.version >= Version::V4_2,
            Naming::EachReplica => self.version == Version::V4_9,
        }
    }
}
