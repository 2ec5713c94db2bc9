//! The history of a large fleet, with changing jobs, idle cards and rollouts.

use std::ops::Range;

use labelgraft_tests::{Prometheus, Sample};

use crate::store::{DAY, HOUR, MINUTE};

/// How each node's eight cards are divided among jobs. A part holds one job after another.
const LAYOUTS: [&[usize]; 4] = [&[8], &[4, 4], &[2, 2, 2, 2], &[4, 1, 1, 1, 1]];

/// A part gets a new job this often, so that 500 nodes run 100,000 jobs in 30 days.
const JOB_EVERY: i64 = 648 * MINUTE;

/// A finished job is kept for this long.
const JOB_KEPT: i64 = HOUR;

/// Each node's proxy is replaced this often, and the old one lives on for a while.
const ROLLOUT_EVERY: i64 = 3 * DAY;
const ROLLOUT_OVERLAP: i64 = 3 * MINUTE;

/// All series advance in turns of this length, which the store's blocks of twelve hours allow.
const TURN: i64 = 5 * HOUR;
pub(crate) const BLOCKS: &str = "--storage.tsdb.min-block-duration=12h";

type Labels<'a> = &'a [(&'a str, &'a str)];

/// The series of one node in one turn.
struct Batch {
    time: Range<i64>,
    interval: i64,
    /// The second of each interval at which the node is scraped.
    offset: i64,
    series: Vec<(Sample, Vec<(i64, f64)>)>,
}

/// Writes the samples of some time, with a scrape every `interval` seconds.
pub(crate) fn write(store: &Prometheus, nodes: usize, time: Range<i64>, interval: i64) {
    for start in time.clone().step_by(TURN as usize) {
        let turn = start..time.end.min(start + TURN);
        let batch = |node: usize| Batch {
            time: turn.clone(),
            interval,
            offset: node as i64 % interval,
            series: Vec::new(),
        };
        for node in 0..nodes {
            let mut batch = batch(node);
            batch.add_node(node);
            if node == 0 {
                batch.add("model:labelgraft_price:per_gpu_hour", &[&[("modelName", MODEL)]], &turn, |_| 4.0);
            }
            store.write(batch.series.iter_mut().map(|(sample, points)| (&*sample, std::mem::take(points))));
        }
    }
}

const MODEL: &str = "NVIDIA H100 80GB HBM3";

/// A number from 0 to 1 that depends only on the seed.
fn noise(seed: i64) -> f64 {
    fastrand::Rng::with_seed(seed as u64).f64()
}

impl Batch {
    fn add(&mut self, name: &str, labels: &[Labels<'_>], time: &Range<i64>, value: impl Fn(i64) -> f64) {
        let start = time.start.max(self.time.start);
        let first = start + (self.offset - start).rem_euclid(self.interval);
        let times = (first..time.end.min(self.time.end)).step_by(self.interval as usize);
        let points = Vec::from_iter(times.map(|time| (time * 1000, value(time))));
        if !points.is_empty() {
            let labels =
                labels.concat().into_iter().map(|(name, value)| (name.into(), value.into())).collect();
            self.series.push((Sample { name: name.into(), labels, value: 0.0, timestamp: None }, points));
        }
    }

    fn add_node(&mut self, index: usize) {
        let name = format!("gpu-node-{index:03}");
        let node = [("cluster", "bench"), ("node", &*name), ("node_pool", "training")];
        let always = self.time.clone();
        let devices = [("instance", "central"), ("resource", "nvidia_com_gpu")];
        self.add("labelgraft_node_capacity_devices", &[&node, &devices], &always, |_| 8.0);
        self.add("node:labelgraft_faulty:bool", &[&node], &always, |_| 0.0);
        let changing =
            |most: f64| move |time: i64| (most * noise(time / (4 * HOUR) * 1000 + index as i64)).round();
        self.add("node:labelgraft_allocated_gpus:measured", &[&node], &always, |time| {
            4.0 + changing(4.0)(time)
        });
        self.add("node:labelgraft_allocated_gpus:vacant", &[&node], &always, changing(2.0));

        let mut first_card = 0;
        for &cards in LAYOUTS[index % LAYOUTS.len()] {
            self.add_part(&node, index * 8 + first_card..index * 8 + first_card + cards);
            first_card += cards;
        }
        for (instance, time) in self.proxies(&name) {
            self.add("labelgraft_upstream_up", &[&node[..1], &[("instance", &instance)]], &time, |_| 1.0);
            for card in index * 8..index * 8 + 8 {
                let labels = [&node[..], &[("UUID", &uuid(card)), ("instance", &instance)]];
                self.add("labelgraft_card_energy_joules_total", &labels, &time, |time| {
                    (time * 300) as f64 + noise(time)
                });
                self.add("labelgraft_card_temperature_celsius", &labels, &time, |time| {
                    (60.0 + 8.0 * noise(time)).round()
                });
            }
        }
    }

    /// The proxies that serve a node in this turn, with their lives.
    fn proxies(&self, node: &str) -> Vec<(String, Range<i64>)> {
        let proxy = |number: i64| {
            let start = number * ROLLOUT_EVERY;
            (format!("{node}-proxy-{number}:9401"), start..start + ROLLOUT_EVERY + ROLLOUT_OVERLAP)
        };
        ((self.time.start - ROLLOUT_OVERLAP) / ROLLOUT_EVERY..=self.time.end / ROLLOUT_EVERY)
            .map(proxy)
            .collect()
    }

    /// The jobs of some cards. Each runs for three quarters of its time or more, and one in eight is idle.
    fn add_part(&mut self, node: Labels<'_>, cards: Range<usize>) {
        let shift = (noise(cards.start as i64) * JOB_EVERY as f64) as i64;
        for number in (self.time.start - JOB_KEPT - shift) / JOB_EVERY..=(self.time.end - shift) / JOB_EVERY {
            let seed = number * 10_000 + cards.start as i64;
            let start = shift + number * JOB_EVERY;
            let end = start + (JOB_EVERY as f64 * (0.75 + 0.25 * noise(seed))) as i64;
            let person = (noise(seed + 1) * 400.0) as u32;
            let [workload, team, user] =
                [format!("train-{seed}"), format!("team-{}", person % 40), format!("user-{person}")];
            let pod = format!("{workload}-0-x7k2p");
            let owner = [("namespace", &*team), ("team", &team), ("user", &user), ("queue", "default")];
            let job = [&owner[..], &[("workload", &workload), ("workload_kind", "Job")]].concat();
            let holder = [&job[..], &[("pod", &pod), ("container", "main")]].concat();
            let activity = if noise(seed + 2) < 0.125 { 0.01 } else { 0.9 };
            for card in cards.clone() {
                self.add_row(node, card, &holder, &(start..end), activity);
                self.add_row(node, card, &[], &(end..start + JOB_EVERY), 0.0);
            }

            let running = [("instance", "central"), ("resource", "nvidia_com_gpu"), ("pod", &pod)];
            self.add("labelgraft_pod_running_devices", &[node, &job, &running], &(start..end), |_| {
                cards.len() as f64
            });
            let object = [node[0], ("instance", "central"), ("job_kind", "Job"), ("job_name", &workload)];
            let (life, kept) = (start..end + JOB_KEPT, end..end + JOB_KEPT);
            self.add(
                "labelgraft_job_state",
                &[&job, &object, &[("state", "running")]],
                &(start..end),
                |_| 1.0,
            );
            self.add("labelgraft_job_state", &[&job, &object, &[("state", "succeeded")]], &kept, |_| 1.0);
            for (event, time, value) in
                [("created", &life, start - 60), ("start", &life, start), ("end", &kept, end)]
            {
                self.add(
                    &format!("labelgraft_job_{event}_timestamp_seconds"),
                    &[&job, &object],
                    time,
                    |_| value as f64,
                );
            }
        }
    }

    fn add_row(
        &mut self,
        node: Labels<'_>,
        card: usize,
        holder: Labels<'_>,
        time: &Range<i64>,
        activity: f64,
    ) {
        let [uuid, gpu] = [uuid(card), (card % 8).to_string()];
        let of_card = [
            ("UUID", &*uuid),
            ("gpu", &gpu),
            ("modelName", MODEL),
            ("sharing", "none"),
            ("job", "labelgraft"),
        ];
        // The exporter gives whole percents, and watts with three decimals.
        let noise = |time: i64| noise(time * 10_000 + card as i64);
        let busy = |time| (activity * (90.0 + 10.0 * noise(time))).round() / 100.0;
        let gauges: [(&str, &dyn Fn(i64) -> f64); 7] = [
            ("share", &|_| 1.0),
            ("busy", &busy),
            ("sm_busy", &|time| busy(time) * 0.75),
            ("tensor_busy", &|time| busy(time) * 0.5),
            ("video_busy", &|_| 0.0),
            ("memory_used_bytes", &|_| (activity * 70_000.0).round() * 1_048_576.0),
            ("power_watts", &|time| {
                (70_000.0 + 600_000.0 * busy(time) + 9000.0 * noise(time)).round() / 1000.0
            }),
        ];
        for (instance, life) in self.proxies(node[1].1) {
            let time = time.start.max(life.start)..time.end.min(life.end);
            for (gauge, value) in gauges {
                self.add(
                    &format!("labelgraft_gpu_{gauge}"),
                    &[node, &of_card, holder, &[("instance", &instance)]],
                    &time,
                    value,
                );
            }
        }
    }
}

fn uuid(card: usize) -> String {
    let digits = format!("{:032x}", fastrand::Rng::with_seed(card as u64).u128(..));
    format!(
        "GPU-{}-{}-{}-{}-{}",
        &digits[..8],
        &digits[8..12],
        &digits[12..16],
        &digits[16..20],
        &digits[20..]
    )
}
