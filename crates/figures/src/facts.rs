//! The series beside the ledger's rows that the pages read: of cards, jobs, queues and faults.
#![expect(missing_docs, reason = "each fact is named after its metric")]

use std::collections::{BTreeMap, BTreeSet};

use labelgraft_jobs::names as jobs;
use labelgraft_ledger::names as ledger;

use crate::definitions::{CARD_KEY, NODE_KEY, WORKLOAD, recorded};
use crate::{Allowance, Labels};

const QUEUE: &[&str] = &["cluster", "source", "queue", "resource"];
const JOB: &[&str] = &["job_kind", "job_name"];

/// How the series that agree in the kept labels become one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merge {
    Max,
    Min,
    /// They are summed within one proxy. Two proxies count once.
    Sum,
}

/// One metric, and the labels of it that are kept.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub metric: &'static str,
    subject: &'static [&'static str],
    details: &'static [&'static str],
    pub merge: Merge,
}

const fn fact(metric: &'static str, subject: &'static [&str], details: &'static [&str]) -> Fact {
    Fact { metric, subject, details, merge: Merge::Max }
}

// The proxy serves these.
pub const UNHEALTHY: Fact = fact(ledger::CARD_UNHEALTHY, CARD_KEY, &["node", "gpu"]);
pub const LAST_XID: Fact = fact(ledger::CARD_LAST_XID, CARD_KEY, &["node", "gpu"]);
pub const ECC_ERRORS: Fact = fact(ledger::CARD_UNCORRECTABLE_ECC_ERRORS_TOTAL, CARD_KEY, &["node", "gpu"]);
pub const REMAP_FAILED: Fact = fact(ledger::CARD_ROW_REMAP_FAILED, CARD_KEY, &["node", "gpu"]);
pub const REMAP_PENDING: Fact = fact(ledger::CARD_ROW_REMAP_PENDING, CARD_KEY, &["node", "gpu"]);
pub const SUSPECT: Fact = fact(ledger::ACCESS_INFO, WORKLOAD, &["node", "pod", "UUID"]);
pub const NODE_CLOSED: Fact = fact(jobs::NODE_CLOSED_INFO, NODE_KEY, &["reason"]);
pub const NODE_FREE: Fact = fact(jobs::NODE_FREE_DEVICES, NODE_KEY, &["resource"]);
pub const FITTING: Fact = fact(jobs::CLUSTER_FITTING_PODS, &["cluster"], &["resource", "devices_per_pod"]);
pub const LOCAL_QUEUE: Fact =
    fact(jobs::LOCAL_QUEUE_INFO, &["cluster", "namespace"], &["queue", "cluster_queue"]);
/// Its value is that of the largest node.
pub const CAPACITY: Fact = fact(jobs::NODE_CAPACITY_DEVICES, &["cluster"], &["resource"]);
pub const STRANDED: Fact =
    fact(jobs::CLUSTER_STRANDED_DEVICES, &["cluster"], &["resource", "devices_per_pod"]);
pub const QUEUE_QUOTA: Fact = fact(jobs::QUEUE_QUOTA_DEVICES, QUEUE, &[]);
pub const QUEUE_HANDED_OUT: Fact = fact(jobs::QUEUE_ALLOCATED_DEVICES, QUEUE, &[]);
pub const JOB_STATE: Fact = fact(jobs::JOB_STATE, WORKLOAD, &["job_kind", "job_name", "state"]);
pub const JOB_CREATED: Fact = fact(jobs::JOB_CREATED_TIMESTAMP_SECONDS, WORKLOAD, JOB);
pub const JOB_REQUEUED: Fact = fact(jobs::JOB_REQUEUED_TIMESTAMP_SECONDS, WORKLOAD, JOB);
pub const JOB_STARTED: Fact = fact(jobs::JOB_START_TIMESTAMP_SECONDS, WORKLOAD, JOB);
pub const JOB_ENDED: Fact = fact(jobs::JOB_END_TIMESTAMP_SECONDS, WORKLOAD, JOB);
pub const WAITING: Fact = fact(jobs::WORKLOAD_WAITING_INFO, WORKLOAD, &["reason", "message"]);
pub const WAITING_SINCE: Fact =
    Fact { merge: Merge::Min, ..fact(jobs::WORKLOAD_WAITING_SINCE_TIMESTAMP_SECONDS, WORKLOAD, &[]) };
pub const WAITING_PODS: Fact = Fact {
    merge: Merge::Sum,
    ..fact(jobs::WORKLOAD_WAITING_PODS, WORKLOAD, &["resource", "devices_per_pod"])
};
pub const OVER_LIMIT: Fact = fact(jobs::NAMESPACE_OVER_LIMIT, &["cluster", "namespace"], &["limit"]);

// The recording rules make these.
pub const NODE_FAULTY: Fact = fact(recorded::NODE_FAULTY, NODE_KEY, &[]);
pub const NODE_FAULT: Fact = fact(recorded::NODE_FAULT, NODE_KEY, &["reason"]);
pub const FATAL_XID: Fact = fact(recorded::FATAL_XID, CARD_KEY, &["node", "gpu", "xid"]);
pub const MEMORY_FAULT: Fact = fact(recorded::MEMORY_FAULT, CARD_KEY, &["node", "gpu", "reason"]);
pub const FAULT_HIT: Fact = fact(recorded::FAULT_HIT, WORKLOAD, &["node", "gpu", "reason", "xid"]);
pub const STRAGGLER: Fact = fact(recorded::STRAGGLER, WORKLOAD, &["node", "gpu", "lags_in"]);
pub const HUNG: Fact = fact(recorded::HUNG, WORKLOAD, &[]);
pub const MIG_ADVICE: Fact = fact(recorded::MIG_ADVICE, WORKLOAD, &["pod", "profile"]);

/// What the proxy serves of jobs, if it reads them.
pub const OF_JOBS: &[Fact] = &[
    CAPACITY,
    JOB_CREATED,
    JOB_ENDED,
    JOB_REQUEUED,
    JOB_STARTED,
    JOB_STATE,
    WAITING,
    WAITING_SINCE,
    WAITING_PODS,
    OVER_LIMIT,
];

/// Whether a series of [`OVER_LIMIT`] says that jobs are left out, by the proxy or by the pages.
pub(crate) fn is_limit_of_jobs(labels: &Labels) -> bool {
    ["jobs", "pages"].contains(&labels.get("limit"))
}

impl Fact {
    /// Whether it has series for each workload, so that a tenant decides their number.
    pub fn is_of_workloads(&self) -> bool {
        self.subject == WORKLOAD
    }

    /// The labels that are kept. A workload's series also keep those that the filters read.
    pub fn labels<'a>(&self, filtered: &[&'a str]) -> Vec<&'a str> {
        let mut labels: BTreeSet<&str> = self.subject.iter().chain(self.details).copied().collect();
        if self.is_of_workloads() {
            labels.extend(filtered);
        }
        Vec::from_iter(labels)
    }
}

/// The series of some facts.
#[derive(Debug, Default)]
pub struct Facts {
    by_metric: BTreeMap<&'static str, BTreeMap<Labels, f64>>,
    allowance: Allowance,
}

impl Facts {
    /// Adds a series, by its kept labels. A namespace that passes its limit loses all series of its workloads.
    pub fn add(&mut self, fact: Fact, labels: Labels, value: f64) {
        if fact.is_of_workloads() {
            if self.leaves_out(labels.get("namespace")) {
                return self.note_left_out(&labels);
            }
            if !self.allowance.admits(&labels) {
                return self.leave_out(&labels);
            }
        }
        let merge = |known: &mut f64| match fact.merge {
            Merge::Max => *known = known.max(value),
            Merge::Min => *known = known.min(value),
            Merge::Sum => *known += value,
        };
        self.by_metric.entry(fact.metric).or_default().entry(labels).and_modify(merge).or_insert(value);
    }

    /// Adds some series of one fact.
    pub fn add_all(&mut self, fact: Fact, series: Vec<(Labels, f64)>) {
        series.into_iter().for_each(|(labels, value)| self.add(fact, labels, value));
    }

    /// Drops the series of the workloads in one series' namespace, and says so in series of [`OVER_LIMIT`].
    pub fn leave_out(&mut self, series: &Labels) {
        let namespace = series.get("namespace");
        self.allowance.exceed(namespace);
        let is_dropped = |it: &Labels| it.get("namespace") == namespace && it.get("limit").is_empty();
        let dropped = self.labels().filter(|it| is_dropped(it)).chain([series]);
        let owners = BTreeSet::from_iter(dropped.map(|it| it.only(&["namespace", "team"])));
        self.retain(|labels| !is_dropped(labels));
        self.note_left_out(&series.only(&["namespace"]));
        owners.iter().for_each(|owner| self.note_left_out(owner));
    }

    /// The team is kept, so that it is known whose jobs are missing.
    fn note_left_out(&mut self, series: &Labels) {
        let labels = series.only(&["namespace", "team"]).iter().chain([("limit", "pages")]).collect();
        self.by_metric.entry(OVER_LIMIT.metric).or_default().insert(labels, 1.0);
    }

    /// Whether a namespace has passed its limit.
    pub fn leaves_out(&self, namespace: &str) -> bool {
        self.allowance.is_exceeded(namespace)
    }

    /// Drops some series. It is still known of each fact that it had any.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Labels) -> bool) {
        self.by_metric.values_mut().for_each(|series| series.retain(|labels, _| keep(labels)));
    }

    /// The labels of every series.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &Labels> {
        self.by_metric.values().flat_map(BTreeMap::keys)
    }

    /// Each series of one fact.
    pub fn all(&self, fact: Fact) -> impl Iterator<Item = (&Labels, f64)> {
        self.by_metric.get(fact.metric).into_iter().flatten().map(|(labels, &value)| (labels, value))
    }

    /// The value of the series whose kept labels are exactly these.
    pub fn get(&self, fact: Fact, labels: &Labels) -> Option<f64> {
        self.by_metric.get(fact.metric)?.get(labels).copied()
    }

    /// Whether the source has a series of any of these facts.
    pub fn has_any(&self, facts: &[Fact]) -> bool {
        facts.iter().any(|fact| self.by_metric.contains_key(fact.metric))
    }
}
