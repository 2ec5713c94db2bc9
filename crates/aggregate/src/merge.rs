//! Makes one exposition of several targets' families.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use labelgraft_exposition::{MetricType, write_help, write_type};

use crate::Tally;
use crate::families::{Block, Families};
use crate::tally::Loss;

#[derive(Default)]
struct MergedFamily {
    help: Option<String>,
    metric_type: Option<MetricType>,
    /// The blocks of lines of each target, each with the index of its upstream.
    parts: Vec<(usize, Block)>,
}

/// Families in the order in which they first came.
#[derive(Default)]
pub(crate) struct Merge(IndexMap<String, MergedFamily, RandomState>);

impl Merge {
    pub(crate) fn add(&mut self, families: Families, upstream: usize, tally: &mut Tally) {
        for (name, mut family) in families.into_named() {
            let blocks = family.take_blocks();
            if self.conflicts(&name, family.metric_type) {
                tally
                    .lose(Loss::TypeConflict, blocks.iter().map(|lines| lines.identities.len() as u64).sum());
                continue;
            }
            let merged = self.0.entry(name).or_default();
            merged.help = merged.help.take().or(family.help);
            merged.metric_type = merged.metric_type.or(family.metric_type);
            merged.parts.extend(blocks.into_iter().map(|lines| (upstream, lines)));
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
            for (upstream, lines) in family.parts {
                let is_new: Vec<bool> =
                    lines.identities.iter().map(|&identity| seen.insert(identity)).collect();
                let repeats = is_new.iter().filter(|is_new| !**is_new).count();
                if repeats == 0 {
                    pieces.push(lines.text);
                } else {
                    duplicates(upstream, repeats as u64);
                    pieces.push(new_lines(&lines.text, &is_new));
                }
            }
        }
        pieces
    }
}

fn new_lines(text: &[u8], is_new: &[bool]) -> Vec<u8> {
    let mut kept = Vec::new();
    for (line, &is_new) in text.split_inclusive(|&byte| byte == b'\n').zip(is_new) {
        if is_new {
            kept.extend_from_slice(line);
        }
    }
    kept
}
