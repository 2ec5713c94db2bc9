//! A scraper that keeps nothing: the tests' client would hold gigabytes of body.

use std::io::{self, BufReader, Read};
use std::time::{Duration, Instant};

use ureq::Agent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Plain,
    Gzip,
}

/// Scrapes one URL, over one connection for as long as the server keeps it open.
pub(crate) struct Scraper {
    agent: Agent,
    url: String,
    encoding: Encoding,
}

impl Scraper {
    pub(crate) fn new(url: String, encoding: Encoding) -> Self {
        let config = Agent::config_builder().proxy(None).timeout_global(Some(Duration::from_secs(600)));
        Self { agent: config.build().into(), url, encoding }
    }

    /// The body of a successful response, still in the encoding that was asked for.
    pub(crate) fn open(&self) -> impl Read + use<> {
        let Self { agent, url, encoding } = self;
        let asked = if *encoding == Encoding::Gzip { "gzip" } else { "identity" };
        let response = agent.get(url).header("Accept-Encoding", asked).call();
        let response = response.unwrap_or_else(|error| panic!("GET {url}: {error}"));
        let given = response.headers().get("Content-Encoding").and_then(|value| value.to_str().ok());
        assert_eq!(given.unwrap_or("identity"), asked, "{url} did not answer in {asked}");
        response.into_body().into_reader()
    }

    /// Reads a whole response, and gives the length of its body.
    pub(crate) fn scrape(&self) -> u64 {
        let copied = io::copy(&mut BufReader::with_capacity(1 << 17, self.open()), &mut io::sink());
        copied.unwrap_or_else(|error| panic!("GET {}: {error}", self.url))
    }

    /// How long a scrape takes, to its last byte.
    pub(crate) fn time(&self) -> Duration {
        let start = Instant::now();
        self.scrape();
        start.elapsed()
    }
}
