//! One namespace's jobs, and one client's requests, cost the others nothing.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use labelgraft_tests::{Dir, Exporter, Proxy, eventually_eq, labelgraft, within};
use serde_json::{Value, json};

use crate::access::{get, person, views_with_login};
use crate::cache::now;
use crate::month_end::columns;
use crate::pages::{api, views};
use crate::recording::{Bill, HOUR, Recording, Times, every, stamp};

fn add_waiting(recording: &mut Recording, team: &str, name: &str, times: &Times) {
    let job = [("namespace", team), ("team", team), ("workload", name), ("job_name", name), ("user", name)];
    recording
        .series("labelgraft_workload_waiting_info", &[&job[..], &[("message", name)]].concat(), times, 1.0)
        .series("labelgraft_job_state", &[&job[..], &[("state", "waiting")]].concat(), times, 1.0);
}

fn waiting(page: &Value) -> Value {
    page["tables"]["waiting"]["rows"].as_array().unwrap().iter().map(|row| row["workload"].clone()).collect()
}

/// A store may have such series from a proxy that had no limits.
#[test]
fn a_namespace_with_too_many_series_is_left_out_and_named() {
    let mut recording = Recording::default();
    let times = Times { scrapes: vec![now() - 2 * HOUR, now() - 30, now() + 240], markers: Vec::new() };
    add_waiting(&mut recording, "vision", "train", &times);
    let prometheus = recording.row("a", "vision", &every(60, now() - 3 * HOUR..now() + 540), &[]).serve();
    for number in 0..150 {
        let mut flood = Recording::default();
        add_waiting(&mut flood, "flood", &format!("{number}{}", "x".repeat(40_000)), &times);
        flood.write_to(&prometheus);
    }
    let views = views("--prometheus", &prometheus.url());

    let cluster = api(&views, "cluster");
    assert_eq!(waiting(&cluster), json!(["train"]));
    assert_eq!(
        [&cluster["figures"]["allocation"], &cluster["figures"]["waiting_workloads"]],
        [&json!(1.0), &Value::Null]
    );
    assert!(cluster["notices"].to_string().contains("`flood` has more jobs than its limit"), "{cluster}");

    let own = api(&views, "jobs?namespace=vision");
    assert_eq!((waiting(&own), &own["figures"]["waiting_workloads"]), (json!(["train"]), &json!(1.0)));
    assert!(!own["notices"].to_string().contains("limit"), "{own}");

    assert_eq!(api(&views, "jobs?team=vision")["figures"]["waiting_workloads"], 1.0);
    let with_login = views_with_login("--prometheus", &prometheus.url());
    for (team, count) in [("vision", json!(1.0)), ("flood", Value::Null)] {
        let jobs = get(&with_login, &person("bo", team), "api/v1/jobs").json();
        assert_eq!(jobs["figures"]["waiting_workloads"], count, "{team}");
    }

    // The runs of the past are held to the limit too.
    let past = api(&views, &format!("jobs?from={}&to={}", stamp(now() - 3 * HOUR), stamp(now() - HOUR)));
    assert!(past.to_string().len() < 10_000, "{:.2000}", past.to_string());
}

#[test]
fn a_namespaces_runs_are_forgotten_before_anyones_hours_are_refused() {
    let mut recording = Recording::default();
    for number in 0..40 {
        let times = Times { scrapes: vec![number % 4 * 24 * HOUR + HOUR], markers: Vec::new() };
        add_waiting(&mut recording, "flood", &format!("{number}{}", "x".repeat(10_000)), &times);
    }
    let prometheus = recording.row("a", "vision", &every(240, -HOUR..97 * HOUR), &[]).serve();
    let flags = ["views", "--history-memory=1MiB", "--prometheus", &prometheus.url()];
    let views = Proxy::spawn(Dir::new(), labelgraft().args(flags));
    let jobs = api(&views, &format!("jobs?from={}&to={}", stamp(0), stamp(96 * HOUR)));
    assert_eq!(jobs["figures"]["gpu_hours"], 96.0);
    assert!(
        jobs["notices"].to_string().contains("`flood` had more jobs than its limit"),
        "{}",
        jobs["notices"]
    );
}

/// No one day has too many of them.
#[test]
fn the_runs_of_a_whole_range_have_a_limit_too() {
    let mut recording = Recording::default();
    add_waiting(&mut recording, "vision", "train", &every(60, HOUR..2 * HOUR));
    let prometheus = recording.row("a", "vision", &every(240, -HOUR..121 * HOUR), &[]).serve();
    for number in 0..450 {
        let times = Times { scrapes: vec![number % 5 * 24 * HOUR + 6 * HOUR], markers: Vec::new() };
        let mut flood = Recording::default();
        add_waiting(&mut flood, "flood", &format!("{number}{}", "x".repeat(40_000)), &times);
        flood.write_to(&prometheus);
    }
    let views = views("--prometheus", &prometheus.url());
    let jobs = |days: i64, filter: &str| {
        api(&views, &format!("jobs?from={}&to={}&page=1{filter}", stamp(0), stamp(days * 24 * HOUR)))
    };
    let is_over = |page: &Value| page["notices"].to_string().contains("`flood` had more jobs than its limit");

    let whole = jobs(5, "");
    assert!(is_over(&whole), "{}", whole["notices"]);
    assert_eq!(whole["figures"]["gpu_hours"], 120.0);
    assert_eq!(columns(&whole["tables"]["finished"], &["workload"]), json!([["train"]]));
    assert!(!is_over(&jobs(5, "&namespace=vision")) && !is_over(&jobs(1, "")));
}

#[test]
fn too_many_unplaced_grants_lose_their_jobs_names_and_keep_their_hours() {
    let always = every(60, -HOUR..3 * HOUR);
    let prometheus = Recording::default().row("a", "vision", &always, &[]).serve();
    let add_unplaced = |team: &str, pod: &str, workload: &str| {
        let grant = [("node", "node-a"), ("resource", "nvidia_com_gpu")];
        let owner = [("namespace", team), ("team", team), ("pod", pod), ("workload", workload)];
        let labels = [&grant[..], &owner].concat();
        Recording::default().series("labelgraft_gpu_unplaced", &labels, &always, 1.0).write_to(&prometheus);
    };
    add_unplaced("vision", "waits", "train");
    for number in 0..450 {
        add_unplaced("flood", &number.to_string(), &"x".repeat(40_000));
    }

    let bill = Bill::of(&prometheus.url(), &[]);
    assert!(bill.gives("unseen", "gpu_hours", &[("flood", 900.0), ("vision", 2.0)]), "{bill:?}");
    let by_job = Bill::of(&prometheus.url(), &["--by=team,workload"]);
    let unseen = by_job.rows.iter().filter(|row| row["state"] == "unseen");
    let mut lengths_of_names = Vec::from_iter(unseen.map(|row| row["workload"].as_str().unwrap().len()));
    lengths_of_names.sort_unstable();
    assert_eq!(lengths_of_names, [0, "train".len(), 40_000]);
}

#[test]
fn a_sweep_of_5000_waiting_jobs_is_listed_whole() {
    let mut recording = Recording::default();
    let times = Times { scrapes: vec![now() - 30, now() + 240], markers: Vec::new() };
    for number in 0..5000 {
        add_waiting(&mut recording, "vision", &format!("{number:x>63}"), &times);
    }
    let prometheus = recording.row("a", "vision", &times, &[]).serve();
    let views = views("--prometheus", &prometheus.url());
    assert_eq!(api(&views, "cluster")["figures"]["waiting_workloads"], 5000.0);
}

/// A proxy in front of the pages may speak HTTP/1.0, in which a reply that is cut short looks whole.
#[test]
fn a_long_download_is_whole_or_ends_in_a_reset() {
    let times = Times { scrapes: vec![now() - 30, now() + 240], markers: Vec::new() };
    let prometheus = Recording::default().row("a", "vision", &times, &[]).serve();
    let name = |number: usize| format!("{number:03}\u{202e}{}", "é".repeat(10_000));
    for number in 0..200 {
        let mut job = Recording::default();
        add_waiting(&mut job, ["vision", "speech"][number % 2], &name(number), &times);
        job.write_to(&prometheus);
    }
    let views = views("--prometheus", &prometheus.url());
    // The reply has about 12 MB, which is more than a socket's buffers take.
    let stall = || {
        let mut client = TcpStream::connect(views.address()).unwrap();
        client.write_all(b"GET /api/v1/jobs HTTP/1.0\r\nHost: views\r\n\r\n").unwrap();
        client.read_exact(&mut [0; 100]).unwrap();
        client
    };
    let assert_reset = |client: TcpStream| {
        eventually_eq(Some(ErrorKind::ConnectionReset), || client.take_error().unwrap().map(|it| it.kind()));
    };
    let too_slow = stall();

    let download = views.get("/api/v1/jobs?sort=workload");
    assert!(waiting(&download.json()) == Value::from_iter((0..200).map(name)));
    assert!(!download.text().contains('\u{202e}'));
    assert_eq!(views.get("/api/v1/jobs/waiting.csv").text().lines().count(), 1 + 200);
    assert_reset(too_slow);

    let cut_by_a_kill = stall();
    drop(views);
    assert_reset(cut_by_a_kill);
}

#[test]
fn a_client_that_leaves_gives_up_its_query_and_its_turn() {
    let store = Exporter::scripted(|connection| connection.stall());
    let views = views("--prometheus", &format!("http://{}", store.address()));
    let ask = |_| {
        let mut client = TcpStream::connect(views.address()).unwrap();
        client.write_all(b"GET /cluster HTTP/1.1\r\nHost: views\r\n\r\n").unwrap();
        client
    };
    // The reading of the history has one request open, and each page two.
    let clients = [0; 4].map(ask);
    eventually_eq(9, || store.in_flight());
    let busy = views.get("/api/v1/cluster/teams.csv");
    assert!(busy.status == 503 && busy.json()["error"].to_string().contains("Too many pages"));

    drop(clients);
    // A page that kept its queries would give them up only at its time limit, some 15 seconds from now.
    within(Duration::from_secs(10), "the queries end", || store.in_flight() == 1);
    store.script(|connection| connection.respond(403, &[], ""));
    assert_eq!(views.get("/api/v1/cluster").status, 502);
}
