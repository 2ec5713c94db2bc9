//! Finds the settings that are valid and probably not meant.

use labelgraft_aggregate::Recipe;
use labelgraft_enrich::{Patterns, Rule, Source};
use labelgraft_ledger::vendors::Vendor;

use super::file::{Allow, Conditions, File, Rollup, Rules, Upstream};
use super::scalars::{MetricName, Word};
use crate::yaml::{Character, Many, Place, Problem, Scalar, TextOr, suggestion};

pub(super) fn about(file: &File) -> Vec<Problem> {
    let mut warnings = Warnings(Vec::new());
    let mut has_node = false;
    if let Some(kubernetes) = &file.kubernetes {
        let place = Place::of(&["kubernetes"]);
        has_node = kubernetes.node.is_some();
        warnings.node(kubernetes.node.as_ref(), &place);
        if kubernetes.kubeconfig.is_some()
            && kubernetes.objects.as_ref().is_some_and(|paths| !paths.0.is_empty())
        {
            warnings.add(&place.key("kubeconfig"), "it is not used, since `objects` is set");
        }
    }
    for (name, _) in file.constant_labels.iter().flatten().filter(|(_, value)| value.0.is_empty()) {
        warnings.add(&Place::of(&["constant_labels", name]), "it is empty, so no series gets it");
    }
    warnings.allow(file.allow.as_ref(), &Place::default());
    let mut rules = Vec::from(Rule::built_in().map(|rule| rule.name));
    warnings.rules(file.labels.as_ref(), &rules, &Place::default());
    rules.extend(file.labels.iter().flat_map(Rules::keys).cloned());
    for (name, upstream) in &file.upstreams {
        let place = Place::of(&["upstreams", name]);
        if upstream.kind.0.reports_whole_cluster && has_node {
            warnings.add(
                &place,
                format!(
                    "with kubernetes.node set, only that node's pods get labels; \
                     that suits only a {} that is sharded with --node",
                    upstream.kind.0
                ),
            );
        }
        warnings.rules(upstream.labels.as_ref(), &rules, &place);
        warnings.allow(upstream.allow.as_ref(), &place);
        warnings.upstream(upstream, &place);
        warnings.dropped_constants(file.labels.as_ref(), upstream, &place);
    }
    warnings.0
}

struct Warnings(Vec<Problem>);

impl Warnings {
    fn add(&mut self, place: &Place, cause: impl std::fmt::Display) {
        self.0.push(place.problem(cause));
    }

    fn node(&mut self, node: Option<&Scalar<Word>>, place: &Place) {
        if node.is_some_and(|Scalar(Word(name))| name.contains('$')) {
            self.add(&place.key("node"), "no node has `$` in its name; a variable is written `${NAME}`");
        }
    }

    fn upstream(&mut self, upstream: &Upstream, place: &Place) {
        let kind = upstream.kind.0;
        self.node(upstream.node.as_ref(), place);
        if upstream.node.is_some() && !kind.runs_on_each_node {
            self.add(&place.key("node"), format!("it has no effect on an upstream of kind {kind}"));
        }
        for (key, patterns) in [("keep", &upstream.keep), ("enrich", &upstream.enrich)] {
            let is_foreign = |c: char| !c.is_ascii_alphanumeric() && !"_:*!".contains(c);
            for pattern in patterns.iter().flat_map(|patterns| patterns.values()) {
                let Some(foreign) = pattern.chars().find(|&c| is_foreign(c)).map(Character) else { continue };
                let advice = "`*` is the one wildcard, as in `DCGM_*`";
                self.add(
                    &place.key(key),
                    format!("`{pattern}` has {foreign} and matches no metric name; {advice}"),
                );
            }
        }
        let has_ledger =
            Vendor::of_exporter(kind).is_some() && !matches!(upstream.ledger, Some(TextOr::Text(false)));
        for (name, rollup) in upstream.rollups.iter().flatten() {
            let place = place.key("rollups").key(name);
            let Scalar(MetricName(family)) = &rollup.of;
            if !has_ledger && Recipe::is_built_in_family(family) {
                self.add(
                    &place.key("of"),
                    "this upstream has no ledger, so only an exporter's family of that name counts",
                );
            }
            self.conditions(rollup.r#where.as_ref(), &place.key("where"));
        }
    }

    /// A rollup keeps only the labels in its `by`, so its series would not match the others in a query.
    fn dropped_constants(&mut self, top_rules: Option<&Rules>, upstream: &Upstream, place: &Place) {
        let is_overridden =
            |name: &String| upstream.labels.as_ref().is_some_and(|own| own.contains_key(name));
        let inherited = top_rules.into_iter().flatten().filter(|(name, _)| !is_overridden(name));
        for (name, steps) in inherited.chain(upstream.labels.iter().flatten()) {
            let Some(TextOr::Map(first)) = steps.as_ref().and_then(|steps| steps.0.first()) else { continue };
            if first.value.is_none() || first.when.is_some() {
                continue;
            }
            let drops_it = |rollup: &Rollup| !rollup.by.iter().flat_map(Many::values).any(|by| by.0 == *name);
            if let Some((rollup, _)) = upstream.rollups.iter().flatten().find(|(_, rollup)| drops_it(rollup))
            {
                self.add(
                    &place.key("rollups").key(rollup),
                    format!("it drops `{name}`, which is the same on all other series; move that rule to `constant_labels`"),
                );
            }
        }
    }

    fn allow(&mut self, allow: Option<&Allow>, place: &Place) {
        for (key, patterns) in allow.into_iter().flat_map(Allow::lists) {
            for (index, pattern) in patterns.into_iter().flat_map(|patterns| patterns.values()).enumerate() {
                let letters = pattern.trim_start_matches('!').replace('*', "");
                self.kubernetes_key(pattern, &letters, &place.key("allow").key(key).index(index));
            }
        }
    }

    fn source(&mut self, source: &Source, place: &Place) {
        if let Source::Key(_, key)
        | Source::NodeSelector(key)
        | Source::OwnerLabel(key)
        | Source::OwnerAnnotation(key) = source
        {
            self.kubernetes_key(&source.to_string(), key, place);
        }
    }

    /// `letters` is the part of `written` that must be found in the key of a label or an annotation.
    fn kubernetes_key(&mut self, written: &str, letters: &str, place: &Place) {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/');
        if let Some(forbidden) = letters.chars().find(|&c| !is_allowed(c)).map(Character) {
            self.add(place, format!("`{written}` has {forbidden}, which Kubernetes allows in no key"));
        }
    }

    /// `known` are the rules that these override.
    fn rules(&mut self, rules: Option<&Rules>, known: &[String], place: &Place) {
        for (name, steps) in rules.into_iter().flatten() {
            let place = place.key("labels").key(name);
            if steps.is_none() && !known.contains(name) {
                self.add(&place, format!("there is no such rule to switch off; {}", suggestion(name, known)));
            }
            for (index, step) in steps.iter().flat_map(|steps| &steps.0).enumerate() {
                let place = place.index(index);
                match step {
                    TextOr::Text(source) => self.source(source, &place),
                    TextOr::Map(step) => {
                        step.from.iter().for_each(|Scalar(source)| self.source(source, &place.key("from")));
                        if step.map.as_ref().is_some_and(|map| map.is_empty()) {
                            self.add(&place.key("map"), "it has no entry, so this step never gives a value");
                        }
                        self.conditions(step.when.as_ref(), &place.key("when"));
                    }
                }
            }
        }
    }

    fn conditions(&mut self, conditions: Option<&Conditions>, place: &Place) {
        for (key, patterns) in conditions.into_iter().flatten() {
            if let Some(source) = Source::parse(key) {
                self.source(&source, &place.key(key));
            }
            if patterns.0.is_empty() {
                self.add(&place.key(key), "an empty list matches nothing");
            }
            let values: &[&str] = match key.as_str() {
                "pod.phase" => &["Pending", "Running", "Succeeded", "Failed", "Unknown"],
                "pod.ready" => &["true", "false"],
                _ => continue,
            };
            for pattern in patterns.values().map(|it| it.trim_start_matches('!')).filter(|it| !it.is_empty())
            {
                if !values.iter().any(|value| Patterns::from_iter([pattern]).matches(value)) {
                    self.add(
                        &place.key(key),
                        format!("it is never `{pattern}`; {}", suggestion(pattern, values)),
                    );
                }
            }
        }
    }
}
