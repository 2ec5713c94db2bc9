//! Kueue's queues and Cohorts, for their quotas.

use labelgraft_enrich::{Reads, Text};
use labelgraft_jobs::{LocalQueue, Queue};
use serde::Deserialize;

use crate::kind::ApiResource;
use crate::kinds::sparse::SparseKind;
use crate::quantity::{gpu_devices, quantity};
use crate::wire::{Many, Meta, Scalar, Unread};

pub(crate) const SOURCE: &str = "kueue";
/// A Cohort may have the name of a ClusterQueue, and its amounts include theirs.
const COHORT_SOURCE: &str = "kueue_cohort";

pub(crate) const fn resource(kind: &'static str, plural: &'static str) -> ApiResource {
    ApiResource::optional("kueue.x-k8s.io", &["v1beta2", "v1beta1"], kind, plural)
}

pub(crate) struct ClusterQueues;

/// The spec of a ClusterQueue or a Cohort.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct QuotaSpec {
    resource_groups: Many<ResourceGroup>,
    #[serde(alias = "cohort", alias = "parentName", alias = "parent")]
    cohort_name: Scalar,
}

impl QuotaSpec {
    fn into_queue(self, meta: Meta, reads: &Reads) -> Queue {
        let flavors = self.resource_groups.into_iter().flatten().filter_map(|group| group.flavors).flatten();
        Queue {
            source: SOURCE,
            name: meta.name.0,
            is_cohort: false,
            cohort: self.cohort_name.0,
            quota: devices(flavors, reads),
            deserved: Vec::new(),
            allocated: None,
        }
    }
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

    type Spec = QuotaSpec;
    type Status = ClusterQueueStatus;
    type Record = Queue;

    fn record(meta: Meta, spec: QuotaSpec, status: ClusterQueueStatus, reads: &Reads) -> Option<Queue> {
        let allocated = status.flavors_reservation.or(status.flavors_usage).map(|used| devices(used, reads));
        Some(Queue { allocated, ..spec.into_queue(meta, reads) })
    }
}

pub(crate) struct Cohorts;

impl SparseKind for Cohorts {
    const RESOURCE: ApiResource =
        ApiResource::optional("kueue.x-k8s.io", &["v1beta2", "v1beta1", "v1alpha1"], "Cohort", "cohorts");

    type Spec = QuotaSpec;
    type Status = Unread;
    type Record = Queue;

    fn record(meta: Meta, spec: QuotaSpec, _: Unread, reads: &Reads) -> Option<Queue> {
        Some(Queue { source: COHORT_SOURCE, is_cohort: true, ..spec.into_queue(meta, reads) })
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
