//! What can be known of the dashboards without Grafana or any data.

use std::collections::BTreeSet;
use std::process::Command;

use labelgraft_tests::{Dir, repository, run};
use serde_json::Value;

use crate::shipped::{self, DASHBOARDS, files, items, read, regex, text};

#[test]
fn the_chart_has_the_generators_output() {
    let dir = Dir::new();
    run(Command::new(repository().join("deploy/views/generate")).arg(dir.path())).success();
    let contents = |folder| files(folder).iter().map(read).collect::<Vec<_>>();
    assert!(contents(dir.path()) == contents(DASHBOARDS.as_ref()), "run deploy/views/generate");
}

#[cfg(feature = "samples")]
#[test]
fn they_pass_grafanas_schema() {
    let schema = shipped::parse(labelgraft_tests::samples().join("schemas/grafana-dashboard.schema.json"));
    let schema = jsonschema::validator_for(&schema).expect("the schema is valid");
    for mut dashboard in shipped::dashboards() {
        if let Err(error) = schema.validate(&dashboard) {
            panic!("{}, {}: {:.500}", dashboard["uid"], error.instance_path(), error.to_string());
        }
        dashboard["panels"][1]["gridPos"]["w"] = "wide".into();
        assert!(!schema.is_valid(&dashboard), "the schema does not look into panels");
    }
}

#[test]
fn the_queries_use_exactly_the_variables_on_offer() {
    let variable = regex(r"\$([a-z]+)");
    for dashboard in shipped::dashboards() {
        let mut used = BTreeSet::from(["datasource".to_owned()]);
        for query in shipped::queries(&dashboard) {
            assert!(query.expr.contains("$cluster"), "{} mixes clusters", query.place);
            used.extend(variable.captures_iter(&query.expr).map(|found| found[1].to_owned()));
        }
        assert_eq!(used, variables(&dashboard), "{}", dashboard["uid"]);
    }
}

#[test]
fn a_dashboard_that_totals_hours_shows_their_coverage() {
    let total = regex(r"sum_over_time\([^\[]*\[\$__range\]");
    for dashboard in shipped::dashboards() {
        if shipped::queries(&dashboard).iter().any(|query| total.is_match(&query.expr)) {
            let coverage = items(&dashboard["panels"]).find(|panel| panel["title"] == "Coverage");
            let coverage = coverage.unwrap_or_else(|| panic!("{} has no coverage", dashboard["uid"]));
            assert_eq!(coverage["fieldConfig"]["defaults"]["thresholds"]["steps"][0]["color"], "red");
        }
    }
}

#[test]
fn links_lead_from_the_cluster_down_to_a_job() {
    let dashboards = shipped::dashboards();
    let link = regex(r#""/d/([\w-]+)\?([^"]*)""#);
    let setting = regex(r"var-(\w+)=\$\{__data\.fields\.(\w+)\}");
    let mut ways = BTreeSet::new();
    for from in &dashboards {
        for panel in items(&from["panels"]) {
            for found in link.captures_iter(&panel.to_string()) {
                let to = dashboards.iter().find(|to| to["uid"] == found[1]).expect("the dashboard exists");
                for (_, [variable, column]) in setting.captures_iter(&found[2]).map(|set| set.extract()) {
                    assert!(variables(to).contains(variable), "{} has no {variable}", to["uid"]);
                    let layout = items(&panel["transformations"]).last().expect("a table is laid out");
                    let columns = &layout["options"]["indexByName"];
                    assert!(columns[column].is_number(), "{} has no column {column}", panel["title"]);
                }
                ways.insert((text(&from["uid"]), text(&to["uid"])));
            }
        }
    }
    for step in ["labelgraft-nodes", "labelgraft-teams"] {
        assert!(ways.contains(&("labelgraft-cluster", step)) && ways.contains(&(step, "labelgraft-jobs")));
    }
}

#[test]
fn every_panel_is_described_and_has_a_place_of_its_own() {
    for dashboard in shipped::dashboards() {
        let mut taken = BTreeSet::new();
        for panel in items(&dashboard["panels"]) {
            assert!(panel["type"] == "row" || !text(&panel["description"]).is_empty(), "{}", panel["title"]);
            let [x, y, w, h] =
                ["x", "y", "w", "h"].map(|side| panel["gridPos"][side].as_u64().expect("a number"));
            let mut cells = (x..x + w).flat_map(|x| (y..y + h).map(move |y| (x, y)));
            assert!(x + w <= 24 && cells.all(|cell| taken.insert(cell)), "{} does not fit", panel["title"]);
        }
    }
}

fn variables(dashboard: &Value) -> BTreeSet<String> {
    items(&dashboard["templating"]["list"]).map(|variable| text(&variable["name"]).to_owned()).collect()
}
