//! `explain`, `cardinality` and `completions`.

use serde_json::json;

use crate::sandbox::{Sandbox, config};

const POD: &str = "
kind: Pod
metadata:
  namespace: ml
  name: a
  labels: {a.b: x, a_b: long-value, tier: gold, z: last}
  annotations: {token: hunter2}
spec: {nodeName: n1}";

#[test]
fn columns_line_up_beside_wide_characters() {
    let top = "labels: {workload: null, workload_kind: null, city: {value: 北京市朝阳}}";
    let run = Sandbox::new(config(top, "dcgm", ""), POD, "")
        .run("explain ml/a --config config.yaml --objects objects.yaml");
    let expected = r#"
  LABEL  VALUE       FROM
  city   北京市朝阳  "北京市朝阳"
  node   n1          node.name
"#;
    assert!(run.stdout.contains(expected), "{}", run.stdout);
}

#[test]
fn cardinality_tells_of_dropped_lines_as_enrich_does() {
    let sandbox =
        Sandbox::new(config("", "generic", ""), POD, "m 1\nnot a sample\nm{namespace=\"ml\",pod=\"gone\"} 2");
    let warnings = sandbox.run("cardinality --config config.yaml --objects objects.yaml scrape.txt").stderr;
    assert!(warnings.contains("dropped line 2"), "{warnings}");
    assert_eq!(warnings, sandbox.enrich("").stderr);
}

#[test]
fn explain_tells_each_reason_apart() {
    let top = "
allow: {pod_labels: ['a*', z, team]}
labels:
  workload: null
  workload_kind: null
  queue: null
  owner: [node.labels.owner, {from: pod.annotations.token, regex: '^x'}, {value: x, when: {pod.phase: Running}}]
limits: {label_value_bytes: 4, added_labels: 3}";
    let sandbox = Sandbox::new(config(top, "dcgm", ""), POD, "");
    let command = "explain ml/a --config config.yaml --objects objects.yaml";
    let text = sandbox.run(command).stdout;
    let expected = r#"Pod ml/a, on n1

Labels on the series of u:
  LABEL                    VALUE  FROM
  pod_label_a_b            x      pod.labels.a.b
  pod_label_a_b_conflict1  long   pod.labels.a_b
  node                     n1     node.name

What gave nothing, or was changed:
  LABEL                    WHY               FROM
  pod_label_a_b_conflict1  name clash        pod.labels.a_b: an earlier key has the name pod_label_a_b
  pod_label_a_b_conflict1  value cut         pod.labels.a_b: 10 bytes, and limits.label_value_bytes is 4
  pod_label_z              label limit       pod.labels.z: past limits.added_labels (3)
  owner                    object not found  node.labels.owner
  owner                    no regex match    pod.annotations.token matching /^x/
  owner                    condition false   "x": it needs pod.phase in [Running]
  pod_label_team           key absent        pod.labels.team
  -                        key not allowed   pod.labels.tier
  -                        key not allowed   pod.annotations.token
"#;
    assert_eq!(text, expected);

    let run = sandbox.run(&format!("{command} --output json"));
    let upstream = &run.json()["upstreams"][0];
    assert_eq!(upstream["labels"][2], json!({"name": "node", "value": "n1", "from": "node.name"}));
    assert_eq!(
        upstream["notes"][7],
        json!({"label": null, "from": "pod.labels.tier", "reason": "key_not_allowed", "detail": null})
    );
    assert!(!run.stdout.contains("hunter2"));
}

#[test]
fn explain_says_why_a_pod_is_not_found() {
    let sandbox = Sandbox::new(config("kubernetes: {node: n2, objects: objects.yaml}", "dcgm", ""), POD, "");
    for (pod, cause) in
        [("ml/b", "there is no pod b in namespace ml"), ("ml/a", "is on node n1, and kubernetes.node keeps")]
    {
        let run = sandbox.run(&format!("explain {pod} --config config.yaml -o json"));
        assert_eq!((run.code, &run.json()["reason"]), (1, &json!("pod_not_found")));
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn cardinality_counts_what_enrich_would_serve() {
    let scrape =
        "m{namespace=\"ml\",pod=\"a\",node=\"n1\"} 1\nm{namespace=\"ml\",pod=\"a\",x=\"\"} 2\ngone 1";
    let top = "labels: {workload: null, workload_kind: null, tier: [pod.labels.tier]}";
    let sandbox = Sandbox::new(config(top, "generic", "keep: m"), POD, scrape);
    let command = "cardinality --config config.yaml --objects objects.yaml scrape.txt";
    let expected = json!({
        "upstream": "u",
        "before": {"series": 3, "bytes": scrape.len(), "most_labels": 3, "most_labels_metric": "m"},
        "after": {"series": 2, "bytes": sandbox.enrich("").stdout.len(), "most_labels": 4, "most_labels_metric": "m"},
        "added_labels": [
            {"name": "tier", "series": 2, "distinct_values": 1, "bytes": 24},
            {"name": "node", "series": 1, "distinct_values": 1, "bytes": 10},
        ],
        "warnings": [],
    });
    assert_eq!(sandbox.run(&format!("{command} --output json")).json(), expected);
    assert!(sandbox.run(command).stdout.contains("  tier         2       1                24 B\n"));
}

#[test]
fn cardinality_warns_at_each_limit_downstream() {
    let warnings = |labels: usize, lines: usize| {
        let labels: String = (0..labels).map(|n| format!("l{n}=\"{}\",", "v".repeat(500))).collect();
        let scrape = format!("m{{{}}} 1\n", labels.trim_end_matches(',')).repeat(lines);
        let sandbox = Sandbox::new(config("", "generic", ""), POD, scrape);
        let text = sandbox.run("cardinality --config config.yaml --objects objects.yaml scrape.txt").stdout;
        ["Mimir", "VictoriaMetrics", "vmagent"].map(|store| text.contains(store))
    };
    assert_eq!(warnings(27, 1), [false, false, false]);
    assert_eq!(warnings(28, 1), [true, false, false]);
    assert_eq!(warnings(38, 900), [true, true, true]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Sandbox::new("", "", "")
                .run(&format!("completions {shell}"))
                .stdout
                .contains("namespace-annotations")
        );
    }
}
