//! The demo's nodes, and what goes wrong with them.

use super::DAY;
use crate::dcgm::ExporterVersion;
use crate::gpu::{A100, H100, Instance, L4, L40S, MI300X, Xid};
use crate::node::{Node, Sharing};

pub(super) const H100_1: usize = 0;
pub(super) const H100_2: usize = 1;
pub(super) const H100_3: usize = 2;
pub(super) const A100_1: usize = 3;
pub(super) const FAULTY: usize = 4;
pub(super) const MIG: usize = 5;
pub(super) const SLICED: usize = 6;
pub(super) const VGPU: usize = 7;
pub(super) const KAI: usize = 8;
pub(super) const DRA: usize = 9;
pub(super) const A100_3: usize = 10;
pub(super) const MIG_2: usize = 11;
pub(super) const VIDEO: usize = 12;
pub(super) const SYSTEM: usize = 13;
pub(super) const AMD: usize = 14;

/// The card of `A100_3` that overheats.
pub(super) const HOT_CARD: usize = 2;
/// The card of `A100_3` whose firmware stops answering every half hour.
pub(super) const CRASHING_CARD: usize = 7;
/// The card of `AMD` that is cut into partitions.
pub(super) const PARTITIONED_CARD: usize = 3;

pub(super) const KAI_NAME: &str = "gpu-kai-1";

/// The instances of each card of a MIG node. The second card has two slices left unpartitioned.
pub(super) const INSTANCES: [&[Instance]; 4] = [
    &[Instance::new(2, 3), Instance::new(3, 2), Instance::new(9, 1), Instance::new(10, 1)],
    &[Instance::new(2, 3), Instance::new(3, 2)],
    &[Instance::new(1, 4), Instance::new(2, 3)],
    &[Instance::new(0, 7)],
];

/// When the nodes and namespaces were made.
pub(super) fn founded(start: i64) -> i64 {
    start - 30 * DAY
}

pub(super) fn all(start: i64, now: i64) -> Vec<Node> {
    let node =
        |index, name, pool| Node { has_extra_counters: true, ..Node::new(name, index, pool, founded(start)) };
    let mut nodes = vec![
        node(H100_1, "gpu-h100-1", "training").with_gpus(8, &H100, Sharing::Whole),
        node(H100_2, "gpu-h100-2", "training").with_gpus(8, &H100, Sharing::Whole),
        node(H100_3, "gpu-h100-3", "training").with_gpus(8, &H100, Sharing::Whole),
        node(A100_1, "gpu-a100-1", "general").with_gpus(8, &A100, Sharing::Whole),
        node(FAULTY, "gpu-a100-2", "general").with_gpus(4, &A100, Sharing::Whole),
        node(MIG, "gpu-mig-1", "shared").with_gpus(4, &A100, Sharing::Mig),
        node(SLICED, "gpu-sliced-1", "shared").with_gpus(4, &L4, Sharing::TimeSliced { replicas: 4 }),
        node(VGPU, "gpu-vgpu-1", "shared").with_gpus(4, &L40S, Sharing::VolcanoVgpu),
        node(KAI, KAI_NAME, "shared").with_gpus(4, &L40S, Sharing::Whole),
        node(DRA, "gpu-dra-1", "general").with_gpus(4, &A100, Sharing::Dra),
        node(A100_3, "gpu-a100-3", "training").with_gpus(8, &A100, Sharing::Whole),
        node(MIG_2, "gpu-mig-2", "shared").with_gpus(1, &A100, Sharing::Mig),
        node(VIDEO, "gpu-video-1", "general").with_gpus(4, &L40S, Sharing::Whole),
        node(SYSTEM, "system-1", "system"),
        node(AMD, "gpu-amd-1", "general").with_gpus(4, &MI300X, Sharing::Amd),
    ];
    nodes[AMD].cards[PARTITIONED_CARD].is_partitioned = true;
    for (card, instances) in nodes[MIG].cards.iter_mut().zip(INSTANCES) {
        card.instances = instances.to_vec();
    }
    nodes[MIG_2].cards[0].instances = INSTANCES[0].to_vec();
    nodes[MIG_2].exporter = ExporterVersion::V4_9;
    nodes[VIDEO].exporter = ExporterVersion::V4_9;
    nodes[SLICED].cards[1].per_pod_values = true;
    nodes[SLICED].cards[2].names_one_sharer = true;
    add_faults(&mut nodes, now - start);
    nodes
}

/// The faults recur, so that a demo of any age has a recent one of each kind.
fn add_faults(nodes: &mut [Node], elapsed: i64) {
    // A fault of the application, which says nothing against the node.
    let seconds_ago = (elapsed + 30).rem_euclid(600);
    nodes[H100_3].cards[1].xid = Some(Xid { code: 31, message: "GPU memory page fault", seconds_ago });

    // Failing memory, which does not mend: the card is withdrawn and its node cordoned.
    let seconds_ago = (elapsed + 60).rem_euclid(900);
    let faulty = &mut nodes[FAULTY];
    faulty.cordoned = true;
    faulty.cards[2].xid = Some(Xid { code: 48, message: "Double Bit ECC Error", seconds_ago });
    faulty.cards[2].double_bit_errors = 9 + ((elapsed + 60).max(0) / 900) as u32;
    faulty.cards[3].has_pending_remap = true;

    nodes[A100_3].cards[HOT_CARD].is_badly_cooled = true;

    // A fatal error under a running job, which then fails. The driver is restarted five minutes later.
    let seconds_ago = (elapsed - 15).rem_euclid(1800);
    if seconds_ago < 300 {
        nodes[A100_3].cards[CRASHING_CARD].xid =
            Some(Xid { code: 119, message: "GSP RPC Timeout", seconds_ago });
    }

    // A fault that clears: a kubelet that flaps every twenty minutes, first soon after the start.
    nodes[VGPU].ready = !matches!(elapsed.rem_euclid(1200), 10..20 | 25..85);
}
