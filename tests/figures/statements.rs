//! `statement`: its files, their sums, and tenants' text in them.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use labelgraft_tests::browser::{DESKTOP, LOWEST_CONTRAST, NARROW, Scheme, evaluate_page};
use labelgraft_tests::{Dir, labelgraft, run};
use serde_json::json;

use crate::habits::relay;
use crate::month::{october, over_october};
use crate::recording::{ALL, HOUR, Recording, every, stamp};

/// The text of each file in a folder.
pub(crate) fn files(dir: &Dir, folder: &str) -> BTreeMap<String, String> {
    let files = fs::read_dir(dir.join(folder)).unwrap().map(|entry| entry.unwrap());
    files
        .map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap()))
        .collect()
}

#[test]
fn a_months_statements_say_what_is_due_and_what_to_do_and_are_the_same_from_any_store() {
    let dir = Dir::new();
    let written = std::cell::RefCell::new(Vec::new());
    october().in_both_stores(|url| {
        run(over_october("statement", url, &dir).args(["--spread", "--out"]).arg(dir.join("out"))).success();
        let digest = run(over_october("statement", url, &dir).args(["--by=user", "-omarkdown"])).success();
        written.borrow_mut().push((files(&dir, "out"), digest));
    });
    let [(files, digest), again] = &written.borrow()[..] else { panic!("there are two stores") };
    assert_eq!((files, digest), (&again.0, &again.1));
    let names = [
        "index.html",
        "speech-2025-10.csv",
        "speech-2025-10.html",
        "vision-2025-10.csv",
        "vision-2025-10.html",
    ];
    assert_eq!(Vec::from_iter(files.keys()), names);

    let rows = "all(table + ' tbody tr').map(row => [...row.cells].map(cell => cell.innerText.split('\\n')[0].trim()))";
    let question = format!(
        "(rows => [rows('#rates'), rows('#jobs'), rows('#days').at(-1), all('.budget')[0].innerText])(table => {rows})"
    );
    assert_eq!(
        evaluate_page(&files["vision-2025-10.html"], Scheme::Light, DESKTOP, &question),
        json!([
            [
                ["A100 1g.10gb", "106.43", "2.80", "298.00"],
                ["H100", "336.00", "2.10", "705.60"],
                ["H100", "399.00", "2.30", "917.70"],
                ["Overhead", "", "", "985.55"],
                ["Total", "841.43", "", "2,906.85"],
            ],
            [
                ["train Job · vision · eu · ada", "735.00", "0.00", "1,623.30"],
                ["serve Deployment · vision · us · cy", "106.43", "0.00", "298.00"],
                ["Total, without overhead", "841.43", "0.00", "1,921.30"],
            ],
            ["Total", "", "841.43", "0.00", "", "985.55", "1,921.30"],
            "over Budget for team=vision: 2,906.85 EUR of 2,000.00 EUR a month (145%).",
        ])
    );
    assert!(
        files["index.html"].contains("6,739.17 EUR")
            && files["index.html"].contains("`node-a` in `eu` are missing")
    );
    let fits = format!("[document.documentElement.scrollWidth <= innerWidth, {LOWEST_CONTRAST} >= 4.5]");
    for (name, scheme) in [("speech-2025-10.html", Scheme::Dark), ("index.html", Scheme::Light)] {
        assert_eq!(evaluate_page(&files[name], scheme, NARROW, &fits), json!([true, true]), "{name}");
    }

    let advice = "- `speech/lab` was idle for 745 GPU-hours. It still held 1 idle GPU when the period ended, at 81.60 EUR a \
                  day. Stop it if no one is working in it.";
    assert!(digest.contains("## GPUs of `bo`, October 2025") && digest.contains(advice), "{digest}");
    assert!(
        digest.contains("**1,623.30 EUR** for 735 GPU-hours. Up 111.30 EUR (7%) from 1,512.00 EUR"),
        "{digest}"
    );
}

#[test]
fn all_statements_ask_for_no_more_than_one_report_with_the_period_before() {
    let prometheus = october().serve();
    let minutes = Arc::new(AtomicI64::new(0));
    let (url, asked) = (prometheus.url(), Arc::clone(&minutes));
    let (_relay, url) = relay(move |query| {
        let text = &query.parameters["query"];
        let range = text.rsplit_once("m]").and_then(|(before, _)| before.rsplit_once('[')).unwrap();
        // Each query is weighed by its time, of which a margin of up to an hour is left out.
        asked.fetch_add(
            if text.contains("gpu_share") { range.1.parse::<i64>().unwrap() / 60 } else { 0 },
            Relaxed,
        );
        query.pass_to(&url)
    });
    let dir = Dir::new();
    run(over_october("statement", &url, &dir).args(["--by=user", "--out"]).arg(dir.join("out"))).success();
    let of_statements = minutes.swap(0, Relaxed);
    let both_months =
        ["--from=2025-09-01", "--to=2025-11-01", "--timezone=Europe/Berlin", "--min-coverage=0"];
    run(labelgraft().args(["report", "--prometheus", &url]).args(both_months)).success();
    assert!((1..=minutes.load(Relaxed)).contains(&of_statements), "{of_statements} against {minutes:?}");
}

#[test]
fn a_tenants_text_stays_text() {
    let teams = [
        "../../escape",
        "<img src=x onerror=alert(1)>",
        "=1+1",
        "`[a](http://a.invalid)` <!channel>\n# big",
        "A",
        "a",
        "index",
    ];
    let mut recording = Recording::default();
    for (card, team) in teams.into_iter().enumerate() {
        recording.row(&card.to_string(), team, &every(60, ALL), &[("workload", team), ("modelName", team)]);
    }
    let (prometheus, dir) = (recording.serve(), Dir::new());
    let period = ["--from", &stamp(0), "--to", &stamp(HOUR)];
    for format in ["html", "markdown"] {
        let flags = ["statement", "--prometheus", &prometheus.url(), "-o", format, "--out"];
        run(labelgraft().args(flags).arg(dir.join(format)).args(period)).success();
    }
    let [pages, texts] = ["html", "markdown"].map(|folder| files(&dir, folder));
    assert_eq!([pages.len(), texts.len(), fs::read_dir(dir.path()).unwrap().count()], [15, 8, 2]);
    for (name, text) in pages.iter().chain(&texts) {
        match name.rsplit('.').next().unwrap() {
            "html" => assert!(!text.contains("<img") && !text.contains("<!channel"), "{name}"),
            "csv" => assert!(!text.contains(",=1"), "{name}"),
            _ => {
                let outside_code = String::from_iter(text.split('`').step_by(2));
                assert!(
                    !text.contains(['<', '>'])
                        && !outside_code.contains("//a.invalid")
                        && !text.contains("\n# "),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn a_period_with_no_history_gives_no_statement() {
    let (prometheus, dir) = (Recording::default().serve(), Dir::new());
    let failed = run(over_october("statement", &prometheus.url(), &dir).arg("--out").arg(dir.join("out")));
    assert!(
        failed.code == Some(1) && failed.stderr.contains("has 0 of the period's 31 days"),
        "{}",
        failed.stderr
    );
    assert!(files(&dir, "out").is_empty());
}
