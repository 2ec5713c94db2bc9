//! What the sources say of who holds a node's cards, in one form for all of them.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::Text;
use labelgraft_exposition::escape;

use crate::devices::DeviceKey;
use crate::records::{GpuContainer, GpuPod, Role};
use crate::{Doubt, Holder};

/// One source's word that a container holds a part of a card.
#[derive(Clone)]
pub(crate) struct Grant {
    pub source: HolderSource,
    pub holder: Holder,
    pub device: DeviceKey,
    pub extent: Extent,
}

/// The evidence for a holder, best first. As a `&'static str` it is a word for programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum HolderSource {
    /// A scheduler's record on the pod, which the pod's owner can write too.
    Scheduler,
    /// The allocation of a ResourceClaim.
    Claim,
    /// The device ids in the pod's status, which only the kubelet writes.
    DeviceIds,
    /// The exporter's labels, which it has from the kubelet.
    Exporter,
}

impl HolderSource {
    /// The evidence in a few words.
    pub fn description(self) -> &'static str {
        match self {
            Self::Scheduler => "the scheduler's record",
            Self::Claim => "its ResourceClaim",
            Self::DeviceIds => "the device ids in its status",
            Self::Exporter => "the exporter's labels",
        }
    }
}

/// The part of a device that a [`Grant`] is for.
#[derive(Clone, PartialEq)]
pub(crate) enum Extent {
    /// All of it, in equal parts with any other container that has all of it.
    Whole,
    /// The replica with this number. Containers of one pod that have the same one hold it between them.
    Replica(Text),
    /// All of it, or some of its replicas if it is time-sliced. The exporter does not say which.
    Unnumbered,
    /// A part of its cores or memory.
    Percent(f64),
    /// A part whose size cannot be read.
    Untold,
}

/// What a container has asked for and been admitted with, wherever that is.
#[derive(Clone)]
pub(crate) struct Demand {
    pub holder: Holder,
    pub resource: Text,
    /// How much, in the resource's own unit.
    pub amount: f64,
    /// How many devices that is. An amount of memory or cores counts as one.
    pub devices: usize,
    /// Since when its pod has had its devices, in seconds since 1970.
    pub since: Option<i64>,
    /// Whether it is what an init container needs beyond the pod's other containers.
    pub runs_once: bool,
    /// Why it is on no row, should it be on none.
    pub doubt: Doubt,
}

/// All that the sources say of one node.
#[derive(Default)]
pub(crate) struct Evidence {
    pub grants: Vec<Grant>,
    pub demands: Vec<Demand>,
    /// The cards that a vGPU scheduler hands out, even if it has given none of them.
    pub registered: BTreeSet<usize>,
    /// The cards that a reservation pod has.
    pub reserved: BTreeSet<usize>,
    /// The devices whose holders a source has found to be in doubt.
    pub doubts: BTreeMap<DeviceKey, Doubt>,
}

impl Evidence {
    pub(crate) fn grant(&mut self, source: HolderSource, holder: Holder, device: DeviceKey, extent: Extent) {
        self.grants.push(Grant { source, holder, device, extent });
    }
}

impl Demand {
    /// A container's demand for so many devices.
    pub(crate) fn of(
        pod: &GpuPod,
        container: &GpuContainer,
        resource: &str,
        devices: usize,
        doubt: Doubt,
    ) -> Self {
        Self {
            amount: devices as f64,
            devices,
            runs_once: container.role == Role::RunsOnce,
            ..Self::of_holder(pod, pod.holder(container), resource, doubt)
        }
    }

    /// A demand for one device, by a holder that need be no container.
    pub(crate) fn of_holder(pod: &GpuPod, holder: Holder, resource: &str, doubt: Doubt) -> Self {
        let resource = escape(resource).into();
        Self { holder, resource, amount: 1.0, devices: 1, since: pod.admitted, runs_once: false, doubt }
    }
}

impl Grant {
    /// Whether it is for this container. An exporter that gives no container's name means any of the pod's.
    pub(crate) fn is_for(&self, holder: &Holder) -> bool {
        let is_for_any = self.source == HolderSource::Exporter && self.holder.container.is_empty();
        self.holder.may_be_pod_of(holder) && (is_for_any || self.holder.container == holder.container)
    }
}
