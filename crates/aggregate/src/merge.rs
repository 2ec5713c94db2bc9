//! Holds series by family, and makes one exposition of several targets' families.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use labelgraft_exposition::{MetricType, write_help, write_type};

use crate::Tally;
use crate::budget::BYTES_PER_IDENTITY;
use crate::tally::Loss;

const FAMILY_OVERHEAD: usize = 384;

/// The families of one target, under the names that they are served by.
#[derive(Default)]
pub(crate) struct Held {
    families: IndexMap<String, HeldFamily, RandomState>,
    pub bytes: usize,
}

#[derive(Default)]
struct HeldFamily {
    help: Option<String>,
    metric_type: Option<MetricType>,
    lines: Lines,
}

#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    /// One for each line.
    identities: Vec<u64>,
}

impl Held {
    /// The index of a family, which is made if it is new.
    pub(crate) fn family(&mut self, name: String) -> usize {
        let entry = self.families.entry(name);
        let (index, bytes) = (entry.index(), FAMILY_OVERHEAD + 3 * entry.key().len());
        entry.or_insert_with(|| {
            self.bytes += bytes;
            HeldFamily::default()
        });
        index
    }

    /// The index of a family that the proxy computes.
    pub(crate) fn gauge(&mut self, name: &str, help: &str) -> usize {
        self.families.get_index_of(name).unwrap_or_else(|| {
            let family = self.family(name.to_owned());
            self.set_help(family, help);
            self.set_type(family, MetricType::Gauge);
            family
        })
    }

    pub(crate) fn set_help(&mut self, family: usize, help: &str) {
        self.bytes += help.len();
        self.families[family].help = Some(help.to_owned());
    }

    pub(crate) fn set_type(&mut self, family: usize, metric_type: MetricType) {
        self.families[family].metric_type = Some(metric_type);
    }

    /// Adds the one line that `write` appends.
    #[inline]
    pub(crate) fn push(&mut self, family: usize, identity: u64, write: impl FnOnce(&mut Vec<u8>)) {
        let lines = &mut self.families[family].lines;
        let before = lines.text.len();
        write(&mut lines.text);
        lines.identities.push(identity);
        self.bytes += lines.text.len() - before + size_of::<u64>() + BYTES_PER_IDENTITY;
    }
}

#[derive(Default)]
struct MergedFamily {
    help: Option<String>,
    metric_type: Option<MetricType>,
    /// Each with the index of its upstream's tally.
    parts: Vec<(usize, Lines)>,
}

/// Families in the order in which they first came.
#[derive(Default)]
pub(crate) struct Merge(IndexMap<String, MergedFamily, RandomState>);

impl Merge {
    pub(crate) fn add(&mut self, held: Held, upstream: usize, tally: &mut Tally) {
        for (name, family) in held.families {
            if self.conflicts(&name, family.metric_type) {
                tally.lose(Loss::TypeConflict, family.lines.identities.len() as u64);
                continue;
            }
            let merged = self.0.entry(name).or_default();
            merged.help = merged.help.take().or(family.help);
            merged.metric_type = merged.metric_type.or(family.metric_type);
            merged.parts.push((upstream, family.lines));
        }
    }

    /// Besides two types for one name, `a_count` on its own conflicts with a histogram or summary `a`.
    fn conflicts(&self, name: &str, metric_type: Option<MetricType>) -> bool {
        let suffixes = |metric_type: Option<MetricType>| metric_type.map_or(&[][..], MetricType::suffixes);
        let differs = self.0.get(name).is_some_and(|earlier| match (earlier.metric_type, metric_type) {
            (Some(earlier), Some(later)) => earlier != later,
            (earlier, later) => suffixes(earlier) != suffixes(later),
        });
        let is_part = name.rfind('_').map(|at| name.split_at(at)).is_some_and(|(stem, suffix)| {
            self.0.get(stem).is_some_and(|whole| suffixes(whole.metric_type).contains(&suffix))
        });
        differs
            || is_part
            || suffixes(metric_type).iter().any(|suffix| self.0.contains_key(&format!("{name}{suffix}")))
    }

    /// The exposition, with the first of identical series only. `duplicates` is told each upstream's losses.
    pub(crate) fn into_pieces(self, mut duplicates: impl FnMut(usize, u64)) -> Vec<Vec<u8>> {
        let mut pieces = Vec::new();
        for (name, family) in self.0 {
            let mut header = Vec::new();
            if let Some(help) = &family.help {
                write_help(&mut header, "", &name, help);
            }
            if let Some(metric_type) = family.metric_type {
                write_type(&mut header, "", &name, metric_type);
            }
            pieces.push(header);
            let series = family.parts.iter().map(|(_, lines)| lines.identities.len()).sum();
            let mut seen = HashSet::with_capacity_and_hasher(series, RandomState::default());
            for (upstream, Lines { mut text, identities }) in family.parts {
                let is_new: Vec<bool> =
                    identities.into_iter().map(|identity| seen.insert(identity)).collect();
                let repeats = is_new.iter().filter(|is_new| !**is_new).count();
                if repeats > 0 {
                    duplicates(upstream, repeats as u64);
                    let lines = text.split_inclusive(|&byte| byte == b'\n').zip(is_new);
                    text = lines
                        .filter_map(|(line, is_new)| is_new.then_some(line))
                        .collect::<Vec<_>>()
                        .concat();
                }
                pieces.push(text);
            }
        }
        pieces
    }
}
