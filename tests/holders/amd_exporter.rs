//! What AMD's exporter writes of a node.

use fastrand::Rng;

use crate::objects::NODE;
use crate::sources::{Naming, Sources};
use crate::truth::{Device, Kind, Node, Role, User, card_uuid};

/// What the ledger should call a card.
pub(crate) fn card_name(node: &Node, card: usize) -> String {
    if node.kind == Kind::AmdVirtual { format!("{NODE}-gpu{card}") } else { card_uuid(card) }
}

/// The text of one scrape.
pub(crate) fn body(node: &Node, sources: &Sources, rng: &mut Rng) -> String {
    let prefix = if rng.bool() { "amd_" } else { "" };
    // The kubelet lists its pods in any order, and the last container on a device is the one that is named.
    let mut listed: Vec<User<'_>> = node.users().filter(|&user| is_listed(node, user, sources)).collect();
    rng.shuffle(&mut listed);
    // It takes a device from a finished pod when it gives that to another.
    listed.sort_by_key(|user| user.pod.role != Role::Finished);

    let [mut health, mut activity, mut power] = [const { String::new() }; 3];
    for (number, &device) in node.devices.iter().enumerate() {
        let is_first = device.instance.is_none_or(|instance| instance.id == 0);
        if !is_first && !sources.lists_all_partitions {
            continue;
        }
        let named = listed.iter().rfind(|user| user.container.grants.iter().any(|it| it.device == device));
        let labels = device_labels(node, number, device) + &container_labels(named);
        health += &format!("{prefix}gpu_health{{{labels}}} 1\n");
        power += &format!("{prefix}gpu_package_power{{{labels}}} {}\n", if is_first { 300 } else { 0 });
        if is_first {
            activity += &format!("{prefix}gpu_gfx_activity{{{labels}}} {}\n", rng.u32(..=100));
        }
    }
    [activity, health, power].concat()
}

fn is_listed(node: &Node, user: User<'_>, sources: &Sources) -> bool {
    let is_current = user.pod.role != Role::Finished || (sources.names_finished_pods && !node.kind.is_dra());
    sources.naming != Naming::Nobody && !user.is_init() && is_current
}

fn device_labels(node: &Node, number: usize, device: Device) -> String {
    let (serial, partition) = match node.kind {
        Kind::AmdVirtual => (String::new(), "NA".to_owned()),
        _ => (card_uuid(device.card), device.instance.map_or(0, |instance| instance.id).to_string()),
    };
    let mode = device.mode();
    format!(r#"gpu_compute_partition_type="{mode}",gpu_id="{number}",gpu_partition_id="{partition}""#)
        + &format!(r#",hostname="{NODE}",serial_number="{serial}""#)
}

fn container_labels(user: Option<&User<'_>>) -> String {
    let (namespace, pod, container) = match user {
        Some(user) => (user.pod.namespace, user.pod.name(), user.container.name.as_str()),
        None => ("", String::new(), ""),
    };
    format!(r#",namespace="{namespace}",pod="{pod}",container="{container}""#)
}
