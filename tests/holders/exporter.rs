//! What dcgm-exporter writes of a node.

use fastrand::Rng;

use crate::dra::{self, DRIVER};
use crate::objects::NODE;
use crate::sources::{Naming, Sources, Version};
use crate::truth::{Device, Instance, Kind, Node, Part, Role, User, card_uuid, memory_gb};

/// The text of one scrape.
pub(crate) fn body(node: &Node, sources: &Sources, rng: &mut Rng) -> String {
    let is_4_9 = sources.version == Version::V4_9;
    let has_per_pod_values = sources.version >= Version::V4_8_2 && sources.naming == Naming::EachReplica;
    let [mut utilisation, mut engine, mut power] = if is_4_9 {
        ["DEV_GPU_UTIL_RATIO", "PROF_GR_ENGINE_UTIL_RATIO", "DEV_BOARD_POWER_WATTS"].map(Family::new)
    } else {
        ["DEV_GPU_UTIL", "PROF_GR_ENGINE_ACTIVE", "DEV_POWER_USAGE"].map(Family::new)
    };
    let in_unit = |percent: u32| f64::from(percent) / if is_4_9 { 100.0 } else { 1.0 };

    for &device in &node.devices {
        let labels = device_labels(device, sources);
        let named = pod_labels(node, device, sources, rng);
        let nobody = [container_labels(sources.version, None)];
        let copies = if named.is_empty() { &nobody[..] } else { &named };
        let percent = rng.u32(..=100);

        engine.add_copies(&labels, copies, f64::from(percent) / 100.0);
        match device.instance {
            Some(instance) if is_4_9 => {
                if instance.id == 1 {
                    power.add(&device_labels(Device { instance: None, ..device }, sources), "", 300.0);
                }
            }
            Some(_) => power.add_copies(&labels, copies, 300.0),
            None if has_per_pod_values => {
                power.add_copies(&labels, copies, 300.0);
                utilisation.add(&labels, "", in_unit(percent));
                for pod in &named {
                    utilisation.add(&labels, pod, in_unit([0, 0, 35, 130][rng.usize(..4)]));
                }
            }
            None => {
                power.add_copies(&labels, copies, 300.0);
                utilisation.add_copies(&labels, copies, in_unit(percent));
            }
        }
    }
    [utilisation.text, engine.text, power.text].concat()
}

/// The lines of one metric.
struct Family {
    name: String,
    text: String,
}

impl Family {
    fn new(field: &str) -> Self {
        let name = format!("DCGM_FI_{field}");
        Self { text: format!("# TYPE {name} gauge\n"), name }
    }

    fn add(&mut self, device: &str, pod: &str, value: f64) {
        self.text += &format!("{}{{{device}{pod}}} {value}\n", self.name);
    }

    fn add_copies(&mut self, device: &str, pods: &[String], value: f64) {
        pods.iter().for_each(|pod| self.add(device, pod, value));
    }
}

fn device_labels(device: Device, sources: &Sources) -> String {
    let uuid_key = if sources.version == Version::OldLabels { "uuid" } else { "UUID" };
    let host_key = if sources.version == Version::V4_9 { "hostname" } else { "Hostname" };
    let (card, uuid) = (device.card, card_uuid(device.card));
    let mut labels = format!(r#"gpu="{card}",{uuid_key}="{uuid}",device="nvidia{card}""#);
    labels += &format!(r#",modelName="NVIDIA A100-SXM4-80GB",{host_key}="{NODE}""#);
    if let Some(Instance { id, slices, .. }) = device.instance {
        let gigabytes = memory_gb(slices) - u32::from(sources.misspells_profiles);
        labels += &format!(r#",GPU_I_PROFILE="{slices}g.{gigabytes}gb",GPU_I_ID="{id}""#);
    }
    if sources.has_mig_uuids {
        labels += &format!(r#",DCGM_FI_DEV_UUID="{}""#, device.uuid());
    }
    labels
}

/// The labels of each copy of a device's series that names a pod.
fn pod_labels(node: &Node, device: Device, sources: &Sources, rng: &mut Rng) -> Vec<String> {
    let mut copies = Vec::new();
    for user in node.users() {
        for grant in user.container.grants.iter().filter(|grant| grant.device == device) {
            if is_listed(node, user, grant.part, sources) {
                copies.push((user, grant.part));
            }
        }
    }
    // The kubelet takes an id from a finished pod when it gives that id to another.
    let given_again: Vec<Part> =
        copies.iter().filter(|(user, _)| user.pod.role != Role::Finished).map(|&(_, part)| part).collect();
    copies.retain(|(user, part)| user.pod.role != Role::Finished || !given_again.contains(part));
    if sources.naming == Naming::OneSharer && !node.kind.is_dra() {
        copies = Vec::from_iter(rng.choice(copies));
    }

    let labels = |(user, part): (User<'_>, Part)| {
        let mut labels = container_labels(sources.version, Some(user));
        if let (Part::Replica(replica), Naming::EachReplica) = (part, sources.naming) {
            labels += &format!(r#",vgpu="{replica}""#);
        }
        if let Some(claim) = &user.container.claim {
            let name = dra::device_name(node, device);
            labels += &format!(r#",dra_claim_name="{claim}",dra_device_name="{name}""#);
            labels += &format!(r#",dra_driver_name="{DRIVER}",dra_pool_name="{NODE}""#);
        }
        labels
    };
    copies.into_iter().map(labels).collect()
}

/// Whether the exporter learns from the kubelet that a container has this part of a device.
fn is_listed(node: &Node, user: User<'_>, part: Part, sources: &Sources) -> bool {
    if user.is_init() {
        return false;
    }
    if node.kind.is_dra() {
        return sources.exporter_names_claims() && user.pod.role != Role::Finished;
    }
    let is_skipped = node.kind == Kind::Renamed || node.kind.has_false_ids();
    let is_from_kubelet = !matches!(part, Part::Percent(_));
    let is_current = user.pod.role != Role::Finished || sources.names_finished_pods;
    sources.naming != Naming::Nobody && !is_skipped && is_from_kubelet && is_current
}

fn container_labels(version: Version, user: Option<User<'_>>) -> String {
    let (namespace, pod, container) = match user {
        Some(user) => (user.pod.namespace, user.pod.name(), user.container.name.as_str()),
        None if version <= Version::V3_3 => ("", String::new(), ""),
        None => return String::new(),
    };
    if version == Version::OldLabels {
        format!(r#",pod_namespace="{namespace}",pod_name="{pod}",container_name="{container}""#)
    } else {
        format!(r#",namespace="{namespace}",pod="{pod}",container="{container}""#)
    }
}
