//! What is served of a namespace that is past a limit, and of the others beside it. `red` is the one.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, Series};

const GPU: &str = "nvidia.com/gpu";
const OVER_LIMIT: &str = "labelgraft_namespace_over_limit";
const PENDING: &str = "labelgraft_workload_pending_devices";
const RUNNING: &str = "labelgraft_pod_running_devices";
const STATE: &str = "labelgraft_job_state";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// What the shipped config serves of these objects, beside a node of two GPUs and the namespaces `red` and `blue`.
fn serve(upstream: &str, objects: impl IntoIterator<Item = Value>) -> Served {
    let scrape = "DCGM_FI_DEV_GPU_UTIL{UUID=\"GPU-0\",Hostname=\"n1\",namespace=\"red\",pod=\"holder\"} 1\n\
                  DCGM_FI_DEV_GPU_UTIL{UUID=\"GPU-1\",Hostname=\"n1\"} 1\n";
    serve_scrape(upstream, objects, scrape)
}

fn serve_scrape(upstream: &str, objects: impl IntoIterator<Item = Value>, scrape: &str) -> Served {
    let namespace = |name| json!({"kind": "Namespace", "metadata": {"name": name, "labels": {"team": name}}});
    let node = json!({"kind": "Node", "metadata": {"name": "n1"}, "status": {"capacity": {GPU: "2"}}});
    let objects: Value = [node, namespace("red"), namespace("blue")].into_iter().chain(objects).collect();
    let sandbox = Sandbox::new(include_str!("../../../../config/views.yaml"), objects.to_string(), scrape);
    let run = sandbox.enrich(&format!("--upstream {upstream}"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    Served { series: run.series(), run }
}

struct Served {
    run: Run,
    series: Vec<Series>,
}

impl Served {
    fn of(&self, name: &str, namespace: &str) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(move |series| series.name == name && series.get("namespace") == namespace)
    }

    /// The sums of one of `red`'s families, by the values of some labels with a space between them.
    fn sums(&self, name: &str, by: &[&str]) -> BTreeMap<String, f64> {
        let mut sums = BTreeMap::new();
        for series in self.of(name, "red") {
            let values: Vec<_> = by.iter().map(|label| series.get(label)).collect();
            *sums.entry(values.join(" ")).or_default() += series.value;
        }
        sums
    }

    fn lines_of_blue(&self) -> Vec<&str> {
        self.run.stdout.lines().filter(|line| line.contains(r#"namespace="blue""#)).collect()
    }
}

fn sums<const N: usize>(pairs: [(&str, usize); N]) -> BTreeMap<String, f64> {
    pairs.map(|(labels, sum)| (labels.to_owned(), sum as f64)).into()
}

fn template(limits: &Value, queue: &str) -> Value {
    json!({
        "metadata": {"labels": {"user": "ada"}, "annotations": {"scheduling.volcano.sh/queue-name": queue}},
        "spec": {"containers": [{"name": "main", "resources": {"limits": limits}}]},
    })
}

/// A suspended Job of two pods.
fn job(namespace: &str, name: &str, template: &Value) -> Value {
    json!({
        "apiVersion": "batch/v1", "kind": "Job",
        "metadata": {"namespace": namespace, "name": name, "creationTimestamp": LONG_AGO},
        "spec": {"suspend": true, "parallelism": 2, "template": template},
    })
}

fn running_pod(namespace: &str, name: &str, containers: Vec<Value>) -> Value {
    json!({
        "kind": "Pod", "metadata": {"namespace": namespace, "name": name},
        "spec": {"nodeName": "n1", "containers": Value::from(containers)},
        "status": {"phase": "Running", "startTime": LONG_AGO},
    })
}

fn mig_limits(names: impl Iterator<Item = usize>) -> Value {
    Value::Object(names.map(|name| (format!("nvidia.com/mig-{name}"), json!("1"))).collect())
}

#[test]
fn a_sweep_of_5000_jobs_with_the_longest_names_keeps_all_its_series() {
    let template = template(&json!({GPU: "1"}), &"q".repeat(63));
    let served = serve("ksm", (0..5_000).map(|n| job("red", &format!("{n:063}"), &template)));
    assert_eq!(served.of(STATE, "red").count(), 5_000);
    assert_eq!(served.of("labelgraft_workload_waiting_info", "red").count(), 5_000);
    assert!(!served.run.stdout.contains(OVER_LIMIT));
}

#[test]
fn past_the_limit_a_namespaces_demand_is_summed_and_its_running_job_and_other_namespaces_are_whole() {
    let queue = "q".repeat(1_024);
    let heavy = template(&mig_limits(0..16), &queue);
    let light = template(&json!({GPU: "1"}), "research");
    let mut pod = running_pod("red", "zz-0", vec![light["spec"]["containers"][0].clone()]);
    pod["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "batch/v1", "kind": "Job", "name": "zz", "controller": true}]);
    let honest = [job("blue", "train", &light), job("red", "zz", &light), pod];
    let flood = (0..900).map(|n| job("red", &format!("flood-{n}"), &heavy));

    let served = serve("ksm", flood.chain(honest.clone()));
    assert!(served.run.stdout.len() < 24 << 20);
    assert_eq!(served.lines_of_blue(), serve("ksm", honest).lines_of_blue());
    assert_eq!(served.sums(RUNNING, &["workload", "pod"]), sums([("zz zz-0", 1)]));
    assert_eq!(served.sums(OVER_LIMIT, &["limit"]), sums([("jobs", 901 - served.of(STATE, "red").count())]));
    let by_owner = served.sums(PENDING, &["team", "user", "queue", "resource"]);
    assert_eq!(by_owner.len(), 17);
    for name in 0..16 {
        assert_eq!(by_owner[&format!("red ada {queue} nvidia_com_mig_{name}")], 1_800.0);
    }
    let pods = served.sums("labelgraft_workload_waiting_pods", &["devices_per_pod"]);
    assert_eq!(pods, sums([("1", 900 * 2 * 16 + 1)]));
}

#[test]
fn the_sums_are_few_though_each_object_has_its_own_queue_resources_size_and_node() {
    let waiting = |n: usize| {
        let mut limits = mig_limits(n * 2..n * 2 + 2);
        limits[GPU] = json!(n + 1);
        job("red", &format!("flood-{n}"), &template(&limits, &format!("queue-{n}")))
    };
    let placed = |n: usize| {
        let container = json!({"name": "main", "resources": {"limits": mig_limits(n..n + 1)}});
        let mut pod = running_pod("red", &format!("placed-{n}"), vec![container]);
        pod["spec"]["nodeName"] = json!(format!("no-such-node-{n}"));
        pod
    };
    let served = serve("ksm", (0..3_000).map(waiting).chain((0..3_000).map(placed)));

    assert!(served.series.len() < 5_000, "{}", served.series.len());
    assert_eq!(served.sums(RUNNING, &["team"]), sums([("red", 3_000)]));
    let by_resource = served.sums(PENDING, &["resource"]);
    assert_eq!(by_resource["nvidia_com_gpu"], 3_000.0 * 3_001.0);
    assert_eq!(by_resource.values().sum::<f64>(), 3_000.0 * 3_001.0 + 3_000.0 * 4.0);
    let mut named = by_resource.iter().filter(|(resource, _)| resource.contains("mig"));
    assert!(named.all(|(_, &devices)| devices == 2.0), "a name that is kept has its whole total");
}

#[test]
fn jobs_that_the_cache_keeps_in_brief_still_count_and_are_no_ones() {
    let mut template = template(&json!({GPU: "1"}), "research");
    template["spec"]["schedulerName"] = json!("s".repeat(200));
    let part = json!({"name": "part", "template": {"spec": {"template": template}}});
    let job_set = |n| {
        json!({
            "apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet",
            "metadata": {"namespace": "red", "name": format!("{n:0250}")},
            "spec": {"suspend": true, "replicatedJobs": vec![&part; 64]},
        })
    };
    let served = serve("ksm", (0..450).map(job_set));

    let brief = served.sums(OVER_LIMIT, &["limit"])["cache"] as usize;
    let expected = sums([("red research ada", 64 * (450 - brief)), ("red research unknown", 64 * brief)]);
    assert_eq!(served.sums(PENDING, &["team", "queue", "user"]), expected);
}

/// The Workload that Kueue holds for a job of any kind.
fn workload(api_version: &str, kind: &str, name: &str, pod_sets: Vec<Value>) -> Value {
    let owner = json!({"apiVersion": api_version, "kind": kind, "name": name, "controller": true});
    let evicted = json!({"type": "Evicted", "status": "True", "lastTransitionTime": "2020-01-02T00:00:00Z"});
    json!({
        "apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "Workload",
        "metadata": {"namespace": "red", "name": name, "creationTimestamp": LONG_AGO, "ownerReferences": [owner]},
        "spec": {"queueName": "research", "podSets": Value::from(pod_sets)},
        "status": {"conditions": [evicted]},
    })
}

#[test]
fn workloads_that_the_cache_keeps_in_brief_still_count_unless_they_are_given_up() {
    let pod_set = json!({"name": "part", "template": template(&json!({GPU: "1"}), "research")});
    let held = |n| workload("example.com/v1", "Sweep", &format!("{n:0250}"), vec![pod_set.clone(); 64]);
    let given_up = |n| {
        let mut workload = held(n);
        workload["spec"]["active"] = json!(false);
        workload
    };
    let served = serve("ksm", (0..600).map(held).chain((600..610).map(given_up)));

    assert!(served.sums(OVER_LIMIT, &["limit"])["cache"] > 10.0);
    assert_eq!(served.sums(PENDING, &["team", "queue"]), sums([("red research", 600 * 64)]));
}

#[test]
fn a_requeued_job_takes_room_for_eight_series() {
    let template = template(&json!({GPU: "1"}), "research");
    let requeued = |n| {
        let name = format!("j{n}");
        let pod_set = json!({"name": "main", "count": 2, "template": template});
        [job("red", &name, &template), workload("batch/v1", "Job", &name, vec![pod_set])]
    };
    let served = serve("ksm", (0..8_760).flat_map(requeued));

    assert_eq!(served.of("labelgraft_job_requeued_timestamp_seconds", "red").count(), 8_750);
    assert_eq!(served.sums(OVER_LIMIT, &["limit"]), sums([("jobs", 10)]));
    assert_eq!(served.sums(PENDING, &["team"]), sums([("red", 2 * 8_760)]));
}

#[test]
fn past_the_limit_a_namespaces_rollup_is_folded_and_keeps_its_team_and_queue() {
    let queue = "q".repeat(1_024);
    let pending = |namespace: &str, n: usize| {
        let mut pod = template(&json!({GPU: "2"}), &queue);
        pod["kind"] = json!("Pod");
        pod["metadata"]["namespace"] = json!(namespace);
        pod["metadata"]["name"] = json!(format!("p{n}"));
        pod["status"] = json!({"phase": "Pending"});
        let labels = format!(r#"namespace="{namespace}",pod="p{n}",resource="nvidia_com_gpu""#);
        (pod, format!("kube_pod_container_resource_requests{{{labels}}} 2\n"))
    };
    let serve_with = |flood: usize| {
        let all = (0..flood).map(|n| pending("red", n)).chain([pending("blue", 0)]);
        let (pods, scrape): (Vec<_>, String) = all.unzip();
        serve_scrape("ksm", pods, &scrape)
    };
    let served = serve_with(4_000);

    let by_owner =
        served.sums("ksm_gpu_requests_pending", &["team", "user", "queue", "workload", "resource"]);
    assert_eq!(by_owner, sums([(&format!("red ada {queue}  nvidia_com_gpu"), 8_000)]));
    assert_eq!(served.sums(OVER_LIMIT, &["limit"])["rollups"], 4_000.0);
    assert_eq!(served.lines_of_blue(), serve_with(0).lines_of_blue());
}

#[test]
fn local_queues_past_the_limit_are_left_out() {
    let queue = |namespace: &str, n: usize| {
        json!({
            "apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "LocalQueue",
            "metadata": {"namespace": namespace, "name": format!("q{n}")}, "spec": {"clusterQueue": "all"},
        })
    };
    let served = serve("ksm", (0..1_005).map(|n| queue("red", n)).chain([queue("blue", 0)]));
    let counts = ["red", "blue"].map(|namespace| served.of("labelgraft_local_queue_info", namespace).count());
    assert_eq!(counts, [1_000, 1]);
    assert_eq!(served.sums(OVER_LIMIT, &["limit"]), sums([("queues", 5)]));
}

#[test]
fn past_the_limit_each_pod_is_a_suspect_once() {
    let suspect = |namespace: &str, n: usize| {
        let env = json!([{"name": "NVIDIA_VISIBLE_DEVICES", "value": "GPU-0,GPU-1"}]);
        let containers = (0..8).map(|n| json!({"name": format!("c{n}"), "env": env}));
        running_pod(namespace, &format!("p{n}"), containers.collect())
    };
    let served = serve("dcgm", (0..100).map(|n| suspect("red", n)).chain([suspect("blue", 0)]));

    let by_pod = served.sums("labelgraft_gpu_access_info", &["UUID", "pod"]);
    assert_eq!(by_pod, (0..100).map(|n| (format!(" p{n}"), 1.0)).collect());
    assert_eq!(served.lines_of_blue().len(), 16);
    assert_eq!(served.sums(OVER_LIMIT, &["limit"]), sums([("suspects", 100)]));
    assert_eq!(served.sums("labelgraft_gpu_share", &["pod"]), sums([("holder", 1)]));
}

#[test]
fn past_the_limit_unplaced_devices_are_summed() {
    let unplaced = |namespace: &str, pod: usize| {
        let container =
            |n| json!({"name": format!("c{n}"), "resources": {"limits": mig_limits(pod..pod + 2)}});
        running_pod(namespace, &format!("p{pod}"), (0..8).map(container).collect())
    };
    let served = serve("dcgm", (0..100).map(|n| unplaced("red", n)).chain([unplaced("blue", 0)]));

    assert_eq!(served.of("labelgraft_gpu_unplaced", "red").count(), 512 + 16 + 1);
    assert_eq!(served.sums("labelgraft_gpu_unplaced", &["team", "node"]), sums([("red n1", 1_600)]));
    assert_eq!(served.lines_of_blue().len(), 16);
    assert_eq!(served.sums(OVER_LIMIT, &["limit"]), sums([("unplaced", 100 - 512 / 16)]));
}
