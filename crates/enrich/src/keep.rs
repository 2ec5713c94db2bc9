//! Keeps of an object's texts only what can be served, since a tenant chooses how long they are.

use std::collections::BTreeSet;

use crate::entries::CutValue;
use crate::reads::Test;
use crate::{Entries, List, Reads, Text};

/// No text is cut shorter than this, whatever the config serves of it. It is well above any name.
const MIN_KEPT_BYTES: usize = 1024;

/// A map whose allowed keys and values are longer than this loses the keys that no series would get.
const CROWDED_BYTES: usize = 16 << 10;

impl Reads {
    /// What is read of one map of an object. A long annotation is cut, after the regular expressions and
    /// conditions that read it have been tried on the whole.
    pub fn keep(&self, list: List, all: &Entries) -> Entries {
        let mut read: Vec<_> = all.iter().filter(|(key, _)| self.key(list, key)).collect();
        let bytes: usize = read.iter().map(|(key, value)| key.len() + self.cut(value).len()).sum();
        if bytes > CROWDED_BYTES {
            let servable = self.servable_keys(list, all);
            read.retain(|(key, _)| self.is_named(list, key) || servable.contains(key));
        }

        let mut cut_values = Vec::new();
        for (key, value) in &mut read {
            let kept = self.cut(value);
            if kept.len() < value.len() && !self.is_whole(list, key) {
                cut_values.push(self.try_tests(list, key, value));
                *value = kept;
            }
        }
        let mut entries = Entries::from_iter(read);
        entries.cut_values = cut_values.into();
        entries
    }

    /// As much of a text as can be served, and one character more, which shows that there was more.
    pub fn cut<'a>(&self, text: &'a str) -> &'a str {
        let Some(served_bytes) = self.served_bytes else { return text };
        &text[..text.ceil_char_boundary(served_bytes.max(MIN_KEPT_BYTES).saturating_add(1))]
    }

    /// The keys that come first for each allowlist, and one more, which shows that there were more.
    fn servable_keys<'a>(&self, list: List, all: &'a Entries) -> BTreeSet<&'a str> {
        let mut servable = BTreeSet::new();
        for copied in &self.allows {
            let allowed =
                all.iter().filter(|(key, value)| !value.is_empty() && copied.allow.allows(list, key));
            let mut keys: Vec<_> = allowed.map(|(key, _)| key).collect();
            keys.sort_by_cached_key(|key| list.label_name(key));
            servable.extend(keys.into_iter().take(copied.max_labels.saturating_add(1)));
        }
        servable
    }

    fn try_tests(&self, list: List, key: &str, whole: &str) -> CutValue {
        let mut cut = CutValue { key: key.into(), found: Vec::new(), matched: Vec::new() };
        for test in self.keys[list as usize].get(key).into_iter().flat_map(|read| &read.tests) {
            match test {
                Test::Search(search) => {
                    let found = search.find(whole).map(|found| Text::from(self.cut(found)));
                    cut.found.extend(found.map(|found| (Text::from(&*search.written), found)));
                }
                Test::Match(patterns) if patterns.matches(whole) => cut.matched.push(patterns.clone()),
                Test::Match(_) => {}
            }
        }
        cut
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Condition, Objects, Pod, Policy, Rule, Search, Snapshot, Source, Step, Value};

    const LIST: List = List::PodAnnotations;

    fn policy() -> Policy {
        let note = || Source::Key(LIST, "note".into());
        let searching = |regex| Step { regex: Search::new(regex).ok(), ..note().into() };
        let when = |pattern| Step {
            value: Value::Literal("yes".to_owned()),
            regex: None,
            map: None,
            when: vec![Condition { source: note(), patterns: [pattern].into_iter().collect() }],
        };
        let steps = [
            note().into(),
            searching(r"team=(\w{1,63})$"),
            searching("é+"),
            searching("é$"),
            when("*=ml"),
            when("*é"),
        ];
        let rule = |(number, step)| Rule { name: format!("rule_{number}"), steps: vec![step] };
        let mut policy = Policy { rules: (0..).zip(steps).map(rule).collect(), ..Policy::default() };
        policy.allow.add(LIST, ["*"]);
        policy
    }

    /// Each label that is served, and whether it counts as cut; and whether any is left out.
    fn served(policy: &Policy, annotations: Entries) -> (Vec<(String, String, bool)>, bool) {
        let mut pod = Pod::default();
        pod.metadata.annotations = annotations;
        let snapshot = Snapshot::default();
        let grafts = policy.grafts(&snapshot, &Objects { pod: Some(&pod), ..Objects::default() });
        let labels = grafts.iter().filter(|graft| !graft.is_surplus);
        let labels = labels.map(|it| (it.name.to_string(), it.value.to_owned(), it.cut_from.is_some()));
        (labels.collect(), grafts.iter().any(|graft| graft.is_surplus))
    }

    #[test]
    fn what_is_kept_is_small_and_gives_the_labels_of_the_whole() {
        let long_note = vec![("note".to_owned(), "é".repeat(100_000) + " team=ml")];
        let many_keys = (0..20_000).map(|n| (format!("k{}{n}", ["-", "/", "A"][n % 3]), "v".to_owned()));
        let crowded = many_keys.chain(long_note.clone()).collect();
        for (annotations, max_value_bytes) in [(long_note.clone(), 5), (long_note, 3001), (crowded, 1024)] {
            let policy = Policy { max_value_bytes, ..policy() };
            let mut reads = Reads::default();
            reads.add_policy(&policy);
            let all = Entries::from_iter(annotations);
            let kept = reads.keep(LIST, &all);
            assert!(kept.memory() < 8 << 10, "{} bytes are kept", kept.memory());
            assert_eq!(served(&policy, kept), served(&policy, all));
        }
    }

    #[test]
    fn a_key_that_is_added_as_a_source_stays_whole() {
        let mut reads = Reads::default();
        reads.add_policy(&policy());
        reads.add_source(&Source::Key(LIST, "note".into()));
        let all = Entries::from_iter([("note", "x".repeat(100_000))]);
        assert_eq!(reads.keep(LIST, &all), all);
    }
}
