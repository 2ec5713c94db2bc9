//! Runs one scrape on a worker thread, from the wait for its turn to its last byte.

mod error;
mod merge;
mod output;
mod target;
mod turns;

use std::ops::Range;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use labelgraft_aggregate::{Finished, Mode, Scrape, Target};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_util::task::AbortOnDropHandle;

pub(crate) use self::error::{ScrapeError, TargetError};
use self::output::Output;
pub(crate) use self::output::{HOLD_BACK, Message};
use self::target::Job;
use self::turns::Turn;
pub(crate) use self::turns::Turns;
use crate::config::Upstream;
use crate::history::LastScrape;
use crate::proxy::{Active, Proxy};
use crate::telemetry::Verdict;

/// What a scraper asks for.
pub(crate) struct Order {
    pub route: String,
    pub active: Arc<Active>,
    /// Which of the config's upstreams.
    pub upstreams: Range<usize>,
    /// Passed on to the exporter.
    pub parameters: Vec<(String, String)>,
    pub gzip: bool,
    /// How long the scraper can wait, if it says.
    pub patience: Option<Duration>,
}

/// A running scrape. Dropping it ends the scrape and its requests.
pub(crate) struct Running {
    messages: mpsc::Receiver<Message>,
    _task: AbortOnDropHandle<()>,
}

impl Running {
    pub(crate) async fn next(&mut self) -> Message {
        std::future::poll_fn(|context| self.poll_next(context)).await
    }

    /// A scrape that ends without its last part has failed.
    pub(crate) fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Message> {
        self.messages
            .poll_recv(context)
            .map(|message| message.unwrap_or(Message::Failed(ScrapeError::Crashed)))
    }
}

pub(crate) fn start(proxy: &Arc<Proxy>, order: Order) -> Running {
    let (mut output, messages) = Output::new(order.gzip, proxy.telemetry.response_bytes(&order.route));
    proxy.telemetry.scrape_began();
    let worker = proxy.workers.least_busy();
    let mut run = Run {
        proxy: Arc::clone(proxy),
        order,
        started: Instant::now(),
        verdict: Verdict::Abandoned,
        _worker: Arc::clone(&worker),
    };
    let task = worker.spawn(async move {
        let result = run.scrape(&mut output).await;
        run.verdict = result.as_ref().map_or_else(ScrapeError::verdict, |_| Verdict::Ok);
        let allowance = run.allowance();
        drop(run);
        match result {
            // What the scraper has yet to take is memory, which only the turns bound.
            Ok(_turn) => drop(timeout(allowance, output.finish()).await),
            Err(error) => output.fail(error).await,
        }
    });
    Running { messages, _task: AbortOnDropHandle::new(task) }
}

struct Run {
    proxy: Arc<Proxy>,
    order: Order,
    started: Instant,
    verdict: Verdict,
    _worker: Arc<Handle>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.proxy.telemetry.scrape_ended(&self.order.route, self.verdict, self.started.elapsed());
    }
}

/// A target, and what became of it.
type Fetched<'s> = (&'s Job<'s>, Result<labelgraft_aggregate::Pass<'s>, TargetError>);

impl Run {
    fn upstreams(&self) -> &[Upstream] {
        &self.order.active.config.upstreams[self.order.upstreams.clone()]
    }

    /// How long an upstream has, from the start of the scrape.
    fn time_for(&self, upstream: &Upstream) -> Duration {
        self.order.patience.map_or(upstream.timeout, |patience| patience.min(upstream.timeout))
    }

    /// How long the scraper has to take what is ready. One that reads a drop at a time must not keep its
    /// turn for ever.
    fn allowance(&self) -> Duration {
        self.upstreams().iter().map(|upstream| upstream.timeout).max().unwrap_or_default()
    }

    /// Leaves the body's last part in `output`, and gives the turn that it still holds.
    async fn scrape(&self, output: &mut Output) -> Result<Turn, ScrapeError> {
        let Active { config, inventory, .. } = &*self.order.active;
        inventory.check_synced()?;
        let longest =
            self.upstreams().iter().map(|upstream| self.time_for(upstream)).max().unwrap_or_default();
        let turn = self.proxy.turns.wait(self.started + longest).await?;

        let snapshot = inventory.snapshot()?;
        let mode = match self.upstreams() {
            [only] if !only.is_merged() => Mode::Stream,
            _ => Mode::Merge,
        };
        let recipes = self.upstreams().iter().map(|upstream| &upstream.recipe);
        let scrape = Scrape::new(&snapshot, recipes, mode, config.limits.pipeline);
        let scrape = if self.order.parameters.is_empty() { scrape } else { scrape.without_rollups() };

        let jobs = Job::all(self, &snapshot);
        let fetched = match mode {
            Mode::Stream => Ok(vec![(&jobs[0], jobs[0].fetch(&scrape, Some(output)).await)]),
            Mode::Merge => merge::fetch_all(&jobs, &scrape, self.started, self.order.patience).await,
        };
        let pieces = self.conclude(&scrape, mode, fetched)?;

        let send = async {
            for piece in pieces {
                output.write(&piece).await?;
            }
            Ok::<_, output::ScraperLeft>(())
        };
        match timeout(self.allowance(), send).await {
            Ok(Ok(())) => Ok(turn),
            _ => Err(ScrapeError::ScraperLeft),
        }
    }

    /// Finishes the pipeline, and records how each upstream fared.
    fn conclude<'s>(
        &self,
        scrape: &Scrape<'s>,
        mode: Mode,
        fetched: Result<Vec<Fetched<'s>>, ScrapeError>,
    ) -> Result<Vec<Vec<u8>>, ScrapeError> {
        let (mut targets, mut failures) = (Vec::new(), Vec::new());
        let mut counts = vec![0; self.upstreams().len()];
        let finished = fetched.and_then(|fetched| {
            for (job, result) in fetched {
                counts[job.index] += 1;
                let pass = match result.map_err(|error| job.blame(error)) {
                    Ok(pass) => Some(pass),
                    Err(error) if mode == Mode::Stream => return Err(error),
                    Err(error) => {
                        failures.push((job.index, error.to_string()));
                        None
                    }
                };
                targets.push(Target { recipe: &job.upstream.recipe, name: job.name(), pass });
            }
            match failures.first() {
                Some((_, first)) if failures.len() == targets.len() => {
                    Err(ScrapeError::NoTarget(first.clone()))
                }
                _ => Ok(scrape.finish(targets)?),
            }
        });

        let (result, mut reports) = match finished {
            Ok(Finished { pieces, reports }) => (Ok(pieces), reports.into_iter()),
            Err(error) => (Err(error), Vec::new().into_iter()),
        };
        for (index, (upstream, targets)) in self.upstreams().iter().zip(counts).enumerate() {
            let mut failures: Vec<_> =
                failures.extract_if(.., |(own, _)| *own == index).map(|(_, why)| why).collect();
            let report = reports.next().filter(|_| failures.len() < targets);
            if failures.is_empty() {
                failures.extend(result.as_ref().err().map(ToString::to_string));
            }
            if let Some(report) = &report {
                self.proxy.telemetry.tallied(upstream.name(), &report.tally);
            }
            let (ended, took) = (std::time::Instant::now(), self.started.elapsed());
            self.proxy.history.record(upstream.name(), LastScrape { ended, took, targets, failures, report });
        }
        result
    }
}
