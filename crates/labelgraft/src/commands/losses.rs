//! Tells on standard error what the scrape of a command left out.

use labelgraft_aggregate::Answer;
use labelgraft_exposition::BadLine;
use tracing::warn;

use crate::history::losses;

/// A file that is not metrics at all must not bury its error under a warning for each line.
const MAX_LINE_WARNINGS: usize = 20;

/// Warns of the first lines that are dropped.
#[derive(Default)]
pub(super) struct LineWarnings {
    count: usize,
}

impl LineWarnings {
    pub(super) fn add(&mut self, bad_lines: &[BadLine]) {
        for bad in bad_lines {
            if self.count < MAX_LINE_WARNINGS {
                warn!("dropped {bad}");
            } else if self.count == MAX_LINE_WARNINGS {
                warn!("further dropped lines are only counted");
            }
            self.count += 1;
        }
    }
}

pub(super) fn warn_of_totals(answer: &Answer) {
    for summary in &answer.summaries {
        for (_, loss) in losses(&summary.tally) {
            warn!("{loss}");
        }
        for (outcome, series) in summary.tally.misses() {
            warn!("series without their pod's labels: {series} ({})", <&str>::from(outcome));
        }
    }
}
