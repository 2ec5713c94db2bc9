//! A user's own labels, which `views.labels` and `rule-files --label` add to the rules and the rollups.

use std::fs;
use std::path::Path;

use labelgraft_tests::{Dir, program, repository, run};
use serde_json::{Value, json};

use crate::chart::{CHART, Objects, copy_of_sources, files, helm_on, items, read, rules, template, yaml};

/// Runs the `rule-files` of a checkout. It writes `rules/` and `views.yaml`.
fn written(checkout: &Path, labels: &[&str]) -> Dir {
    let dir = Dir::new();
    let mut command = program("bash");
    command.arg(checkout.join("deploy/views/rule-files")).arg(dir.join("rules"));
    command.arg("--config").arg(dir.join("views.yaml"));
    for label in labels {
        command.args(["--label", label]);
    }
    run(&mut command).success();
    dir
}

fn values(labels: &[&str]) -> Value {
    json!({
        "mode": "kube-state-metrics",
        "rules": {"enabled": true},
        "views": {"labels": labels},
        "config": {"labels": {"cost_centre": "namespace.labels.cost-center", "project": "pod.labels.project"}},
    })
}

fn alert<'a>(spec: &'a Value, name: &str) -> &'a Value {
    rules(spec).find(|rule| rule["alert"] == name).expect("there is no such alert")
}

#[test]
fn the_chart_gives_the_rules_and_rollups_that_the_command_writes() {
    let dir = written(repository(), &["cost_centre", "project"]);
    let files = Vec::from_iter(files(&dir.join("rules")).iter().map(|file| yaml(&read(file))));

    // A label counts once, even one that the rules have anyway.
    let objects = Objects::render(&values(&["cost_centre", "team", "project", "cost_centre"]));
    assert!(rules(&objects.one("PrometheusRule")["spec"]).eq(files.iter().flat_map(rules)));
    let rollups = &objects.config()["upstreams"]["ksm"]["rollups"];
    assert_eq!(*rollups, yaml(&read(dir.join("views.yaml")))["upstreams"]["ksm"]["rollups"]);
    assert!(items(&rollups["ksm_gpu_requests_pending"]["by"]).any(|label| label == "cost_centre"));
    assert_eq!(rollups["ksm_node_ready"]["by"], json!(["node", "node_pool"]));
}

#[test]
fn a_label_needs_a_label_rule() {
    let refused = template(&values(&["region"]));
    assert!(refused.stderr.contains("region, which has no rule"), "{}", refused.stderr);
}

#[test]
fn text_that_only_reads_like_the_owners_labels_is_left_alone() {
    let source = r#"groups:
  - name: extra
    rules:
      # By team, user and node.
      - alert: Extra
        expr: sum by ($OWNER) (up{note="team, user"})
        annotations:
          summary: Ask the team, user or both.
"#;
    let comment = "# Sums by: [team, user]\n";
    let copy = copy_of_sources();
    copy.write("deploy/views/rules/extra.yaml", source);
    copy.write("config/views.yaml", read("config/views.yaml") + comment);
    run(program("bash").arg(copy.join("deploy/render")).env("HOME", copy.path())).success();

    let expected = source.replace("$OWNER", "team, user, cost_centre");
    let dir = written(copy.path(), &["cost_centre"]);
    assert!(read(dir.join("rules/extra.yaml")).ends_with(&expected));
    assert!(read(dir.join("views.yaml")).ends_with(comment));

    let own_expr = "sum by (team, user) (up)";
    let own_rollup = json!({"of": "kube_pod_info", "by": ["team", "user"]});
    let mut values = values(&["cost_centre"]);
    values["rules"]["alerts"] = json!({"GpuHeldButIdle": {"expr": own_expr}});
    values["config"]["upstreams"] = json!({"ksm": {"rollups": {"own": own_rollup}}});
    let objects = Objects::parse(&helm_on(&copy.join(CHART), &["template"], &values).success());
    let spec = &objects.one("PrometheusRule")["spec"];
    assert_eq!(alert(spec, "Extra"), alert(&yaml(&expected), "Extra"));
    assert_eq!(alert(spec, "GpuHeldButIdle")["expr"], own_expr);
    assert_eq!(objects.config()["upstreams"]["ksm"]["rollups"]["own"], own_rollup);
}

#[test]
fn a_rule_that_was_edited_in_the_chart_does_not_silently_lose_the_labels() {
    let copy = copy_of_sources();
    let file = copy.join(CHART).join("files/rules/owners.yaml");
    fs::write(&file, read(&file).replace("[10m]", "[15m]")).unwrap();

    helm_on(&copy.join(CHART), &["template"], &values(&[])).success();
    let refused = helm_on(&copy.join(CHART), &["template"], &values(&["cost_centre"]));
    assert!(refused.stderr.contains("as deploy/render writes them"), "{}", refused.stderr);
}
