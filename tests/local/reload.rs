//! Taking up a changed config without a restart.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::{Arc, Barrier};
use std::thread;

use labelgraft_tests::{
    Config, Dir, Exporter, Proxy, Signal, eventually, eventually_eq, labelgraft, objects,
};
use serde_json::json;

use crate::fixture::{SERIES, config, folder, serve};

/// A config that writes its own name on every series.
fn edition(exporter: &Exporter, name: &str) -> Config {
    config(exporter.url()).set("labels.edition", json!({"value": name}))
}

fn label(proxy: &Proxy, name: &str) -> String {
    proxy.scrape().one("load", &[]).label(name).to_owned()
}

fn reloads(proxy: &Proxy, result: &str) -> f64 {
    proxy.own("labelgraft_config_reloads_total", &[("result", result)])
}

#[test]
fn sighup_reloads_even_an_unchanged_file() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    proxy.dir.write(
        "objects.json",
        objects::list(&[objects::pod("lab", "train", "gpu-1", &[("team", "robots")])]),
    );
    proxy.process.signal(Signal::HUP);
    eventually_eq("robots", || label(&proxy, "team"));
    eventually_eq(1.0, || reloads(&proxy, "ok"));
}

#[test]
fn a_changed_file_brings_new_keys_and_routes() {
    let exporter = Exporter::serving(SERIES);
    let other = Exporter::serving("a 1\n");
    let proxy = serve(config(exporter.url()).upstream("old", "generic", other.url()));
    proxy.scrape();
    let changed =
        config(exporter.url()).upstream("new", "generic", other.url()).set("allow.pod_labels", "tier");
    proxy.dir.write("config.yaml", changed.to_string());

    eventually_eq(200, || proxy.get("/metrics/new").status);
    assert_eq!(proxy.get("/metrics/old").status, 404);
    assert_eq!(label(&proxy, "pod_label_tier"), "batch");
    eventually_eq(2.0, || proxy.own("labelgraft_joins_total", &[("upstream", "app"), ("result", "joined")]));
}

/// Publishes a config as the kubelet updates a ConfigMap's volume.
fn publish(dir: &Dir, version: &str, config: &Config) {
    let previous = fs::read_link(dir.join("..data"));
    dir.write(&format!("{version}/config.yaml"), config.to_string());
    symlink(version, dir.join("..data_tmp")).unwrap();
    fs::rename(dir.join("..data_tmp"), dir.join("..data")).unwrap();
    if let Ok(previous) = previous {
        fs::remove_dir_all(dir.path().join(previous)).unwrap();
    }
}

#[test]
fn a_configmaps_symlink_swap_is_followed_each_time() {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    publish(&dir, "..1", &edition(&exporter, "1"));
    let file = dir.join("config.yaml");
    symlink("..data/config.yaml", &file).unwrap();
    let proxy = Proxy::spawn(dir, labelgraft().args(["serve", "--config"]).arg(file)).ready();
    for name in ["2", "3"] {
        publish(&proxy.dir, &format!("..{name}"), &edition(&exporter, name));
        eventually_eq(name, || label(&proxy, "edition"));
    }
}

#[test]
fn a_bad_file_keeps_the_old_config_and_says_so() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(edition(&exporter, "1"));
    let next = || edition(&exporter, "2");
    let good = || proxy.own("labelgraft_config_last_reload_successful", &[]);
    assert_eq!(good(), 1.0);

    for (text, cause) in [
        (next().set("alow", json!({})).to_string(), "alow"),
        (next().set("kubernetes.objects", "absent.json").to_string(), "absent.json"),
        (String::new(), "upstreams"),
    ] {
        let failed = reloads(&proxy, "failed");
        let logged = proxy.process.logs().len();
        proxy.dir.write("config.yaml", text);
        eventually("the failure is counted", || reloads(&proxy, "failed") > failed && good() == 0.0);
        eventually("the cause is logged", || proxy.process.logs()[logged..].contains(cause));
        eventually("the cause is on the page", || proxy.get("/").text().contains(cause));
        assert_eq!((label(&proxy, "edition").as_str(), proxy.get("/-/ready").status), ("1", 200));
    }

    proxy.dir.write("config.yaml", next().to_string());
    eventually_eq("2", || label(&proxy, "edition"));
    eventually_eq(1.0, good);
}

#[test]
fn a_config_takes_effect_once_a_file_that_it_lacked_is_there() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(edition(&exporter, "1"));
    let next = edition(&exporter, "2").set("upstreams.app.authorization.credentials_file", "token");
    proxy.dir.write("config.yaml", next.to_string());
    eventually_eq(1.0, || reloads(&proxy, "failed"));
    proxy.dir.write("token", "first");
    eventually_eq("2", || label(&proxy, "edition"));
    assert_eq!(reloads(&proxy, "failed"), 1.0);
}

#[test]
fn a_key_that_needs_a_restart_is_named_in_the_log() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    proxy.dir.write("config.yaml", config(exporter.url()).set("limits.concurrent_scrapes", 3).to_string());
    eventually("the key is named", || {
        proxy
            .process
            .logs()
            .lines()
            .any(|line| line.contains("concurrent_scrapes") && line.contains("restart"))
    });
    assert_eq!(label(&proxy, "team"), "vision");
}

#[test]
fn a_scrape_in_flight_ends_with_the_config_that_it_began_with() {
    let gate = Arc::new(Barrier::new(2));
    let exporter = Exporter::scripted({
        let gate = gate.clone();
        move |connection| {
            connection.start_chunks()?;
            connection.chunk(SERIES)?;
            gate.wait();
            connection.chunk("load{namespace=\"lab\",pod=\"chat\"} 1\n")?;
            connection.chunk("")
        }
    });
    let proxy = serve(edition(&exporter, "1").set("allow.pod_labels", "tier"));
    thread::scope(|scope| {
        let scrape = scope.spawn(|| proxy.scrape());
        eventually("the scrape is in flight", || exporter.in_flight() == 1);
        proxy.dir.write("config.yaml", edition(&exporter, "2").to_string());
        eventually("the config is reloaded", || reloads(&proxy, "ok") > 0.0);
        gate.wait();
        scrape
            .join()
            .unwrap()
            .one("load", &[("pod", "chat"), ("edition", "1"), ("pod_label_tier", "online")]);
    });
}
