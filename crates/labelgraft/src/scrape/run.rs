//! One scrape, from its wait in the queue to its last byte.

use std::sync::Arc;

use labelgraft_aggregate::{Answer, Ended, Fetched, Mode, Scrape};
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout};

use super::error::{ScrapeError, TargetError};
use super::fan_out::fetch_all;
use super::output::Output;
use super::request::ScrapeRequest;
use super::target::Target;
use crate::history::LastScrape;
use crate::proxy::Proxy;
use crate::queue::Permit;
use crate::telemetry::ScrapeResult;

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
        let scraped = self.scrape(&mut output).await;
        self.result = scraped.as_ref().map_or_else(ScrapeError::result, |_| ScrapeResult::Ok);
        let send_timeout = self.request.send_timeout();
        drop(self);
        match scraped {
            // What the scraper has yet to take is memory, which only the permits bound.
            Ok(_permit) => drop(timeout(send_timeout, output.finish()).await),
            Err(error) => output.fail(error).await,
        }
    }

    /// Leaves the body's last part in `output`, and gives the permit that it still has.
    async fn scrape(&self, output: &mut Output) -> Result<Permit, ScrapeError> {
        let request = &self.request;
        let inventory = &request.active.inventory;
        inventory.check_synced()?;
        let permit = self.proxy.queue.wait(self.started + request.queue_timeout()).await?;

        let snapshot = inventory.snapshot()?;
        let recipes = request.upstreams().iter().map(|upstream| &upstream.recipe);
        let mut scrape =
            Scrape::new(&snapshot, recipes, request.mode(), request.active.config.limits.pipeline);
        if !request.parameters.is_empty() {
            scrape = scrape.without_rollups();
        }

        let targets = Target::all(request, &snapshot, &self.proxy.telemetry, self.started);
        let results = match request.mode() {
            Mode::Stream => Ok(vec![targets[0].fetch(&scrape, Some(output)).await]),
            Mode::Merge => fetch_all(&targets, &scrape, self.started, request.scrape_timeout).await,
        };
        let mut attempts = vec![Attempts::default(); request.upstreams().len()];
        let mut answer = results.and_then(|results| self.complete(&scrape, &targets, results, &mut attempts));
        self.record(attempts, &mut answer);

        match timeout(request.send_timeout(), output.write_all(answer?.into_pieces())).await {
            Ok(Ok(())) => Ok(permit),
            _ => Err(ScrapeError::ScraperLeft),
        }
    }

    /// Makes the answer of the targets that gave their bodies, and notes the others in `attempts`.
    fn complete<'s>(
        &self,
        scrape: &Scrape<'s>,
        targets: &'s [Target<'s>],
        results: Vec<Result<Ended<'s>, TargetError>>,
        attempts: &mut [Attempts],
    ) -> Result<Answer, ScrapeError> {
        let mut fetched = Vec::new();
        for (target, result) in targets.iter().zip(results) {
            let attempts = &mut attempts[target.upstream_index];
            attempts.targets += 1;
            match result.map_err(|error| target.name_in(error)) {
                Ok(ended) => fetched.push(Fetched::answered(target.name(), ended)),
                Err(error) if self.request.mode() == Mode::Stream => return Err(error),
                Err(error) => {
                    attempts.failures.push(error.to_string());
                    fetched.push(Fetched::failed(target.name(), &target.upstream.recipe));
                }
            }
        }
        let failures: Vec<_> = attempts.iter().flat_map(|attempts| &attempts.failures).collect();
        match failures.first() {
            Some(&first) if failures.len() == targets.len() => Err(ScrapeError::NoTarget(first.clone())),
            _ => Ok(scrape.complete(fetched)?),
        }
    }

    /// Tells the metrics, the log and the status page how each upstream fared.
    fn record(&self, attempts: Vec<Attempts>, answer: &mut Result<Answer, ScrapeError>) {
        let mut summaries = answer.as_mut().map(Answer::take_summaries).unwrap_or_default().into_iter();
        for (upstream, Attempts { targets, mut failures }) in self.request.upstreams().iter().zip(attempts) {
            let mut summary = summaries.next();
            if failures.len() == targets {
                summary = None;
            }
            if let Some(summary) = &summary {
                self.proxy.telemetry.tallied(upstream.name(), summary.tally());
            }
            if let Err(error) = answer
                && failures.is_empty()
            {
                failures.push(error.to_string());
            }
            let ended = std::time::Instant::now();
            let last = LastScrape { ended, took: self.started.elapsed(), targets, failures, summary };
            self.proxy.history.record(upstream.name(), last);
        }
    }
}
