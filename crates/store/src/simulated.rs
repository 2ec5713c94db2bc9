//! A history that is made up in this process, for the demo. The pages read it as they read a store's.

use std::fmt;

use labelgraft_figures::facts::{Fact, Facts};
use labelgraft_figures::{Period, Series};

use crate::this_minute;

/// A recorded series stands for this many minutes after its last sample.
const LOOKBACK_MINUTES: i64 = 5;

type Make = dyn Fn(&[&'static str], Period) -> Vec<(&'static str, Series)> + Send + Sync;

/// What gives the samples of some metrics in a period.
pub struct Simulated(pub(crate) Box<Make>);

impl Simulated {
    /// A series may come in several parts.
    pub fn new(
        make: impl Fn(&[&'static str], Period) -> Vec<(&'static str, Series)> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(make))
    }

    /// Adds the facts that the rules would have recorded, which no scrape has.
    pub(crate) fn add_recorded(&self, facts: &mut Facts, wanted: &[Fact], filtered: &[&str]) {
        let recent = Period { start: this_minute() - LOOKBACK_MINUTES, end: this_minute() + 1 };
        for &fact in wanted.iter().filter(|fact| fact.metric.contains(':')) {
            for (_, Series { labels, points }) in (self.0)(&[fact.metric], recent) {
                if let Some(last) = points.last() {
                    facts.add(fact, labels.only(&fact.labels(filtered)), last.value);
                }
            }
        }
    }
}

impl fmt::Debug for Simulated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Simulated")
    }
}
