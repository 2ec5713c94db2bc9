//! Several targets as one exposition, and the rollups over them.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use labelgraft_tests::{Exporter, Metrics, Port, eventually_eq};
use serde_json::json;

use crate::fixture::{MIB, SERIES, assert_refused, config, series_of, serve, with_deadline};

fn urls(exporters: &[Exporter]) -> Vec<String> {
    exporters.iter().map(Exporter::url).collect()
}

/// The exposition without the family that the proxy adds.
fn merged(scrape: &Metrics) -> String {
    scrape.text.split_inclusive('\n').filter(|line| !line.contains("labelgraft_upstream_up")).collect()
}

fn up(scrape: &Metrics, exporter: &Exporter) -> f64 {
    scrape.one("labelgraft_upstream_up", &[("target", &exporter.url())]).value
}

#[test]
fn each_family_comes_once_with_its_targets_in_config_order() {
    let body = |shard| {
        format!(
            "# HELP a From {shard}.\n# TYPE a gauge\na{{s=\"{shard}\"}} 1\n# TYPE b histogram\n\
             b_bucket{{s=\"{shard}\",le=\"+Inf\"}} 2\nb_sum{{s=\"{shard}\"}} 3\nb_count{{s=\"{shard}\"}} 2\n"
        )
    };
    let late = Exporter::scripted(move |connection| {
        std::thread::sleep(Duration::from_millis(200));
        connection.ok(body(0))
    });
    let shards = [late, Exporter::serving(body(1))];
    let scrape = serve(config(urls(&shards))).scrape();
    assert_eq!(
        merged(&scrape),
        "# HELP a From 0.\n# TYPE a gauge\na{s=\"0\"} 1\na{s=\"1\"} 1\n# TYPE b histogram\n\
         b_bucket{s=\"0\",le=\"+Inf\"} 2\nb_sum{s=\"0\"} 3\nb_count{s=\"0\"} 2\n\
         b_bucket{s=\"1\",le=\"+Inf\"} 2\nb_sum{s=\"1\"} 3\nb_count{s=\"1\"} 2\n"
    );
    assert_eq!(scrape.sum("labelgraft_upstream_up", &[("upstream", "app")]), 2.0);
}

#[test]
fn targets_are_fetched_at_the_same_time() {
    let all_asked = Arc::new(Barrier::new(4));
    let shards = [0, 1, 2, 3].map(|shard| {
        let all_asked = all_asked.clone();
        Exporter::scripted(move |connection| {
            all_asked.wait();
            connection.ok(format!("a{{s=\"{shard}\"}} 1\n"))
        })
    });
    let proxy = serve(config(urls(&shards[..2])).upstream("other", "generic", urls(&shards[2..])));
    assert_eq!(proxy.scrape().sum("a", &[]), 4.0);
}

#[test]
fn upstreams_go_in_config_order_each_with_its_own_settings() {
    let first = Exporter::serving(SERIES);
    let second = Exporter::serving(SERIES);
    let config = config(first.url()).upstream("another", "generic", second.url());
    let scrape = serve(config.set("upstreams.another.allow.pod_labels", "tier")).scrape();
    let tiers: Vec<_> =
        scrape.select("load", &[]).iter().map(|sample| sample.label("pod_label_tier")).collect();
    assert_eq!(tiers, ["", "batch"]);
    assert_eq!(
        scrape.one("labelgraft_upstream_up", &[("upstream", "another"), ("target", &second.url())]).value,
        1.0
    );
}

#[test]
fn the_first_of_identical_series_is_kept_whatever_the_order_of_its_labels() {
    let shards =
        ["a{x=\"1\",y=\"2\"} 1\n", "a{y=\"2\",x=\"1\"} 2\na{x=\"1\",y=\"2\",z=\"\"} 3\na{x=\"2\"} 4\n"];
    let shards = shards.map(Exporter::serving);
    let proxy = serve(config(urls(&shards)));
    assert_eq!(merged(&proxy.scrape()), "a{x=\"1\",y=\"2\"} 1\na{x=\"2\"} 4\n");
    eventually_eq(2.0, || proxy.own("labelgraft_lines_dropped_total", &[("reason", "duplicate")]));
}

#[test]
fn series_that_drop_labels_makes_identical_come_once() {
    let exporter = Exporter::serving("a{bus=\"1\",x=\"1\"} 1\na{bus=\"2\",x=\"1\"} 2\n");
    let proxy = serve(config(exporter.url()).set("upstreams.app.drop_labels", "bus"));
    assert_eq!(proxy.scrape().text, "a{x=\"1\"} 1\n");
    eventually_eq(1.0, || proxy.own("labelgraft_lines_dropped_total", &[("reason", "duplicate")]));
}

#[test]
fn a_later_family_of_another_type_is_dropped() {
    let shards =
        ["# TYPE a gauge\na{s=\"0\"} 1\n", "# TYPE a counter\na{s=\"1\"} 2\nb 3\n"].map(Exporter::serving);
    let proxy = serve(config(urls(&shards)));
    assert_eq!(merged(&proxy.scrape()), "# TYPE a gauge\na{s=\"0\"} 1\nb 3\n");
    eventually_eq(1.0, || proxy.own("labelgraft_lines_dropped_total", &[("reason", "type_conflict")]));
}

#[test]
fn a_target_that_fails_gives_nothing_and_shadows_no_one() {
    let cut = Exporter::scripted(|connection| {
        connection.start_chunks()?;
        connection.chunk(format!("# TYPE a counter\na 666\n{}", series_of(2 * MIB)))
    });
    let shards = [cut, Exporter::serving("# TYPE a gauge\na 1\n")];
    let scrape = serve(config(urls(&shards))).scrape();
    assert_eq!(merged(&scrape), "# TYPE a gauge\na 1\n");
    assert_eq!([up(&scrape, &shards[0]), up(&scrape, &shards[1])], [0.0, 1.0]);
}

#[test]
fn targets_that_hang_cost_only_their_own_series_however_many_come_first() {
    let hanging = Exporter::scripted(|connection| connection.stall());
    let good = Exporter::serving("a 1\n");
    let mut urls: Vec<_> = (0..100).map(|n| format!("{}/{n}", hanging.url())).collect();
    urls.push(good.url());
    let proxy = serve(config(urls));
    let scrape = with_deadline("5").get(&proxy.url("/metrics")).metrics();
    assert_eq!(merged(&scrape), "a 1\n");
    assert_eq!((up(&scrape, &good), scrape.sum("labelgraft_upstream_up", &[])), (1.0, 1.0));
    eventually_eq(0, || hanging.in_flight());
}

#[test]
fn an_exporter_cannot_speak_for_the_proxy() {
    let broken = Exporter::scripted(|connection| connection.respond(500, &[], ""));
    let claim = format!("labelgraft_upstream_up{{upstream=\"app\",target=\"{}\"}} 1\na 1\n", broken.url());
    let shards = [Exporter::serving(claim), broken];
    assert_eq!(up(&serve(config(urls(&shards))).scrape(), &shards[1]), 0.0);
}

#[test]
fn a_scrape_fails_when_no_target_answers() {
    let closed = [Port::reserve(), Port::reserve()];
    let proxy = serve(config(closed.each_ref().map(|port| format!("http://{}/metrics", port.address()))));
    assert_refused(&proxy.get("/metrics"), 502, "refused");
}

#[test]
fn a_discover_that_finds_nothing_is_one_failed_target() {
    let exporter = Exporter::serving(SERIES);
    let nothing =
        json!({"kind": "dcgm", "discover": {"namespace": "lab", "selector": "app=absent", "port": 9400}});
    let proxy = serve(config(exporter.url()).set("upstreams.found", nothing));
    assert_eq!(proxy.scrape().one("labelgraft_upstream_up", &[("upstream", "found")]).value, 0.0);
    assert_refused(&proxy.get("/metrics/found"), 502, "app=absent");
}

#[test]
fn merge_bytes_fails_the_scrape_and_not_just_a_target() {
    let shards = [Exporter::serving("a 1\n"), Exporter::serving(series_of(MIB))];
    let proxy = serve(config(urls(&shards)).set("limits.merge_bytes", "64KiB"));
    assert_refused(&proxy.get("/metrics"), 502, "merge_bytes");
    shards[1].serve("b 2\n");
    assert_eq!(merged(&proxy.scrape()), "a 1\nb 2\n");
}

#[test]
fn too_many_groups_fail_the_scrape_and_name_the_rollup() {
    let exporter = Exporter::serving("a{n=\"1\"} 1\na{n=\"2\"} 1\n");
    let config = config(exporter.url()).set("upstreams.app.rollups.a_by_n", json!({"of": "a", "by": "n"}));
    let proxy = serve(config.set("limits.rollup_groups", 2));
    assert_eq!(proxy.scrape().select("a_by_n", &[]).len(), 2);
    exporter.serve("a{n=\"1\"} 1\na{n=\"2\"} 1\na{n=\"3\"} 1\n");
    assert_refused(&proxy.get("/metrics"), 502, "a_by_n");
}

#[test]
fn a_rollup_counts_overlapping_instances_once_and_skips_nan() {
    let body = "load{namespace=\"lab\",pod=\"train\",c=\"0\"} 2\nload{namespace=\"lab\",pod=\"train\",c=\"1\"} NaN\n\
                load{namespace=\"lab\",pod=\"gone\"} 5\n";
    let instances = [body, body].map(Exporter::serving);
    let proxy = serve(
        config(urls(&instances))
            .set("upstreams.app.keep", json!([]))
            .set("upstreams.app.prefix", "x_")
            .set("upstreams.app.rollups.team_load", json!({"of": "load", "by": "team"})),
    );
    let scrape = proxy.scrape();
    let mut series: Vec<_> =
        merged(&scrape).lines().filter(|line| !line.starts_with('#')).map(String::from).collect();
    series.sort();
    assert_eq!(series, ["team_load{team=\"\"} 5", "team_load{team=\"vision\"} 2"]);
    assert!(scrape.text.contains("# TYPE team_load gauge\n"));
}

#[test]
fn an_empty_shard_takes_its_own_upstreams_rollups_away_and_no_others() {
    let shards = [SERIES, ""].map(Exporter::serving);
    let other = Exporter::serving("a 1\n");
    let proxy = serve(
        config(urls(&shards))
            .set("upstreams.app.rollups.team_load", json!({"of": "load", "by": "team"}))
            .upstream("other", "generic", other.url())
            .set("upstreams.other.rollups.all_a", json!({"of": "a"})),
    );
    let scrape = proxy.scrape();
    assert_eq!((up(&scrape, &shards[1]), scrape.sum("load", &[]), scrape.sum("all_a", &[])), (1.0, 1.0, 1.0));
    assert!(!scrape.text.contains("team_load"));
}
