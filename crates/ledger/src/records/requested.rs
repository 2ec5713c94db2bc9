//! How many devices a whole pod asks for, as a scheduler adds them up.

use std::collections::BTreeMap;

use labelgraft_enrich::Text;

use super::pod::Role;
use crate::resources;

/// The resources that are a percentage of one card, so that 200 is two cards.
const PERCENTAGES: [&str; 3] =
    ["koordinator.sh/gpu", "koordinator.sh/gpu-memory-ratio", "tencent.com/vcuda-core"];

/// The devices of a pod's containers so far. They must come in the order in which they start.
#[derive(Default)]
pub(super) struct Requested<'a> {
    /// What the sidecars and the regular containers hold together.
    lasting: BTreeMap<&'a str, f64>,
    /// The most that is held at any time.
    peak: BTreeMap<&'a str, f64>,
}

impl<'a> Requested<'a> {
    /// Adds a container with these limits on GPUs and on their memory or cores.
    pub(super) fn add(&mut self, role: Role, limits: &[(&'a str, f64)]) {
        for (resource, devices) in devices(limits) {
            let lasting = self.lasting.entry(resource).or_default();
            let held = *lasting + devices;
            if role != Role::RunsOnce {
                *lasting = held;
            }
            let peak = self.peak.entry(resource).or_default();
            *peak = peak.max(held);
        }
    }

    /// The devices of each resource, of which there are at most `max_resources`.
    pub(super) fn into_devices(self, max_resources: usize) -> Vec<(Text, f64)> {
        self.peak
            .into_iter()
            .take(max_resources)
            .map(|(resource, devices)| (resource.into(), devices))
            .collect()
    }
}

/// A container that asks only for memory or cores gets them on one device.
fn devices<'a>(limits: &[(&'a str, f64)]) -> Vec<(&'a str, f64)> {
    let counts = limits.iter().filter(|(resource, _)| !resources::is_amount(resource));
    // A limit on a device class is counted with the claims of that class.
    let by_name =
        |&(resource, count): &(&'a str, f64)| (resources::device_class(resource).unwrap_or(resource), count);
    let mut devices: Vec<_> = counts.map(by_name).collect();
    if devices.is_empty() {
        let first = resources::AMOUNTS.iter().find_map(|wanted| limits.iter().find(|(own, _)| own == wanted));
        devices.extend(first.map(|&(resource, amount)| {
            (resource, if PERCENTAGES.contains(&resource) { amount / 100.0 } else { 1.0 })
        }));
    }
    devices
}
