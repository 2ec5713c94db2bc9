//! However a random bill is cut, its parts add up to the smallest unit.

use std::collections::BTreeMap;

use fastrand::Rng;
use labelgraft_tests::{Dir, labelgraft, run};
use serde_json::Value;

use crate::recording::{HOUR, Recording, every, stamp};
use crate::statements::files;

const DAYS: i64 = 9;

/// Cards that change hands at any second, in awkward shares.
fn random_fleet(random: &mut Rng) -> Recording {
    let mut recording = Recording::default();
    for card in 0..4 {
        let share = [1.0, 1.0 / 7.0, 1.0 / 3.0, 0.5][card];
        let place = [("cluster", ["eu", "us"][card % 2]), ("modelName", ["H100", "L4"][card / 2])];
        let mut start = -HOUR;
        while start < (DAYS * 24 + 1) * HOUR {
            let time = start..start + random.i64(600..30 * HOUR);
            start = time.end;
            let times = every(290, time);
            let job = format!("job-{start}");
            let sharing = if random.u8(..8) == 0 { "unknown" } else { "none" };
            let team = ["red", "blue", "green", "grey", ""][random.usize(..5)];
            let labels = [&place[..], &[("workload", &job), ("sharing", sharing)]].concat();
            recording.part(&card.to_string(), team, share, &times, &labels);
            if share < 1.0 {
                recording.part(&card.to_string(), "", 1.0 - share, &times, &place);
            }
        }
    }
    recording
}

#[test]
fn days_sum_to_the_period_statements_to_the_report_and_overhead_to_zero() {
    for (seed, zone, currency, units) in
        [(1, "Asia/Kolkata", "JPY", 1.0), (2, "America/St_Johns", "EUR", 100.0), (3, "UTC", "KWD", 1000.0)]
    {
        let mut random = Rng::with_seed(seed);
        let (prometheus, dir) = (random_fleet(&mut random).serve(), Dir::new());
        let [first, second, third] = [(); 3].map(|()| random.f64() * 9.0);
        let rates = format!(
            "[{{where: {{modelName: L4}}, price: {first}}}, {{to: 2025-10-04T07:13, price: {second}}}, {{price: {third}}}]"
        );
        let prices = dir.write("prices.yaml", format!("currency: {currency}\nrates: {rates}"));
        let within = ["--spread-within=cluster,modelName", "--min-coverage=0.9"][seed as usize % 2];
        let command = |name: &str, flags: &[&str]| {
            let mut command = labelgraft();
            command.args([name, "--prometheus", &prometheus.url(), "--timezone", zone, "--spread", within]);
            command.args(["--from", &stamp(0), "--to", &stamp(DAYS * 24 * HOUR), "--prices"]).arg(&prices);
            run(command.current_dir(dir.path()).args(flags)).success()
        };
        let in_units = |amount: f64| {
            assert!(
                (amount * units - (amount * units).round()).abs() < 1e-6,
                "{amount} {currency} cannot be paid"
            );
            (amount * units).round() as i64
        };
        // The cost and the overhead, by team and state.
        let sums = |flags: &[&str]| {
            let bill: Value =
                serde_json::from_str(&command("report", &[flags, &["-ojson"]].concat())).unwrap();
            let mut sums = BTreeMap::<_, [i64; 2]>::new();
            for row in bill["rows"].as_array().unwrap() {
                let key = ["team", "state"].map(|key| row[key].as_str().unwrap().to_owned());
                for (sum, key) in sums.entry(key).or_default().iter_mut().zip(["cost", "overhead"]) {
                    *sum += in_units(row[key].as_f64().unwrap());
                }
            }
            sums
        };

        let whole = sums(&[]);
        assert_eq!(whole.values().map(|[_, overhead]| overhead).sum::<i64>(), 0, "{seed}");
        for (key, [cost, overhead]) in &whole {
            assert!(if key[1] == "held" { *overhead > 0 } else { cost + overhead == 0 }, "{seed}: {key:?}");
        }
        assert_eq!(sums(&["--every=day"]), whole, "{seed}");
        assert_eq!(sums(&["--every=week"]), whole, "{seed}");
        assert!(sums(&["--where=team=red"]).iter().all(|(key, sums)| whole[key] == *sums), "{seed}");

        command("statement", &["--out=out"]);
        let mut stated = BTreeMap::<_, i64>::new();
        for (_, csv) in files(&dir, "out").iter().filter(|(name, _)| name.contains(".csv")) {
            let mut lines = csv.lines().map(|line| Vec::from_iter(line.split(',')));
            let amount = lines.next().unwrap().iter().position(|&column| column == "amount").unwrap();
            lines.for_each(|line| {
                *stated.entry(line[1].to_owned()).or_default() += in_units(line[amount].parse().unwrap());
            });
        }
        let held = whole.iter().filter(|(key, _)| key[1] == "held");
        assert_eq!(
            stated,
            held.map(|(key, [cost, overhead])| (key[0].clone(), cost + overhead)).collect(),
            "{seed}"
        );
    }
}
