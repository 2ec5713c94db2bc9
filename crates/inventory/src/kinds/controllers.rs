//! Deployments, Jobs and the like, for the labels and annotations that the sources `owner.*` read.
//!
//! ReplicaSets are passed over. There are ten for each Deployment, and a pod's labels tell whose its own is.

use std::sync::Arc;
use std::time::Duration;

use labelgraft_enrich::{
    Controller, ControllerRef, List, Liveness, Metadata, Pod, Reads, Snapshot, Text, Workload,
};

use crate::kind::{ApiResource, Kind, Object, OnNode, Reference};
use crate::wire::{MAX_NAME_BYTES, Meta, Unread, keep_read, metadata_memory};

macro_rules! resources {
    ($($group:literal $versions:tt $kind:literal $plural:literal,)*) => {
        &[$(ApiResource {
            name_as_controller: Some(concat!("owners/", $plural, ".", $group)),
            is_required: true,
            is_often_absent: true,
            ..ApiResource::optional($group, &$versions, $kind, $plural).namespaced()
        }),*]
    };
}

/// Each kind comes before those that can be its controller, since a proxy on one node reads them in order.
pub(crate) const RESOURCES: &[ApiResource] = resources! {
    "batch" ["v1"] "Job" "jobs",
    "apps" ["v1"] "StatefulSet" "statefulsets",
    "apps" ["v1"] "Deployment" "deployments",
    "apps" ["v1"] "DaemonSet" "daemonsets",
    "batch" ["v1"] "CronJob" "cronjobs",
    "jobset.x-k8s.io" ["v1alpha2"] "JobSet" "jobsets",
    "batch.volcano.sh" ["v1alpha1"] "Job" "jobs",
    "kubeflow.org" ["v1"] "PyTorchJob" "pytorchjobs",
    "kubeflow.org" ["v1"] "TFJob" "tfjobs",
    "kubeflow.org" ["v1"] "XGBoostJob" "xgboostjobs",
    "kubeflow.org" ["v1"] "PaddleJob" "paddlejobs",
    "kubeflow.org" ["v1"] "JAXJob" "jaxjobs",
    "kubeflow.org" ["v2beta1", "v1"] "MPIJob" "mpijobs",
    "kubeflow.org" ["v1", "v1beta1"] "Notebook" "notebooks",
    "trainer.kubeflow.org" ["v1alpha1"] "TrainJob" "trainjobs",
    "ray.io" ["v1"] "RayCluster" "rayclusters",
    "ray.io" ["v1"] "RayJob" "rayjobs",
    "ray.io" ["v1"] "RayService" "rayservices",
    "leaderworkerset.x-k8s.io" ["v1"] "LeaderWorkerSet" "leaderworkersets",
    "argoproj.io" ["v1alpha1"] "Rollout" "rollouts",
    "argoproj.io" ["v1alpha1"] "Workflow" "workflows",
    "sparkoperator.k8s.io" ["v1beta2"] "SparkApplication" "sparkapplications",
    "serving.kserve.io" ["v1beta1"] "InferenceService" "inferenceservices",
};

/// The controllers of the kind that has this index in [`RESOURCES`].
pub(crate) struct Controllers<const INDEX: usize>;

impl<const INDEX: usize> Kind for Controllers<INDEX> {
    const RESOURCE: ApiResource = RESOURCES[INDEX];
    const ON_NODE: OnNode<Self> = OnNode::ByName { refresh: Duration::from_secs(30) };

    type Spec = Unread;
    type Status = Unread;
    type Record = Arc<Controller>;

    fn is_read(reads: &Reads) -> bool {
        reads.controllers().is_some()
    }

    fn record(object: Object<Self>, reads: &Reads) -> Arc<Controller> {
        controller(object.metadata, &Self::RESOURCE, reads)
    }

    fn key(controller: &Arc<Controller>) -> Text {
        format!("{}/{}/{}", controller.namespace, controller.own.name, controller.own.uid).into()
    }

    fn is_kept(controller: &Arc<Controller>) -> bool {
        controller.parent.is_some() || controller.metadata != Metadata::default()
    }

    fn memory(controller: &Arc<Controller>) -> usize {
        size_of::<Controller>() + 2 * MAX_NAME_BYTES + metadata_memory(&controller.metadata)
    }

    fn index(records: Vec<(Arc<Controller>, Liveness)>, snapshot: &mut Snapshot) {
        snapshot.add_controllers(records);
    }

    fn references(controller: &Arc<Controller>, to: &ApiResource) -> Vec<Reference> {
        Vec::from_iter(
            controller.parent.as_ref().and_then(|parent| reference(&controller.namespace, parent, to)),
        )
    }
}

fn controller(mut meta: Meta, resource: &ApiResource, reads: &Reads) -> Arc<Controller> {
    let all = meta.take_metadata();
    let kept = reads.controllers().map(|reads| keep_read(&all, reads, List::PodLabels, List::PodAnnotations));
    let own = ControllerRef::new(kind_name(resource.group, resource.kind), &meta.name, &meta.uid);
    Arc::new(Controller {
        namespace: meta.namespace(),
        own,
        metadata: kept.unwrap_or_default(),
        parent: above(&meta, &all),
    })
}

/// A pod's controller. That of a vcluster's pod is not in this cluster, whatever has its name here, so it
/// gets a UID that no controller has.
pub(super) fn above_pod(meta: &Meta, all: &Metadata, workload: &Workload) -> Option<ControllerRef> {
    let is_virtual = all.annotations.get("vcluster.loft.sh/name").is_some();
    above(meta, all)
        .or_else(|| is_virtual.then(|| ControllerRef::new(&workload.kind, &workload.name, "virtual")))
}

/// An object's controller, if that is of a kind that is read. `all` has the object's labels.
fn above(meta: &Meta, all: &Metadata) -> Option<ControllerRef> {
    let owner = meta.controller()?;
    if !is_name(&owner.name) || owner.uid.len() > MAX_NAME_BYTES {
        return None;
    }
    if owner.kind.0 == "ReplicaSet" {
        let behind = |kind, hash_key| {
            let name = owner.name.strip_suffix(all.labels.get(hash_key)?)?.strip_suffix('-')?;
            Some(ControllerRef::new(kind, name, ""))
        };
        return behind("Deployment", "pod-template-hash")
            .or_else(|| behind("Rollout", "rollouts-pod-template-hash"));
    }
    let resource = RESOURCES.iter().find(|resource| resource.describes(&owner.api_version, &owner.kind))?;
    Some(ControllerRef::new(kind_name(resource.group, resource.kind), &owner.name, &owner.uid))
}

/// The controller of the controller that is given as JSON.
pub(crate) fn above_json(json: &str) -> Option<ControllerRef> {
    let object: Object<Controllers<0>> = serde_json::from_str(json).ok()?;
    above(&object.metadata, &Metadata::default())
}

/// The controllers of the kind `to` that a pod names: its own, and its workload's.
pub(super) fn references_of_pod(pod: &Pod, to: &ApiResource) -> Vec<Reference> {
    // A node can have thousands of finished pods, each with a Job of its own.
    if matches!(&*pod.phase, "Succeeded" | "Failed") {
        return Vec::new();
    }
    let workload = ControllerRef::new(&pod.workload.kind, &pod.workload.name, "");
    let first = pod.controller.as_ref().and_then(|own| reference(&pod.namespace, own, to));
    let second = reference(&pod.namespace, &workload, to);
    let second = second.filter(|second| first.as_ref().is_none_or(|first| first.name != second.name));
    first.into_iter().chain(second).collect()
}

pub(crate) fn reference(namespace: &str, controller: &ControllerRef, to: &ApiResource) -> Option<Reference> {
    let is_wanted = to.name_as_controller.is_some() && controller.kind == kind_name(to.group, to.kind);
    // All that name one controller share one request. Its UID tells when it has been made again.
    (is_wanted && is_name(&controller.name)).then(|| Reference {
        namespace: namespace.into(),
        name: controller.name.clone(),
        from: controller.uid.clone(),
    })
}

/// A kind as workloads spell it.
fn kind_name(group: &str, kind: &'static str) -> &'static str {
    if group == "batch.volcano.sh" { "VolcanoJob" } else { kind }
}

/// Whether an object can have this name. A tenant writes it, and it goes into the path of a request.
pub(super) fn is_name(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.');
    text.len() <= MAX_NAME_BYTES && text.starts_with(char::is_alphanumeric) && text.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tenants_text_is_no_path() {
        assert!(is_name("web-1.a"));
        assert!(["", "..", "../secrets/a", "a/b", "a?watch=1", "é"].iter().all(|text| !is_name(text)));
    }
}
