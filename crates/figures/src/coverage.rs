//! How much of the chosen nodes' GPU-hours a store has, and where it lacks them.

use std::collections::{BTreeMap, BTreeSet};

use crate::missing::ClusterHistory;
use crate::presence::{Cluster, Node, Presence};
use crate::series::LONGEST_INTERVAL;
use crate::spans::{Span, Spans, hours};
use crate::{DAY_MINUTES, HOUR_MINUTES, Hours, Labels, MINUTE_MILLIS, Period, STATE, Selection, State, Zone};

/// The nodes that the chosen rows ran on.
#[derive(Default)]
pub(crate) struct RanOn {
    pub surely: NodeNames,
    /// Those whose missing cards had pods that pass the filters, as far as the filters are about pods.
    pub perhaps: NodeNames,
}

/// The names of some nodes, by the names of their clusters.
#[derive(Default)]
pub(crate) struct NodeNames(BTreeMap<String, BTreeSet<String>>);

impl NodeNames {
    pub(crate) fn add(&mut self, row: &Labels) {
        let [cluster, node] = ["cluster", "node"].map(|label| row.get(label));
        if !self.has(cluster, node) {
            self.0.entry(cluster.to_owned()).or_default().insert(node.to_owned());
        }
    }

    fn has(&self, cluster: &str, node: &str) -> bool {
        self.0.get(cluster).is_some_and(|nodes| nodes.contains(node))
    }
}

/// The GPU-hours of a period that are seen, and those that are missing.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    seen_hours: f64,
    missing_hours: f64,
    /// The part of the period in which the store has anything at all.
    part_alive: f64,
    /// The first millisecond of which it was found to have anything, in or around the period.
    first_alive: Option<i64>,
    gaps: Vec<Gap>,
}

/// Over five minutes in which cards are missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// The `cluster` label, which may be empty.
    pub cluster: String,
    /// `None` where the store has nothing of the whole cluster.
    pub node: Option<String>,
    /// When, to the nearest minute.
    pub period: Period,
}

impl Gap {
    /// A sentence without its full stop, with times on the clock of a zone.
    pub fn describe(&self, zone: &Zone) -> String {
        let what = match (&self.node, &*self.cluster) {
            (None, "") => "the store has nothing of the cluster".to_owned(),
            (None, cluster) => format!("the store has nothing of the cluster `{cluster}`"),
            (Some(node), "") => format!("cards of the node `{node}` are missing"),
            (Some(node), cluster) => format!("cards of the node `{node}` in `{cluster}` are missing"),
        };
        format!("{what} from {} ({} min)", self.period.describe(zone), self.period.minutes())
    }
}

impl Coverage {
    /// It is of the nodes that pass the filters by their own labels, and of those that the chosen rows `ran_on`.
    /// `period` is a part of `whole`, which decides the clusters that count.
    pub(crate) fn new(
        presence: &Presence,
        period: Period,
        whole: Period,
        selection: &Selection,
        ran_on: &RanOn,
    ) -> Self {
        let filters = NodeFilters::new(selection);
        let mut coverage = Self::default();
        let mut alive = Spans::default();
        for (name, cluster) in &presence.0 {
            let history = ClusterHistory::new(cluster, period.millis());
            alive.extend(history.alive.within(&period.millis()).iter());
            let firsts = history.alive.iter().take(1).map(|span| span.start);
            coverage.first_alive = firsts.chain(coverage.first_alive).min();
            // A cluster that first appears after the period has no part in it, nor one that was gone long before.
            let life = history.alive.extent();
            if life.start >= whole.millis().end || life.end <= Hours::with_surroundings(whole).millis().start
            {
                continue;
            }
            let mut is_chosen = false;
            for (node_name, node) in &cluster.nodes {
                let may_have_run = ran_on.perhaps.has(name, node_name) && filters.allow(node);
                if ran_on.surely.has(name, node_name) || may_have_run || filters.choose(node) {
                    is_chosen = true;
                    let missing = coverage.add_node(node, &history, period);
                    coverage.add_gaps(name, Some(node_name), &missing);
                }
            }
            if is_chosen {
                let away = history.away().without(&seen_elsewhere(presence, name, cluster));
                // The chosen rows may have run on any of its nodes then.
                for node in cluster.nodes.values().filter(|node| filters.allow(node)) {
                    for away in away.iter() {
                        coverage.add_missing(history.absences_while_away(node, &away));
                    }
                }
                coverage.add_gaps(name, None, &away);
            }
        }
        if alive.is_empty() && coverage.gaps.is_empty() {
            coverage.add_gaps("", None, &period.millis().into());
        }
        coverage.part_alive = alive.millis() as f64 / Spans::from(period.millis()).millis() as f64;
        coverage.gaps.sort_by_key(|gap| std::cmp::Reverse(gap.period.minutes()));
        coverage
    }

    /// Forgets when the history begins, unless the hour before that is in the time that was looked at.
    pub(crate) fn knowing(self, looked_at: &Spans) -> Self {
        let is_known = |first: &i64| {
            Spans::from(first - HOUR_MINUTES * MINUTE_MILLIS..*first).without(looked_at).is_empty()
        };
        Self { first_alive: self.first_alive.filter(is_known), ..self }
    }

    /// The part of the period in which the store has anything at all.
    pub fn part_with_history(&self) -> f64 {
        self.part_alive
    }

    /// Says in days how much of its period the store has anything of, and when its history begins. It is a
    /// sentence without its subject, and there is none where at most a tenth of a day lacks history.
    pub fn describe_history(&self, period: Period, zone: &Zone) -> Option<String> {
        let days = period.minutes() as f64 / DAY_MINUTES as f64;
        let [had, all] = [(self.part_alive * days * 10.0).floor() / 10.0, (days * 10.0).round() / 10.0];
        let begins = self.first_alive.filter(|&first| first > period.millis().start);
        let begins = begins.map(|first| {
            format!(", and its history begins on {}", zone.format(first / 1000, "%Y-%m-%d at %H:%M %Z"))
        });
        ((1.0 - self.part_alive) * days > 0.1)
            .then(|| format!("has {had} of the period's {all} days{}", begins.unwrap_or_default()))
    }

    /// Gives the time in which any of its cards is missing.
    fn add_node(&mut self, node: &Node, history: &ClusterHistory<'_>, period: Period) -> Spans {
        self.seen_hours += hours(node.card_millis_in(&period.millis()));
        self.add_missing(history.absences(node))
    }

    fn add_missing(&mut self, absences: Vec<(Span, f64)>) -> Spans {
        self.missing_hours +=
            absences.iter().map(|(span, cards)| hours(span.end - span.start) * cards).sum::<f64>();
        absences.into_iter().map(|(span, _)| span).collect()
    }

    fn add_gaps(&mut self, cluster: &str, node: Option<&String>, missing: &Spans) {
        for span in missing.iter().filter(|span| span.end - span.start > LONGEST_INTERVAL) {
            self.gaps.push(Gap {
                cluster: cluster.to_owned(),
                node: node.cloned(),
                period: Period::near(&span),
            });
        }
    }

    /// Seen GPU-hours over seen and missing ones. With neither, it is the part of the period in which the
    /// store has anything.
    pub fn ratio(&self) -> f64 {
        let all = self.seen_hours + self.missing_hours;
        if all > 0.0 { self.seen_hours / all } else { self.part_alive }
    }

    /// The GPU-hours that are in no figure.
    pub fn missing_hours(&self) -> f64 {
        self.missing_hours
    }

    /// The gaps, the longest first.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }
}

/// When a cluster's cards were seen under another name, as they are once its `cluster` label has changed.
fn seen_elsewhere(presence: &Presence, name: &str, cluster: &Cluster) -> Spans {
    let mut seen = Spans::default();
    for (_, other) in presence.0.iter().filter(|(other, _)| *other != name) {
        for (node, other) in cluster.nodes.iter().filter_map(|(name, it)| Some((it, other.nodes.get(name)?)))
        {
            seen.extend(node.cards.keys().filter_map(|card| other.cards.get(card)).flat_map(Spans::iter));
        }
    }
    seen
}

/// The filters, as they apply to nodes.
struct NodeFilters {
    all: Selection,
    /// For a node that was never seen, and so may have any model.
    without_cards: Selection,
}

impl NodeFilters {
    fn new(selection: &Selection) -> Self {
        let all = selection.without(&[STATE]);
        Self { without_cards: all.without(&["modelName"]), all }
    }

    /// Whether it passes all filters by its own labels.
    fn choose(&self, node: &Node) -> bool {
        let filters = if node.cards.is_empty() { &self.without_cards } else { &self.all };
        filters.keeps(&node.labels, State::Held)
    }

    /// Whether it passes the filters on the labels that it has.
    fn allow(&self, node: &Node) -> bool {
        self.all.for_labels_of(&node.labels).keeps(&node.labels, State::Held)
    }
}
