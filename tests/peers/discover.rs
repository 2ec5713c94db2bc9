//! Exporters found through the API server. Their pods have addresses on loopback.

use std::net::{IpAddr, SocketAddr};

use labelgraft_tests::{
    ApiServer, Client, Config, Exporter, Port, Proxy, assert_promtool_parses, eventually_eq, objects,
};
use serde_json::{Value, json};

fn discovering(api: &ApiServer, selector: &str, port: &Port) -> Config {
    let discover = json!({"namespace": "gpu-operator", "selector": selector, "port": port.address().port()});
    Config::new()
        .kubeconfig(&api.admin_kubeconfig())
        .set("upstreams.dcgm", json!({"kind": "dcgm", "discover": discover}))
}

fn exporter_pod(name: &str, node: &str, ip: &str) -> Value {
    let mut pod = objects::pod("gpu-operator", name, node, &[("app", "exporter")]);
    pod["status"]["podIP"] = ip.into();
    pod
}

/// An exporter with one GPU, whose UUID tells which exporter it was.
fn exporter_at(ip: &str, port: &Port) -> Exporter {
    let address = SocketAddr::new(ip.parse::<IpAddr>().unwrap(), port.address().port());
    Exporter::serving_at(
        address,
        format!(
            "# HELP DCGM_FI_DEV_GPU_UTIL Utilisation.\n# TYPE DCGM_FI_DEV_GPU_UTIL gauge\n\
             DCGM_FI_DEV_GPU_UTIL{{gpu=\"0\",UUID=\"{ip}\",Hostname=\"localhost\"}} 50\n\
             # HELP DCGM_FI_DEV_POWER_USAGE Watts.\n# TYPE DCGM_FI_DEV_POWER_USAGE gauge\n\
             DCGM_FI_DEV_POWER_USAGE{{gpu=\"0\",UUID=\"{ip}\",Hostname=\"localhost\"}} 100\n"
        ),
    )
}

/// The exporters in a scrape, in order; none if no target answers.
fn scraped(proxy: &Proxy) -> Vec<String> {
    let response = proxy.get("/metrics");
    if response.status == 502 {
        return Vec::new();
    }
    response
        .metrics()
        .select("DCGM_FI_DEV_GPU_UTIL", &[])
        .iter()
        .map(|gpu| gpu.label("UUID").to_owned())
        .collect()
}

#[test]
fn an_exporter_pod_is_found_replaced_and_followed_and_look_alikes_are_ignored() {
    let api = ApiServer::start();
    let port = Port::reserve();
    api.create_all(&["gpu-operator", "tenant"].map(|name| objects::namespace(name, &[])));
    let _exporters = ["127.0.0.2", "127.0.0.3", "::1"].map(|ip| exporter_at(ip, &port));
    let impostor = exporter_at("127.0.0.66", &port);
    let look_alike = |name, pointer, value: Value| {
        let mut pod = exporter_pod(name, "gpu-1", "127.0.0.66");
        *pod.pointer_mut(pointer).unwrap() = value;
        pod
    };
    api.create_all(&[
        look_alike("other-namespace", "/metadata/namespace", json!("tenant")),
        look_alike("other-node", "/spec/nodeName", json!("gpu-2")),
        look_alike("other-app", "/metadata/labels/app", json!("web")),
        look_alike("excluded", "/metadata/labels", json!({"app": "exporter", "canary": "yes"})),
        look_alike("pending", "/status/phase", json!("Pending")),
        look_alike("finished", "/status/phase", json!("Succeeded")),
    ]);
    let proxy = Proxy::serve(
        discovering(&api, "app in (exporter, exporter-dra), !canary", &port).set("kubernetes.node", "gpu-1"),
    );
    assert_eq!(proxy.get("/metrics").status, 502);

    let first = api.create(&exporter_pod("exporter-b", "gpu-1", "127.0.0.2"));
    eventually_eq(["127.0.0.2"].as_slice(), || scraped(&proxy));
    let second = api.create(&exporter_pod("exporter-a", "gpu-1", "127.0.0.3"));
    eventually_eq(["127.0.0.3", "127.0.0.2"].as_slice(), || scraped(&proxy));

    // With no kubelet, a graceful deletion leaves the pod terminating.
    assert_eq!(
        api.request("DELETE", "/api/v1/namespaces/gpu-operator/pods/exporter-b", &Value::Null).status,
        200
    );
    eventually_eq(["127.0.0.3"].as_slice(), || scraped(&proxy));
    api.delete(&first);

    api.patch_status(&second, &json!({"podIP": "::1", "podIPs": [{"ip": "::1"}]}));
    eventually_eq(["::1"].as_slice(), || scraped(&proxy));
    let target = format!("http://[::1]:{}/metrics", port.address().port());
    assert_eq!(proxy.scrape().one("labelgraft_upstream_up", &[]).label("target"), target);

    // The grace is for joins only: the address may already be another pod's.
    api.delete(&second);
    eventually_eq(502, || proxy.get("/metrics").status);
    assert!(impostor.requests().is_empty());
}

#[test]
fn a_hundred_targets_merge_with_one_refused_one_hanging_and_one_cut_off() {
    let api = ApiServer::start();
    let port = Port::reserve();
    api.create(&objects::namespace("gpu-operator", &[]));
    let ip = |n: usize| format!("127.0.1.{}", n + 1);
    let pods: Vec<_> =
        (0..100).map(|n| exporter_pod(&format!("exporter-{n:03}"), &format!("gpu-{n}"), &ip(n))).collect();
    api.create_all(&pods);

    let hanging = 0;
    let refused = 40;
    let cut = 70;
    let mut exporters: Vec<_> = (0..100).map(|n| exporter_at(&ip(n), &port)).collect();
    exporters[hanging].script(|connection| connection.stall());
    exporters[cut].script(|connection| {
        connection.start_chunks()?;
        connection.chunk("DCGM_FI_DEV_GPU_UTIL{gpu=\"0\",UUID=\"cut\"} 50\n")
    });
    exporters.remove(refused);

    let proxy = Proxy::serve(discovering(&api, "app=exporter", &port));
    let scrape = Client::new()
        .header("X-Prometheus-Scrape-Timeout-Seconds", "6")
        .get(&proxy.url("/metrics"))
        .metrics();
    assert_promtool_parses("the merged scrape", &scrape.text);

    let answers = |n: &usize| ![hanging, refused, cut].contains(n);
    let up: Vec<_> =
        scrape.select("labelgraft_upstream_up", &[]).iter().map(|target| target.value == 1.0).collect();
    assert_eq!(up, (0..100).map(|n| answers(&n)).collect::<Vec<_>>());

    let expected: Vec<_> = (0..100).filter(answers).map(|n| format!("{} on gpu-{n}", ip(n))).collect();
    for family in ["DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_POWER_USAGE"] {
        let gpus = scrape.select(family, &[]);
        let seen: Vec<_> =
            gpus.iter().map(|gpu| format!("{} on {}", gpu.label("UUID"), gpu.label("node"))).collect();
        assert_eq!(seen, expected, "{family}");
    }
    assert_eq!(scrape.sum("labelgraft_gpu_share", &[]), 97.0);

    let mut runs: Vec<_> = scrape.samples.iter().map(|sample| &sample.name).collect();
    runs.dedup();
    assert_eq!(runs.len(), scrape.text.matches("# TYPE ").count(), "a family is split: {runs:?}");
}
