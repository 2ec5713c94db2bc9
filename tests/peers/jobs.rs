//! Jobs and queues, read from a real API server.

use std::path::Path;

use labelgraft_tests::{ApiServer, Config, Exporter, Proxy, eventually, eventually_eq, objects};
use serde_json::{Value, json};

const PENDING: &str = "labelgraft_workload_pending_devices";

fn serve(kubeconfig: &Path, exporter: &Exporter, node: Option<&str>) -> Proxy {
    let mut config = Config::new().kubeconfig(kubeconfig).set("kubernetes.watch", json!(["jobs"]));
    if let Some(node) = node {
        config = config.set("kubernetes.node", node);
    }
    Proxy::serve(config.upstream("ksm", "kube-state-metrics", exporter.url()))
}

fn template(resource: &str) -> Value {
    let container = json!({"name": "main", "image": "train", "resources": {"limits": {resource: "8"}}});
    json!({"spec": {"restartPolicy": "Never", "containers": [container]}})
}

fn suspended_job(name: &str, resource: &str) -> Value {
    json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"namespace": "default", "name": name},
        "spec": {"suspend": true, "parallelism": 4, "template": template(resource)},
    })
}

/// Installs the kind of a custom object, and then creates that.
fn create_with_kind(api: &ApiServer, object: &Value) {
    let (group, version) = object["apiVersion"].as_str().unwrap().split_once('/').unwrap();
    let kind = object["kind"].as_str().unwrap();
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    api.create(&json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
        },
    }));
    eventually("the kind is served", || {
        api.request("POST", &ApiServer::collection(object), object).status == 201
    });
}

fn pending(proxy: &Proxy) -> f64 {
    proxy.scrape().sum(PENDING, &[])
}

fn watch_up(proxy: &Proxy, resource: &str) -> f64 {
    proxy.own("labelgraft_apiserver_watch_up", &[("resource", resource)])
}

#[test]
fn a_kind_that_is_installed_later_is_picked_up_with_no_restart() {
    let api = ApiServer::start();
    let exporter = Exporter::serving("load 1\n");
    let proxy = serve(&api.admin_kubeconfig(), &exporter, None);
    assert_eq!([watch_up(&proxy, "jobs"), watch_up(&proxy, "jobs.batch.volcano.sh")], [1.0, 0.0]);
    assert!(proxy.get("/").text().contains("does not serve them in the API group batch.volcano.sh"));

    let job = json!({
        "apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "metadata": {"namespace": "default", "name": "gang"},
        "spec": {"queue": "research", "tasks": [{"replicas": 2, "template": template("nvidia.com/gpu")}]},
    });
    create_with_kind(&api, &job);

    eventually_eq(16.0, || pending(&proxy));
    assert_eq!(proxy.scrape().one(PENDING, &[("workload", "gang")]).label("queue"), "research");
    assert_eq!(watch_up(&proxy, "jobs.batch.volcano.sh"), 1.0);
}

#[test]
fn only_gpu_jobs_are_kept_and_a_verdict_outlives_its_job() {
    let api = ApiServer::start();
    api.create(&suspended_job("listed", "cpu"));
    let exporter = Exporter::serving("load 1\n");
    // Every other kind is absent or forbidden.
    let token = api.account("reader", &["pods", "nodes", "jobs.batch"]);
    let proxy = serve(&api.kubeconfig(&token), &exporter, None);

    api.create(&suspended_job("watched", "cpu"));
    let withdrawn = api.create(&suspended_job("withdrawn", "nvidia.com/gpu"));
    let failing = api.create(&suspended_job("failing", "nvidia.com/gpu"));
    eventually_eq(64.0, || pending(&proxy));
    assert_eq!(proxy.own("labelgraft_cache_objects", &[("resource", "jobs"), ("state", "live")]), 2.0);

    api.patch_status(&failing, &json!({"conditions": [{"type": "FailureTarget", "status": "True"}]}));
    for job in [&failing, &withdrawn] {
        // No garbage collector runs here to orphan a Job's pods, as the default policy asks.
        let path = format!("{}/{}", ApiServer::collection(job), job["metadata"]["name"].as_str().unwrap());
        assert_eq!(api.request("DELETE", &path, &json!({"propagationPolicy": "Background"})).status, 200);
    }
    eventually_eq(0.0, || pending(&proxy));
    assert_eq!(proxy.scrape().one("labelgraft_job_state", &[]).label("state"), "failed");
}

#[test]
fn a_proxy_on_one_node_asks_for_no_job() {
    let api = ApiServer::start();
    api.create(&suspended_job("big", "nvidia.com/gpu"));
    let exporter = Exporter::serving("load 1\n");
    let token = api.account("reader", &["pods", "nodes", "jobs.batch"]);
    let proxy = serve(&api.kubeconfig(&token), &exporter, Some("gpu-1"));

    assert!(proxy.scrape().select(PENDING, &[]).is_empty());
    let requests = api.audit_log();
    assert!(requests.iter().any(|event| event["objectRef"]["resource"] == "pods"));
    assert!(!requests.iter().any(|event| event["objectRef"]["resource"] == "jobs"));
}

#[test]
fn a_train_job_that_deletes_its_job_set_at_its_deadline_is_seen_to_fail() {
    let api = ApiServer::start();
    // Its size is its runtime's, so only the JobSet says that it wants GPUs.
    let train_job = json!({
        "apiVersion": "trainer.kubeflow.org/v1alpha1", "kind": "TrainJob",
        "metadata": {"namespace": "default", "name": "tune"}, "spec": {"runtimeRef": {"name": "torch"}},
    });
    let owner = json!({"apiVersion": "trainer.kubeflow.org/v1alpha1", "kind": "TrainJob", "name": "tune", "uid": "1", "controller": true});
    let job_set = json!({
        "apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet",
        "metadata": {"namespace": "default", "name": "tune", "ownerReferences": [owner]},
        "spec": {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": template("nvidia.com/gpu")}}}]},
    });
    create_with_kind(&api, &train_job);
    create_with_kind(&api, &job_set);
    let exporter = Exporter::serving("load 1\n");
    let proxy = serve(&api.admin_kubeconfig(), &exporter, None);
    eventually_eq(8.0, || pending(&proxy));

    let failed = json!({"type": "Failed", "status": "True", "reason": "DeadlineExceeded"});
    api.patch(&train_job, &json!({"status": {"conditions": [failed]}}));
    api.delete(&job_set);
    let live_job_sets =
        || proxy.own("labelgraft_cache_objects", &[("resource", "jobsets"), ("state", "live")]);
    eventually_eq(0.0, live_job_sets);
    eventually_eq(1.0, || proxy.scrape().sum("labelgraft_job_state", &[("state", "failed")]));
    assert_eq!(pending(&proxy), 0.0);
}

#[test]
fn a_proxy_on_one_node_gets_its_pods_queue_by_asking_for_that_pod_group_alone() {
    let api = ApiServer::start();
    let group = json!({
        "apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "PodGroup",
        "metadata": {"namespace": "default", "name": "gang"}, "spec": {"queue": "research"},
    });
    create_with_kind(&api, &group);
    for (name, group, resource) in [
        ("train", "gang", "nvidia.com/gpu"),
        ("web", "no-gpus", "cpu"),
        ("sly", "../secrets", "nvidia.com/gpu"),
    ] {
        let mut pod = objects::pod("default", name, "gpu-1", &[]);
        pod["metadata"]["annotations"] = json!({"scheduling.k8s.io/group-name": group});
        pod["spec"]["containers"][0]["resources"] = json!({"limits": {resource: "1"}});
        api.create(&pod);
    }
    let token = api.account("reader", &["pods", "nodes"]);
    api.grant("reader", &["get"], "podgroups.scheduling.volcano.sh");
    let exporter =
        Exporter::serving("DCGM_FI_DEV_GPU_UTIL{UUID=\"GPU-0\",namespace=\"default\",pod=\"train\"} 50\n");
    let config = Config::new().kubeconfig(&api.kubeconfig(&token)).set("kubernetes.watch", json!(["jobs"]));
    let proxy = Proxy::serve(config.set("kubernetes.node", "gpu-1").upstream("dcgm", "dcgm", exporter.url()));

    eventually_eq(1.0, || {
        proxy.scrape().sum("labelgraft_gpu_share", &[("pod", "train"), ("queue", "research")])
    });
    let log = api.audit_log();
    let of_proxy = log
        .iter()
        .filter(|event| event["user"]["username"].as_str().is_some_and(|it| it.ends_with("reader")));
    let for_groups: Vec<_> = of_proxy.filter(|event| event["objectRef"]["resource"] == "podgroups").collect();
    assert!(!for_groups.is_empty());
    assert!(for_groups.iter().all(|event| event["verb"] == "get" && event["objectRef"]["name"] == "gang"));
}
