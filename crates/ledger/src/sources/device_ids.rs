//! The ids that the kubelet lists in a container's status, as the device plugin spells them.
//!
//! | Plugin | A card | A MIG instance | A replica of either |
//! |---|---|---|---|
//! | NVIDIA's | `GPU-<uuid>` | `MIG-<uuid>` | `...::3` |
//! | GKE's | `nvidia0` | `nvidia0/gi5` | `.../vgpu3` |
//!
//! HAMi, Volcano and Alibaba write `GPU-<uuid>-3`, where the UUID is not that of the card which the pod
//! got. Such an id matches no card here.

use std::collections::BTreeSet;

use crate::devices::{DeviceKey, Devices};
use crate::grant::{Evidence, Extent, HolderSource};
use crate::node_view::NodeView;
use crate::records::Role;

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    for pod in view.pods {
        // An init container's devices stay the pod's, and are its own until a later container has them.
        let mut later_ids = BTreeSet::new();
        for container in pod.containers.iter().rev() {
            for (_, id) in &container.device_ids {
                if !later_ids.insert(id) && container.role == Role::RunsOnce {
                    continue;
                }
                let (name, extent) = match id.split_once("::").or_else(|| id.split_once("/vgpu")) {
                    Some((name, replica)) => (name, Extent::Replica(replica.into())),
                    None => (id.as_str(), Extent::Whole),
                };
                if let Some(device) = find(&view.devices, name) {
                    evidence.grant(HolderSource::DeviceIds, pod.holder(container), device, extent);
                }
            }
        }
    }
}

fn find(devices: &Devices<'_>, name: &str) -> Option<DeviceKey> {
    if name.starts_with("GPU-") {
        return devices.whole(devices.card(name)?);
    }
    // Drivers before R470 call an instance `MIG-GPU-<uuid>/<instance>/<compute instance>`.
    if let Some((card, ids)) = name.strip_prefix("MIG-").and_then(|rest| rest.split_once('/')) {
        return devices.instance(devices.card(card)?, ids.split('/').next()?);
    }
    if name.starts_with("MIG-") {
        return devices.instance_of_uuid(name);
    }
    match name.split_once("/gi") {
        Some((file, instance)) => devices.instance(devices.card_of_file(file)?, instance),
        None => devices.whole(devices.card_of_file(name)?),
    }
}
