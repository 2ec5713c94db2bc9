//! The table of dcgm-exporter's label names, from version 1.x to 4.9.

/// One value for each of the labels that say which device a series is about.
#[derive(Default)]
pub(crate) struct DeviceLabels<T> {
    /// The UUID of the physical card, under MIG too.
    pub uuid: T,
    /// The card's number on its node.
    pub gpu: T,
    /// The card's device file, such as `nvidia0`.
    pub device: T,
    /// The card's PCI address.
    pub address: T,
    pub model: T,
    pub container: T,
    /// The id of a MIG instance.
    pub instance: T,
    /// The profile of a MIG instance, such as `3g.40gb`.
    pub profile: T,
    /// The number of a time-sliced replica.
    pub replica: T,
    /// The UUID of a MIG instance, which the counters file must ask for.
    pub instance_uuid: T,
    /// The ResourceClaim through which the pod has the device.
    pub claim: T,
}

impl<T> DeviceLabels<T> {
    #[inline]
    pub(crate) fn map<U>(&self, convert: impl Fn(&T) -> U) -> DeviceLabels<U> {
        DeviceLabels {
            uuid: convert(&self.uuid),
            gpu: convert(&self.gpu),
            device: convert(&self.device),
            address: convert(&self.address),
            model: convert(&self.model),
            container: convert(&self.container),
            instance: convert(&self.instance),
            profile: convert(&self.profile),
            replica: convert(&self.replica),
            instance_uuid: convert(&self.instance_uuid),
            claim: convert(&self.claim),
        }
    }
}

/// Each label's present name, and then any older one.
pub(crate) const LABEL_NAMES: DeviceLabels<&[&str]> = DeviceLabels {
    uuid: &["UUID", "uuid"],
    gpu: &["gpu"],
    device: &["device"],
    address: &["pci_bus_id"],
    model: &["modelName"],
    container: &["container", "container_name"],
    instance: &["GPU_I_ID"],
    profile: &["GPU_I_PROFILE"],
    replica: &["vgpu"],
    instance_uuid: &["DCGM_FI_DEV_UUID", "DCGM_FI_DEV_GPU_UUID", "dra_mig_device_uuid"],
    claim: &["dra_claim_name"],
};

/// The label that has the code, on the exporter's count of recent XID errors.
pub(crate) const XID_LABEL: &str = "xid";
