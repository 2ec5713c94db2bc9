//! The labels with which an exporter says which device a series is about.

/// One value for each of the labels.
#[derive(Debug, Default)]
pub(crate) struct DeviceLabels<T> {
    /// The UUID of the physical card, under MIG too.
    pub uuid: T,
    /// The card's number on its node.
    pub gpu: T,
    /// The name of the card's device file.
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

impl DeviceLabels<&'static [&'static str]> {
    /// The names of an exporter that has none of the labels.
    pub(crate) const NONE: Self = Self {
        uuid: &[],
        gpu: &[],
        device: &[],
        address: &[],
        model: &[],
        container: &[],
        instance: &[],
        profile: &[],
        replica: &[],
        instance_uuid: &[],
        claim: &[],
    };
}
