//! How many pages are made at once. This bounds the store's queries, and the memory of their answers.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const AT_ONCE: usize = 4;
/// So no one who has logged in can keep the pages from the others.
const AT_ONCE_PER_PERSON: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Turns {
    all: Arc<Semaphore>,
    by_person: Mutex<HashMap<String, Weak<Semaphore>>>,
}

/// It ends when it is dropped.
pub(super) struct Turn {
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Turns {
    pub(super) fn new() -> Self {
        Self { all: Arc::new(Semaphore::new(AT_ONCE)), by_person: Mutex::default() }
    }

    /// Gives none if the wait is too long.
    pub(super) async fn wait(&self, person: Option<&str>) -> Option<Turn> {
        let queues = person.map(|name| self.queue_of(name)).into_iter().chain([Arc::clone(&self.all)]);
        let turn = async {
            let mut permits = Vec::new();
            for queue in queues {
                permits.push(queue.acquire_owned().await.ok()?);
            }
            Some(Turn { _permits: permits })
        };
        tokio::time::timeout(LONGEST_WAIT, turn).await.ok()?
    }

    fn queue_of(&self, person: &str) -> Arc<Semaphore> {
        let mut by_person = self.by_person.lock();
        by_person.retain(|_, queue| queue.strong_count() > 0);
        let known = by_person.get(person).and_then(Weak::upgrade);
        let queue = known.unwrap_or_else(|| Arc::new(Semaphore::new(AT_ONCE_PER_PERSON)));
        by_person.insert(person.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn one_person_gets_half_of_the_turns_and_a_turn_that_ends_is_free_again() {
        let turns = Turns::new();
        let mut taken = Vec::new();
        for person in ["ada", "ada", "ada", "bo", "cy", "dee"] {
            taken.push(turns.wait(Some(person)).await);
        }
        assert_eq!(Vec::from_iter(taken.iter().map(Option::is_some)), [true, true, false, true, true, false]);
        taken.remove(0);
        assert!(turns.wait(Some("ada")).await.is_some());
    }
}
