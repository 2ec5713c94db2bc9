//! The proxy's own series in one of the demo's scrapes.

use labelgraft_exposition::{Event, Format, Next, Parser, unescape};
use labelgraft_figures::Labels;

/// Each sample's metric, labels and value.
pub(super) struct Scrape(pub Vec<(String, Labels, f64)>);

impl Scrape {
    pub(super) fn parse(text: &str) -> anyhow::Result<Self> {
        let mut samples = Vec::new();
        let mut sink = |event: Event<'_>| {
            let Event::Sample(_, sample) = event else { return Next::Continue };
            if !sample.name().starts_with("labelgraft_") {
                return Next::SkipName;
            }
            let labels = sample.labels().map(|label| (label.name, unescape(label.value))).collect();
            samples.push((sample.name().to_owned(), labels, sample.value()));
            Next::Continue
        };
        let mut parser = Parser::new(Format::Text, text.len());
        parser.feed(text.as_bytes(), &mut sink)?;
        parser.finish(&mut sink)?;
        Ok(Self(samples))
    }

    pub(super) fn all<'a>(&'a self, metric: &'a str) -> impl Iterator<Item = (&'a Labels, f64)> {
        self.0.iter().filter(move |(name, ..)| name == metric).map(|(_, labels, value)| (labels, *value))
    }

    /// The values of all metrics that have just these labels.
    pub(super) fn values(&self, labels: &Labels) -> Vec<(String, f64)> {
        let own = self.0.iter().filter(|(_, own, _)| own == labels);
        own.map(|(name, _, value)| (name.clone(), *value)).collect()
    }

    /// A metric's first series of one workload.
    pub(super) fn of_workload<'a>(&'a self, metric: &'a str, workload: &str) -> Option<(&'a Labels, f64)> {
        self.all(metric).find(|(labels, _)| labels.get("workload") == workload)
    }
}
