//! What the pages say where names are reused, filters do not fit a job, or the store knows only a part.

use std::ops::Range;
use std::time::{SystemTime, UNIX_EPOCH};

use labelgraft_tests::Exporter;
use serde_json::{Value, json};

use crate::history::{History, ORIGIN, free};
use crate::pages::{api, follow, look, views};

/// The six hours that [`morning`] has, and a period twice as long.
const MORNING: &str = "from=2025-10-01T00:00&to=2025-10-01T06:00";
const HALF_DAY: &str = "from=2025-10-01T00:00&to=2025-10-01T12:00";

fn seconds(minute: i64) -> f64 {
    (ORIGIN + minute * 60) as f64
}

fn owner(name: &str, user: &str) -> String {
    format!(r#"namespace="ml",workload_kind="Job",workload="{name}",user="{user}",team="vision""#)
}

/// A job that is created, holds a card in some minutes, and is then kept for three with its verdict, if any.
fn run(
    history: &mut History,
    owner: &str,
    card: &str,
    created: i64,
    held: Range<i64>,
    verdict: Option<&str>,
) {
    let job = format!(r#"{owner},job_kind="Job",job_name="main""#);
    let state = |state| format!(r#"{job},state="{state}""#);
    let kept = held.end..held.end + if verdict.is_some() { 3 } else { 0 };
    history
        .row(&format!(r#"{},{owner},pod="p""#, free(card)), held.clone(), [1.0, 0.8, 500.0])
        .series("labelgraft_job_created_timestamp_seconds", &job, held.start..kept.end, seconds(created))
        .series("labelgraft_job_start_timestamp_seconds", &job, held.start..kept.end, seconds(held.start))
        .series("labelgraft_job_end_timestamp_seconds", &job, kept.clone(), seconds(held.end))
        .series("labelgraft_job_state", &state("running"), held, 1.0)
        .series("labelgraft_job_state", &state(verdict.unwrap_or_default()), kept, 1.0);
}

/// Ada's `train` fails, and Bob's succeeds. Cy's `exp` fails, succeeds, and is then deleted while it runs.
/// Dee's `blind` has no readings, and Eve's `shared` is on a card whose holders cannot be told.
fn morning() -> History {
    let mut history = History::default();
    history.scraped("a", 20).price("H100", 0..360, 4.0);
    run(&mut history, &owner("train", "ada"), "H100-0", 5, 10..70, Some("failed"));
    run(&mut history, &owner("train", "bob"), "H100-0", 90, 120..300, Some("succeeded"));
    run(&mut history, &owner("exp", "cy"), "H100-1", 10, 10..20, Some("failed"));
    run(&mut history, &owner("exp", "cy"), "H100-1", 23, 24..40, Some("succeeded"));
    run(&mut history, &owner("exp", "cy"), "H100-1", 200, 200..260, None);
    let blind = format!(r#"{},{},pod="b""#, free("L4-2"), owner("blind", "dee"));
    let shared =
        format!(r#"UUID="T4-3",modelName="T4",sharing="unknown",{},pod="s""#, owner("shared", "eve"));
    let hit = format!(r#"{},node="gpu-1",gpu="0",reason="xid",xid="79""#, owner("train", "ada"));
    let with_sm = format!(r#"{},{},pod="p""#, free("H100-0"), owner("train", "ada"));
    history
        .series("labelgraft_gpu_share", &blind, 0..360, 1.0)
        .row(&shared, 0..360, [1.0, 0.8, 70.0])
        .series("labelgraft_gpu_sm_busy", &with_sm, 10..70, 0.5)
        .series("node:labelgraft_faulty:bool", r#"node="gpu-1""#, 60..120, 0.0)
        .series("workload_card:labelgraft_fault_hit:timestamp_seconds", &hit, [70], seconds(70));
    history
}

fn column(page: &Value, table: &str, key: &str) -> Value {
    let rows = page["tables"][table]["rows"].as_array().unwrap_or_else(|| panic!("no {table} in {page}"));
    rows.iter().map(|row| row[key].clone()).collect()
}

#[track_caller]
fn assert_notice(page: &Value, words: &str) {
    assert!(page["notices"].to_string().contains(words), "{}", page["notices"]);
}

#[test]
fn a_jobs_wait_leaves_out_the_time_that_it_ran_and_stays_when_its_pods_go() {
    let mut history = History::default();
    history.scraped("a", 20);
    let owner = owner("long", "ada");
    let job = format!(r#"{owner},job_kind="Job",job_name="long""#);
    // It runs from minute 5, is preempted at 200, and runs again from 210. Its status says 202, once its pod is gone.
    history
        .row(&format!(r#"{},{owner},pod="p""#, free("H100-0")), 210..280, [1.0, 0.8, 500.0])
        .series("labelgraft_job_created_timestamp_seconds", &job, 0..330, seconds(0))
        .series("labelgraft_job_requeued_timestamp_seconds", &job, 200..330, seconds(200))
        .series("labelgraft_job_start_timestamp_seconds", &job, 5..200, seconds(5))
        .series("labelgraft_job_start_timestamp_seconds", &job, 210..290, seconds(210))
        .series("labelgraft_job_start_timestamp_seconds", &job, 290..330, seconds(202))
        .series("labelgraft_job_end_timestamp_seconds", &job, 280..330, seconds(280))
        .series("labelgraft_job_state", &format!(r#"{job},state="running""#), 0..280, 1.0)
        .series("labelgraft_job_state", &format!(r#"{job},state="succeeded""#), 280..330, 1.0);
    let prometheus = history.serve(&[]);
    let page =
        api(&views("--prometheus", &prometheus.url()), &format!("job?namespace=ml&workload=long&{MORNING}"));
    assert_eq!(page["figures"]["wait_seconds"], 600.0);
    assert_eq!(column(&page, "runs", "wait_seconds"), json!([600.0]));
}

#[test]
fn runs_that_share_a_name_keep_their_own_owner_times_and_verdict() {
    let (prometheus, victoria) = morning().serve_twice();
    for url in [prometheus.url(), victoria.url()] {
        let views = views("--prometheus", &url);
        let train = api(&views, &format!("job?namespace=ml&workload=train&{MORNING}"));
        assert_eq!(column(&train, "runs", "user"), json!(["bob", "ada"]), "{url}");
        assert_eq!(train["figures"]["wait_seconds"], 1800.0);
        assert_eq!(
            [&train["details"]["state"], &train["details"]["started"]],
            ["succeeded", "Oct 1, 02:00 UTC"]
        );
        assert_notice(&train, "2 runs have this name");

        let exp = api(&views, &format!("job?namespace=ml&workload=exp&{MORNING}"));
        assert_eq!(column(&exp, "runs", "state"), json!(["inactive", "succeeded", "failed"]));
        assert_eq!(exp["details"]["started"], "Oct 1, 03:20 UTC");
        assert!(exp["details"]["state"] != "succeeded" && exp["details"]["ended"].is_null());

        // Two runs succeeded and two failed. The series about jobs have no node and no model.
        for filter in ["", "&node=gpu-1", "&modelName=H100"] {
            assert_eq!(
                api(&views, &format!("jobs?{MORNING}{filter}"))["figures"]["success_rate"],
                0.5,
                "{filter}"
            );
        }
        assert_eq!(
            api(&views, &format!("jobs?{MORNING}&modelName=L4"))["figures"]["success_rate"],
            Value::Null
        );
        // Ada's run ended at 01:10 and was still there at 01:11.
        let later = api(&views, "jobs?from=2025-10-01T01:11&to=2025-10-01T06:00");
        assert_eq!(later["figures"]["success_rate"], 1.0);
    }

    let views = views("--prometheus", &prometheus.url());
    let own = api(&views, &follow(&views, &format!("jobs?user=ada&{MORNING}"), "finished", "train"));
    assert_eq!([&own["details"]["person"], &own["details"]["state"]], ["ada", "failed"]);
    assert_eq!(own["figures"]["wait_seconds"], 300.0);
    // One hour at 4, and the minutes for which a series without a staleness marker lingers.
    assert!((4.0..4.4).contains(&own["figures"]["cost"].as_f64().unwrap()), "{}", own["figures"]);
    assert_eq!(column(&own, "faults", "fault"), json!(["fatal XID 79"]));
    let bobs = api(&views, &format!("job?namespace=ml&workload=train&user=bob&{MORNING}"));
    assert_eq!(column(&bobs, "faults", "fault"), json!([]));
}

#[test]
fn what_the_store_cannot_tell_is_said_and_is_never_zero() {
    let prometheus = morning().serve(&[]);
    let views = views("--prometheus", &prometheus.url());

    let jobs = api(&views, &format!("jobs?user=eve&{MORNING}"));
    assert_eq!(jobs["figures"]["gpu_hours"], Value::Null);
    assert_eq!(column(&jobs, "finished", "left_out"), json!(["holders not known"]));
    for page in ["jobs?user=eve", "people?user=eve", "job?namespace=ml&workload=shared"] {
        assert_notice(&api(&views, &format!("{page}&{MORNING}")), "cannot be told");
    }

    let blind = api(&views, &format!("job?namespace=ml&workload=blind&{HALF_DAY}"));
    assert!(blind["tables"]["advice"]["missing"].as_str().unwrap().contains("no reading"));
    let train = format!("job?namespace=ml&workload=train&{HALF_DAY}");
    assert_notice(
        &api(&views, &train),
        "nothing of the cluster from 2025-10-01T06:00:00+00:00 to 2025-10-01T12:00:00+00:00",
    );
    assert!(views.get(&format!("/{train}")).text().contains("faults in 60 of the range"));
    let unjudged = api(&views, "job?namespace=ml&workload=exp&from=2025-10-01T03:00&to=2025-10-01T06:00");
    assert!(unjudged["tables"]["faults"]["missing"].as_str().unwrap().contains("No fault was looked for"));
    let unseen = api(&views, "job?namespace=ml&workload=train&from=2025-09-01&to=2025-09-02");
    assert!(unseen["error"].as_str().unwrap().contains("no ledger rows"), "{unseen}");

    for table in [
        "people/persons.csv?",
        "jobs/finished.csv?",
        "cluster/hours.csv?",
        "job/ranks.csv?namespace=ml&workload=exp&",
    ] {
        let csv = views.get(&format!("/api/v1/{table}{HALF_DAY}"));
        let lines = Vec::from_iter(csv.text().lines());
        let later_columns = lines[0].split_once(",coverage").unwrap().1.matches(',').count();
        let coverage: f64 = lines[1].rsplit(',').nth(later_columns).unwrap().parse().unwrap();
        // The second half is missing, at the size that the fleet had by then.
        assert!((0.4..0.6).contains(&coverage), "{lines:?}");
    }

    let cluster = api(&views, &format!("cluster?{MORNING}"));
    assert_notice(&cluster, "no price: L4, T4. To set prices");
    assert_notice(&cluster, "real work leaves out");
    let all_report = api(&views, &format!("cluster?user=ada&{MORNING}"));
    assert!(!all_report["notices"].to_string().contains("real work"));

    let question =
        "[new URLSearchParams(new FormData(all('.period')[0])).toString(), all('.notices code').length > 0]";
    assert_eq!(
        look(&views, &format!("people?team=vision&{MORNING}"), question),
        json!(["team=vision&from=2025-10-01T00%3A00&to=2025-10-01T06%3A00", true])
    );
}

#[test]
fn the_present_has_no_false_zero_and_stays_out_of_a_past_period() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let [done, runs, waits] = [owner("done", "ada"), owner("shared", "eve"), owner("waits", "bob")];
    let proxy = Exporter::serving(format!(
        r#"labelgraft_gpu_share{{{},pool="training"}} 1
labelgraft_gpu_share{{UUID="T4-1",sharing="unknown",{runs},pod="s"}} 1
labelgraft_job_state{{{done},state="succeeded"}} 1
labelgraft_job_created_timestamp_seconds{{{done}}} {}
labelgraft_job_end_timestamp_seconds{{{done}}} {now}
labelgraft_workload_waiting_info{{{waits},reason="Unschedulable"}} 1
"#,
        free("H100-0"),
        now - 600,
    ));
    let views = views("--proxy", &proxy.url());

    for (filter, waiting) in [("", json!(1.0)), ("user=ada", json!(0.0)), ("pool=training", Value::Null)] {
        assert_eq!(
            api(&views, &format!("cluster?{filter}"))["figures"]["waiting_workloads"],
            waiting,
            "{filter}"
        );
    }
    let eves = api(&views, "jobs?user=eve");
    assert_eq!(eves["figures"]["gpus"], Value::Null);
    assert_eq!(column(&eves, "running", "left_out"), json!(["holders not known"]));

    assert_eq!(column(&api(&views, "jobs?range=1h"), "finished", "workload"), json!(["done"]));
    let past = api(&views, &format!("jobs?{MORNING}"));
    assert_eq!(column(&past, "finished", "workload"), json!([]));
    assert_eq!(past["figures"]["success_rate"], Value::Null);
}

#[test]
fn a_judged_fault_marks_its_card_and_names_its_xid() {
    let card = r#"UUID="H100-2",node="gpu-1",gpu="2""#;
    let proxy = Exporter::serving(format!(
        r#"labelgraft_gpu_share{{{card}}} 1
card:labelgraft_fatal_xid:active{{{card},xid="79"}} 1
node:labelgraft_faulty:bool{{node="gpu-1"}} 1
node:labelgraft_fault:active{{node="gpu-1",reason="xid"}} 1
node:labelgraft_fault:active{{node="gpu-1",reason="not_ready"}} 1
"#
    ));
    let views = views("--proxy", &proxy.url());
    let nodes = api(&views, "nodes");
    assert_eq!(column(&nodes, "faults", "fault"), json!(["GPU 2: fatal XID 79", "node not ready"]));
    assert_eq!(column(&nodes, "cards", "fault"), json!(["fatal XID 79"]));
    assert!(views.get("/nodes").text().contains(r#"class="card fault""#));
}

#[test]
fn a_link_to_a_name_that_looks_like_a_pattern_leads_to_that_name_alone() {
    let rows = ["a*", "ab", "!ab"].map(|user| {
        format!("labelgraft_gpu_share{{UUID=\"{user}\",{},pod=\"p\"}} 1\n", owner("train", user))
    });
    let proxy = Exporter::serving(rows.concat());
    let views = views("--proxy", &proxy.url());
    for user in ["a*", "!ab"] {
        let jobs = api(&views, &follow(&views, "people", "persons", user));
        assert_eq!(column(&jobs, "running", "user"), json!([user]));
    }
}
