//! The config file: its errors, and the ways in which people save it.

use crate::sandbox::{Run, Sandbox, config};

fn check(config: impl AsRef<[u8]>) -> Run {
    Sandbox::new(config, "", "").run("check --config config.yaml")
}

#[track_caller]
fn assert_refused(config: &str, line: usize, cause: &str) {
    let Run { code, stderr, .. } = check(config);
    assert!(
        code == 2 && stderr.starts_with(&format!("error: config.yaml:{line}: ")) && stderr.contains(cause),
        "{config}\n{stderr}"
    );
    assert!(!stderr.contains("hunter2"), "{stderr}");
}

#[test]
fn an_error_in_the_top_keys_gives_its_line_and_cause() {
    for (top, line, cause) in [
        ("listen: :9401\nalow: {}", 2, "unknown key `alow`; did you mean `allow`?"),
        ("allow:\n  pod_labels: [a]\n  pod_label: [b]", 3, "did you mean `pod_labels`?"),
        ("labels:\n  team:\n    - pod.name\n    - pod.label.team", 4, "did you mean `pod.labels.team`?"),
        ("labels:\n  team:\n    value: x\n    when:\n      pod.fase: x", 5, "did you mean `pod.phase`?"),
        ("labels:\n  team: {from: pod.name, regex: '('}", 2, "unclosed group"),
        ("labels:\n  team: {from: pod.name, value: x}", 2, "either `from` or `value`"),
        ("labels:\n  a: pod.name\n  job: pod.name", 3, "reserved"),
        ("labels:\n  cluster: prod", 2, "write `{value: prod}`"),
        ("labels:\n  team: pod.name\n  b: labels.tean", 3, "did you mean `team`?"),
        ("labels:\n  a: labels.b\n  b: {value: x, when: {labels.a: y}}", 2, "a reads b reads a"),
        ("labels:\n  a: labels.a", 2, "a circle"),
        ("labels:\n  a: {from: pod.name, map: [x]}", 2, "expected a map"),
        ("constant_labels:\n  job: x", 2, "reserved"),
        ("labels: {mig_profile: pod.name}", 1, "reserved"),
        ("constant_labels:\n  mig_profile: x", 2, "reserved"),
        ("constant_labels:\n  node: x", 2, "a label of this name already"),
        ("constant_labels: {a: x}\nlabels:\n  a: pod.name", 3, "keep one of the two"),
        ("labels: {__x: pod.name}", 1, "reserved"),
        ("labels: {pod_label_x: pod.name}", 1, "belong to the allowlists"),
        ("labels: {cost-center: pod.name}", 1, "only letters"),
        ("labels:\n  a: pod.name\n  a: pod.uid", 3, "`a` comes twice"),
        ("allow:\n  pod_labels: [a, !b ]", 2, "must be in quotes"),
        ("allow:\n  pod_labels: [!b]", 2, "in quotes"),
        ("allow:\n  pod_labels: *", 2, "in quotes"),
        ("allow:\n  pod_labels: a, b", 2, "as a list"),
        ("allow:\n\tpod_labels: a", 2, "tabs"),
        ("allow:\n  pod_labels:\u{a0}a\n  node_labels: b", 2, "no-break space"),
        ("allow: [team]", 1, "expected a map of keys, found a list"),
        ("kubernetes:\n  node: ${NOT_SET_ANYWHERE}", 2, "NOT_SET_ANYWHERE is unset or empty"),
        ("kubernetes:\n  node: ''", 2, "empty"),
        ("kubernetes: {deleted_grace: 120}", 1, "such as 30s"),
        ("limits: {line_bytes: lots}", 1, "such as 512MiB"),
        ("limits: {concurrent_scrapes: 0}", 1, "whole number"),
        ("listen: 9401", 1, "not an address"),
    ] {
        assert_refused(&config(top, "dcgm", ""), line, cause);
    }
    assert_refused("listen: :9401", 1, "`upstreams` is required");
    assert_refused("\nupstreams:", 2, "at least one");
}

#[test]
fn an_error_in_an_upstream_gives_its_line_and_no_secret() {
    for (keys, line, cause) in [
        ("", 2, "either `url` or `discover`"),
        ("url: me:hunter2@host/metrics", 4, "must start with http"),
        ("url: http://me:hunter2@host:port/", 4, "invalid port"),
        ("url:\n      - http://a/\n      - http://me:hunter2@a/", 6, "comes twice"),
        ("discover: {selector: a=b}", 4, "`namespace` is required"),
        ("discover: {namespace: a, selector: 'a: b'}", 4, "expected a requirement"),
        (
            "discover: {namespace: a}\n    authorization: {credentials: hunter2}",
            4,
            "only with `scheme: https`",
        ),
        ("url: http://a/\n    authorization: Bearer hunter2", 5, "expected a map"),
        ("url: http://a/\n    drop_labels:\n      - x\n      - pod_name", 7, "cannot be dropped"),
        ("url: http://a/\n    basic_auth: {username: u, password:hunter2}", 5, "`password` needs"),
        ("url: http://a/\n    authorization: {credentials=hunter2}", 5, "`credentials` needs"),
        ("url: http://a/\n    discover: {namespace: a}", 2, "not both"),
        ("url: http://a/\n    drop_labels: le", 5, "cannot be dropped"),
        ("url: http://a/\n    prefix: my-", 5, "cannot start a metric name"),
        ("url: http://a/\n    tls_config: {cert_file: c}", 5, "go together"),
        ("url: http://a/\n    ledger: {models: {M: {idle_watts: -1}}}", 5, "watts"),
        ("url: http://a/\n    rollups: {t: {of: m, op: avg}}", 5, "unknown op `avg`"),
        ("url: http://a/\n    rollups: {labelgraft_gpu_share: {of: m}}", 5, "of this name already"),
    ] {
        assert_refused(&format!("upstreams:\n  u:\n    kind: dcgm\n    {keys}\n"), line, cause);
    }
    assert_refused(&config("", "ksm", ""), 3, "kube-state-metrics");
    assert_refused(&config("", "generic", "ledger: true"), 3, "only an upstream of kind dcgm");
}

#[test]
fn check_warns_of_what_is_valid_and_probably_not_meant() {
    for (top, kind, keys, line, cause) in [
        ("kubernetes: {node: '${NODE_NAME}'}", "kube-state-metrics", "", 3, "--node"),
        ("kubernetes: {node: $(NODE_NAME)}", "dcgm", "", 1, "`${NAME}`"),
        ("labels: {qeue: null}", "dcgm", "", 1, "did you mean `queue`?"),
        ("labels: {a: {value: x, when: {pod.phase: running}}}", "dcgm", "", 1, "did you mean `Running`?"),
        ("", "generic", "node: n1", 3, "no effect"),
        ("", "dcgm", "keep: 'DCGM_.*'", 3, "the one wildcard"),
        ("", "dcgm", "rollups: {t: {of: m, where: {a: []}}}", 3, "matches nothing"),
        ("", "dcgm", "ledger: false, rollups: {t: {of: labelgraft_gpu_share}}", 3, "no ledger"),
    ] {
        let Run { code, stderr, .. } = check(config(top, kind, keys));
        let is_named =
            stderr.starts_with(&format!("warning: config.yaml:{line}: ")) && stderr.contains(cause);
        assert!(code == 0 && is_named, "{top} {keys}: {stderr}");
    }
    let run = check(
        "upstreams:\n  u:\n    kind: generic\n    discover:\n      namespace: a\n      port: ${PORT}\n",
    );
    assert_eq!((run.code, &*run.stderr), (0, ""));
}

#[test]
fn a_character_that_is_hard_to_see_is_shown() {
    for (top, line, cause) in [
        ("allow:\n\u{a0}\u{a0}pod_labels: a", 2, "a no-break space (U+00A0)"),
        ("allow:\n  pod_labels: [a,\u{a0}b]", 2, "a no-break space (U+00A0)"),
        ("allow:\n  pod_labels:\n    -\u{a0}a", 3, "a no-break space (U+00A0)"),
        ("labels: {team: pod.labels.team\u{a0}}", 1, "a no-break space (U+00A0)"),
        ("labels:\n  team: pod.labels.team\u{a0}# ours", 2, "a no-break space (U+00A0)"),
        ("labels: {te\u{200b}am: pod.name}", 1, "an invisible character (U+200B)"),
        ("limits:\n  added_labels: 2\u{a0}", 2, "a no-break space (U+00A0)"),
        ("\u{430}llow: {}", 1, "`\u{430}` (U+0430); did you mean `allow`?"),
    ] {
        assert_refused(&config(top, "dcgm", ""), line, cause);
    }
    for (top, keys, line, cause) in [
        (
            "allow: {pod_labels: [cost\u{2013}centre]}",
            "",
            1,
            "`\u{2013}` (U+2013), which Kubernetes allows in no key",
        ),
        ("labels: {team: pod.labels.t\u{435}am}", "", 1, "(U+0435), which Kubernetes allows in no key"),
        ("labels: {a: {value: x, when: {pod.labels.a+b: c}}}", "", 1, "`+` (U+002B)"),
        ("labels: {a: {value: x\u{a0}}}", "", 1, "a no-break space (U+00A0) counts as part of the text"),
        ("", "allow: {everywhere: 'team\u{ff0c}app'}", 3, "(U+FF0C)"),
        ("labels: {a: {value: 'no #1', when: {pod.name: [a,\u{a0}b]}}}", "", 1, "counts as part of the text"),
        ("", "keep: DCGM\u{ff3f}*", 3, "(U+FF3F)"),
    ] {
        let Run { code, stderr, .. } = check(config(top, "dcgm", keys));
        let is_named =
            stderr.starts_with(&format!("warning: config.yaml:{line}: ")) && stderr.contains(cause);
        assert!(code == 0 && is_named, "{top} {keys}: {stderr}");
    }
    assert_refused("a: 'x\u{a0}y'\nb: c: d", 2, "line 1 has a no-break space");
    let in_comments = check(config(
        "# 5\u{a0}s\nallow: {pod_labels: ['a/*', '!a/b']}\t# 5\u{a0}s\nlabels: {a: {value: 北\u{3000}京}}",
        "dcgm",
        "",
    ));
    assert_eq!((in_comments.code, &*in_comments.stderr), (0, ""));
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let config = config(
        "# é\nallow:\n  pod_annotations: ['*']\n  pod_labels:\nlabels:\n  a: &step {value: é}\n  b: {<<: *step}",
        "generic",
        "",
    );
    let objects = "kind: Pod\nmetadata:\n  name: p\n  labels:\n  annotations:\n    by: 张\n    empty:\n";
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let run =
            Sandbox::new(encode(&config), encode(objects), "m{namespace=\"default\",pod=\"p\"} 1").enrich("");
        assert_eq!(
            run.stdout,
            "m{namespace=\"default\",pod=\"p\",pod_annotation_by=\"张\",a=\"é\",b=\"é\",workload=\"p\",workload_kind=\"Pod\"} 1\n",
            "{run:?}"
        );
        assert!(check(encode("\n\nlisten: x")).stderr.starts_with("error: config.yaml:3: "));
    }
    assert_eq!(check(b"\n# caf\xe9\n").stderr, "error: config.yaml:2: it is not UTF-8; save it as UTF-8\n");

    assert_eq!(check(format!("\u{feff}\u{feff}{config}")).code, 0);
    assert!(check(b"a\0:\0").stderr.contains("save it as UTF-8"));
    let warnings = Sandbox::new(&config, objects, encodings[3](&"m 1\n".repeat(500))).enrich("").stderr;
    assert_eq!(warnings.lines().count(), 22, "{warnings}");

    let run = Sandbox::new(config, objects, encodings[3]("m 1\n")).enrich("");
    assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains("UTF-16"), "{run:?}");
}

#[test]
fn bad_usage_is_named_and_exits_with_2() {
    let two = config("", "dcgm", "") + "  other: {kind: generic, url: 'http://a/'}";
    let sandbox = Sandbox::new(two, "NAME READY", "");
    for (arguments, cause) in [
        ("enrich --config config.yaml --objects objects.yaml", "--upstream is required"),
        ("enrich --config config.yaml --objects objects.yaml --upstream othr", "did you mean `other`?"),
        (
            "enrich --config config.yaml --objects objects.yaml --upstream u",
            "objects.yaml: object 1 has no `kind`",
        ),
        ("enrich --config config.yaml --upstream u", "--objects is required"),
        ("check --config gone.yaml", "gone.yaml: cannot read it"),
        ("serve --upstream dcmg=http://a/", "--upstream: unknown kind `dcmg`; did you mean `dcgm`?"),
        ("serve --upstream http://a/?b=c", "KIND=URL"),
        ("serve", "--config"),
    ] {
        let run = sandbox.run(arguments);
        assert!(run.code == 2 && run.stderr.contains(cause), "{arguments}: {run:?}");
    }
}

#[test]
fn check_warns_of_a_constant_that_some_series_would_lack() {
    let rollup = |by| format!("rollups: {{total: {{of: load, by: [{by}]}}}}");
    let warnings = |top, by| check(config(top, "generic", &rollup(by))).stderr;
    let constant_rule = "labels: {cluster: {value: eu}}";
    assert!(warnings(constant_rule, "node").contains("move that rule to `constant_labels`"));
    assert_eq!(warnings(constant_rule, "cluster"), "");
    assert_eq!(warnings("constant_labels: {cluster: eu}", "node"), "");
    assert!(warnings("constant_labels: {cluster: ''}", "node").contains("no series gets it"));
}

#[test]
fn explain_tells_a_miss_in_a_map_from_a_constant_and_an_owners_key() {
    let top = "constant_labels: {cluster: eu}
labels:
  project: owner.labels.project
  centre: [{from: labels.project, map: {other: cc-1}}, {from: labels.project, map: {atlas: 7}}]";
    let objects = "
- {apiVersion: batch/v1, kind: Job, metadata: {name: j, labels: {project: atlas}}}
- kind: Pod
  metadata: {name: p, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, controller: true}]}";
    let sandbox = Sandbox::new(config(top, "generic", ""), objects, "");
    let report =
        sandbox.run("explain --config config.yaml --objects objects.yaml --output json default/p").json();
    let findings = &report["upstreams"][0];
    for (name, value, from) in [
        ("centre", "7", "labels.project, through a map of 1"),
        ("project", "atlas", "owner.labels.project"),
        ("cluster", "eu", "constant_labels"),
    ] {
        let label = serde_json::json!({"name": name, "value": value, "from": from});
        assert!(findings["labels"].as_array().unwrap().contains(&label), "{label} is not in {findings}");
    }
    assert_eq!(findings["notes"][0]["reason"], "not_in_map");
}
