//! Tells the time in which a cluster's cards are missing from the time in which they did not exist.

use std::collections::BTreeMap;

use crate::presence::{Cluster, Node};
use crate::series::LONGEST_INTERVAL;
use crate::spans::{Span, Spans};

/// A new node's cards can be seen for this long before it is listed with them.
const JOINING: i64 = 3 * LONGEST_INTERVAL;

/// What the store has of one cluster, in and around a period.
pub(crate) struct ClusterHistory<'a> {
    cluster: &'a Cluster,
    period: Span,
    /// When the store has anything of it.
    pub alive: Spans,
    /// When the central proxy shows which nodes exist.
    pub listing: Spans,
}

/// Cards that are missing, for some time.
pub(crate) type Absence = (Span, f64);

impl<'a> ClusterHistory<'a> {
    pub(crate) fn new(cluster: &'a Cluster, period: Span) -> Self {
        let seen = cluster.seen();
        let mut listing: Spans = cluster.nodes.values().flat_map(|node| node.listed.iter()).collect();
        let alive = seen.iter().chain(listing.iter()).chain(cluster.proxied.iter()).collect();
        if !listing.is_empty() {
            // A list of no nodes has no series. The central proxy's upstream tells that it was there, unless the
            // cards on either side came and went without a list.
            let is_unlisted = |time: Span| !seen.within(&time).is_empty() && listing.within(&time).is_empty();
            let mut empty = Vec::from_iter(Spans::from(0..i64::MAX - JOINING).without(&seen).iter());
            empty.retain(|gap| {
                !is_unlisted(gap.start - JOINING..gap.start) && !is_unlisted(gap.end..gap.end + JOINING)
            });
            listing.extend(cluster.proxied.shared_with(&Spans::from_iter(empty)).iter());
        }
        Self { cluster, period, alive, listing }
    }

    /// The time of the period in which the store has nothing of the cluster.
    pub(crate) fn away(&self) -> Spans {
        Spans::from(self.period.clone()).without(&self.alive)
    }

    /// Whether the cards' history around the period can change what is missing in it.
    pub(crate) fn depends_on_surroundings(&self) -> bool {
        let mut nodes = self.cluster.nodes.values();
        let is_unlisted = Spans::from(self.period.clone()).without(&self.listing).millis() > LONGEST_INTERVAL;
        is_unlisted
            || nodes.any(|node| self.is_unknown_to_list(node) || self.has_more_devices_than_cards(node))
    }

    fn has_more_devices_than_cards(&self, node: &Node) -> bool {
        node.listed_with_gpus.within(&self.period).millis() > LONGEST_INTERVAL
            && most_devices(node, &self.period) > most_seen(node, &self.period)
    }

    /// The list says nothing of a node whose cards are seen and that it never has, such as one that offers its
    /// GPUs by claims alone.
    fn is_unknown_to_list(&self, node: &Node) -> bool {
        node.listed.is_empty() && node.seen().shared_with(&self.listing).millis() > LONGEST_INTERVAL
    }

    /// A node's missing cards, while the store has something of the cluster.
    pub(crate) fn absences(&self, node: &Node) -> Vec<Absence> {
        let mut absences = Vec::new();
        // Cards are counted and not named, since a new machine may take an old node's name.
        for listed in node.listed_with_gpus.within(&self.period).iter() {
            let size = self.size(node, &listed);
            let counts = cards_seen(node, &listed).into_iter();
            absences.extend(counts.filter(|&(_, seen)| seen < size).map(|(span, seen)| (span, size - seen)));
        }
        let none = Spans::default();
        let listing = if self.is_unknown_to_list(node) { &none } else { &self.listing };
        for seen in node.cards.values() {
            let between = Spans::from(seen.extent()).without(seen).within(&self.period);
            absences.extend(between.without(listing).shared_with(&self.alive).iter().map(|span| (span, 1.0)));
        }
        absences
    }

    /// A node's missing cards while the cluster is away, which has its nearest known size then.
    pub(crate) fn absences_while_away(&self, node: &Node, away: &Span) -> Vec<Absence> {
        let before = self.alive.iter().filter(|span| span.end <= away.start).last().map(|span| span.end);
        let after = self.alive.iter().find(|span| span.start >= away.end).map(|span| span.start);
        let middle = match (before, after) {
            (Some(before), Some(after)) => before.midpoint(after).clamp(away.start, away.end),
            (Some(_), None) => away.end,
            (None, _) => away.start,
        };
        let size_in = |time: Option<Span>| match time {
            Some(time) if node.listed_with_gpus.within(&time).is_empty() => most_seen(node, &time),
            Some(time) => self.size(node, &time),
            None => 0.0,
        };
        vec![
            (away.start..middle, size_in(before.map(|end| end - LONGEST_INTERVAL..end))),
            (middle..away.end, size_in(after.map(|start| start..start + LONGEST_INTERVAL))),
        ]
    }

    /// The cards of a node that is listed for some time: the most that it showed while it had the same devices.
    /// The devices themselves are the last resort, since a shared card is several of them.
    fn size(&self, node: &Node, listed: &Span) -> f64 {
        let alike = node.devices_in(listed).flat_map(|(_, times)| times.iter());
        let while_alike = alike.map(|time| most_seen(node, &time)).fold(most_seen(node, listed), f64::max);
        if while_alike > 0.0 {
            return while_alike;
        }
        let mut seen = [&self.period, &(0..i64::MAX)].into_iter().map(|time| most_seen(node, time));
        seen.find(|&cards| cards > 0.0).unwrap_or_else(|| most_devices(node, listed))
    }
}

fn most_devices(node: &Node, time: &Span) -> f64 {
    node.devices_in(time).map(|(devices, _)| devices).fold(0.0, f64::max)
}

fn most_seen(node: &Node, time: &Span) -> f64 {
    cards_seen(node, time).into_iter().map(|(_, cards)| cards).fold(0.0, f64::max)
}

/// Divides some time by the number of a node's cards that were seen.
fn cards_seen(node: &Node, time: &Span) -> Vec<(Span, f64)> {
    let mut changes = BTreeMap::from([(time.end, 0.0)]);
    for seen in node.cards.values() {
        for span in seen.within(time).iter() {
            *changes.entry(span.start).or_default() += 1.0;
            *changes.entry(span.end).or_default() -= 1.0;
        }
    }
    let mut counts = Vec::new();
    let (mut since, mut cards) = (time.start, 0.0);
    for (time, change) in changes {
        if since < time {
            counts.push((since..time, cards));
        }
        since = time;
        cards += change;
    }
    counts
}
