//! Chooses what the cache keeps of a container for the ledger.

use labelgraft_enrich::{Patterns, Text};

use super::pod::{ClaimUse, GpuContainer, Role};
use crate::schedulers::vgpu::{SCHEDULERS, VgpuLimit};
use crate::vendors::nvidia;
use crate::{resources, vendors};

/// A tenant chooses how large its pod is, so each part that is kept has a limit, well above any real pod.
pub(super) const MAX_LIMITS: usize = 16;
const MAX_OTHER_RESOURCES: usize = 4;
const MAX_UUID_BYTES: usize = 64;
const MAX_ID_BYTES: usize = 128;

/// One container of a [`PodSpec`](super::PodSpec).
#[derive(Debug)]
pub struct ContainerSpec<'a> {
    /// Its name.
    pub name: &'a str,
    /// When it runs.
    pub role: Role,
    /// Whether it runs now.
    pub is_running: bool,
    /// Whether it is privileged.
    pub is_privileged: bool,
    /// Each resource that it has a limit on, with its amount.
    pub limits: Vec<(&'a str, f64)>,
    /// Its value of [`Self::VISIBLE_DEVICES`].
    pub visible_devices: Option<&'a str>,
    /// The devices that its status lists: each resource with one id.
    pub device_ids: Vec<(&'a str, &'a str)>,
    /// The ResourceClaims that it uses, up to [`Self::MAX_CLAIMS`].
    pub claims: Vec<ClaimUse>,
}

impl<'a> ContainerSpec<'a> {
    /// The one environment variable that the ledger reads. It tells the container runtime which cards to show.
    pub const VISIBLE_DEVICES: &'static str = nvidia::VISIBLE_DEVICES;
    /// The most claims that are worth looking up for one container.
    pub const MAX_CLAIMS: usize = 16;

    /// `is_of_node` says that its pod is one of the node's own, which are never suspects.
    pub(super) fn record(&self, is_of_node: bool, gpu_resources: &Patterns) -> GpuContainer {
        let limits = self.gpu_limits(gpu_resources).take(MAX_LIMITS);
        let is_suspect = !is_of_node && self.is_suspect(gpu_resources);
        let taken_by_hand = self.devices_taken_by_hand(gpu_resources).filter(|_| is_suspect);
        GpuContainer {
            name: self.name.into(),
            role: self.role,
            is_running: self.is_running,
            limits: limits.map(|(resource, amount)| (resource.into(), amount)).collect(),
            other_resources: self.other_resources(gpu_resources).map(Text::from).collect(),
            vgpu_limits: self.vgpu_limits(gpu_resources),
            device_ids: self.gpu_ids().map(|(resource, id)| (resource.into(), id.into())).collect(),
            claims: self.claims.as_slice().into(),
            is_privileged: is_suspect && self.is_privileged,
            visible_devices: taken_by_hand.map(uuids),
        }
    }

    /// Its limits above 0 on GPUs, and on their memory or cores.
    pub(super) fn gpu_limits(&self, gpu_resources: &Patterns) -> impl Iterator<Item = (&'a str, f64)> {
        self.limits.iter().copied().filter(|&(resource, amount)| {
            amount > 0.0 && (resources::is_amount(resource) || gpu_resources.matches(resource))
        })
    }

    pub(super) fn vgpu_limits(&self, gpu_resources: &Patterns) -> [Option<VgpuLimit>; SCHEDULERS.len()] {
        let limit_of = |resource: &str| {
            self.limits.iter().find(|(name, _)| *name == resource).map(|&(_, amount)| amount.ceil() as u64)
        };
        let any_count = self.gpu_limits(gpu_resources).find(|(resource, _)| !resources::is_amount(resource));
        SCHEDULERS.map(|scheduler| scheduler.limit(limit_of, any_count.map(|(_, count)| count.ceil() as u64)))
    }

    pub(super) fn has_gpus(&self, gpu_resources: &Patterns) -> bool {
        self.gpu_limits(gpu_resources).next().is_some()
            || self.gpu_ids().next().is_some()
            || !self.claims.is_empty()
    }

    /// The unknown resources through which it may have GPUs. Beside known GPUs, their names must say so.
    pub(super) fn other_resources(&self, gpu_resources: &Patterns) -> impl Iterator<Item = &'a str> {
        let is_known = |resource: &str| {
            self.gpu_limits(gpu_resources).any(|(known, _)| known == resource)
                || self.gpu_ids().any(|(known, _)| known == resource)
        };
        let others = self.limits.iter().filter(move |&&(resource, amount)| {
            amount > 0.0
                && resources::may_be_gpus(resource)
                && !is_known(resource)
                && (resources::sounds_like_gpus(resource) || !self.has_gpus(gpu_resources))
        });
        others.map(|&(resource, _)| resource).take(MAX_OTHER_RESOURCES)
    }

    /// Whether it can reach GPUs which it was not given.
    pub(super) fn is_suspect(&self, gpu_resources: &Patterns) -> bool {
        let may_run = self.is_running || self.role == Role::Regular;
        may_run && (self.is_privileged || self.devices_taken_by_hand(gpu_resources).is_some())
    }

    /// The list of devices that it makes visible to itself, if it asks for none.
    fn devices_taken_by_hand(&self, gpu_resources: &Patterns) -> Option<&'a str> {
        let devices = self.visible_devices?.trim();
        let asks = self.gpu_limits(gpu_resources).next().is_some();
        (!asks && !matches!(devices, "" | "void" | "none")).then_some(devices)
    }

    /// The ids that have the form of a GPU's. Network cards and the like are listed in the same place.
    fn gpu_ids(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.device_ids.iter().copied().filter(|(_, id)| {
            let mut forms = vendors::ALL.iter().filter_map(|vendor| vendor.device_ids.as_ref());
            id.len() <= MAX_ID_BYTES && forms.any(|form| (form.is_id)(id))
        })
    }
}

fn uuids(devices: &str) -> Box<[Text]> {
    let is_uuid = |id: &&str| nvidia::is_card_uuid(id) && id.len() <= MAX_UUID_BYTES;
    devices.split(',').map(str::trim).filter(is_uuid).map(Text::from).collect()
}
