//! A namespace's allowance in a rollup. `red` is the one that passes it.

use std::ops::Range;

use labelgraft_aggregate::{Error, Limits, Op, Recipe, Rollup};
use labelgraft_enrich::{ExporterKind, Rule, Snapshot, Source};

use crate::scrape;

const BY: &str = "namespace pod user node resource team";
const BLUE: &str = "m{namespace=\"blue\",pod=\"p\",user=\"bo\"} 7\n";

fn recipe(by: &str) -> Recipe {
    let by = by.split(' ').map(str::to_owned).collect();
    let rollup = Rollup { name: "r".into(), of: "m".into(), filters: Vec::new(), by, op: Op::Sum };
    Recipe { keep: Default::default(), rollups: vec![rollup], ..Recipe::new("u", ExporterKind::GENERIC) }
}

/// A series of `red` for each number, which takes the place of `#` in the labels.
fn flood(labels: &str, numbers: Range<usize>) -> String {
    numbers.map(|n| format!("m{{namespace=\"red\",{}}} 1\n", labels.replace('#', &n.to_string()))).collect()
}

/// The rollup's series and those that tell of the limit, without quotes or empty labels.
fn served(recipe: &Recipe, limits: Limits, bodies: &[&str]) -> Result<Vec<String>, Error> {
    let bodies = Vec::from_iter(bodies.iter().copied().map(Some));
    let (text, _) = scrape(&Snapshot::default(), recipe, limits, &bodies, 16 << 10)?;
    let lines =
        text.lines().filter(|line| line.starts_with("r{") || line.starts_with("labelgraft_namespace"));
    let brief = |line: &str| {
        let parts = line.split(['{', ',', '}']).filter(|part| !part.ends_with("=\"\""));
        parts.map(str::trim).collect::<Vec<_>>().join(" ").replace('"', "")
    };
    Ok(lines.map(brief).collect())
}

fn over_limit(series: usize) -> String {
    format!("labelgraft_namespace_over_limit namespace=red limit=rollups {series}")
}

#[test]
fn a_flood_fails_no_scrape_and_costs_only_its_own_detail() {
    let limits = Limits { rollup_groups: 16_000, merge_bytes: 6 << 20, ..Limits::default() };
    let long = format!("pod=\"#{}\",user=\"ada\"", "x".repeat(1_000));
    for (labels, pods) in [("pod=\"#\",user=\"ada\"", 17_000), (&long, 7_000)] {
        let body = [&flood(labels, 0..pods), BLUE].concat();
        let red = format!("r namespace=red user=ada {pods}");
        let expected = ["r namespace=blue pod=p user=bo 7", &red, &over_limit(pods)];
        assert_eq!(served(&recipe(BY), limits, &[&body]).unwrap(), expected);
        // Without `namespace` there is no allowance.
        assert!(served(&recipe("pod"), limits, &[&body]).is_err());
    }
}

#[test]
fn only_as_much_is_dropped_as_has_to_be() {
    let labels = r#"user="u",node="n",resource="r",team="t""#;
    for (made_up, expected) in [
        ("u", "user=unknown node=n resource=r team=t"),
        ("n", "user=unknown node=unknown resource=r team=t"),
        ("r", "user=unknown node=unknown resource=other team=t"),
        ("t", "user=unknown node=unknown resource=other team=unknown"),
    ] {
        let body = flood(&labels.replace(&format!("\"{made_up}\""), r#""\",#}\\""#), 0..15_001);
        let expected = [format!("r namespace=red {expected} 15001"), over_limit(15_001)];
        assert_eq!(served(&recipe(BY), Limits::default(), &[&body]).unwrap(), expected);
    }
}

#[test]
fn a_label_is_dropped_by_where_it_comes_from() {
    let mut recipe = recipe("namespace payer project");
    let rule =
        |name: &str, source| Rule { name: name.into(), steps: vec![Source::parse(source).unwrap().into()] };
    recipe.policy.rules = vec![rule("payer", "namespace.name"), rule("project", "pod.labels.project")];
    let lines = served(&recipe, Limits::default(), &[&flood("project=\"#\"", 0..15_001)]).unwrap();
    assert_eq!(lines, ["r namespace=red payer=red 15001", &over_limit(15_001)]);
}

#[test]
fn the_result_is_the_same_however_targets_share_the_series() {
    let pods = |numbers| flood("pod=\"#\"", numbers);
    for shards in [[0..8_000, 7_000..15_001], [0..15_001, 0..1], [0..1, 0..15_001]] {
        let [first, second] = shards.map(pods);
        let lines = served(&recipe(BY), Limits::default(), &[&first, &second]).unwrap();
        assert_eq!(lines, ["r namespace=red 15001", &over_limit(15_001)]);
    }
    let lines = served(&recipe(BY), Limits::default(), &[&pods(0..9_000), &pods(1_000..15_000)]).unwrap();
    assert_eq!(lines.len(), 15_000);
}

#[test]
fn a_higher_limit_for_the_rollup_raises_the_allowance() {
    let limits = Limits { rollup_groups: 200_000, ..Limits::default() };
    assert_eq!(served(&recipe(BY), limits, &[&flood("pod=\"#\"", 0..15_001)]).unwrap().len(), 15_001);
}

#[test]
fn many_namespaces_within_their_allowance_still_fail_at_the_rollups_limit() {
    let body = flood("pod=\"#\"", 0..9_000);
    let body = [body.replace("red", "blue"), body].concat();
    let limits = Limits { rollup_groups: 16_000, ..Limits::default() };
    let error = Error::RollupGroups { rollup: "r".into(), limit: 16_000 };
    assert_eq!(served(&recipe(BY), limits, &[&body]), Err(error));
}
