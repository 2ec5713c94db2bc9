//! The containers that the exporter's labels name. It learns them from the kubelet.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::{Joiner, Pod, Subject, Text};

use super::{NodeView, claims};
use crate::Holder;
use crate::dcgm::DeviceLabels;
use crate::devices::DeviceKey;
use crate::grant::{Evidence, Extent, Grant, Source};
use crate::readings::set_once;

/// The containers that the series of one card name.
#[derive(Default)]
pub(crate) struct NamedContainers {
    containers: BTreeMap<Key, Named>,
    /// The number of replicas over all of them.
    replicas: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// The id of a MIG instance, or empty for the whole card.
    instance: Text,
    namespace: Text,
    pod: Text,
    container: Text,
}

struct Named {
    holder: Holder,
    /// The time-sliced replicas on whose series it stands.
    replicas: BTreeSet<Text>,
    /// The ResourceClaim through which it has the device, if any.
    claim: Text,
}

impl NamedContainers {
    pub(crate) fn record(&mut self, labels: &DeviceLabels<&str>, subject: &Subject<'_>) {
        if subject.pod.is_empty() {
            return;
        }
        let key = Key {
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

    /// The number of containers and replicas that are remembered.
    pub(crate) fn items(&self) -> usize {
        self.containers.len() + self.replicas
    }

    /// Every container. One that holds several MIG instances comes several times.
    pub(crate) fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.containers.values().map(|named| &named.holder)
    }

    /// Each container that the exporter names by a ResourceClaim, and the claim's name.
    pub(super) fn claims(&self) -> impl Iterator<Item = (&Holder, &Text)> {
        let with_claims = self.containers.values().filter(|named| !named.claim.is_empty());
        with_claims.map(|named| (&named.holder, &named.claim))
    }

    /// Whether any container is named on an instance, or on the whole card where `instance` is empty.
    pub(crate) fn has_any_on(&self, instance: &str) -> bool {
        self.containers.keys().any(|key| key.instance == instance)
    }
}

pub(super) fn add(view: &NodeView<'_>, joiner: &mut Joiner<'_>, evidence: &mut Evidence) {
    let known_otherwise: BTreeSet<usize> = evidence.grants.iter().map(|grant| grant.device.card).collect();
    let is_whole_claim = |grant: &&Grant| {
        grant.source == Source::Claim && grant.extent == Extent::Whole && !grant.device.is_instance()
    };
    let claimed_whole: BTreeSet<usize> =
        evidence.grants.iter().filter(is_whole_claim).map(|grant| grant.device.card).collect();
    for (card, observed) in view.devices.cards.iter().enumerate() {
        let mut believed = Vec::new();
        // The ResourceClaims on each of the card's devices.
        let mut claims = BTreeMap::<_, BTreeSet<_>>::new();
        for (key, named) in &observed.named.containers {
            // A card that is cut into instances is held only through them.
            if key.instance.is_empty() && !observed.readings.instances.is_empty() {
                continue;
            }
            let subject = Subject { host: &observed.readings.host, ..named.holder.subject() };
            let pod = joiner.join(&subject).objects().pod;
            if pod.is_some_and(|pod| has_admin_access(view, pod, named)) {
                continue;
            }
            // The exporter lags, and goes on naming a pod whose card another has by now.
            let is_outdated = match pod {
                Some(pod) if matches!(&*pod.phase, "Succeeded" | "Failed") => true,
                Some(pod) => known_otherwise.contains(&card) && view.cluster.is_deleted(pod),
                None => claimed_whole.contains(&card) && !named.claim.is_empty(),
            };
            if is_outdated {
                continue;
            }
            if !named.claim.is_empty() {
                claims.entry(&key.instance).or_default().insert((&key.namespace, &named.claim));
            }
            believed.push((key, named));
        }
        for (key, named) in believed {
            let device = DeviceKey { card, instance: key.instance.clone() };
            let claims_on_device = claims.get(&key.instance).map_or(0, BTreeSet::len);
            for extent in named.extents(view, claims_on_device) {
                evidence.grant(Source::Exporter, named.holder.clone(), device.clone(), extent);
            }
        }
    }
}

/// The exporter shows an admin claim, such as its own, like any other.
fn has_admin_access(view: &NodeView<'_>, pod: &Pod, named: &Named) -> bool {
    if named.claim.is_empty() {
        return false;
    }
    match claims::allocated(view, &pod.namespace, &named.claim) {
        Some(claim) => claim.devices().iter().all(|device| device.is_admin_access),
        None => pod.workload.kind == "DaemonSet",
    }
}

impl Named {
    fn extents(&self, view: &NodeView<'_>, claims_on_device: usize) -> Vec<Extent> {
        if !self.replicas.is_empty() {
            self.replicas.iter().cloned().map(Extent::Replica).collect()
        } else if self.claim.is_empty() {
            vec![Extent::Unnumbered]
        } else if self.has_partial_claim(view, claims_on_device) {
            vec![Extent::Untold]
        } else {
            vec![Extent::Whole]
        }
    }

    /// Whether its claim consumes only a part of the device, whose size the exporter does not give. Two claims
    /// can have one device in no other way.
    fn has_partial_claim(&self, view: &NodeView<'_>, claims_on_device: usize) -> bool {
        match claims::allocated(view, &self.holder.namespace, &self.claim) {
            Some(claim) => claim.devices().iter().any(|device| device.is_partial()),
            None => claims_on_device > 1,
        }
    }
}
