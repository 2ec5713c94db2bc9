//! What one policy makes of one pod, step by step. No value is shown that the proxy would not serve.

use labelgraft_enrich::{Evaluation, List, Miss, Objects, Origin, Policy, Snapshot, Source, Step};
use serde::Serialize;
use strum::VariantArray;

#[derive(Default, PartialEq, Serialize)]
pub(super) struct Findings {
    pub labels: Vec<GivenLabel>,
    pub notes: Vec<Note>,
}

#[derive(PartialEq, Serialize)]
pub(super) struct GivenLabel {
    pub name: String,
    pub value: String,
    pub from: String,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Note {
    pub label: Option<String>,
    pub from: String,
    pub reason: NoteReason,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(super) enum NoteReason {
    #[strum(to_string = "key absent")]
    KeyAbsent,
    #[strum(to_string = "key not allowed")]
    KeyNotAllowed,
    #[strum(to_string = "object not found")]
    ObjectNotFound,
    #[strum(to_string = "condition false")]
    ConditionFalse,
    #[strum(to_string = "no regex match")]
    NoRegexMatch,
    #[strum(to_string = "not in the map")]
    NotInMap,
    #[strum(to_string = "name clash")]
    NameClash,
    #[strum(to_string = "value cut")]
    ValueCut,
    #[strum(to_string = "label limit")]
    LabelLimit,
}

impl Findings {
    pub(super) fn of(policy: &Policy, snapshot: &Snapshot, objects: &Objects<'_>) -> Self {
        let mut findings = Self::default();
        findings.add_grafts(policy, snapshot, objects);
        findings.add_missed_steps(policy, &Evaluation::new(policy, objects, snapshot));
        List::VARIANTS.iter().for_each(|&list| findings.add_missed_keys(policy, objects, list));
        findings
    }

    fn note(
        &mut self,
        label: Option<&str>,
        from: impl std::fmt::Display,
        reason: NoteReason,
        detail: Option<String>,
    ) {
        self.notes.push(Note { label: label.map(str::to_owned), from: from.to_string(), reason, detail });
    }

    fn add_grafts(&mut self, policy: &Policy, snapshot: &Snapshot, objects: &Objects<'_>) {
        for graft in policy.grafts(snapshot, objects) {
            let from = match graft.origin {
                Origin::Key { list, key, .. } => Source::Key(list, key.into()).to_string(),
                Origin::Rule(step) => step.to_string(),
                Origin::Constant => "constant_labels".to_owned(),
            };
            let mut note = |reason, detail| self.note(Some(&graft.name), &from, reason, Some(detail));
            if graft.is_surplus {
                note(NoteReason::LabelLimit, format!("past limits.added_labels ({})", policy.max_labels));
                continue;
            }
            if let Origin::Key { clashed: true, list, key } = graft.origin {
                note(NoteReason::NameClash, format!("an earlier key has the name {}", list.label_name(key)));
            }
            if let Some(bytes) = graft.cut_from {
                note(
                    NoteReason::ValueCut,
                    format!("{bytes} bytes, and limits.label_value_bytes is {}", policy.max_value_bytes),
                );
            }
            self.labels.push(GivenLabel {
                name: graft.name.into_owned(),
                value: graft.value.to_owned(),
                from,
            });
        }
    }

    fn add_missed_steps<'a>(&mut self, policy: &'a Policy, evaluation: &Evaluation<'a>) {
        for rule in &policy.rules {
            for step in &rule.steps {
                let Err(miss) = evaluation.step(step) else { break };
                let (reason, detail) = match miss {
                    Miss::ConditionFalse(condition) => {
                        (NoteReason::ConditionFalse, Some(format!("it needs {condition}")))
                    }
                    Miss::ObjectNotCached => (NoteReason::ObjectNotFound, None),
                    Miss::Absent => (NoteReason::KeyAbsent, None),
                    Miss::NotInMap => (NoteReason::NotInMap, None),
                    Miss::NoMatch => (NoteReason::NoRegexMatch, None),
                };
                self.note(
                    Some(&rule.name),
                    Step { when: Vec::new(), map: None, ..step.clone() },
                    reason,
                    detail,
                );
            }
        }
    }

    fn add_missed_keys(&mut self, policy: &Policy, objects: &Objects<'_>, list: List) {
        let source = |key: &str| Source::Key(list, key.into());
        let entries = list.entries(objects);
        let keys = || entries.into_iter().flat_map(|entries| entries.iter());
        for pattern in policy.allow.patterns(list).into_iter().flat_map(|patterns| patterns.inclusions()) {
            let alone = labelgraft_enrich::Patterns::from_iter([pattern]);
            let label = (!pattern.contains('*')).then(|| list.label_name(pattern));
            if !keys().any(|(key, _)| alone.matches(key)) {
                let reason =
                    if entries.is_some() { NoteReason::KeyAbsent } else { NoteReason::ObjectNotFound };
                self.note(label.as_deref(), source(pattern), reason, None);
            }
        }
        for (key, value) in keys() {
            if !policy.allow.allows(list, key) {
                let rule = self.labels.iter().find(|label| label.from == source(key).to_string());
                let detail = rule.map(|rule| format!("served only as {}", rule.name));
                self.note(None, source(key), NoteReason::KeyNotAllowed, detail);
            } else if value.is_empty() {
                self.note(
                    Some(&list.label_name(key)),
                    source(key),
                    NoteReason::KeyAbsent,
                    Some("its value is empty".to_owned()),
                );
            }
        }
    }
}
