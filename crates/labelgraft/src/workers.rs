//! The threads that do the heavy work, away from the one that answers probes.

use std::sync::Arc;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;

/// GPU hosts have hundreds of cores.
const MAX_WORKERS: usize = 4;

/// The thread for watches and reloads, so that no scrape can hold up the cache.
pub(crate) fn background() -> io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(1).thread_name("background").enable_all().build()
}

/// The threads for scrapes, which last as long as the process.
///
/// Each has a runtime of its own, so that a scrape and its connections stay on one thread. A runtime
/// that steals work wakes another thread for each chunk of a body.
pub(crate) struct Workers(Vec<Arc<Handle>>);

impl Workers {
    pub(crate) fn start() -> io::Result<Self> {
        let start = |_| {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let handle = Arc::new(runtime.handle().clone());
            thread::Builder::new()
                .name("worker".into())
                .spawn(move || runtime.block_on(future::pending::<()>()))?;
            Ok(handle)
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        (0..cores.min(MAX_WORKERS)).map(start).collect::<io::Result<_>>().map(Self)
    }

    /// Runs `task` on the first of the workers that have the fewest. Scrapes that do not overlap thus
    /// reuse one thread's memory.
    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        let worker = self.0.iter().min_by_key(|worker| Arc::strong_count(worker)).expect("there is a core");
        let in_use = Arc::clone(worker);
        worker.spawn(async move {
            let _in_use = in_use;
            task.await
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn tasks_that_overlap_are_spread_over_all_workers() {
        let workers = Workers::start().unwrap();
        let (sender, threads) = mpsc::channel();
        for sender in vec![sender; workers.0.len()] {
            workers.spawn(async move {
                sender.send(thread::current().id()).unwrap();
                future::pending::<()>().await;
            });
        }
        assert_eq!(threads.iter().take(workers.0.len()).collect::<HashSet<_>>().len(), workers.0.len());
    }
}
