//! The ids that the kubelet lists in a container's status, as the device plugin spells them.

use std::collections::BTreeSet;

use crate::grant::{Evidence, HolderSource};
use crate::node_view::NodeView;
use crate::records::Role;

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    let Some(ids) = &view.vendor.device_ids else { return };
    for pod in view.pods {
        // An init container's devices stay the pod's, and are its own until a later container has them.
        let mut later_ids = BTreeSet::new();
        for container in pod.containers.iter().rev() {
            for (_, id) in &container.device_ids {
                if !later_ids.insert(id) && container.role == Role::RunsOnce {
                    continue;
                }
                if let Some((device, extent)) = (ids.find)(&view.devices, id) {
                    evidence.grant(HolderSource::DeviceIds, pod.holder(container), device, extent);
                }
            }
        }
    }
}
