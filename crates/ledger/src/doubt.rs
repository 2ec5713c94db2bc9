//! The reasons why a holder cannot be told, each with its remedy.

use crate::vendors::Vendor;

/// Why a row is `unknown`, or why a container is on no row. As a `&'static str` it is a word for programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Doubt {
    /// The device is time-sliced, and only the exporter's labels speak.
    OneSharerNamed,
    /// The device has room for an unplaced container.
    MayHideUnplaced,
    /// A reservation pod has the card, and no pod of its group is found.
    ReservationWithoutUsers,
    /// A holder is known, and its part is not.
    ShareUnreadable,
    /// A holder has a replica, and without the exporter nothing says of how many.
    ReplicasUncounted,
    /// Two sources give one device to different holders.
    Contradiction,
    /// No source names the container.
    NotNamed,
    /// The exporter names no pod of this resource.
    ResourceSkipped,
    /// The kubelet gives a MIG instance's UUID, and the exporter does not.
    InstanceUuidMissing,
    /// The container has a claim, and claims are not read.
    ClaimNotRead,
    /// The claim's device is in no slice, or is none that the exporter shows.
    ClaimedDeviceNotFound,
    /// The scheduler's record is missing, or was not believed.
    RecordUnusable,
    /// The pod keeps a device for an init container, and nothing says which.
    InitContainer,
    /// The container has a limit on a resource that may be GPUs.
    ResourceUnknown,
    /// A device plugin has passed the card to a virtual machine.
    PassedToVm,
    /// A reservation pod seems to have the card, in a namespace that is not listed.
    StrayReservation,
    /// The exporter lists only some of a card's partitions.
    PartitionsLeftOut,
    /// The card is cut into partitions, and nothing says into how many, or which devices they are.
    PartitionsUncounted,
}

impl Doubt {
    /// What is in doubt, as a sentence.
    pub fn cause(self) -> &'static str {
        match self {
            Self::OneSharerNamed => {
                "The device is time-sliced, and the exporter names only one of its sharers."
            }
            Self::MayHideUnplaced => {
                "Another container on the node is on no card, and may be using this one."
            }
            Self::ReservationWithoutUsers => {
                "A reservation pod has the card, and no pod of its group is on the node."
            }
            Self::ShareUnreadable => "One of the card's holders has a part whose size cannot be read.",
            Self::ReplicasUncounted => "It has a replica of the device, and no node label says of how many.",
            Self::Contradiction => {
                "The evidence gives the whole device to one pod, and also gives it to another."
            }
            Self::NotNamed => "Neither the exporter nor the pod's status names a card of this node for it.",
            Self::ResourceSkipped => {
                "The exporter names no pods of this resource, and the pod's status names no card."
            }
            Self::InstanceUuidMissing => "The UUID of its MIG instance is on none of the exporter's series.",
            Self::ClaimNotRead => {
                "It has a ResourceClaim that the proxy has not read, and the exporter does not name it."
            }
            Self::ClaimedDeviceNotFound => {
                "The device of its ResourceClaim matches no one device of the exporter's."
            }
            Self::RecordUnusable => {
                "Its scheduler's record is missing, was not believed, or fits several devices."
            }
            Self::InitContainer => {
                "An init container asked for more devices than the pod's others. The pod keeps them, and nothing names them."
            }
            Self::ResourceUnknown => {
                "It has a limit on a resource that is not known, and that may hand out GPUs."
            }
            Self::PassedToVm => "Its card is passed to a virtual machine, so the exporter cannot see it.",
            Self::StrayReservation => {
                "The card's pod seems to reserve it for pods of KAI or Run:ai, and its namespace is not listed for that."
            }
            Self::PartitionsLeftOut => {
                "The exporter does not list these partitions of the card, so they may be held."
            }
            Self::PartitionsUncounted => {
                "The device is a partition, and nothing says what part of its card that is."
            }
        }
    }

    /// The setting of the exporter, the cluster or the proxy that mends it, as a sentence.
    pub fn remedy(self, vendor: &Vendor) -> &'static str {
        (vendor.remedy)(self).unwrap_or_else(|| self.remedy_for_any_vendor())
    }

    fn remedy_for_any_vendor(self) -> &'static str {
        match self {
            Self::OneSharerNamed
            | Self::NotNamed
            | Self::InstanceUuidMissing
            | Self::ClaimedDeviceNotFound => {
                "Check that the exporter can ask the kubelet, and that it lists every device."
            }
            Self::MayHideUnplaced => "Run `explain` for the pods in labelgraft_gpu_unplaced on this node.",
            Self::ReservationWithoutUsers => "Look for pods whose label runai-gpu-group has been changed.",
            Self::ShareUnreadable => {
                "Let a container that shares a ResourceClaim use all of it, and have no GPUs in any other way."
            }
            Self::ReplicasUncounted => "Run `explain` where it can reach the exporter.",
            Self::Contradiction => "This passes when a pod has ended. If it stays, restart the exporter.",
            Self::ResourceSkipped | Self::ResourceUnknown | Self::PassedToVm => {
                "Hand the cards out through their vendor's own device plugin or DRA driver."
            }
            Self::ClaimNotRead => {
                "Set `kubernetes.watch: [claims]`, and let the proxy read claims and slices."
            }
            Self::RecordUnusable => {
                "labelgraft_ledger_ignored_total says why a record was not believed. Under KAI or Run:ai, check \
                 ledger.reservation_namespaces."
            }
            Self::InitContainer => {
                "Let the init container ask for no more than the pod's other containers do."
            }
            Self::StrayReservation => "Add the namespace to ledger.reservation_namespaces.",
            Self::PartitionsLeftOut => {
                "Upgrade the exporter, and check that its config selects every device."
            }
            Self::PartitionsUncounted => "Set ledger.models.MODEL.mig_slices.",
        }
    }
}
