//! config/views.yaml: the real binary must give the series that the cases in `rules/` start from.

use labelgraft_tests::{Dir, Metrics, labelgraft, objects, repository, run_with_input};
use serde_json::{Value, json};

use crate::shipped::parse;

fn enrich(upstream: &str, cluster: &[Value], scrape: &str) -> Metrics {
    enrich_with("config/views.yaml", upstream, cluster, scrape)
}

fn enrich_with(config: &str, upstream: &str, cluster: &[Value], scrape: &str) -> Metrics {
    let dir = Dir::new();
    let mut command = labelgraft();
    command.args(["enrich", "--upstream", upstream]);
    command.arg("--config").arg(repository().join(config));
    command.arg("--objects").arg(dir.write("objects.json", objects::list(cluster)));
    Metrics::parse(&run_with_input(&mut command, scrape).success())
}

#[test]
fn requests_count_every_container_of_every_unfinished_pod() {
    let pod = |namespace, name, status: Value| {
        let mut pod = objects::pod(namespace, name, "n1", &[]);
        pod["status"] = status;
        pod
    };
    let unready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]});
    let cluster = [
        pod("red", "train", json!({"phase": "Running"})),
        pod("blue", "train", json!({"phase": "Running"})),
        pod("red", "unready", unready),
        pod("red", "pulling", json!({"phase": "Pending"})),
        pod("red", "done", json!({"phase": "Succeeded"})),
    ];
    let requests = [
        ("red", "train", "one", "nvidia_com_gpu", 4),
        ("red", "train", "two", "nvidia_com_gpu", 4),
        ("red", "train", "two", "nvidia_com_gpumem", 20_000),
        ("blue", "train", "one", "nvidia_com_gpu", 4),
        ("red", "unready", "one", "nvidia_com_gpu", 4),
        ("red", "pulling", "one", "nvidia_com_mig_1g_10gb", 1),
        ("red", "done", "one", "nvidia_com_gpu", 2),
    ];
    let lines = requests.map(|(namespace, pod, container, resource, count)| {
        let labels =
            format!(r#"namespace="{namespace}",pod="{pod}",container="{container}",resource="{resource}""#);
        format!("kube_pod_container_resource_requests{{{labels},node=\"n1\"}} {count}\n")
    });

    let served = enrich("ksm", &cluster, &lines.concat());
    assert_eq!(served.sum("ksm_gpu_requests_running", &[]), 16.0);
    assert_eq!(served.sum("ksm_gpu_requests_pending", &[]), 1.0);
    assert_eq!(served.sum("ksm_gpu_requests_succeeded", &[]), 2.0);
    assert!(!served.text.contains("\nkube_"), "only rollups are served");
}

#[test]
fn a_pod_cannot_charge_another_team_than_its_namespaces() {
    let cluster = [
        objects::node("n1", &[("node-pool", "training")]),
        objects::namespace("owned", &[("team", "vision")]),
        objects::namespace("shared", &[]),
        objects::pod("owned", "forger", "n1", &[("team", "speech"), ("user", "user-01")]),
        objects::pod("shared", "labelled", "n1", &[("team", "speech")]),
        objects::pod("shared", "bare", "n1", &[]),
    ];
    let holders =
        [("owned", "forger"), ("shared", "labelled"), ("shared", "bare"), ("shared", "lost"), ("", "")];
    let lines = holders.map(|(namespace, pod)| {
        let labels = format!(r#"UUID="GPU-{pod}",Hostname="n1",namespace="{namespace}",pod="{pod}""#);
        format!("DCGM_FI_DEV_GPU_UTIL{{{labels}}} 50\n")
    });

    let served = enrich("dcgm", &cluster, &lines.concat());
    let owner = |pod| {
        let row = served.one("labelgraft_gpu_share", &[("pod", pod)]);
        ["team", "user", "node_pool"].map(|name| row.label(name))
    };
    assert_eq!(owner("forger"), ["vision", "user-01", "training"]);
    assert_eq!(owner("labelled"), ["unassigned", "unassigned", "training"]);
    assert_eq!(owner("bare"), ["unassigned", "unassigned", "training"]);
    assert_eq!(owner("lost"), ["unknown", "unknown", "training"]);
    assert_eq!(owner(""), ["", "", "training"]);
}

#[test]
fn a_job_cannot_put_its_demand_under_another_team() {
    let forged = json!({"namespace": "owned", "labels": {"team": "vision"}});
    let container = json!({"name": "main", "resources": {"limits": {"nvidia.com/gpu": "8"}}});
    let job = json!({
        "apiVersion": "batch/v1", "kind": "Job",
        "metadata": {"namespace": "shared", "name": "forger", "labels": {"team": "vision"}},
        "spec": {"suspend": true, "template": {"metadata": forged, "spec": {"containers": [container]}}},
    });
    let cluster =
        [objects::namespace("owned", &[("team", "vision")]), objects::namespace("shared", &[]), job];

    let served = enrich("ksm", &cluster, "kube_node_info 1\n");
    assert_eq!(served.one("labelgraft_workload_pending_devices", &[]).label("team"), "unassigned");
    assert!(!served.text.contains("vision"));
}

#[test]
fn the_hbox_config_gives_the_views_their_series_despite_its_prefixes() {
    let rollups = |config| parse(config)["upstreams"]["ksm"]["rollups"].clone();
    assert_eq!(rollups("config/hbox.yaml"), rollups("config/views.yaml"));

    let trace = [("hbox.qihoo.net/trace.pname", "atlas"), ("hbox.qihoo.net/trace.uname", "user-01")];
    let cluster = [objects::node("n1", &[]), objects::pod("red", "train", "n1", &trace)];
    let holder = r#"UUID="GPU-0",Hostname="n1",namespace="red",pod="train""#;
    let scrape = format!("DCGM_FI_DEV_GPU_UTIL{{{holder}}} 50\nDCGM_FI_DEV_XID_ERRORS{{{holder}}} 79\n");
    let served = enrich_with("config/hbox.yaml", "dcgm", &cluster, &scrape);
    assert_eq!(served.sum("labelgraft_gpu_busy", &[("team", "atlas"), ("user", "user-01")]), 0.5);
    assert_eq!(served.sum("labelgraft_card_last_xid", &[]), 79.0);

    let scrape = "kube_node_status_capacity{node=\"n1\",resource=\"nvidia_com_gpu\"} 8\n";
    let served = enrich_with("config/hbox.yaml", "ksm", &cluster, scrape);
    assert_eq!(served.sum("ksm_node_gpu_capacity", &[]), 8.0);
}
