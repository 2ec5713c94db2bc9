//! The released items of the crate `labelgraft-aggregate`.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use labelgraft_aggregate::ledger::{Card, Holder, Ignored, Ledger, Model, Row, Sharing, Suspect};
use labelgraft_aggregate::{
    Error, Filter, Finished, Limits, Mode, Op, Pass, Recipe, Report, Rollup, Scrape, Tally, Target,
};
use labelgraft_enrich::{
    Condition, Join, Kind, Limited, Outcome, Patterns, Policy, Reads, Series, Snapshot, Text,
};
use labelgraft_exposition::{BadLine, BodyError, Format};
use strum::{VariantArray, VariantNames};

use super::AutoTraits;

open_structs! {
    Finished { pieces: Vec<Vec<u8>>, reports: Vec<Report> }
    Ledger { models: BTreeMap<String, Model> }
    Limits { line_bytes: usize, merge_bytes: usize, rollup_groups: usize }
    Model { mig_slices: Option<u32>, idle_watts: Option<f64> }
    Recipe {
        name: String,
        join: Join,
        policy: Policy,
        prefix: String,
        keep: Patterns,
        enrich: Patterns,
        drop_labels: Vec<String>,
        rollups: Vec<Rollup>,
        ledger: Option<Ledger>,
    }
    Report { tally: Tally, cards: Vec<Card>, suspects: Vec<Suspect> }
    Rollup { name: String, of: String, filters: Vec<Filter>, by: Vec<String>, op: Op }
    Row { holder: Option<Holder>, share: f64, busy: Option<f64>, watts: Option<f64> }
    Target<'s> { recipe: &'s Recipe, name: &'s str, pass: Option<Pass<'s>> }
}

public_fields! {
    Card { uuid: Text, gpu: Text, model: Text, node: Text, sharing: Sharing, rows: Vec<Row> }
    Holder { namespace: Text, pod: Text, container: Text }
    Suspect { holder: Holder, node: Text, access: &'static str }
    Tally {
        series: u64,
        dropped: BTreeMap<&'static str, u64>,
        first_bad_line: Option<BadLine>,
        limited: Limited,
        ledger_ignored: BTreeMap<Ignored, u64>,
    }
}

unit_enums! {
    Ignored {
        MalformedRecord,
        EmptyRecord,
        NoGpuLimit,
        OverLimit,
        UnknownCard,
        HeldByOther,
        MalformedRegistration,
        MalformedProfile,
    }
    Mode { Stream, Merge }
    Op { Sum, Count, Min, Max }
    Sharing { Vgpu, Mig, Replicas, Unknown, None }
}

enums! {
    Error {
        Body(BodyError),
        LedgerTooLarge,
        MergeBytes(usize),
        RollupGroups { rollup: String, limit: usize },
        RollupName { rollup: String, name: String },
    }
    Filter { Label(String, Patterns), Source(Condition) }
}

signatures! {
    fn Error::fails_scrape(this: &Error) -> bool;
    fn Pass::feed<'s>(this: &mut Pass<'s>, chunk: &[u8], out: &mut Vec<u8>) -> Result<(), Error>;
    fn Pass::end<'s>(this: &mut Pass<'s>, out: &mut Vec<u8>) -> Result<(), Error>;
    fn Pass::bad_lines<'s, 'this>(this: &'this Pass<'s>) -> &'this [BadLine];
    fn Recipe::new(name: &str, kind: Kind) -> Recipe;
    fn Recipe::is_built_in_family(name: &str) -> bool;
    fn Recipe::add_reads(this: &Recipe, reads: &mut Reads);
    fn Scrape::new<'s>(
        snapshot: &'s Snapshot,
        recipes: impl IntoIterator<Item = &'s Recipe>,
        mode: Mode,
        limits: Limits,
    ) -> Scrape<'s>;
    fn Scrape::without_rollups<'s>(this: Scrape<'s>) -> Scrape<'s>;
    fn Scrape::inspected_by<'s>(
        this: Scrape<'s>,
        inspect: &'s (dyn Fn(&Series<'_>) + Sync + 's),
    ) -> Scrape<'s>;
    fn Scrape::open<'s>(
        this: &'s Scrape<'s>,
        recipe: &'s Recipe,
        node: Option<&'s str>,
        format: Format,
    ) -> Pass<'s>;
    fn Scrape::held_bytes<'s>(this: &Scrape<'s>) -> usize;
    fn Scrape::finish<'s>(this: &Scrape<'s>, targets: Vec<Target<'_>>) -> Result<Finished, Error>;
    fn Tally::drop_reasons() -> impl Iterator<Item = &'static str>;
    fn Tally::joins(this: &Tally) -> impl Iterator<Item = (Outcome, u64)>;
    fn Tally::misses(this: &Tally) -> impl Iterator<Item = (Outcome, u64)>;
    fn Tally::add(this: &mut Tally, other: &Tally);
}

implements! {
    Card: Clone, Debug, Default, AutoTraits;
    Error: Debug, Display, Eq, From<BodyError>, PartialEq, std::error::Error, AutoTraits;
    Filter: Clone, Debug, AutoTraits;
    Finished: AutoTraits;
    Holder: Clone, Debug, Default, Eq, Ord, PartialEq, PartialOrd, AutoTraits;
    &'static str: From<&'static Ignored>;
    Ignored: Clone, Copy, Debug, Eq, Into<&'static str>, Ord, PartialEq, PartialOrd, VariantArray, AutoTraits;
    Ledger: Clone, Debug, Default, AutoTraits;
    Limits: Clone, Copy, Debug, Default, Eq, PartialEq, AutoTraits;
    Mode: Clone, Copy, Debug, Eq, PartialEq, AutoTraits;
    Model: Clone, Copy, Debug, Default, AutoTraits;
    Op: Clone, Copy, Debug, Default, Display, Eq, FromStr, PartialEq, TryFrom<&'static str>, VariantNames,
        AutoTraits;
    Pass<'static>: Send, Sync, Unpin;
    Recipe: Clone, Debug, AutoTraits;
    Report: Clone, Debug, Default, AutoTraits;
    Rollup: Clone, Debug, AutoTraits;
    Row: Clone, Debug, AutoTraits;
    Scrape<'static>: Send, Sync, Unpin;
    &'static str: From<&'static Sharing>;
    Sharing: Clone, Copy, Debug, Default, Eq, Into<&'static str>, PartialEq, AutoTraits;
    Suspect: Clone, Debug, AutoTraits;
    Tally: Clone, Debug, Default, AutoTraits;
    Target<'static>: Send, Sync, Unpin;
}
