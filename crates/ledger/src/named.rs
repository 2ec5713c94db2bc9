//! The containers that the exporter's labels name on one card.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::{Subject, Text};

use crate::Holder;
use crate::device_labels::DeviceLabels;
use crate::readings::set_once;

/// The containers that the series of one card name.
#[derive(Default)]
pub(crate) struct NamedContainers {
    pub containers: BTreeMap<NamedKey, Named>,
    /// The number of replicas over all of them.
    replicas: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NamedKey {
    /// The id of a MIG instance or a partition, or empty for the whole card.
    pub instance: Text,
    pub namespace: Text,
    pod: Text,
    container: Text,
}

pub(crate) struct Named {
    pub holder: Holder,
    /// The time-sliced replicas on whose series it stands.
    pub replicas: BTreeSet<Text>,
    /// The ResourceClaim through which it has the device, if any.
    pub claim: Text,
}

impl NamedContainers {
    pub(crate) fn record(&mut self, labels: &DeviceLabels<&str>, subject: &Subject<'_>) {
        if subject.pod.is_empty() {
            return;
        }
        let key = NamedKey {
            instance: labels.instance.into(),
            namespace: subject.namespace.into(),
            pod: subject.pod.into(),
            container: labels.container.into(),
        };
        let named = self.containers.entry(key).or_insert_with_key(|key| Named {
            holder: Holder {
                namespace: key.namespace.clone(),
                pod: key.pod.clone(),
                container: key.container.clone(),
                uid: Text::default(),
            },
            replicas: BTreeSet::new(),
            claim: Text::default(),
        });
        set_once(&mut named.holder.uid, subject.uid);
        set_once(&mut named.claim, labels.claim);
        if !labels.replica.is_empty() && named.replicas.insert(labels.replica.into()) {
            self.replicas += 1;
        }
    }

    /// Takes on the containers of a device that has turned out to be one of this card's partitions.
    pub(crate) fn add_partition(&mut self, id: &Text, of_device: Self) {
        for (key, named) in of_device.containers {
            self.containers.insert(NamedKey { instance: id.clone(), ..key }, named);
        }
    }

    /// The number of containers and replicas that are remembered.
    pub(crate) fn items(&self) -> usize {
        self.containers.len() + self.replicas
    }

    /// Every container. One that holds several MIG instances comes several times.
    pub(crate) fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.containers.values().map(|named| &named.holder)
    }

    /// Each container that the exporter names by a ResourceClaim, and the claim's name.
    pub(crate) fn claims(&self) -> impl Iterator<Item = (&Holder, &Text)> {
        let with_claims = self.containers.values().filter(|named| !named.claim.is_empty());
        with_claims.map(|named| (&named.holder, &named.claim))
    }

    /// Whether any container is named on an instance, or on the whole card where `instance` is empty.
    pub(crate) fn has_any_on(&self, instance: &str) -> bool {
        self.containers.keys().any(|key| key.instance == instance)
    }
}
