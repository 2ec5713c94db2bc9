//! Holds each namespace to its allowance in a rollup that groups by namespace.
//!
//! A namespace that is past it has all of its groups folded, and not just those that came late. Otherwise a
//! workload or a user could be partly in a group of its own, which would pass for its true sum. The choice would
//! also follow the order of the body, so two proxies would differ, and a `max` across them would count twice.
//!
//! Groups are weighed between the chunks of a body, and only once there are many, so a sample costs no more.

use foldhash::{HashMap, HashSet};
use labelgraft_enrich::Policy;

use crate::fold::{Fold, labels};
use crate::rollup::RollupInputs;
use crate::{Limits, Rollup};

/// Three times a sweep of 5,000 Jobs. A namespace that fills all the shipped rollups stays in the chart's budget.
const MAX_GROUPS: usize = 15_000;
const MAX_LABEL_BYTES: usize = 4 << 20;

/// What one namespace may have in one rollup.
pub(crate) struct Allowance<'a> {
    by: &'a [String],
    policy: &'a Policy,
    most: Weight,
}

/// What some groups take.
#[derive(Clone, Copy, Default)]
struct Weight {
    groups: usize,
    label_bytes: usize,
}

/// What each namespace takes of one target's inputs. Namespaces are known by their escaped names.
#[derive(Default)]
pub(crate) struct Usage {
    weights: HashMap<String, Weight>,
    /// Only the namespaces that are folded.
    folds: HashMap<String, Fold>,
    /// How many of the groups, and of the series, have been folded and weighed.
    seen_groups: usize,
    seen_series: usize,
}

impl<'a> Allowance<'a> {
    /// `None` for a rollup that does not group by namespace.
    pub(crate) fn of(rollup: &'a Rollup, policy: &'a Policy, limits: Limits) -> Option<Self> {
        // Whoever raises the limit of a whole rollup has large ones on purpose.
        let times = (limits.rollup_groups / Limits::default().rollup_groups).max(1);
        let most = Weight {
            groups: MAX_GROUPS.saturating_mul(times),
            label_bytes: MAX_LABEL_BYTES.saturating_mul(times),
        };
        rollup.groups_by_namespace().then_some(Self { by: &rollup.by, policy, most })
    }

    /// Folds each namespace of one target's inputs until it fits.
    pub(crate) fn fit(&self, inputs: &mut RollupInputs) {
        if inputs.usage.folds.is_empty() && self.holds(Weight::of(inputs)) {
            return;
        }
        loop {
            let coarser = self.take_new_groups(inputs);
            if coarser.is_empty() {
                return;
            }
            inputs.usage.start_over_with(coarser);
        }
    }

    /// Folds each namespace alike in all targets, until its groups fit together. Gives those that are folded.
    pub(crate) fn fit_together(&self, targets: &mut [&mut RollupInputs]) -> HashSet<String> {
        let mut total = Weight::default();
        for inputs in targets.iter_mut() {
            self.fit(inputs);
            total.add(Weight::of(inputs));
        }
        if self.holds(total) && targets.iter().all(|inputs| inputs.usage.folds.is_empty()) {
            return HashSet::default();
        }
        for inputs in targets.iter_mut() {
            self.take_new_groups(inputs);
        }

        let mut union = self.union_of_large_namespaces(targets);
        self.fit(&mut union);
        let folds = union.usage.folds;
        for inputs in targets.iter_mut().filter(|inputs| inputs.usage.folds != folds) {
            inputs.usage.start_over_with(folds.clone());
            self.take_new_groups(inputs);
        }
        folds.into_keys().collect()
    }

    /// The groups of the namespaces that may be past the allowance, each once, though several targets have it.
    fn union_of_large_namespaces(&self, targets: &[&mut RollupInputs]) -> RollupInputs {
        let mut union = RollupInputs::default();
        let mut sums = HashMap::<&str, Weight>::default();
        for inputs in targets {
            for (namespace, &weight) in &inputs.usage.weights {
                sums.entry(namespace).or_default().add(weight);
            }
            for (namespace, &fold) in &inputs.usage.folds {
                let coarsest = union.usage.folds.entry(namespace.clone()).or_default();
                *coarsest = fold.max(*coarsest);
            }
        }
        sums.retain(|&namespace, sum| !self.holds(*sum) || union.usage.folds.contains_key(namespace));
        if !sums.is_empty() {
            let keys = targets.iter().flat_map(|inputs| inputs.keys_from(0));
            for key in keys.filter(|key| sums.contains_key(namespace_of(key))) {
                union.add_group(key.into());
            }
        }
        union
    }

    /// Folds and weighs the groups that are new. Gives the next fold of each namespace that then does not fit.
    fn take_new_groups(&self, inputs: &mut RollupInputs) -> HashMap<String, Fold> {
        let mut usage = std::mem::take(&mut inputs.usage);
        if !usage.folds.is_empty() && usage.seen_groups < inputs.group_count() {
            let dropped_by = Vec::from_iter(self.by.iter().map(|label| Fold::that_drops(label, self.policy)));
            inputs.regroup(usage.seen_groups, usage.seen_series, |key| {
                match usage.folds.get(namespace_of(&key)) {
                    Some(fold) => fold.apply(as_text(&key), &dropped_by),
                    None => key,
                }
            });
        }

        let mut coarser = HashMap::default();
        for key in inputs.keys_from(usage.seen_groups) {
            let namespace = namespace_of(key);
            // A series of no namespace is no tenant's.
            if namespace.is_empty() {
                continue;
            }
            let weight = match usage.weights.get_mut(namespace) {
                Some(weight) => weight,
                None => usage.weights.entry(namespace.to_owned()).or_default(),
            };
            weight.add(Weight { groups: 1, label_bytes: key.len() });
            if !self.holds(*weight)
                && let Some(next) = usage.folds.get(namespace).copied().unwrap_or_default().next()
            {
                coarser.insert(namespace.to_owned(), next);
            }
        }
        usage.seen_groups = inputs.group_count();
        usage.seen_series = inputs.series_count();
        inputs.usage = usage;
        coarser
    }

    fn holds(&self, weight: Weight) -> bool {
        weight.groups <= self.most.groups && weight.label_bytes <= self.most.label_bytes
    }
}

impl Weight {
    fn of(inputs: &RollupInputs) -> Self {
        Self { groups: inputs.group_count(), label_bytes: inputs.key_bytes() }
    }

    fn add(&mut self, more: Self) {
        self.groups += more.groups;
        self.label_bytes += more.label_bytes;
    }
}

impl Usage {
    /// Takes these folds, for which every group has to be seen again.
    fn start_over_with(&mut self, folds: HashMap<String, Fold>) {
        self.folds.extend(folds);
        self.weights.clear();
        self.seen_groups = 0;
        self.seen_series = 0;
    }
}

/// The escaped name of a group's namespace.
pub(crate) fn namespace_of(key: &[u8]) -> &str {
    labels(as_text(key)).find(|label| label.name == "namespace").map_or("", |label| label.value)
}

fn as_text(key: &[u8]) -> &str {
    str::from_utf8(key).expect("a key is put together from text")
}
