//! The present, from one scrape of a running labelgraft.

use labelgraft_exposition::{BodyError, Event, Format, Next, Parser, Sample, unescape};
use labelgraft_figures::facts::{Fact, Facts};
use labelgraft_figures::{Gauge, Labels, Point, Samples, Series};
use tokio::sync::Mutex;

use crate::{Endpoint, SourceError, UPSTREAM_UP};

const LINE_BYTES: usize = 1 << 20;

/// A running labelgraft. It knows the present of the GPUs that it scrapes.
#[derive(Debug)]
pub struct Proxy {
    endpoint: Endpoint,
    /// Requests scrape in turn, so that they never take more than one of the proxy's places for scrapes.
    turn: Mutex<()>,
}

impl Proxy {
    /// A URL without a path stands for the proxy's `/metrics`.
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, turn: Mutex::default() }
    }

    /// The ledger and the wanted facts of one scrape. `filtered` are the labels that the filters read.
    pub async fn scrape(&self, wanted: &[Fact], filtered: &[&str]) -> Result<(Samples, Facts), SourceError> {
        let _turn = self.turn.lock().await;
        let mut url = self.endpoint.url().clone();
        if url.path() == "/" {
            url.set_path("/metrics");
        }
        let mut response = self.endpoint.get(url, "text/plain;version=0.0.4").await?;

        let mut samples = Samples::default();
        let mut facts = Facts::default();
        let mut sink = |event: Event<'_>| {
            let Event::Sample(_, sample) = event else { return Next::Continue };
            let value = sample.value();
            if !value.is_finite() {
                return Next::Continue;
            }
            if let Some(gauge) = Gauge::named(sample.name()) {
                samples
                    .add(gauge, Series { labels: labels(sample), points: vec![Point { millis: 0, value }] });
            } else if let Some(&fact) = wanted.iter().find(|fact| fact.metric == sample.name()) {
                facts.add(fact, labels(sample).only(&fact.labels(filtered)), value);
            } else if sample.name() != UPSTREAM_UP {
                return Next::SkipName;
            } else if value == 0.0 {
                samples.note_upstream_down(labels(sample).get("upstream"));
            }
            Next::Continue
        };
        let malformed = |error: BodyError| SourceError::Malformed(error.to_string());
        let mut parser = Parser::new(Format::Text, LINE_BYTES);
        while let Some(chunk) = response.chunk().await? {
            parser.feed(&chunk, &mut sink).map_err(malformed)?;
        }
        parser.finish(&mut sink).map_err(malformed)?;
        Ok((samples, facts))
    }
}

fn labels(sample: Sample<'_>) -> Labels {
    sample.labels().map(|label| (label.name, unescape(label.value))).collect()
}
