//! Counts what goes into the pipeline and what comes out.

use std::collections::{BTreeMap, HashSet};

use labelgraft_aggregate::{Ended, Scrape};
use labelgraft_enrich::Series;
use labelgraft_exposition::{BadLine, BodyError, Format, Parser};

use super::report::{AddedLabel, Volume};
use crate::commands::losses::LineWarnings;
use crate::config::Upstream;
use crate::driver::{Feed, Sink, drive};

/// The volumes of all the bodies of one scrape.
pub(super) struct Meter {
    pub before: Volume,
    pub after: Volume,
    output: Parser,
    line_bytes: usize,
    warnings: LineWarnings,
}

/// A [`Meter`] while it reads one body.
struct MeteredBody<'a> {
    meter: &'a mut Meter,
    input: Parser,
    text: Vec<u8>,
}

impl Meter {
    pub(super) fn new(line_bytes: usize) -> Self {
        let output = Parser::new(Format::Text, usize::MAX);
        Self {
            before: Volume::default(),
            after: Volume::default(),
            output,
            line_bytes,
            warnings: LineWarnings::default(),
        }
    }

    /// Does as [`drive`] does, and counts the body and the lines that stream out.
    pub(super) async fn drive<'s>(
        &mut self,
        scrape: &'s Scrape<'s>,
        upstream: &'s Upstream,
        node: Option<&'s str>,
        source: impl Feed,
    ) -> anyhow::Result<Ended<'s>> {
        let input = Parser::new(source.format(), self.line_bytes);
        let mut reading = MeteredBody { meter: self, input, text: Vec::new() };
        let ended = drive(scrape, upstream, node, source, &mut reading).await?;
        reading.input.finish(&mut |event| reading.meter.before.count(event))?;
        Ok(ended)
    }

    pub(super) fn count_output(&mut self, text: &[u8]) -> Result<(), BodyError> {
        self.after.add(&mut self.output, text)
    }
}

impl Sink for MeteredBody<'_> {
    type Error = anyhow::Error;

    fn see_input(&mut self, chunk: &[u8]) -> anyhow::Result<()> {
        Ok(self.meter.before.add(&mut self.input, chunk)?)
    }

    fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.text
    }

    async fn flush(&mut self, bad_lines: &[BadLine]) -> anyhow::Result<()> {
        self.meter.warnings.add(bad_lines);
        self.meter.count_output(&self.text)?;
        self.text.clear();
        Ok(())
    }
}

/// What each added label costs so far, by its name.
#[derive(Default)]
pub(super) struct AddedLabels(BTreeMap<String, Cost>);

#[derive(Default)]
struct Cost {
    series: usize,
    bytes: usize,
    values: HashSet<String>,
}

impl AddedLabels {
    pub(super) fn count(&mut self, series: &Series<'_>) {
        for label in series.added_labels() {
            let cost = self.0.entry(label.name.to_owned()).or_default();
            cost.series += 1;
            cost.bytes += label.name.len() + label.value.len() + r#",="""#.len();
            cost.values.insert(label.value.to_owned());
        }
    }

    pub(super) fn totals(&self) -> Vec<AddedLabel> {
        let total = |(name, cost): (&String, &Cost)| AddedLabel {
            name: name.clone(),
            series: cost.series,
            distinct_values: cost.values.len(),
            bytes: cost.bytes,
        };
        self.0.iter().map(total).collect()
    }
}
