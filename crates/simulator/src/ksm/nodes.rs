//! The `kube_namespace_*` and `kube_node_*` families.

use super::{Family, Series, write_families};
use crate::ident;
use crate::node::{KERNEL, KUBELET, Node, OS_IMAGE, RUNTIME};
use crate::resource::Resource;
use crate::snapshot::{Namespace, Snapshot};
use crate::text::Exposition;

pub(super) fn write(out: &mut Exposition, cluster: &Snapshot, mine: impl Fn(&str) -> bool) {
    let namespaces: Vec<_> = cluster.namespaces.iter().filter(|each| mine(&each.name)).cloned().collect();
    write_families(out, NAMESPACES, &namespaces, |namespace| vec![("namespace", &namespace.name)]);
    let nodes: Vec<_> = cluster.nodes.iter().filter(|each| mine(&each.name)).cloned().collect();
    write_families(out, NODES, &nodes, |node| vec![("node", &node.name)]);
}

static NAMESPACES: &[Family<Namespace>] = &[
    ("kube_namespace_created", "When the namespace was created.", |n, s| s.time(&[], Some(n.created))),
    ("kube_namespace_status_phase", "The namespace's phase.", |_, s| {
        s.states("phase", &["Active", "Terminating"], "Active");
    }),
];

static NODES: &[Family<Node>] = &[
    ("kube_node_created", "When the node was created.", |n, s| s.time(&[], Some(n.created))),
    ("kube_node_info", "The node's software and addresses.", |n, s| {
        s.info(&[
            ("kernel_version", KERNEL),
            ("os_image", OS_IMAGE),
            ("container_runtime_version", RUNTIME),
            ("kubelet_version", KUBELET),
            ("kubeproxy_version", "deprecated"),
            ("provider_id", ""),
            ("pod_cidr", &(n.pod_ip(0) + "/24")),
            ("system_uuid", &ident::uuid(&n.name)),
            ("internal_ip", &n.ip()),
        ]);
    }),
    ("kube_node_spec_unschedulable", "1 if the node is cordoned.", |n, s| s.value(&[], n.cordoned)),
    ("kube_node_status_allocatable", "Resources that pods can request.", |n, s| amounts(s, &n.allocatable())),
    ("kube_node_status_capacity", "Resources that the node has.", |n, s| amounts(s, &n.capacity())),
    ("kube_node_status_condition", "The node's conditions.", |n, s| {
        for (condition, holds) in n.conditions() {
            for (status, value) in [("true", holds), ("false", !holds), ("unknown", false)] {
                s.value(&[("condition", condition), ("status", status)], value);
            }
        }
    }),
    ("kube_node_status_addresses", "The node's addresses.", |n, s| {
        s.info(&[("type", "InternalIP"), ("address", &n.ip())]);
        s.info(&[("type", "Hostname"), ("address", &n.name)]);
    }),
];

fn amounts(series: &mut Series, resources: &[Resource]) {
    for (resource, unit, value) in resources.iter().map(Resource::series) {
        series.value(&[("resource", &resource), ("unit", unit)], value);
    }
}
