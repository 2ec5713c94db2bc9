//! Whatever keys and values an object has, the output is valid and has them intact.

use std::sync::Arc;

use labelgraft_aggregate::{Limits, Recipe};
use labelgraft_enrich::{
    Controller, ControllerRef, ExporterKind, List, Liveness, Metadata, Pod, Rule, Snapshot, Source, Workload,
};
use labelgraft_exposition::escape;
use labelgraft_ledger::Ledger;
use labelgraft_ledger::vendors::NVIDIA;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use crate::{parse, scrape, seeded};

fn cluster(pods: impl IntoIterator<Item = (String, Vec<(String, String)>)>) -> Snapshot {
    let pod = |(name, annotations): (String, Vec<_>)| {
        let mut pod = Pod { namespace: "ml".into(), name: name.into(), node: "n1".into(), ..Pod::default() };
        pod.metadata.annotations = annotations.into_iter().collect();
        (Arc::new(pod), Liveness::Live(0))
    };
    Snapshot::new(pods.into_iter().map(pod), [], [])
}

fn recipe(kind: &'static ExporterKind) -> Recipe {
    let mut recipe = Recipe::new("u", kind);
    recipe.policy.allow.add(List::PodAnnotations, ["*"]);
    recipe.policy.rules = Rule::built_in().into();
    recipe
}

const VALUE: &str = r#"(?s)([\\"\n\r\x00n{},= ]|.){0,8}"#;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_keys_and_values_come_back(annotations in btree_map(r"(?s)(a[./_]b(_conflict[12])?|.{1,4})", VALUE, 0..12)) {
        let cluster = cluster([("p".to_owned(), annotations.clone().into_iter().collect())]);
        let body = "m{namespace=\"ml\",pod=\"p\"} 1\n";
        let (text, _) = scrape(&cluster, &recipe(ExporterKind::GENERIC), Limits::default(), &[Some(body)], 64).unwrap();

        let labels = parse(&text).remove(0).0.into_iter();
        let mut served: Vec<_> = labels.filter(|(name, _)| name.starts_with("pod_annotation_")).map(|(_, it)| it).collect();
        let mut expected: Vec<_> = annotations.into_values().filter(|value| !value.is_empty()).collect();
        served.sort();
        expected.sort();
        prop_assert_eq!(served, expected);
    }

    /// A line on its own never takes the parser's or the splice's short cuts for repeated shapes.
    #[test]
    fn any_chunking_and_any_neighbours_give_the_same_bytes(
        lines in vec(("p[012]", btree_map("(exported_){0,2}(node|pod_annotation_k)|container", prop_oneof!["|n1|v", VALUE], 0..3), 1..3usize), 1..8),
        is_dcgm: bool,
        chunk in 1..200usize,
    ) {
        let cluster = cluster(["p0", "p1"].map(|name| (name.to_owned(), vec![("k".to_owned(), format!("v{}", &name[1..]).replace('0', ""))])));
        let recipe = recipe(if is_dcgm { NVIDIA.exporter } else { ExporterKind::GENERIC });
        let run = |body: &str, chunk| scrape(&cluster, &recipe, Limits::default(), &[Some(body)], chunk).unwrap().0;
        let mut body = Vec::new();
        for (pod, labels, repeats) in &lines {
            let values: Vec<_> = labels.values().collect();
            for turn in 0..*repeats {
                let rotated = labels.keys().zip(values.iter().cycle().skip(turn));
                let labels: String = rotated.map(|(name, value)| format!(",{name}=\"{}\"", escape(value))).collect();
                body.push(format!("m{{namespace=\"ml\",pod=\"{pod}\"{labels}}} {turn}\n"));
            }
        }
        let alone: String = body.iter().map(|line| run(line, usize::MAX)).collect();
        prop_assert_eq!(parse(&alone).len(), body.len());
        prop_assert_eq!(run(&body.concat(), chunk), alone);
    }
}

#[test]
fn a_flood_of_unknown_pods_changes_no_known_ones_labels() {
    let cluster = cluster([("p".to_owned(), vec![("k".to_owned(), "v".to_owned())])]);
    let body: String = (0..30_000)
        .map(|n| format!("m{{namespace=\"ml\",pod=\"x{n}\"}} 0\nm{{namespace=\"ml\",pod=\"p\"}} 1\n"))
        .collect();
    let (text, _) =
        scrape(&cluster, &recipe(ExporterKind::GENERIC), Limits::default(), &[Some(&body)], 1 << 16).unwrap();
    assert!(text.lines().all(|line| line.contains("pod_annotation_k=\"v\"") == line.ends_with(" 1")));
}

/// Such a body has its pods guessed from the raw text, which namesakes and look-alike labels mislead.
#[test]
fn pods_in_no_order_keep_their_own_labels() {
    const PODS: usize = 1000;
    let place = |number: usize| (["ml", "web"][number % 2], format!("p{}", number / 2));
    let pod = |number: usize| {
        let (namespace, name) = place(number);
        let mut pod = Pod { namespace: namespace.into(), name: name.into(), ..Pod::default() };
        pod.metadata.annotations = [("number".to_owned(), number.to_string())].into_iter().collect();
        (Arc::new(pod), Liveness::Live(0))
    };
    let cluster = Snapshot::new((0..PODS).map(pod), [], []);

    let mut body = String::new();
    // No stride shares a factor with the number of pods, so each family has every pod once.
    for stride in [1, 387, 611, 999] {
        for number in (0..PODS).map(|turn| turn * stride % PODS) {
            let (namespace, name) = place(number);
            let look_alike = if number % 3 == 0 { "peer_pod=\"p7\"," } else { "" };
            body += &format!("m{stride}{{{look_alike}namespace=\"{namespace}\",pod=\"{name}\"}} {number}\n");
        }
    }

    for chunk in [1000, 4096, 1 << 16] {
        let (text, _) =
            scrape(&cluster, &recipe(ExporterKind::GENERIC), Limits::default(), &[Some(&body)], chunk)
                .unwrap();
        let samples = parse(&text);
        assert_eq!(samples.len(), 4 * PODS);
        for (labels, number) in samples {
            assert_eq!(labels["pod_annotation_number"], number.to_string(), "in chunks of {chunk}");
        }
    }
}

#[test]
fn a_portion_has_the_team_that_its_series_got_from_the_pods_owner() {
    let deployment = ControllerRef::new("Deployment", "web", "1");
    let metadata = Metadata { labels: [("team", "vision")].into_iter().collect(), ..Metadata::default() };
    let mut pod = Pod { namespace: "ml".into(), name: "web-0".into(), node: "n1".into(), ..Pod::default() };
    pod.workload = Workload { kind: "Deployment".into(), name: "web".into(), ..Workload::default() };
    let mut cluster = Snapshot::new([(Arc::new(pod), Liveness::Live(0))], [], []);
    cluster.add_controllers([(
        Arc::new(Controller { namespace: "ml".into(), own: deployment, metadata, parent: None }),
        Liveness::Live(0),
    )]);
    let mut recipe = Recipe { ledger: Some(Ledger::default()), ..Recipe::new("u", NVIDIA.exporter) };
    let steps = vec![Source::parse("owner.labels.team").unwrap().into()];
    recipe.policy.rules = vec![Rule { name: "team".to_owned(), steps }];
    recipe.policy.constants.add("user", "ada");

    let body = "DCGM_FI_DEV_GPU_UTIL{UUID=\"A\",namespace=\"ml\",pod=\"web-0\"} 5\nDCGM_FI_DEV_GPU_UTIL{UUID=\"B\"} 0\n";
    let (_, summary) = scrape(&cluster, &recipe, Limits::default(), &[Some(body)], 4096).unwrap();
    let portions = summary.cards().flat_map(|card| &card.portions);
    let owners = Vec::from_iter(portions.map(|portion| [portion.team.as_str(), portion.user.as_str()]));
    assert_eq!(owners, [["vision", "ada"], ["", "ada"]]);
}
