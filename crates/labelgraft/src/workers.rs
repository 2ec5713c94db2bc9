//! The threads that do the heavy work, away from the one that answers probes.

use std::sync::Arc;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;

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

    /// Runs `task` on the first of the workers that have the fewest. Scrapes that do not overlap thus
    /// reuse one thread's memory.
    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        let worker =
            self.for_scrapes.iter().min_by_key(|worker| Arc::strong_count(worker)).expect("there is a core");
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
        let workers = Workers::start(&background().unwrap()).unwrap();
        let count = workers.for_scrapes.len();
        let (sender, threads) = mpsc::channel();
        for sender in vec![sender; count] {
            workers.spawn(async move {
                sender.send(thread::current().id()).unwrap();
                future::pending::<()>().await;
            });
        }
        assert_eq!(threads.iter().take(count).collect::<HashSet<_>>().len(), count);
    }
}
