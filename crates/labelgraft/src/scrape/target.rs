//! Fetches one target through the pipeline.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use labelgraft_aggregate::{Pass, Scrape};
use labelgraft_enrich::Snapshot;
use tokio::time::timeout_at;

use super::output::Output;
use super::{Run, ScrapeError, TargetError};
use crate::config::Upstream;
use crate::telemetry::Verdict;
use crate::upstream::{Endpoint, FetchError, NoPod, endpoints};

pub(super) struct Job<'s> {
    run: &'s Run,
    /// Of its upstream, among those of the scrape.
    pub index: usize,
    pub upstream: &'s Upstream,
    endpoint: Result<Endpoint<'s>, NoPod>,
    /// The merge could wait no longer, which is a timeout and not the scraper's leaving.
    pub is_cut_off: AtomicBool,
}

/// Counts the request however it ends, dropped halfway included.
struct Attempt<'a> {
    job: &'a Job<'a>,
    verdict: Option<Verdict>,
    bytes: usize,
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        let dropped = if self.job.is_cut_off.load(Relaxed) { Verdict::Timeout } else { Verdict::Abandoned };
        self.job.run.proxy.telemetry.target_ended(
            self.job.upstream.name(),
            self.verdict.unwrap_or(dropped),
            self.bytes,
        );
    }
}

impl<'s> Job<'s> {
    /// Every target of the scrape, in order. A `discover` that finds nothing is one target that fails.
    pub(super) fn all(run: &'s Run, cluster: &'s Snapshot) -> Vec<Self> {
        let mut jobs = Vec::new();
        for (index, upstream) in run.upstreams().iter().enumerate() {
            let job = |endpoint| Self { run, index, upstream, endpoint, is_cut_off: AtomicBool::new(false) };
            match endpoints(upstream, cluster) {
                Ok(found) => jobs.extend(found.into_iter().map(Ok).map(job)),
                Err(none) => jobs.push(job(Err(none))),
            }
        }
        jobs
    }

    pub(super) fn name(&self) -> &str {
        self.endpoint.as_ref().map_or("", |endpoint| &endpoint.name)
    }

    pub(super) fn blame(&self, error: TargetError) -> ScrapeError {
        let target = match self.name() {
            "" => format!("upstream {}", self.upstream.name()),
            url => format!("upstream {} at {url}", self.upstream.name()),
        };
        ScrapeError::Target { target, error }
    }

    /// Without `output`, the pass holds the target's series.
    pub(super) async fn fetch(
        &self,
        scrape: &'s Scrape<'s>,
        output: Option<&mut Output>,
    ) -> Result<Pass<'s>, TargetError> {
        let mut attempt = Attempt { job: self, verdict: None, bytes: 0 };
        let time = self.run.time_for(self.upstream);
        let result = timeout_at(self.run.started + time, self.pump(scrape, output, &mut attempt.bytes)).await;
        let result = result.unwrap_or(Err(TargetError::Timeout(time)));
        attempt.verdict = Some(result.as_ref().map_or_else(TargetError::verdict, |_| Verdict::Ok));
        result
    }

    async fn pump(
        &self,
        scrape: &'s Scrape<'s>,
        mut output: Option<&mut Output>,
        bytes: &mut usize,
    ) -> Result<Pass<'s>, TargetError> {
        let order = &self.run.order;
        let endpoint = self.endpoint.as_ref().map_err(|none| FetchError::from(none.clone()))?;
        let mut url = endpoint.url.clone();
        if !order.parameters.is_empty() {
            url.query_pairs_mut().extend_pairs(&order.parameters);
        }
        let client = &order.active.clients[order.upstreams.start + self.index];
        let mut body = client.fetch(url, order.active.config.limits.body_bytes).await?;

        let mut pass = scrape.open(&self.upstream.recipe, endpoint.node, body.format);
        let mut unused = Vec::new();
        while let Some(chunk) = body.next().await? {
            *bytes += chunk.len();
            pass.feed(chunk, output.as_mut().map_or(&mut unused, |output| &mut output.text))?;
            if let Some(output) = &mut output {
                output.flush().await.map_err(|_| TargetError::ScraperLeft)?;
            }
        }
        pass.end(output.map_or(&mut unused, |output| &mut output.text))?;
        Ok(pass)
    }
}
