//! A real Prometheus, and promtool.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Client, Dir, Port, Process, Response, Sample, eventually, program, run, run_with_input};

/// A Prometheus server with a database of its own.
pub struct Prometheus {
    /// The process, for its signals and CPU time.
    pub process: Process,
    port: Port,
    client: Client,
    _dir: Dir,
}

impl Prometheus {
    /// Scrapes `/metrics` of one target every second, as the job `labelgraft`, with labels honoured.
    pub fn scraping(target: SocketAddr) -> Self {
        Self::with_jobs(&[Self::job("labelgraft", target)])
    }

    /// A scrape config with labels honoured, for a test to add to.
    pub fn job(name: &str, target: SocketAddr) -> Value {
        json!({"job_name": name, "honor_labels": true, "static_configs": [{"targets": [target.to_string()]}]})
    }

    /// Runs these scrape configs every second.
    pub fn with_jobs(jobs: &[Value]) -> Self {
        Self::every("1s", jobs)
    }

    /// Runs scrape configs whose scrapes may take all of `interval`, up to ten seconds. A job's own
    /// interval would not do that: it keeps the timeout that follows from the global one.
    pub fn every(interval: &str, jobs: &[Value]) -> Self {
        Self::start(&json!({"global": {"scrape_interval": interval}, "scrape_configs": jobs}).to_string())
    }

    /// Runs a whole `prometheus.yml`, whose paths must be absolute.
    pub fn start(config: &str) -> Self {
        Self::start_in(Dir::new(), config, &[])
    }

    /// Scrapes nothing, and has the samples of an OpenMetrics text as its history. `flags` are the server's.
    pub fn with_history(openmetrics: &str, flags: &[&str]) -> Self {
        let dir = Dir::new();
        dir.write("history.txt", openmetrics);
        // promtool reads the whole text again for each block, so few blocks are quicker.
        let backfill = ["tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=2000h"];
        run(promtool().current_dir(dir.path()).args(backfill).args(["history.txt", "data"])).success();
        Self::start_in(dir, "{}", &[&["--storage.tsdb.retention.time=100y"], flags].concat())
    }

    /// Runs a `prometheus.yml` in `dir`, with more flags for the server.
    pub fn start_in(dir: Dir, config: &str, flags: &[&str]) -> Self {
        let port = Port::reserve();
        let client = Client::new();
        dir.write("prometheus.yml", config);
        let mut process = Process::spawn(
            program("prometheus")
                .current_dir(dir.path())
                .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"])
                .args(flags)
                .arg(format!("--web.listen-address={}", port.address())),
        );
        let ready = format!("http://{}/-/ready", port.address());
        process.wait_until("Prometheus is ready", || {
            client.try_get(&ready).is_ok_and(|ready| ready.status == 200)
        });
        Self { process, port, client, _dir: dir }
    }

    /// The URL under which it has its API.
    pub fn url(&self) -> String {
        format!("http://{}", self.port.address())
    }

    /// Calls `/api/v1/ENDPOINT` with these parameters, whatever the outcome.
    #[track_caller]
    pub fn api(&self, endpoint: &str, parameters: &[(&str, &str)]) -> Response {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
        self.client.get(&format!("http://{}/api/v1/{endpoint}?{query}", self.port.address()))
    }

    /// The instant vector that a query gives now.
    #[track_caller]
    pub fn query(&self, promql: &str) -> Vec<Sample> {
        let answer = self.api("query", &[("query", promql)]).json();
        assert!(answer["data"]["resultType"] == "vector", "{promql} gave {answer}");
        answer["data"]["result"].as_array().into_iter().flatten().map(sample).collect()
    }

    /// The value of a query that gives one sample, or none.
    #[track_caller]
    pub fn value(&self, promql: &str) -> Option<f64> {
        let samples = self.query(promql);
        assert!(samples.len() <= 1, "{promql} gave {samples:?}");
        samples.first().map(|sample| sample.value)
    }

    /// Waits until a query gives something, and gives that.
    #[track_caller]
    pub fn wait_for(&self, promql: &str) -> Vec<Sample> {
        let mut samples = Vec::new();
        eventually(&format!("Prometheus has {promql}"), || {
            samples = self.query(promql);
            !samples.is_empty()
        });
        samples
    }

    /// Each failing target's URL, with the reason that Prometheus gives.
    pub fn scrape_errors(&self) -> Vec<String> {
        let answer = self.api("targets", &[]).json();
        let targets = answer["data"]["activeTargets"].as_array().into_iter().flatten();
        targets
            .filter(|target| target["lastError"] != "")
            .map(|target| format!("{}: {}", target["scrapeUrl"], target["lastError"]))
            .collect()
    }

    /// All that it has logged.
    pub fn logs(&self) -> String {
        self.process.logs()
    }
}

impl Drop for Prometheus {
    fn drop(&mut self) {
        // Prometheus does not log failed scrapes, and they are the likeliest cause of a failed test.
        let targets = format!("http://{}/api/v1/targets?state=active", self.port.address());
        if std::thread::panicking()
            && let Ok(response) = self.client.try_get(&targets)
        {
            eprintln!("--- the targets of Prometheus ---\n{:.3000}", String::from_utf8_lossy(&response.body));
        }
    }
}

fn sample(result: &Value) -> Sample {
    let mut labels: BTreeMap<String, String> =
        serde_json::from_value(result["metric"].clone()).expect("labels are text");
    Sample {
        name: labels.remove("__name__").unwrap_or_default(),
        labels,
        value: result["value"][1].as_str().and_then(|value| value.parse().ok()).expect("a value is a number"),
        timestamp: None,
    }
}

/// A command for promtool. Its rule tests keep a core busy for a minute, so it yields to the servers of other
/// tests, which have to keep time.
#[track_caller]
pub fn promtool() -> Command {
    let mut command = program("nice");
    // Its tests of rules otherwise spend a third of their time collecting garbage.
    command.arg(program("promtool").get_program()).env("GOGC", "400");
    command
}

/// Fails unless `promtool check metrics` parses the exposition.
#[track_caller]
pub fn assert_promtool_parses(what: &str, exposition: &str) {
    let checked = run_with_input(promtool().args(["check", "metrics"]), exposition);
    // 3 is advice on names and missing help, which are the exporter's own.
    assert!(matches!(checked.code, Some(0 | 3)), "promtool cannot parse {what}: {}", checked.stderr);
}

/// The example prices, and then the shipped rule files by name.
pub fn rule_files() -> Vec<std::path::PathBuf> {
    let shipped = crate::repository().join("deploy/helm/labelgraft/files");
    let entries = std::fs::read_dir(shipped.join("rules")).expect("the folder exists");
    let mut files: Vec<_> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    files.sort();
    files.insert(0, shipped.join("example-prices.yaml"));
    files
}
