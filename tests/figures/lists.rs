//! Finding one job among many, and reading its whole life.

use std::fmt::Write;
use std::ops::Range;

use labelgraft_tests::Exporter;
use labelgraft_tests::browser::{DESKTOP, NARROW, Scheme, evaluate_page};
use serde_json::json;

use crate::attention::{columns, hold, job};
use crate::cache::now;
use crate::history::ORIGIN;
use crate::pages::{api, look, views};
use crate::recording::{HOUR, Recording, every};

const DAY: i64 = 24 * HOUR;

/// The series of a job's object, which is kept for four minutes after its run.
pub(crate) fn add_run(recording: &mut Recording, name: &str, created: i64, run: Range<i64>, verdict: &str) {
    let object = [&job(name)[..], &[("job_kind", "Job"), ("job_name", name)]].concat();
    let in_state = |state| [&object[..], &[("state", state)]].concat();
    let [running, ended, both] =
        [run.clone(), run.end..run.end + 240, run.start..run.end + 240].map(|time| every(120, time));
    let seconds = |time| (ORIGIN + time) as f64;
    recording
        .series("labelgraft_job_state", &in_state("running"), &running, 1.0)
        .series("labelgraft_job_state", &in_state(verdict), &ended, 1.0)
        .series("labelgraft_job_created_timestamp_seconds", &object, &both, seconds(created))
        .series("labelgraft_job_start_timestamp_seconds", &object, &both, seconds(run.start))
        .series("labelgraft_job_end_timestamp_seconds", &object, &ended, seconds(run.end));
}

#[test]
fn a_job_that_has_just_failed_is_first_among_120_and_an_old_one_has_its_whole_life() {
    let now = now();
    let mut recording = Recording::default();
    for number in 0..120 {
        let (name, start) = (format!("job-{number:03}"), now - 21 * HOUR + number * 600);
        hold(&mut recording, "0", &name, start..start + 600, 0.5);
        add_run(
            &mut recording,
            &name,
            start,
            start..start + 600,
            if number % 40 == 39 { "failed" } else { "succeeded" },
        );
    }
    for (name, start) in [("last-week", now - 6 * DAY), ("last-autumn", now - 45 * DAY)] {
        let run = start..start + 30 * HOUR;
        for (card, busy) in [("1", 0.5), ("2", 0.8)] {
            hold(&mut recording, card, name, run.clone(), busy);
        }
        add_run(&mut recording, name, start - 600, run.clone(), "succeeded");
        recording.price(4.0, &every(120, run.start - HOUR..run.end + HOUR), &[]);
    }
    let prometheus = recording.serve();
    let views = views("--prometheus", &prometheus.url());
    let names = |query: &str| columns(&api(&views, &format!("jobs/finished?{query}")), &["workload"]);

    assert_eq!(names("state=failed"), json!([["job-119"], ["job-079"], ["job-039"]]));
    assert_eq!(names("sort=workload&page=2")[0], json!(["job-100"]));
    assert_eq!(names("sort=-workload&page=2")[19], json!(["job-000"]));
    assert_eq!(views.get("/api/v1/jobs/finished?sort=wokload").status, 400);
    let list = "[all('#finished tbody tr').length, all('#finished td a')[0].innerText,
                 all('#finished td[data-heading=Ended]').length, all('[rel=next]')[0].getAttribute('href')]";
    assert_eq!(
        look(&views, "jobs?team=vision", list),
        json!([100, "job-119", 100, "jobs?team=vision&table=finished&page=2#finished"])
    );

    // Two cards for 30 hours, at 4.
    for name in ["last-week", "last-autumn"] {
        let page = api(&views, &format!("job?namespace=ml&workload={name}"));
        let figures = ["gpu_hours", "cost", "run_seconds", "most_gpus", "peak_memory_bytes"];
        let figures = figures.map(|figure| page["figures"][figure].as_f64().map(f64::round));
        assert_eq!(figures, [60.0, 240.0, 108_000.0, 2.0, 8e9].map(Some), "{name}: {}", page["notices"]);
    }
}

#[test]
fn long_names_leave_the_figures_in_sight_and_can_be_told_apart() {
    let name = "x".repeat(63);
    let mut scrape = String::new();
    for node in 10..40 {
        let card =
            format!(r#"UUID="{node}",gpu="0",node="gke-research-production-a100-pool-3f9c2d1e-x{node}""#);
        let holder = format!(r#"namespace="{name}",workload="{name}",pod="p",team="vision",user="ada""#);
        // The first pod has half of its card, and does nothing with it.
        let (share, busy) = if node == 10 { (0.5, 0.0) } else { (1.0, 0.9) };
        writeln!(scrape, "labelgraft_gpu_share{{{card},{holder}}} {share}").unwrap();
        writeln!(scrape, "labelgraft_gpu_busy{{{card},{holder}}} {busy}").unwrap();
        if node == 10 {
            writeln!(scrape, r#"labelgraft_gpu_share{{{card},namespace="b",workload="b",pod="b"}} 0.5"#)
                .unwrap();
            writeln!(scrape, r#"labelgraft_gpu_busy{{{card},namespace="b",workload="b",pod="b"}} 0.4"#)
                .unwrap();
        }
    }
    let proxy = Exporter::serving(scrape);
    let views = views("--proxy", &proxy.url());
    for width in [DESKTOP, NARROW] {
        let is_cut = "all('#running td').some(cell => cell.getBoundingClientRect().right > innerWidth)";
        assert_eq!(evaluate_page(views.get("/jobs").text(), Scheme::Light, width, is_cut), false, "{width}");
    }
    // The end of each name is within its box.
    let map = "[all('.overview b').filter(box =>
                    box.firstChild.getBoundingClientRect().right <= box.getBoundingClientRect().right + 1).length,
                all('.overview .partly-idle').length]";
    assert_eq!(evaluate_page(views.get("/nodes").text(), Scheme::Light, NARROW, map), json!([30, 1]));
    assert_eq!(columns(&api(&views, "nodes/cards?state=idle"), &["gpus", "idle_gpus"]), json!([[0.5, 0.5]]));
}
