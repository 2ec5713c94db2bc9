//! Makes up who held each GPU before the pods of the first scrape did.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use jiff::Timestamp;
use labelgraft_figures::Labels;
use labelgraft_figures::definitions::{CARD, WORKLOAD};
use labelgraft_figures::facts::{CAPACITY, JOB_CREATED, JOB_ENDED, JOB_STARTED, JOB_STATE, STRANDED};
use labelgraft_ledger::names::{BUSY, CARD_TEMPERATURE_CELSIUS, POWER_WATTS, SHARE};
use serde_json::Value;

use super::scrape::Scrape;
use super::{HOUR, Stretch, with};

pub(super) const PENDING_DEVICES: &str = "labelgraft_workload_pending_devices";

/// The job that the fault of the first scrape ended.
pub(super) const HIT_JOB: &str = "backfill";
pub(super) const FATAL_XID: f64 = 48.0;

const LASTING: [&str; 3] = [CAPACITY.metric, CARD_TEMPERATURE_CELSIUS, "labelgraft_upstream_up"];

const STEMS: [&str; 6] = ["finetune", "ablation", "sweep", "distill", "eval", "train"];

/// Rows that change hands together: those of one pod, or one free row.
struct Seat<'a> {
    rows: Vec<&'a Labels>,
    /// Since then it has been as in the first scrape.
    since: i64,
}

struct Maker<'a> {
    scrape: &'a Scrape,
    past: Range<i64>,
    /// The labels of those who run jobs.
    owners: Vec<Labels>,
    random: Rng,
    stretches: Vec<Stretch>,
}

pub(super) fn stretches(scrape: &Scrape, objects: &Value, past: Range<i64>) -> Vec<Stretch> {
    let of_owner = ["namespace", "namespace_label_cost_center", "team", "user"];
    let owners = scrape.all(JOB_STATE.metric).map(|(job, _)| job.only(&of_owner)).collect();
    let mut maker = Maker { scrape, past, owners, random: Rng::with_seed(1), stretches: Vec::new() };
    maker.add_lasting_series();
    for mut seat in seats(scrape, objects, maker.past.end) {
        maker.add_hit_job(&mut seat);
        maker.add_seat(&seat);
    }
    maker.stretches
}

fn seats<'a>(scrape: &'a Scrape, objects: &Value, now: i64) -> Vec<Seat<'a>> {
    let created = |row: &Labels| {
        let mut all =
            objects["items"].as_array()?.iter().filter(|it| it["kind"] == "Pod").map(|it| &it["metadata"]);
        let pod =
            all.find(|pod| pod["name"] == row.get("pod") && pod["namespace"] == row.get("namespace"))?;
        Some(pod["creationTimestamp"].as_str()?.parse::<Timestamp>().ok()?.as_second())
    };
    let mut seats = BTreeMap::new();
    for (row, _) in scrape.all(SHARE) {
        let name = if row.get("pod").is_empty() { row.clone() } else { row.only(&["namespace", "pod"]) };
        let new = || Seat { rows: Vec::new(), since: created(row).unwrap_or(now - 2 * HOUR) };
        seats.entry(name).or_insert_with(new).rows.push(row);
    }
    seats.into_values().collect()
}

impl Maker<'_> {
    /// The series of nodes, cards and proxies were always there, and a job's are there since it was made.
    fn add_lasting_series(&mut self) {
        for (metric, labels, value) in &self.scrape.0 {
            let created = || self.scrape.of_workload(JOB_CREATED.metric, labels.get("workload"));
            let since = match &**metric {
                name if LASTING.contains(&name) => Some(self.past.start),
                name if name == STRANDED.metric => Some(self.past.end - HOUR),
                name if name.starts_with("labelgraft_job_") || name == PENDING_DEVICES => {
                    created().map(|(_, time)| time as i64)
                }
                _ => None,
            };
            self.stretches
                .extend(since.map(|since| Stretch::of(metric, labels.clone(), since..self.past.end, *value)));
        }
    }

    /// Adds the seat as it is now, and the jobs before that. A part of a card is never free between two.
    fn add_seat(&mut self, seat: &Seat<'_>) {
        let is_whole = seat.rows[0].get("sharing") == "none";
        let was_used = is_whole || !seat.rows[0].get("pod").is_empty();
        let since = if was_used { seat.since } else { self.past.start };
        let is_told = |row: &Labels| self.stretches.iter().any(|it| it.labels == *row);
        for &row in Vec::from_iter(seat.rows.iter().filter(|&&row| !is_told(row))) {
            let values = self.scrape.values(row);
            self.stretches.push(Stretch { labels: row.clone(), time: since..self.past.end, values });
        }
        let mut end = since;
        while end > self.past.start {
            let start = (end - self.random.i64(3 * HOUR..30 * HOUR)).max(self.past.start);
            let held_until = if is_whole { end - (end - start) * self.random.i64(0..45) / 100 } else { end };
            let job = self.add_job(start..held_until, if is_whole { seat.rows.len() } else { 0 });
            let activity = if self.random.u8(..9) == 0 { 0.0 } else { 0.35 + 0.6 * self.random.f64() };
            for row in &seat.rows {
                self.add_row(row, &job, start..held_until, activity);
                self.add_row(row, &Labels::default(), held_until..end, 0.0);
            }
            end = start;
        }
    }

    /// Puts the job that the fault ended on the faulty card, which has been free since.
    fn add_hit_job(&mut self, seat: &mut Seat<'_>) -> Option<()> {
        let (card, _) = self.scrape.all("labelgraft_card_last_xid").find(|&(_, xid)| xid == FATAL_XID)?;
        let row = *seat.rows.iter().find(|row| row.get("UUID") == card.get("UUID"))?;
        let (job, start) = self.scrape.of_workload(JOB_STARTED.metric, HIT_JOB)?;
        let (_, end) = self.scrape.of_workload(JOB_ENDED.metric, HIT_JOB)?;
        self.add_row(row, &job.only(WORKLOAD), start as i64..end as i64, 0.8);
        let values = self.scrape.values(row);
        self.stretches.push(Stretch { labels: row.clone(), time: end as i64..self.past.end, values });
        seat.since = start as i64;
        Some(())
    }

    /// Adds the series of a job that ran for some time, and gives its labels.
    fn add_job(&mut self, run: Range<i64>, whole_gpus: usize) -> Labels {
        let stem = STEMS[self.random.usize(..STEMS.len())];
        let name = format!("{stem}-{}", String::from_iter((0..5).map(|_| self.random.lowercase())));
        let owner = &self.owners[self.random.usize(..self.owners.len())];
        let job = with(owner, &[("workload", &name), ("workload_kind", "Job")]);
        let object = with(&job, &[("job_kind", "Job"), ("job_name", &name)]);
        let in_state = |state| with(&object, &[("state", state)]);
        let pending = with(&job, &[("resource", "nvidia_com_gpu")]);

        let created = run.start - (self.random.f64().powi(4) * 3.0 * HOUR as f64) as i64 - 20;
        let verdict = if self.random.u8(..7) == 0 { "failed" } else { "succeeded" };
        let deleted = self.past.end.min(run.end + HOUR);
        self.stretches.extend([
            Stretch::of(JOB_STATE.metric, in_state("waiting"), created..run.start, 1.0),
            Stretch::of(PENDING_DEVICES, pending, created..run.start, whole_gpus as f64),
            Stretch::of(JOB_STATE.metric, in_state("running"), run.clone(), 1.0),
            Stretch::of(JOB_STATE.metric, in_state(verdict), run.end..deleted, 1.0),
        ]);
        for (fact, time) in [(JOB_CREATED, created), (JOB_STARTED, run.start), (JOB_ENDED, run.end)] {
            self.stretches.push(Stretch::of(fact.metric, object.clone(), time..deleted, time as f64));
        }
        job
    }

    /// Adds a row of the first scrape as it was in the hands of a job, or of none.
    fn add_row(&mut self, row: &Labels, job: &Labels, time: Range<i64>, activity: f64) {
        let workload = job.get("workload");
        let pod = if workload.is_empty() { String::new() } else { format!("{workload}-{}", row.get("gpu")) };
        let place = row.only(&[CARD, &["sharing", "mig_profile"]].concat());
        let labels = place.iter().chain(job.iter()).chain([("pod", &*pod)]).collect();
        let share = self.scrape.all(SHARE).find(|&(own, _)| own == row).map_or(1.0, |(_, share)| share);
        let values = [
            (SHARE, 1.0),
            (BUSY, activity),
            ("labelgraft_gpu_tensor_busy", 0.5 * activity),
            ("labelgraft_gpu_memory_used_bytes", 22e9 * activity),
            (POWER_WATTS, 50.0 + 250.0 * activity),
        ];
        let values = values.into_iter().map(|(metric, value)| (metric.to_owned(), value * share)).collect();
        self.stretches.push(Stretch { labels, time, values });
    }
}
