//! Stands in for the recording rules: what they find in the simulated cluster, and since when.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use labelgraft_figures::Labels;
use labelgraft_figures::definitions::recorded::{
    FATAL_XID, FAULT_HIT, HELD_AND_MEASURED, HUNG, MEMORY_FAULT, MIG_ADVICE, NODE_FAULT, NODE_FAULTY,
    STRAGGLER, VACANT,
};
use labelgraft_figures::definitions::{IDLE_BELOW, NODE, NODE_KEY, WORKLOAD};
use labelgraft_figures::facts::{JOB_ENDED, LAST_XID, REMAP_FAILED, REMAP_PENDING};
use labelgraft_ledger::names::{BUSY, SHARE};

use super::scrape::Scrape;
use super::{DAY, HOUR, Stretch, jobs, with};

/// What is found at the first scrape stays.
const FOREVER: i64 = i64::MAX;

/// Those of the simulated cards' XIDs that the rules call fatal.
const FATAL_XIDS: [f64; 2] = [jobs::FATAL_XID, 119.0];

/// The vacant GPUs of a node are counted this often.
const COUNT_EVERY: i64 = 6 * HOUR;

pub(super) fn stretches(scrape: &Scrape, rows: &[Stretch], past: Range<i64>) -> Vec<Stretch> {
    let mut all = of_work(scrape, past.end);
    all.extend(of_faults(scrape, &past).into_iter().flatten());
    all.extend(of_vacancy(rows, &past));
    all
}

fn of_work(scrape: &Scrape, now: i64) -> Vec<Stretch> {
    let mut found = Vec::new();
    for (row, _) in scrape.all(SHARE) {
        let (metric, details, age, value) = match (row.get("workload"), row.get("gpu")) {
            ("reward-model", "4") => (HUNG, vec![], HOUR / 2, 2.0),
            ("diffusion", "2") => (
                STRAGGLER,
                vec![("node", row.get("node")), ("gpu", "2"), ("lags_in", "clock")],
                3 * HOUR,
                0.6,
            ),
            ("punctuator", _) => {
                (MIG_ADVICE, vec![("pod", row.get("pod")), ("profile", "1g.10gb")], DAY, 1.0)
            }
            _ => continue,
        };
        found.push(Stretch::of(metric, with(&row.only(WORKLOAD), &details), now - age..FOREVER, value));
    }
    found
}

fn of_faults(scrape: &Scrape, past: &Range<i64>) -> Option<Vec<Stretch>> {
    let (card, xid) = scrape.all(LAST_XID.metric).find(|&(_, xid)| xid == jobs::FATAL_XID)?;
    let (job, ended) = scrape.of_workload(JOB_ENDED.metric, jobs::HIT_JOB)?;
    let (began, xid) = (ended as i64 - 60, xid.to_string());
    let of_hit = [("node", card.get("node")), ("gpu", card.get("gpu")), ("reason", "xid"), ("xid", &xid)];
    let mut found =
        vec![Stretch::of(FAULT_HIT, with(&job.only(WORKLOAD), &of_hit), began..began + 300, began as f64)];
    let mut faulty_nodes = BTreeSet::new();
    for (card, xid) in scrape.all(LAST_XID.metric).filter(|(_, xid)| FATAL_XIDS.contains(xid)) {
        let node = card.only(NODE_KEY);
        found.push(Stretch::of(FATAL_XID, with(card, &[("xid", &xid.to_string())]), began..FOREVER, 1.0));
        found.push(Stretch::of(NODE_FAULT, with(&node, &[("reason", "xid")]), began..FOREVER, 1.0));
        faulty_nodes.insert(node);
    }
    for (fact, reason) in [(REMAP_FAILED, "row_remap_failure"), (REMAP_PENDING, "row_remap_pending")] {
        for (card, _) in scrape.all(fact.metric).filter(|&(_, value)| value > 0.0) {
            for (metric, labels) in [(MEMORY_FAULT, card), (NODE_FAULT, &card.only(NODE_KEY))] {
                found.push(Stretch::of(metric, with(labels, &[("reason", reason)]), began..FOREVER, 1.0));
            }
        }
    }
    for node in BTreeSet::from_iter(scrape.all(SHARE).map(|(row, _)| row.only(NODE_KEY))) {
        let sound_until = if faulty_nodes.contains(&node) { began } else { FOREVER };
        found.push(Stretch::of(NODE_FAULTY, node.clone(), past.start..sound_until, 0.0));
        found.push(Stretch::of(NODE_FAULTY, node, sound_until..FOREVER, 1.0));
    }
    Some(found)
}

fn of_vacancy(rows: &[Stretch], past: &Range<i64>) -> impl Iterator<Item = Stretch> + use<> {
    // By node and by the time of the count: the held GPUs, and those of them that do nothing.
    let mut counts = BTreeMap::<(Labels, i64), [f64; 2]>::new();
    for row in rows.iter().filter(|row| !row.labels.get("pod").is_empty()) {
        let value = |metric| row.values.iter().find(|(name, _)| name == metric).map(|&(_, value)| value);
        let (Some(share), Some(busy)) = (value(SHARE), value(BUSY)) else { continue };
        let first = row.time.start + (past.end - 1 - row.time.start).rem_euclid(COUNT_EVERY);
        for time in (first..row.time.end).step_by(COUNT_EVERY as usize) {
            let [held, vacant] = counts.entry((row.labels.only(NODE), time)).or_default();
            *held += share;
            *vacant += if busy < IDLE_BELOW * share { share } else { 0.0 };
        }
    }
    let last = past.end - 1;
    counts.into_iter().map(move |((labels, time), [held, vacant])| Stretch {
        labels,
        time: time - COUNT_EVERY..if time == last { FOREVER } else { time },
        values: vec![(HELD_AND_MEASURED.to_owned(), held), (VACANT.to_owned(), vacant)],
    })
}
