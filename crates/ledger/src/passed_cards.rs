//! The cards that DRA has passed to virtual machines. They leave the exporter, but they are still there and held.

use labelgraft_enrich::{Snapshot, Text};
use labelgraft_exposition::escape;

use crate::GpuPodIndex;
use crate::dra::{ClaimIndex, Device, SliceIndex};
use crate::observations::{Cards, ObservedCard};
use crate::vendors::Vendor;

/// Adds those of one node that the exporter does not show, with no readings. `own` are the places of the
/// node's cards among `cards`.
pub(crate) fn add(vendor: &Vendor, node: &str, cluster: &Snapshot, cards: &mut Cards, own: &mut Vec<usize>) {
    for device in claimed_devices(vendor, node, cluster) {
        let Some(passthrough) = &device.passthrough else { continue };
        let uuid = Text::from(escape(&device.uuid));
        let is_shown = cards.contains_key(&uuid)
            || own.iter().any(|&place| cards[place].readings.is_at(&passthrough.address));
        if is_shown || uuid.is_empty() {
            continue;
        }
        let mut card = ObservedCard::default();
        card.readings.model = escape(&device.model).into();
        own.push(cards.insert_full(uuid, card).0);
    }
}

fn claimed_devices<'a>(vendor: &Vendor, node: &str, cluster: &'a Snapshot) -> Vec<&'a Device> {
    let (Some(pods), Some(claims), Some(slices)) =
        (cluster.index::<GpuPodIndex>(), cluster.index::<ClaimIndex>(), cluster.index::<SliceIndex>())
    else {
        return Vec::new();
    };
    let mut devices = Vec::new();
    for pod in pods.on(node) {
        let own_claims = pod.claims.iter().filter_map(|name| claims.get(&pod.pod.namespace, name));
        let held = own_claims.flat_map(|claim| &claim.devices).filter(|device| !device.is_admin_access);
        let held = held.filter(|device| vendor.may_be_behind(&device.pool.driver));
        devices.extend(held.filter_map(|device| slices.device(device)));
    }
    devices
}
