//! The present, from a proxy and from the Prometheus that scrapes it.

use labelgraft_tests::{Exporter, Prometheus, Proxy, labelgraft, run};
use serde_json::Value;

use crate::history::{free, held};

fn top(source: &str, url: &str, flags: &[&str]) -> String {
    run(labelgraft().args(["top", source, url]).args(flags)).success()
}

#[test]
fn a_proxy_and_a_store_that_scrapes_it_twice_give_the_same_figures() {
    let mut body = String::new();
    for (gauge, labels, value) in [
        ("share", held("H100-0", "vision"), 1.0),
        ("share", held("H100-1", "vision"), 0.5),
        ("share", free("H100-1"), 0.5),
        ("share", held("L4-0", "video"), 1.0),
        ("busy", held("H100-0", "vision"), 0.9),
        ("busy", held("H100-1", "vision"), 0.02),
        ("busy", held("L4-0", "video"), 0.0),
        ("video_busy", held("L4-0", "video"), 0.6),
        ("sm_busy", held("H100-0", "vision"), 0.7),
        ("tensor_busy", held("H100-0", "vision"), 0.4),
        ("memory_used_bytes", held("H100-0", "vision"), 8e10),
        ("power_watts", held("H100-0", "vision"), 600.0),
        ("power_watts", held("H100-1", "vision"), 90.0),
    ] {
        body += &format!("labelgraft_gpu_{gauge}{{{labels}}} {value}\n");
    }
    let proxy = Exporter::serving(body);
    let prometheus = Prometheus::with_jobs(&["a", "b"].map(|job| Prometheus::job(job, proxy.address())));
    prometheus.wait_for("count(count_over_time(up[1m]) > 1) == 2");

    for (source, url) in [("--proxy", proxy.url()), ("--prometheus", prometheus.url())] {
        assert_eq!(
            Vec::from_iter(top(source, &url, &["--output", "csv"]).lines()),
            [
                "team,state,gpus,busy,idle_gpus,sm_busy,tensor_busy,memory_used_bytes,watts,unusable_gpus",
                "vision,held,1.5,0.92,0.5,0.7,0.4,80000000000,690,",
                "video,held,1,0,0,,,,,",
                ",free,0.5,,,,,,,0",
            ],
            "{source}"
        );
        let idle = top(source, &url, &["--idle", "--output", "csv"]);
        assert_eq!(
            Vec::from_iter(idle.lines().skip(1)),
            ["vision,held,1.5,0.92,0.5,0.7,0.4,80000000000,690,"]
        );
        let table = top(source, &url, &["--by", "pod", "--where", "state=held"]);
        let total = Vec::from_iter(table.lines().last().unwrap().split_whitespace());
        assert_eq!(total[..4], ["total", "2.50", "0.92", "0.50"], "{source}");
    }
}

#[test]
fn the_rows_of_each_card_of_the_demo_sum_to_one() {
    let demo = Proxy::demo();
    let json = top("--proxy", &demo.url("/"), &["--by", "UUID", "--output", "json"]);
    let json: Value = serde_json::from_str(&json).unwrap();
    let rows = json["rows"].as_array().unwrap();
    assert!(!rows.is_empty());
    for row in rows {
        let of_card = rows.iter().filter(|other| other["UUID"] == row["UUID"]);
        let gpus: f64 = of_card.map(|other| other["gpus"].as_f64().unwrap()).sum();
        assert!((gpus - 1.0).abs() < 1e-4, "{row}");
    }
}
