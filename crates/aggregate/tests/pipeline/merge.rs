//! Several targets in one exposition.

use labelgraft_aggregate::{Error, Limits, Op, Recipe, Rollup};
use labelgraft_enrich::{ExporterKind, Snapshot};
use labelgraft_ledger::Ledger;
use labelgraft_ledger::vendors::NVIDIA;

use crate::scrape;

/// The body less `labelgraft_upstream_up` and the HELP of computed families, and what was dropped.
fn merge(recipe: &Recipe, bodies: &[Option<&str>]) -> (String, Vec<(&'static str, u64)>) {
    let (text, summary) = scrape(&Snapshot::default(), recipe, Limits::default(), bodies, 7).unwrap();
    let lines = text
        .lines()
        .filter(|line| !line.contains("labelgraft_upstream_up") && !line.contains("by labelgraft"));
    (lines.collect::<Vec<_>>().join("; "), summary.tally.dropped.into_iter().collect())
}

#[test]
fn families_come_whole_and_the_first_of_identical_series_stays() {
    let first = "a{x=\"1\",y=\"2\"} 1\n# TYPE b gauge\nb 1\n";
    let second =
        "# HELP b Bees.\nb{x=\"\"} 2\n# TYPE a counter\na{y=\"2\",x=\"1\"} 2\na{x=\"2\",y=\"1\"} 3\n";
    let expected =
        r#"# TYPE a counter; a{x="1",y="2"} 1; a{x="2",y="1"} 3; # HELP b Bees.; # TYPE b gauge; b 1"#;
    assert_eq!(
        merge(&Recipe::new("u", ExporterKind::GENERIC), &[Some(first), None, Some(second)]),
        (expected.to_owned(), vec![("duplicate", 2)])
    );
}

#[test]
fn the_later_of_conflicting_families_is_dropped() {
    let summary = "# TYPE a summary\na_count 1\n";
    for other in ["# TYPE a gauge\na 2\n", "# TYPE a_count gauge\na_count{x=\"1\"} 2\n", "a 2\n"] {
        for [first, second] in [[summary, other], [other, summary]] {
            let expected = (first.trim_end().replace('\n', "; "), vec![("type_conflict", 1)]);
            assert_eq!(
                merge(&Recipe::new("u", ExporterKind::GENERIC), &[Some(first), Some(second)]),
                expected
            );
        }
    }
}

fn with_sum(of: &str, kind: &'static ExporterKind) -> Recipe {
    let rollup = Rollup {
        name: "total".to_owned(),
        of: of.to_owned(),
        filters: Vec::new(),
        by: Vec::new(),
        op: Op::Sum,
    };
    Recipe { keep: Default::default(), rollups: vec![rollup], ..Recipe::new("u", kind) }
}

#[test]
fn overlapping_targets_count_once_and_a_missing_one_voids_the_sum() {
    let recipe = with_sum("m", ExporterKind::GENERIC);
    let first = Some("m{x=\"1\"} 1\n");
    assert_eq!(
        merge(&recipe, &[first, Some("m{x=\"1\"} 5\nm{x=\"2\"} 2\n")]).0,
        "# TYPE total gauge; total 3"
    );
    assert_eq!(merge(&recipe, &[first, Some("other 1\n")]).0, "# TYPE total gauge; total 1");
    assert_eq!(merge(&recipe, &[first, None]).0, "");
    assert_eq!(merge(&recipe, &[first, Some("")]).0, "");
}

#[test]
fn a_card_that_two_exporters_report_is_booked_once() {
    let recipe =
        Recipe { ledger: Some(Ledger::default()), ..with_sum("labelgraft_gpu_share", NVIDIA.exporter) };
    let (text, dropped) =
        merge(&recipe, &[Some("m{UUID=\"g\",pod=\"old\"} 1\n"), Some("m{UUID=\"g\",pod=\"new\"} 1\n")]);
    assert!(
        text.contains("pod=\"old\"") && !text.contains("pod=\"new\"") && text.ends_with("total 1"),
        "{text}"
    );
    assert_eq!(dropped, [("duplicate", 1)]);
}

#[test]
fn the_limits_hold_over_all_targets_together() {
    let mut recipe = with_sum("m", ExporterKind::GENERIC);
    recipe.rollups[0].by.push("x".to_owned());
    let error = |limits, bodies: &[_]| scrape(&Snapshot::default(), &recipe, limits, bodies, 64).err();
    let bodies = [Some("m{x=\"1\"} 1\n"), Some("m{x=\"2\"} 1\n")];
    let few_groups = Limits { rollup_groups: 1, ..Limits::default() };
    assert_eq!(
        error(few_groups, &bodies),
        Some(Error::RollupGroups { rollup: "total".to_owned(), limit: 1 })
    );
    let few_bytes = Limits { merge_bytes: 120, ..Limits::default() };
    assert_eq!(
        [error(few_bytes, &bodies[..1]), error(few_bytes, &bodies)],
        [None, Some(Error::MergeBytes(120))]
    );
}

#[test]
fn the_set_that_finds_repeated_series_counts_against_merge_bytes() {
    let body: String = (1000..2000).map(|n| format!("m{{x=\"{n}\"}} 1\n")).collect();
    // Without the set, a rollup holds 24 bytes a series, and a merge these 14 bytes and a hash.
    for recipe in [with_sum("m", ExporterKind::GENERIC), Recipe::new("u", ExporterKind::GENERIC)] {
        let error = |merge_bytes| {
            let limits = Limits { merge_bytes, ..Limits::default() };
            scrape(&Snapshot::default(), &recipe, limits, &[Some(body.as_str()), None], 64).err()
        };
        assert_eq!([error(40_000), error(50_000)], [Some(Error::MergeBytes(40_000)), None]);
    }
}
