//! KAI's BindRequests, read from a real API server.

use labelgraft_tests::{
    ApiServer, Config, Exporter, Proxy, eventually, eventually_eq, labelgraft, objects, run,
};
use serde_json::{Value, json};

const BIND_REQUESTS: &str = "bindrequests.scheduling.run.ai";
const RESERVATIONS: &str = "kai-resource-reservation";

fn install_kind(api: &ApiServer) {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    api.create(&json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": BIND_REQUESTS},
        "spec": {
            "group": "scheduling.run.ai", "scope": "Namespaced",
            "names": {"kind": "BindRequest", "plural": "bindrequests"},
            "versions": [{"name": "v1alpha2", "served": true, "storage": true, "schema": schema}],
        },
    }));
    eventually("the kind is served", || {
        api.admin().get(&api.url("/apis/scheduling.run.ai/v1alpha2/bindrequests")).status == 200
    });
}

/// Does what KAI does to give a pod half of `GPU-0`.
fn place_half(api: &ApiServer) -> Value {
    let group = [("runai-gpu-group", "g1")];
    api.create(&objects::namespace(RESERVATIONS, &[]));
    let mut reservation = objects::pod(RESERVATIONS, "r0", "n1", &group);
    reservation["metadata"]["annotations"] = json!({"run.ai/reserve_for_gpu_index": "GPU-0"});
    api.create(&reservation);

    let mut pod = objects::pod("default", "train", "n1", &group);
    pod["metadata"]["annotations"] = json!({"gpu-fraction": "0.5"});
    pod["spec"]["schedulerName"] = json!("kai-scheduler");
    let pod = api.create(&pod);
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "train", "uid": pod["metadata"]["uid"]});
    api.create(&json!({
        "apiVersion": "scheduling.run.ai/v1alpha2", "kind": "BindRequest",
        "metadata": {"namespace": "default", "name": "train", "ownerReferences": [owner]},
        "spec": {
            "podName": "train", "selectedNode": "n1", "selectedGPUGroups": ["g1"],
            "receivedResourceType": "Fraction", "receivedGPU": {"count": 1, "portion": "0.50"},
        },
    }));
    pod
}

#[test]
fn a_pod_that_edits_its_fraction_and_group_pays_for_what_it_was_given() {
    let api = ApiServer::start();
    install_kind(&api);
    api.create(&objects::node("n1", &[]));
    let pod = place_half(&api);
    let exporter = Exporter::serving("DCGM_FI_DEV_GPU_UTIL{UUID=\"GPU-0\",Hostname=\"n1\"} 50\n");
    let config = |account: &str, verbs: &[&str]| {
        let token = api.account(account, &["pods", "nodes"]);
        api.grant(account, verbs, BIND_REQUESTS);
        Config::new().kubeconfig(&api.kubeconfig(&token)).upstream("dcgm", "dcgm", exporter.url())
    };
    let on_node = Proxy::serve(config("on-node", &["get"]).set("kubernetes.node", "n1"));
    let central = Proxy::serve(config("central", &["list", "watch"]));

    // The label `team` shows when a proxy has seen the edit.
    for (team, fraction, group) in
        [("smaller", json!("0.01"), json!("g1")), ("bare", Value::Null, Value::Null)]
    {
        let labels = json!({"team": team, "runai-gpu-group": group});
        api.patch(&pod, &json!({"metadata": {"labels": labels, "annotations": {"gpu-fraction": fraction}}}));
        for proxy in [&on_node, &central] {
            eventually_eq(0.5, || {
                proxy.scrape().sum("labelgraft_gpu_share", &[("team", team), ("sharing", "vgpu")])
            });
        }
    }

    let mut explain = labelgraft();
    explain.args(["explain", "default/train", "-o", "json", "--config"]).arg(on_node.dir.join("config.yaml"));
    let report: Value = serde_json::from_str(&run(&mut explain).success()).unwrap();
    assert_eq!(report["gpus"][0]["cards"][0]["share"], 0.5, "{report}");
}
