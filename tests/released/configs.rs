//! The configs that users have saved still load, and still give their series.

use labelgraft_tests::run;

use crate::release::{Release, read};

#[test]
fn each_ready_config_serves_every_line_that_it_served() {
    for release in Release::all() {
        let configs = release.files("config");
        assert_eq!(configs.len(), 9);
        for config in configs {
            let name = config.file_stem().unwrap().to_string_lossy();
            let mut expected = read(release.path(&format!("served/{name}.prom")));
            // A release that serves all that the one before it did saves only what it added.
            let added = release.path(&format!("served/{name}.added.prom"));
            if added.exists() {
                expected += &read(added);
            }
            let served = release.served(&config, "input");
            for line in expected.lines() {
                let is_served = served.lines().any(|now| now == line);
                assert!(is_served, "{name}.yaml of {} lost {line}\nIt serves:\n{served}", release.name);
            }
        }
    }
}

#[test]
fn every_key_of_the_config_and_the_web_config_is_taken() {
    for release in Release::all() {
        let checked = run(&mut release.command("check --config every-key.yaml"));
        assert!(!checked.stderr.contains("was not checked"), "{}: {}", release.name, checked.stderr);
        assert!(checked.success().contains("is valid"), "{}", release.name);
    }
}
