//! Two days whose figures are worked out by hand, each against the one before.

use serde_json::json;

use crate::attention::{hold, job};
use crate::lists::add_run;
use crate::pages::{api, views};
use crate::recording::{HOUR, Recording, every};

const DAY: i64 = 24 * HOUR;

#[test]
fn each_day_is_held_against_the_one_before() {
    let mut recording = Recording::default();
    hold(&mut recording, "0", "", -HOUR..12 * HOUR, 0.0);
    hold(&mut recording, "0", "one", 12 * HOUR..18 * HOUR, 0.8);
    hold(&mut recording, "0", "one", 18 * HOUR..DAY, 0.0);
    hold(&mut recording, "0", "", DAY..DAY + 6 * HOUR, 0.0);
    hold(&mut recording, "0", "two", DAY + 6 * HOUR..DAY + 15 * HOUR, 0.6);
    hold(&mut recording, "0", "two", DAY + 15 * HOUR..2 * DAY + HOUR, 0.0);
    for (name, wait, end) in
        [("one", 10 * HOUR..12 * HOUR, DAY), ("two", DAY + 5 * HOUR..DAY + 6 * HOUR, 2 * DAY)]
    {
        let pending =
            [&job(name)[..], &[("resource", if name == "one" { "nvidia_com_gpu" } else { "gpu_amd_com" })]]
                .concat();
        recording.series("labelgraft_workload_pending_devices", &pending, &every(60, wait.clone()), 1.0);
        add_run(&mut recording, name, wait.start, wait.end..end, "succeeded");
    }
    let always = every(120, -HOUR..2 * DAY + HOUR);
    let prometheus = recording.price(4.0, &always, &[]).listed("n", 1.0, &always, &[]).serve();
    let views = views("--prometheus", &prometheus.url());

    let trends = api(&views, "trends/trends?every=day&from=2025-10-01&to=2025-10-03");
    // Any range starts with a whole day, and has two at least.
    assert_eq!(
        api(&views, "trends/trends?every=day&from=2025-09-30T23:30&to=2025-10-03")["rows"],
        trends["rows"]
    );
    assert_eq!(
        api(&views, "trends/trends?every=day&from=2025-10-02T23:00&to=2025-10-03")["rows"],
        trends["rows"]
    );
    let [second, first] = &trends["rows"].as_array().unwrap()[..] else { panic!("{trends}") };
    assert_eq!([&first["modelName"], &first["allocation_change"]], [&json!("H100"), &json!(null)]);
    // A ratio changes by a difference, and anything else by a part of itself.
    for (figure, change, expected) in [
        ("allocation", "allocation_change", [0.5, 0.75, 0.25]),
        ("utilisation", "utilisation_change", [0.4, 0.3, -0.1]),
        ("idle_cost", "idle_cost_change", [24.0, 36.0, 0.5]),
        ("gpu_hours_waited", "gpu_hours_waited_change", [2.0, 1.0, -0.5]),
        ("median_wait_seconds", "median_wait_change", [7200.0, 3600.0, -0.5]),
    ] {
        for (given, expected) in [&first[figure], &second[figure], &second[change]].into_iter().zip(expected)
        {
            let given = given.as_f64().unwrap_or(f64::NAN);
            assert!((given - expected).abs() < 0.011, "{figure}: {given} for {expected}");
        }
    }
}
