//! The configs that users have saved still load, and still give their series.

use std::fs;

use labelgraft_tests::{Authority, Dir, run};

use crate::release::{command, path, read, served_by};

#[test]
fn each_ready_config_serves_every_line_that_it_served() {
    let configs: Vec<_> = fs::read_dir(path("config")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(configs.len(), 9);
    for config in configs {
        let name = config.file_stem().unwrap().to_string_lossy();
        let served = served_by(&config);
        for line in read(path(&format!("served/{name}.prom"))).lines() {
            assert!(served.lines().any(|now| now == line), "{name}.yaml lost {line}\nIt serves:\n{served}");
        }
    }
}

#[test]
fn every_key_of_the_config_and_the_web_config_is_taken() {
    let dir = Dir::new();
    for name in ["every-key.yaml", "web.yaml", "input/objects.yaml"] {
        dir.write(name, read(path(name)));
    }
    let authority = Authority::new("monitoring");
    let identity = authority.issue("localhost");
    dir.write("ca.crt", authority.certificate());
    dir.write("tls.crt", identity.certificate);
    dir.write("tls.key", identity.key);
    dir.write("token", "token");

    let checked = run(command("check --config every-key.yaml").current_dir(dir.path()));
    assert!(!checked.stderr.contains("was not checked"), "{}", checked.stderr);
    assert!(checked.success().contains("is valid"));
}
