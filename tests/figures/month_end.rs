//! `report` and /bill over the month of [`crate::month`].

use labelgraft_tests::{Dir, Proxy, eventually, labelgraft, program, run};
use serde_json::{Value, json};

use crate::access::{get, person};
use crate::month::{RATE_CARD, october, over_october};
use crate::pages::{api, follow, look};

/// Some columns of each row.
pub(crate) fn columns(table: &Value, keys: &[&str]) -> Value {
    let rows = table["rows"].as_array().unwrap_or_else(|| panic!("no rows in {table}"));
    rows.iter().map(|row| Value::from_iter(keys.iter().map(|&key| row[key].clone()))).collect()
}

fn report(url: &str, flags: &[&str]) -> Value {
    serde_json::from_str(&run(over_october("report", url, &Dir::new()).arg("-ojson").args(flags)).success())
        .unwrap()
}

#[test]
fn a_month_with_a_change_of_rate_two_clusters_mig_an_outage_and_the_end_of_summer_time() {
    october().in_both_stores(|url| {
        let bill = report(url, &["--spread"]);
        // The free 2284.87 goes to vision and speech as 1921.30 to 2533.00.
        assert_eq!(
            columns(&bill, &["team", "state", "gpu_hours", "cost", "idle_cost", "overhead"]),
            json!([
                ["vision", "held", 841.428571, 1921.3, 0.0, 985.55],
                ["speech", "held", 745.0, 2533.0, 2533.0, 1299.32],
                ["", "free", 1383.571429, 2284.87, null, -2284.87],
            ])
        );
        assert_eq!(
            columns(&bill, &["coverage", "currency", "from", "to"])[0],
            json!([0.996644, "EUR", "2025-10-01T00:00:00+02:00", "2025-11-01T00:00:00+01:00"])
        );

        // Vision has all of us's 638.57, and of eu's 1646.30 the part 1623.30 of 4156.30, which is 642.99.
        let own = report(url, &["--spread", "--spread-within=cluster", "--where=team=vision"]);
        assert_eq!(columns(&own, &["overhead"]), json!([[1281.56]]));

        let days = report(url, &["--every=day", "--where=workload=train"]);
        let days = columns(&days, &["from", "gpu_hours", "cost", "coverage"]);
        assert_eq!(days.as_array().unwrap().len(), 31);
        assert_eq!(days[13], json!(["2025-10-14T00:00:00+02:00", 24.0, 50.4, 1.0]));
        assert_eq!(days[14], json!(["2025-10-15T00:00:00+02:00", 24.0, 55.2, 1.0]));
        assert_eq!(days[19], json!(["2025-10-20T00:00:00+02:00", 14.0, 32.2, 0.583333]));
        assert_eq!(days[25], json!(["2025-10-26T00:00:00+02:00", 25.0, 57.5, 1.0]));
    });
}

#[test]
fn the_export_passes_the_finops_validator() {
    let (prometheus, dir) = (october().serve(), Dir::new());
    let export = run(over_october("report", &prometheus.url(), &dir).args(["-ofocus", "--spread"])).success();
    let lines = Vec::from_iter(export.lines());
    // Vision, speech and the free hours, on each day. The overhead moves cost, and adds none.
    assert_eq!(lines.len(), 1 + 3 * 31);
    let cents = |line: &&str| line.split(',').next().unwrap().replace('.', "").parse::<i64>().unwrap();
    assert_eq!(lines[1..].iter().map(cents).sum::<i64>(), 673_917);
    assert!(
        lines[1]
            .contains("2025-09-30T22:00:00Z,2025-10-31T23:00:00Z,2025-09-30T22:00:00Z,2025-10-01T22:00:00Z")
    );

    let file = dir.write("focus.csv", &export);
    let flags = ["--validate-version=1.2", "--block-download", "--data-file"];
    let verdict = run(program("focus-validator").args(flags).arg(file)).success();
    // It exits with 0 whatever it finds. One rule on InvoiceId fails for any value.
    let failed = Vec::from_iter(verdict.lines().filter(|line| line.contains("FAIL")));
    assert!(
        verdict.matches("PASS").count() > 100 && failed.iter().all(|line| line.contains("InvoiceId")),
        "{failed:#?}"
    );
}

#[test]
fn the_bills_page_has_the_reports_rows_the_budgets_and_each_statement() {
    let (prometheus, dir) = (october().serve(), Dir::new());
    let prices = dir.write("card.yaml", RATE_CARD);
    let start = |flags: &[&str]| {
        let mut command = labelgraft();
        command.args(["views", "--prometheus", &prometheus.url(), "--timezone=Europe/Berlin", "--prices"]);
        Proxy::spawn(Dir::new(), command.arg(&prices).args(flags))
    };
    let views = start(&[]);
    let page = api(&views, "bill?month=2025-10&by=team,cluster&spread=on");
    assert_eq!(
        page["tables"]["rows"]["rows"].to_string(),
        report(&prometheus.url(), &["--by=team,cluster", "--spread"])["rows"].to_string()
    );
    assert_eq!(
        columns(&api(&views, "bill/budgets?month=2025-10"), &["budget", "spent", "projected", "outlook"]),
        json!([["team=vision", 1921.3, 1921.3, "within"], ["team=speech", 745.0, 745.0, "over"]])
    );
    // 336 hours of 2.10 and 48 of 2.80 by the 15th make 840.00, and the month has 745 hours.
    let so_far = api(&views, "bill/budgets?from=2025-10-01&to=2025-10-15");
    assert_eq!(columns(&so_far, &["spent", "projected"])[0], json!([840.0, 1862.5]));

    let statement = follow(&views, "bill?month=2025-10&spread=on", "rows", "vision");
    eventually("September is read", || {
        !views.get(&format!("/{statement}")).text().contains("still being read")
    });
    let said = look(&views, &statement, "['#due', '#change'].map(it => all(it)[0].innerText)");
    assert_eq!(
        said,
        json!(["2,906.85 EUR", "Up 1,394.85 EUR (92%) from 1,512.00 EUR in the period before."])
    );

    for (route, name) in [
        ("bill/rows.csv?month=2025-10", "bill-rows-2025-10.csv"),
        ("people/teams.csv?from=2025-10-01&to=2025-10-08", "people-teams-2025-10-01-to-2025-10-08.csv"),
        ("statement/lines.csv?month=2025-10&team=speech", "speech-2025-10.csv"),
    ] {
        let download = views.get(&format!("/api/v1/{route}"));
        assert_eq!(download.header("content-disposition"), format!("attachment; filename=\"{name}\""));
        assert!(download.text().lines().skip(1).all(|line| line.contains(",2025-10-01T00:00:00+02:00,")));
    }
    for table in ["people/teams", "people/persons", "jobs/finished", "trends/trends"] {
        let table = api(&views, &format!("{table}?from=2025-10-01&to=2025-10-08"));
        assert_eq!(columns(&table, &["currency"])[0], json!(["EUR"]));
    }
    for table in ["jobs/running.csv?month=2025-10", "attention/findings.csv"] {
        assert!(views.get(&format!("/api/v1/{table}")).text().contains(",currency"), "{table}");
    }
    for route in ["bill?", "bill/rows.csv?", "people/teams.csv?"] {
        let refusal = api(&views, &format!("{route}month=2025-08"))["error"].to_string();
        assert!(
            refusal.contains("has 0 of the period's 31 days, and its history begins on 2025-09-01 at 00:00"),
            "{refusal}"
        );
    }

    // A new file counts without a restart, and a bad one is named.
    let cost = || api(&views, "bill?month=2025-10&team=speech")["figures"]["cost"].clone();
    dir.write("card.yaml", RATE_CARD.replace("3.40", "1"));
    eventually("the new rate counts", || cost() == 745.0);
    dir.write("card.yaml", "rates: [");
    eventually("the page says so", || {
        api(&views, "bill?month=2025-10")["notices"].to_string().contains("is refused")
    });
    assert_eq!(cost(), 745.0);

    dir.write("card.yaml", RATE_CARD);
    let views = start(&["--user-header=X-Forwarded-User", "--groups-header=X-Forwarded-Groups"]);
    let bill = get(&views, &person("ada", "vision"), "api/v1/bill?month=2025-10").json();
    assert_eq!(columns(&bill["tables"]["rows"], &["team", "cost"]), json!([["vision", 1921.3]]));
    assert!(
        bill["tables"]["budgets"]["rows"][0]["spent"] == 1921.3 && !bill.to_string().contains("speech"),
        "{bill}"
    );
}
