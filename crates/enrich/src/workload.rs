//! The workload behind a pod, worked out from the pod alone: watching ReplicaSets to follow owners
//! would cost more memory than everything else together.

use crate::{Metadata, Text};

/// The job or service that a pod belongs to. A pod with no controller is its own workload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Workload {
    /// Its kind, such as `Deployment` or `PyTorchJob`.
    pub kind: Text,
    /// Its name.
    pub name: Text,
    /// The pod's role in it, such as `worker`.
    pub role: Text,
    /// Its queue under Volcano, Kueue or KAI.
    pub queue: Text,
    /// The gang with which the pod is scheduled.
    pub pod_group: Text,
}

/// The owner reference that is a pod's controller.
#[derive(Clone, Copy, Debug)]
pub struct Owner<'a> {
    /// The owner's API group and version.
    pub api_version: &'a str,
    /// The owner's kind.
    pub kind: &'a str,
    /// The owner's name.
    pub name: &'a str,
}

impl Owner<'_> {
    fn is_job_of(&self, group: &str) -> bool {
        self.kind == "Job" && self.api_version.split('/').next() == Some(group)
    }
}

impl Workload {
    /// Works out a pod's workload. `metadata` is all of the pod's, and `created` is in seconds since 1970.
    pub fn of(pod_name: &str, metadata: &Metadata, owner: Option<Owner<'_>>, created: Option<i64>) -> Self {
        let label = |key| metadata.labels.get(key).filter(|value| !value.is_empty());
        let annotation = |key| metadata.annotations.get(key).filter(|value| !value.is_empty());
        let labelled = |kind, name, role| Some((kind, label(name)?, label(role).unwrap_or("")));

        // A virtual cluster's pods all have one Service for their owner, and tell of their own in annotations.
        let virtual_name = annotation("vcluster.loft.sh/name");
        let virtual_owner = || {
            let kind = annotation("vcluster.loft.sh/owner-set-kind")?;
            let api_version = if kind == "Job" { "batch/v1" } else { "" };
            Some(Owner { api_version, kind, name: annotation("vcluster.loft.sh/owner-set-name")? })
        };
        let is_virtual = virtual_name.is_some() && owner.is_some_and(|owner| owner.kind == "Service");
        let (pod_name, owner) = match virtual_name {
            Some(name) if is_virtual => (name, virtual_owner()),
            _ => (pod_name, owner),
        };

        let volcano_owner = owner.filter(|owner| owner.is_job_of("batch.volcano.sh"));
        let volcano_job = volcano_owner.map(|owner| owner.name).or(label("volcano.sh/job-name"));
        let volcano = |key| volcano_job.and(label(key).or(annotation(key)));
        let behind_replica_set = |kind, hash_key| {
            let replica_set = owner.filter(|owner| owner.kind == "ReplicaSet")?;
            Some((kind, replica_set.name.strip_suffix(label(hash_key)?)?.strip_suffix('-')?, ""))
        };

        let (kind, name, role) =
            labelled("InferenceService", "serving.kserve.io/inferenceservice", "component")
                .or_else(|| labelled("KnativeService", "serving.knative.dev/service", ""))
                .or_else(|| labelled("SparkApplication", "sparkoperator.k8s.io/app-name", "spark-role"))
                .or_else(|| labelled("LeaderWorkerSet", "leaderworkerset.sigs.k8s.io/name", ""))
                .or_else(|| {
                    labelled(
                        "JobSet",
                        "jobset.sigs.k8s.io/jobset-name",
                        "jobset.sigs.k8s.io/replicatedjob-name",
                    )
                })
                .or_else(|| {
                    // The launcher's owner is a Job.
                    label("training.kubeflow.org/operator-name")
                        .filter(|&operator| operator == "mpi-operator")?;
                    labelled("MPIJob", "training.kubeflow.org/job-name", "training.kubeflow.org/job-role")
                })
                .or_else(|| {
                    let kind = owner.map_or("", |owner| owner.kind);
                    labelled(kind, "training.kubeflow.org/job-name", "training.kubeflow.org/replica-type")
                })
                .or_else(|| {
                    label("ray.io/serve")?;
                    let (kind, cluster, role) = labelled("RayService", "ray.io/cluster", "ray.io/node-type")?;
                    Some((kind, ray_service(cluster)?, role))
                })
                .or_else(|| labelled("RayCluster", "ray.io/cluster", "ray.io/node-type"))
                .or_else(|| Some(("VolcanoJob", volcano_job?, volcano("volcano.sh/task-spec").unwrap_or(""))))
                .or_else(|| labelled("Workflow", "workflows.argoproj.io/workflow", ""))
                .or_else(|| behind_replica_set("Deployment", "pod-template-hash"))
                .or_else(|| behind_replica_set("Rollout", "rollouts-pod-template-hash"))
                .or_else(|| Some(("CronJob", cron_job(owner?, created?)?, "")))
                .or_else(|| {
                    owner.filter(|owner| owner.kind != "Node").map(|owner| (owner.kind, owner.name, ""))
                })
                .unwrap_or(("Pod", pod_name, ""));

        let volcano_group = annotation("scheduling.k8s.io/group-name");
        let queue = volcano("volcano.sh/queue-name")
            .or_else(|| annotation("scheduling.volcano.sh/queue-name"))
            // KubeRay copies this label to its pods, and to their PodGroup if Volcano places them.
            .or_else(|| volcano_group.and(label("volcano.sh/queue-name")))
            .or_else(|| label("kueue.x-k8s.io/local-queue-name"))
            .or_else(|| label("kueue.x-k8s.io/queue-name"))
            .or_else(|| label("kai.scheduler/queue"));

        Self {
            kind: kind.into(),
            name: name.into(),
            role: role.into(),
            queue: queue.unwrap_or("").into(),
            pod_group: volcano_group.or(annotation("pod-group-name")).unwrap_or("").into(),
        }
    }
}

/// A RayService's clusters have its name and five random characters. Older KubeRay puts `raycluster` between.
fn ray_service(cluster: &str) -> Option<&str> {
    let (name, random) = cluster.rsplit_once('-')?;
    (random.len() == 5).then(|| name.strip_suffix("-raycluster").unwrap_or(name))
}

/// A CronJob names its Jobs for their scheduled minute. A date such as `-20261225` is not mistaken for
/// one, since as minutes it is years from the pod's creation.
fn cron_job(owner: Owner<'_>, created: i64) -> Option<&str> {
    if !owner.is_job_of("batch") {
        return None;
    }
    let (name, minute) = owner.name.rsplit_once('-')?;
    let scheduled = i64::from(minute.parse::<u32>().ok()?) * 60;
    (scheduled..=scheduled + 24 * 60 * 60).contains(&created).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CREATED: i64 = 29_000_000 * 60 + 5;

    /// `owner` is `API_VERSION KIND NAME`; the maps are `key=value` words.
    fn workload(owner: &str, labels: &str, annotations: &str) -> Workload {
        let map = |words: &str| words.split_whitespace().map(|word| word.split_once('=').unwrap()).collect();
        let owner = match owner.split(' ').collect::<Vec<_>>()[..] {
            [api_version, kind, name] => Some(Owner { api_version, kind, name }),
            _ => None,
        };
        Workload::of(
            "p",
            &Metadata { labels: map(labels), annotations: map(annotations) },
            owner,
            Some(CREATED),
        )
    }

    #[test]
    fn each_kind_of_workload_is_recognised() {
        for (owner, labels, expected) in [
            (
                "apps/v1 StatefulSet s",
                "leaderworkerset.sigs.k8s.io/name=l ray.io/cluster=r",
                "LeaderWorkerSet l ",
            ),
            (
                "batch/v1 Job j",
                "jobset.sigs.k8s.io/jobset-name=s jobset.sigs.k8s.io/replicatedjob-name=w",
                "JobSet s w",
            ),
            (
                "kubeflow.org/v1 PyTorchJob o",
                "training.kubeflow.org/job-name=t training.kubeflow.org/replica-type=master volcano.sh/job-name=v",
                "PyTorchJob t master",
            ),
            ("", "ray.io/cluster=r ray.io/node-type=head", "RayCluster r head"),
            ("", "ray.io/cluster=chat-x7k2p", "RayCluster chat-x7k2p "),
            ("", "ray.io/cluster=chat-x7k2p ray.io/serve=true", "RayService chat "),
            (
                "",
                "ray.io/cluster=chat-raycluster-x7k2p ray.io/serve=false ray.io/node-type=head",
                "RayService chat head",
            ),
            ("", "ray.io/cluster=my-chat ray.io/serve=true", "RayCluster my-chat "),
            ("batch.volcano.sh/v1alpha1 Job v-29000000", "volcano.sh/task-spec=w", "VolcanoJob v-29000000 w"),
            ("", "volcano.sh/job-name=v", "VolcanoJob v "),
            ("", "workflows.argoproj.io/workflow=w", "Workflow w "),
            ("apps/v1 ReplicaSet my-web-5d9", "pod-template-hash=5d9", "Deployment my-web "),
            ("apps/v1 ReplicaSet web-5d9", "rollouts-pod-template-hash=5d9", "Rollout web "),
            ("apps/v1 ReplicaSet web-x5d9", "pod-template-hash=5d9", "ReplicaSet web-x5d9 "),
            ("apps/v1 ReplicaSet web-5d9", "", "ReplicaSet web-5d9 "),
            ("batch/v1 Job nightly-29000000", "", "CronJob nightly "),
            ("batch/v1 Job nightly-29000001", "", "Job nightly-29000001 "),
            ("batch/v1 Job run-20261225", "", "Job run-20261225 "),
            ("apps/v1 DaemonSet d", "ray.io/cluster=", "DaemonSet d "),
            ("v1 Node n", "", "Pod p "),
            ("", "", "Pod p "),
            (
                "batch/v1 Job m-launcher",
                "training.kubeflow.org/operator-name=mpi-operator training.kubeflow.org/job-name=m training.kubeflow.org/job-role=launcher",
                "MPIJob m launcher",
            ),
            (
                "v1 Pod driver",
                "sparkoperator.k8s.io/app-name=s spark-role=executor",
                "SparkApplication s executor",
            ),
            (
                "apps/v1 ReplicaSet i-00003-5d9",
                "serving.kserve.io/inferenceservice=i component=predictor serving.knative.dev/service=k",
                "InferenceService i predictor",
            ),
            (
                "apps/v1 ReplicaSet k-00003-5d9",
                "serving.knative.dev/service=k pod-template-hash=5d9",
                "KnativeService k ",
            ),
        ] {
            let Workload { kind, name, role, .. } = workload(owner, labels, "");
            assert_eq!(format!("{kind} {name} {role}"), expected);
        }
    }

    #[test]
    fn a_virtual_clusters_pod_has_the_workload_that_its_tenant_sees() {
        let own = "vcluster.loft.sh/name=web-5d9-x vcluster.loft.sh/owner-set-kind=ReplicaSet vcluster.loft.sh/owner-set-name=web-5d9";
        for (owner, annotations, expected) in [
            ("v1 Service tenant", own, "Deployment web"),
            ("v1 Service tenant", "vcluster.loft.sh/name=bare", "Pod bare"),
            ("apps/v1 StatefulSet s", own, "StatefulSet s"),
        ] {
            let Workload { kind, name, .. } = workload(owner, "pod-template-hash=5d9", annotations);
            assert_eq!(format!("{kind} {name}"), expected);
        }
        assert_eq!(workload("", "", "pod-group-name=g").pod_group, "g");
    }

    #[test]
    fn the_queue_is_the_first_that_has_effect() {
        let scheduling = "scheduling.volcano.sh/queue-name=s";
        for (labels, annotations, expected) in [
            ("volcano.sh/job-name=v volcano.sh/queue-name=q", scheduling, "q"),
            ("volcano.sh/job-name=v", "volcano.sh/queue-name=q", "q"),
            ("volcano.sh/queue-name=q kai.scheduler/queue=k", scheduling, "s"),
            ("kueue.x-k8s.io/local-queue-name=l kueue.x-k8s.io/queue-name=k", "", "l"),
            ("kueue.x-k8s.io/queue-name=k kai.scheduler/queue=x", "", "k"),
            ("kai.scheduler/queue=k", "", "k"),
            ("volcano.sh/queue-name=q", "", ""),
            ("volcano.sh/queue-name=q ray.io/cluster=r", "scheduling.k8s.io/group-name=g", "q"),
        ] {
            assert_eq!(workload("", labels, annotations).queue, expected, "{labels}");
        }
        assert_eq!(workload("", "", "scheduling.k8s.io/group-name=g").pod_group, "g");
    }
}
