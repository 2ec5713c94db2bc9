//! KubeRay's RayJob, whose pods are those of the RayCluster that it makes.

use labelgraft_jobs::End;
use serde::Deserialize;

use super::outline::{Ending, JobKind, Outline, RolePods, Template, count_or_one};
use crate::kind::ApiResource;
use crate::wire::{Many, Meta, Scalar, or_default, seconds};

pub(crate) struct RayJobs;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    /// A job that runs on an existing cluster has none, and no GPUs of its own.
    ray_cluster_spec: Option<Cluster>,
    suspend: Option<bool>,
    managed_by: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cluster {
    #[serde(deserialize_with = "or_default")]
    head_group_spec: Group,
    worker_group_specs: Many<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    replicas: Option<i64>,
    min_replicas: Option<i64>,
    max_replicas: Option<i64>,
    /// The pods of each replica.
    num_of_hosts: Option<i64>,
    suspend: Option<bool>,
    #[serde(deserialize_with = "or_default")]
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    ray_cluster_name: Scalar,
    job_status: Scalar,
    job_deployment_status: Scalar,
    start_time: Scalar,
    end_time: Scalar,
}

impl Group {
    fn into_workers(self) -> RolePods {
        let at_least = self.replicas.max(self.min_replicas).unwrap_or(0);
        let replicas =
            if self.suspend == Some(true) { 0 } else { at_least.min(self.max_replicas.unwrap_or(at_least)) };
        let count = count_or_one(Some(replicas)).saturating_mul(count_or_one(self.num_of_hosts));
        RolePods { role: "worker".into(), count, done: 0, template: self.template }
    }
}

impl JobKind for RayJobs {
    const RESOURCE: ApiResource = ApiResource::optional("ray.io", &["v1"], "RayJob", "rayjobs").namespaced();

    type Spec = Spec;
    type Status = Status;

    fn outline(_: &Meta, spec: Spec, status: Status) -> Option<Outline> {
        let cluster = spec.ray_cluster_spec?;
        let head =
            RolePods { role: "head".into(), count: 1, done: 0, template: cluster.head_group_spec.template };
        let workers = cluster.worker_group_specs.into_iter().flatten().map(Group::into_workers);
        let end = match (&*status.job_deployment_status, &*status.job_status) {
            ("Complete", "SUCCEEDED") => Some(End::Succeeded),
            ("Failed" | "ValidationFailed", _) | ("Complete", "FAILED") => Some(End::Failed),
            ("Complete", _) => Some(End::Stopped),
            _ => None,
        };
        let cluster_name = status.ray_cluster_name.0;
        Some(Outline {
            kind: "RayJob".into(),
            workload: (!cluster_name.is_empty()).then_some(("RayCluster", cluster_name)),
            replicas: [head].into_iter().chain(workers).collect(),
            managed_by: spec.managed_by,
            is_suspended: spec.suspend == Some(true),
            // Ray's autoscaler changes the cluster's counts, and not the job's.
            is_elastic: status.job_deployment_status.0 == "Running",
            started: seconds(&status.start_time),
            end: end.map(|end| Ending { end, time: seconds(&status.end_time) }),
            ..Outline::default()
        })
    }
}
