//! The `kube_pod_*` families: about 39 series a pod.

use super::{Family, Series, write_families};
use crate::node::Node;
use crate::pod::{Exit, Phase, Pod, TOLERATIONS};
use crate::resource::Resource;
use crate::snapshot::Snapshot;
use crate::text::{Exposition, Label};

struct Seen<'a> {
    pod: &'a Pod,
    node: Option<&'a Node>,
    ip: Option<String>,
    phase: Phase,
    exit: Option<Exit>,
}

pub(super) fn write(out: &mut Exposition, cluster: &Snapshot, mine: impl Fn(&str) -> bool) {
    let see = |pod| Seen {
        pod,
        node: cluster.node_of(pod),
        ip: cluster.ip_of(pod),
        phase: cluster.phase(pod),
        exit: pod.exited(cluster.now()),
    };
    let pods: Vec<_> = cluster.pods.iter().filter(|pod| mine(&pod.uid)).map(see).collect();
    write_families(out, &container_families(), &pods, Seen::identity);
    write_families(out, &pod_families(), &pods, Seen::identity);
}

fn container_families<'a>() -> [Family<Seen<'a>>; 11] {
    [
        ("kube_pod_completion_time", "When the pod finished.", |p, s| {
            s.time(&[], p.exit.map(|exit| exit.at));
        }),
        ("kube_pod_container_info", "The container's image and id.", |p, s| {
            if p.phase != Phase::Pending {
                s.info(&[
                    p.container(),
                    ("image_spec", &p.pod.image),
                    ("image", &p.pod.image),
                    ("image_id", &p.pod.image_id()),
                    ("container_id", &p.pod.container_id()),
                ]);
            }
        }),
        ("kube_pod_container_resource_limits", "The container's limits.", |p, s| {
            p.amounts(s, &p.pod.limits());
        }),
        ("kube_pod_container_resource_requests", "The container's requests.", |p, s| {
            p.amounts(s, &p.pod.requests());
        }),
        ("kube_pod_container_state_started", "When the container started.", |p, s| {
            s.time(&[p.container()], (p.phase != Phase::Pending).then(|| p.pod.started()));
        }),
        ("kube_pod_container_status_ready", "1 if the container is ready.", |p, s| p.status(s, p.running())),
        ("kube_pod_container_status_restarts_total", "Restarts of the container.", |p, s| p.status(s, false)),
        ("kube_pod_container_status_running", "1 if the container runs.", |p, s| p.status(s, p.running())),
        ("kube_pod_container_status_terminated", "1 if the container has ended.", |p, s| {
            p.status(s, p.exit.is_some());
        }),
        ("kube_pod_container_status_terminated_reason", "Why the container ended.", |p, s| {
            if let Some(exit) = p.exit {
                s.info(&[p.container(), ("reason", exit.reason())]);
            }
        }),
        ("kube_pod_container_status_waiting", "1 if the container has yet to start.", |p, s| {
            p.status(s, p.phase == Phase::Pending);
        }),
    ]
}

fn pod_families<'a>() -> [Family<Seen<'a>>; 16] {
    [
        ("kube_pod_created", "When the pod was created.", |p, s| s.time(&[], Some(p.pod.created))),
        ("kube_pod_info", "The pod's node, addresses and creator.", |p, s| {
            let (kind, name) = p.owner();
            s.info(&[
                ("host_ip", &p.node.map(Node::ip).unwrap_or_default()),
                ("pod_ip", p.ip.as_deref().unwrap_or_default()),
                ("node", p.node_name()),
                ("created_by_kind", kind),
                ("created_by_name", name),
                ("priority_class", ""),
                ("host_network", "false"),
            ]);
        }),
        ("kube_pod_ips", "The pod's addresses.", |p, s| {
            if let Some(ip) = &p.ip {
                s.info(&[("ip", ip), ("ip_family", "4")]);
            }
        }),
        ("kube_pod_owner", "The pod's owner.", |p, s| {
            let (kind, name) = p.owner();
            let controller = if kind.is_empty() { "" } else { "true" };
            s.info(&[("owner_kind", kind), ("owner_name", name), ("owner_is_controller", controller)]);
        }),
        ("kube_pod_restart_policy", "The pod's restart policy.", |p, s| {
            s.info(&[("type", p.pod.restart_policy())]);
        }),
        ("kube_pod_start_time", "When the kubelet took the pod.", |p, s| s.time(&[], p.scheduled())),
        ("kube_pod_status_phase", "The pod's phase.", |p, s| {
            s.states("phase", &["Pending", "Succeeded", "Failed", "Unknown", "Running"], p.phase.name());
        }),
        ("kube_pod_status_ready", "The pod's Ready condition.", |p, s| {
            if p.node.is_some() {
                s.condition(p.running());
            }
        }),
        ("kube_pod_status_ready_time", "When the pod became ready.", |p, s| s.time(&[], p.ready())),
        ("kube_pod_status_initialized_time", "When the pod was initialized.", |p, s| {
            s.time(&[], p.scheduled());
        }),
        ("kube_pod_status_container_ready_time", "When its containers became ready.", |p, s| {
            s.time(&[], p.ready());
        }),
        ("kube_pod_status_reason", "Why the pod was stopped.", |_, s| {
            let reasons = ["Evicted", "NodeAffinity", "NodeLost", "Shutdown", "UnexpectedAdmissionError"];
            s.states("reason", &reasons, "");
        }),
        ("kube_pod_status_scheduled", "The pod's PodScheduled condition.", |p, s| {
            s.condition(p.node.is_some());
        }),
        ("kube_pod_status_scheduled_time", "When the pod got its node.", |p, s| s.time(&[], p.scheduled())),
        ("kube_pod_status_unschedulable", "1 if no node has room for the pod.", |p, s| {
            if p.node.is_none() {
                s.info(&[]);
            }
        }),
        ("kube_pod_tolerations", "The pod's tolerations.", |_, s| {
            for key in TOLERATIONS {
                s.info(&[
                    ("key", key),
                    ("operator", "Exists"),
                    ("value", ""),
                    ("effect", "NoExecute"),
                    ("toleration_seconds", "300"),
                ]);
            }
        }),
    ]
}

impl Seen<'_> {
    fn identity(&self) -> Vec<Label<'_>> {
        vec![("namespace", &self.pod.namespace), ("pod", &self.pod.name), ("uid", &self.pod.uid)]
    }

    fn container(&self) -> Label<'_> {
        ("container", self.pod.container)
    }

    fn node_name(&self) -> &str {
        self.node.map_or("", |node| &node.name)
    }

    fn owner(&self) -> (&str, &str) {
        self.pod.owner.as_ref().map_or(("", ""), |owner| (owner.kind, &owner.name))
    }

    fn running(&self) -> bool {
        self.phase == Phase::Running
    }

    fn scheduled(&self) -> Option<i64> {
        self.node.map(|_| self.pod.created)
    }

    fn ready(&self) -> Option<i64> {
        self.running().then(|| self.pod.started())
    }

    /// A container has a status only once its pod has a node.
    fn status(&self, series: &mut Series, value: bool) {
        if self.node.is_some() {
            series.value(&[self.container()], value);
        }
    }

    fn amounts(&self, series: &mut Series, resources: &[Resource]) {
        for (resource, unit, value) in resources.iter().map(Resource::series) {
            let labels =
                [self.container(), ("node", self.node_name()), ("resource", &resource), ("unit", unit)];
            series.value(&labels, value);
        }
    }
}
