//! A node and what it offers to the scheduler.

use crate::amd;
use crate::dcgm::ExporterVersion;
use crate::gpu::{Card, Model};
use crate::resource::{self, Resource};

pub(crate) const GPU: &str = "nvidia.com/gpu";
pub(crate) const KERNEL: &str = "6.8.0-64-generic";
pub(crate) const OS_IMAGE: &str = "Ubuntu 24.04.3 LTS";
pub(crate) const RUNTIME: &str = "containerd://2.2.1";
pub(crate) const KUBELET: &str = "v1.35.0";

/// Pods that Volcano's device plugin lets share one card.
pub(crate) const VGPUS_PER_CARD: usize = 10;

/// How a node's cards are handed out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sharing {
    Whole,
    Mig,
    TimeSliced {
        replicas: usize,
    },
    VolcanoVgpu,
    /// By a DRA driver, with no device plugin.
    Dra,
    /// By AMD's device plugin, with a resource for each mode of partitioning.
    Amd,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) name: String,
    /// Its place in the cluster, which gives its addresses.
    pub(crate) index: usize,
    pub(crate) pool: &'static str,
    pub(crate) created: i64,
    pub(crate) model: Option<&'static Model>,
    pub(crate) cards: Vec<Card>,
    pub(crate) sharing: Sharing,
    pub(crate) exporter: ExporterVersion,
    /// Whether its exporter also collects throttling and pending remaps.
    pub(crate) has_extra_counters: bool,
    pub(crate) ready: bool,
    pub(crate) cordoned: bool,
}

impl Node {
    pub(crate) fn new(name: &str, index: usize, pool: &'static str, created: i64) -> Self {
        Self {
            name: name.to_owned(),
            index,
            pool,
            created,
            model: None,
            cards: Vec::new(),
            sharing: Sharing::Whole,
            exporter: ExporterVersion::V4_8,
            has_extra_counters: false,
            ready: true,
            cordoned: false,
        }
    }

    pub(crate) fn with_gpus(self, count: usize, model: &'static Model, sharing: Sharing) -> Self {
        let cards = (0..count).map(|index| Card::new(&self.name, index)).collect();
        Self { model: Some(model), cards, sharing, ..self }
    }

    pub(crate) fn ip(&self) -> String {
        format!("10.0.{}.{}", self.index / 200, 11 + self.index % 200)
    }

    /// An address in the node's /24 of pod addresses.
    pub(crate) fn pod_ip(&self, host: usize) -> String {
        format!("10.{}.{}.{host}", 128 + self.index / 256, self.index % 256)
    }

    pub(crate) fn conditions(&self) -> [(&'static str, bool); 4] {
        [("MemoryPressure", false), ("DiskPressure", false), ("PIDPressure", false), ("Ready", self.ready)]
    }

    pub(crate) fn labels(&self) -> Vec<(&'static str, String)> {
        let mut labels = vec![
            ("kubernetes.io/arch", "amd64".to_owned()),
            ("kubernetes.io/hostname", self.name.clone()),
            ("kubernetes.io/os", "linux".to_owned()),
            ("node-pool", self.pool.to_owned()),
            ("topology.kubernetes.io/zone", format!("zone-{}", ["a", "b", "c"][self.index % 3])),
        ];
        let Some(model) = self.model else { return labels };
        if self.sharing == Sharing::Amd {
            labels.extend(amd::node_labels(model));
            return labels;
        }
        // GPU Feature Discovery marks the product of a time-sliced node.
        let (mark, replicas, strategy) = match self.sharing {
            Sharing::TimeSliced { replicas } => ("-SHARED", replicas, "time-slicing"),
            _ => ("", 1, "none"),
        };
        let exporter = match self.sharing {
            Sharing::Dra => "nvidia.com/gpu.deploy.dcgm-exporter-dra",
            _ => "nvidia.com/gpu.deploy.dcgm-exporter",
        };
        labels.extend([
            ("nvidia.com/gpu.count", self.cards.len().to_string()),
            (exporter, "true".to_owned()),
            ("nvidia.com/gpu.memory", model.memory_mib.to_string()),
            ("nvidia.com/gpu.product", model.name.replace(' ', "-") + mark),
            ("nvidia.com/gpu.replicas", replicas.to_string()),
            ("nvidia.com/gpu.sharing-strategy", strategy.to_owned()),
        ]);
        if self.sharing == Sharing::Mig {
            labels.push(("nvidia.com/mig.strategy", "mixed".to_owned()));
        }
        labels
    }

    pub(crate) fn annotations(&self) -> Vec<(&'static str, String)> {
        let mut annotations = vec![("node.alpha.kubernetes.io/ttl", "0".to_owned())];
        if let (Sharing::VolcanoVgpu, Some(Model { name, memory_mib, .. })) = (self.sharing, self.model) {
            let record = |card: &Card| {
                format!("{},{VGPUS_PER_CARD},{memory_mib},NVIDIA-{name},true,hami-core:", card.uuid)
            };
            annotations.push(("volcano.sh/node-vgpu-register", self.cards.iter().map(record).collect()));
        }
        annotations
    }

    pub(crate) fn capacity(&self) -> Vec<Resource> {
        self.resources(self.cards.iter())
    }

    pub(crate) fn allocatable(&self) -> Vec<Resource> {
        self.resources(self.cards.iter().filter(|card| card.is_healthy()))
    }

    fn resources<'a>(&self, cards: impl Iterator<Item = &'a Card>) -> Vec<Resource> {
        let mut resources = vec![
            Resource::MilliCpu(128_000),
            Resource::Mebibytes("ephemeral-storage", 3_500_000),
            Resource::Mebibytes("hugepages-1Gi", 0),
            Resource::Mebibytes("hugepages-2Mi", 0),
            Resource::Mebibytes("memory", 1_031_000),
            Resource::count("pods", 110),
        ];
        resources.extend(resource::tally(cards.flat_map(|card| self.devices(card))));
        resources
    }

    fn devices(&self, card: &Card) -> Vec<(String, u32)> {
        match self.sharing {
            Sharing::Whole => vec![(GPU.to_owned(), 1)],
            Sharing::TimeSliced { replicas } => vec![(GPU.to_owned(), replicas as u32)],
            Sharing::Mig => card.instances.iter().map(|part| (part.resource(), 1)).collect(),
            Sharing::VolcanoVgpu => vec![
                ("volcano.sh/vgpu-cores".to_owned(), 100),
                ("volcano.sh/vgpu-memory".to_owned(), self.model.map_or(0, |model| model.memory_mib)),
                ("volcano.sh/vgpu-number".to_owned(), VGPUS_PER_CARD as u32),
            ],
            Sharing::Dra => Vec::new(),
            Sharing::Amd if card.is_partitioned => vec![(amd::PARTITION.to_owned(), amd::PARTITIONS)],
            Sharing::Amd => vec![(amd::CARD.to_owned(), 1)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::L4;

    #[test]
    fn a_card_with_memory_errors_is_not_allocatable() {
        let mut node = Node::new("n", 0, "p", 0).with_gpus(2, &L4, Sharing::TimeSliced { replicas: 4 });
        node.cards[0].double_bit_errors = 1;
        assert!(node.capacity().contains(&Resource::count(GPU, 8)));
        assert!(node.allocatable().contains(&Resource::count(GPU, 4)));
    }
}
