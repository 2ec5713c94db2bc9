//! The rows about hours: `report` and the pages over a large fleet's history, in a real Prometheus.
//!
//! The store's CPU is counted in reads. A read is one `sum_over_time` of one gauge over the same time.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use labelgraft_tests::{Client, Dir, Prometheus, Proxy, program, repository, run};
use serde_json::Value;

use crate::report::{Report, Verdict, mebibytes};
use crate::scenario::Size;
use crate::store::{self, DAY, MINUTE};
use crate::{binary, cpu, fleet, memory};

/// So many of the newest days have a scrape each minute, and so has the day in which the period starts. The
/// days between have one every five, which takes less time to write and as much memory to remember.
const FULL_DAYS: i64 = 3;

/// Prometheus takes samples up to ten minutes ahead.
const AHEAD: i64 = 9 * MINUTE;

struct Fleet {
    prometheus: Prometheus,
    gpus: usize,
    written_until: i64,
}

pub(crate) fn cost(size: Size, days: i64, folder: Option<&Path>, report: &mut Report) -> Verdict {
    let mut fleet = Fleet::new(size.gpus(), days, folder);
    let verdict = bill(&mut fleet, days, report);
    report.add(verdict);

    let views = Proxy::spawn(
        Dir::new(),
        Command::new(&*binary::PATH).env_clear().args(["views", "--prometheus", &fleet.prometheus.url()]),
    );
    let start = Instant::now();
    while views.get(&format!("/api/v1/people?range={days}d")).text().contains("still being read") {
        fleet.catch_up();
        thread::sleep(Duration::from_secs(10));
    }
    let filled = format!("{} s, {}", start.elapsed().as_secs(), mebibytes(views.process.memory()));
    report.figure("`views` fills", filled);
    let verdict = pages(&mut fleet, &views, days, report);
    report.add(verdict);
    four_clients(&mut fleet, &views, days, report)
}

impl Fleet {
    fn new(gpus: usize, days: i64, folder: Option<&Path>) -> Self {
        let dir = Dir::new();
        if let Some(folder) = folder.map(|folder| repository().join(folder)) {
            fs::create_dir_all(&folder).expect("cannot make the folder of the history");
            std::os::unix::fs::symlink(folder, dir.join("data")).expect("cannot link to the history");
        }
        let prometheus = Prometheus::receiving_in(dir, "{}", &[fleet::BLOCKS]);
        let own = Client::new().get(&format!("{}/metrics", prometheus.url())).metrics();
        let newest = own.one("prometheus_tsdb_head_max_time_seconds", &[]).value;
        if newest > 0.0 {
            return Self { prometheus, gpus, written_until: newest as i64 + 1 };
        }

        eprintln!("Writing {days} days of {gpus} GPUs");
        let now = store::now();
        let start = now - days * DAY;
        let full = now - FULL_DAYS.min(days) * DAY - DAY / 8;
        let thin = full.min(start + DAY / 2);
        for (time, interval) in
            [(full.min(start - DAY / 2)..thin, MINUTE), (thin..full, 5 * MINUTE), (full..now, MINUTE)]
        {
            fleet::write(&prometheus, gpus / 8, time, interval);
        }
        Self { prometheus, gpus, written_until: now }
    }

    /// Keeps the present alive.
    fn catch_up(&mut self) {
        let until = store::now() + AHEAD;
        if until - self.written_until > 3 * MINUTE {
            fleet::write(&self.prometheus, self.gpus / 8, self.written_until..until, MINUTE);
            self.written_until = until;
        }
    }

    /// The medians of the store's CPU and of the wall time for some work, in seconds.
    fn measure(&self, times: usize, work: impl Fn()) -> [f64; 2] {
        let once = |_| {
            let (before, start) = (cpu::seconds(&self.prometheus.process), Instant::now());
            work();
            [cpu::seconds(&self.prometheus.process) - before, start.elapsed().as_secs_f64()]
        };
        let runs = Vec::from_iter((0..times).map(once));
        [0, 1].map(|which| {
            let mut seconds = Vec::from_iter(runs.iter().map(|run| run[which]));
            seconds.sort_by(f64::total_cmp);
            seconds[times / 2]
        })
    }

    fn read(&mut self, days: i64) -> f64 {
        self.catch_up();
        store::wait_until_quiet(&self.prometheus);
        let query = format!("sum(sum_over_time(labelgraft_gpu_share[{days}d]))");
        self.measure(5, || assert!(self.prometheus.value(&query).is_some()))[0]
    }

    /// Runs `report`, checks its hours, and gives its peak memory.
    fn report(&self, days: i64) -> u64 {
        let dir = Dir::new();
        let mut command = program("time");
        command.args(["--format=%M", "--output"]).arg(dir.join("kibibytes")).arg(&*binary::PATH);
        command.args([
            "report",
            "-ojson",
            "--prometheus",
            &self.prometheus.url(),
            "--last",
            &format!("{days}d"),
        ]);
        let bill: Value = serde_json::from_str(&run(&mut command).success()).expect("the bill is JSON");
        let rows = bill["rows"].as_array().into_iter().flatten();
        let hours: f64 = rows.filter_map(|row| row["gpu_hours"].as_f64()).sum();
        assert!(
            (hours - (self.gpus as i64 * 24 * days) as f64).abs() < 0.1,
            "the bill has {hours} GPU-hours"
        );
        let kibibytes = fs::read_to_string(dir.join("kibibytes")).expect("time gave no peak");
        kibibytes.trim().parse::<u64>().expect("the peak is a number") << 10
    }
}

fn bill(fleet: &mut Fleet, days: i64, report: &mut Report) -> Verdict {
    let full_days = FULL_DAYS.min(days);
    let read = fleet.read(full_days);
    let [cpu, wall] = fleet.measure(3, || assert!(fleet.report(full_days) > 0));
    report.figure(&format!("`report` over {full_days} days"), format!("{wall:.1} s; a read is {read:.2} s"));
    fleet.catch_up();
    let peak = fleet.report(days);
    Verdict {
        measure: format!("`report` at {} GPUs", fleet.gpus),
        result: format!("{:.1} reads; {} over {days} days", cpu / read, mebibytes(peak)),
        target: "at most 8 reads and 200 MiB".into(),
        met: cpu / read <= 8.0 && peak <= 200 << 20,
    }
}

/// A page that has all of its history.
fn open(views: &Proxy, page: &str) {
    let response = Client::new().get(&views.url(page));
    let is_whole = !["still being read", "did not give", "does not fit", "Prometheus has "]
        .iter()
        .any(|it| response.text().contains(it));
    assert!(
        response.status == 200 && is_whole,
        "{page}: {:.3000}",
        response.text().split("<main>").last().unwrap_or_default()
    );
}

fn pages(fleet: &mut Fleet, views: &Proxy, days: i64, report: &mut Report) -> Verdict {
    let read = fleet.read(1);
    let jobs = views.get("/api/v1/jobs/running?range=1h").json();
    let [namespace, workload] =
        ["namespace", "workload"].map(|label| jobs["rows"][0][label].as_str().expect("a job runs"));
    let mut most: f64 = 0.0;
    let job = format!("job?namespace={namespace}&workload={workload}&");
    for page in ["cluster?", "attention?", "nodes?fit=8&", "jobs?", "people?", "trends?", "bill?", &job] {
        let [cpu, wall] = fleet.measure(3, || open(views, &format!("/{page}range={days}d")));
        let name = page.split('?').next().unwrap_or_default();
        report.figure(
            &format!("/{name}"),
            format!("{:.1} reads of {read:.2} s; opens in {wall:.1} s", cpu / read),
        );
        most = most.max(cpu / read);
    }
    Verdict {
        measure: format!("The dearest page over {days} days"),
        result: format!("{most:.1} reads of one day"),
        target: "under 2".into(),
        met: most < 2.0,
    }
}

/// Four clients each read a mebibyte a second, so that all of their replies are on the way at once.
fn download_slowly(views: &Proxy, path: &str) {
    let download = || {
        let mut curl = program("curl");
        run(curl
            .args(["--fail", "--silent", "--limit-rate", "1M", "--output", "/dev/null"])
            .arg(views.url(path)))
        .success();
    };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(download);
        }
    });
}

fn four_clients(fleet: &mut Fleet, views: &Proxy, days: i64, report: &mut Report) -> Verdict {
    let jobs = format!("/api/v1/jobs/finished.csv?range={days}d");
    for page in ["/cluster", "/attention", "/nodes", "/jobs", "/people", "/trends", "/bill", "/api/v1/jobs"] {
        fleet.catch_up();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| open(views, &format!("{page}?range={days}d")));
            }
        });
        report.figure(&format!("The peak after four of {page}"), mebibytes(views.process.peak_memory()));
    }
    fleet.catch_up();
    download_slowly(views, &format!("/api/v1/jobs?range={days}d"));
    report.figure("The peak after four slow downloads of all jobs", mebibytes(views.process.peak_memory()));
    let workloads = views.get(&jobs).text().lines().count() - 1;
    memory::verdict(format!("`views` with {days} days and {workloads} workloads, four clients"), views, 256)
}
