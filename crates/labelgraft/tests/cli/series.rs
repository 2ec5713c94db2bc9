//! What a series gets: its objects, their labels, and no name twice.

use crate::sandbox::{Sandbox, config, enrich};

const OBJECTS: &str = "
- {kind: Namespace, metadata: {name: ml, labels: {cost: c1}}}
- {kind: Node, metadata: {name: n1, labels: {pool: p1}}, status: {addresses: [{type: InternalIP, address: 10.0.0.1}]}}
- {kind: Node, metadata: {name: n2, labels: {pool: p2}}}
- kind: Pod
  metadata:
    {namespace: ml, name: a, uid: u-a, labels: {team: red, version: '1.10'}, annotations: {mail: red@example.com}}
  spec: {nodeName: n1, priorityClassName: high, schedulerName: volcano, serviceAccountName: sa, nodeSelector: {gpu: h100}}
  status: {phase: Running, podIP: 10.1.0.1}
- {kind: Pod, metadata: {namespace: ml, name: b, uid: u-b, labels: {team: blue}}, spec: {nodeName: n2}}
";

/// Three rules that show which pod, node and namespace joined.
const RULES: &str = "labels: {node: null, workload: null, workload_kind: null,
  p: pod.labels.team, n: node.labels.pool, s: namespace.labels.cost}";

/// The added `p`, `n` and `s` of each of the series that have these labels.
fn joins(kind: &str, keys: &str, labels: &[&str]) -> Vec<String> {
    let scrape: String =
        labels.iter().map(|labels| format!("m{{{}}} 1\n", labels.replace('\'', "\""))).collect();
    let series = enrich(&config(RULES, kind, keys), OBJECTS, &scrape).series();
    series.iter().map(|series| ["p", "n", "s"].map(|label| series.get(label)).join("/")).collect()
}

#[test]
fn dcgm_joins_by_either_names_and_finds_its_node() {
    let labels = [
        "namespace='ml',pod='a',pod_uid=''",
        "pod_namespace='ml',pod_name='b'",
        "namespace='ml',pod='a',pod_uid='u-old'",
        "namespace='ml',pod='a',pod_uid='u-b'",
        "Hostname='n2'",
        "hostname='n2',namespace='ml',pod='a'",
        "Hostname='localhost',namespace='ml',pod='a'",
    ];
    assert_eq!(
        joins("dcgm", "", &labels),
        ["red/p1/c1", "blue/p2/c1", "//c1", "//c1", "/p2/", "/p2/c1", "red/p1/c1"]
    );
    assert_eq!(joins("dcgm", "node: n1", &[labels[1], labels[4]]), ["/p1/c1", "/p1/"]);
}

#[test]
fn the_other_kinds_join_by_their_own_labels() {
    let ksm = [
        "namespace='ml',pod='a',uid='u-a'",
        "namespace='ml',pod='a',uid='u-a',node='n2'",
        "namespace='ml',uid='u-a'",
        "node='n1'",
    ];
    assert_eq!(joins("kube-state-metrics", "node: n2", &ksm), ["red/p1/c1", "red/p2/c1", "//c1", "/p1/"]);
    assert_eq!(
        joins("cadvisor", "node: n1", &["namespace='ml',pod='a'", "namespace='',pod=''"]),
        ["red/p1/c1", "/p1/"]
    );
    let kepler = [
        "container_namespace='ml',pod_name='a'",
        "pod_namespace='ml',pod_name='b'",
        "pod_id='u-b'",
        "node_name='n1'",
    ];
    assert_eq!(joins("kepler", "", &kepler), ["red/p1/c1", "blue/p2/c1", "blue/p2/c1", "/p1/"]);
    let generic = ["ns='ml',pod='b'", "namespace='ml',pod='b'"];
    assert_eq!(joins("generic", "join: {namespace: ns}", &generic), ["blue/p2/c1", "//"]);
}

#[test]
fn one_node_keeps_only_its_own_objects() {
    let config = config(&format!("kubernetes: {{node: n1}}\n{RULES}"), "generic", "");
    let run = enrich(&config, OBJECTS, "m{namespace=\"ml\",pod=\"b\",node=\"n2\"} 1\n");
    assert_eq!(run.stdout, "m{namespace=\"ml\",pod=\"b\",node=\"n2\",s=\"c1\"} 1\n");
    assert!(run.stderr.contains("1 (pod_not_found)"), "{}", run.stderr);
}

#[test]
fn rules_take_the_first_step_that_gives_a_value() {
    let rules = "labels:
  fields: [pod.labels.gone, pod.ip]
  grouped: {from: pod.annotations.mail, regex: '^([^@]+)@'}
  whole: [{from: pod.annotations.mail, regex: nothing}, {from: pod.annotations.mail, regex: 'ex\\w+'}]
  both: [{value: no, when: {pod.phase: Running, pod.ready: true}}, {value: 007, when: {pod.labels.version: 1.10, pod.labels.gone: '!x'}}]
  missing: {value: x, when: {pod.labels.gone: '*'}}
  priority: pod.priority_class
  scheduler: pod.scheduler
  account: pod.service_account
  selected: pod.node_selector.gpu
  address: node.ip
  id: pod.uid
  workload_kind: null";
    let run = enrich(
        &config(rules, "generic", "labels: {id: null}"),
        OBJECTS,
        "m{namespace=\"ml\",pod=\"a\"} 1 17\n",
    );
    let expected = r#"m{namespace="ml",pod="a",account="sa",address="10.0.0.1",both="007",fields="10.1.0.1",grouped="red",node="n1",priority="high",scheduler="volcano",selected="h100",whole="example",workload="a"} 1 17"#;
    assert_eq!(run.stdout.trim_end(), expected);
}

#[test]
fn keys_with_one_name_are_told_apart_and_limits_keep_rules_first() {
    let pod = "{kind: Pod, metadata: {name: a, labels: {a.b: '1', a/b: '2', a_b: '3', a_b_conflict1: '4', a-b: '', É: ééé}}}";
    let added = |limits| {
        let top =
            format!("allow: {{pod_labels: '*'}}\nlabels: {{workload_kind: null}}\nlimits: {{{limits}}}");
        let run = enrich(&config(&top, "generic", ""), pod, "m{namespace=\"default\",pod=\"a\"} 1\n");
        (
            run.stdout
                .replace("m{namespace=\"default\",pod=\"a\",", "")
                .replace("pod_label_", "")
                .replace('"', ""),
            run.stderr,
        )
    };
    assert_eq!(added("").0, "_=ééé,a_b=1,a_b_conflict1=4,a_b_conflict2=2,a_b_conflict3=3,workload=a} 1\n");
    let (labels, warnings) = added("added_labels: 3, label_value_bytes: 5");
    assert_eq!(labels, "_=éé,a_b=1,workload=a} 1\n");
    assert!(warnings.contains("values cut: 1") && warnings.contains("labels left out: 3"), "{warnings}");
}

#[test]
fn an_exporters_label_stays_and_an_empty_one_is_filled() {
    let scrape = "m{namespace=\"ml\",pod=\"a\",p=\"own\",n=\"\"} 1\nm{namespace=\"ml\",pod=\"a\",p=\"\",n=\"own\"} 2\nm{p=\"\"} 3\n";
    let expected = "m{namespace=\"ml\",pod=\"a\",p=\"own\",n=\"p1\",s=\"c1\"} 1\n\
        m{namespace=\"ml\",pod=\"a\",n=\"own\",p=\"red\",s=\"c1\"} 2\nm{p=\"\"} 3\n";
    assert_eq!(enrich(&config(RULES, "generic", ""), OBJECTS, scrape).stdout, expected);
}

#[test]
fn a_tenant_cannot_pose_as_another_team_through_dcgm() {
    let scrape = r#"m{namespace="ml",pod="a",container="c",p="blue",exported_p="x",n="p1",pod_label_y="z"} 1
plain{namespace="ml",pod="a",p="blue",n="p1"} 1
m{pod="",pod_namespace="ml",pod_name="b",container_name="c"} 1
m 1
"#;
    let expected = r#"m{namespace="ml",pod="a",container="c",exported_exported_p="blue",exported_p="x",n="p1",exported_pod_label_y="z",p="red",s="c1"} 1
plain{namespace="ml",pod="a",exported_p="blue",n="p1"} 1
m{pod_namespace="ml",pod_name="b",container_name="c",namespace="ml",pod="b",container="c",n="p2",p="blue",s="c1"} 1
m{namespace="",pod="",container=""} 1
"#;
    assert_eq!(enrich(&config(RULES, "dcgm", "enrich: '!plain'"), OBJECTS, scrape).stdout, expected);
}

#[test]
fn keep_prefix_and_drop_labels_shape_the_body() {
    let scrape = r#"# HELP h A histogram.
# TYPE h histogram
h_bucket{le="+Inf",x="1"} 1
h_bucket{x="2",le="+Inf",y=""} 2
h_count{x="1"} 1
# TYPE other gauge
other 1
"#;
    let run = enrich(&config("", "generic", "keep: h, prefix: P_, drop_labels: x"), OBJECTS, scrape);
    assert_eq!(
        run.stdout,
        "# HELP P_h A histogram.\n# TYPE P_h histogram\nP_h_bucket{le=\"+Inf\"} 1\nP_h_count 1\n"
    );
    assert_eq!(run.stderr, "warning: lines dropped: 1 (duplicate)\n");
    assert_eq!(enrich(&config("", "generic", ""), OBJECTS, "m 1\nm 1\n").stdout, "m 1\nm 1\n");
}

#[test]
fn dropped_lines_are_warnings_and_a_body_that_is_no_scrape_fails() {
    let run = |keys, scrape| {
        Sandbox::new(config("limits: {body_bytes: 40}", "generic", keys), OBJECTS, scrape).enrich("")
    };
    let partly = run("", "m 1\nm N/A\n");
    assert_eq!((partly.code, &*partly.stdout), (0, "m 1\n"));
    assert!(partly.stderr.starts_with("warning: dropped line 2: its value"), "{}", partly.stderr);
    for (keys, scrape, cause) in
        [("keep: m", "Service Unavailable\n", "no sample"), ("", &"m 1\n".repeat(11), "body_bytes")]
    {
        let failed = run(keys, scrape);
        assert_eq!((failed.code, &*failed.stdout), (1, ""));
        assert!(failed.stderr.contains(cause), "{}", failed.stderr);
    }
}
