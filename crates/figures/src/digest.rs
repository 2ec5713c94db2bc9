//! What some time came to, whatever is later asked of it. `report` sums digests, and `views` remembers them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::card::{self, Card, Standing};
use crate::definitions::{NODE_KEY, OWNER, recorded};
use crate::facts::{FAULT_HIT, OVER_LIMIT, STRANDED};
use crate::levels::{self, Level};
use crate::packed::{Numbers, Packed, Packer};
use crate::presence::Presence;
use crate::series::{INTERVALS_COMPARED, LONGEST_INTERVAL_MINUTES, spans};
use crate::slices::Slicer;
use crate::spans::{Span, Spans, overlap};
use crate::{
    Labels, Levels, MINUTE_MILLIS, Period, Prices, Readings, Samples, State, Steps, Viewer, runs, viewer,
};

/// The labels that tell one grant from another, whichever proxy served it.
const GRANT_KEY: &[&str] = &["cluster", "namespace", "pod", "container", "resource"];

const POD_KEY: &[&str] = &["cluster", "namespace", "pod"];

/// The labels that tell a row's state, its place and its caveats.
const ALWAYS_READ: &[&str] = &["sharing", "pod", "exported_pod", "cluster", "node", "modelName", "resource"];

/// A node that is listed before its first scrape, or after its last, for no longer than this has no unseen pods.
const RAGGED_EDGE: i64 = 2 * MINUTE_MILLIS;

/// Each ledger row's means in each step of some time, when each card was seen, and the series beside them.
#[derive(Debug)]
pub struct Digest {
    /// The time that it is of.
    pub steps: Steps,
    /// A record has whether its row is unseen, the place of its price, and then its slices.
    rows: Arc<Packed>,
    prices: Vec<Option<f64>>,
    pub(crate) has_prices: bool,
    pub(crate) presence: Presence,
    /// The cards' time, and the part of it that no row stood for.
    pub(crate) card_millis: f64,
    pub(crate) lost_millis: f64,
    runs: Arc<Packed>,
    levels: BTreeMap<&'static str, Arc<Packed>>,
    /// Each way to read its rows and series gives only what they may see.
    viewer: Viewer,
}

/// One row at one price.
pub(crate) struct Record<'a> {
    pub labels: Labels,
    pub state: State,
    pub price: Option<f64>,
    /// Otherwise it has lost its holder's labels, and its price.
    pub is_own: bool,
    pub slices: Numbers<'a>,
}

impl Digest {
    /// The time whose samples bear on a period. With these, it does not matter where time is cut.
    ///
    /// The scrape that stands at the period's start is up to one interval old. Its usual interval, and whether
    /// its card is frozen, are told from the samples before it.
    pub fn time_needed(period: Period) -> Period {
        let before = LONGEST_INTERVAL_MINUTES * (1 + INTERVALS_COMPARED as i64);
        Period { start: period.start - before, end: period.end + LONGEST_INTERVAL_MINUTES }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let packed = [&self.rows, &self.runs].into_iter().chain(self.levels.values());
        packed.map(|packed| packed.bytes()).sum::<usize>() + self.presence.bytes()
    }

    /// The sum of the times in which each card was seen in a period.
    pub fn card_millis_in(&self, period: Period) -> i64 {
        let nodes = self.presence.0.values().flat_map(|cluster| cluster.nodes.values());
        nodes.map(|node| node.card_millis_in(&period.millis())).sum()
    }

    /// A digest that says only when cards were seen and nodes were listed, for time whose rows are in another.
    pub fn without_rows(&self) -> Self {
        Self { presence: self.presence.clone(), ..Self::empty(self.steps) }
    }

    /// The same digest as one viewer may see it. The rows are not copied.
    pub(crate) fn shown_to(&self, viewer: &Viewer) -> Self {
        Self {
            rows: Arc::clone(&self.rows),
            prices: self.prices.clone(),
            presence: if viewer.sees_all() { self.presence.clone() } else { self.presence.public() },
            runs: Arc::clone(&self.runs),
            levels: self.levels.clone(),
            viewer: viewer.clone(),
            ..*self
        }
    }

    fn empty(steps: Steps) -> Self {
        Self {
            steps,
            rows: Arc::default(),
            prices: Vec::new(),
            has_prices: false,
            presence: Presence::default(),
            card_millis: 0.0,
            lost_millis: 0.0,
            runs: Arc::default(),
            levels: BTreeMap::new(),
            viewer: Viewer::anyone(),
        }
    }

    /// The rows, with the labels that their states and a selection need.
    pub(crate) fn records<'a>(&'a self, labels: &[&str]) -> impl Iterator<Item = Record<'a>> {
        let needed = ALWAYS_READ.iter().chain(labels).chain(if self.viewer.sees_all() { &[] } else { OWNER });
        let is_wanted = move |name: &str| needed.clone().any(|label| label.eq_ignore_ascii_case(name));
        self.rows.records(is_wanted).filter_map(|(labels, mut slices)| {
            let state = if slices.next()? == 1 { State::Unseen } else { State::of_row(&labels) };
            let price = self.prices[slices.next()? as usize];
            if self.viewer.owns(&labels) {
                return Some(Record { labels, state, price, is_own: true, slices });
            }
            let labels = viewer::anonymous(&labels, state);
            (state != State::Unseen).then_some(Record { labels, state, price: None, is_own: false, slices })
        })
    }

    /// The records that [`runs::pack`] made, with some labels. Those must include the owner's.
    pub(crate) fn runs<'a>(&'a self, labels: &'a [&str]) -> impl Iterator<Item = (Labels, Numbers<'a>)> {
        let is_wanted = |name: &str| labels.iter().any(|label| label.eq_ignore_ascii_case(name));
        self.runs.records(is_wanted).filter(|(labels, _)| self.viewer.owns(labels))
    }

    /// Whether a metric was read for it.
    pub(crate) fn has_levels(&self, metric: &str) -> bool {
        self.levels.contains_key(metric)
    }

    /// Each series of a metric that was kept, with its levels.
    pub(crate) fn levels(&self, metric: &str) -> impl Iterator<Item = (Labels, Vec<Level>)> {
        let records = self.levels.get(metric).into_iter().flat_map(|packed| packed.records(|_| true));
        records.filter_map(|(labels, numbers)| {
            Some((self.viewer.series(labels)?, levels::unpack(numbers, self.steps.period).collect()))
        })
    }
}

/// A [`Digest`] in the making. The cards may be given in batches.
pub struct Digester<'a> {
    digest: Digest,
    prices: &'a Prices,
    rows: Packer,
    /// As the digest's, but for all of [`Digest::time_needed`].
    presence: Presence,
    /// When each pod had a grant that a proxy found no row for.
    unplaced: HashMap<Labels, Spans>,
}

impl<'a> Digester<'a> {
    /// The metrics that [`Self::add_levels`] keeps for the pages.
    pub const KEPT: &'static [&'static str] = &[
        STRANDED.metric,
        recorded::VACANT,
        recorded::HELD_AND_MEASURED,
        recorded::NODE_FAULTY,
        FAULT_HIT.metric,
        OVER_LIMIT.metric,
    ];

    /// Begins with what the series of nodes' capacities and of proxies' upstreams say.
    pub fn new(steps: Steps, prices: &'a Prices, capacities: &Levels, upstreams_up: &Levels) -> Self {
        let mut presence = Presence::default();
        presence.add_proxies(capacities, upstreams_up, &Digest::time_needed(steps.period).millis());
        let digest = Digest { has_prices: !prices.is_empty(), ..Digest::empty(steps) };
        Self { digest, prices, rows: Packer::default(), presence, unplaced: HashMap::new() }
    }

    /// Adds some cards, with all of their samples.
    pub fn add_cards(&mut self, samples: &Samples) {
        for (name, card) in &samples.cards {
            self.add_card(&name.uuid, card);
        }
    }

    /// Each scrape counts for the time that it stood.
    fn add_card(&mut self, uuid: &str, card: &Card) {
        let steps = self.digest.steps;
        let rows = card.rows();
        let prices = Vec::from_iter(rows.iter().map(|(labels, _)| self.prices.of(labels)));
        let mut slicers = Vec::from_iter(rows.iter().map(|_| Slicer::default()));
        // A card can move to another node, so the time in which it is seen is noted by row.
        let mut seen = vec![Spans::default(); rows.len()];

        let sightings = card.sightings();
        let times = Vec::from_iter(card::instants(&sightings).map(|instant| instant[0].millis));
        let mut standing = Standing::default();
        for (instant, span) in card::instants(&sightings).zip(spans(&times)) {
            standing.advance(instant);
            seen[instant[0].row].add(span.clone());
            let span = overlap(&span, &steps.period.millis());
            if span.is_empty() {
                continue;
            }
            let mut unfilled = 1.0;
            for (row, readings) in standing.rows() {
                for (span, price) in prices[row].over(span.clone()) {
                    slicers[row].add(steps, &span, &readings, price);
                }
                unfilled -= readings.share;
            }
            self.digest.card_millis += (span.end - span.start) as f64;
            self.digest.lost_millis += (span.end - span.start) as f64 * unfilled;
        }
        for (((labels, state), slicer), seen) in rows.into_iter().zip(slicers).zip(seen) {
            self.add_row(labels, state, slicer);
            if !seen.is_empty() {
                self.presence.add_card(labels, uuid, &seen);
            }
        }
    }

    fn add_row(&mut self, labels: &Labels, state: State, slicer: Slicer) {
        let prices = &mut self.digest.prices;
        for (price, slices) in slicer.pack(self.digest.steps) {
            if !prices.contains(&price) {
                prices.push(price);
            }
            let place = prices.iter().take_while(|&&other| other != price).count();
            self.rows
                .push(labels, &[&[i64::from(state == State::Unseen), place as i64], &slices[..]].concat());
        }
    }

    /// Adds the grants that a proxy found no row for.
    pub fn add_unplaced(&mut self, unplaced: &Levels) {
        let always = Spans::from(self.digest.steps.period.millis());
        for (labels, levels) in &unplaced.0 {
            self.unplaced
                .entry(labels.only(POD_KEY))
                .or_default()
                .extend(levels.iter().map(|it| it.span.clone()));
        }
        self.add_grants(unplaced, |_| Some(always.clone()));
    }

    /// The names of the nodes that were listed while none of their cards was seen. It needs all the cards.
    pub fn dark_nodes(&self) -> Vec<String> {
        Vec::from_iter(self.dark_times().into_keys().map(|node| node.get("node").to_owned()))
    }

    /// Adds the devices that ran on a node while it was dark, unless their pod is unplaced already.
    pub fn add_running(&mut self, running: &Levels) {
        let dark = self.dark_times();
        let unplaced = self.unplaced.clone();
        self.add_grants(running, |pod| {
            let counted = unplaced.get(&pod.only(POD_KEY)).cloned().unwrap_or_default();
            Some(dark.get(&pod.only(NODE_KEY))?.without(&counted))
        });
    }

    fn dark_times(&self) -> BTreeMap<Labels, Spans> {
        let mut dark = BTreeMap::new();
        for (cluster_name, cluster) in &self.presence.0 {
            for (name, node) in &cluster.nodes {
                let unseen = node.listed.without(&node.seen());
                let long = unseen.iter().filter(|span| span.end - span.start > RAGGED_EDGE);
                let time = Spans::from_iter(long).within(&self.digest.steps.period.millis());
                if !time.is_empty() {
                    dark.insert(Labels::from_iter([("cluster", cluster_name), ("node", name)]), time);
                }
            }
        }
        dark
    }

    /// Adds unseen rows, for the time in which each `counts`. Two proxies that serve one grant count once.
    fn add_grants(&mut self, grants: &Levels, counts: impl Fn(&Labels) -> Option<Spans>) {
        let mut counted = HashMap::<Labels, Spans>::new();
        for (labels, levels) in &grants.0 {
            let Some(time) = counts(labels) else { continue };
            let counted = counted.entry(labels.only(GRANT_KEY)).or_default();
            let mut slicer = Slicer::default();
            for Level { span, value } in levels {
                let granted = Readings { share: *value, ..Readings::default() };
                let new: Vec<Span> = time.within(span).without(counted).iter().collect();
                new.iter().for_each(|span| slicer.add(self.digest.steps, span, &granted, None));
                counted.extend(new);
            }
            self.add_row(labels, State::Unseen, slicer);
        }
    }

    /// Adds the runs of jobs, from their states and their times of creation, start, end and requeueing.
    pub fn add_runs(&mut self, states: &Levels, times: [&Levels; 4]) {
        self.digest.runs = Arc::new(runs::pack(states, times, self.digest.steps.period));
    }

    /// Adds one of the metrics [`Self::KEPT`].
    pub fn add_levels(&mut self, metric: &'static str, levels: &Levels) {
        self.digest.levels.insert(metric, Arc::new(levels.pack(self.digest.steps.period)));
    }

    /// The digest, once all has been added.
    pub fn finish(mut self) -> Digest {
        self.digest.presence.add(&self.presence, &self.digest.steps.period.millis());
        Digest { rows: Arc::new(self.rows.finish()), ..self.digest }
    }
}
