//! What a page asks of its backend, and what is fetched for it.

use std::sync::Arc;

use crate::facts::{Fact, Facts};
use crate::{Breakdown, Digest, Gauge, Period, Plot, Selection, Terms, Trend, Viewer};

/// All that one page needs.
#[derive(Clone, Debug)]
pub struct Question {
    /// Who asks. The answers have only what they may see.
    pub viewer: Viewer,
    /// The filters, and the labels by which the period is summed.
    pub selection: Selection,
    /// The past that is asked about.
    pub period: Period,
    /// The series beside the ledger that are wanted of the present.
    pub facts: Vec<Fact>,
    /// The gauges that are wanted, of the present and of the period.
    pub gauges: Vec<Gauge>,
    /// Whether [`Past::timeline`](crate::Past::timeline) is wanted.
    pub wants_timeline: bool,
    /// Whether the period's runs of jobs are wanted.
    pub wants_runs: bool,
    /// Whether [`Past::stranded_hours`](crate::Past::stranded_hours) is wanted.
    pub wants_stranded_hours: bool,
    /// What is wanted as [`Past::trend`](crate::Past::trend). It needs the timeline.
    pub trend: Option<Trend>,
    /// Whether the filters name one job. The timeline is then of its lifetime.
    pub is_of_one_job: bool,
    /// Whether the period is to give way to that job's whole life.
    pub wants_whole_life: bool,
    /// Whether [`Past::faults`](crate::Past::faults) are wanted.
    pub wants_faults: bool,
    /// Whether [`Answers::findings`](crate::Answers::findings) are wanted. They need the faults.
    pub wants_findings: bool,
    /// The parts of the period whose [`Past::trends`](crate::Past::trends) are wanted. They need the runs.
    pub trend_parts: Vec<Period>,
    /// A text to look for among all names.
    pub search: Option<String>,
    /// The terms of the bill that is wanted of the period.
    pub bill: Option<Terms>,
    /// An earlier period that it is compared with.
    pub before: Option<Period>,
}

impl Question {
    /// Asks for the ledger's rows now, and for their bill over a period.
    pub fn new(viewer: Viewer, selection: Selection, period: Period) -> Self {
        Self {
            viewer,
            selection,
            period,
            facts: Vec::new(),
            gauges: Gauge::OF_A_BILL.to_vec(),
            wants_timeline: false,
            wants_runs: false,
            wants_stranded_hours: false,
            trend: None,
            is_of_one_job: false,
            wants_whole_life: false,
            wants_faults: false,
            wants_findings: false,
            trend_parts: Vec::new(),
            search: None,
            bill: None,
            before: None,
        }
    }
}

/// What a backend has on a question. [`Answers`](crate::Answers) are worked out from it.
#[derive(Debug)]
pub struct Fetched {
    /// The question's period, or the life of its job.
    pub period: Period,
    /// Every ledger row now, whatever the filters.
    pub present: Breakdown,
    /// The wanted facts as they stand now.
    pub facts: Facts,
    /// The digests of the period and its surroundings. Each step that lies in the period is in just one.
    pub digests: Answer<Vec<Arc<Digest>>>,
    /// The same for the period that it is compared with.
    pub digests_before: Answer<Vec<Arc<Digest>>>,
    /// What the timeline and the trend are drawn from.
    pub plot: Answer<Plot>,
}

/// A part of the past, or why there is none.
pub type Answer<T> = Result<T, Unanswered>;

/// Why a part of the past has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unanswered {
    /// The question did not want it.
    NotAsked,
    /// The backend is a proxy, which knows only the present.
    NoStore,
    /// The store has no ledger row in the period, or none of the one job.
    NoRows,
    /// It is kept by node, and the filters are on other labels.
    KeptByNode,
    /// The store is still being read, and this percentage of the period is known.
    Filling(i64),
    /// The period's digests would take more memory than they may.
    TooLong,
    /// The store did not give it, for this cause.
    Failed(String),
}
