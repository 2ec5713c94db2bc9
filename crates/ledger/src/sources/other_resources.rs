//! Limits on resources that the ledger does not know. Any device plugin can hand out cards under a name of
//! its own, and those must not read as free.

use std::cell::LazyCell;

use crate::dra::SliceIndex;
use crate::grant::{Demand, Evidence};
use crate::node_view::NodeView;
use crate::{Doubt, resources};

pub(super) fn add(view: &NodeView<'_>, evidence: &mut Evidence) {
    let has_spare_cards = LazyCell::new(|| has_cards_of_no_known_resource(view));
    // A card that is passed to a VM is none of the exporter's.
    for pod in view.pods.iter().filter(|pod| !pod.is_of_vm()) {
        for container in &pod.containers {
            let others =
                Vec::from_iter(container.other_resources.iter().filter(|it| view.vendor.may_be_behind(it)));
            if others.is_empty() {
                continue;
            }
            let holder = pod.holder(container);
            let has_known_gpus =
                !container.claims.is_empty() || evidence.demands.iter().any(|demand| demand.holder == holder);
            let of_gpus = others.iter().find(|resource| resources::sounds_like_gpus(resource));
            // Beside known GPUs it may be an amount of those, and a network card may be named for its GPU.
            let is_plain =
                !has_known_gpus && of_gpus.is_some_and(|it| !resources::sounds_like_other_devices(it));
            let resource = of_gpus.or(others.first().filter(|_| !has_known_gpus));
            if let Some(resource) = resource.filter(|_| is_plain || *has_spare_cards) {
                // The resource's unit is not known, so all that can be said is that there is a device.
                evidence.demands.push(Demand::of(pod, container, resource, 1, Doubt::ResourceUnknown));
            }
        }
    }
}

/// Whether the exporter shows more devices than the known resources and DRA's drivers account for.
fn has_cards_of_no_known_resource(view: &NodeView<'_>) -> bool {
    let offered = view.offered().iter().map(|offered| offered.capacity).fold(0, u64::saturating_add);
    let is_under_dra =
        view.cluster.index::<SliceIndex>().is_some_and(|slices| slices.has_gpus_on(view.name, view.vendor));
    !is_under_dra && offered < view.devices.all().count() as u64
}
