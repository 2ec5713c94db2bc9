//! The row about peak memory on a busy day: two scrapers, pods that come and go, and a reload.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use labelgraft_tests::{ApiServer, Proxy, Signal, eventually_eq, objects};
use serde_json::json;

use crate::report::{Report, Verdict, mebibytes};
use crate::scenario::{Scenario, Size};
use crate::scraper::{Encoding, Scraper};
use crate::{binary, config, memory};

const PODS_PER_SECOND: u32 = 300;
const WRITERS: usize = 8;
const SCRAPERS: usize = 2;
const SCRAPE_INTERVAL: Duration = Duration::from_secs(5);

/// The pods of 125 seconds, by when the default `deleted_grace` has as many as it will ever have.
const RELOAD_AFTER_PODS: usize = 125 * PODS_PER_SECOND as usize;
const PODS: usize = 160 * PODS_PER_SECOND as usize;

/// A small machine's API server may not keep up. With this grace, the proxy then holds no fewer deleted pods.
const GRACE: &str = "10m";

pub(crate) fn peak_memory(size: Size, report: &mut Report) -> Verdict {
    let api = ApiServer::start();
    let scenario = Scenario::on_api_server(size, &api);
    let exporter = scenario.exporter(1);
    let mut config = config::enriching(&scenario.kubernetes, &exporter.url());
    config["kubernetes"]["deleted_grace"] = json!(GRACE);
    let proxy = binary::serve(&config);
    let start = Instant::now();
    let made = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..WRITERS {
            scope.spawn(|| make_and_delete_pods(&api, start, &made));
        }
        for _ in 0..SCRAPERS {
            scope.spawn(|| scrape_by_the_clock(&proxy, start, &made));
        }
        while made.load(Relaxed) < RELOAD_AFTER_PODS {
            thread::sleep(Duration::from_millis(100));
        }
        report.figure("Peak memory under churn, before the reload", mebibytes(proxy.process.peak_memory()));
        // A config that reads more of each pod fills a second cache beside the first.
        config["allow"]["pod_labels"] = json!(["team", "user", "app"]);
        proxy.dir.write("config.yaml", config.to_string());
        proxy.process.signal(Signal::HUP);
        eventually_eq(1.0, || proxy.own("labelgraft_config_reloads_total", &[("result", "ok")]));
    });
    let rate = (made.into_inner() as f64 / start.elapsed().as_secs_f64()).round();
    scenario.verify(&proxy, Encoding::Gzip, 1);
    let deleted = proxy.own("labelgraft_cache_objects", &[("resource", "pods"), ("state", "deleted")]);
    report.figure("Deleted pods in the cache after the churn", deleted.to_string());
    let measure = format!("Peak memory: {SCRAPERS} scrapers, churn of {rate} pods a second and a reload");
    memory::verdict(measure, &proxy, 128)
}

fn make_and_delete_pods(api: &ApiServer, start: Instant, made: &AtomicUsize) {
    while made.load(Relaxed) < PODS {
        let number = made.fetch_add(1, Relaxed);
        sleep_until(start + Duration::from_secs(number as u64) / PODS_PER_SECOND);
        let labels = [("team", "language"), ("user", "user-01"), ("app", "brief")];
        let mut pod = objects::pod("default", &format!("brief-5d8f7c9b6-{number}"), "gpu-node-0000", &labels);
        // A status would take the API server a third request.
        pod["status"].take();
        api.delete(&api.create(&pod));
    }
}

/// All scrapers start at the same instants, so their scrapes always overlap.
fn scrape_by_the_clock(proxy: &Proxy, start: Instant, made: &AtomicUsize) {
    let scraper = Scraper::new(proxy.url("/metrics"), Encoding::Gzip);
    for due in (0..).map(|round| SCRAPE_INTERVAL * round).take_while(|_| made.load(Relaxed) < PODS) {
        sleep_until(start + due);
        scraper.scrape();
    }
}

fn sleep_until(time: Instant) {
    thread::sleep(time.saturating_duration_since(Instant::now()));
}
