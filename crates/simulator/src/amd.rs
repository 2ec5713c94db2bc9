//! A node of AMD's: its labels, its device plugin's names, and its device-metrics-exporter.

use crate::gpu::{Card, Model};
use crate::ident;
use crate::node::{Node, Sharing};
use crate::pod::{Part, Phase, Pod};
use crate::snapshot::Snapshot;
use crate::text::{Exposition, GoFloat, Label};
use crate::work::Work;

/// The resources of the mixed strategy.
pub(crate) const CARD: &str = "amd.com/spx_nps1";
pub(crate) const PARTITION: &str = "amd.com/cpx_nps1";
/// The compute dies of a card, and so its partitions in mode cpx.
pub(crate) const PARTITIONS: u32 = 8;

/// What the exporter writes series for: a whole card, or one partition.
struct Device<'a> {
    card: &'a Card,
    partition: u32,
    holder: Option<&'a Pod>,
    work: Work,
    /// Only a card's first partition has these.
    board: Option<Board>,
}

struct Board {
    work: Work,
    watts: f64,
    joules: f64,
    used_mib: f64,
}

/// A family's name, its help text, and a device's value.
type Field = (&'static str, &'static str, fn(&Device<'_>, &Model) -> Option<f64>);

const FIELDS: &[Field] = &[
    ("amd_gpu_ecc_uncorrect_total", "Uncorrectable errors.", |it, _| Some(it.card.double_bit_errors.into())),
    ("amd_gpu_energy_consumed", "Energy, in microjoules.", |it, _| Some(1e6 * it.board.as_ref()?.joules)),
    ("amd_gpu_gfx_activity", "Activity, in percent.", |it, _| Some(100.0 * it.board.as_ref()?.work.kernels)),
    ("amd_gpu_health", "1 if the device is healthy.", |it, _| Some(it.card.is_healthy().into())),
    ("amd_gpu_junction_temperature", "In Celsius.", |it, _| {
        Some(38.0 + 40.0 * it.board.as_ref()?.work.power)
    }),
    ("amd_gpu_package_power", "Power, in watts.", |it, _| Some(it.board.as_ref()?.watts)),
    ("amd_gpu_total_vram", "Memory, in MiB.", |it, model| match it.board {
        Some(_) => Some(model.memory_mib.into()),
        None => Some((model.memory_mib / PARTITIONS).into()),
    }),
    ("amd_gpu_umc_activity", "Memory activity, in percent.", |it, _| {
        Some(100.0 * it.board.as_ref()?.work.dram)
    }),
    ("amd_gpu_used_vram", "Memory in use, in MiB.", |it, model| match &it.board {
        Some(board) => Some(board.used_mib),
        None => Some(it.holder.map_or(0.0, |pod| used_mib(pod, model) / f64::from(PARTITIONS))),
    }),
];

pub(crate) fn node_labels(model: &Model) -> [(&'static str, String); 2] {
    [
        ("amd.com/gpu.product-name", model.name.replace(' ', "_")),
        ("feature.node.kubernetes.io/amd-gpu", "true".to_owned()),
    ]
}

/// The device plugin's id, which is on none of the exporter's series.
pub(crate) fn device_id(card: usize, partition: u32) -> String {
    match partition {
        0 => format!("0000:{:02x}:00.0", 0x11 + 0x18 * card),
        _ => format!("amdgpu_xcp_{}", card as u32 * PARTITIONS + partition),
    }
}

/// The scrape of the node's exporter, if there is such a node and it has AMD's GPUs.
pub(crate) fn render(cluster: &Snapshot, node: &str) -> Option<String> {
    let node = cluster.nodes.iter().find(|each| each.name == node && each.sharing == Sharing::Amd)?;
    let model = node.model?;
    let devices: Vec<_> = (0..node.cards.len()).flat_map(|gpu| devices(cluster, node, model, gpu)).collect();
    let mut out = Exposition::default();
    for (name, help, value) in FIELDS {
        out.family(name, "gauge", help);
        for (number, device) in devices.iter().enumerate() {
            if let Some(value) = value(device, model) {
                device.write(&mut out, node, number, &[], value);
            }
        }
    }
    out.family("amd_gpu_gfx_busy_instantaneous", "gauge", "Each compute die's activity, in percent.");
    for (number, device) in devices.iter().enumerate() {
        let dies = if device.card.is_partitioned { 1 } else { PARTITIONS };
        for die in 0..dies {
            device.write(
                &mut out,
                node,
                number,
                &[("xcc_index", &die.to_string())],
                100.0 * device.work.kernels,
            );
        }
    }
    Some(out.finish())
}

fn devices<'a>(cluster: &'a Snapshot, node: &'a Node, model: &Model, gpu: usize) -> Vec<Device<'a>> {
    let card = &node.cards[gpu];
    let count = if card.is_partitioned { PARTITIONS } else { 1 };
    let share = 1.0 / f64::from(count);
    let mut devices = Vec::new();
    let mut full_power_seconds = 0.0;
    for partition in 0..count {
        let part = if card.is_partitioned { Part::Partition(partition) } else { Part::AmdCard };
        let mut device = Device { card, partition, holder: None, work: Work::default(), board: None };
        let on_node = cluster.pods.iter().filter(|pod| pod.node == Some(node.index));
        for pod in on_node.filter(|pod| pod.gpus.contains(&(gpu, part))) {
            let load = pod.load.on(&card.uuid);
            let age = pod.run_time(cluster.time);
            full_power_seconds += share * load.full_power_seconds(age);
            if cluster.phase(pod) == Phase::Running {
                device.holder = Some(pod);
                device.work = load.work(age);
            }
        }
        devices.push(device);
    }

    let work: Work = devices.iter().map(|device| device.work.scaled(share)).sum();
    let holders = devices.iter().filter_map(|device| device.holder);
    let uptime = (cluster.time - node.created as f64).max(0.0);
    devices[0].board = Some(Board {
        work,
        watts: model.idle_watts + model.dynamic_watts * work.power,
        joules: model.idle_watts * uptime + model.dynamic_watts * full_power_seconds,
        used_mib: holders.fold(0.0, |sum, pod| sum + share * used_mib(pod, model)),
    });
    devices
}

/// What a pod would use of a whole card.
fn used_mib(pod: &Pod, model: &Model) -> f64 {
    f64::from(model.memory_mib) * pod.load.memory.unwrap_or(0.6)
}

impl Device<'_> {
    /// The exporter has its default labels, so only the node's own label names the model.
    fn write(&self, out: &mut Exposition, node: &Node, number: usize, own: &[Label], value: f64) {
        let labels = [
            ("card_model", "102-G30211-0C"),
            ("container", self.holder.map_or("", |pod| pod.container)),
            ("gpu_compute_partition_type", if self.card.is_partitioned { "cpx" } else { "spx" }),
            ("gpu_id", &number.to_string()),
            ("gpu_memory_partition_type", "nps1"),
            ("gpu_partition_id", &self.partition.to_string()),
            ("hostname", &node.name),
            ("namespace", self.holder.map_or("", |pod| &pod.namespace)),
            ("pod", self.holder.map_or("", |pod| &pod.name)),
            ("serial_number", &ident::hex(&self.card.uuid, 12)),
        ];
        out.sample(&labels, own, GoFloat(value.round()));
    }
}
