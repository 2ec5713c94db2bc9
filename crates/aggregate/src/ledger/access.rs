//! Containers that can reach GPUs they were not given: the suspects when a card is busy but unallocated.

use labelgraft_enrich::{Snapshot, Text};
use labelgraft_exposition::{Label, SampleBuf};

use super::card::{ACCESS, Entry};
use super::{Holder, Readings};

#[derive(Clone, Debug)]
pub struct Suspect {
    pub holder: Holder,
    pub node: Text,
    /// `privileged` or `visible_devices`.
    pub access: &'static str,
    uuid: Option<Text>,
}

pub(super) fn suspects(node: &str, snapshot: &Snapshot, readings: &Readings) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for pod in snapshot.gpu_users(node).iter().filter(|pod| pod.phase == "Running" && !node.is_empty()) {
        for container in pod.gpu_use.iter().flat_map(|gpu_use| &gpu_use.containers) {
            let suspect = |access, uuid| Suspect {
                holder: Holder::of(pod, &container.name),
                node: node.into(),
                access,
                uuid,
            };
            if container.is_privileged {
                suspects.push(suspect("privileged", None));
            }
            if let Some(named) = &container.visible_devices {
                let mut uuids: Vec<_> =
                    readings.cards.keys().filter(|uuid| named.contains(uuid)).cloned().map(Some).collect();
                if uuids.is_empty() {
                    uuids.push(None);
                }
                suspects.extend(uuids.into_iter().map(|uuid| suspect("visible_devices", uuid)));
            }
        }
    }
    suspects
}

impl Suspect {
    pub(crate) fn entry(&self) -> Entry<'_> {
        let labels = (Holder::labels(Some(&self.holder)).into_iter())
            .chain([Label { name: "access", value: self.access }])
            .chain(self.uuid.as_ref().map(|value| Label { name: "UUID", value }));
        Entry {
            family: ACCESS,
            help: "A container that can reach GPUs which it was not given.",
            subject: self.holder.subject(),
            sample: SampleBuf::new(ACCESS, labels, "1"),
        }
    }
}
