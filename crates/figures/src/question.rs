//! What a page asks of its source, and what it gets. This is all that passes between fetching and drawing.

use crate::facts::{Fact, Facts};
use crate::{Breakdown, Coverage, Gauge, Group, History, Period, Selection, Steps};

/// All that one page needs.
#[derive(Clone, Debug)]
pub struct Question {
    /// The filters, and the labels by which the period is summed.
    pub selection: Selection,
    /// The past that is asked about.
    pub period: Period,
    /// The series beside the ledger that are wanted of the present.
    pub facts: Vec<Fact>,
    /// The gauges that are wanted of the period. The present has all.
    pub gauges: Vec<Gauge>,
    /// Whether the history is to have a timeline.
    pub wants_timeline: bool,
    /// Whether [`Past::runs`] is wanted.
    pub wants_runs: bool,
    /// Whether [`Past::stranded_hours`] is wanted.
    pub wants_stranded_hours: bool,
    /// What is wanted as [`Past::trend`]. It needs the timeline.
    pub trend: Option<Trend>,
    /// Whether the filters name one job. The history is then of its lifetime, and [`Past::faults`] is wanted.
    pub is_of_one_job: bool,
}

impl Question {
    /// Asks for the ledger's rows now, and for their bill over a period.
    pub fn new(selection: Selection, period: Period) -> Self {
        Self {
            selection,
            period,
            facts: Vec::new(),
            gauges: Gauge::OF_A_BILL.to_vec(),
            wants_timeline: false,
            wants_runs: false,
            wants_stranded_hours: false,
            trend: None,
            is_of_one_job: false,
        }
    }
}

/// A figure that the recording rules keep by node.
#[derive(Clone, Copy, Debug)]
pub enum Trend {
    /// Vacant GPUs over the held ones that are measured.
    Vacancy,
    /// The number of faulty nodes.
    FaultyNodes,
}

/// What a source knows of a question.
#[derive(Debug)]
pub struct Answers {
    /// Every ledger row now, whatever the filters.
    pub present: Breakdown,
    /// The wanted facts as they stand now.
    pub facts: Facts,
    /// Each part of the past can fail by itself.
    pub past: Past,
}

impl Answers {
    /// The rows of the present that pass the filters.
    pub fn now(&self, selection: &Selection) -> Group<'_> {
        self.present.rows.iter().filter(|row| selection.keeps(&row.labels, row.state)).collect()
    }

    /// The rows of the period that pass the filters. There are none if it could not be read.
    pub fn hours(&self) -> Group<'_> {
        self.past.history.as_ref().map(|history| history.breakdown.fleet()).unwrap_or_default()
    }
}

/// What a store knows of the period.
#[derive(Debug)]
pub struct Past {
    /// The minutes of the whole period in which it has the ledger.
    pub coverage: Answer<Coverage>,
    /// The sums of the rows that pass the filters.
    pub history: Answer<History>,
    /// The series of the runs of jobs.
    pub runs: Answer<Facts>,
    /// The fleet's stranded GPU-hours, if they can be told.
    pub stranded_hours: Answer<Option<f64>>,
    /// The trend that was asked for.
    pub trend: Answer<Curve>,
    /// The faults that hit jobs.
    pub faults: Answer<FaultHistory>,
}

impl Past {
    /// The past of a source that has none.
    pub fn none() -> Self {
        Self {
            coverage: Err(Unanswered::NoStore),
            history: Err(Unanswered::NoStore),
            runs: Err(Unanswered::NoStore),
            stranded_hours: Err(Unanswered::NoStore),
            trend: Err(Unanswered::NoStore),
            faults: Err(Unanswered::NoStore),
        }
    }

    /// Why each part that has no answer has none.
    pub fn unanswered(&self) -> impl Iterator<Item = &Unanswered> {
        let Self { coverage, history, runs, stranded_hours, trend, faults } = self;
        let all = [
            coverage.as_ref().err(),
            history.as_ref().err(),
            runs.as_ref().err(),
            stranded_hours.as_ref().err(),
            trend.as_ref().err(),
            faults.as_ref().err(),
        ];
        all.into_iter().flatten()
    }
}

/// A value for the end of each step.
#[derive(Debug)]
pub struct Curve {
    /// When it was read.
    pub steps: Steps,
    /// `None` where there was nothing to read.
    pub values: Vec<Option<f64>>,
}

/// The faults that hit jobs in a period.
#[derive(Debug)]
pub struct FaultHistory {
    /// The series of [`FAULT_HIT`](crate::facts::FAULT_HIT).
    pub hits: Facts,
    /// The minutes in which the rules ran. No fault can be recorded in the others.
    pub judged: Coverage,
}

/// A part of the past, or why there is none.
pub type Answer<T> = Result<T, Unanswered>;

/// Why a part of the past has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unanswered {
    /// The question did not want it.
    NotAsked,
    /// The source is a proxy, which knows only the present.
    NoStore,
    /// The store has no ledger row in the period, or none of the one job.
    NoRows,
    /// It is kept by node, and the filters are on other labels.
    KeptByNode,
    /// The store did not give it.
    Failed {
        /// What went wrong.
        cause: String,
        /// Whether a shorter period may succeed.
        is_over_limit: bool,
    },
}
