//! Bad flags and files, credentials, and stores that falter.

use std::sync::atomic::{AtomicBool, Ordering};

use labelgraft_tests::{Dir, Exporter, labelgraft, run};

use crate::history::{HEADER, report};

const EMPTY: &str = r#"{"status": "success", "data": {"resultType": "matrix", "result": []}}"#;

fn url(store: &Exporter) -> String {
    format!("http://{}", store.address())
}

#[test]
fn bad_input_is_named_before_the_store_is_asked() {
    let store = Exporter::serving(EMPTY);
    let dir = Dir::new();
    dir.write("comma.yaml", "L4: 1\nH100: 2,5\n");
    dir.write("negative.yaml", "H100: -1\n");
    dir.write("http.yaml", "basic_auht: {username: a}\n");
    for (flags, cause) in [
        ("--month 2025-13", "`2025-13` is not a month"),
        ("--last 1d --timezone Berlin", "unknown time zone `Berlin`"),
        ("--from 2025-10-02 --to 2025-10-01", "must end at least a minute after"),
        ("--from yesterday --to 2025-10-01", "`yesterday` is not a time"),
        ("--last 1m", "may mean minutes or months"),
        ("--last 1month", "months differ"),
        ("--from 2025-10-01[Berlin] --to 2025-10-02", "is not a time"),
        ("--last 1d --by team)", "`team)` is not a label's name"),
        ("--last 1d --by cost", "a column of figures has that name"),
        ("--last 1d --where team!=a", "expected LABEL=PATTERN"),
        ("--last 1d --where state=idle", "`idle` is no state"),
        ("--last 1d --min-coverage 95", "from 0 to 1"),
        ("--last 1d --prices comma.yaml", "comma.yaml:2: H100: `2,5` is not a price"),
        ("--last 1d --prices negative.yaml", "0 or more"),
        ("--last 1d --http-config http.yaml", "did you mean `basic_auth`?"),
    ] {
        let mut command = labelgraft();
        command.current_dir(dir.path()).args(["report", "--prometheus", &url(&store)]);
        let refused = run(command.args(flags.split(' ')));
        assert_eq!(refused.code, Some(2), "{flags}");
        assert!(refused.stderr.contains(cause), "{flags}: {}", refused.stderr);
    }
    assert!(store.requests().is_empty());
}

#[test]
fn the_store_gets_the_credentials_under_its_own_path() {
    let store = Exporter::serving(EMPTY);
    let dir = Dir::new();
    dir.write("token", "s3cret\n");
    let config = "authorization: {credentials_file: token}\nhttp_headers: {X-Scope-OrgID: {values: [gpu]}}";
    let config = dir.write("http.yaml", config);
    let bill =
        report(&format!("{}/prometheus/", url(&store)), 1, &["--http-config", config.to_str().unwrap()]);
    assert_eq!((bill.code, bill.stdout.trim()), (Some(1), HEADER));
    let request = &store.requests()[0];
    assert!(request.target.starts_with("/prometheus/api/v1/"));
    assert_eq!([request.header("authorization"), request.header("x-scope-orgid")], ["Bearer s3cret", "gpu"]);
}

#[test]
fn a_passing_failure_is_tried_again() {
    let has_failed = AtomicBool::new(false);
    let store = Exporter::scripted(move |connection| {
        if has_failed.swap(true, Ordering::Relaxed) {
            connection.ok(EMPTY)
        } else {
            connection.respond(503, &[], "")
        }
    });
    report(&url(&store), 1, &["--min-coverage", "0"]).success();
}

#[test]
fn a_partial_answer_gives_no_bill() {
    let store = Exporter::serving(EMPTY.replacen('{', r#"{"warnings": ["a shard is down"], "#, 1));
    let bill = report(&url(&store), 1, &["--min-coverage", "0"]);
    assert_eq!((bill.code, bill.stdout.as_str()), (Some(1), ""));
    assert!(bill.stderr.contains("partial: a shard is down"), "{}", bill.stderr);
}
