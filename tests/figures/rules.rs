//! The bill agrees with the shipped recording rules.

use labelgraft_tests::repository;
use serde_json::Value;

use crate::history::{History, ORIGIN, free, held, report, rows};

fn expression(record: &str) -> String {
    let path = repository().join("deploy/helm/labelgraft/files/rules/gpus.yaml");
    let file: Value = serde_yaml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let rules = file["groups"][0]["rules"].as_array().unwrap();
    rules.iter().find(|rule| rule["record"] == record).unwrap()["expr"].as_str().unwrap().to_owned()
}

#[test]
fn cards_that_keep_changing_hands_are_billed_as_the_rules_record_them() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut history = History::default();
    for card in ["H100-0", "H100-1", "L4-0"] {
        for start in (0..360).step_by(45) {
            let minutes = start..start + 45;
            let team = random.choice(["vision", "speech", "search"]).unwrap();
            let share = f64::from(random.u8(1..7)) / 7.0;
            history
                .scraped(random.choice(["a", "b"]).unwrap(), 0)
                .row(&held(card, team), minutes.clone(), [share, share * random.f64(), 400.0 * random.f64()])
                .row(&free(card), minutes, [1.0 - share, 0.0, 10.0]);
        }
    }
    let prometheus = history.serve(&[]);
    let bill = report(&prometheus.url(), 6, &[]).success();
    assert_eq!(rows(&bill).len(), 4);

    let end = (ORIGIN + 6 * 3600 - 1).to_string();
    for row in rows(&bill) {
        let cells = Vec::from_iter(row.split(','));
        for (record, column, samples_per_unit) in [
            ("row:labelgraft_gpus:share", 2, 60),
            ("row:labelgraft_gpus:busy", 3, 60),
            ("row:labelgraft_power_watts:sum", 5, 60_000),
        ] {
            let query = format!(
                "sum by (team) (sum_over_time(({})[6h:1m])) / {samples_per_unit}",
                expression(record)
            );
            let answer = prometheus.api("query", &[("query", &query), ("time", &end)]).json();
            let mut teams = answer["data"]["result"].as_array().unwrap().iter();
            let team = teams.find(|series| series["metric"]["team"].as_str().unwrap_or("") == cells[0]);
            let recorded: f64 = team.unwrap()["value"][1].as_str().unwrap().parse().unwrap();
            let billed: f64 = cells[column].parse().unwrap();
            assert!((billed - recorded).abs() < 1e-5, "{row}: {record} gives {recorded}");
        }
    }
}
