//! Pods, for their labels, their workloads and their use of GPUs.

mod brief;
mod containers;
mod node_selector;
mod request;
mod wire;

use std::sync::Arc;

use labelgraft_enrich::{
    ControllerRef, List, Liveness, Metadata, Owner, Pod, Reads, Snapshot, Text, Workload,
};
use labelgraft_jobs::{Records, RequestingPod};
use labelgraft_ledger::{GpuPod, GpuPodIndex};

pub(super) use self::request::request;
use self::request::requesting_pod;
pub(super) use self::wire::{Container, Resources, Spec, Status};
use super::bind_requests::BindRequests;
use super::claims::Claims;
use super::conditions::StatusCondition;
use super::controllers;
use super::queues::PodGroups;
use crate::kind::{ApiResource, Kind, Object, OnNode, Reference};
use crate::wire::{Meta, keep_read, seconds};

pub(crate) struct Pods;

#[derive(Clone, PartialEq)]
pub(crate) struct PodRecord {
    pub pod: Arc<Pod>,
    /// What it has of GPUs, where a ledger needs that.
    pub gpus: Option<Arc<GpuPod>>,
    /// What it asks for of GPUs, where jobs are read.
    pub requesting: Option<Arc<RequestingPod>>,
}

impl Pods {
    /// A pod's own controller, and its workload.
    pub(crate) fn controllers_of(object: &Object<Self>, reads: &Reads) -> Vec<ControllerRef> {
        let all = object.metadata.to_metadata();
        let workload = pod(&object.metadata, &all, &object.spec, &object.status, reads).workload;
        let own = controllers::above_pod(&object.metadata, &all, &workload);
        own.into_iter().chain([ControllerRef::new(&workload.kind, &workload.name, "")]).collect()
    }

    /// Whether a pod may have a BindRequest with a fraction.
    pub(crate) fn may_have_binding(object: &Object<Self>, reads: &Reads) -> bool {
        let Object { metadata: meta, spec, status } = object;
        let all = meta.to_metadata();
        let pod = Arc::new(pod(meta, &all, spec, status, reads));
        let gpus = containers::describe_pod(meta, &all, spec, status, reads).gpu_pod(&pod);
        gpus.is_some_and(|gpus| gpus.may_have_binding())
    }

    /// The PodGroup that has to tell a pod's queue, if any.
    pub(crate) fn pod_group_of(object: &Object<Self>, reads: &Reads) -> Option<Reference> {
        let all = object.metadata.to_metadata();
        PodGroups::reference(&pod(&object.metadata, &all, &object.spec, &object.status, reads))
    }

    /// The namespace and name of each of a pod's claims.
    pub(crate) fn claims_of(pod: &Object<Self>) -> impl Iterator<Item = (Text, Text)> {
        containers::claim_names(&pod.spec, &pod.status).map(|name| (pod.metadata.namespace(), name.into()))
    }
}

impl Kind for Pods {
    const RESOURCE: ApiResource = ApiResource::core("Pod", "pods").namespaced();
    const ON_NODE: OnNode<Self> =
        OnNode::Selected { field: "spec.nodeName", value: |pod| &pod.spec.node_name };

    type Spec = Spec;
    type Status = Status;
    type Record = PodRecord;

    fn is_read(_: &Reads) -> bool {
        true
    }

    fn record(Object { metadata: mut meta, spec, status }: Object<Self>, reads: &Reads) -> PodRecord {
        let all = meta.take_metadata();
        let mut pod = pod(&meta, &all, &spec, &status, reads);
        if reads.controllers().is_some() {
            pod.controller = controllers::above_pod(&meta, &all, &pod.workload).map(Box::new);
        }
        let pod = Arc::new(pod);
        let describe = || containers::describe_pod(&meta, &all, &spec, &status, reads);
        let request = reads.jobs.then(|| request(&all, &spec, &status, reads));
        PodRecord {
            gpus: reads.ledger.then(describe).and_then(|described| described.gpu_pod(&pod)).map(Arc::new),
            requesting: request
                .filter(|request| !request.is_empty())
                .map(|request| requesting_pod(&pod, request, describe().recorded_cards(), &meta, &status))
                .map(Arc::new),
            pod,
        }
    }

    /// A pod that is made again under its name is another pod, and both may be in the cache.
    fn key(PodRecord { pod, .. }: &PodRecord) -> Text {
        if pod.uid.is_empty() { format!("{}/{}", pod.namespace, pod.name).into() } else { pod.uid.clone() }
    }

    fn memory(PodRecord { pod, gpus, requesting }: &PodRecord) -> usize {
        pod.memory()
            + gpus.as_deref().map_or(0, GpuPod::memory)
            + requesting.as_deref().map_or(0, RequestingPod::memory)
    }

    fn brief(record: &PodRecord) -> Option<PodRecord> {
        brief::brief(record)
    }

    fn namespace(record: &PodRecord) -> &str {
        &record.pod.namespace
    }

    fn index(records: Vec<(PodRecord, Liveness)>, snapshot: &mut Snapshot) {
        let live = records.iter().filter(|(_, liveness)| matches!(liveness, Liveness::Live(_)));
        Records::add(snapshot, live.clone().filter_map(|(record, _)| record.requesting.clone()));
        snapshot.set_index(GpuPodIndex::new(live.filter_map(|(record, _)| record.gpus.clone())));
        snapshot.set_pods(records.into_iter().map(|(record, liveness)| (record.pod, liveness)));
    }

    fn references(PodRecord { pod, gpus, .. }: &PodRecord, to: &ApiResource) -> Vec<Reference> {
        if *to == PodGroups::RESOURCE {
            // Only the ledger's rows are worth a request.
            return Vec::from_iter(gpus.as_ref().and_then(|_| PodGroups::reference(pod)));
        }
        let reference = |name: &Text| Reference {
            namespace: pod.namespace.clone(),
            name: name.clone(),
            from: pod.uid.clone(),
        };
        if *to == Claims::RESOURCE {
            gpus.iter().flat_map(|gpus| &gpus.claims).map(reference).collect()
        } else if *to == BindRequests::RESOURCE {
            gpus.iter().filter(|gpus| gpus.may_have_binding()).map(|_| reference(&pod.name)).collect()
        } else {
            controllers::references_of_pod(pod, to)
        }
    }
}

/// The record for the join. `all` has all the labels and annotations, which `meta` no longer has.
pub(super) fn pod(meta: &Meta, all: &Metadata, spec: &Spec, status: &Status, reads: &Reads) -> Pod {
    // The API server limits the length of names, but not of these texts.
    let cut = |text: &str| Text::from(reads.cut(text));
    let owner =
        meta.controller().map(|it| Owner { api_version: &it.api_version, kind: &it.kind, name: &it.name });
    let Workload { kind, name, role, queue, pod_group } =
        Workload::of(&meta.name, all, owner, seconds(&meta.creation_timestamp));
    Pod {
        workload: Workload {
            kind: cut(&kind),
            name: cut(&name),
            role: cut(&role),
            queue: cut(&queue),
            pod_group: cut(&pod_group),
        },
        controller: None,
        metadata: keep_read(all, reads, List::PodLabels, List::PodAnnotations),
        node_selector: node_selector::read(spec, reads),
        is_ready: StatusCondition::holding(&status.conditions, "Ready").is_some(),
        is_terminating: !meta.deletion_timestamp.is_empty(),
        namespace: meta.namespace(),
        name: meta.name.0.clone(),
        uid: meta.uid.0.clone(),
        node: spec.node_name.0.clone(),
        ip: status.pod_ip.0.clone(),
        phase: status.phase.0.clone(),
        priority_class: spec.priority_class_name.0.clone(),
        scheduler: cut(&spec.scheduler_name),
        service_account: spec.service_account_name.0.clone(),
    }
}

#[cfg(test)]
mod tests {
    use labelgraft_enrich::{Policy, Source};
    use serde_json::json;

    use super::*;

    fn pod(yaml: &str, sources: &[&str]) -> Pod {
        let mut reads = Reads::default();
        sources.iter().for_each(|source| reads.add_source(&Source::parse(source).unwrap()));
        let object = serde_json::from_value(serde_yaml::from_str(yaml).unwrap()).unwrap();
        Arc::unwrap_or_clone(Pods::record(object, &reads).pod)
    }

    #[test]
    fn only_what_is_read_is_kept() {
        let yaml = "
metadata:
  name: p
  labels: {team: 7, ray.io/cluster: r}
  annotations: {password: hunter2}
spec: {containers: [{name: c, env: [{name: PASSWORD, value: hunter2}]}]}
status: {conditions: [{type: Ready, status: 'True'}], podIP: null}";
        let pod = pod(yaml, &["pod.labels.team"]);
        assert_eq!(pod.metadata.labels.iter().collect::<Vec<_>>(), [("team", "7")]);
        assert_eq!((pod.workload.name.as_str(), pod.is_ready), ("r", true));
        assert!(!format!("{pod:?}").contains("hunter2"));
    }

    #[test]
    fn a_pod_whose_every_part_is_huge_has_a_small_record() {
        let huge = "x".repeat(100_000);
        let keys =
            ["scheduling.volcano.sh/queue-name", "scheduling.k8s.io/group-name", "volcano.sh/vgpu-ids-new"];
        let annotations: serde_json::Map<_, _> =
            keys.map(|key| (key.to_owned(), json!(huge))).into_iter().collect();
        let container = json!({
            "name": "c",
            "env": [{"name": "NVIDIA_VISIBLE_DEVICES", "value": format!("GPU-{huge},{}", "GPU-1,".repeat(50))}],
        });
        let object = json!({
            "metadata": {
                "annotations": annotations,
                "ownerReferences": [{"kind": huge, "name": huge, "controller": true}],
            },
            "spec": {"schedulerName": huge, "nodeSelector": {"pool": huge}, "containers": vec![container; 500]},
        });
        let mut policy = Policy::default();
        policy.allow.add(List::PodAnnotations, ["*"]);
        let mut reads = Reads::default();
        reads.add_policy(&policy);
        reads.add_source(&Source::NodeSelector("pool".into()));
        reads.ledger = true;

        let record = Pods::record(serde_json::from_value(object).unwrap(), &reads);
        assert!(Pods::memory(&record) < 32 << 10, "{} bytes", Pods::memory(&record));
        assert!(format!("{:?}", record.pod).len() < 32 << 10);
        assert!(format!("{:?}", record.gpus).contains(r#"visible_devices: Some(["GPU-1", "#));
    }

    #[test]
    fn an_affinity_counts_where_it_allows_one_value() {
        let is_in = |values| format!("{{key: k, operator: In, values: [{values}]}}");
        let term = |expressions: &[&str]| format!("{{matchExpressions: [{}]}}", expressions.join(","));
        let [a, b, ab] = &["a", "b", "a, b"].map(is_in);
        for (selector, terms, expected) in [
            ("{k: s}", vec![term(&[a])], Some("s")),
            ("{}", vec![term(&[a]), term(&[a, ab])], Some("a")),
            ("{}", vec![term(&[ab, "{key: k, operator: NotIn, values: [a]}"])], Some("b")),
            ("{}", vec![term(&[ab])], None),
            ("{}", vec![term(&[a]), term(&[b])], None),
            ("{}", vec![term(&[a]), term(&["{key: other, operator: Exists}"])], None),
            ("{}", vec![], None),
        ] {
            let required = format!("{{nodeSelectorTerms: [{}]}}", terms.join(","));
            let affinity =
                format!("{{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {required}}}}}");
            let pod = pod(
                &format!("spec: {{nodeSelector: {selector}, affinity: {affinity}}}"),
                &["pod.node_selector.k"],
            );
            assert_eq!(pod.node_selector.get("k"), expected, "{required}");
        }
    }
}
