//! The rows about tenants that flood the cluster with ordinary objects, beside a team that works as usual.

use std::collections::BTreeMap;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use labelgraft_tests::{
    ApiServer, Client, Dir, Exporter, Metrics, Prometheus, Proxy, eventually, eventually_eq, objects, within,
};
use serde_json::{Value, json};

use crate::binary;
use crate::installed::{Installed, Release};
use crate::memory::verdict;
use crate::report::{Report, Verdict, mebibytes};
use crate::scenario::Size;

const NODE: &str = "gpu-node-0000";
const GPU: &str = "nvidia.com/gpu";
const DRIVER: &str = "gpu.nvidia.com";
const OVER_LIMIT: &str = "labelgraft_namespace_over_limit";
const PENDING: &str = "labelgraft_workload_pending_devices";

/// The namespaces, each of which is also a team. The first works as usual.
const HONEST: &str = "vision";
const HEAVY: &str = "heavy";
const MANY: &str = "many";

const HEAVY_JOBS: usize = 900;
/// At the full size.
const PLAIN_JOBS: usize = 45_000;
const PODS_OF_EACH_FLOOD: usize = 100;
/// The chart's.
const VIEWS_LIMIT_MIB: u64 = 512;
const MAX_REQUESTS_A_SECOND: usize = 50;
/// Memory that one scrape has freed may not suit the next.
const SCRAPES: usize = 3;

/// A cluster with the chart's two proxies. The floods add up, and none is taken away.
pub(crate) struct Tenants {
    pub(crate) central: Installed,
    pub(crate) on_node: Installed,
    api: ApiServer,
    _exporters: [Exporter; 2],
}

pub(crate) fn within_limits(size: Size, report: &mut Report) -> Verdict {
    let tenants = Tenants::start();
    note(&tenants.on_node, "a node, before any flood", report);
    tenants.flood_with_suspects();
    note(&tenants.on_node, "a node, after the suspects", report);
    tenants.flood_with_missing_claims(report);
    let requests = tenants.most_requests_in_a_second();
    report.add(Verdict {
        measure: "Requests by name in the busiest second".into(),
        result: requests.to_string(),
        target: format!("at most {MAX_REQUESTS_A_SECOND}"),
        met: requests <= MAX_REQUESTS_A_SECOND,
    });

    note(&tenants.central, "central, before the Jobs", report);
    tenants.flood_with_heavy_jobs();
    note(&tenants.central, "central, after the heavy Jobs", report);
    tenants.flood_with_plain_jobs(PLAIN_JOBS * size.pods / Size::FULL.pods);
    note(&tenants.central, "central, after the plain Jobs too", report);

    report.add(tenants.open_pages());

    let memory = |place, Installed { proxy, memory_limit_mib, .. }: &Installed| {
        verdict(format!("Peak memory under tenants' floods, {place}"), proxy, *memory_limit_mib)
    };
    report.add(memory("on a node", &tenants.on_node));
    memory("central", &tenants.central)
}

impl Tenants {
    /// The honest team has a pod on the first card, a privileged pod, and 20 Jobs that wait.
    pub(crate) fn start() -> Self {
        let api = ApiServer::start();
        let release = Release::on(&api);
        let mut node = objects::node(NODE, &[]);
        node["status"] = json!({"capacity": {GPU: "8"}, "allocatable": {GPU: "8"}});
        api.create(&node);
        api.create_all(&[HONEST, HEAVY, MANY].map(|name| objects::namespace(name, &[("team", name)])));

        let mut holder = objects::pod(HONEST, "train", NODE, &[("user", "user-01")]);
        holder["spec"]["containers"][0]["resources"] = json!({"limits": {GPU: "1"}});
        let mut privileged = objects::pod(HONEST, "debug", NODE, &[("user", "user-01")]);
        privileged["spec"]["containers"][0]["securityContext"] = json!({"privileged": true});
        api.create_all(&[holder, privileged]);
        api.create_all(&Vec::from_iter((0..20).map(|n| plain_job(HONEST, n))));

        let dcgm = Exporter::serving(dcgm_body());
        let ksm = Exporter::serving(format!("kube_node_info{{node=\"{NODE}\"}} 1\n"));
        Self {
            central: release.central(&api, &ksm.url()),
            on_node: release.on_node(&api, NODE, &dcgm.url()),
            api,
            _exporters: [dcgm, ksm],
        }
    }

    /// Pods of 8 containers, each of which names all 8 cards.
    pub(crate) fn flood_with_suspects(&self) {
        let cards = Vec::from_iter((0..8).map(uuid)).join(",");
        let container = |n| {
            let env = json!([{"name": "NVIDIA_VISIBLE_DEVICES", "value": cards}]);
            json!({"name": format!("c{n}"), "image": "example.com/main", "env": env})
        };
        let pod = |n| {
            let mut pod = objects::pod(HEAVY, &format!("suspect-{n}"), NODE, &[]);
            pod["metadata"]["annotations"] = long_names(n);
            let name = long_name(n);
            pod["metadata"]["ownerReferences"] =
                json!([{"apiVersion": "v1", "kind": name, "name": name, "uid": "1", "controller": true}]);
            pod["spec"]["containers"] = (0..8).map(container).collect();
            pod
        };
        let served = self.flood(&self.on_node.proxy, "pods", (0..PODS_OF_EACH_FLOOD).map(pod));
        assert_eq!(served.sum(OVER_LIMIT, &[("limit", "suspects")]) as usize, PODS_OF_EACH_FLOOD);
        assert_eq!(served.sum("labelgraft_gpu_share", &[]), 8.0);
    }

    /// Pods that each name 64 claims which do not exist. The honest team then gets a card through a claim.
    pub(crate) fn flood_with_missing_claims(&self, report: &mut Report) {
        let pod = |pod| {
            let claim =
                |n| json!({"name": format!("c{n}"), "resourceClaimName": format!("missing-{pod}-{n}")});
            let mut pod = objects::pod(MANY, &format!("claimant-{pod}"), NODE, &[]);
            pod["spec"]["resourceClaims"] = (0..64).map(claim).collect();
            pod["status"].take();
            pod
        };
        let proxy = &self.on_node.proxy;
        self.flood(proxy, "pods", (0..PODS_OF_EACH_FLOOD).map(pod));
        eventually("the claims are in line", || {
            proxy.scrape().sum(OVER_LIMIT, &[("limit", "requests")]) > 0.0
        });

        self.add_honest_claim();
        let start = Instant::now();
        eventually_eq(1.0, || {
            proxy.scrape().sum("labelgraft_gpu_share", &[("pod", "infer"), ("sharing", "none")])
        });
        report
            .figure("An honest pod's claim is read after", format!("{:.1} s", start.elapsed().as_secs_f64()));
    }

    /// Suspended Jobs with 16 MIG resources and names of 1 KiB.
    pub(crate) fn flood_with_heavy_jobs(&self) {
        let limits = Value::from_iter((1..=16).map(|n| (format!("nvidia.com/mig-1g.{n}gb"), "1")));
        let job = |n| {
            let mut job = plain_job(HEAVY, n);
            let template = &mut job["spec"]["template"];
            template["metadata"] = json!({"annotations": long_names(n)});
            template["spec"]["containers"][0]["resources"]["limits"] = limits.clone();
            job
        };
        let served = self.flood(&self.central.proxy, "jobs", (0..HEAVY_JOBS).map(job));
        assert_eq!(served.sum(PENDING, &[("team", HEAVY)]) as usize, 16 * HEAVY_JOBS);
    }

    /// Suspended Jobs of one GPU.
    pub(crate) fn flood_with_plain_jobs(&self, jobs: usize) {
        let served = self.flood(&self.central.proxy, "jobs", (0..jobs).map(|n| plain_job(MANY, n)));
        assert_eq!(served.sum(PENDING, &[("team", MANY)]) as usize, jobs);
        let detailed = served.select("labelgraft_job_state", &[("team", MANY)]).len();
        assert!(detailed >= jobs.min(5_000), "a real sweep keeps its detail");
        assert_eq!(
            served.sum(OVER_LIMIT, &[("namespace", MANY), ("limit", "jobs")]) as usize,
            jobs - detailed
        );
    }

    /// Has a Prometheus scrape both proxies, and four clients at once open the pages that list jobs.
    fn open_pages(&self) -> Verdict {
        let jobs = [("central", &self.central), ("node", &self.on_node)];
        let prometheus =
            Prometheus::every("30s", &jobs.map(|(name, it)| Prometheus::job(name, it.proxy.address())));
        within(Duration::from_secs(120), "both are scraped", || prometheus.value("sum(up)") == Some(2.0));
        let mut command = Command::new(&*binary::PATH);
        let views =
            Proxy::spawn(Dir::new(), command.env_clear().args(["views", "--prometheus", &prometheus.url()]));

        let job = format!("job?namespace={HONEST}&workload=sweep-7");
        for page in ["cluster", "attention", "jobs", "trends", &job, "api/v1/cluster", "api/v1/jobs"] {
            thread::scope(|scope| {
                for _ in 0..4 {
                    scope.spawn(|| {
                        assert_eq!(Client::new().get(&views.url(&format!("/{page}"))).status, 200, "{page}");
                    });
                }
            });
        }
        let own = views.get(&format!("/api/v1/jobs?namespace={HONEST}")).json();
        assert!(
            own["figures"]["waiting_workloads"] == 20.0 && !own["notices"].to_string().contains("limit"),
            "{own}"
        );
        let notices = views.get("/api/v1/cluster").json()["notices"].to_string();
        assert!(notices.contains(&format!("`{HEAVY}` has more jobs than its limit")), "{notices}");
        verdict(
            "Peak memory under tenants' floods, `views` with four clients".to_owned(),
            &views,
            VIEWS_LIMIT_MIB,
        )
    }

    /// Creates the objects, and checks that the honest team's series stay as they were. Gives the last scrape.
    fn flood(&self, proxy: &Proxy, resource: &str, objects: impl Iterator<Item = Value>) -> Metrics {
        let objects = Vec::from_iter(objects);
        eprintln!("Creating {} {resource}", objects.len());
        let cached = || proxy.own("labelgraft_cache_objects", &[("resource", resource), ("state", "live")]);
        let expected = cached() + objects.len() as f64;
        let before = honest_lines(&proxy.scrape());
        assert!(!before.is_empty());
        self.api.create_all(&objects);
        eventually_eq(expected, cached);
        // A pod's status comes after the pod, so this waits for a later change on the same watch.
        self.wait_for_pod_events(proxy);

        let scrape = |_| {
            let served = proxy.scrape();
            assert_eq!(honest_lines(&served), before, "the honest team's series have changed");
            served
        };
        (0..SCRAPES).map(scrape).reduce(|_, later| later).expect("there is a scrape")
    }

    fn wait_for_pod_events(&self, proxy: &Proxy) {
        let deleted = || proxy.own("labelgraft_cache_objects", &[("resource", "pods"), ("state", "deleted")]);
        let mut marker = objects::pod("default", "marker", NODE, &[]);
        marker["status"].take();
        let marker = self.api.create(&marker);
        let before = deleted();
        self.api.delete(&marker);
        eventually("the proxy has seen the last pod", || deleted() != before);
    }

    fn add_honest_claim(&self) {
        let version = "resource.k8s.io/v1";
        self.api.create(&json!({
            "apiVersion": version, "kind": "ResourceSlice", "metadata": {"name": NODE},
            "spec": {
                "driver": DRIVER, "nodeName": NODE, "pool": {"name": NODE, "generation": 1, "resourceSliceCount": 1},
                "devices": [{"name": "gpu-1", "attributes": {"uuid": {"string": uuid(1)}}}],
            },
        }));
        let claim = self.api.create(&json!({
            "apiVersion": version, "kind": "ResourceClaim", "metadata": {"namespace": HONEST, "name": "gpu"},
            "spec": {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": DRIVER}}]}},
        }));
        let result = json!({"request": "gpu", "driver": DRIVER, "pool": NODE, "device": "gpu-1"});
        self.api.patch_status(&claim, &json!({"allocation": {"devices": {"results": [result]}}}));
        let mut pod = objects::pod(HONEST, "infer", NODE, &[("user", "user-02")]);
        pod["spec"]["resourceClaims"] = json!([{"name": "gpu", "resourceClaimName": "gpu"}]);
        pod["spec"]["containers"][0]["resources"] = json!({"claims": [{"name": "gpu"}]});
        self.api.create(&pod);
        self.wait_for_pod_events(&self.central.proxy);
    }

    /// By the API server's own record, of the proxy on the node.
    fn most_requests_in_a_second(&self) -> usize {
        let by_second = || {
            let mut counts = BTreeMap::<String, usize>::new();
            for event in self.api.audit_log() {
                if event["user"]["username"] == self.on_node.user && event["verb"] == "get" {
                    let time = event["requestReceivedTimestamp"].as_str().expect("it has a time");
                    let (second, _) = time.split_once('.').expect("it has a fraction");
                    *counts.entry(second.to_owned()).or_default() += 1;
                }
            }
            counts
        };
        eventually("the flood has lasted a while", || by_second().values().sum::<usize>() >= 500);
        by_second().into_values().max().expect("there are requests")
    }
}

fn note(Installed { proxy, .. }: &Installed, stage: &str, report: &mut Report) {
    let body = mebibytes(proxy.scrape().text.len() as u64);
    let peak = mebibytes(proxy.process.peak_memory());
    report.figure(&format!("Body and peak memory: {stage}"), format!("{body}, {peak}"));
}

fn honest_lines(served: &Metrics) -> Vec<String> {
    let label = format!("namespace=\"{HONEST}\"");
    served.text.lines().filter(|line| line.contains(&label)).map(str::to_owned).collect()
}

fn uuid(card: usize) -> String {
    format!("GPU-{card:08}-1111-2222-3333-444455556666")
}

fn dcgm_body() -> String {
    let line = |card| {
        let holder = if card == 0 {
            format!(r#",namespace="{HONEST}",pod="train",container="main""#)
        } else {
            String::new()
        };
        format!("DCGM_FI_DEV_GPU_UTIL{{gpu=\"{card}\",UUID=\"{}\"{holder}}} 50\n", uuid(card))
    };
    (0..8).map(line).collect()
}

/// The annotations that give a pod a long queue and a long user.
fn long_names(n: usize) -> Value {
    json!({"scheduling.volcano.sh/queue-name": long_name(n), "hub.jupyter.org/username": long_name(n)})
}

fn long_name(n: usize) -> String {
    format!("{n:x<1024}")
}

fn plain_job(namespace: &str, n: usize) -> Value {
    let container = json!({"name": "main", "image": "example.com/main", "resources": {"limits": {GPU: "1"}}});
    json!({
        "apiVersion": "batch/v1", "kind": "Job",
        "metadata": {"namespace": namespace, "name": format!("sweep-{n}")},
        "spec": {"suspend": true, "template": {"spec": {"restartPolicy": "Never", "containers": [container]}}},
    })
}
