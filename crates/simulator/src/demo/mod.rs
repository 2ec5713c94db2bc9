//! The small cluster of the demo, which has one of everything.

mod nodes;
mod readings;
mod recurring;
mod tenants;
#[cfg(test)]
mod tests;

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::dcgm::ExporterVersion;
use crate::node::{Node, Sharing};
use crate::snapshot::Snapshot;
use crate::{amd, dcgm, ksm, objects, volcano};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// A cluster of 73 GPUs on fourteen nodes, and one node without any.
///
/// | Node | GPUs | What it shows |
/// |---|---|---|
/// | `gpu-h100-1` | 8 H100 | A Volcano job of several workers |
/// | `gpu-h100-2` | 8 H100 | The rest of that job, a Deployment, and short Volcano jobs on GPU 6 |
/// | `gpu-h100-3` | 8 H100 | A PyTorchJob with an XID of its own making on GPU 1; GPU 4 held but idle; GPU 7 driven by a privileged pod that never asked for it |
/// | `gpu-a100-1` | 8 A100 | A CronJob on GPU 3, short Jobs on GPU 4, a server that reserves nearly all memory on GPU 5, and a pod on GPU 6 that would fit a MIG instance |
/// | `gpu-a100-2` | 4 A100 | Cordoned, with a fatal XID and failing memory on GPU 2, and a pending remap on GPU 3 |
/// | `gpu-a100-3` | 8 A100 | A job on GPUs 0 to 3 whose rank on GPU 2 is held back by heat; a job on GPUs 4 and 5 that hangs for 15 minutes in 20; a shallow job on GPU 6; Jobs on GPU 7, of which a fatal XID ends every other one |
/// | `gpu-mig-1` | 4 A100 | MIG, with mixed profiles, free instances and an unpartitioned remainder |
/// | `gpu-mig-2` | 1 A100 | MIG under exporter 4.9 |
/// | `gpu-video-1` | 4 L40S | Exporter 4.9, a transcoder on GPU 0, and free cards |
/// | `gpu-sliced-1` | 4 L4 | Time-slicing in four; GPU 1 has a device total and per-pod values; on GPU 2 the exporter names one of two sharers, and only the device ids tell both |
/// | `gpu-vgpu-1` | 4 L40S | Volcano vGPU, where the exporter names no pod; not ready for about one minute in twenty |
/// | `gpu-kai-1` | 4 L40S | KAI, where the exporter names reservation pods; users by fraction and by memory; GPU 3 free |
/// | `gpu-dra-1` | 4 A100 | DRA: one pod's claim on GPUs 0 and 1, a claim of two pods on GPU 2, GPU 3 free, and the exporter's admin claim on all four |
/// | `gpu-amd-1` | 4 MI300X | AMD's exporter: one pod on cards 0 and 1, card 2 free, and card 3 in eight partitions, of which two pods hold three |
///
/// Two jobs wait. Volcano cannot place `llm/long-context`, a gang of two pods of four GPUs, although more
/// than eight GPUs are free, because no node has four. Kueue keeps `search/query-rewriter` suspended for
/// want of quota, so it has no pods.
///
/// A pod that got devices from a device plugin has their ids in its status, also once it has finished.
/// The ids of Volcano's vGPU pods are of cards that they did not get.
#[derive(Clone, Debug)]
pub struct Cluster {
    start: i64,
    /// The version that every node runs, in place of its own.
    exporter: Option<ExporterVersion>,
}

impl Cluster {
    /// The demo cluster. Its long-lived pods are between an hour and some weeks old at `start`.
    pub fn demo(start: SystemTime) -> Self {
        Self { start: seconds(start) as i64, exporter: None }
    }

    /// The same cluster with one version of dcgm-exporter on every node.
    #[must_use]
    pub fn with_exporter(self, version: ExporterVersion) -> Self {
        Self { exporter: Some(version), ..self }
    }

    /// Its namespaces, nodes, ResourceSlices, pods, ResourceClaims, queues and jobs, as a `List` from
    /// `kubectl get -o json`.
    pub fn objects(&self, at: SystemTime) -> Value {
        let snapshot = self.snapshot(seconds(at));
        let jobs = objects::jobs::all(&snapshot, &tenants::QUEUES, &tenants::KUEUE_QUEUE);
        let items: Vec<_> = objects::all(&snapshot).chain(jobs).collect();
        json!({"apiVersion": "v1", "kind": "List", "items": items, "metadata": {"resourceVersion": ""}})
    }

    /// The names of the nodes that run dcgm-exporter.
    pub fn gpu_nodes(&self) -> Vec<String> {
        self.names_of_nodes(|node| node.model.is_some() && node.sharing != Sharing::Amd)
    }

    /// The names of the nodes that run AMD's exporter.
    pub fn amd_nodes(&self) -> Vec<String> {
        self.names_of_nodes(|node| node.sharing == Sharing::Amd)
    }

    /// The number of cards that the exporters report.
    pub fn physical_gpus(&self) -> usize {
        nodes::all(self.start, self.start).iter().map(|node| node.cards.len()).sum()
    }

    /// A scrape of the dcgm-exporter on `node`, if that is one of [`Cluster::gpu_nodes`].
    pub fn dcgm(&self, node: &str, at: SystemTime) -> Option<String> {
        dcgm::render(&self.snapshot(seconds(at)), node)
    }

    /// A scrape of AMD's exporter on `node`, if that is one of [`Cluster::amd_nodes`].
    pub fn amd(&self, node: &str, at: SystemTime) -> Option<String> {
        amd::render(&self.snapshot(seconds(at)), node)
    }

    /// A scrape of one shard of kube-state-metrics. Shard 0 of 1 is the whole cluster.
    ///
    /// # Panics
    /// If `shard` is not below `shards`.
    pub fn kube_state_metrics(&self, shard: usize, shards: usize, at: SystemTime) -> String {
        ksm::render(&self.snapshot(seconds(at)), shard, shards)
    }

    /// A scrape of Volcano's queue and job metrics.
    pub fn volcano(&self, at: SystemTime) -> String {
        volcano::render(&self.snapshot(seconds(at)), &tenants::QUEUES)
    }

    fn names_of_nodes(&self, is_wanted: fn(&Node) -> bool) -> Vec<String> {
        nodes::all(self.start, self.start).into_iter().filter(is_wanted).map(|node| node.name).collect()
    }

    fn snapshot(&self, time: f64) -> Snapshot {
        let now = time as i64;
        let mut nodes = nodes::all(self.start, now);
        for node in &mut nodes {
            node.exporter = self.exporter.unwrap_or(node.exporter);
        }
        let mut pods = tenants::pods(self.start);
        for (index, pod) in pods.iter_mut().enumerate() {
            pod.host = 2 + index;
        }
        pods.retain(|pod| pod.created <= now);
        pods.extend(recurring::pods(self.start, now, &mut nodes));
        pods.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        Snapshot {
            time,
            namespaces: tenants::namespaces(self.start),
            nodes,
            pods,
            withheld_pods: tenants::withheld_pods(self.start),
        }
    }
}

fn seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
