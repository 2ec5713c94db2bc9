//! Finds the settings that are valid and probably not meant.

use labelgraft_aggregate::Recipe;
use labelgraft_enrich::{Kind, Patterns, Rule};

use super::file::{Conditions, File, Rules, Upstream};
use super::scalars::Word;
use crate::yaml::{Place, Problem, Scalar, TextOr, suggestion};

pub(super) fn about(file: &File) -> Vec<Problem> {
    let mut doubts = Doubts(Vec::new());
    let mut has_node = false;
    if let Some(kubernetes) = &file.kubernetes {
        let place = Place::of(&["kubernetes"]);
        has_node = kubernetes.node.is_some();
        doubts.node(kubernetes.node.as_ref(), &place);
        if kubernetes.kubeconfig.is_some()
            && kubernetes.objects.as_ref().is_some_and(|paths| !paths.0.is_empty())
        {
            doubts.add(&place.key("kubeconfig"), "it is not used, since `objects` is set");
        }
    }
    let mut rules = Vec::from(Rule::built_in().map(|rule| rule.name));
    doubts.rules(file.labels.as_ref(), &rules, &Place::default());
    rules.extend(file.labels.iter().flat_map(Rules::keys).cloned());
    for (name, upstream) in &file.upstreams {
        let place = Place::of(&["upstreams", name]);
        if upstream.kind.0 == Kind::KubeStateMetrics && has_node {
            doubts.add(
                &place,
                "with kubernetes.node set, only that node's pods get labels; \
                 that suits only a kube-state-metrics that is sharded with --node",
            );
        }
        doubts.rules(upstream.labels.as_ref(), &rules, &place);
        doubts.upstream(upstream, &place);
    }
    doubts.0
}

struct Doubts(Vec<Problem>);

impl Doubts {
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
        if upstream.node.is_some() && !kind.runs_on_each_node() {
            self.add(&place.key("node"), format!("it has no effect on an upstream of kind {kind}"));
        }
        for (key, patterns) in [("keep", &upstream.keep), ("enrich", &upstream.enrich)] {
            let is_foreign = |c: char| !c.is_ascii_alphanumeric() && !"_:*!".contains(c);
            for pattern in patterns.iter().flat_map(|it| it.values()).filter(|it| it.contains(is_foreign)) {
                let cause =
                    format!("`{pattern}` matches no metric name; `*` is the one wildcard, as in `DCGM_*`");
                self.add(&place.key(key), cause);
            }
        }
        let has_ledger = kind == Kind::Dcgm && !matches!(upstream.ledger, Some(TextOr::Text(false)));
        for (name, rollup) in upstream.rollups.iter().flatten() {
            let place = place.key("rollups").key(name);
            if !has_ledger && Recipe::is_built_in_family(&rollup.of.0.0) {
                self.add(
                    &place.key("of"),
                    "this upstream has no ledger, so only an exporter's family of that name counts",
                );
            }
            self.conditions(rollup.r#where.as_ref(), &place.key("where"));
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
                if let TextOr::Map(step) = step {
                    self.conditions(step.when.as_ref(), &place.index(index).key("when"));
                }
            }
        }
    }

    fn conditions(&mut self, conditions: Option<&Conditions>, place: &Place) {
        for (key, patterns) in conditions.into_iter().flatten() {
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
