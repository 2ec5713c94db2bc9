//! One target's body on its way through the pipeline: parsed, joined, spliced, and shown to the rollups
//! and the ledger.

use foldhash::HashSet;
use labelgraft_enrich::{Added, Joiner, Series, Splicer};
use labelgraft_exposition::{
    BadLine, Event, Family, Format, MetricType, Next, Parser, Sample, write_help, write_type,
};
use labelgraft_ledger::vendors::Vendor;
use labelgraft_ledger::{Observations, Statement};

use crate::allowance::Allowance;
use crate::ended::SettledLedger;
use crate::families::{BYTES_PER_IDENTITY, Families};
use crate::rollup::RollupInputs;
use crate::tally::Loss;
use crate::{Allotment, Ended, Error, Mode, OverBudget, Recipe, Rollup, Scrape, Tally};

/// Joins that take no more than this are not worth forgetting.
const FEW_JOINS_BYTES: usize = 256 << 10;

/// The reading of one target's body. [`Scrape::open`] starts it.
pub struct Pass<'s> {
    parser: Parser,
    allotment: Allotment,
    stages: Stages<'s>,
}

/// All that comes after the parser.
struct Stages<'s> {
    scrape: &'s Scrape<'s>,
    recipe: &'s Recipe,
    joiner: Joiner<'s>,
    splicer: Splicer<'s>,
    /// Rollups and the ledger take series with all their labels, whatever is served.
    whole_splicer: Splicer<'s>,
    route: Route,
    output: Outlet,
    rollups: Vec<(&'s Rollup, RollupInputs)>,
    lookalikes: HashSet<String>,
    /// `None` without a ledger.
    observations: Option<Observations>,
    tally: Tally,
    bad_lines: Vec<BadLine>,
}

enum Outlet {
    /// Series leave as they come. Where dropping labels can make two of them identical, this has the
    /// identities seen so far.
    Stream(Option<HashSet<u64>>),
    /// Series are kept until the merge.
    Kept(Families),
}

/// Where the samples of the current name go.
#[derive(Default)]
struct Route {
    serving: Serving,
    enrich: bool,
    rollups: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Serving {
    #[default]
    NotKept,
    NameTaken,
    /// With the family's index, where series are kept for the merge.
    Served(usize),
}

impl<'s> Pass<'s> {
    pub(crate) fn new(
        scrape: &'s Scrape<'s>,
        recipe: &'s Recipe,
        node: Option<&'s str>,
        format: Format,
    ) -> Self {
        let Recipe { policy, join, drop_labels, .. } = recipe;
        let rollups = if scrape.has_rollups { &recipe.rollups[..] } else { &[] };
        let stages = Stages {
            scrape,
            recipe,
            joiner: Joiner::new(scrape.snapshot, policy, join, node).with_later(scrape.later),
            splicer: Splicer::new(policy, join, drop_labels),
            whole_splicer: Splicer::new(policy, join, &[]),
            route: Route::default(),
            output: match scrape.mode {
                Mode::Stream => Outlet::Stream((!drop_labels.is_empty()).then(HashSet::default)),
                Mode::Merge => Outlet::Kept(Families::default()),
            },
            rollups: rollups.iter().map(|rollup| (rollup, RollupInputs::default())).collect(),
            lookalikes: HashSet::default(),
            observations: recipe.ledger.as_ref().and(Vendor::of_exporter(join.kind)).map(Observations::new),
            tally: Tally::default(),
            bad_lines: Vec::new(),
        };
        let parser = Parser::new(format, scrape.limits.line_bytes);
        Self { parser, allotment: scrape.account.allot(), stages }
    }

    /// Takes the next bytes of the body. In [`Mode::Stream`] the finished lines are appended to `out`.
    /// Limits are checked once a call, so `chunk` should be tens of kilobytes at most.
    pub fn feed(&mut self, chunk: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        self.stages.bad_lines.clear();
        self.stages.joiner.look_ahead(chunk);
        self.parser.feed(chunk, &mut |event| self.stages.take(event, out))?;
        self.stages.check_limits(&mut self.allotment)
    }

    /// Takes the end of the body, and gives what is left for [`Scrape::complete`].
    pub fn close(self, out: &mut Vec<u8>) -> Result<Ended<'s>, Error> {
        let Self { parser, mut allotment, mut stages } = self;
        stages.bad_lines.clear();
        let has_samples = parser.finish(&mut |event| stages.take(event, out))?;
        stages.check_limits(&mut allotment)?;

        let Stages { scrape, recipe, mut joiner, whole_splicer: splicer, mut tally, observations, .. } =
            stages;
        let ledger = recipe.ledger.as_ref().zip(observations);
        let statement =
            ledger.map(|(ledger, observed)| ledger.settle(observed, scrape.newest_snapshot(), &mut joiner));
        tally.ledger_ignored.extend(statement.iter().flat_map(Statement::ignored));
        tally.limited = joiner.limited();
        Ok(Ended {
            recipe,
            has_samples,
            families: match stages.output {
                Outlet::Stream(_) => Families::default(),
                Outlet::Kept(families) => families.shrink(),
            },
            rollups: stages.rollups,
            lookalikes: stages.lookalikes,
            ledger: statement.map(|statement| SettledLedger { statement, joiner, splicer }),
            tally,
            bad_lines: stages.bad_lines,
            allotment,
        })
    }

    /// The lines that the last call of [`feed`](Self::feed) could not read.
    pub fn bad_lines(&self) -> &[BadLine] {
        &self.stages.bad_lines
    }

    /// Counts all that the pass holds against the scrape's account, with `buffers` bytes of the caller's.
    /// Where memory is short, it first forgets its joins, which will then be made again.
    pub fn count_memory(&mut self, buffers: usize) -> Result<(), OverBudget> {
        if self.allotment.is_tight() || self.allotment.resize(buffers + self.memory()).is_err() {
            if self.stages.joiner.memory() > FEW_JOINS_BYTES {
                self.stages.joiner.forget();
            }
            self.allotment.resize(buffers + self.memory())?;
        }
        Ok(())
    }

    /// About how many bytes it holds: series, joins, the ledger and the parser's own.
    fn memory(&self) -> usize {
        let Stages { joiner, observations, .. } = &self.stages;
        let ledger = observations.as_ref().map_or(0, Observations::memory);
        self.allotment.series_bytes() + joiner.memory() + ledger + self.parser.memory()
    }
}

impl Stages<'_> {
    fn check_limits(&mut self, allotment: &mut Allotment) -> Result<(), Error> {
        if self.observations.as_ref().is_some_and(Observations::is_too_large) {
            return Err(Error::LedgerTooLarge);
        }
        let mut bytes = match &self.output {
            Outlet::Stream(seen) => seen.as_ref().map_or(0, |seen| seen.len() * BYTES_PER_IDENTITY),
            Outlet::Kept(families) => families.bytes,
        };
        for (rollup, inputs) in &mut self.rollups {
            if let Some(allowance) = Allowance::of(rollup, &self.recipe.policy, self.scrape.limits) {
                allowance.fit(inputs);
            }
            rollup.check(inputs, self.scrape.limits.rollup_groups)?;
            bytes += inputs.bytes;
        }
        let limit = self.scrape.limits.merge_bytes;
        if allotment.set_series_bytes(bytes) > limit {
            return Err(Error::MergeBytes(limit));
        }
        Ok(())
    }

    #[inline]
    fn take(&mut self, event: Event<'_>, out: &mut Vec<u8>) -> Next {
        match event {
            Event::Sample(family, sample) => return self.take_sample(family, sample, out),
            Event::Help(family, text) => self.take_help(family, text, out),
            Event::Type(family, metric_type) => self.take_type(family, metric_type, out),
            Event::Dropped(bad) => self.take_bad_line(bad),
        }
        Next::Continue
    }

    #[cold]
    fn take_help(&mut self, family: &Family, text: &str, out: &mut Vec<u8>) {
        let Serving::Served(index) = self.serving(family) else { return };
        match &mut self.output {
            Outlet::Stream(_) => write_help(out, &self.recipe.prefix, &family.name, text),
            Outlet::Kept(families) => families.set_help(index, text),
        }
    }

    #[cold]
    fn take_type(&mut self, family: &Family, metric_type: MetricType, out: &mut Vec<u8>) {
        let Serving::Served(index) = self.serving(family) else { return };
        match &mut self.output {
            Outlet::Stream(_) => write_type(out, &self.recipe.prefix, &family.name, metric_type),
            Outlet::Kept(families) => families.set_type(index, metric_type),
        }
    }

    #[cold]
    fn take_bad_line(&mut self, bad: BadLine) {
        self.tally.lose(bad.fault, 1);
        self.tally.first_bad_line.get_or_insert(bad);
        self.bad_lines.push(bad);
    }

    #[inline]
    fn take_sample(&mut self, family: &Family, sample: Sample<'_>, out: &mut Vec<u8>) -> Next {
        if !sample.repeats_name() {
            self.route = self.route(family, sample.name());
        }
        let Route { serving, enrich, ref rollups } = self.route;
        if serving == Serving::NotKept && rollups.is_empty() && self.observations.is_none() {
            return Next::SkipName;
        }

        // Labels that a tenant could have set are checked even in a family that is not enriched.
        let is_counted = enrich || !rollups.is_empty();
        let mut added = Added::default();
        if is_counted || self.recipe.join.kind.copies_pod_labels || self.observations.is_some() {
            self.joiner.join_next(sample);
            let joined = self.joiner.current();
            added = joined.added();
            self.tally.joins[joined.outcome() as usize] += u64::from(is_counted);
            if !rollups.is_empty() {
                let series = self.whole_splicer.splice(sample, added, true);
                for &index in rollups {
                    let (rollup, inputs) = &mut self.rollups[index];
                    rollup.observe(&series, || sample.value(), joined, family.bound_label(), inputs);
                }
            }
        }
        if let Some(observations) = &mut self.observations {
            observations.observe(sample, &self.joiner.subject(sample));
        }

        match serving {
            Serving::NotKept => {}
            Serving::NameTaken => self.tally.lose(Loss::NameTaken, 1),
            Serving::Served(index) => {
                let series = self.splicer.splice(sample, added, enrich);
                match self.output.write(family, index, &series, &self.recipe.prefix, out) {
                    Ok(()) => {
                        self.tally.series += 1;
                        self.scrape.inspect(&series);
                    }
                    Err(loss) => self.tally.lose(loss, 1),
                }
            }
        }
        Next::Continue
    }

    fn route(&mut self, family: &Family, sample_name: &str) -> Route {
        let serving = self.serving(family);
        let is_shadowed =
            self.observations.is_some() && labelgraft_ledger::families().any(|name| *name == *family.name);
        let is_input = |rollup: &Rollup| !is_shadowed && rollup.takes(family, sample_name);
        Route {
            serving,
            enrich: matches!(serving, Serving::Served(_)) && self.recipe.enrich.matches(&family.name),
            rollups: (0..self.rollups.len()).filter(|&index| is_input(&self.recipe.rollups[index])).collect(),
        }
    }

    fn serving(&mut self, family: &Family) -> Serving {
        let prefix = &self.recipe.prefix;
        if !self.recipe.keep.matches(&family.name) {
            return Serving::NotKept;
        }
        if self.scrape.computes(prefix, family) {
            return Serving::NameTaken;
        }
        self.lookalikes.extend(self.scrape.lookalike(prefix, family));
        match &mut self.output {
            Outlet::Stream(_) => Serving::Served(0),
            Outlet::Kept(families) => Serving::Served(families.family(format!("{prefix}{}", family.name))),
        }
    }
}

impl Outlet {
    #[inline]
    fn write(
        &mut self,
        family: &Family,
        index: usize,
        series: &Series<'_>,
        prefix: &str,
        out: &mut Vec<u8>,
    ) -> Result<(), Loss> {
        match self {
            Self::Stream(seen) => {
                if seen.as_mut().is_some_and(|seen| !seen.insert(series.identity(series.sample.name()))) {
                    return Err(Loss::Duplicate);
                }
                series.write(out, prefix);
            }
            Self::Kept(families) => {
                let suffix = &series.sample.name()[family.name.len()..];
                families.push(index, series.identity(suffix), |text| series.write(text, prefix));
            }
        }
        Ok(())
    }
}
