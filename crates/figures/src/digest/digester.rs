//! Turns the samples of some time into its digest.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use labelgraft_jobs::names::WORKLOAD_PENDING_DEVICES;

use super::Digest;
use crate::card::{self, Card, Standing};
use crate::definitions::{NODE_KEY, recorded};
use crate::facts::{FAULT_HIT, HUNG, OVER_LIMIT, STRAGGLER, STRANDED};
use crate::levels::Level;
use crate::packed::Packer;
use crate::presence::Presence;
use crate::series::spans;
use crate::slices::{Grid, Slicer};
use crate::spans::{Span, Spans, overlap};
use crate::{Every, Labels, Levels, MINUTE_MILLIS, Prices, Readings, Samples, State, Steps, Zone, runs};

/// The labels that tell one grant from another, whichever proxy served it.
const GRANT_KEY: &[&str] = &["cluster", "namespace", "pod", "container", "resource"];

const POD_KEY: &[&str] = &["cluster", "namespace", "pod"];

/// A node that is listed before its first scrape, or after its last, for no longer than this has no unseen pods.
const RAGGED_EDGE: i64 = 2 * MINUTE_MILLIS;

/// A [`Digest`] in the making. The cards may be given in batches.
pub struct Digester<'a> {
    digest: Digest,
    prices: &'a Prices,
    grid: Grid,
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
        HUNG.metric,
        STRAGGLER.metric,
        WORKLOAD_PENDING_DEVICES,
    ];

    /// Begins with what the series of nodes' capacities and of proxies' upstreams say.
    pub fn new(
        steps: Steps,
        zone: &Zone,
        prices: &'a Prices,
        capacities: &Levels,
        upstreams_up: &Levels,
    ) -> Self {
        let mut presence = Presence::default();
        presence.add_proxies(capacities, upstreams_up, &Digest::time_needed(steps.period).millis());
        let digest = Digest { has_prices: !prices.is_empty(), ..Digest::empty(steps) };
        let grid = Grid { steps, days: Every::Day.within(steps.period, zone) };
        Self { digest, prices, grid, rows: Packer::default(), presence, unplaced: HashMap::new() }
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
        let prices = Vec::from_iter(
            rows.iter().map(|(labels, _)| self.prices.of(labels, steps.period, &mut self.digest.rate_uses)),
        );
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
                    slicers[row].add(&self.grid, &span, &readings, price);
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
        let tariffs = &mut self.digest.tariffs;
        for (tariff, slices) in slicer.pack(self.digest.steps) {
            if !tariffs.contains(&tariff) {
                tariffs.push(tariff);
            }
            let place = tariffs.iter().take_while(|&&other| other != tariff).count();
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
                new.iter().for_each(|span| slicer.add(&self.grid, span, &granted, None));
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
