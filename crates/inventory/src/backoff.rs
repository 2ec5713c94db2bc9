//! How long to wait before asking the API server again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(30);

/// Doubles with each failure. The jitter keeps thousands of nodes from coming back at once.
pub(crate) struct Backoff {
    ceiling: Duration,
}

impl Backoff {
    pub(crate) fn new() -> Self {
        Self { ceiling: FIRST }
    }

    pub(crate) fn next(&mut self) -> Duration {
        let wait = self.ceiling.mul_f64(0.5 + fastrand::f64() / 2.0);
        self.ceiling = LONGEST.min(self.ceiling * 2);
        wait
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
