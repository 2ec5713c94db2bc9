//! Waiting for things that happen in other processes.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long a test waits for something that should take a moment. It is long because a passing
/// test never uses it up, and a busy machine should not fail one.
pub const PATIENCE: Duration = Duration::from_secs(90);

const POLL: Duration = Duration::from_millis(50);

/// Waits until `holds` says yes.
#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    within(PATIENCE, what, holds);
}

/// Waits until `holds` says yes, where the time allowed is part of what is tested.
#[track_caller]
pub fn within(limit: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + limit;
    while !holds() {
        assert!(Instant::now() < deadline, "waited {limit:?} in vain until {what}");
        sleep(POLL);
    }
}

/// Waits until `read` gives `expected`, and shows the last reading if it never does.
#[track_caller]
pub fn eventually_eq<E: Debug, T: Debug + PartialEq<E>>(expected: E, mut read: impl FnMut() -> T) {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let seen = read();
        if seen == expected {
            return;
        }
        assert!(Instant::now() < deadline, "waited {PATIENCE:?} for {expected:?}, and last saw {seen:?}");
        sleep(POLL);
    }
}
