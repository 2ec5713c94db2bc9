//! Tests of timeouts, in which a proxy, its exporter and its scrapers share one thread and a paused clock.
//!
//! The clock moves only while all of them wait. Work takes no time on it, however busy the machine is.

mod blame;
mod exporter;
mod proxy;

use std::time::Duration;

use tokio::time::{Instant, sleep};

const TICK: Duration = Duration::from_millis(5);

/// A paused clock jumps to the next timer whenever all tasks wait, even if they wait for a socket.
/// This timer keeps each jump short, and gives the kernel a moment to pass bytes on.
async fn tick() {
    loop {
        sleep(TICK).await;
        std::thread::sleep(TICK / 5);
    }
}

/// Waits until `holds` says yes.
async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds().await {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        sleep(Duration::from_millis(50)).await;
    }
}
