//! The page at `/`, in a real browser.

use std::time::SystemTime;

use labelgraft_simulator::Cluster;
use labelgraft_tests::browser::{LOWEST_CONTRAST, Scheme, evaluate, render};
use labelgraft_tests::{Config, Dir, Exporter, Proxy, objects};
use serde_json::json;

#[test]
fn the_demos_page_maps_every_gpu_and_names_every_holder() {
    let demo = Proxy::demo();
    let scrape = demo.scrape();
    let page = evaluate(
        &demo,
        Scheme::Light,
        "{
            cards: all('.card').map(card => ({uuid: card.title, text: card.innerText})),
            borders: ['free', 'busy', 'idle', 'busy-with-no-holder']
                .map(state => getComputedStyle(all('.card.' + state)[0]).border),
            upstreams: all('#upstreams tr').slice(1).map(row => [row.cells[0].innerText, row.cells[2].innerText]),
            pages: all('#pages a').map(link => link.getAttribute('href')),
            suspects: all('.suspect').length,
            rules: all('#rules td:first-child').map(cell => cell.innerText),
            scripts: all('script:not(#probe)').length,
            fetched: performance.getEntriesByType('resource').map(entry => entry.name),
            overflows: document.documentElement.scrollWidth > innerWidth,
        }",
    );

    let cards = page["cards"].as_array().unwrap();
    assert_eq!(cards.len(), Cluster::demo(SystemTime::now()).physical_gpus());
    for row in scrape.select("labelgraft_gpu_share", &[]).iter().filter(|row| !row.label("pod").is_empty()) {
        let card = cards.iter().find(|card| card["uuid"] == row.label("UUID")).unwrap();
        let holder = format!("{}/{}", row.label("namespace"), row.label("pod"));
        assert!(card["text"].as_str().unwrap().contains(&holder), "{holder} is not on {card}");
        let owner = format!("{} · {}", row.label("team"), row.label("user"));
        assert!(card["text"].as_str().unwrap().contains(&owner), "{owner} is not on {card}");
    }

    let borders = page["borders"].as_array().unwrap();
    assert!(
        (1..borders.len()).all(|n| !borders[..n].contains(&borders[n])),
        "two states look alike: {borders:?}"
    );
    assert_eq!(
        page["upstreams"],
        json!([
            ["/metrics/dcgm", "ok"],
            ["/metrics/ksm", "ok"],
            ["/metrics/amd", "ok"],
            ["/metrics/volcano", "ok"]
        ])
    );
    assert_eq!(page["pages"], json!(["cluster", "nodes", "jobs", "people"]));
    assert_ne!(page["suspects"], 0);
    assert!(page["rules"].as_array().unwrap().contains(&json!("team")));
    assert_eq!(json!([page["scripts"], page["fetched"], page["overflows"]]), json!([0, [], false]));
}

#[test]
fn all_text_is_readable_in_light_and_in_dark() {
    let demo = Proxy::demo();
    demo.scrape();
    let question = format!("[getComputedStyle(document.body).backgroundColor, {LOWEST_CONTRAST}]");
    let [light, dark] = [Scheme::Light, Scheme::Dark].map(|scheme| evaluate(&demo, scheme, &question));
    assert_ne!(light[0], dark[0]);
    assert!(light[1].as_f64() >= Some(4.5) && dark[1].as_f64() >= Some(4.5), "{light} and {dark}");
}

#[test]
fn text_from_the_cluster_stays_text() {
    let hostile = |place: &str| {
        format!("\"'><img id={place} src=x onerror=document.title=1><script>document.title=1</script>")
    };
    let [uuid, gpu, model, namespace, pod, node, rule] =
        ["uuid", "gpu", "model", "namespace", "pod", "node", "rule"].map(hostile);
    let exporter = Exporter::serving(format!(
        "DCGM_FI_DEV_GPU_UTIL{{UUID={uuid:?},gpu={gpu:?},modelName={model:?},namespace={namespace:?},pod={pod:?},Hostname={node:?}}} 50\n{}\n",
        hostile("line")
    ));
    let dir = Dir::new();
    let mut suspect = objects::pod(&namespace, &hostile("suspect"), &node, &[]);
    suspect["spec"]["containers"][0]["securityContext"] = json!({"privileged": true});
    dir.write("objects.json", objects::list(&[objects::node(&node, &[]), suspect]));
    let config = Config::new()
        .set("kubernetes.objects", "objects.json")
        .set("labels.fixed", json!({"value": rule}))
        .upstream("dcgm", "dcgm", exporter.url());
    let proxy = Proxy::serve_in(dir, config);
    proxy.scrape();

    let page = evaluate(
        &proxy,
        Scheme::Light,
        "[document.title, all('img, script:not(#probe)').length, all('.card')[0].title, document.body.innerText]",
    );
    assert_eq!(json!([page[0], page[1], page[2]]), json!(["labelgraft", 0, uuid]));
    for text in [gpu, model, namespace, pod, node, hostile("suspect")] {
        assert!(page[3].as_str().unwrap().contains(&text), "{text} is not shown in {}", page[3]);
    }

    // And as it is really served, where a policy stands behind the escaping.
    assert!(proxy.get("/").header("Content-Security-Policy").contains("default-src 'none'"));
    let document = render(&proxy.url("/"), Scheme::Light);
    assert!(document.contains("<title>labelgraft</title>") && document.contains("&lt;img id=rule"));
}
