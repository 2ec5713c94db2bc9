//! How long to wait before asking the API server again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use super::error::Cause;

const FIRST: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(30);

/// Waits that double with each failure. The jitter keeps thousands of nodes from coming back at once.
pub(crate) struct Backoff(ExponentialBackoff);

impl Backoff {
    pub(crate) fn new() -> Self {
        // The jitter adds up to as much again.
        let waits = ExponentialBuilder::new().with_min_delay(FIRST / 2).with_max_delay(LONGEST / 2);
        Self(waits.with_jitter().without_max_times().build())
    }

    pub(crate) fn next(&mut self) -> Duration {
        self.0.next().unwrap_or(LONGEST)
    }

    /// The next wait, which is no shorter than the API server asked for.
    pub(crate) fn after(&mut self, cause: &Cause) -> Duration {
        let asked = cause.retry_after();
        self.next().max(asked + asked.mul_f64(fastrand::f64() / 4.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_ceiling_and_differ() {
        let mut backoff = Backoff::new();
        let waits: Vec<_> = (0..20).map(|_| backoff.next()).collect();
        assert!((FIRST / 2..=FIRST).contains(&waits[0]));
        assert!(waits[6..].iter().all(|wait| (LONGEST / 2..=LONGEST).contains(wait)));
        assert!(waits[6..].iter().any(|wait| *wait != waits[6]));
    }
}
