//! From a decoded object to the record that is kept of it.

use std::collections::BTreeSet;

use labelgraft_enrich::{Entries, List, Metadata, Namespace, Node, Owner, Pod, Reads, Text, Workload};

use crate::object::{Map, Object, Spec, Term};
use crate::{Resource, gpu};

/// A kind of record that the cache keeps.
pub(crate) trait Record: PartialEq + Send + Sync + 'static {
    const RESOURCE: Resource;

    /// Keeps only the labels and annotations that are read.
    fn project(object: Object, reads: &Reads) -> Self;

    /// A record takes the place of an earlier one with the same key.
    fn key(&self) -> Text;
}

impl Record for Pod {
    const RESOURCE: Resource = Resource::Pods;

    fn project(Object { metadata: meta, spec, status, .. }: Object, reads: &Reads) -> Self {
        let all = Metadata { labels: entries(meta.labels), annotations: entries(meta.annotations) };
        let owner = (meta.owner_references.iter().flatten())
            .find(|owner| owner.controller == Some(true))
            .map(|owner| Owner { api_version: &owner.api_version, kind: &owner.kind, name: &owner.name });
        let created = meta.creation_timestamp.parse().ok().map(jiff::Timestamp::as_second);
        let mut conditions = status.conditions.iter().flatten();
        Self {
            workload: Workload::of(&meta.name, &all, owner, created),
            gpu_use: reads.gpu_use.then(|| gpu::gpu_use(&all.annotations, owner, &spec, &status)).flatten(),
            metadata: keep(&all, reads, List::PodLabels, List::PodAnnotations),
            node_selector: node_selector(&spec, reads),
            is_ready: conditions.any(|it| it.r#type.0 == "Ready" && it.status.eq_ignore_ascii_case("true")),
            is_terminating: !meta.deletion_timestamp.is_empty(),
            namespace: if meta.namespace.is_empty() { "default".into() } else { meta.namespace.0 },
            name: meta.name.0,
            uid: meta.uid.0,
            node: spec.node_name.0,
            ip: status.pod_ip.0,
            phase: status.phase.0,
            priority_class: spec.priority_class_name.0,
            scheduler: spec.scheduler_name.0,
            service_account: spec.service_account_name.0,
        }
    }

    /// A pod that is made again under its name is another pod, and both may be in the cache.
    fn key(&self) -> Text {
        if self.uid.is_empty() {
            format!("{}/{}", self.namespace, self.name).into()
        } else {
            self.uid.clone()
        }
    }
}

impl Record for Node {
    const RESOURCE: Resource = Resource::Nodes;

    fn project(Object { metadata: meta, status, .. }: Object, reads: &Reads) -> Self {
        let all = Metadata { labels: entries(meta.labels), annotations: entries(meta.annotations) };
        let internal =
            status.addresses.into_iter().flatten().find(|address| address.r#type.0 == "InternalIP");
        Self {
            name: meta.name.0,
            ip: internal.unwrap_or_default().address.0,
            metadata: keep(&all, reads, List::NodeLabels, List::NodeAnnotations),
        }
    }

    fn key(&self) -> Text {
        self.name.clone()
    }
}

impl Record for Namespace {
    const RESOURCE: Resource = Resource::Namespaces;

    fn project(Object { metadata: meta, .. }: Object, reads: &Reads) -> Self {
        let all = Metadata { labels: entries(meta.labels), annotations: entries(meta.annotations) };
        Self {
            name: meta.name.0,
            metadata: keep(&all, reads, List::NamespaceLabels, List::NamespaceAnnotations),
        }
    }

    fn key(&self) -> Text {
        self.name.clone()
    }
}

fn entries(map: Map) -> Entries {
    map.into_iter().flatten().map(|(key, value)| (key, value.0)).collect()
}

fn keep(all: &Metadata, reads: &Reads, labels: List, annotations: List) -> Metadata {
    let read = |entries: &Entries, list| entries.iter().filter(|(key, _)| reads.key(list, key)).collect();
    Metadata { labels: read(&all.labels, labels), annotations: read(&all.annotations, annotations) }
}

fn node_selector(spec: &Spec, reads: &Reads) -> Entries {
    let required =
        spec.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref()?.required.as_ref());
    let terms = required.and_then(|required| required.node_selector_terms.as_deref()).unwrap_or_default();
    let value = |key| match spec.node_selector.as_ref().and_then(|selector| selector.get(key)) {
        Some(selected) => Some(&**selected),
        None => {
            // Any one term may be met, so each has to hold the key to the same value.
            let allowed: Vec<_> =
                terms.iter().map(|term| allowed_values(term, key)).collect::<Option<_>>()?;
            let mut values: BTreeSet<_> = allowed.into_iter().flatten().collect();
            values.pop_first().filter(|_| values.is_empty())
        }
    };
    reads.node_selector_keys().filter_map(|key| Some((key, value(key)?))).collect()
}

/// The values that a term allows for `key`, where it allows only some.
fn allowed_values<'a>(term: &'a Term, key: &str) -> Option<BTreeSet<&'a str>> {
    let sets = |operator: &'static str| {
        (term.match_expressions.iter().flatten())
            .filter(move |expression| expression.key.0 == key && expression.operator.0 == operator)
            .map(|expression| {
                expression.values.iter().flatten().map(|value| &**value).collect::<BTreeSet<_>>()
            })
    };
    let included = sets("In").reduce(|a, b| &a & &b)?;
    Some(sets("NotIn").fold(included, |allowed, excluded| &allowed - &excluded))
}

#[cfg(test)]
mod tests {
    use labelgraft_enrich::Source;

    use super::*;

    fn pod(yaml: &str, sources: &[&str]) -> Pod {
        let mut reads = Reads::default();
        sources.iter().for_each(|source| reads.add_source(&Source::parse(source).unwrap()));
        Pod::project(serde_yaml::from_str(yaml).unwrap(), &reads)
    }

    #[test]
    fn only_what_is_read_is_kept() {
        let yaml = "
metadata:
  name: p
  labels: {team: 7, ray.io/cluster: r}
  annotations: {password: hunter2}
spec: {containers: [{name: c, env: [{name: PASSWORD, value: hunter2}]}]}
status: {conditions: [{type: Ready, status: 'True'}], podIP: null}";
        let pod = pod(yaml, &["pod.labels.team"]);
        assert_eq!(pod.metadata.labels.iter().collect::<Vec<_>>(), [("team", "7")]);
        assert_eq!((pod.workload.name.as_str(), pod.is_ready), ("r", true));
        assert!(!format!("{pod:?}").contains("hunter2"));
    }

    #[test]
    fn an_affinity_counts_where_it_allows_one_value() {
        let is_in = |values| format!("{{key: k, operator: In, values: [{values}]}}");
        let term = |expressions: &[&str]| format!("{{matchExpressions: [{}]}}", expressions.join(","));
        let (a, b, ab) = (&is_in("a"), &is_in("b"), &is_in("a, b"));
        for (selector, terms, expected) in [
            ("{k: s}", vec![term(&[a])], Some("s")),
            ("{}", vec![term(&[a]), term(&[a, ab])], Some("a")),
            ("{}", vec![term(&[ab, "{key: k, operator: NotIn, values: [a]}"])], Some("b")),
            ("{}", vec![term(&[ab])], None),
            ("{}", vec![term(&[a]), term(&[b])], None),
            ("{}", vec![term(&[a]), term(&["{key: other, operator: Exists}"])], None),
            ("{}", vec![], None),
        ] {
            let required = format!("{{nodeSelectorTerms: [{}]}}", terms.join(","));
            let affinity =
                format!("{{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {required}}}}}");
            let pod = pod(
                &format!("spec: {{nodeSelector: {selector}, affinity: {affinity}}}"),
                &["pod.node_selector.k"],
            );
            assert_eq!(pod.node_selector.get("k"), expected, "{required}");
        }
    }
}
