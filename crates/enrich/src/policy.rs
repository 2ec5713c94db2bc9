//! Which labels a set of objects gives: the allowlists and the rules, within the limits.

use std::borrow::Cow;

use foldhash::HashSet;
use strum::VariantArray;

use crate::{Allow, Constants, Evaluation, List, Objects, Rule, Snapshot, Step};

/// The labels that objects give to their series: the allowlists and the rules, within two limits.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The keys that are copied.
    pub allow: Allow,
    /// The rules, in order of their names.
    pub rules: Vec<Rule>,
    /// The labels that every series gets.
    pub constants: Constants,
    /// The length at which a value is cut.
    pub max_value_bytes: usize,
    /// The most labels that one series is given. Rules go before copied keys.
    pub max_labels: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            allow: Allow::default(),
            rules: Vec::new(),
            constants: Constants::default(),
            max_value_bytes: 1024,
            max_labels: 32,
        }
    }
}

/// A label that objects give, before it meets a series.
#[derive(Clone, Debug)]
pub struct Graft<'a> {
    /// The label's name.
    pub name: Cow<'a, str>,
    /// The label's value, which is not escaped and never empty.
    pub value: &'a str,
    /// The key or rule that gave it.
    pub origin: Origin<'a>,
    /// The value's length before `max_value_bytes` cut it, where it did.
    pub cut_from: Option<usize>,
    /// Whether it is past `max_labels`, so that no series gets it.
    pub is_surplus: bool,
}

/// Where a [`Graft`] comes from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// A key that an allowlist lets through.
    Key {
        /// The map that has the key.
        list: List,
        /// The key as the object has it.
        key: &'a str,
        /// Whether another key of the object has the name that this one would get.
        clashed: bool,
    },
    /// The first step of a rule that gave a value.
    Rule(&'a Step),
    /// One of the [`Constants`].
    Constant,
}

impl Policy {
    /// The labels that these objects of a snapshot give: the allowed keys by name, the rules by name, and then
    /// the constant labels.
    pub fn grafts<'a>(&'a self, snapshot: &'a Snapshot, objects: &Objects<'a>) -> Vec<Graft<'a>> {
        let evaluation = Evaluation::new(self, objects, snapshot);
        // Under 1 KiB, which the allocator serves from its quickest lists.
        let mut grafts = Vec::with_capacity(10);
        for &list in List::VARIANTS {
            for (key, value) in list.entries(objects).into_iter().flat_map(|entries| entries.iter()) {
                if let Some(name) = self.allow.label_name(list, key) {
                    let origin = Origin::Key { list, key, clashed: false };
                    grafts.extend(self.graft(name, value, origin));
                }
            }
        }
        sort_and_tell_apart(&mut grafts);

        let key_count = grafts.len();
        for rule in &self.rules {
            if let Some((step, value)) = evaluation.rule(rule) {
                grafts.extend(self.graft(rule.name.as_str().into(), value, Origin::Rule(step)));
            }
        }

        let (keys, rules) = grafts.split_at_mut(key_count);
        for graft in rules.iter_mut().chain(keys).skip(self.max_labels) {
            graft.is_surplus = true;
        }
        for (name, value) in &self.constants.pairs {
            let name = name.into();
            grafts.push(Graft { name, value, origin: Origin::Constant, cut_from: None, is_surplus: false });
        }
        grafts
    }

    fn graft<'a>(&self, name: Cow<'a, str>, whole: &'a str, origin: Origin<'a>) -> Option<Graft<'a>> {
        let value = &whole[..whole.floor_char_boundary(self.max_value_bytes)];
        let cut_from = (value.len() < whole.len()).then_some(whole.len());
        (!value.is_empty()).then_some(Graft { name, value, origin, cut_from, is_surplus: false })
    }

    /// Whether the proxy may add a label of this name.
    pub(crate) fn may_add(&self, name: &str) -> bool {
        self.rules.iter().any(|rule| rule.name == name)
            || self.constants.get(name).is_some()
            || List::owning(name).is_some()
    }
}

/// The sort is stable and keys come in bytewise order, so the first key of a name keeps it.
fn sort_and_tell_apart(grafts: &mut [Graft<'_>]) {
    grafts.sort_by(|a, b| a.name.cmp(&b.name));
    if grafts.windows(2).all(|pair| pair[0].name != pair[1].name) {
        return;
    }
    let in_use: HashSet<String> = grafts.iter().map(|graft| graft.name.to_string()).collect();
    for same in grafts.chunk_by_mut(|a, b| a.name == b.name) {
        let name = same[0].name.to_string();
        let free =
            (1..).map(|number| format!("{name}_conflict{number}")).filter(|name| !in_use.contains(name));
        for (graft, name) in same[1..].iter_mut().zip(free) {
            graft.name = name.into();
            if let Origin::Key { clashed, .. } = &mut graft.origin {
                *clashed = true;
            }
        }
    }
    grafts.sort_by(|a, b| a.name.cmp(&b.name));
}
