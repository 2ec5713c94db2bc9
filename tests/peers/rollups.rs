//! Rollups, against what a real Prometheus computes from the series that they sum up.

use std::time::SystemTime;

use labelgraft_simulator::Cluster;
use labelgraft_tests::{Config, Dir, Exporter, Prometheus, Proxy, Sample, eventually_eq};
use serde_json::{Map, Value, json};

const REQUESTS: &str = "kube_pod_container_resource_requests";

/// Each rollup's name, its config, and the query that must give the same.
fn cases() -> Vec<(&'static str, Value, String)> {
    let gpus = json!({"resource": "nvidia_com_gpu"});
    let of_gpus = format!("{REQUESTS}{{resource='nvidia_com_gpu'}}");
    let by = |op: &str| json!({"of": REQUESTS, "where": gpus, "by": ["namespace", "queue"], "op": op});
    vec![
        ("r_sum", by("sum"), format!("sum by (namespace, queue) ({of_gpus})")),
        ("r_count", by("count"), format!("count by (namespace, queue) ({of_gpus})")),
        ("r_min", by("min"), format!("min by (namespace, queue) ({of_gpus})")),
        ("r_max", by("max"), format!("max by (namespace, queue) ({of_gpus})")),
        ("r_total", json!({"of": REQUESTS, "where": gpus}), format!("sum({of_gpus})")),
        (
            "r_unfinished",
            json!({"of": REQUESTS, "where": {"pod.phase": ["Pending", "Running"]}, "by": ["resource", "workload_kind"]}),
            format!("sum by (resource, workload_kind) ({REQUESTS}{{state=~'Pending|Running'}})"),
        ),
        (
            "r_waiting",
            json!({"of": REQUESTS, "where": {"node": "!*", "resource": ["*", "!memory"]}, "by": ["resource", "team"]}),
            format!("sum by (resource, team) ({REQUESTS}{{node='',resource!='memory'}})"),
        ),
        (
            "r_allocatable",
            json!({"of": "kube_node_status_allocatable", "where": gpus, "by": "model"}),
            "sum by (model) (kube_node_status_allocatable{resource='nvidia_com_gpu'})".to_owned(),
        ),
    ]
}

fn table(mut samples: Vec<Sample>) -> Vec<String> {
    samples.sort_by(|a, b| a.labels.cmp(&b.labels));
    // Twelve digits, since the order of a sum changes its last ones.
    samples.iter().map(|sample| format!("{:?} {:.11e}", sample.labels, sample.value)).collect()
}

#[test]
fn each_rollup_is_what_prometheus_computes_and_none_is_served_with_a_shard_down() {
    let now = SystemTime::now();
    let cluster = Cluster::demo(now);
    let dir = Dir::new();
    dir.write("objects.json", cluster.objects(now).to_string());
    // The first shard runs twice, as it does during a rolling update.
    let shards = [0, 0, 1].map(|shard| Exporter::serving(cluster.kube_state_metrics(shard, 2, now)));
    let rollups: Map<_, _> = cases().into_iter().map(|(name, rollup, _)| (name.to_owned(), rollup)).collect();
    let proxy = Proxy::serve_in(
        dir,
        Config::new()
            .set("kubernetes.objects", "objects.json")
            .set("labels.state", "pod.phase")
            .set("labels.model", "node.labels.nvidia.com/gpu.product")
            .upstream("ksm", "kube-state-metrics", shards.each_ref().map(Exporter::url))
            .set("upstreams.ksm.keep", [REQUESTS, "kube_node_status_allocatable"])
            .set("upstreams.ksm.rollups", rollups),
    );
    let prometheus = Prometheus::every("3s", &[Prometheus::job("labelgraft", proxy.address())]);

    for (name, _, query) in cases() {
        let rolled_up = prometheus.wait_for(&format!("sum without (job, instance) ({name})"));
        assert_eq!(table(rolled_up), table(prometheus.wait_for(&query)), "{name}");
    }
    assert!(prometheus.wait_for("count(r_sum{queue!=''})")[0].value > 1.0, "the comparison is too easy");

    shards[2].script(|connection| connection.respond(500, &[], ""));
    eventually_eq(Some(2.0), || prometheus.value("sum(labelgraft_upstream_up)"));
    assert_eq!(prometheus.query("{__name__=~'r_.*'}"), []);
    prometheus.wait_for(REQUESTS);
}
