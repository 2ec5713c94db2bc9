//! What is kept of a pod that has to do with GPUs, in any way that the ledger knows.

use std::sync::Arc;

use foldhash::HashMap;
use labelgraft_enrich::{Entries, Pod, Text};

use crate::schedulers::kai;
use crate::schedulers::vgpu::{SCHEDULERS, VgpuLimit};
use crate::{BindingIndex, Holder};

/// A pod that has not ended, with what it has asked for, been given, or can reach.
#[derive(Debug, PartialEq)]
pub struct GpuPod {
    pub(crate) pod: Arc<Pod>,
    /// The containers that have anything to do with GPUs, and the first regular one, in the order of their start.
    pub(crate) containers: Box<[GpuContainer]>,
    /// The annotations in which schedulers record what they gave. The pod's owner can write these.
    pub(crate) records: Entries,
    /// The groups of KAI or Run:ai that its labels name.
    pub(crate) groups: Box<[Text]>,
    /// The names of its ResourceClaims.
    pub claims: Box<[Text]>,
    /// When its node took it on and gave it its devices, in seconds since 1970.
    pub(crate) admitted: Option<i64>,
    /// Whether some of its init containers have yet to succeed.
    pub(crate) is_initialising: bool,
    pub(crate) is_of_daemon_set: bool,
    /// Whether it may have asked for GPUs. Otherwise it only has a suspect, a vGPU record that nothing bears out,
    /// or KAI as its scheduler.
    pub(crate) has_asked: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct GpuContainer {
    pub name: Text,
    pub role: Role,
    pub is_running: bool,
    /// Its limits on the resources that count devices, and on those that are amounts.
    pub limits: Box<[(Text, f64)]>,
    /// The resources of its other limits that may be GPUs too.
    pub other_resources: Box<[Text]>,
    /// What its limits allow it under each of the [`SCHEDULERS`].
    pub vgpu_limits: [Option<VgpuLimit>; SCHEDULERS.len()],
    /// Each id that the kubelet lists for it, after the name of its resource.
    pub device_ids: Box<[(Text, Text)]>,
    pub claims: Box<[ClaimUse]>,
    /// Whether it is a suspect for being privileged.
    pub is_privileged: bool,
    /// The UUIDs that it names, where it is a suspect for choosing its visible devices by hand.
    pub visible_devices: Option<Box<[Text]>>,
}

/// When a container runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It is one of the pod's `containers`.
    Regular,
    /// An init container that runs beside the regular ones.
    Sidecar,
    /// An init or ephemeral container. An init container's devices go on to the regular ones.
    RunsOnce,
}

/// A container's use of a ResourceClaim.
#[derive(Clone, Debug, PartialEq)]
pub struct ClaimUse {
    /// The claim's name.
    pub claim: Text,
    /// The one request of the claim that it uses. Empty for all.
    pub request: Text,
    /// Whether the scheduler made the claim for one of the container's limits.
    pub is_for_limit: bool,
}

impl GpuPod {
    /// About how many bytes of memory it takes, beside its [`Pod`].
    pub fn memory(&self) -> usize {
        // Any of these has two texts, each of which may be a few dozen bytes longer than it looks.
        let items = |it: &GpuContainer| {
            1 + it.limits.len() + it.other_resources.len() + it.device_ids.len() + it.claims.len()
        };
        let items = self.containers.iter().map(items).sum::<usize>() + self.groups.len() + self.claims.len();
        // A card that is named is one text.
        let named_cards = self.containers.iter().flat_map(|it| &it.visible_devices).flatten().count();
        size_of::<Self>() + self.records.memory() + items * 128 + named_cards * 64
    }

    /// Whether KAI or Run:ai may have given it a fraction. Its owner cannot change its scheduler's name.
    pub fn may_have_binding(&self) -> bool {
        let is_reservation = self.records.get(kai::CARD_KEY).is_some();
        kai::is_their_scheduler(&self.pod.scheduler) || !(self.groups.is_empty() || is_reservation)
    }

    pub(crate) fn holder(&self, container: &GpuContainer) -> Holder {
        Holder::of(&self.pod, &container.name)
    }

    /// Whether it runs one of KubeVirt's virtual machines.
    pub(crate) fn is_of_vm(&self) -> bool {
        self.pod.workload.kind == "VirtualMachineInstance"
    }

    /// The containers that can use their devices now. A regular one keeps them while it waits or restarts.
    pub(crate) fn active_containers(&self) -> impl Iterator<Item = &GpuContainer> {
        self.containers.iter().filter(|container| container.is_running || container.role != Role::RunsOnce)
    }
}

impl GpuContainer {
    pub(crate) fn limit(&self, resource: &str) -> Option<u64> {
        self.limits.iter().find(|(name, _)| name == resource).map(|&(_, amount)| amount.ceil() as u64)
    }
}

/// The pods that have to do with GPUs, by their node.
#[derive(Debug)]
pub struct GpuPodIndex(HashMap<Text, Vec<Arc<GpuPod>>>);

impl GpuPodIndex {
    /// An index of these pods, none of which may be deleted.
    pub fn new(pods: impl IntoIterator<Item = Arc<GpuPod>>) -> Self {
        let mut by_node = HashMap::<_, Vec<_>>::default();
        for pod in pods {
            by_node.entry(pod.pod.node.clone()).or_default().push(pod);
        }
        for pods in by_node.values_mut() {
            pods.sort_by(|a, b| (&a.pod.namespace, &a.pod.name).cmp(&(&b.pod.namespace, &b.pod.name)));
        }
        Self(by_node)
    }

    /// Whether a pod on `node` has asked for GPUs, or has been given a fraction.
    pub fn has(&self, node: &str, namespace: &str, name: &str, bindings: Option<&BindingIndex>) -> bool {
        let mut named =
            self.on(node).iter().filter(|it| it.pod.namespace == namespace && it.pod.name == name);
        named.any(|it| it.has_asked || bindings.is_some_and(|bindings| bindings.of(&it.pod).is_some()))
    }

    /// The node of each device that a kubelet lists, by its id without the number of a replica.
    pub(crate) fn nodes_of_devices(&self) -> HashMap<&str, &Text> {
        let mut nodes = HashMap::default();
        for (node, pods) in &self.0 {
            let ids = pods.iter().flat_map(|pod| &pod.containers).flat_map(|container| &container.device_ids);
            nodes.extend(
                ids.map(|(_, id)| (id.split_once("::").map_or(id.as_str(), |(device, _)| device), node)),
            );
        }
        nodes
    }

    /// The pods of one node, by namespace and name.
    pub(crate) fn on(&self, node: &str) -> &[Arc<GpuPod>] {
        self.0.get(node).map_or(&[], Vec::as_slice)
    }
}
