//! Whose fault it is when time runs out: the exporter's, the scraper's or the proxy's.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::time::sleep;

use super::eventually;
use super::exporter::{Answer, Exporter};
use super::proxy::{Response, RunningProxy, samples};

const SERIES: &str = "load 1\n";

fn config(url: impl Into<Value>, timeout: &str) -> Value {
    json!({"upstreams": {"app": {"kind": "generic", "url": url.into(), "timeout": timeout}}})
}

async fn requests(proxy: &RunningProxy, result: &str) -> usize {
    proxy.own("labelgraft_upstream_requests_total", &format!("result=\"{result}\"")).await
}

/// Every `nth` of these targets hangs.
fn fleet(count: usize, nth: usize) -> (Exporter, Vec<String>) {
    let exporter = Exporter::start(|path| match path.strip_prefix("/well/") {
        Some(number) => Answer::Now(format!("load{{target_number=\"{number}\"}} 1\n")),
        None => Answer::Never,
    });
    let url = |number| {
        let health = if number % nth == 0 { "hangs" } else { "well" };
        exporter.url(&format!("/{health}/{number}"))
    };
    let urls = (0..count).map(url).collect();
    (exporter, urls)
}

#[tokio::test(start_paused = true)]
async fn a_scraper_that_does_not_read_is_no_timeout_of_the_exporters() {
    // 40 MB, which is more than the sockets' buffers hold.
    let padding = "x".repeat(1000);
    let body: String = (0..40_000).map(|n| format!("load{{n=\"{n}\",padding=\"{padding}\"}} 1\n")).collect();
    let exporter = Exporter::start(move |_| Answer::Now(body.clone()));
    for (timeout, deadline) in [("6s", None), ("60s", Some(6))] {
        let proxy = RunningProxy::start(config(exporter.url("/"), timeout)).await;
        let mut scraper = proxy.ask("/metrics", deadline).await;
        scraper.read_exact(&mut [0; 100]).await.unwrap();
        eventually("the scrape has ended", async || proxy.own("labelgraft_scrapes_total", "").await == 1)
            .await;
        assert_eq!(requests(&proxy, "abandoned").await, 1);
        assert_eq!(requests(&proxy, "timeout").await, 0);
        assert!(proxy.logs().contains("too slowly"), "{}", proxy.logs());
    }
}

#[tokio::test(start_paused = true)]
async fn time_in_the_queue_is_no_timeout_of_the_exporters() {
    let answer = Arc::new(Mutex::new(Answer::Never));
    let exporter = Exporter::start({
        let answer = Arc::clone(&answer);
        move |_| answer.lock().clone()
    });
    let mut config = config(exporter.url("/"), "60s");
    config["limits"] = json!({"concurrent_scrapes": 1});
    let proxy = RunningProxy::start(config).await;

    let first = proxy.ask("/metrics", None).await;
    eventually("the first scrape has its turn", async || exporter.connections().open == 1).await;
    let second = proxy.ask("/metrics", Some(6)).await;
    eventually("the second waits", async || proxy.own("labelgraft_scrapes_in_flight", "").await == 2).await;
    sleep(Duration::from_secs(1)).await;
    drop(first);

    let refusal = Response::read(second).await;
    assert_eq!(refusal.status, 503, "{}", refusal.body);
    assert_eq!(refusal.body.lines().count(), 1, "{}", refusal.body);
    assert!(refusal.body.contains("too little time"), "{}", refusal.body);
    assert_eq!(requests(&proxy, "busy").await, 1);
    assert_eq!(requests(&proxy, "timeout").await, 0);

    *answer.lock() = Answer::Now(SERIES.to_owned());
    assert_eq!(proxy.get("/metrics", None).await, SERIES);
}

#[tokio::test(start_paused = true)]
async fn with_400_of_2000_targets_hanging_all_the_others_are_served() {
    let (_exporter, urls) = fleet(2000, 5);
    let proxy = RunningProxy::start(config(urls, "60s")).await;
    let scrape = proxy.get("/metrics", Some(30)).await;
    assert_eq!(samples(&scrape, "load").len(), 1600);
    let health = samples(&scrape, "labelgraft_upstream_up");
    assert_eq!(health.len(), 2000);
    for (series, up) in health {
        assert_eq!(up == 1, series.contains("/well/"), "{series}");
    }
}

#[tokio::test(start_paused = true)]
async fn more_slow_targets_than_sockets_are_all_waited_for() {
    let exporter = Exporter::start(|_| Answer::After(Duration::from_secs(3), SERIES.to_owned()));
    let urls: Vec<_> = (0..300).map(|number| exporter.url(&format!("/{number}"))).collect();
    let proxy = RunningProxy::start(config(urls, "10s")).await;
    let scrape = proxy.get("/metrics", Some(60)).await;
    let targets_up: usize = samples(&scrape, "labelgraft_upstream_up").iter().map(|(_, up)| up).sum();
    assert_eq!(targets_up, 300);
}

#[tokio::test(start_paused = true)]
async fn scrapes_share_their_sockets_and_a_target_that_got_none_is_not_called_down() {
    let (exporter, urls) = fleet(3000, 2);
    let proxy = RunningProxy::start(config(urls, "60s")).await;
    let (first, second) = tokio::join!(proxy.get("/metrics", Some(12)), proxy.get("/metrics", Some(12)));

    // A socket that was given up is closed a moment after the next is opened.
    let connections = exporter.connections();
    assert!(connections.most_open < 2 * 256, "{} sockets were open", connections.most_open);
    let busy = requests(&proxy, "busy").await;
    assert!(connections.all < 6000 && busy > 0, "all were asked");

    let mut reported = 0;
    for scrape in [first, second] {
        reported += samples(&scrape, "labelgraft_upstream_up").len();
        let (last_served, _) = samples(&scrape, "load").pop().unwrap();
        let number: usize = last_served.split('"').nth(1).unwrap().parse().unwrap();
        assert!(number > 2500, "the last targets never get a turn");
    }
    assert_eq!(reported + busy, 6000);
}
