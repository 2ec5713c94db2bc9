//! A pod of one container: who owns it, where it is in its life, and what it does with GPUs.

use crate::dra::Claim;
use crate::gpu::Instance;
use crate::load::Load;
use crate::node::{GPU, Node};
use crate::resource::{self, Resource};
use crate::{amd, ident, kai};

/// Seconds from a pod's creation to the start of its container.
pub(crate) const STARTUP_SECONDS: i64 = 10;

/// The tolerations that the API server gives every pod.
pub(crate) const TOLERATIONS: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

pub(crate) const BATCH: &str = "batch/v1";
pub(crate) const VOLCANO: &str = "batch.volcano.sh/v1alpha1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Pending,
    Running,
    Succeeded,
    Failed,
}

impl Phase {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pending => "Pending",
            Self::Running => "Running",
            Self::Succeeded => "Succeeded",
            Self::Failed => "Failed",
        }
    }
}

/// How a pod's container ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exit {
    pub(crate) at: i64,
    pub(crate) code: i32,
}

impl Exit {
    pub(crate) fn reason(self) -> &'static str {
        if self.code == 0 { "Completed" } else { "Error" }
    }
}

/// The part of a card that a pod uses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Whole,
    Instance(Instance),
    Replica(u32),
    Vgpu {
        memory_mib: u32,
        cores: u32,
    },
    /// The whole card, which a reservation pod keeps for KAI's users and does not use.
    Reserved,
    /// KAI's part of a reserved card, of which the kubelet knows nothing.
    Fraction(kai::Request),
    /// The card through a DRA claim.
    Claimed(Claim),
    /// All of one of AMD's cards.
    AmdCard,
    /// The partition with this number, of one of AMD's cards.
    Partition(u32),
    /// Never requested: the pod is privileged, and takes it.
    Unasked,
}

impl Part {
    /// Whether the pod computes on the card, rather than only keeping or watching it.
    fn is_for_work(self) -> bool {
        !matches!(self, Self::Reserved | Self::Claimed(Claim::Admin))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Owner {
    pub(crate) api_version: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) name: String,
    /// The CronJob above a Job.
    pub(crate) cron_job: Option<String>,
}

impl Owner {
    pub(crate) fn uid(&self, namespace: &str) -> String {
        ident::uuid(&format!("{namespace}/{}", self.name))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub(crate) namespace: String,
    pub(crate) name: String,
    pub(crate) uid: String,
    pub(crate) labels: Vec<(&'static str, String)>,
    pub(crate) annotations: Vec<(&'static str, String)>,
    pub(crate) owner: Option<Owner>,
    pub(crate) container: &'static str,
    pub(crate) image: String,
    /// Its Volcano queue.
    pub(crate) queue: Option<&'static str>,
    /// An index into the cluster's nodes; none while no node has room.
    pub(crate) node: Option<usize>,
    /// The last byte of its address.
    pub(crate) host: usize,
    pub(crate) created: i64,
    /// May lie in the future: see [`Pod::exited`].
    pub(crate) exit: Option<Exit>,
    pub(crate) limits_cpu: bool,
    /// Indexes into its node's cards, each with the part used.
    pub(crate) gpus: Vec<(usize, Part)>,
    pub(crate) load: Load,
}

impl Pod {
    pub(crate) fn started(&self) -> i64 {
        self.created + STARTUP_SECONDS
    }

    pub(crate) fn exited(&self, now: i64) -> Option<Exit> {
        self.exit.filter(|exit| exit.at <= now)
    }

    pub(crate) fn phase(&self, now: i64) -> Phase {
        match self.exited(now) {
            Some(Exit { code: 0, .. }) => Phase::Succeeded,
            Some(_) => Phase::Failed,
            None if self.node.is_some() && self.started() <= now => Phase::Running,
            None => Phase::Pending,
        }
    }

    /// Seconds for which its container has run.
    pub(crate) fn run_time(&self, now: f64) -> f64 {
        let end = self.exit.map_or(now, |exit| now.min(exit.at as f64));
        (end - self.started() as f64).max(0.0)
    }

    pub(crate) fn owned_by(&self, api_version: &str) -> Option<&Owner> {
        self.owner.as_ref().filter(|owner| owner.api_version == api_version)
    }

    pub(crate) fn restart_policy(&self) -> &'static str {
        if self.owned_by("apps/v1").is_some() { "Always" } else { "Never" }
    }

    pub(crate) fn privileged(&self) -> bool {
        self.gpus.iter().any(|(_, part)| *part == Part::Unasked)
    }

    /// The DRA claim through which it has its cards.
    pub(crate) fn claim(&self) -> Option<Claim> {
        match self.gpus.first() {
            Some((_, Part::Claimed(claim))) => Some(*claim),
            _ => None,
        }
    }

    pub(crate) fn scheduler(&self) -> &'static str {
        match self.gpus.first() {
            Some((_, Part::Fraction(_))) => kai::SCHEDULER,
            Some((_, Part::Vgpu { .. })) => "volcano",
            _ if self.queue.is_some() => "volcano",
            _ => "default-scheduler",
        }
    }

    pub(crate) fn image_id(&self) -> String {
        let repository = self.image.rsplit_once(':').map_or(self.image.as_str(), |(name, _)| name);
        format!("{repository}@sha256:{}", ident::hex(&self.image, 64))
    }

    pub(crate) fn container_id(&self) -> String {
        format!("containerd://{}", ident::hex(&self.name, 64))
    }

    pub(crate) fn requests(&self) -> Vec<Resource> {
        let devices = resource::tally(self.gpus.iter().flat_map(|(_, part)| devices(*part)));
        let cards = self.gpus.iter().filter(|(_, part)| part.is_for_work()).count() as u32;
        let mut requests =
            vec![Resource::MilliCpu(250 + 3750 * cards), Resource::Mebibytes("memory", 512 + 15_872 * cards)];
        requests.extend(devices);
        requests
    }

    pub(crate) fn limits(&self) -> Vec<Resource> {
        let mut limits = self.requests();
        limits.retain(|limit| self.limits_cpu || limit.name() != "cpu");
        limits
    }

    /// What Volcano's scheduler writes on a pod to which it gave parts of cards.
    pub(crate) fn vgpu_record(&self, node: &Node) -> Option<String> {
        let record = |(card, part): &(usize, Part)| match part {
            Part::Vgpu { memory_mib, cores } => {
                Some(format!("{},NVIDIA,{memory_mib},{cores}:", node.cards[*card].uuid))
            }
            _ => None,
        };
        let devices: String = self.gpus.iter().filter_map(record).collect();
        (!devices.is_empty()).then(|| devices + ";")
    }
}

fn devices(part: Part) -> Vec<(String, u32)> {
    match part {
        Part::Whole | Part::Replica(_) | Part::Reserved => vec![(GPU.to_owned(), 1)],
        Part::AmdCard => vec![(amd::CARD.to_owned(), 1)],
        Part::Partition(_) => vec![(amd::PARTITION.to_owned(), 1)],
        Part::Instance(instance) => vec![(instance.resource(), 1)],
        Part::Vgpu { memory_mib, cores } => vec![
            ("volcano.sh/vgpu-cores".to_owned(), cores),
            ("volcano.sh/vgpu-memory".to_owned(), memory_mib),
            ("volcano.sh/vgpu-number".to_owned(), 1),
        ],
        Part::Fraction(_) | Part::Claimed(_) | Part::Unasked => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::Workload;

    #[test]
    fn a_pod_goes_through_its_phases() {
        let pod = Workload::job("ns", "job", 100).pod(0).on(0).exits_after(60, 1);
        let phases = [109, 110, 169, 170].map(|now| pod.phase(now));
        assert_eq!(phases, [Phase::Pending, Phase::Running, Phase::Running, Phase::Failed]);
        assert_eq!(pod.run_time(500.0), 60.0);
    }

    #[test]
    fn a_pod_with_no_node_waits_for_ever() {
        assert_eq!(Workload::job("ns", "job", 100).pod(0).phase(10_000), Phase::Pending);
    }
}
