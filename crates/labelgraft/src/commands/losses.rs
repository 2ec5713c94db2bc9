//! Tells on standard error what the scrape of a command left out.

use labelgraft_aggregate::Answer;
use labelgraft_exposition::BadLine;
use tracing::warn;

use crate::history::losses;

pub(super) fn warn_of_lines(bad_lines: &[BadLine]) {
    for bad in bad_lines {
        warn!("dropped {bad}");
    }
}

pub(super) fn warn_of_totals(answer: &Answer) {
    for summary in answer.summaries() {
        for (_, loss) in losses(summary.tally()) {
            warn!("{loss}");
        }
        for (outcome, series) in summary.tally().misses() {
            warn!("series without their pod's labels: {series} ({})", <&str>::from(outcome));
        }
    }
}
