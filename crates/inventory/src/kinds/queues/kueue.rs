//! Kueue's queues, for their quotas, and its Workloads, for why a job is not admitted.

use labelgraft_enrich::{Reads, Text};
use labelgraft_jobs::{LocalQueue, Queue, QueueEntry};
use serde::Deserialize;

use crate::kind::ApiResource;
use crate::kinds::conditions::StatusCondition;
use crate::kinds::sparse::SparseKind;
use crate::quantity::{gpu_devices, quantity};
use crate::wire::{Many, Meta, Scalar, Unread};

const SOURCE: &str = "kueue";

const fn resource(kind: &'static str, plural: &'static str) -> ApiResource {
    ApiResource::optional("kueue.x-k8s.io", &["v1beta2", "v1beta1"], kind, plural)
}

pub(crate) struct ClusterQueues;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClusterQueueSpec {
    resource_groups: Many<ResourceGroup>,
}

#[derive(Deserialize)]
struct ResourceGroup {
    flavors: Many<Flavor>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClusterQueueStatus {
    /// What counts against the quota. Workloads that still await their admission checks are in it.
    flavors_reservation: Many<Flavor>,
    flavors_usage: Many<Flavor>,
}

#[derive(Deserialize)]
struct Flavor {
    resources: Many<Amount>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Amount {
    name: Scalar,
    #[serde(rename = "nominalQuota", alias = "total")]
    amount: serde_json::Value,
}

fn devices(flavors: impl IntoIterator<Item = Flavor>, reads: &Reads) -> Vec<(Text, f64)> {
    let all: Vec<Amount> = flavors.into_iter().filter_map(|flavor| flavor.resources).flatten().collect();
    gpu_devices(all.iter().filter_map(|it| Some((&*it.name, quantity(&it.amount)?))), reads)
}

impl SparseKind for ClusterQueues {
    const RESOURCE: ApiResource = resource("ClusterQueue", "clusterqueues");

    type Spec = ClusterQueueSpec;
    type Status = ClusterQueueStatus;
    type Record = Queue;

    fn record(
        meta: Meta,
        spec: ClusterQueueSpec,
        status: ClusterQueueStatus,
        reads: &Reads,
    ) -> Option<Queue> {
        let flavors = spec.resource_groups.into_iter().flatten().filter_map(|group| group.flavors).flatten();
        let allocated = status.flavors_reservation.or(status.flavors_usage).map(|used| devices(used, reads));
        let quota = devices(flavors, reads);
        Some(Queue { source: SOURCE, name: meta.name.0, quota, deserved: Vec::new(), allocated })
    }
}

pub(crate) struct LocalQueues;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LocalQueueSpec {
    cluster_queue: Scalar,
}

impl SparseKind for LocalQueues {
    const RESOURCE: ApiResource = resource("LocalQueue", "localqueues").namespaced();

    type Spec = LocalQueueSpec;
    type Status = Unread;
    type Record = LocalQueue;

    fn record(meta: Meta, spec: LocalQueueSpec, _: Unread, reads: &Reads) -> Option<LocalQueue> {
        let cluster_queue = reads.cut(&spec.cluster_queue).into();
        Some(LocalQueue { namespace: meta.namespace(), name: meta.name.0, cluster_queue })
    }
}

pub(crate) struct KueueWorkloads;

#[derive(Default, Deserialize)]
pub(crate) struct WorkloadStatus {
    conditions: Many<StatusCondition>,
}

impl SparseKind for KueueWorkloads {
    const RESOURCE: ApiResource = resource("Workload", "workloads").namespaced();

    type Spec = Unread;
    type Status = WorkloadStatus;
    type Record = QueueEntry;

    fn memory(entry: &QueueEntry) -> usize {
        entry.memory()
    }

    fn brief(entry: &QueueEntry) -> Option<QueueEntry> {
        Some(entry.brief())
    }

    fn record(
        meta: Meta,
        _: Unread,
        WorkloadStatus { conditions }: WorkloadStatus,
        _: &Reads,
    ) -> Option<QueueEntry> {
        if StatusCondition::holding(&conditions, "Finished").is_some() {
            return None;
        }
        let unmet = ["QuotaReserved", "Admitted"]
            .into_iter()
            .find_map(|step| StatusCondition::failing(&conditions, step))?;
        Some(QueueEntry {
            namespace: meta.namespace(),
            subjects: meta.owner_names(),
            reason: unmet.reason(SOURCE),
        })
    }
}
