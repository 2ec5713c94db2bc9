//! Reloads that need the cache to hold more than it does.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

use labelgraft_tests::{ApiServer, Exporter, Proxy, Signal, eventually, eventually_eq, objects};
use serde_json::json;

use crate::fixture::{column, config, pod, series};

const LAST: u32 = 6;

/// Scrapes once, checks that it is wholly of one edition, and says which.
fn whole_edition(proxy: &Proxy) -> u32 {
    let scrape = proxy.scrape();
    let edition = scrape.samples[0].label("edition");
    for sample in &scrape.samples {
        let copied: Vec<_> = sample.labels.keys().filter(|name| name.contains("_key_")).collect();
        let mut expected: Vec<_> = ["pod_label", "node_label", "namespace_label"]
            .iter()
            .flat_map(|source| (0..edition.parse().unwrap()).map(move |n: u32| format!("{source}_key_{n}")))
            .collect();
        expected.sort();
        assert_eq!((sample.label("edition"), copied), (edition, expected.iter().collect()), "{sample:?}");
    }
    edition.parse().unwrap()
}

#[test]
fn under_constant_scraping_no_reload_fails_a_scrape_or_shows_half_a_config() {
    let api = ApiServer::start();
    let keys: Vec<_> = (0..LAST).map(|n| format!("key-{n}")).collect();
    let labels: Vec<_> = keys.iter().map(|key| (key.as_str(), "set")).collect();
    let names: Vec<_> = (0..600).map(|n| format!("pod-{n}")).collect();
    api.create_all(&[objects::namespace("lab", &labels), objects::node("gpu-1", &labels)]);
    // More pods than one page of a list holds, with series for both ends.
    let mut pods: Vec<_> = names.iter().map(|name| objects::pod("lab", name, "gpu-1", &labels)).collect();
    pods.iter_mut().for_each(|pod| pod["status"] = json!(null));
    api.create_all(&pods);
    let exporter =
        Exporter::serving(series(&["pod-0", "pod-300", "pod-599", "pod-99"]).replace("default", "lab"));

    // Edition N allows N keys everywhere, so the first does not even watch namespaces.
    let edition = |n: u32| {
        config(&api, &exporter)
            .set("allow.everywhere", &keys[..n as usize])
            .set("labels.edition", json!({"value": n}))
    };
    let proxy = Proxy::serve(edition(0));
    let seen = AtomicU32::new(0);
    thread::scope(|scope| {
        let reloader = scope.spawn(|| {
            for n in [1, 2, 3, 0, 4, 2, LAST] {
                proxy.dir.write("config.yaml", edition(n).to_string());
                if n % 2 == 0 {
                    proxy.process.signal(Signal::HUP);
                }
                eventually_eq(n, || seen.load(SeqCst));
            }
        });
        while !reloader.is_finished() {
            seen.store(whole_edition(&proxy), SeqCst);
        }
    });
    assert_eq!(proxy.own("labelgraft_config_reloads_total", &[("result", "failed")]), 0.0);
}

#[test]
fn a_wider_config_waits_for_its_rights_and_forgets_no_deleted_pod() {
    let api = ApiServer::start();
    let exporter = Exporter::serving(series(&["train", "ended"]));
    let train = api.create(&pod("train", "vision"));
    let ended = api.create(&pod("ended", "robots"));
    let kubeconfig = api.kubeconfig(&api.account("proxy", &["pods", "nodes"]));
    let narrow = config(&api, &exporter).kubeconfig(&kubeconfig).set("kubernetes.deleted_grace", "1h");
    let proxy = Proxy::serve(&narrow);
    api.delete(&ended);
    eventually_eq(1.0, || proxy.own("labelgraft_cache_objects", &[("state", "deleted")]));

    let wide = narrow
        .set("labels.space", "namespace.labels.kubernetes.io/metadata.name")
        .set("labels.edition", json!({"value": "wide"}));
    proxy.dir.write("config.yaml", wide.to_string());
    eventually_eq(1.0, || proxy.own("labelgraft_config_reload_pending", &[]));
    eventually("the missing right is logged", || proxy.process.logs().contains("list namespaces"));
    eventually("it is on the page", || proxy.get("/").text().contains("list namespaces"));

    // Meanwhile the old config is in force, on a cache that is still kept current.
    api.patch(&train, &json!({"metadata": {"labels": {"team": "speech"}}}));
    eventually_eq(["speech", "robots"].as_slice(), || column(&proxy, "team"));
    assert_eq!(column(&proxy, "edition"), ["", ""]);
    assert_eq!(proxy.get("/-/ready").status, 200);

    api.grant("proxy", &["list", "watch"], "namespaces");
    eventually_eq(["wide"; 2].as_slice(), || column(&proxy, "edition"));
    assert_eq!(column(&proxy, "space"), ["default"; 2]);
    assert_eq!(column(&proxy, "team"), ["speech", "robots"]);
    eventually_eq(0.0, || proxy.own("labelgraft_config_reload_pending", &[]));
}
