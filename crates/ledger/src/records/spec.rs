//! Chooses what the cache keeps of a pod for the ledger.

use std::collections::BTreeSet;
use std::sync::Arc;

use labelgraft_enrich::{Metadata, Patterns, Pod, Text};

use super::container::{ContainerSpec, MAX_LIMITS};
use super::pod::{GpuContainer, GpuPod, Role};
use super::requested::Requested;
use super::trim::trim;
use crate::resources;
use crate::schedulers::vgpu::SCHEDULERS;
use crate::schedulers::{RECORD_KEYS, kai};

/// A tenant chooses how large its pod is, so each part that is kept has a limit, well above any real pod.
const MAX_ALLOCATION_BYTES: usize = 8 << 10;
const MAX_CONTAINERS: usize = 64;
pub(super) const MAX_NAMED_CARDS: usize = 64;
const MAX_CLAIMS: usize = 64;

/// What is kept in place of a longer annotation. It reads as one malformed record.
const TOO_LONG: &str = "too long";

/// A pod as its object describes it, of which [`PodSpec::gpu_pod`] keeps what the ledger needs.
#[derive(Debug)]
pub struct PodSpec<'a> {
    /// All its labels and annotations.
    pub metadata: &'a Metadata,
    /// The kind of its controller, or the empty text.
    pub controller_kind: &'a str,
    /// Init containers first, and ephemeral ones last.
    pub containers: Vec<ContainerSpec<'a>>,
    /// The names of its ResourceClaims.
    pub claims: Vec<&'a str>,
    /// When its node took it on, in seconds since 1970.
    pub admitted: Option<i64>,
    /// Whether some of its init containers have yet to succeed.
    pub is_initialising: bool,
    /// The resources that count GPUs.
    pub gpu_resources: &'a Patterns,
}

impl<'a> PodSpec<'a> {
    /// What it has asked for, been given or can reach. The great majority of pods have nothing.
    /// `pod` is its record for the join.
    pub fn gpu_pod(&self, pod: &Arc<Pod>) -> Option<GpuPod> {
        if matches!(&*pod.phase, "Succeeded" | "Failed") {
            return None;
        }
        let record = |key| Some((key, self.record(key)?));
        let records: Vec<_> = RECORD_KEYS.into_iter().filter_map(record).collect();
        let vgpu_records = SCHEDULERS.iter().filter_map(|scheduler| record(scheduler.allocation_key));
        let vgpu_records: Vec<_> = vgpu_records.filter(|(_, record)| !record.is_empty()).collect();
        let groups: Box<[Text]> =
            kai::groups(&self.metadata.labels).take(MAX_NAMED_CARDS).map(Text::from).collect();

        let has_asked = !records.is_empty()
            || !groups.is_empty()
            || !self.claims.is_empty()
            || self
                .containers
                .iter()
                .any(|it| it.has_gpus(self.gpu_resources) || self.has_other_resources(it));
        let has_suspect = self.containers.iter().any(|container| self.is_suspect(container));
        // Its owner may have taken every other sign of a fraction off it.
        let is_of_kai = kai::is_their_scheduler(&pod.scheduler);
        (has_asked || has_suspect || is_of_kai || !vgpu_records.is_empty()).then(|| GpuPod {
            pod: Arc::clone(pod),
            containers: self.containers_to_keep(!vgpu_records.is_empty()),
            records: records.into_iter().chain(vgpu_records).collect(),
            groups,
            claims: self.claims.iter().take(MAX_CLAIMS).map(|&name| name.into()).collect(),
            admitted: self.admitted,
            is_initialising: self.is_initialising,
            is_of_daemon_set: self.controller_kind == "DaemonSet",
            has_asked,
        })
    }

    /// The devices that it asks for, by resource, where `scheduler` is to place it. Claims are not among them.
    pub fn requested_devices(&self, scheduler: &str) -> Vec<(Text, f64)> {
        let mut requested = Requested::default();
        for container in &self.containers {
            requested.add(container.role, &container.gpu_limits(self.gpu_resources).collect::<Vec<_>>());
        }
        let mut devices = requested.into_devices(MAX_LIMITS);
        if devices.is_empty() {
            devices.extend(kai::requested_devices(self.metadata, scheduler));
        }
        devices
    }

    /// Whether it asks for an amount of a card's memory or cores, and so may not need the whole.
    pub fn asks_for_parts(&self) -> bool {
        let mut limits = self.containers.iter().flat_map(|it| it.gpu_limits(self.gpu_resources));
        limits.any(|(resource, _)| resources::is_amount(resource))
    }

    /// Each reason to keep a container has its own limit, so that no filler can hide a holder or the last suspect.
    fn containers_to_keep(&self, has_vgpu_record: bool) -> Box<[GpuContainer]> {
        let places = |is_wanted: &dyn Fn(&ContainerSpec<'a>) -> bool| -> Vec<usize> {
            (0..self.containers.len()).filter(|&place| is_wanted(&self.containers[place])).collect()
        };
        // A fraction under KAI is for a container that shows no sign of it.
        let first_regular = self.containers.iter().find(|container| container.role == Role::Regular);
        let named = [first_regular.map(|container| container.name), self.record(kai::CONTAINER_KEY)];
        let mut asking = places(&|it| it.has_gpus(self.gpu_resources) || named.contains(&Some(it.name)));
        asking.sort_by_key(|&place| !self.containers[place].is_running);
        let limited =
            places(&|it| has_vgpu_record && it.vgpu_limits(self.gpu_resources).iter().any(Option::is_some));
        let others = places(&|it| self.has_other_resources(it));
        let suspects = places(&|it| self.is_suspect(it));

        let mut kept = BTreeSet::from_iter(asking.into_iter().take(MAX_CONTAINERS));
        kept.extend(others.into_iter().take(MAX_CONTAINERS));
        // A vGPU record is matched to the containers from the end, so the last ones stay.
        kept.extend(limited.into_iter().rev().take(MAX_CONTAINERS));
        kept.extend(suspects.into_iter().rev().take(MAX_CONTAINERS));
        let record = |place: usize| self.containers[place].record(self.is_of_node(), self.gpu_resources);
        let mut containers: Box<[GpuContainer]> = kept.into_iter().map(record).collect();
        trim(&mut containers);

        let mut room = MAX_NAMED_CARDS;
        for named in containers.iter_mut().filter_map(|container| container.visible_devices.as_mut()) {
            // A container that names no card is still a suspect, for all the cards of its node.
            if named.len() > room {
                *named = Box::default();
            }
            room -= named.len();
        }
        containers
    }

    fn has_other_resources(&self, container: &ContainerSpec<'_>) -> bool {
        container.other_resources(self.gpu_resources).next().is_some()
    }

    fn is_suspect(&self, container: &ContainerSpec<'_>) -> bool {
        !self.is_of_node() && container.is_suspect(self.gpu_resources)
    }

    /// Drivers, plugins and agents are privileged on every node. A static pod's owner is its node.
    fn is_of_node(&self) -> bool {
        matches!(self.controller_kind, "DaemonSet" | "Node")
    }

    pub(super) fn record(&self, key: &str) -> Option<&'a str> {
        let record = self.metadata.annotations.get(key)?;
        Some(if record.len() > MAX_ALLOCATION_BYTES { TOO_LONG } else { record })
    }
}
