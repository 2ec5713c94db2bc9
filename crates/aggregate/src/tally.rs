//! The count of what became of an upstream's lines, so that nothing is lost unseen.

use std::collections::BTreeMap;

use labelgraft_enrich::{Limited, Outcome};
use labelgraft_exposition::{BadLine, Fault};
use labelgraft_ledger::Ignored;
use strum::{EnumCount, VariantArray};

/// Why a well-formed sample was dropped.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Loss {
    Duplicate,
    TypeConflict,
    /// The proxy computes a family of that name.
    NameTaken,
}

/// The count of what became of one or more bodies' lines.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The exporter's series that are served.
    pub series: u64,
    /// Dropped lines, by one of [`Tally::drop_reasons`].
    pub dropped: BTreeMap<&'static str, u64>,
    /// The first line that could not be read.
    pub first_bad_line: Option<BadLine>,
    /// What the limits on added labels have cost.
    pub limited: Limited,
    /// What the ledger did not believe, by reason.
    pub ledger_ignored: BTreeMap<Ignored, u64>,
    pub(crate) joins: [u64; Outcome::COUNT],
}

impl Tally {
    /// Every reason for which a line can be dropped.
    pub fn drop_reasons() -> impl Iterator<Item = &'static str> {
        Fault::VARIANTS.iter().map(Into::into).chain(Loss::VARIANTS.iter().map(Into::into))
    }

    /// How many series had each outcome of the search for their pod.
    pub fn joins(&self) -> impl Iterator<Item = (Outcome, u64)> {
        Outcome::VARIANTS.iter().copied().zip(self.joins)
    }

    /// The outcomes by which series went without the pod that they name.
    pub fn misses(&self) -> impl Iterator<Item = (Outcome, u64)> {
        self.joins()
            .filter(|&(outcome, series)| series > 0 && !matches!(outcome, Outcome::Joined | Outcome::NoPod))
    }

    pub(crate) fn lose(&mut self, reason: impl Into<&'static str>, lines: u64) {
        if lines > 0 {
            *self.dropped.entry(reason.into()).or_default() += lines;
        }
    }

    /// Adds another tally's counts to these.
    pub fn add(&mut self, other: &Self) {
        self.series += other.series;
        for (&reason, &lines) in &other.dropped {
            self.lose(reason, lines);
        }
        self.first_bad_line = self.first_bad_line.or(other.first_bad_line);
        self.limited.values_cut += other.limited.values_cut;
        self.limited.labels_left_out += other.limited.labels_left_out;
        for (&reason, count) in &other.ledger_ignored {
            *self.ledger_ignored.entry(reason).or_default() += count;
        }
        for (total, count) in self.joins.iter_mut().zip(other.joins) {
            *total += count;
        }
    }
}
