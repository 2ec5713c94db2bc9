//! The installed proxy works with the rights that the chart gives it, and has no others.

use std::collections::BTreeSet;

use labelgraft_tests::{ApiServer, Authority, Client, Metrics, eventually_eq, objects};
use serde_json::{Value, json};

use crate::chart::{PASSWORD, items, secured, text};
use crate::cluster::Cluster;
use crate::kubelet::{Running, tls_secret};

const CUSTOM_JOBS_AND_QUEUES: [&str; 15] = [
    "jobsets",
    "pytorchjobs",
    "tfjobs",
    "xgboostjobs",
    "paddlejobs",
    "jaxjobs",
    "mpijobs",
    "trainjobs",
    "rayjobs",
    "queues",
    "podgroups",
    "clusterqueues",
    "cohorts",
    "localqueues",
    "workloads",
];

#[test]
fn an_installed_proxy_serves_owners_and_its_account_can_do_nothing_else() {
    let cluster = Cluster::start();
    let plain = Client::new();

    let release = cluster.install("labelgraft", &cluster.values("gpu-operator"));
    let proxy = Running::start(&cluster.api, &release, "gpu-1").pass_probes(&plain);
    assert_has_gpu_owners(&plain.get(&proxy.url("http", "/metrics")).metrics());

    let release = cluster.install("labelgraft-ksm", &cluster.values("kube-state-metrics"));
    let proxy = Running::start(&cluster.api, &release, "cpu-1").pass_probes(&plain);
    let metrics = plain.get(&proxy.url("http", "/metrics")).metrics();
    assert_eq!(
        metrics.one("ksm_gpu_requests_running", &[("team", "vision"), ("user", "user-01")]).value,
        1.0
    );
    assert_eq!(metrics.one("ksm_node_gpu_allocatable", &[("node_pool", "training")]).value, 2.0);

    let stranger = rights(&cluster.api, &cluster.api.account("stranger", &[]));
    let core = list_and_watch(&["namespaces", "nodes", "pods"]);
    let of_node = &(&core | &claims_by_name()) | &pod_groups_by_name();
    let with_jobs = &(&of_node | &watched_centrally()) | &list_and_watch(&CUSTOM_JOBS_AND_QUEUES);
    for (account, expected) in [("labelgraft", &of_node | &bindings(&["get"])), ("labelgraft-ksm", with_jobs)]
    {
        let token = cluster.api.token("labelgraft", account);
        let extra = &rights(&cluster.api, &token) - &stranger;
        assert_eq!(extra, expected);

        let client = cluster.api.client(&token).header("Content-Type", "application/json");
        for (method, path) in [
            ("GET", "/api/v1/secrets"),
            ("GET", "/api/v1/namespaces/labelgraft/secrets/sh.helm.release.v1.labelgraft.v1"),
            ("GET", "/api/v1/namespaces/labelgraft/configmaps"),
            ("POST", "/api/v1/namespaces/research/pods"),
            ("PUT", "/api/v1/nodes/gpu-1"),
            ("DELETE", "/api/v1/namespaces/research/pods/train"),
        ] {
            let response = client.send(method, &cluster.api.url(path), "").expect("no answer");
            assert_eq!(response.status, 403, "{method} {path}: {}", response.text());
        }
    }
}

#[test]
fn under_tls_and_auth_the_probes_pass_and_only_the_scraper_gets_metrics() {
    let cluster = Cluster::start();
    let authority = Authority::new("monitoring");
    let mut values = cluster.values("gpu-operator");
    values["web"] = secured();
    let mut release = cluster.apply("labelgraft", "labelgraft", &values);
    release.0.push(tls_secret(&authority));

    let kubelet = Client::tls(&authority, None);
    let proxy = Running::start(&cluster.api, &release, "gpu-1").pass_probes(&kubelet);

    let url = proxy.url("https", "/metrics");
    let certified = Client::tls(&authority, Some(&authority.issue("prometheus")));
    assert_eq!(kubelet.basic_auth("prometheus", PASSWORD).get(&url).status, 403);
    assert_eq!(certified.get(&url).status, 401);
    assert_has_gpu_owners(&certified.basic_auth("prometheus", PASSWORD).get(&url).metrics());
}

#[test]
fn the_role_grants_exactly_what_the_proxy_asks_for() {
    let cluster = Cluster::start();
    // Added to a config that reads no namespace, at the top and in the upstream.
    let cases = [
        (false, json!({}), json!({})),
        (
            false,
            json!({"labels": {"tenant": "namespace.name"}, "allow": {"namespace_labels": []}}),
            json!({}),
        ),
        (false, json!({"allow": {"namespace_labels": "!team"}}), json!({})),
        (true, json!({"allow": {"everywhere": "example.com/*"}}), json!({})),
        (true, json!({}), json!({"allow": {"namespace_annotations": ["owner"]}})),
        (true, json!({}), json!({"labels": {"a": {"value": "b", "when": {"namespace.labels.tier": "*"}}}})),
        (true, json!({}), json!({"rollups": {"a": {"of": "b", "where": {"namespace.annotations.c": "d"}}}})),
    ];
    for (index, (reads_namespaces, mut config, mut upstream)) in cases.into_iter().enumerate() {
        upstream["kind"] = "dcgm".into();
        upstream["url"] = cluster.dcgm.url().into();
        config["upstreams"] = json!({"dcgm": upstream});
        let name = format!("labelgraft-{index}");
        let values = json!({"mode": "kube-state-metrics", "configFile": config.to_string()});
        let release = cluster.apply(&name, "labelgraft", &values);

        let resources = &["pods", "nodes", "namespaces"][..2 + usize::from(reads_namespaces)];
        let granted = pairs(&release.one("ClusterRole")["rules"]);
        let asked = list_and_watch(resources);
        assert_eq!(granted, &asked | &bindings(&["get", "list", "watch"]), "{config}");

        let _proxy = Running::start(&cluster.api, &release, "cpu-1").pass_probes(&Client::new());
        eventually_eq(asked, || requests(&cluster.api, &name));
    }
}

#[test]
fn claims_are_read_by_name_on_a_node_and_watched_by_a_central_proxy() {
    let cluster = Cluster::start();
    let mut claimant = objects::pod("research", "claimant", "gpu-1", &[]);
    claimant["spec"]["resourceClaims"] = json!([{"name": "gpu", "resourceClaimName": "gpu"}]);
    claimant["spec"]["containers"][0]["resources"] = json!({"claims": [{"name": "gpu"}]});
    cluster.api.create(&claimant);
    let core = list_and_watch(&["namespaces", "nodes", "pods"]);

    let release = cluster.apply("labelgraft", "labelgraft", &cluster.values("gpu-operator"));
    let granted = pairs(&release.one("ClusterRole")["rules"]);
    let asked = &core | &claims_by_name();
    assert_eq!(granted, &(&asked | &pod_groups_by_name()) | &bindings(&["get"]));
    let _on_node = Running::start(&cluster.api, &release, "gpu-1").pass_probes(&Client::new());
    eventually_eq(asked, || requests(&cluster.api, "labelgraft"));

    let mut values = cluster.values("kube-state-metrics");
    values["config"]["upstreams"]["dcgm"] = json!({"kind": "dcgm", "url": cluster.dcgm.url()});
    let release = cluster.apply("labelgraft-central", "labelgraft", &values);
    let watched = &core | &watched_centrally();
    // The `get` is for `explain`, and this cluster has no custom resources to ask for.
    let unused = &(&claims_by_name() | &pod_groups_by_name()) | &list_and_watch(&CUSTOM_JOBS_AND_QUEUES);
    let unused = &unused | &bindings(&["get", "list", "watch"]);
    assert_eq!(pairs(&release.one("ClusterRole")["rules"]), &watched | &unused);
    let _central = Running::start(&cluster.api, &release, "cpu-1").pass_probes(&Client::new());
    eventually_eq(watched, || requests(&cluster.api, "labelgraft-central"));
}

#[test]
fn a_config_that_reads_owners_gets_the_rights_that_its_proxy_needs_to_be_ready() {
    let cluster = Cluster::start();
    for (mode, node, may_watch) in [("gpu-operator", "gpu-1", false), ("kube-state-metrics", "cpu-1", true)] {
        let mut values = cluster.values(mode);
        values["config"]["labels"]["project"] = json!(["pod.labels.project", "owner.labels.project"]);
        let release = cluster.apply(&format!("labelgraft-{mode}"), "labelgraft", &values);
        let rules =
            items(&release.one("ClusterRole")["rules"]).find(|rule| rule["apiGroups"][0] == "apps").cloned();
        let verbs = if may_watch { json!(["get", "list", "watch"]) } else { json!(["get"]) };
        assert_eq!(rules.expect("a rule for Deployments")["verbs"], verbs);
        Running::start(&cluster.api, &release, node).pass_probes(&Client::new());
    }
}

fn assert_has_gpu_owners(metrics: &Metrics) {
    let held = metrics.one("labelgraft_gpu_share", &[("UUID", "GPU-0")]);
    let labels = ["pod", "team", "user", "node", "node_pool"].map(|name| held.label(name));
    assert_eq!(labels, ["train", "vision", "user-01", "gpu-1", "training"]);
}

/// What a token may do in the proxy's own namespace, by the API server's account.
fn rights(api: &ApiServer, token: &str) -> BTreeSet<String> {
    let client = api.client(token).header("Content-Type", "application/json");
    let url = api.url("/apis/authorization.k8s.io/v1/selfsubjectrulesreviews");
    let review = client.send("POST", &url, r#"{"spec": {"namespace": "labelgraft"}}"#).expect("no answer");
    pairs(&review.json()["status"]["resourceRules"])
}

/// The objects that an account has asked the API server for. Discovery is open to every account.
fn requests(api: &ApiServer, account: &str) -> BTreeSet<String> {
    let user = format!("system:serviceaccount:labelgraft:{account}");
    let log = api.audit_log();
    let events = log.iter().filter(|event| event["user"]["username"] == user);
    events
        .filter(|event| event["objectRef"].is_object())
        .map(|event| format!("{} {}", text(&event["verb"]), text(&event["objectRef"]["resource"])))
        .collect()
}

/// Each `VERB RESOURCE` that RBAC rules allow.
fn pairs(rules: &Value) -> BTreeSet<String> {
    let mut pairs = BTreeSet::new();
    for rule in items(rules) {
        for verb in items(&rule["verbs"]).map(text) {
            pairs.extend(items(&rule["resources"]).map(|resource| format!("{verb} {}", text(resource))));
        }
    }
    pairs
}

fn list_and_watch(resources: &[&str]) -> BTreeSet<String> {
    pairs(&json!([{"verbs": ["list", "watch"], "resources": resources}]))
}

/// What a proxy on one node needs for DRA.
fn claims_by_name() -> BTreeSet<String> {
    let mut rights = list_and_watch(&["resourceslices"]);
    rights.insert("get resourceclaims".to_owned());
    rights
}

/// What a ledger needs under KAI. A proxy uses none of it in a cluster that lacks the kind.
fn bindings(verbs: &[&str]) -> BTreeSet<String> {
    pairs(&json!([{"verbs": verbs, "resources": ["bindrequests"]}]))
}

/// What a proxy on one node needs for the queues of pods under Volcano.
fn pod_groups_by_name() -> BTreeSet<String> {
    BTreeSet::from(["get podgroups".to_owned()])
}

/// The built-in kinds that a central proxy watches for `claims` and `jobs`.
fn watched_centrally() -> BTreeSet<String> {
    list_and_watch(&["resourceclaims", "resourceclaimtemplates", "resourceslices", "jobs"])
}
