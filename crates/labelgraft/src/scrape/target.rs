//! Fetches one target through the pipeline.

use std::sync::Arc;

use labelgraft_aggregate::{Account, Ended, Pass, Scrape};
use labelgraft_enrich::Snapshot;
use labelgraft_exposition::BadLine;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::clock::{Clock, Start};
use super::error::{ScrapeError, TargetError};
use super::output::Output;
use super::request::ScrapeRequest;
use crate::config::Upstream;
use crate::driver::{Sink, drive};
use crate::telemetry::{ScrapeResult, Telemetry};
use crate::upstream::{Endpoint, FetchError, NoPod, endpoints};

/// What a connection takes before any of its body has come, and the most that its buffers grow to.
const CONNECTION_BYTES: usize = 24 << 10;
pub(super) const MAX_BUFFERED_BYTES: usize = 512 << 10;
const SMALL_BODY_BYTES: usize = 32 << 10;

/// One exporter's part in a scrape.
pub(super) struct Target<'s> {
    pub upstream: &'s Upstream,
    /// The place of its upstream among those of the request.
    pub upstream_index: usize,
    endpoint: Result<Endpoint<'s>, NoPod>,
    context: &'s Context<'s>,
}

/// What all targets of a scrape have in common.
pub(super) struct Context<'s> {
    pub request: &'s ScrapeRequest,
    pub telemetry: &'s Telemetry,
    pub account: &'s Arc<Account>,
    pub start: Start,
}

pub(super) type TargetResult<'s> = Result<Ended<'s>, TargetError>;

/// Where a target's lines go.
pub(super) enum Destination<'a> {
    Stream(&'a mut Output),
    /// The pass keeps them. A body that is not small is read on only with one of the permits.
    Merge {
        large_bodies: &'a Semaphore,
    },
}

impl Destination<'_> {
    fn memory(&self) -> usize {
        if let Self::Stream(output) = self { output.memory() } else { 0 }
    }
}

/// One request to a target. It is counted however it ends, dropped halfway included.
struct Attempt<'a> {
    target: &'a Target<'a>,
    clock: &'a Clock,
    destination: Destination<'a>,
    large_body: Option<SemaphorePermit<'a>>,
    /// The buffer for a pass that writes nothing to it.
    unused: Vec<u8>,
    bytes: usize,
    result: Option<ScrapeResult>,
}

impl<'s> Target<'s> {
    /// Every target of the scrape, in order. A `discover` that finds nothing is one target that fails.
    pub(super) fn all(context: &'s Context<'s>, cluster: &'s Snapshot) -> Vec<Self> {
        let mut targets = Vec::new();
        for (upstream_index, upstream) in context.request.upstreams().iter().enumerate() {
            let target = |endpoint| Self { upstream, upstream_index, endpoint, context };
            match endpoints(upstream, cluster) {
                Ok(found) => targets.extend(found.into_iter().map(Ok).map(target)),
                Err(none) => targets.push(target(Err(none))),
            }
        }
        targets
    }

    /// Its URL as that may be shown, or nothing where no pod was found.
    pub(super) fn name(&self) -> &str {
        self.endpoint.as_ref().map_or("", |endpoint| &endpoint.name)
    }

    /// Adds to an error which target it is about.
    pub(super) fn name_in(&self, error: TargetError) -> ScrapeError {
        let target = match self.name() {
            "" => format!("upstream {}", self.upstream.name()),
            url => format!("upstream {} at {url}", self.upstream.name()),
        };
        ScrapeError::Target { target, error }
    }

    /// A clock for a request that is made now.
    pub(super) fn clock(&self) -> Clock {
        Clock::new(self.context.start, self.context.request.scrape_timeout, self.upstream.timeout)
    }

    /// Counts it as a target that was never asked.
    pub(super) fn skip(&self) -> TargetError {
        self.context.telemetry.target_ended(self.upstream.name(), TargetError::NoTime.result(), 0);
        TargetError::NoTime
    }

    /// Reads the target's body, until the clock runs out or `stop` ends.
    pub(super) async fn fetch(
        &self,
        scrape: &'s Scrape<'s>,
        clock: &Clock,
        destination: Destination<'_>,
        stop: impl Future<Output = ()>,
    ) -> TargetResult<'s> {
        let is_merged = matches!(destination, Destination::Merge { .. });
        let pauses = || if is_merged { TargetError::NoTime } else { TargetError::SlowScraper };
        let mut attempt = Attempt {
            target: self,
            clock,
            destination,
            large_body: None,
            unused: Vec::new(),
            bytes: 0,
            result: None,
        };
        let result = tokio::select! {
            biased;
            () = clock.run_out() => Err(clock.blame(pauses())),
            () = stop => Err(clock.blame(pauses())),
            result = self.read(scrape, &mut attempt) => result,
        };
        attempt.result = Some(result.as_ref().map_or_else(TargetError::result, |_| ScrapeResult::Ok));
        result
    }

    async fn read(
        &self,
        scrape: &'s Scrape<'s>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Ended<'s>, TargetError> {
        let request = self.context.request;
        let endpoint = self.endpoint.as_ref().map_err(|none| FetchError::from(none.clone()))?;
        let mut url = endpoint.url.clone();
        if !request.parameters.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.parameters);
        }
        let client = &request.clients()[self.upstream_index];
        let mut connection = self.context.account.allot();
        connection.resize(CONNECTION_BYTES)?;
        let body = client.fetch(url, request.active.config.limits.body_bytes).await?;
        let mut ended = drive(scrape, self.upstream, endpoint.node, body, attempt).await?;
        drop(connection);
        ended.count_memory(attempt.destination.memory())?;
        Ok(ended)
    }
}

impl Sink for Attempt<'_> {
    type Error = TargetError;

    fn see_input(&mut self, chunk: &[u8]) -> Result<(), TargetError> {
        self.bytes += chunk.len();
        Ok(())
    }

    fn see_pass(&mut self, pass: &mut Pass<'_>) -> Result<(), TargetError> {
        Ok(pass.count_memory(self.bytes.min(MAX_BUFFERED_BYTES) + self.destination.memory())?)
    }

    fn buffer(&mut self) -> &mut Vec<u8> {
        match &mut self.destination {
            Destination::Stream(output) => &mut output.text,
            Destination::Merge { .. } => &mut self.unused,
        }
    }

    /// Bad lines are not logged one by one: the tally has their number and the first.
    async fn flush(&mut self, _: &[BadLine]) -> Result<(), TargetError> {
        match &mut self.destination {
            Destination::Stream(output) => {
                self.clock.pause_for(output.flush()).await.map_err(|_| TargetError::ScraperLeft)?;
            }
            Destination::Merge { large_bodies }
                if self.bytes > SMALL_BODY_BYTES && self.large_body.is_none() =>
            {
                self.large_body = self.clock.pause_for(large_bodies.acquire()).await.ok();
            }
            Destination::Merge { .. } => {}
        }
        Ok(())
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        let Target { upstream, context, .. } = self.target;
        let unfinished = if std::thread::panicking() { ScrapeResult::Panic } else { ScrapeResult::Abandoned };
        context.telemetry.target_ended(upstream.name(), self.result.unwrap_or(unfinished), self.bytes);
    }
}
