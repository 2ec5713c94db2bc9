//! One scrape, from its wait in the queue to its last byte.

use std::future::pending;
use std::sync::Arc;

use labelgraft_aggregate::{Account, Answer, Fetched, Mode, Scrape, Summary};
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout};

use super::clock::Start;
use super::error::{ScrapeError, TargetError};
use super::fan_out::fetch_all;
use super::later::snapshots_after;
use super::output::Output;
use super::request::ScrapeRequest;
use super::target::{Context, Destination, Target, TargetResult};
use crate::history::LastScrape;
use crate::panics;
use crate::proxy::Proxy;
use crate::queue::{Busy, Permit};
use crate::telemetry::ScrapeResult;

/// A scrape starts only when this much memory is free, which is all that a small one needs.
const FIRST_RESERVATION: usize = 1 << 20;

/// A scrape that has begun. It is counted when it is dropped, however it ends.
pub(super) struct Run {
    proxy: Arc<Proxy>,
    request: ScrapeRequest,
    started: Instant,
    result: ScrapeResult,
    /// The scrape counts as its worker's load for as long as it keeps this.
    _worker: Arc<Handle>,
}

/// How one upstream's targets fared.
#[derive(Clone, Default)]
struct Attempts {
    targets: usize,
    failures: Vec<String>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.proxy.telemetry.scrape_ended(&self.request.route, self.result, self.started.elapsed());
    }
}

impl Run {
    pub(super) fn new(proxy: Arc<Proxy>, request: ScrapeRequest, worker: Arc<Handle>) -> Self {
        proxy.telemetry.scrape_began();
        Self { proxy, request, started: Instant::now(), result: ScrapeResult::Abandoned, _worker: worker }
    }

    /// Sends the whole body, or the reason why there is none.
    pub(super) async fn answer(mut self, mut output: Output) {
        let scraped = match panics::catch(self.scrape(&mut output)).await {
            Ok(scraped) => scraped,
            Err(panic) => {
                self.record(self.no_attempts(), Err(panic.to_string()));
                Err(panic.into())
            }
        };
        self.result = scraped.as_ref().map_or_else(ScrapeError::result, |_| ScrapeResult::Ok);
        let send_timeout = self.request.send_timeout();
        drop(self);
        match scraped {
            // The permit is kept until the server has taken the last part.
            Ok(_permit) => drop(timeout(send_timeout, output.finish()).await),
            Err(error) => output.fail(error).await,
        }
    }

    /// Leaves the body's last part in `output`, and gives the permit that it still has.
    async fn scrape(&self, output: &mut Output) -> Result<Permit, ScrapeError> {
        let request = &self.request;
        request.active.inventory.check_synced()?;
        let deadline = self.started + request.queue_timeout();
        let permit = self.proxy.queue.wait(deadline).await?;

        let mut attempts = self.no_attempts();
        let mut answer = self.read_within_budget(deadline, output, &mut attempts).await;
        let summaries = answer.as_mut().map(|answer| std::mem::take(&mut answer.summaries));
        self.record(attempts, summaries.map_err(|error| error.to_string()));

        // The rest of the answer stays, so that its memory counts while the pieces are sent.
        let answer = answer?;
        match timeout(request.send_timeout(), output.write_all(answer.pieces)).await {
            Ok(Ok(())) => Ok(permit),
            _ => Err(ScrapeError::ScraperLeft),
        }
    }

    /// A merge that other scrapes crowd out has sent nothing yet. It waits for more room, and starts again.
    async fn read_within_budget(
        &self,
        deadline: Instant,
        output: &mut Output,
        attempts: &mut [Attempts],
    ) -> Result<Answer, ScrapeError> {
        let mut room = FIRST_RESERVATION;
        loop {
            let account = self.proxy.memory.open_account(room, deadline).await?;
            let result = self.read(&account, output, attempts).await;
            let may_retry = self.request.mode() == Mode::Merge && Instant::now() < deadline;
            match &result {
                Err(ScrapeError::Memory(error)) if may_retry && let Some(more) = error.room_for_retry() => {
                    room = more;
                }
                _ => return result,
            }
        }
    }

    /// Reads all targets once.
    async fn read(
        &self,
        account: &Arc<Account>,
        output: &mut Output,
        attempts: &mut [Attempts],
    ) -> Result<Answer, ScrapeError> {
        let request = &self.request;
        let start = Start { at: self.started, queued: self.started.elapsed() };
        let inventory = &request.active.inventory;
        let snapshot = inventory.snapshot()?;
        let mut snapshots_allotment = account.allot();
        snapshots_allotment.resize(snapshot.memory())?;
        let later = snapshots_after(&snapshot, inventory, snapshots_allotment);

        let recipes = request.upstreams().iter().map(|upstream| &upstream.recipe);
        let limits = request.active.config.limits.pipeline;
        let mut scrape = Scrape::new(&snapshot, recipes, request.mode(), limits)
            .with_later(&later)
            .with_account(Arc::clone(account));
        if !request.parameters.is_empty() {
            scrape = scrape.without_rollups();
        }

        let context = Context { request, telemetry: &self.proxy.telemetry, account, start };
        let targets = Target::all(&context, &snapshot);
        let results = match request.mode() {
            Mode::Stream => {
                vec![
                    targets[0]
                        .fetch(&scrape, &targets[0].clock(), Destination::Stream(output), pending())
                        .await,
                ]
            }
            Mode::Merge => fetch_all(&targets, &scrape, &self.proxy.sockets, self.started, request).await?,
        };
        self.complete(&scrape, &targets, results, attempts)
    }

    /// Makes the answer of the targets that gave their bodies, and notes the others in `attempts`.
    fn complete<'s>(
        &self,
        scrape: &Scrape<'s>,
        targets: &'s [Target<'s>],
        results: Vec<TargetResult<'s>>,
        attempts: &mut [Attempts],
    ) -> Result<Answer, ScrapeError> {
        let mut fetched = Vec::new();
        let mut has_answer = false;
        let mut first_failure = None;
        for (target, result) in targets.iter().zip(results) {
            let attempts = &mut attempts[target.upstream_index];
            attempts.targets += 1;
            let recipe = &target.upstream.recipe;
            match result {
                Ok(ended) => {
                    fetched.push(Fetched::answered(target.name(), ended));
                    has_answer = true;
                }
                Err(TargetError::Memory(error)) => return Err(error.into()),
                Err(error) if self.request.mode() == Mode::Stream => return Err(target.name_in(error)),
                Err(error @ TargetError::NoTime) => {
                    attempts.failures.push(target.name_in(error).to_string());
                    fetched.push(Fetched::skipped(target.name(), recipe));
                }
                Err(error) => {
                    let failure = target.name_in(error).to_string();
                    first_failure.get_or_insert_with(|| failure.clone());
                    attempts.failures.push(failure);
                    fetched.push(Fetched::failed(target.name(), recipe));
                }
            }
        }
        if !has_answer {
            return Err(first_failure.map_or(Busy.into(), ScrapeError::NoTarget));
        }
        Ok(scrape.complete(fetched)?)
    }

    fn no_attempts(&self) -> Vec<Attempts> {
        vec![Attempts::default(); self.request.upstreams().len()]
    }

    /// Tells the metrics, the log and the status page how each upstream fared. The error is that of the
    /// whole scrape.
    fn record(&self, attempts: Vec<Attempts>, summaries: Result<Vec<Summary>, String>) {
        let error = summaries.as_ref().err().cloned();
        let mut summaries = summaries.unwrap_or_default().into_iter();
        for (upstream, Attempts { targets, mut failures }) in self.request.upstreams().iter().zip(attempts) {
            let mut summary = summaries.next();
            if failures.len() == targets {
                summary = None;
            }
            if let Some(summary) = &summary {
                self.proxy.telemetry.tallied(upstream.name(), &summary.tally);
            }
            if failures.is_empty() {
                failures.extend(error.clone());
            }
            let ended = std::time::Instant::now();
            let last = LastScrape { ended, took: self.started.elapsed(), targets, failures, summary };
            self.proxy.history.record(upstream.name(), last);
        }
    }
}
