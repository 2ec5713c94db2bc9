//! Starting and stopping: flags, logs, exit codes and SIGTERM.

use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Barrier};
use std::thread;

use labelgraft_tests::{
    Client, Config, Dir, Exporter, Port, Process, Proxy, Signal, eventually, labelgraft, objects, run,
    run_with_input,
};
use serde_json::{Value, json};

use crate::fixture::{SERIES, ask, config, connect, folder, serve};

#[test]
fn flags_alone_are_enough() {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    let mut command = labelgraft();
    command
        .current_dir(dir.path())
        .args(["serve", "--objects=objects.json", "--node=gpu-1"])
        .args(["--pod-labels=team,tier", "--node-labels=pool", "--namespace-labels=cost-center"])
        .arg(format!("--upstream=cadvisor={}", exporter.url()));
    let scrape = Proxy::spawn(dir, &mut command).ready().get("/metrics/cadvisor").metrics();
    scrape.one("load", &[("pod_label_team", "vision"), ("pod_label_tier", "batch")]);
    scrape.one("load", &[("node_label_pool", "a100"), ("namespace_label_cost_center", "cc-1")]);
}

#[test]
fn flags_win_over_the_file_and_still_do_after_a_reload() {
    let from_file = Exporter::serving(SERIES);
    let from_flag = Exporter::serving(SERIES);
    let dir = folder();
    let unused = Port::reserve();
    let other = objects::pod("lab", "train", "gpu-2", &[("team", "robots"), ("tier", "spot")]);
    dir.write("other.json", objects::list(&[other]));
    let config = Config::new()
        .upstream("generic", "generic", from_file.url())
        .set("listen", unused.address().to_string())
        .set("kubernetes", json!({"objects": "objects.json", "node": "gpu-1"}))
        .set("allow.pod_labels", "team");
    dir.write("config.yaml", config.to_string());
    let mut command = labelgraft();
    command
        .current_dir(dir.path())
        .args(["serve", "--config=config.yaml", "--objects=other.json", "--node=gpu-2", "--pod-labels=tier"])
        .arg(format!("--upstream=generic={}", from_flag.url()));
    let proxy = Proxy::spawn(dir, &mut command).ready();

    let expected = [("team", "robots"), ("pod_label_tier", "spot"), ("pod_label_team", "")];
    proxy.scrape().one("load", &expected);
    proxy.dir.write("config.yaml", config.set("labels.edition", json!({"value": "second"})).to_string());
    eventually("the file is reloaded", || proxy.scrape().one("load", &expected).label("edition") == "second");
    assert!(from_file.requests().is_empty());
    assert!(TcpStream::connect(unused.address()).is_err());
}

#[test]
fn json_logs_name_the_port_that_the_kernel_chose() {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    let file = dir.write("config.yaml", config("${EXPORTER}").set("listen", "127.0.0.1:0").to_string());
    let process = Process::spawn(
        labelgraft()
            .args(["serve", "--log-format=json", "--config"])
            .arg(file)
            .env("EXPORTER", exporter.url()),
    );
    eventually("it logs its address", || {
        process.logs().contains("listening") && process.logs().ends_with('\n')
    });

    let logs = process.logs();
    let events: Vec<Value> = logs.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let address = events.iter().find_map(|event| event.get("fields").unwrap_or(event)["address"].as_str());
    let url = format!("http://{}/metrics", address.expect(&logs));
    eventually("it serves there", || Client::new().get(&url).text().contains("team=\"vision\""));
}

#[test]
fn bad_usage_and_bad_configs_exit_with_2() {
    let dir = Dir::new();
    dir.write("typo.yaml", "upstream: {}\n");
    for (arguments, cause) in [
        (&["serve", "--no-such-flag"][..], "--no-such-flag"),
        (&["serve"], "upstream"),
        (&["serve", "--upstream=dcmg=http://127.0.0.1/metrics"], "dcgm"),
        (&["serve", "--config=typo.yaml"], "upstreams"),
        (&["serve", "--config=absent.yaml"], "absent.yaml"),
    ] {
        let finished = run(labelgraft().current_dir(dir.path()).args(arguments));
        assert_eq!((finished.code, finished.stdout.as_str()), (Some(2), ""), "{arguments:?}");
        assert!(finished.stderr.contains(cause), "{arguments:?}: {}", finished.stderr);
    }
}

#[test]
fn failures_at_run_time_exit_with_1() {
    let exporter = Exporter::serving(SERIES);
    let dir = folder();
    dir.write("config.yaml", config(exporter.url()).to_string());
    let command = |name| {
        let mut command = labelgraft();
        command.current_dir(dir.path()).args([name, "--config=config.yaml"]);
        command
    };

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let mut server = Process::spawn(command("serve").args(["--listen", &address]));
    assert_eq!(server.exit_code(), Some(1));
    assert!(server.logs().contains(&address), "{}", server.logs());

    let enriched = run_with_input(command("enrich").arg("--objects=objects.json"), "<html>Sign in</html>\n");
    assert_eq!((enriched.code, enriched.stdout.as_str()), (Some(1), ""));
}

#[test]
fn sigterm_stops_new_connections_and_finishes_the_scrape_in_flight() {
    let gate = Arc::new(Barrier::new(2));
    let exporter = Exporter::scripted({
        let gate = gate.clone();
        move |connection| {
            gate.wait();
            connection.ok(SERIES)
        }
    });
    let mut proxy = serve(config(exporter.url()));
    thread::scope(|scope| {
        let scrape = scope.spawn(|| proxy.scrape());
        eventually("the scrape is in flight", || exporter.in_flight() == 1);
        proxy.process.signal(Signal::TERM);
        eventually("the port is closed", || TcpStream::connect(proxy.address()).is_err());
        gate.wait();
        scrape.join().unwrap().one("load", &[("team", "vision")]);
    });
    assert_eq!(proxy.process.exit_code(), Some(0));
}

#[test]
fn idle_connections_do_not_hold_up_a_stop() {
    let exporter = Exporter::serving(SERIES);
    for signal in [Signal::TERM, Signal::INT] {
        let mut proxy = serve(config(exporter.url()));
        let _idle = [connect(&proxy), ask(&proxy, "/-/healthy", "")];
        proxy.scrape();
        proxy.process.signal(signal);
        assert_eq!(proxy.process.exit_code(), Some(0));
    }
}
