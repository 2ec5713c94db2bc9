//! `top` and `report` keep their flags and their columns.

use std::time::Duration;

use jiff::Timestamp;
use labelgraft_tests::{Exporter, Process, run};
use serde_json::Value;

use crate::columns::{Columns, assert_csv_columns, assert_json_columns, keys};
use crate::history;
use crate::release::{Release, WITH_FIGURES};

#[track_caller]
fn output(release: &Release, arguments: &str) -> String {
    run(&mut release.command(arguments)).success()
}

#[track_caller]
fn json(release: &Release, arguments: &str) -> Value {
    serde_json::from_str(&output(release, &format!("{arguments} --output json"))).unwrap()
}

/// The command has these columns after its labels, with and without `--by`.
#[track_caller]
fn assert_columns(release: &Release, command: &str, figures: &[String]) {
    for (flag, labels) in [("", &["team"][..]), ("--by user,node", &["user", "node"])] {
        let arguments = format!("{command} {flag}");
        let mut columns: Vec<_> = labels.iter().map(|label| (*label).to_owned()).collect();
        columns.extend_from_slice(figures);
        assert_csv_columns(&arguments, &output(release, &format!("{arguments} -o csv")), &columns);
        let sheet = json(release, &arguments);
        assert_eq!(keys(&sheet), ["rows"], "{arguments}");
        assert_json_columns(&arguments, &sheet, &columns);
    }
    assert!(output(release, &format!("{command} --output table")).contains("vision"), "{command}");
}

/// The one row that the command gives.
#[track_caller]
fn only_row(release: &Release, arguments: &str) -> Value {
    let rows = json(release, arguments)["rows"].take();
    assert_eq!(rows.as_array().map(Vec::len), Some(1), "{arguments} gives {rows}");
    rows[0].clone()
}

#[test]
fn top_keeps_its_flags_and_columns() {
    for release in Release::since(WITH_FIGURES) {
        let store = history::store(&release);
        let proxy = Exporter::serving(history::scrape(&release));
        for top in [format!("top --prometheus {}", store.url()), format!("top --proxy {}", proxy.url())] {
            assert_columns(&release, &top, &Columns::of(&release).top);
            assert_eq!(only_row(&release, &format!("{top} --by user --idle"))["user"], "bo");
            let filters = "--where state=held --where user=!bo --where node=n*";
            assert_eq!(only_row(&release, &format!("{top} --by user {filters}"))["user"], "ada");
        }
    }
}

#[test]
fn top_can_watch() {
    for release in Release::since(WITH_FIGURES) {
        let proxy = Exporter::serving(history::scrape(&release));
        let mut top = Process::spawn(&mut release.command(&format!("top --proxy {} --watch", proxy.url())));
        top.wait_until("it scrapes again", || proxy.requests().len() >= 2);
        assert!(top.logs().contains("vision"));
    }
}

#[test]
fn report_keeps_its_flags_and_columns() {
    for release in Release::since(WITH_FIGURES) {
        let store = history::store(&release);
        let report = format!("report --prometheus {}", store.url());
        // One node is listed and has no ledger, which lowers the coverage.
        let whole_fleet = format!("{report} --last 30m --min-coverage 0.8");
        assert_columns(&release, &whole_fleet, &Columns::of(&release).report);

        // Ada holds two cards. An hour of one costs 2 in the store, and 2.5 in the file.
        let ada = format!("{report} --where user=ada --where state=held");
        let to = Timestamp::now();
        let from = to - Duration::from_secs(30 * 60);
        assert_eq!(only_row(&release, &format!("{ada} --from {from} --to {to}"))["cost"], 2.0);
        assert_eq!(only_row(&release, &format!("{ada} --last 30m --prices prices.yaml"))["cost"], 2.5);

        let month = from.strftime("%Y-%m");
        let monthly = only_row(&release, &format!("{ada} --month {month} --timezone UTC --min-coverage 0"));
        assert_eq!(monthly["team"], "vision");
    }
}
