//! The pages of `views`, in a real browser and as JSON and CSV.

use std::fmt::Write;
use std::time::{SystemTime, UNIX_EPOCH};

use labelgraft_tests::browser::{DESKTOP, LOWEST_CONTRAST, NARROW, Scheme, evaluate_page};
use labelgraft_tests::{Client, Dir, Exporter, Port, Prometheus, Proxy, eventually, labelgraft};
use serde_json::{Value, json};

use crate::history::{History, ORIGIN, free, held, rows};

const TRAIN: &str = r#"namespace="ml",workload_kind="Job",workload="train",team="vision",user="ada""#;
const TUNE: &str = r#"namespace="ml",workload_kind="Job",workload="tune",team="speech",user="bo""#;
const TRAIN_PAGE: &str = "job?namespace=ml&workload=train&workload_kind=Job";

pub(crate) fn views(source: &str, url: &str) -> Proxy {
    Proxy::spawn(Dir::new(), labelgraft().args(["views", source, url]))
}

/// The last four hours of three cards at 4 an hour. Ada's `train` had two of them from three hours ago
/// until one hour ago. Her notebook holds the third, idle, and Bo's `tune` waits.
fn afternoon() -> Prometheus {
    let now = (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 - ORIGIN) / 60;
    let seconds = |minute: i64| (ORIGIN + minute * 60) as f64;
    // The samples run on past the present, so that a slow test still finds them.
    let all = now - 240..now + 60;
    let run = now - 180..now - 60;
    let mut history = History::default();
    history.scraped("a", 10).price("H100", all.clone(), 4.0);
    for (rank, busy) in [(0, 0.9), (1, 0.7)] {
        let card = format!(r#"{},gpu="{rank}""#, free(&format!("H100-{rank}")));
        let row = format!(r#"{card},{TRAIN},pod="train-{rank}",container="main""#);
        history
            .row(&card, all.start..run.start, [1.0, 0.0, 50.0])
            .row(&row, run.clone(), [1.0, busy, 500.0])
            .series("labelgraft_gpu_sm_busy", &row, run.clone(), 0.5)
            .series("labelgraft_gpu_tensor_busy", &row, run.clone(), 0.25)
            .series("labelgraft_gpu_memory_used_bytes", &row, run.clone(), 4e10)
            .row(&card, run.end..all.end, [1.0, 0.0, 50.0]);
    }
    let notebook =
        format!(r#"{},gpu="2",workload_kind="Pod",workload="lab",user="ada""#, held("H100-2", "vision"));
    let job = format!(r#"{TRAIN},job_kind="Job",job_name="train""#);
    let ended = run.end..run.end + 5;
    let hit = format!(r#"{TRAIN},node="gpu-1",gpu="1",reason="xid",xid="79""#);
    let waits = now - 30..all.end;
    let size = r#"resource="nvidia_com_gpu",devices_per_pod="4""#;
    let reason = r#"reason="Unschedulable",message="Insufficient nvidia.com/gpu""#;
    history
        .row(&notebook, all, [1.0, 0.0, 60.0])
        .series("labelgraft_job_created_timestamp_seconds", &job, run.clone(), seconds(run.start - 15))
        .series("labelgraft_job_start_timestamp_seconds", &job, run.clone(), seconds(run.start))
        .series("labelgraft_job_state", &format!(r#"{job},state="running""#), run.clone(), 1.0)
        .series("labelgraft_job_state", &format!(r#"{job},state="failed""#), ended, 1.0)
        .series("workload_card:labelgraft_fault_hit:timestamp_seconds", &hit, [run.end], seconds(run.end))
        .series("labelgraft_workload_waiting_info", &format!("{TUNE},{reason}"), waits.clone(), 1.0)
        .series("labelgraft_workload_waiting_pods", &format!("{TUNE},{size}"), waits.clone(), 1.0)
        .series("labelgraft_cluster_stranded_devices", size, waits, 2.0)
        .series("labelgraft_node_capacity_devices", r#"node="gpu-1""#, now - 60..now + 60, 3.0);
    history.serve(&[])
}

/// A page's JSON, once its history has been read.
pub(crate) fn api(views: &Proxy, page: &str) -> Value {
    let mut json = Value::Null;
    eventually("the history is read", || {
        json = views.get(&format!("/api/v1/{page}")).json();
        !json.to_string().contains("still being read")
    });
    json
}

pub(crate) fn look(views: &Proxy, page: &str, expression: &str) -> Value {
    evaluate_page(views.get(&format!("/{page}")).text(), Scheme::Light, DESKTOP, expression)
}

/// Where the link with this text in one panel of a page leads.
pub(crate) fn follow(views: &Proxy, page: &str, panel: &str, text: &str) -> String {
    let link =
        format!("all('#{panel} a').find(link => link.innerText == '{text}')?.getAttribute('href') ?? null");
    look(views, page, &link).as_str().unwrap_or_else(|| panic!("{page} has no link {text}")).to_owned()
}

#[test]
fn a_person_gets_from_the_cluster_to_their_finished_job() {
    let prometheus = afternoon();
    let views = views("--prometheus", &prometheus.url());

    let team = follow(&views, "cluster", "teams", "vision");
    let own_jobs = follow(&views, &team, "persons", "ada");
    assert_eq!(own_jobs, "jobs?user=ada&team=vision");
    let job = follow(&views, &own_jobs, "finished", "train");
    let page = look(
        &views,
        &job,
        "{
            title: all('h1')[0].innerText,
            state: all('.details .badge')[0].innerText,
            tiles: Object.fromEntries(all('.tile').map(tile => [...tile.children].slice(0, 2).map(it => it.innerText))),
            ranks: all('#ranks tbody tr').map(row => [...row.cells].map(cell => cell.innerText)),
            faults: all('#faults .badge').map(badge => badge.innerText),
            curves: all('.chart path').filter(path => path.getBoundingClientRect().width > 300).length,
        }",
    );
    // Two cards for two hours, at 90% and 70%, 500 W each, and 4 an hour.
    let tiles = json!({
        "Waited": "15 min", "GPUs held": "–", "Utilisation": "80%",
        "GPU-hours": "4", "Energy, kWh": "2", "Cost": "16.00",
        "Run time": "2 h 0 min", "GPUs": "2", "Peak memory": "37.3 GiB",
    });
    let ranks = json!([["train-0", "gpu-1", "0", "2", "90%"], ["train-1", "gpu-1", "1", "2", "70%"]]);
    let faults = ["fatal XID 79"];
    assert_eq!(
        page,
        json!({"title": "train", "state": "failed", "tiles": tiles, "ranks": ranks, "faults": faults, "curves": 4})
    );
}

#[test]
fn json_and_csv_have_the_hand_worked_figures_and_say_what_is_missing() {
    let prometheus = afternoon();
    let views = views("--prometheus", &prometheus.url());
    let api = |path: &str| views.get(&format!("/api/v1/{path}"));

    // Any range of 210 minutes has the notebook throughout, and all of `train`.
    let hours = api("cluster/hours.csv?range=210m");
    assert_eq!(hours.header("Content-Type"), "text/csv; charset=utf-8");
    assert!(hours.text().starts_with("part,gpu_hours,of_fleet,coverage,from,to\n"));
    assert_eq!(
        rows(hours.text()),
        [
            "held,7.5,0.714286,1",
            "busy,3.2,0.304762,1",
            "real_work,2,0.190476,1",
            "idle,3.5,0.333333,1",
            "unknown,0,0,1",
            "free,3,0.285714,1",
            "stranded,,,1",
        ]
    );
    // Jobs were read for the last hour only. Two GPUs have been stranded for half of it.
    assert_eq!(api("cluster/hours?range=15m").json()["rows"][6]["gpu_hours"], 0.5);
    let people = api("people?range=210m&user=ada").json();
    assert_eq!(
        people["figures"],
        json!({"gpus": 1.0, "idle_gpus": 1.0, "gpu_hours": 7.5, "idle_gpu_hours": 3.5, "kwh": 2.21, "cost": 30.0})
    );
    assert_eq!(people["notices"], json!([]));

    let cluster = api("cluster").json();
    assert!(
        cluster["notices"][0].as_str().unwrap().contains("% of the GPU-hours in the last 24h"),
        "{}",
        cluster["notices"]
    );
    assert_eq!(
        cluster["tables"]["now"]["rows"][6],
        json!({"part": "stranded", "gpus": 2.0, "of_fleet": 0.666667})
    );
    assert_eq!(cluster["figures"]["faulty_nodes"], Value::Null);
    assert!(cluster["tables"]["faults"]["missing"].as_str().unwrap().contains("recording rules"));

    let waiting = &api("jobs/waiting?user=bo").json()["rows"][0];
    assert_eq!(
        [&waiting["workload"], &waiting["wants"], &waiting["reason"]],
        ["tune", "1 × 4 GPU", "Unschedulable"]
    );
    assert_eq!(api("jobs/waiting?user=ada").json()["rows"], json!([]));

    // The last holder's series linger after a change of hands. The shorter range has no such change.
    for range in ["90m", "20m"] {
        let chart = api(&format!("cluster/gpus?range={range}")).json();
        let steps = chart["rows"].as_array().unwrap();
        assert!(steps.len() >= 20);
        for step in steps {
            let [working, idle, free] =
                ["held_not_idle", "idle", "free"].map(|key| step[key].as_f64().unwrap());
            assert_eq!([working + free, idle], [2.0, 1.0], "{step}");
        }
    }

    // The chart has the job's own readings, for as long as it ran.
    let activity = api(TRAIN_PAGE).json()["tables"]["activity"]["rows"].take();
    let mut tensor: Vec<_> =
        activity.as_array().unwrap().iter().map(|row| row["tensor_activity"].as_f64()).collect();
    tensor.dedup();
    assert_eq!(tensor, [Some(0.25)]);

    // Quotes in a filter would be a syntax error if they got into a query as they are.
    let quoted = api("cluster?range=1h&node=%22%7D%5C%0A%24").json();
    assert!(!quoted["notices"].to_string().contains("did not give"), "{quoted}");
    assert_eq!(api("job?namespace=ml&workload=%22%7D").status, 404);
}

#[test]
fn the_cluster_and_a_job_are_readable_in_light_and_dark_and_fit_a_narrow_window() {
    let prometheus = afternoon();
    let views = views("--prometheus", &prometheus.url());
    let question = format!("[{LOWEST_CONTRAST}, document.documentElement.scrollWidth > innerWidth]");
    for page in ["cluster", TRAIN_PAGE] {
        let response = views.get(&format!("/{page}"));
        assert_eq!(response.status, 200, "{page}");
        for (scheme, width) in [(Scheme::Light, NARROW), (Scheme::Dark, DESKTOP)] {
            let answer = evaluate_page(response.text(), scheme, width, &question);
            assert!(answer[0].as_f64() >= Some(4.5) && answer[1] == false, "{page} in {scheme:?}: {answer}");
        }
    }
}

#[test]
fn the_map_of_500_nodes_has_every_card_and_leads_to_each_node() {
    let mut scrape = String::new();
    for (node, gpu) in (0..500).flat_map(|node| (0..8).map(move |gpu| (node, gpu))) {
        let card = format!(r#"UUID="{node}-{gpu}",gpu="{gpu}",node="n{node}""#);
        writeln!(scrape, r#"labelgraft_gpu_share{{{card},{TRAIN},pod="train-{node}"}} 1"#).unwrap();
    }
    let proxy = Exporter::serving(scrape);
    let views = views("--proxy", &proxy.url());
    let map = look(
        &views,
        "nodes",
        "[all('.overview i').filter(card => card.title.includes('vision · ada')).length,
          all('#cards')[0].offsetHeight < 4000, all('.overview a').pop().getAttribute('href')]",
    );
    assert_eq!(map, json!([4000, true, "nodes?node=n99"]));
    assert_eq!(views.get("/nodes?node=n99").text().matches(">ada</a></b>").count(), 8);
    assert_eq!(views.get("/api/v1/nodes/nodes.csv").text().lines().count(), 1 + 500);
}

#[test]
fn a_tenants_text_stays_text_in_pages_links_and_spreadsheets() {
    let name = "=\"'><img src=x onerror=document.title=1>&user=#";
    let labels = format!(r#"namespace="ml",pod="p",workload={name:?},team={name:?},user={name:?}"#);
    let proxy = Exporter::serving(format!("labelgraft_gpu_share{{{},{labels}}} 1\n", free("L4-0")));
    let views = views("--proxy", &proxy.url());
    let link = look(&views, "people", "all('#persons td a')[0].getAttribute('href')");
    let question =
        "[all('img, script:not(#probe)').length, all('h1')[0].innerText, all('#running tbody tr').length]";
    assert_eq!(look(&views, link.as_str().unwrap(), question), json!([0, format!("Jobs of {name}"), 1]));
    for page in ["/cluster", "/nodes"] {
        let response = views.get(page);
        assert!(response.text().contains("img src=x") && !response.text().contains("<img"), "{page}");
        assert!(response.header("Content-Security-Policy").contains("default-src 'none'"));
    }
    assert!(views.get("/api/v1/people/teams.csv").text().lines().nth(1).unwrap().starts_with("\"'="));
    assert_eq!(views.get("/api/v1/people/teams").json()["rows"][0]["team"], name);
}

#[test]
fn bad_addresses_and_a_store_that_is_down_are_explained() {
    let closed = Port::reserve();
    let views = views("--prometheus", &format!("http://user:secret@{}", closed.address()));
    for (path, status, words) in [
        ("/cluster", 502, "Prometheus cannot be read"),
        ("/jobs?range=soon", 400, "is not a length of time"),
        ("/jobs?range=1y", 400, "93 days at most"),
        ("/jobs?from=2026-01-01", 400, "both <code>from</code> and <code>to</code>"),
        ("/nodes?a-b=c", 400, "is not a label"),
        ("/nodes?fit=many", 400, "number of GPUs, not"),
        ("/job", 400, "Name one job"),
        ("/api/v1/teams", 404, "no such route"),
        ("/metrics", 404, "try /cluster"),
        ("/-/ready", 200, "ready"),
    ] {
        let response = views.get(path);
        assert_eq!(response.status, status, "{path}");
        assert!(response.text().contains(words) && !response.text().contains("secret"), "{path}");
    }
}

#[test]
fn the_web_config_puts_a_password_before_pages_and_figures() {
    let proxy = Exporter::serving(format!("labelgraft_gpu_share{{{}}} 1\n", free("L4-0")));
    let dir = Dir::new();
    let users = json!({"basic_auth_users": {"ada": bcrypt::hash("sesame", 4).unwrap()}});
    let web = dir.write("web.yml", users.to_string());
    let views = Proxy::spawn(
        dir,
        labelgraft().args(["views", "--proxy", &proxy.url(), "--web-config-file"]).arg(web),
    );
    for path in ["/cluster", "/api/v1/cluster"] {
        assert_eq!(views.get(path).status, 401);
        assert_eq!(Client::new().basic_auth("ada", "sesame").get(&views.url(path)).status, 200);
    }
}

#[test]
fn the_demo_serves_scrapes_while_its_pages_wait_for_a_store() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let store = format!("http://{}", silent.local_addr().unwrap());
    let demo = Proxy::spawn(Dir::new(), labelgraft().args(["demo", "--prometheus", &store])).ready();
    let url = demo.url("/cluster");
    let page = std::thread::spawn(move || Client::new().try_get(&url).is_ok());
    let _query = silent.accept().unwrap();
    assert!(demo.scrape().sum("labelgraft_gpu_share", &[]) > 0.0);
    assert!(!page.is_finished());
}
