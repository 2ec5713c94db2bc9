//! What `views` remembers, and what it asks the store for.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use labelgraft_tests::{Dir, Proxy, eventually, eventually_eq, labelgraft};
use serde_json::Value;

use crate::habits::relay;
use crate::history::ORIGIN;
use crate::pages::{api, views};
use crate::recording::{Bill, HOUR, Recording, every, stamp};

const DAY: i64 = 24 * HOUR;

pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 - ORIGIN
}

fn people(start: i64, end: i64) -> String {
    format!("people?from={}&to={}", stamp(start), stamp(end))
}

#[test]
fn a_page_has_the_reports_figures_wherever_its_period_is_cut() {
    let mut recording = Recording::default();
    for start in (0..3 * DAY).step_by(10_007) {
        let team = ["red", "blue", ""][start as usize % 3];
        let times = every(60, start..start + 10_007).except(DAY - HOUR..DAY + 1000);
        recording.part("a", team, 3.0 / 7.0, &times, &[]).part("a", "green", 4.0 / 7.0, &times, &[]);
    }
    recording.row("b", "red", &every(120, 0..3 * DAY), &[]);
    recording.price(4.0, &every(60, 0..100_000), &[]).price(2.5, &every(60, 100_020..3 * DAY), &[]);
    recording.in_both_stores(|url| {
        let views = views("--prometheus", url);
        for (start, end) in [(0, 3 * DAY), (1260, 2 * DAY + 420), (DAY + 60, DAY + 3000), (3000, 4200)] {
            let bill = Bill::over(url, start..end, &["--where=state=held", "--min-coverage=0"]);
            let page = api(&views, &people(start, end));
            let rows = page["tables"]["teams"]["rows"].as_array().unwrap();
            assert_eq!(rows.len(), bill.rows.len(), "{page}");
            for billed in &bill.rows {
                let shown = rows.iter().find(|row| row["team"] == billed["team"]).unwrap();
                for column in ["gpu_hours", "idle_gpu_hours", "kwh", "cost", "coverage"] {
                    let [shown, billed] = [shown, billed].map(|row| row[column].as_f64().unwrap());
                    assert!((shown - billed).abs() < 2e-6, "{start}..{end}: {column} {shown}, not {billed}");
                }
            }
        }
    });
}

#[test]
fn once_filled_a_month_asks_only_for_the_samples_of_its_last_hour() {
    let prometheus =
        Recording::default().row("a", "red", &every(240, now() - 32 * DAY..now() + 540), &[]).serve();
    let reads = Arc::new(Mutex::new(Vec::new()));
    let (url, log) = (prometheus.url(), Arc::clone(&reads));
    let (_relay, url) = relay(move |query| {
        let samples = query.parameters["query"].strip_suffix("m]").and_then(|it| it.rsplit_once('['));
        if let Some((_, minutes)) = samples {
            let age = now() + ORIGIN - query.parameters["time"].parse::<f64>().unwrap() as i64;
            log.lock().unwrap().push(minutes.parse::<i64>().unwrap() + age / 60);
        }
        query.pass_to(&url)
    });
    let views = views("--prometheus", &url);
    api(&views, "people?range=30d");
    // Should an hour close just then, the filler reads it, or reads its whole day again.
    eventually("a page asks for no more than its last hour", || {
        reads.lock().unwrap().clear();
        for page in ["cluster", "nodes", "jobs"] {
            api(&views, &format!("{page}?range=30d"));
        }
        assert_eq!(api(&views, "people?range=30d")["figures"]["gpu_hours"], 720.0);
        reads.lock().unwrap().iter().all(|&minutes_ago| minutes_ago <= 100)
    });
}

#[test]
fn a_page_says_while_it_is_filling_and_the_newest_comes_first() {
    let prometheus =
        Recording::default().row("a", "red", &every(240, now() - 9 * DAY..now() + 540), &[]).serve();
    let is_held_back = Arc::new(AtomicBool::new(true));
    let (url, held_back) = (prometheus.url(), Arc::clone(&is_held_back));
    let (_relay, url) = relay(move |query| {
        let is_old = |time: &String| time.parse::<f64>().unwrap() < (ORIGIN + now() - 4 * DAY) as f64;
        while query.parameters.get("time").is_some_and(is_old) && held_back.load(SeqCst) {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        query.pass_to(&url)
    });
    let views = views("--prometheus", &url);
    assert_eq!(api(&views, "people?range=24h")["figures"]["gpu_hours"], 24.0);
    let week = views.get("/api/v1/people?range=7d").json();
    assert!(week["notices"].to_string().contains("still being read"), "{week}");
    assert!(views.get("/bill?range=7d").text().contains(r#"http-equiv="refresh""#));
    assert_eq!([&week["figures"]["gpus"], &week["figures"]["gpu_hours"]], [&1.0.into(), &Value::Null]);
    is_held_back.store(false, SeqCst);
    assert_eq!(api(&views, "people?range=7d")["figures"]["gpu_hours"], 168.0);
}

#[test]
fn samples_that_arrive_late_are_picked_up() {
    let prometheus = Recording::default().row("a", "red", &every(60, -600..2 * HOUR), &[]).serve();
    let views = views("--prometheus", &prometheus.url());
    let hours = || api(&views, &people(0, 2 * HOUR))["figures"]["gpu_hours"].clone();
    assert_eq!(hours(), 2.0);
    Recording::default().row("b", "blue", &every(60, 0..HOUR), &[]).write_to(&prometheus);
    labelgraft_tests::within(std::time::Duration::from_secs(180), "the late hour counts", || hours() == 3.0);
}

#[test]
fn a_partial_answer_is_not_kept() {
    let prometheus = Recording::default().row("a", "red", &every(60, -600..2 * HOUR), &[]).serve();
    let is_partial = Arc::new(AtomicBool::new(true));
    let (url, partial) = (prometheus.url(), Arc::clone(&is_partial));
    let (_relay, url) = relay(move |query| match query.pass_to(&url) {
        (_, _, body) if body.contains("values") && partial.load(SeqCst) => {
            (200, "", r#"{"warnings": ["a shard is down"], "data": {"result": []}}"#.into())
        }
        whole => whole,
    });
    let views = views("--prometheus", &url);
    let page = || api(&views, &people(0, 2 * HOUR));
    let failed = page();
    assert!(failed["notices"].to_string().contains("a shard is down"), "{failed}");
    assert_eq!(failed["figures"]["gpu_hours"], Value::Null);
    is_partial.store(false, SeqCst);
    eventually_eq(2.0, || page()["figures"]["gpu_hours"].clone());
}

#[test]
fn a_range_that_does_not_fit_in_memory_is_refused() {
    let prometheus = Recording::default().row("a", "red", &every(240, 0..9 * DAY), &[]).serve();
    let flags = ["views", "--prometheus", &prometheus.url(), "--history-memory", "8KiB"];
    let views = Proxy::spawn(Dir::new(), labelgraft().args(flags));
    assert!(api(&views, &people(0, 9 * DAY))["notices"].to_string().contains("--history-memory"));
    assert_eq!(api(&views, &people(2 * DAY, 3 * DAY))["figures"]["gpu_hours"], 24.0);
}
