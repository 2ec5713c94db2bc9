//! The rate of requests by name. Tenants choose how many objects their pods name.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// At most 50 a second.
const GAP: Duration = Duration::from_millis(20);

/// There is one for the process, since a reload runs a second cache beside the first.
pub(crate) static BY_NAME: Pace = Pace::new();

/// Spaces requests out. It saves up no time for a burst.
pub(crate) struct Pace {
    last_turn: Mutex<Option<Instant>>,
}

impl Pace {
    const fn new() -> Self {
        Self { last_turn: Mutex::const_new(None) }
    }

    /// Waits for a turn. The lock is fair, so the kinds get theirs in the order in which they ask.
    pub(crate) async fn wait(&self) {
        let mut last_turn = self.last_turn.lock().await;
        if let Some(last_turn) = *last_turn {
            sleep_until(last_turn + GAP).await;
        }
        *last_turn = Some(Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn any_number_of_askers_get_fifty_turns_a_second_between_them_even_after_a_rest() {
        let pace = Pace::new();
        pace.wait().await;
        tokio::time::sleep(Duration::from_secs(60)).await;
        let turn = async |_| {
            pace.wait().await;
            Instant::now()
        };
        let mut turns = join_all((0..120).map(turn)).await;
        turns.sort();
        assert!(turns.windows(51).all(|turns| turns[50] - turns[0] == Duration::from_secs(1)));
    }
}
