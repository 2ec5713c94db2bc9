//! The threads that do the heavy work, away from the one that answers probes.

use std::sync::Arc;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle, Runtime};

/// GPU hosts have hundreds of cores.
const MAX_WORKERS: usize = 4;

/// The thread for watches, reloads and the proxy's own pages, so that no scrape can hold them up.
pub(crate) fn background() -> io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(1).thread_name("background").enable_all().build()
}

pub(crate) struct Workers {
    pub background: Handle,
    /// Threads that last as long as the process. Each has a runtime of its own, so that a scrape and its
    /// connections stay on one. A runtime that steals work wakes another thread for each chunk of a body.
    for_scrapes: Vec<Arc<Handle>>,
}

impl Workers {
    pub(crate) fn start(background: &Runtime) -> io::Result<Self> {
        let start = |_| {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let handle = Arc::new(runtime.handle().clone());
            thread::Builder::new()
                .name("worker".into())
                .spawn(move || runtime.block_on(future::pending::<()>()))?;
            Ok(handle)
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let for_scrapes = (0..cores.min(MAX_WORKERS)).map(start).collect::<io::Result<_>>()?;
        Ok(Self { background: background.handle().clone(), for_scrapes })
    }

    /// Puts all work on the runtime of a test, so that it runs on that runtime's clock.
    #[cfg(test)]
    pub(crate) fn on_this_runtime() -> Self {
        Self { background: Handle::current(), for_scrapes: vec![Arc::new(Handle::current())] }
    }

    /// The thread of all merges. The allocator keeps what a thread has freed for that thread, so on several
    /// of them merges could keep several times their budget.
    pub(crate) fn for_merges(&self) -> Arc<Handle> {
        Arc::clone(&self.for_scrapes[0])
    }

    /// The first of the threads that have the fewest scrapes, so that scrapes which do not overlap reuse
    /// one thread's memory. A scrape counts for as long as it keeps the handle.
    pub(crate) fn least_busy(&self) -> Arc<Handle> {
        Arc::clone(
            self.for_scrapes.iter().min_by_key(|worker| Arc::strong_count(worker)).expect("there is a core"),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn scrapes_share_a_thread_unless_they_overlap() {
        let background = background().unwrap();
        let workers = Workers::start(&background).unwrap();
        let thread_of = |worker: &Arc<Handle>| {
            background.block_on(worker.spawn(async { thread::current().id() })).unwrap()
        };

        let first = thread_of(&workers.least_busy());
        assert_eq!(thread_of(&workers.least_busy()), first);
        let overlapping: Vec<_> = workers.for_scrapes.iter().map(|_| workers.least_busy()).collect();
        assert_eq!(overlapping.iter().map(thread_of).collect::<HashSet<_>>().len(), overlapping.len());
    }
}
