//! One scrape: its passes, and what is computed once they have all ended.

use foldhash::HashSet;
use labelgraft_enrich::{Series, Snapshot, Text};
use labelgraft_exposition::{Family, Format, Label, MetricType, SampleBuf, escape};

use crate::budget::Budget;
use crate::ledger::{self, Card, Entry, Suspect};
use crate::merge::{Held, Merge};
use crate::pass::{Output, Work};
use crate::tally::Loss;
use crate::{Error, Limits, Pass, Recipe, Tally};

pub(crate) const UP: &str = "labelgraft_upstream_up";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One target, whose series leave its pass as they come.
    Stream,
    /// Any number of targets, each of which gives all of its series or none.
    Merge,
}

type Inspect<'s> = dyn Fn(&Series<'_>) + Sync + 's;

pub struct Scrape<'s> {
    pub(crate) snapshot: &'s Snapshot,
    pub(crate) mode: Mode,
    pub(crate) limits: Limits,
    pub(crate) budget: Budget,
    pub(crate) has_rollups: bool,
    pub(crate) inspect: Option<&'s Inspect<'s>>,
    recipes: Vec<&'s Recipe>,
    computed_names: Vec<&'s str>,
}

pub struct Target<'s> {
    pub recipe: &'s Recipe,
    /// Its `target` label in `labelgraft_upstream_up`.
    pub name: &'s str,
    /// The ended pass; `None` where the target failed.
    pub pass: Option<Pass<'s>>,
}

pub struct Finished {
    /// The rest of the body, in order.
    pub pieces: Vec<Vec<u8>>,
    /// One for each of the scrape's recipes.
    pub reports: Vec<Report>,
}

/// What an upstream's targets gave.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub tally: Tally,
    pub cards: Vec<Card>,
    pub suspects: Vec<Suspect>,
}

impl<'s> Scrape<'s> {
    pub fn new(
        snapshot: &'s Snapshot,
        recipes: impl IntoIterator<Item = &'s Recipe>,
        mode: Mode,
        limits: Limits,
    ) -> Self {
        let recipes: Vec<_> = recipes.into_iter().collect();
        let mut computed_names = Vec::from_iter((mode == Mode::Merge).then_some(UP));
        for recipe in &recipes {
            computed_names.extend(recipe.rollups.iter().map(|rollup| rollup.name.as_str()));
            computed_names.extend(recipe.ledger.iter().flat_map(|_| ledger::FAMILIES));
        }
        let budget = Budget::new(limits.merge_bytes);
        Self { snapshot, mode, limits, budget, has_rollups: true, inspect: None, recipes, computed_names }
    }

    /// For a scrape that asks the exporter for only some of its series.
    pub fn without_rollups(self) -> Self {
        Self { has_rollups: false, ..self }
    }

    /// Shows `inspect` each series that is served, rollups aside, before any merging.
    pub fn inspected_by(self, inspect: &'s Inspect<'s>) -> Self {
        Self { inspect: Some(inspect), ..self }
    }

    /// Starts on a target's body. `node` is the node that the exporter runs on, if that is known.
    pub fn open(&'s self, recipe: &'s Recipe, node: Option<&'s str>, format: Format) -> Pass<'s> {
        Pass::new(self, recipe, node, format)
    }

    /// The bytes that the passes hold.
    pub fn held_bytes(&self) -> usize {
        self.budget.used()
    }

    /// Whether serving an exporter's family would repeat a name that the proxy computes.
    pub(crate) fn computes(&self, prefix: &str, family: &Family) -> bool {
        let suffixes = family.metric_type.map_or(&[][..], MetricType::suffixes);
        (self.computed_names.iter().filter_map(|name| name.strip_prefix(prefix)?.strip_prefix(&*family.name)))
            .any(|rest| rest.is_empty() || suffixes.contains(&rest))
    }

    /// The name under which `family` is served, if that is a computed one with a suffix such as `_sum`.
    pub(crate) fn lookalike(&self, prefix: &str, family: &Family) -> Option<String> {
        let (stem, _) = family.name.rsplit_once('_')?;
        let is_stem = |name: &&str| name.strip_prefix(prefix) == Some(stem);
        self.computed_names.iter().any(is_stem).then(|| format!("{prefix}{}", family.name))
    }

    /// Merges what the targets hold, in their order, and adds the ledger, the rollups and the targets' health.
    pub fn finish(&self, mut targets: Vec<Target<'_>>) -> Result<Finished, Error> {
        let mut merge = Merge::default();
        let mut reports = vec![Report::default(); self.recipes.len()];
        let mut computed = Vec::new();
        let mut served_cards = HashSet::default();
        let passes = targets.iter_mut().filter_map(|target| target.pass.as_mut());
        let mut taken: HashSet<String> = passes.flat_map(|pass| pass.work.lookalikes.drain()).collect();
        taken.extend(self.computed_names.iter().map(|&name| name.to_owned()));
        for (index, (recipe, report)) in self.recipes.iter().zip(&mut reports).enumerate() {
            let (mut own, mut is_whole, mut works) = (Held::default(), true, Vec::new());
            let mut upstream_cards = HashSet::default();
            for target in targets.iter_mut().filter(|target| target.recipe.name == recipe.name) {
                if self.mode == Mode::Merge {
                    hold_up(&mut own, target);
                }
                is_whole &= target.pass.as_ref().is_some_and(|pass| pass.has_samples);
                let Some(Pass { work, .. }) = &mut target.pass else { continue };
                if let Output::Held(held) = &mut work.output {
                    merge.add(std::mem::take(held), index, &mut work.tally);
                }
                let (cards, suspects) =
                    self.book_ledger(recipe, work, [&mut upstream_cards, &mut served_cards], &mut own);
                work.tally.limited = work.joiner.limited();
                report.tally.add(&work.tally);
                report.cards.extend(cards);
                report.suspects.extend(suspects);
                works.push(&*work);
            }
            // A sum over some of the shards would look like a true one.
            for (place, rollup) in recipe.rollups.iter().enumerate().filter(|_| is_whole && self.has_rollups)
            {
                rollup.compute(
                    works.iter().map(|work| &work.rollups[place].1),
                    self.limits.rollup_groups,
                    &taken,
                    &mut own,
                )?;
            }
            computed.push(own);
        }
        for (index, (own, report)) in computed.into_iter().zip(&mut reports).enumerate() {
            merge.add(own, index, &mut report.tally);
        }
        let pieces =
            merge.into_pieces(|upstream, lines| reports[upstream].tally.lose(Loss::Duplicate, lines));
        Ok(Finished { pieces, reports })
    }

    /// Adds a target's ledger to `out` and to its rollups. Where two exporters overlap, a card is booked
    /// from the first alone: rows that differ are no duplicates, and its shares would sum to 2.
    fn book_ledger(
        &self,
        recipe: &Recipe,
        work: &mut Work<'_>,
        [upstream_cards, served_cards]: [&mut HashSet<Text>; 2],
        out: &mut Held,
    ) -> (Vec<Card>, Vec<Suspect>) {
        let (Some(ledger), Some(mut readings)) = (&recipe.ledger, work.readings.take()) else {
            return Default::default();
        };
        readings.scale_ratios();
        let (mut cards, suspects) =
            ledger.settle(&readings, self.snapshot, &mut work.joiner, &mut work.tally);
        let mut book = |entry: Entry<'_>, is_input: bool, is_served: bool| {
            let joined = work.joiner.join(&entry.subject);
            let series = work.whole_splicer.splice(entry.sample.as_sample(), joined.added(), true);
            for (rollup, inputs) in
                work.rollups.iter_mut().filter(|(rollup, _)| is_input && rollup.of == entry.family)
            {
                rollup.observe(&series, joined, None, inputs);
            }
            if is_served {
                self.inspect.inspect(|inspect| inspect(&series));
                let family = out.gauge(entry.family, entry.help);
                out.push(family, series.identity(""), |text| series.write(text, ""));
            } else {
                work.tally.lose(Loss::Duplicate, 1);
            }
        };
        cards.retain(|card| {
            let [is_input, is_served] =
                [&mut *upstream_cards, served_cards].map(|seen| seen.insert(card.uuid.clone()));
            card.entries().for_each(|entry| book(entry, is_input, is_served));
            is_input
        });
        suspects.iter().for_each(|suspect| book(suspect.entry(), true, true));
        (cards, suspects)
    }
}

fn hold_up(out: &mut Held, target: &Target<'_>) {
    let family = out.gauge(UP, "Whether the target's series are in this scrape.");
    let (upstream, name) = (escape(&target.recipe.name), escape(target.name));
    let labels = [Label { name: "upstream", value: &upstream }, Label { name: "target", value: &name }];
    let sample = SampleBuf::new(UP, labels, if target.pass.is_some() { "1" } else { "0" });
    let identity =
        std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), (&upstream, &name));
    out.push(family, identity, |text| text.extend(sample.as_sample().as_str().bytes().chain([b'\n'])));
}
