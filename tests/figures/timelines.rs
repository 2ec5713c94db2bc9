//! A property: for any true timeline of holders, the bill from what a store would keep of it is right within
//! the scrapes' resolution, and names what is missing.
//!
//! Each seed has a cluster of its own, on days of its own. `LABELGRAFT_SEEDS=100..200` tries others.

use std::ops::Range;

use fastrand::Rng;

use crate::recording::{Bill, HOUR, Recording, Times};

type Time = Range<i64>;

/// The bill is of these seconds of a seed's own time, and the history goes an hour further each way.
const BILLED: Time = 0..4 * HOUR;
const RECORDED: Time = -HOUR..5 * HOUR;

/// The days on either side of a bill bear on it, so the seeds are further apart than that.
const SECONDS_PER_SEED: i64 = 72 * HOUR;

const CENTRAL_INTERVAL: i64 = 30;

struct Cluster {
    origin: i64,
    has_central: bool,
    /// When the store gets nothing of it. It is in the second half, and the nodes' outages are in the first.
    away: Time,
    nodes: Vec<Node>,
}

struct Node {
    name: String,
    life: Time,
    /// When its proxy is down.
    outage: Time,
    interval: i64,
    /// Whether single scrapes fail. No two in a row do.
    is_flaky: bool,
    has_markers: bool,
    replicas: usize,
    /// Whether each row's samples have times of their own.
    is_skewed: bool,
    cards: Vec<Vec<Holding>>,
}

/// A pod's part of a card. With no pod, it is free.
struct Holding {
    pod: String,
    share: f64,
    time: Time,
}

fn overlap(a: &Time, b: &Time) -> Time {
    a.start.max(b.start)..a.end.min(b.end)
}

fn seconds(time: &Time) -> i64 {
    (time.end - time.start).max(0)
}

fn sometimes(random: &mut Rng, starts: Time) -> Time {
    let start = random.i64(starts);
    if random.bool() { start..start + random.i64(900..2400) } else { 0..0 }
}

impl Cluster {
    fn new(random: &mut Rng, origin: i64) -> Self {
        Self {
            origin,
            has_central: random.bool(),
            away: if random.bool() { sometimes(random, 5 * HOUR / 2..3 * HOUR) } else { 0..0 },
            nodes: (0..4).map(|index| Node::new(random, index)).collect(),
        }
    }

    /// When a series that exists for some time is sampled, by a scraper that scrapes at `scrapes`.
    fn times(&self, scrapes: &[(i64, bool)], exists: &Time, has_markers: bool) -> Times {
        let mut times = Times::default();
        let mut was_there = false;
        for &(time, succeeds) in scrapes.iter().filter(|(time, _)| !self.away.contains(time)) {
            let is_there = succeeds && exists.contains(&time);
            if is_there {
                times.scrapes.push(self.origin + time);
            } else if was_there && has_markers {
                times.markers.push(self.origin + time);
            }
            was_there = is_there;
        }
        times
    }

    fn record(&self, random: &mut Rng, recording: &mut Recording) {
        for node in &self.nodes {
            for replica in 0..node.replicas {
                let scrapes = node.scrapes(random);
                for (card, holdings) in node.cards.iter().enumerate() {
                    for Holding { pod, share, time } in holdings {
                        let skew = if node.is_skewed { random.i64(0..node.interval) } else { 0 };
                        let mut times = self.times(&scrapes, time, node.has_markers);
                        times.scrapes.iter_mut().chain(&mut times.markers).for_each(|time| *time += skew);
                        let instance = format!("{}-{replica}", node.name);
                        let labels = [("node", &*node.name), ("pod", pod), ("instance", &instance)];
                        // A marker of one free time could fall on a sample of the next.
                        if pod.is_empty() {
                            times.markers.clear();
                        }
                        recording.part(&format!("{}-{card}", node.name), pod, *share, &times, &labels);
                    }
                }
            }
        }
        if self.has_central {
            let scrapes =
                Vec::from_iter(RECORDED.step_by(CENTRAL_INTERVAL as usize).map(|time| (time, true)));
            recording.central(&self.times(&scrapes, &RECORDED, true), &[]);
            for node in &self.nodes {
                recording.listed(
                    &node.name,
                    node.cards.len() as f64,
                    &self.times(&scrapes, &node.life, true),
                    &[],
                );
                for Holding { pod, time, .. } in node.pods() {
                    recording.running(&node.name, pod, &self.times(&scrapes, time, true), &[("pod", pod)]);
                }
            }
        }
    }

    fn check(&self, url: &str, seed: u64) {
        let bill =
            Bill::over(url, self.origin + BILLED.start..self.origin + BILLED.end, &["--min-coverage=0"]);
        assert_eq!(bill.code, Some(0), "seed {seed}: {bill:?}");
        let billed = |pod: &str, state: &str| {
            let row = bill.rows.iter().find(|row| row["team"] == pod && row["state"] == state);
            row.map_or(0.0, |row| row["gpu_hours"].as_f64().unwrap() * HOUR as f64)
        };
        let (mut seen, mut missing, mut slack) = (0, 0, 0);
        for node in &self.nodes {
            for Holding { pod, share, time } in node.pods() {
                let time = overlap(time, &BILLED);
                let hidden = [&node.outage, &self.away].map(|hidden| seconds(&overlap(&time, hidden)));
                // It can be wrong by one resolution at each end of each stretch in which it can be seen.
                let near = time.start - node.resolution()..time.end + node.resolution();
                let cuts =
                    [&node.outage, &self.away].map(|hidden| i64::from(seconds(&overlap(&near, hidden)) > 0));
                let allowed = 2 * (1 + cuts[0] + cuts[1]) * node.resolution();
                let error = billed(pod, "held") / share - (seconds(&time) - hidden[0] - hidden[1]) as f64;
                assert!(error.abs() <= allowed as f64, "seed {seed}: {pod} is off by {error} s: {bill:?}");

                let unseen = if self.has_central { hidden[0] } else { 0 };
                let error = billed(pod, "unseen") - unseen as f64;
                let allowed = 2 * (node.resolution() + CENTRAL_INTERVAL);
                assert!(error.abs() <= allowed as f64, "seed {seed}: {pod} is unseen by {error} s: {bill:?}");
            }
            let is_named = bill.notes.contains(&format!("`{}`", node.name));
            assert_eq!(is_named, !node.outage.is_empty(), "seed {seed}: {} in {}", node.name, bill.notes);

            let cards = node.cards.len() as i64;
            let hidden = seconds(&node.outage) + seconds(&overlap(&node.life, &self.away));
            missing += cards * hidden;
            seen += cards * (seconds(&overlap(&node.life, &BILLED)) - hidden);
            slack += cards * 4 * node.resolution();
        }
        assert_eq!(
            bill.notes.contains("nothing of the cluster"),
            !self.away.is_empty(),
            "seed {seed}: {bill:?}"
        );
        let error = bill.coverage() * (seen + missing) as f64 - seen as f64;
        assert!(error.abs() <= slack as f64, "seed {seed}: the coverage is off by {error} s: {bill:?}");
        let fleet = bill
            .rows
            .iter()
            .filter(|row| row["state"] != "unseen")
            .map(|row| row["gpu_hours"].as_f64().unwrap());
        let error = fleet.sum::<f64>() * HOUR as f64 - seen as f64;
        assert!(error.abs() <= slack as f64, "seed {seed}: the fleet is off by {error} s: {bill:?}");
    }
}

impl Node {
    /// The first node is always there, so that no other's outage is the cluster's. The last is a spot node.
    fn new(random: &mut Rng, index: usize) -> Self {
        let name = format!("n{index}");
        let born = random.i64(0..HOUR);
        let life = if index == 3 { born..born + random.i64(600..HOUR) } else { RECORDED };
        Self {
            outage: if matches!(index, 1 | 2) { sometimes(random, 0..HOUR) } else { 0..0 },
            interval: random.choice([15, 30, 60, 100]).unwrap(),
            is_flaky: random.bool(),
            has_markers: random.bool(),
            replicas: random.usize(1..=2),
            is_skewed: random.u8(..4) == 0,
            cards: (0..random.usize(1..=2))
                .map(|card| holdings(random, &format!("{name}-{card}"), &life))
                .collect(),
            name,
            life,
        }
    }

    /// The longest time from a change to the sample that shows it.
    fn resolution(&self) -> i64 {
        self.interval * (1 + i64::from(self.is_flaky) + i64::from(self.is_skewed))
    }

    /// The times of one replica's scrapes, and whether each succeeds.
    fn scrapes(&self, random: &mut Rng) -> Vec<(i64, bool)> {
        let first = RECORDED.start + random.i64(0..self.interval);
        let mut has_failed = false;
        let scrape = |time| {
            has_failed = self.is_flaky && !has_failed && random.u8(..5) == 0;
            (time, !has_failed && !self.outage.contains(&time))
        };
        (first..RECORDED.end).step_by(self.interval as usize).map(scrape).collect()
    }

    fn pods(&self) -> impl Iterator<Item = &Holding> {
        self.cards.iter().flatten().filter(|holding| !holding.pod.is_empty())
    }
}

/// The card is whole or in parts for a while, and each part passes from holder to holder.
fn holdings(random: &mut Rng, card: &str, life: &Time) -> Vec<Holding> {
    let cut = |random: &mut Rng, time: &Time, longest: i64| {
        let mut start = time.start;
        let piece = || {
            let piece = start..time.end.min(start + random.i64(20..longest));
            start = piece.end;
            (!piece.is_empty()).then_some(piece)
        };
        Vec::from_iter(std::iter::from_fn(piece))
    };
    let mut holdings = Vec::new();
    for layout in cut(random, life, 3 * HOUR) {
        let shares: &[f64] =
            random.choice([&[1.0][..], &[0.5, 0.5], &[4.0 / 7.0, 2.0 / 7.0, 1.0 / 7.0]]).unwrap();
        for (place, &share) in shares.iter().enumerate() {
            for time in cut(random, &layout, HOUR) {
                // A card has one free row at most.
                let is_free = place == 0 && random.u8(..3) == 0;
                let pod = if is_free { String::new() } else { format!("{card}-{}", holdings.len()) };
                holdings.push(Holding { pod, share, time });
            }
        }
    }
    holdings
}

#[test]
fn each_bill_is_right_within_its_resolution_and_names_what_is_missing() {
    let seeds = std::env::var("LABELGRAFT_SEEDS").unwrap_or_else(|_| "0..12".to_owned());
    let (first, end) = seeds.split_once("..").expect("the seeds are FIRST..END");
    let mut recording = Recording::default();
    let mut clusters = Vec::new();
    for (index, seed) in (first.parse().unwrap()..end.parse().unwrap()).enumerate() {
        let mut random = Rng::with_seed(seed);
        let cluster = Cluster::new(&mut random, index as i64 * SECONDS_PER_SEED);
        cluster.record(&mut random, &mut recording);
        clusters.push((seed, cluster));
    }
    recording.in_both_stores(|url| clusters.iter().for_each(|(seed, cluster)| cluster.check(url, *seed)));
}
