//! A simulated cluster behind an exporter, and the check that a proxy's output is right for it.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use labelgraft_simulator::Fleet;
use labelgraft_tests::{ApiServer, Dir, Exporter, Metrics, Proxy, Sample};
use serde_json::{Value, json};

use crate::scraper::{Encoding, Scraper};
use crate::{binary, bodies, config};

/// Objects go into many small files, so that the buffer of one is not what the proxy's peak shows.
const OBJECTS_PER_FILE: usize = 250;

/// One line in this many is parsed and compared in full. A prime, so that it meets every kind of line.
const CLOSE_LOOK_EVERY: usize = 101;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Size {
    pub(crate) nodes: usize,
    pub(crate) pods: usize,
}

impl Size {
    pub(crate) const FULL: Self = Self::of(20_000);
    pub(crate) const ONE_NODE: Self = Self { nodes: 1, pods: 110 };

    pub(crate) const fn of(pods: usize) -> Self {
        Self { nodes: pods / 40, pods }
    }

    pub(crate) fn gpus(self) -> usize {
        8 * self.nodes
    }

    fn fleet(self) -> Fleet {
        eprintln!("Simulating {} pods", self.pods);
        Fleet::new(self.nodes, self.pods)
    }
}

#[derive(Clone)]
pub(crate) struct Scenario {
    pub(crate) size: Size,
    /// The kube-state-metrics body.
    pub(crate) body: Arc<String>,
    /// The config's section that leads to the cluster's objects.
    pub(crate) kubernetes: Value,
    fleet: Arc<Fleet>,
    /// Each pod's `user` label, by the pod's name.
    users: Arc<HashMap<String, String>>,
    _files: Option<Arc<Dir>>,
}

impl Scenario {
    /// A cluster that the proxy reads from files.
    pub(crate) fn from_files(size: Size) -> Self {
        Self::with_annotations(size, 0)
    }

    /// The same, with annotations on each pod that make about so many bytes of labels.
    pub(crate) fn with_annotations(size: Size, bytes: usize) -> Self {
        let fleet = size.fleet();
        let dir = Dir::new();
        let mut files = Vec::new();
        let mut users = HashMap::new();
        for mut batch in batches(&fleet) {
            users.extend(batch.iter().filter_map(user));
            batch.iter_mut().filter(|object| object["kind"] == "Pod").for_each(|pod| annotate(pod, bytes));
            files.push(dir.write(&format!("{}.json", files.len()), list(&batch)));
        }
        let body = fleet.kube_state_metrics().into();
        let kubernetes = json!({"objects": files});
        Self { size, body, kubernetes, fleet: fleet.into(), users: users.into(), _files: Some(dir.into()) }
    }

    /// A cluster that is created on `api`, and that the proxy watches there.
    pub(crate) fn on_api_server(size: Size, api: &ApiServer) -> Self {
        let mut fleet = size.fleet();
        let mut users = HashMap::new();
        eprintln!("Creating them on the API server");
        for batch in batches(&fleet) {
            users.extend(batch.iter().filter_map(user));
            // A namespace has to be there before its pods.
            batch.chunk_by(|a, b| a["kind"] == b["kind"]).for_each(|of_a_kind| api.create_all(of_a_kind));
        }
        let mut uids = assigned_uids(api);
        fleet.adopt_uids(|_, name| uids.remove(name));
        let token = api.account("labelgraft", &["pods", "nodes", "namespaces"]);
        let kubernetes = json!({"kubeconfig": api.kubeconfig(&token)});
        let body = fleet.kube_state_metrics().into();
        Self { size, body, kubernetes, fleet: fleet.into(), users: users.into(), _files: None }
    }

    pub(crate) fn with_body(&self, body: String) -> Self {
        Self { body: body.into(), ..self.clone() }
    }

    pub(crate) fn samples(&self) -> impl Iterator<Item = &str> + Clone {
        self.body.lines().filter(|line| !line.starts_with('#'))
    }

    /// An exporter that sends the body `copies` times over in each response.
    pub(crate) fn exporter(&self, copies: usize) -> Exporter {
        let body = self.body.clone();
        Exporter::scripted(move |connection| {
            let length = (copies * body.len()).to_string();
            connection.head(200, &[("Content-Type", labelgraft_tests::TEXT), ("Content-Length", &length)])?;
            (0..copies).try_for_each(|_| connection.send(body.as_bytes()))
        })
    }

    /// A proxy that enriches all that `exporter` serves.
    pub(crate) fn proxy(&self, exporter: &Exporter) -> Proxy {
        binary::serve(&config::enriching(&self.kubernetes, &exporter.url()))
    }

    /// Scrapes the proxy, checks that no sample is lost and that each pod's has its labels, and
    /// gives the length of the enriched text.
    pub(crate) fn verify(&self, proxy: &Proxy, encoding: Encoding, copies: usize) -> usize {
        let response = Scraper::new(proxy.url("/metrics"), encoding).open();
        let text: Box<dyn Read> = match encoding {
            Encoding::Plain => Box::new(response),
            Encoding::Gzip => Box::new(MultiGzDecoder::new(response)),
        };
        let mut sent = std::iter::repeat_n(self.samples(), copies).flatten().enumerate();
        let mut bytes = 0;
        for line in BufReader::with_capacity(1 << 16, text).lines() {
            let line = line.expect("the response broke off");
            bytes += line.len() + 1;
            if line.starts_with('#') {
                continue;
            }
            let (index, original) = sent.next().expect("the proxy served more samples than it was sent");
            let enriched = !line.starts_with("kube_pod_") || line.contains("pod_label_user=\"");
            assert!(enriched, "not enriched: {line}");
            if index % CLOSE_LOOK_EVERY == 0 {
                self.compare(&parse(original), &parse(&line));
            }
        }
        assert_eq!(sent.next(), None, "the proxy left samples out");
        bytes
    }

    fn compare(&self, original: &Sample, served: &Sample) {
        let intact = (&original.name, original.value) == (&served.name, served.value)
            && original.labels.iter().all(|(name, value)| served.label(name) == value);
        assert!(intact, "{original:?} became {served:?}");
        if let Some(pod) = original.labels.get("pod") {
            assert_eq!(served.label("pod_label_user"), self.users[pod], "in {served:?}");
            for (name, _) in config::TYPICAL_LABELS {
                assert_ne!(served.label(name), "", "no {name} in {served:?}");
            }
        }
    }

    /// What a Prometheus stores of a proxy that has config/views.yaml, and every exporter behind it.
    pub(crate) fn served_to_the_views(&self) -> Vec<Sample> {
        let dcgm =
            Exporter::serving(String::from_iter(self.fleet.nodes().flat_map(|node| self.fleet.dcgm(node))));
        let ksm = self.exporter(1);
        let proxy = binary::serve(&config::views(&self.kubernetes, &dcgm.url(), &ksm.url()));
        let mut samples = Vec::new();
        for upstream in ["dcgm", "ksm"] {
            samples.extend(proxy.get(&format!("/metrics/{upstream}")).metrics().samples);
        }
        for sample in &mut samples {
            sample.labels.extend(
                [("job", "labelgraft"), ("instance", "proxy:9401")].map(|(a, b)| (a.into(), b.into())),
            );
        }
        samples
    }

    /// The first node's dcgm-exporter and its sidecar, once that is seen to enrich and keep the ledger.
    pub(crate) fn sidecar(&self) -> (Exporter, Proxy) {
        let (node, body) = first_dcgm(&self.fleet);
        let exporter = Exporter::serving(body.as_str());
        let proxy = binary::serve(&config::sidecar(&self.kubernetes, node, &exporter.url()));
        let sent = Metrics::parse(&body);
        let served = proxy.scrape();
        let passed_on: Vec<_> =
            served.samples.iter().filter(|sample| sample.name.starts_with("DCGM_")).collect();
        assert_eq!(passed_on.len(), sent.samples.len(), "the proxy lost or added samples");
        sent.samples.iter().zip(passed_on).for_each(|(original, served)| self.compare(original, served));
        assert_eq!(served.sum("labelgraft_gpu_share", &[]), 8.0, "the ledger does not hold eight cards");
        (exporter, proxy)
    }
}

/// Writes what a profiler needs to repeat the benchmark's work, with no server of ours.
pub(crate) fn write(size: Size, folder: &Path) {
    let fleet = size.fleet();
    let (node, dcgm) = first_dcgm(&fleet);
    let kubernetes = json!({"objects": ["objects.json"]});
    let url = |file| format!("http://127.0.0.1:8000/{file}");
    let save = |name: &str, content: &str| {
        let path = folder.join(name);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, content))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    };
    save("objects.json", &list(&fleet.objects().collect::<Vec<_>>()));
    let ksm = fleet.kube_state_metrics();
    save("ksm.txt", &ksm);
    save("reordered.txt", &bodies::pods_reordered(&ksm));
    save("alternating.txt", &bodies::label_names_alternating(&ksm));
    save("dcgm.txt", &dcgm);
    save("config.yaml", &format!("{:#}\n", config::enriching(&kubernetes, &url("ksm.txt"))));
    save("rollups.yaml", &format!("{:#}\n", config::rollups(&kubernetes, &url("ksm.txt"))));
    save("sidecar.yaml", &format!("{:#}\n", config::sidecar(&kubernetes, node, &url("dcgm.txt"))));
    println!("In {}, profile either of:", folder.display());
    println!("  labelgraft enrich --config config.yaml --objects objects.json ksm.txt >/dev/null");
    println!("  labelgraft serve --config config.yaml  # beside: python3 -m http.server -b 127.0.0.1");
    println!("rollups.yaml reads ksm.txt too, and sidecar.yaml reads dcgm.txt.");
    println!("reordered.txt and alternating.txt are awkward forms of ksm.txt.");
}

fn first_dcgm(fleet: &Fleet) -> (&str, String) {
    fleet.nodes().find_map(|node| Some((node, fleet.dcgm(node)?))).expect("the fleet has no GPU node")
}

/// The objects a few at a time: all of a large fleet's would take gigabytes.
fn batches(fleet: &Fleet) -> impl Iterator<Item = Vec<Value>> {
    let mut objects = fleet.objects();
    std::iter::repeat_with(move || objects.by_ref().take(OBJECTS_PER_FILE).collect::<Vec<_>>())
        .take_while(|batch| !batch.is_empty())
}

/// Spreads the bytes over several annotations, since a long value would be cut. No two pods have the same.
fn annotate(pod: &mut Value, bytes: usize) {
    const LABEL_BYTES: usize = 1000;
    let spelling = r#",pod_annotation_note_0="""#.len();
    let name = pod["metadata"]["name"].as_str().expect("a pod has a name").to_owned();
    for (index, start) in (0..bytes).step_by(LABEL_BYTES).enumerate() {
        let value = String::from_iter(name.chars().cycle().take(LABEL_BYTES.min(bytes - start) - spelling));
        pod["metadata"]["annotations"][format!("note-{index}")] = value.into();
    }
}

fn list(objects: &[Value]) -> String {
    let items = serde_json::to_string(objects).expect("JSON values can be written");
    format!(r#"{{"apiVersion":"v1","kind":"List","items":{items}}}"#)
}

fn user(object: &Value) -> Option<(String, String)> {
    let metadata = &object["metadata"];
    Some((metadata["name"].as_str()?.to_owned(), metadata["labels"]["user"].as_str()?.to_owned()))
}

fn assigned_uids(api: &ApiServer) -> HashMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut uids = HashMap::new();
    let mut token = String::new();
    loop {
        let page =
            api.request("GET", &format!("/api/v1/pods?limit=500&continue={token}"), &Value::Null).json();
        let pods = page["items"].as_array().unwrap_or_else(|| panic!("cannot list the pods: {page}"));
        uids.extend(pods.iter().map(|pod| (text(&pod["metadata"]["name"]), text(&pod["metadata"]["uid"]))));
        token = text(&page["metadata"]["continue"]);
        if token.is_empty() {
            return uids;
        }
    }
}

fn parse(line: &str) -> Sample {
    Metrics::parse(&format!("{line}\n")).samples.remove(0)
}
