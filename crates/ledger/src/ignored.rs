//! The count of what the ledger did not believe.

use std::collections::BTreeMap;

/// Why something that the cluster or the exporter said was not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Ignored {
    /// A pod's record cannot be read, or has numbers that no card has.
    MalformedRecord,
    /// A record gives neither memory nor cores.
    EmptyRecord,
    /// A record is left over when each container with a GPU limit has one.
    NoGpuLimit,
    /// A record names more devices than its container's limit.
    OverLimit,
    /// A record names a card that its pod's node has not registered.
    UnknownCard,
    /// A record names a card that the exporter gives to another pod.
    HeldByOther,
    /// A pod names a group whose users have BindRequests, and has none for it.
    NotBound,
    /// A node's list of its cards cannot be read.
    MalformedRegistration,
    /// A MIG profile does not say how many slices it has. The instance counts as one.
    MalformedProfile,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct IgnoredCounts(BTreeMap<Ignored, u64>);

impl IgnoredCounts {
    pub(crate) fn count(&mut self, reason: Ignored) {
        *self.0.entry(reason).or_default() += 1;
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Ignored, u64)> {
        self.0.iter().map(|(&reason, &count)| (reason, count))
    }
}
