//! Fetches one target through the pipeline.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use labelgraft_aggregate::{Ended, Scrape};
use labelgraft_enrich::Snapshot;
use labelgraft_exposition::BadLine;
use tokio::time::{Instant, timeout_at};

use super::error::{ScrapeError, TargetError};
use super::output::Output;
use super::request::ScrapeRequest;
use crate::config::Upstream;
use crate::driver::{Sink, drive};
use crate::telemetry::{ScrapeResult, Telemetry};
use crate::upstream::{Endpoint, FetchError, NoPod, endpoints};

/// One exporter's part in a scrape.
pub(super) struct Target<'s> {
    pub upstream: &'s Upstream,
    /// The place of its upstream among those of the request.
    pub upstream_index: usize,
    /// Whether the merge could wait no longer, which is a timeout and not the scraper's leaving.
    pub is_cut_off: AtomicBool,
    endpoint: Result<Endpoint<'s>, NoPod>,
    request: &'s ScrapeRequest,
    telemetry: &'s Telemetry,
    /// When the scrape started.
    started: Instant,
}

/// One request to a target. It is counted however it ends, dropped halfway included.
struct Attempt<'a> {
    target: &'a Target<'a>,
    /// `None` in a merged scrape, where the pass keeps the lines.
    output: Option<&'a mut Output>,
    /// The buffer for a pass that writes nothing to it.
    unused: Vec<u8>,
    bytes: usize,
    result: Option<ScrapeResult>,
}

impl<'s> Target<'s> {
    /// Every target of the scrape, in order. A `discover` that finds nothing is one target that fails.
    pub(super) fn all(
        request: &'s ScrapeRequest,
        cluster: &'s Snapshot,
        telemetry: &'s Telemetry,
        started: Instant,
    ) -> Vec<Self> {
        let mut targets = Vec::new();
        for (upstream_index, upstream) in request.upstreams().iter().enumerate() {
            let target = |endpoint| {
                let is_cut_off = AtomicBool::new(false);
                Self { upstream, upstream_index, is_cut_off, endpoint, request, telemetry, started }
            };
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

    /// Reads the target's body, within its upstream's timeout. Its lines stream to `output`, if there is one.
    pub(super) async fn fetch(
        &self,
        scrape: &'s Scrape<'s>,
        output: Option<&mut Output>,
    ) -> Result<Ended<'s>, TargetError> {
        let mut attempt = Attempt { target: self, output, unused: Vec::new(), bytes: 0, result: None };
        let timeout = self.request.timeout_of(self.upstream);
        let result = timeout_at(self.started + timeout, self.read(scrape, &mut attempt)).await;
        let result = result.unwrap_or(Err(TargetError::Timeout(timeout)));
        attempt.result = Some(result.as_ref().map_or_else(TargetError::result, |_| ScrapeResult::Ok));
        result
    }

    async fn read(
        &self,
        scrape: &'s Scrape<'s>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Ended<'s>, TargetError> {
        let request = self.request;
        let endpoint = self.endpoint.as_ref().map_err(|none| FetchError::from(none.clone()))?;
        let mut url = endpoint.url.clone();
        if !request.parameters.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.parameters);
        }
        let client = &request.clients()[self.upstream_index];
        let body = client.fetch(url, request.active.config.limits.body_bytes).await?;
        drive(scrape, &self.upstream.recipe, endpoint.node, body, attempt).await
    }
}

impl Sink for Attempt<'_> {
    type Error = TargetError;

    fn see_input(&mut self, chunk: &[u8]) -> Result<(), TargetError> {
        self.bytes += chunk.len();
        Ok(())
    }

    fn buffer(&mut self) -> &mut Vec<u8> {
        match &mut self.output {
            Some(output) => &mut output.text,
            None => &mut self.unused,
        }
    }

    /// Bad lines are not logged one by one: the tally has their number and the first.
    async fn flush(&mut self, _: &[BadLine]) -> Result<(), TargetError> {
        match &mut self.output {
            Some(output) => output.flush().await.map_err(|_| TargetError::ScraperLeft),
            None => Ok(()),
        }
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        let Target { upstream, telemetry, is_cut_off, .. } = self.target;
        let unfinished =
            if is_cut_off.load(Relaxed) { ScrapeResult::Timeout } else { ScrapeResult::Abandoned };
        telemetry.target_ended(upstream.name(), self.result.unwrap_or(unfinished), self.bytes);
    }
}
