//! What a real Prometheus stores when it scrapes the proxy.

use labelgraft_tests::{
    ApiServer, Authority, Config, Dir, Exporter, Prometheus, Proxy, eventually, eventually_eq, objects,
    promtool, run,
};
use serde_json::json;

use crate::fixture::{pod, series};

/// A config that needs no API server, and the folder with its one pod.
fn from_files() -> (Dir, Config) {
    let dir = Dir::new();
    dir.write("objects.json", objects::list(&[pod("train", "vision")]));
    (dir, Config::new().set("kubernetes.objects", "objects.json"))
}

#[test]
fn owners_arrive_and_a_free_gpu_is_charged_to_no_one() {
    let api = ApiServer::start();
    api.create(&objects::namespace("lab", &[("cost-center", "cc-1")]));
    api.create(&objects::node("gpu-1", &[("pool", "a100")]));
    let mut train = objects::pod(
        "lab",
        "train-worker-0",
        "gpu-1",
        &[("team", "vision"), ("volcano.sh/job-name", "train")],
    );
    let note = "a \"quote\", a \\, 北京 and\na second line";
    train["metadata"]["annotations"] =
        json!({"example.com/note": note, "scheduling.volcano.sh/queue-name": "research"});
    let train = api.create(&train);

    let dcgm = Exporter::serving(
        "DCGM_FI_DEV_GPU_UTIL{gpu=\"0\",UUID=\"GPU-0\",Hostname=\"gpu-1\",container=\"main\",namespace=\"lab\",pod=\"train-worker-0\"} 90\n\
         DCGM_FI_DEV_GPU_UTIL{gpu=\"1\",UUID=\"GPU-1\",Hostname=\"gpu-1\"} 0\n",
    );
    let ksm = Exporter::serving(format!(
        "kube_pod_status_ready{{namespace=\"lab\",pod=\"train-worker-0\",uid={},condition=\"true\"}} 1\n\
         kube_node_status_allocatable{{node=\"gpu-1\",resource=\"nvidia_com_gpu\"}} 2\n",
        train["metadata"]["uid"],
    ));
    let allow =
        json!({"node_labels": "pool", "namespace_labels": "cost-center", "pod_annotations": "example.com/*"});
    let config = Config::new().kubeconfig(&api.admin_kubeconfig()).set("allow", allow);
    let proxy = Proxy::serve(config.upstream("dcgm", "dcgm", dcgm.url()).upstream(
        "ksm",
        "kube-state-metrics",
        ksm.url(),
    ));

    // The labels that a PodMonitor gives its target.
    let mut job = Prometheus::job("labelgraft", proxy.address());
    job["static_configs"][0]["labels"] =
        json!({"namespace": "monitoring", "pod": "labelgraft-0", "container": "proxy"});
    let prometheus = Prometheus::with_jobs(&[job]);

    for query in ["DCGM_FI_DEV_GPU_UTIL{gpu='0'}", "labelgraft_gpu_share{gpu='0'}", "kube_pod_status_ready"] {
        let stored = &prometheus.wait_for(query)[0];
        for (name, expected) in [
            ("namespace", "lab"),
            ("pod", "train-worker-0"),
            ("team", "vision"),
            ("workload", "train"),
            ("workload_kind", "VolcanoJob"),
            ("queue", "research"),
            ("node", "gpu-1"),
            ("node_label_pool", "a100"),
            ("namespace_label_cost_center", "cc-1"),
            ("pod_annotation_example_com_note", note),
        ] {
            assert_eq!(stored.label(name), expected, "{name} of {query}");
        }
    }
    for query in ["DCGM_FI_DEV_GPU_UTIL{gpu='1'}", "labelgraft_gpu_share{gpu='1'}"] {
        let free = &prometheus.wait_for(query)[0];
        assert_eq!(["node", "node_label_pool"].map(|name| free.label(name)), ["gpu-1", "a100"], "{query}");
        assert_eq!(
            ["namespace", "pod", "container", "team"].map(|name| free.label(name)),
            [""; 4],
            "{query}"
        );
    }
    assert_eq!(prometheus.value("kube_node_status_allocatable{node_label_pool='a100'}"), Some(2.0));

    api.patch(&train, &json!({"metadata": {"labels": {"team": "speech"}}}));
    assert_eq!(prometheus.wait_for("avg(DCGM_FI_DEV_GPU_UTIL{team='speech'})")[0].value, 90.0);
    assert_eq!(prometheus.value("DCGM_FI_DEV_GPU_UTIL{team='vision'}"), None);
}

#[test]
fn an_upstream_cut_off_in_mid_body_is_down_and_nothing_of_it_is_stored() {
    let cut_after = |lines: usize| {
        let padding = "x".repeat(1000);
        let body: String =
            (0..lines).map(|n| format!("load{{n=\"{n}\",padding=\"{padding}\"}} 12345\n")).collect();
        Exporter::scripted(move |connection| {
            connection.start_chunks()?;
            connection.chunk(&body[..body.len() - "45\n".len()])
        })
    };
    let small = cut_after(3);
    let large = cut_after(3000);
    let (dir, config) = from_files();
    let proxy = Proxy::serve_in(
        dir,
        config.upstream("small", "generic", small.url()).upstream("large", "generic", large.url()),
    );
    let jobs = ["small", "large"].map(|name| {
        let mut job = Prometheus::job(name, proxy.address());
        job["metrics_path"] = format!("/metrics/{name}").into();
        job
    });
    let prometheus = Prometheus::every("4s", &jobs);

    eventually_eq(Some(2.0), || prometheus.value("count(up)"));
    assert_eq!(prometheus.value("sum(max_over_time(up[1h]))"), Some(0.0));
    assert_eq!(prometheus.value("count(last_over_time(load[1h]))"), None);
    // The failures must be the cut, and no timeout of a busy machine.
    eventually("one scrape gets a 502 and the other is aborted", || {
        let errors = prometheus.scrape_errors().join("\n");
        errors.contains("502") && (errors.contains("unexpected EOF") || errors.contains("connection reset"))
    });
    assert_eq!(prometheus.value("count(last_over_time(load[1h]))"), None);

    large.serve("load 12345\n");
    assert_eq!(prometheus.wait_for("load")[0].value, 12345.0);
}

#[test]
fn prometheus_scrapes_over_mutual_tls_with_a_password() {
    let (dir, config) = from_files();
    let servers = Authority::new("servers");
    let clients = Authority::new("clients");
    let server = servers.issue("127.0.0.1");
    let client = clients.issue("prometheus");
    let web = json!({
        "tls_server_config": {
            "cert_file": dir.write("server.crt", server.certificate),
            "key_file": dir.write("server.key", server.key),
            "client_ca_file": dir.write("clients.crt", clients.certificate()),
            "client_auth_type": "RequireAndVerifyClientCert",
        },
        "basic_auth_users": {"prometheus": bcrypt::hash("password", 4).unwrap()},
    });
    let web_file = dir.write("web.yml", web.to_string());
    // The format is the exporter toolkit's, so its own checker must take this file too.
    run(promtool().args(["check", "web-config"]).arg(web_file)).success();

    let trust = json!({"ca_file": dir.write("servers.crt", servers.certificate())});
    let mut mutual = trust.clone();
    mutual["cert_file"] = json!(dir.write("client.crt", client.certificate));
    mutual["key_file"] = json!(dir.write("client.key", client.key));

    let exporter = Exporter::serving(series(&["train"]));
    let proxy = Proxy::start_in(
        dir,
        config.set("web_config_file", "web.yml").upstream("app", "generic", exporter.url()),
    );
    let job = |name, tls_config, password| {
        let mut job = Prometheus::job(name, proxy.address());
        job["scheme"] = "https".into();
        job["tls_config"] = json!(tls_config);
        job["basic_auth"] = json!({"username": "prometheus", "password": password});
        job
    };
    let prometheus = Prometheus::with_jobs(&[
        job("entitled", &mutual, "password"),
        job("no_certificate", &trust, "password"),
        job("wrong_password", &mutual, "guess"),
    ]);

    assert_eq!(prometheus.wait_for("load{job='entitled'}")[0].label("team"), "vision");
    eventually("the other two are refused", || {
        let errors = prometheus.scrape_errors().join("\n");
        errors.contains("403") && errors.contains("401")
    });
    assert_eq!(prometheus.value("count(load{job!='entitled'})"), None);
}
