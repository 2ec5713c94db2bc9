//! A Prometheus gives the same bill by remote read as through its query API.

use labelgraft_tests::{Client, Exporter, Metrics, Prometheus, STALE, Sample};
use serde_json::json;

use crate::history::{ORIGIN, report, rows};

/// Fifty minutes of four cards, at times and with values that need every size of field in a chunk. Two cards
/// have a `cluster` of their own, and Prometheus has the same label among its external ones.
fn store() -> Prometheus {
    let config = json!({"global": {"external_labels": {"cluster": "eu", "replica": "a"}}});
    let prometheus = Prometheus::receiving(&config.to_string(), &[]);
    let mut random = fastrand::Rng::with_seed(1);
    for (card, cluster) in [("a", ""), ("b.*", ""), ("c", "eu"), ("d", "us")] {
        let mut times = vec![ORIGIN * 1000 - 1];
        while times[times.len() - 1] < (ORIGIN + 50 * 60) * 1000 {
            let longest =
                if random.u8(..20) == 0 { random.choice([30_000, 200_000, 700_000]).unwrap() } else { 20 };
            times.push(times[times.len() - 1] + 5000 + random.i64(0..longest));
        }
        for (gauge, most) in [("share", 0.0), ("busy", 0.1), ("power_watts", 700.0)] {
            let labels = [("UUID", card), ("cluster", cluster), ("pod", "p"), ("team", card)];
            let sample = Sample {
                name: format!("labelgraft_gpu_{gauge}"),
                labels: labels.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
                value: 0.0,
                timestamp: None,
            };
            let point = |&time: &i64| match random.u8(..30) {
                0 => (time, STALE),
                _ if gauge == "share" => (time, 1.0),
                1..10 => (time, most / 4.0),
                _ => (time, most * random.f64()),
            };
            prometheus.write([(&sample, times.iter().map(point).collect())]);
        }
    }
    prometheus
}

fn requests(prometheus: &Prometheus, route: &str) -> f64 {
    let own: Metrics = Client::new().get(&format!("{}/metrics", prometheus.url())).metrics();
    own.sum("prometheus_http_requests_total", &[("handler", &format!("/api/v1/{route}"))])
}

#[test]
fn a_gateway_that_passes_only_queries_gives_the_same_bill() {
    let prometheus = store();
    let bill = |url: &str| report(url, 1, &["--by", "cluster,team,replica", "--min-coverage", "0"]).success();
    let direct = bill(&prometheus.url());
    // The queries only count samples, once in the period and 14 times around it. So all came by remote read.
    assert_eq!([requests(&prometheus, "query"), requests(&prometheus, "read")], [15.0, 28.0]);
    let mut labels = Vec::from_iter(rows(&direct).iter().map(|row| row.split(",held").next().unwrap()));
    labels.sort_unstable();
    assert_eq!(labels, [",a,", ",b.*,", "eu,c,", "us,d,"]);

    for refused in ["/api/v1/status/config", "/api/v1/read"] {
        let url = prometheus.url();
        let gateway = Exporter::scripted(move |connection| match connection.request.target.clone() {
            target if target.starts_with(refused) => connection.respond(403, &[], ""),
            target => connection.ok(Client::new().get(&format!("{url}{target}")).body),
        });
        assert_eq!(bill(&format!("http://{}", gateway.address())), direct, "{refused}");
    }
}
