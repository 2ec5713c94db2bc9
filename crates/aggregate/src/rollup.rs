//! Rollups: sums and the like over the series of one family, within one scrape.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use labelgraft_enrich::{Condition, Joined, Patterns, Series};
use labelgraft_exposition::{Family, Label, MetricType, format_value, unescape};

use crate::Error;
use crate::allowance::Usage;
use crate::families::{BYTES_PER_IDENTITY, Families};

/// What a group takes beside its key.
const GROUP_OVERHEAD: usize = 64;

/// A family that is computed from the series of another, in groups.
#[derive(Clone, Debug)]
pub struct Rollup {
    /// The name that it is served under.
    pub name: String,
    /// The exporter's name for a family, or for one part of a histogram or summary.
    pub of: String,
    /// A series counts only if it passes all of these.
    pub filters: Vec<RollupFilter>,
    /// The labels that make a group.
    pub by: Vec<String>,
    /// What is made of a group's values.
    pub op: Op,
}

/// A condition that a series must meet to count in a rollup.
#[derive(Clone, Debug)]
pub enum RollupFilter {
    /// The value of this label, added or not, matches.
    Label(String, Patterns),
    /// A condition holds of the series' objects.
    Source(Condition),
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
/// What a rollup makes of a group's values. A `NaN` is passed over.
#[strum(serialize_all = "lowercase")]
pub enum Op {
    /// Their sum.
    #[default]
    Sum,
    /// Their number.
    Count,
    /// The least.
    Min,
    /// The greatest.
    Max,
}

/// What one target gave a rollup. The sums are made later, in the order of the targets, so that neither
/// the choice among duplicates nor the rounding depends on which target answered first.
#[derive(Default)]
pub(crate) struct RollupInputs {
    /// What follows the rollup's name in each group's line: `{team="a"}`, or `_sum{team="a"}`.
    groups: IndexSet<Box<[u8]>, RandomState>,
    series: Vec<Input>,
    /// Room in which the key of a group is put together.
    key: Vec<u8>,
    /// About how much memory all this takes.
    pub bytes: usize,
    /// The part of that which the groups take.
    pub group_bytes: usize,
    /// What each namespace takes of its allowance.
    pub usage: Usage,
}

struct Input {
    identity: u64,
    group: usize,
    value: f64,
}

impl RollupInputs {
    pub(crate) fn group_count(&self) -> usize {
        self.groups.len()
    }

    pub(crate) fn series_count(&self) -> usize {
        self.series.len()
    }

    pub(crate) fn key_bytes(&self) -> usize {
        self.group_bytes - GROUP_OVERHEAD * self.groups.len()
    }

    /// The keys of the groups, from this one on.
    pub(crate) fn keys_from(&self, first_group: usize) -> impl Iterator<Item = &[u8]> {
        self.groups[first_group..].iter().map(|key| &key[..])
    }

    /// The index of a group, which is made if it is new.
    pub(crate) fn add_group(&mut self, key: Box<[u8]>) -> usize {
        let bytes = key.len() + GROUP_OVERHEAD;
        let (group, is_new) = self.groups.insert_full(key);
        if is_new {
            self.bytes += bytes;
            self.group_bytes += bytes;
        }
        group
    }

    /// Gives new keys to the groups from `first_group` on, and joins those that then agree. No series before
    /// `first_series` may be in one of them.
    pub(crate) fn regroup(
        &mut self,
        first_group: usize,
        first_series: usize,
        new_key: impl Fn(Box<[u8]>) -> Box<[u8]>,
    ) {
        let mut moved_to = Vec::new();
        for key in self.groups.split_off(first_group) {
            self.bytes -= key.len() + GROUP_OVERHEAD;
            self.group_bytes -= key.len() + GROUP_OVERHEAD;
            moved_to.push(self.add_group(new_key(key)));
        }
        for input in self.series[first_series..].iter_mut().filter(|input| input.group >= first_group) {
            input.group = moved_to[input.group - first_group];
        }
    }
}

impl Rollup {
    /// Whether each namespace has groups of its own, and so an allowance.
    pub(crate) fn groups_by_namespace(&self) -> bool {
        self.by.iter().any(|label| label == "namespace")
    }

    /// Whether the samples of this name are among its inputs. Of a histogram or a summary, a sum leaves out
    /// the quantiles and the times of creation, since those do not add up.
    pub(crate) fn takes(&self, family: &Family, sample_name: &str) -> bool {
        if self.of != *family.name {
            return self.of == sample_name;
        }
        let adds_up = match &sample_name[family.name.len()..] {
            "" => family.metric_type != Some(MetricType::Summary),
            suffix => suffix != "_created",
        };
        adds_up || self.op != Op::Sum
    }

    /// Takes one series of the rollup's family. Its value is read only if it passes the filters.
    ///
    /// `bound` is the family's `le` or `quantile`. Such a family is rolled up part by part, since a sum
    /// over buckets, counts and sums together would mean nothing.
    pub(crate) fn observe(
        &self,
        series: &Series<'_>,
        value: impl FnOnce() -> f64,
        joined: Joined<'_>,
        bound: Option<&str>,
        inputs: &mut RollupInputs,
    ) {
        let passes = |filter: &RollupFilter| match filter {
            RollupFilter::Label(name, patterns) => patterns.matches(&unescape(series.get(name))),
            RollupFilter::Source(condition) => condition.holds(&joined.objects()),
        };
        if !self.filters.iter().all(passes) {
            return;
        }
        let name = series.sample.name();
        let key = &mut inputs.key;
        key.clear();
        key.extend_from_slice(&name.as_bytes()[self.of.len()..]);
        let bound =
            bound.filter(|&bound| !series.get(bound).is_empty() && !self.by.iter().any(|by| by == bound));
        let mut separator = b'{';
        for name in self.by.iter().map(String::as_str).chain(bound) {
            key.push(separator);
            separator = b',';
            Label { name, value: series.get(name) }.write(key);
        }
        if separator == b',' {
            key.push(b'}');
        }

        let group = match inputs.groups.get_index_of(&key[..]) {
            Some(group) => group,
            None => inputs.add_group(inputs.key[..].into()),
        };
        inputs.series.push(Input { identity: series.identity(name), group, value: value() });
        inputs.bytes += size_of::<Input>() + BYTES_PER_IDENTITY;
    }

    pub(crate) fn check(&self, inputs: &RollupInputs, limit: usize) -> Result<(), Error> {
        self.check_groups(inputs.groups.len(), limit)
    }

    fn check_groups(&self, groups: usize, limit: usize) -> Result<(), Error> {
        if groups > limit {
            return Err(Error::RollupGroups { rollup: self.name.clone(), limit });
        }
        Ok(())
    }

    /// Adds the rollup's series to `out`, in order of their labels. The parts of a histogram add a
    /// suffix to its name, and must not come out as one of the names in `taken`. `see` is shown each
    /// group's key, and the number of series that count in it.
    pub(crate) fn compute<'a>(
        &self,
        targets: impl Iterator<Item = &'a RollupInputs> + Clone,
        limit: usize,
        taken: &HashSet<String>,
        constants: &[Label<'_>],
        out: &mut Families,
        mut see: impl FnMut(&[u8], usize),
    ) -> Result<(), Error> {
        let series = targets.clone().map(|inputs| inputs.series.len()).sum();
        let mut seen = HashSet::with_capacity_and_hasher(series, RandomState::default());
        let mut groups = IndexMap::<&[u8], Accumulator, RandomState>::default();
        for inputs in targets {
            for input in &inputs.series {
                if seen.insert(input.identity) && !input.value.is_nan() {
                    groups.entry(&inputs.groups[input.group]).or_default().add(self.op, input.value);
                }
            }
            self.check_groups(groups.len(), limit)?;
        }
        groups.sort_unstable_keys();
        let help = format!("The {} of {}, computed by labelgraft.", self.op, self.of);
        let mut constants = constants.to_vec();
        constants.retain(|constant| !self.by.iter().any(|name| name == constant.name));
        for (identity, (key, accumulator)) in (0..).zip(groups) {
            see(key, accumulator.series);
            let suffix = key.split(|&byte| byte == b'{').next().unwrap_or_default();
            let name = format!("{}{}", self.name, String::from_utf8_lossy(suffix));
            if !suffix.is_empty() && taken.contains(&name) {
                return Err(Error::RollupName { rollup: self.name.clone(), name });
            }
            let family = out.declare(&name, &help, labelgraft_exposition::MetricType::Gauge);
            let value = format_value(accumulator.result());
            out.push(family, identity, |text| {
                text.extend(self.name.as_bytes());
                write_with_labels(text, key, &constants);
                text.extend([b" ", value.as_bytes(), b"\n"].concat());
            });
        }
        Ok(())
    }
}

/// Writes a group's key, with more labels after its own.
fn write_with_labels(text: &mut Vec<u8>, key: &[u8], labels: &[Label<'_>]) {
    let (open_key, mut separator) = key.strip_suffix(b"}").map_or((key, b'{'), |open| (open, b','));
    text.extend(open_key);
    for label in labels {
        text.push(separator);
        separator = b',';
        label.write(text);
    }
    if separator == b',' {
        text.push(b'}');
    }
}

#[derive(Default)]
struct Accumulator {
    series: usize,
    value: Option<f64>,
    /// What rounding has taken from a sum. Prometheus' `sum` keeps this too (Neumaier's method).
    lost: f64,
}

impl Accumulator {
    fn add(&mut self, op: Op, input: f64) {
        self.series += 1;
        self.value = Some(match (op, self.value) {
            (Op::Count, count) => count.unwrap_or(0.0) + 1.0,
            (_, None) => input,
            (Op::Min, Some(min)) => min.min(input),
            (Op::Max, Some(max)) => max.max(input),
            (Op::Sum, Some(before)) => {
                let sum = before + input;
                let (large, small) =
                    if before.abs() >= input.abs() { (before, input) } else { (input, before) };
                self.lost = if sum.is_finite() { self.lost + ((large - sum) + small) } else { 0.0 };
                sum
            }
        });
    }

    fn result(&self) -> f64 {
        self.value.unwrap_or(f64::NAN) + self.lost
    }
}
