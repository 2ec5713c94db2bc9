//! When each card was seen, and what the central proxies said of their nodes. Coverage is made of this.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::definitions::NODE;
use crate::levels::Level;
use crate::spans::{Span, Spans, overlap};
use crate::{Labels, Levels, viewer};

/// What a store has of each cluster, by the cluster's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presence(pub BTreeMap<String, Cluster>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Cluster {
    pub nodes: BTreeMap<String, Node>,
    /// When any of its proxies was scraped and could reach an upstream.
    pub proxied: Spans,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// Those by which filters can choose it.
    pub labels: Labels,
    /// When each card was seen, by a hash of its UUID.
    pub cards: BTreeMap<u64, Spans>,
    /// When the central proxy listed it, and when with GPUs.
    pub listed: Spans,
    pub listed_with_gpus: Spans,
    /// When it was listed with each number of devices of one resource.
    pub by_devices: BTreeMap<u32, Spans>,
}

impl Node {
    /// When any of its cards was seen.
    pub(crate) fn seen(&self) -> Spans {
        self.cards.values().flat_map(Spans::iter).collect()
    }

    /// The sum of the times in which each of its cards was seen, within some time.
    pub(crate) fn card_millis_in(&self, time: &Span) -> i64 {
        self.cards.values().map(|seen| seen.within(time).millis()).sum()
    }

    /// The numbers of devices that it was listed with in some time, each with all the time that it had them.
    pub(crate) fn devices_in(&self, time: &Span) -> impl Iterator<Item = (f64, &Spans)> {
        let offers = self.by_devices.iter().filter(|(_, listed)| !listed.within(time).is_empty());
        offers.map(|(&devices, listed)| (f64::from(devices), listed))
    }

    fn describe(&mut self, labels: &Labels) {
        if self.labels != *labels {
            self.labels = self.labels.iter().chain(labels.iter()).collect();
        }
    }
}

impl Cluster {
    /// When any of its cards was seen.
    pub(crate) fn seen(&self) -> Spans {
        self.nodes.values().flat_map(|node| node.cards.values()).flat_map(Spans::iter).collect()
    }
}

impl Presence {
    fn node(&mut self, labels: &Labels) -> &mut Node {
        let cluster = self.0.entry(labels.get("cluster").to_owned()).or_default();
        cluster.nodes.entry(labels.get("node").to_owned()).or_default()
    }

    /// Notes when a card was seen on the node that one of its rows names.
    pub(crate) fn add_card(&mut self, row: &Labels, uuid: &str, seen: &Spans) {
        let node = self.node(row);
        node.describe(&row.only(NODE));
        let card = BuildHasherDefault::<DefaultHasher>::default().hash_one(uuid);
        node.cards.entry(card).or_default().extend(seen.iter());
    }

    /// Adds what the series of nodes' capacities and of proxies' upstreams say of some time.
    pub(crate) fn add_proxies(&mut self, capacities: &Levels, upstreams_up: &Levels, time: &Span) {
        for (labels, Level { span, value }) in capacities.iter() {
            let span = overlap(span, time);
            if span.is_empty() {
                continue;
            }
            let node = self.node(labels);
            node.describe(&labels.without("resource"));
            node.listed.add(span.clone());
            if *value > 0.0 {
                node.by_devices.entry(*value as u32).or_default().add(span.clone());
                node.listed_with_gpus.add(span);
            }
        }
        for (labels, level) in upstreams_up.iter().filter(|(_, level)| level.value > 0.0) {
            self.0
                .entry(labels.get("cluster").to_owned())
                .or_default()
                .proxied
                .add(overlap(&level.span, time));
        }
    }

    /// Adds what another says of some time.
    pub(crate) fn add(&mut self, other: &Self, time: &Span) {
        let add = |own: &mut Spans, other: &Spans| own.extend(other.iter().map(|span| overlap(&span, time)));
        for (name, other) in &other.0 {
            let cluster = self.0.entry(name.clone()).or_default();
            add(&mut cluster.proxied, &other.proxied);
            for (name, other) in &other.nodes {
                let node = cluster.nodes.entry(name.clone()).or_default();
                node.describe(&other.labels);
                for (devices, listed) in &other.by_devices {
                    add(node.by_devices.entry(*devices).or_default(), listed);
                }
                add(&mut node.listed, &other.listed);
                add(&mut node.listed_with_gpus, &other.listed_with_gpus);
                for (card, seen) in &other.cards {
                    add(node.cards.entry(*card).or_default(), seen);
                }
            }
        }
    }

    /// The same, with only those labels of its nodes that anyone may see.
    pub(crate) fn public(&self) -> Self {
        let mut presence = self.clone();
        for node in presence.0.values_mut().flat_map(|cluster| cluster.nodes.values_mut()) {
            node.labels = viewer::public(&node.labels);
        }
        presence
    }

    /// When any card was seen.
    pub(crate) fn seen(&self) -> Spans {
        self.0.values().flat_map(|cluster| Vec::from_iter(cluster.seen().iter())).collect()
    }

    /// When any node was listed.
    pub(crate) fn listed(&self) -> Spans {
        self.0
            .values()
            .flat_map(|cluster| cluster.nodes.values())
            .flat_map(|node| node.listed.iter())
            .collect()
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        let nodes = self.0.values().flat_map(|cluster| cluster.nodes.values());
        nodes.map(|node| 1100 + 16 * node.cards.len()).sum()
    }
}
