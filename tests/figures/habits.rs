//! The habits of stores that cannot be run here, each played by a relay before a real Prometheus.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use labelgraft_tests::{Client, Dir, Exporter, Prometheus, labelgraft, run};

use crate::history::ORIGIN;
use crate::pages::{api, views};
use crate::recording::{ALL, Bill, HOUR, Recording, every};

const COSTS: [(&str, f64); 2] = [("red", 8.0), ("blue", 1.0)];

fn store() -> Prometheus {
    let always = every(30, ALL);
    let mut recording = Recording::default();
    recording.row("a", "red", &always, &[("workload", "train")]).row(
        "b",
        "blue",
        &always,
        &[("modelName", "L4")],
    );
    recording.price(4.0, &always, &[]).price(0.5, &always, &[("modelName", "L4")]).serve()
}

/// One request for a query.
pub(crate) struct Query {
    target: String,
    pub parameters: BTreeMap<String, String>,
}

/// A status, a `Retry-After` and a body.
pub(crate) type Answer = (u16, &'static str, String);

impl Query {
    pub(crate) fn pass_to(&self, url: &str) -> Answer {
        let response = Client::new().get(&format!("{url}{}", self.target));
        (response.status, "", response.text().to_owned())
    }
}

/// A store that has nothing but instant queries, with its URL.
pub(crate) fn relay(answer: impl Fn(Query) -> Answer + Send + Sync + 'static) -> (Exporter, String) {
    let relay = Exporter::scripted(move |connection| {
        let target = connection.request.target.clone();
        let Some(form) = target.strip_prefix("/api/v1/query?") else {
            return connection.respond(404, &[], "");
        };
        let parameters = form_urlencoded::parse(form.as_bytes()).into_owned().collect();
        let (status, retry_after, body) = answer(Query { target, parameters });
        connection.respond(status, &[("Retry-After", retry_after)], body)
    });
    let url = format!("http://{}", relay.address());
    (relay, url)
}

#[test]
fn unknown_parameters_and_patterns_of_names_may_be_refused() {
    for status in [400, 501] {
        let prometheus = store();
        let url = prometheus.url();
        let (_relay, url) = relay(move |query| {
            let is_plain = query.parameters.keys().all(|name| ["query", "time"].contains(&&**name))
                && !query.parameters["query"].contains("__name__");
            if is_plain {
                query.pass_to(&url)
            } else {
                (status, "", r#"{"error": {"message": "no"}}"#.into())
            }
        });
        Bill::of(&url, &[]).assert_whole("cost", &COSTS);
        // Only instant queries are asked, so no store can align their steps, and even two minutes have a page.
        let page = "job?namespace=red&workload=train&from=2025-10-01T00:01&to=2025-10-01T00:03";
        assert_eq!(api(&views("--prometheus", &url), page)["figures"]["gpu_hours"], 0.033333);
    }
}

#[test]
fn an_error_that_is_an_object_is_read() {
    let (_relay, url) =
        relay(|_| (403, "", "{\n\"error\": {\"code\": 403, \"message\": \"no such project\"}}".into()));
    Bill::of(&url, &[]).assert_fails(&["403 Forbidden: no such project"]);
}

#[test]
fn names_and_values_may_come_in_any_case() {
    let prometheus = store();
    let url = prometheus.url();
    let (_relay, url) = relay(move |query| {
        let (status, _, body) = query.pass_to(&url);
        // The shares keep their UUID's case, and the readings do not.
        let body = body.replace("UUID", "uuid").replace("modelName", "modelname").replace("H100", "h100");
        let lowered = |series: &str| {
            if series.contains("share") { series.to_owned() } else { series.replace("GPU-", "gpu-") }
        };
        (status, "", body.split_inclusive("]]").map(lowered).collect())
    });
    Bill::of(&url, &[]).assert_whole("cost", &COSTS);
    let dir = Dir::new();
    let prices = format!("--prices={}", dir.write("prices.yaml", "H100: 4\nL4: 0.5").display());
    let bill = Bill::of(&url, &[&prices, "--by=team,modelName"]);
    bill.assert_whole("cost", &COSTS);
    assert_eq!(bill.rows[1]["modelName"], "h100");
}

#[test]
fn a_short_outage_may_be_a_422_or_sound_like_a_limit() {
    let prometheus = store();
    for (status, words) in [
        (422, "a store refused the connection"),
        (422, "context deadline exceeded"),
        (503, "connection timed out"),
        (504, ""),
    ] {
        let (url, began) = (prometheus.url(), OnceLock::new());
        let (_relay, url) = relay(move |query| {
            if began.get_or_init(Instant::now).elapsed() < Duration::from_secs(1) {
                return (status, "", format!(r#"{{"errorType": "execution", "error": "{words}"}}"#));
            }
            query.pass_to(&url)
        });
        Bill::of(&url, &[]).assert_whole("cost", &COSTS);
    }
}

#[test]
fn no_request_comes_before_the_time_of_a_retry_after() {
    let prometheus = store();
    let (url, refused) = (prometheus.url(), Mutex::new(None));
    let (_relay, url) = relay(move |query| {
        let earlier = *refused.lock().unwrap();
        match earlier.map(|time: Instant| time.elapsed() >= Duration::from_secs(2)) {
            Some(true) => query.pass_to(&url),
            Some(false) => (403, "", "you were told to wait".into()),
            None => {
                *refused.lock().unwrap() = Some(Instant::now());
                (429, "2", "slow down".into())
            }
        }
    });
    Bill::of(&url, &[]).assert_whole("cost", &COSTS);
}

#[test]
fn two_replicas_behind_one_address_give_the_whole_bill_or_fail() {
    let replicas = [0..0, 1800..5400]
        .map(|down| Recording::default().row("a", "red", &every(30, ALL).except(down), &[]).serve());
    let mut whole = 0;
    for order in 1..15 {
        let (urls, requests) = (replicas.each_ref().map(Prometheus::url), AtomicUsize::new(0));
        let (_relay, url) =
            relay(move |query| query.pass_to(&urls[order >> (requests.fetch_add(1, Relaxed) % 4) & 1]));
        let bill = Bill::of(&url, &[]);
        if bill.code == Some(0) {
            bill.assert_whole("gpu_hours", &[("red", 2.0)]);
            bill.assert_whole("kwh", &[("red", 0.8)]);
            whole += 1;
        } else {
            bill.assert_fails(&["from 2025-10-01T00:30:00+00:00 to 2025-10-01T01:30:00+00:00"]);
        }
    }
    assert!(whole >= 7, "{whole}");
}

#[test]
fn cards_are_not_taken_from_one_replica_and_their_prices_and_nodes_from_another() {
    let always = every(30, ALL);
    let mut recording = Recording::default();
    recording.row("a", "red", &always, &[]).price(4.0, &always, &[]).central(&always, &[]);
    recording.listed("dark", 1.0, &always, &[]).running("dark", "blue", &always, &[]);
    let replicas = [recording.serve(), Recording::default().serve()];
    for seed in 0..12 {
        let (urls, random) =
            (replicas.each_ref().map(Prometheus::url), Mutex::new(fastrand::Rng::with_seed(seed)));
        let (_relay, url) = relay(move |query| query.pass_to(&urls[random.lock().unwrap().usize(..2)]));
        let bill = Bill::of(&url, &[]);
        let is_whole = || {
            bill.gives("held", "cost", &[("red", 8.0)]) && bill.gives("unseen", "gpu_hours", &[("blue", 2.0)])
        };
        assert!(
            bill.code == Some(1) && (bill.rows.iter().all(|row| row["state"] != "held") || is_whole()),
            "{seed}: {bill:?}"
        );
    }
}

#[test]
fn a_store_that_gives_less_than_it_counts_gives_no_bill() {
    let replicas =
        [ALL, 0..HOUR].map(|time| Recording::default().row("a", "red", &every(30, time), &[]).serve());
    let urls = replicas.each_ref().map(Prometheus::url);
    let (_relay, url) =
        relay(move |query| query.pass_to(&urls[usize::from(!query.parameters["query"].contains("count"))]));
    let bill = Bill::of(&url, &[]);
    bill.assert_fails(&["it counts 270 samples and gives 120"]);
    assert!(bill.rows.is_empty());
}

#[test]
fn a_scrape_that_has_half_arrived_is_not_the_present_yet() {
    // The relay's clock stands at the second after a scrape of which one share has come.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 - ORIGIN;
    let mut recording = Recording::default();
    let earlier = every(30, now - 306..now - 6);
    let labels = [("UUID", "GPU-a"), ("modelName", "H100"), ("node", "node-a"), ("instance", "node-a")];
    recording.part("a", "red", 0.5, &earlier, &[]).part("a", "blue", 0.5, &earlier, &[]);
    let prometheus = recording.series("labelgraft_gpu_share", &labels, &every(30, now - 6..now), 0.5).serve();
    let url = prometheus.url();
    let (_relay, url) = relay(move |mut query| {
        if !query.parameters.contains_key("time") {
            query.target += &format!("&time={}", ORIGIN + now);
        }
        query.pass_to(&url)
    });
    let top = run(labelgraft().args(["top", "--prometheus", &url, "-ocsv"])).success();
    assert_eq!(crate::history::rows(&top), ["blue,held,0.5,0.25,0,,,,200,", "red,held,0.5,0.25,0,,,,200,"]);
}
