//! The containers that the exporter's labels name. It learns them from the kubelet.

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_enrich::{Subject, Text};

use crate::Holder;
use crate::dcgm::DeviceLabels;
use crate::grant::{Evidence, Grant, Portion, Source};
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
        });
        set_once(&mut named.holder.uid, subject.uid);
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

    pub(super) fn add_to(&self, evidence: &mut Evidence) {
        let mut grant = |named: &Named, portion| {
            evidence.grants.push(Grant { source: Source::Exporter, holder: named.holder.clone(), portion });
        };
        let mut on_whole_card = Vec::new();
        for (key, named) in &self.containers {
            if key.instance.is_empty() {
                on_whole_card.push(named);
            } else {
                grant(named, Portion::Instance(key.instance.clone()));
            }
        }
        for pod in on_whole_card.chunk_by(|a, b| a.holder.shares_pod_with(&b.holder)) {
            for container in pod {
                grant(container, Portion::Replicas(container.replicas_beside(pod)));
            }
        }
    }
}

impl Named {
    /// The replicas that it holds. Containers of one `pod` that name the same replica hold it between them.
    fn replicas_beside(&self, pod: &[&Self]) -> f64 {
        if self.replicas.is_empty() {
            return 1.0;
        }
        let sharers = |replica| pod.iter().filter(|other| other.replicas.contains(replica)).count();
        self.replicas.iter().map(|replica| 1.0 / sharers(replica) as f64).sum()
    }
}
