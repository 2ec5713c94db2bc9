//! A real VictoriaMetrics.

use crate::{Client, Dir, Port, Process, Sample, eventually_eq, program, remote_write};

/// A single VictoriaMetrics server with a database of its own.
pub struct VictoriaMetrics {
    _process: Process,
    port: Port,
    _dir: Dir,
}

impl VictoriaMetrics {
    fn start() -> Self {
        let dir = Dir::new();
        let port = Port::reserve();
        let client = Client::new();
        let mut process = Process::spawn(
            program("victoria-metrics")
                .arg(format!("-storageDataPath={}", dir.path().join("data").display()))
                .arg("-retentionPeriod=100y")
                .arg(format!("-httpListenAddr={}", port.address())),
        );
        let url = |path: &str| format!("http://{}/{path}", port.address());
        process.wait_until("VictoriaMetrics is ready", || {
            client.try_get(&url("health")).is_ok_and(|health| health.status == 200)
        });
        Self { _process: process, port, _dir: dir }
    }

    /// Has these samples as its history: one on each line, with a timestamp in seconds.
    pub fn with_history(samples: &str) -> Self {
        let store = Self::start();
        let import = format!("{}/api/v1/import/prometheus", store.url());
        let imported = Client::new().send("POST", &import, samples).expect("it takes samples");
        assert_eq!(imported.status, 204, "{}", imported.text());
        store.wait_for_samples(samples.lines().count());
        store
    }

    /// Has these series as its history, with their times in milliseconds and their values.
    pub fn with_series(series: &[(Sample, Vec<(i64, f64)>)]) -> Self {
        let store = Self::start();
        for some in series.chunks(500) {
            remote_write::write(&store.url(), some.iter().map(|(sample, points)| (sample, points.clone())));
        }
        let points = series.iter().flat_map(|(_, points)| points);
        store.wait_for_samples(points.filter(|(_, value)| !value.is_nan()).count());
        store
    }

    /// Samples can be found only some time after they were taken. Staleness markers are not counted.
    fn wait_for_samples(&self, count: usize) {
        let client = Client::new();
        let export = "api/v1/export?format=prometheus&match[]=%7B__name__!=%22%22%7D&start=1&end=4000000000";
        eventually_eq(count, || {
            client.get(&format!("{}/internal/force_flush", self.url()));
            let samples = client.get(&format!("{}/{export}", self.url()));
            samples.text().lines().filter(|line| !line.contains("} NaN ")).count()
        });
    }

    /// The URL under which it has Prometheus' API.
    pub fn url(&self) -> String {
        format!("http://{}", self.port.address())
    }
}
