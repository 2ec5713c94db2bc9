//! The API server is away, comes back, or only seems to be there.

use std::time::Duration;

use labelgraft_tests::{ApiServer, Dir, Exporter, Proxy, Relay, eventually, eventually_eq, within};
use serde_json::json;

use crate::fixture::{column, config, pod, series};

#[test]
fn scrapes_get_503_until_the_first_sync() {
    let mut api = ApiServer::start();
    let exporter = Exporter::serving(series(&["train"]));
    api.create(&pod("train", "vision"));
    api.kill();
    let proxy = Proxy::start_in(Dir::new(), config(&api, &exporter));
    assert_eq!(["/metrics", "/-/ready", "/-/healthy"].map(|path| proxy.get(path).status), [503, 503, 200]);
    assert!(proxy.get("/-/ready").text().contains("pods"));

    api.restart();
    eventually("a scrape succeeds", || {
        let response = proxy.get("/metrics");
        response.status != 503 && {
            assert_eq!(response.metrics().one("load", &[]).label("team"), "vision");
            true
        }
    });
    assert_eq!(proxy.get("/-/ready").status, 200);
}

#[test]
fn labels_are_served_through_an_outage_and_what_was_missed_is_caught_up() {
    let mut api = ApiServer::start();
    let names = ["steady", "relabelled", "deleted", "recreated", "new"];
    let pods: Vec<_> = names[..4].iter().map(|name| api.create(&pod(name, "old"))).collect();
    let exporter = Exporter::serving(series(&names));
    let relay = Relay::to(api.address());
    let kubeconfig = api.kubeconfig_via(relay.address(), &api.account("proxy", &["pods", "nodes"]));
    let proxy =
        Proxy::serve(config(&api, &exporter).kubeconfig(&kubeconfig).set("kubernetes.deleted_grace", "1s"));
    let of_pods = |name| proxy.own(name, &[("resource", "pods")]);
    eventually_eq(1.0, || of_pods("labelgraft_apiserver_watch_up"));

    // The changes are made out of the proxy's sight, and the restart erases their events, so only
    // a new list can show them.
    relay.cut();
    api.patch(&pods[1], &json!({"metadata": {"labels": {"team": "new"}}}));
    api.delete(&pods[2]);
    api.delete(&pods[3]);
    api.create_all(&[pod("recreated", "new"), pod("new", "new")]);
    api.kill();
    relay.mend();

    eventually_eq(0.0, || of_pods("labelgraft_apiserver_watch_up"));
    let last_contact = of_pods("labelgraft_apiserver_last_contact_timestamp_seconds");
    assert_eq!(column(&proxy, "team"), ["old", "old", "old", "old", ""]);
    assert_eq!(["/-/ready", "/-/healthy"].map(|path| proxy.get(path).status), [200, 200]);
    assert!(of_pods("labelgraft_apiserver_errors_total") > 0.0);

    std::thread::scope(|scope| {
        scope.spawn(|| api.restart());
        eventually_eq(["old", "new", "", "new", "new"].as_slice(), || {
            let teams = column(&proxy, "team");
            assert!(teams[0] == "old" && !teams[1].is_empty() && !teams[3].is_empty(), "a gap: {teams:?}");
            teams
        });
    });
    eventually_eq(1.0, || of_pods("labelgraft_apiserver_watch_up"));
    eventually_eq(4.0, || of_pods("labelgraft_cache_objects"));
    assert!(of_pods("labelgraft_apiserver_last_contact_timestamp_seconds") > last_contact);
}

/// The slowest test: a watch is given up only after 75 seconds of silence.
#[test]
fn a_watch_that_goes_silent_is_replaced_and_a_quiet_one_is_not_taken_for_dead() {
    let api = ApiServer::start();
    let exporter = Exporter::serving(series(&["train"]));
    let train = api.create(&pod("train", "vision"));
    let relay = Relay::to(api.address());
    let kubeconfig = api.kubeconfig_via(relay.address(), &api.account("proxy", &["pods", "nodes"]));
    let direct = Proxy::serve(config(&api, &exporter));
    let relayed = Proxy::serve(config(&api, &exporter).kubeconfig(&kubeconfig));
    eventually_eq(2.0, || relayed.own("labelgraft_apiserver_watch_up", &[]));
    let of_nodes = |name| direct.own(name, &[("resource", "nodes")]);
    let first_contact = of_nodes("labelgraft_apiserver_last_contact_timestamp_seconds");

    relay.silence();
    api.patch(&train, &json!({"metadata": {"labels": {"team": "speech"}}}));
    eventually_eq(["speech"].as_slice(), || column(&direct, "team"));
    assert_eq!(column(&relayed, "team"), ["vision"]);
    within(Duration::from_secs(150), "the change arrives", || {
        std::thread::sleep(Duration::from_millis(500));
        column(&relayed, "team") == ["speech"]
    });

    // No node has changed in all that time.
    assert!(of_nodes("labelgraft_apiserver_last_contact_timestamp_seconds") > first_contact + 10.0);
    assert_eq!(
        ["labelgraft_apiserver_errors_total", "labelgraft_apiserver_lists_total"].map(of_nodes),
        [0.0, 1.0]
    );
}
