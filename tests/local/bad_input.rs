//! Bodies as exporters really write them, and responses that are no scrape at all.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use labelgraft_tests::{Client, Config, Dir, Exporter, Port, Proxy, TEXT, eventually_eq};
use serde_json::json;

use crate::fixture::{
    MIB, SERIES, ask, assert_recovers, assert_refused, config, connect, read_until_closed, series_of, serve,
    with_deadline,
};

#[test]
fn untidy_bodies_leave_in_the_plain_form() {
    let exporter = Exporter::serving("");
    let proxy = serve(config(exporter.url()));
    let cases: &[(&str, &[u8], &str)] = &[
        ("CRLF", b"# TYPE a gauge\r\na 1\r\n", "# TYPE a gauge\na 1\n"),
        ("a BOM", b"\xef\xbb\xbfa 1\n", "a 1\n"),
        ("blanks", b" \ta { b = \"c\" , d=\"e\" }  1\t2 \n", "a{b=\"c\",d=\"e\"} 1 2\n"),
        ("a trailing comma", b"a{b=\"c\",} 1\n", "a{b=\"c\"} 1\n"),
        ("no final newline", b"a 1", "a 1\n"),
        ("upper-case TYPE", b"# TYPE a GAUGE\na 1\n", "# TYPE a gauge\na 1\n"),
        ("repeated HELP", b"# HELP a one\n# HELP a two\na 1\n", "# HELP a one\na 1\n"),
        ("repeated TYPE", b"# TYPE a gauge\n# TYPE a counter\na 1\n", "# TYPE a gauge\na 1\n"),
        ("late TYPE", b"a 1\n# TYPE a gauge\n", "a 1\n"),
        ("info", b"# TYPE a info\na 1\n", "# TYPE a gauge\na 1\n"),
        ("stateset", b"# TYPE a stateset\na{a=\"on\"} 1\n", "# TYPE a gauge\na{a=\"on\"} 1\n"),
        ("unknown", b"# TYPE a unknown\na 1\n", "# TYPE a untyped\na 1\n"),
        ("an unknown escape", b"a{b=\"C:\\dir\"} 1\n", "a{b=\"C:\\\\dir\"} 1\n"),
        ("invalid UTF-8", b"a{b=\"\xff\"} 1\n", "a{b=\"\u{fffd}\"} 1\n"),
        ("quoted names", b"{\"a.b\",\"c.d\"=\"e\"} 1\n", "a_b{c_d=\"e\"} 1\n"),
        ("# EOF", b"a 1\n# EOF\n", "a 1\n"),
        ("the exporter's own repeats", b"a 1\na 2\n", "a 1\na 2\n"),
    ];
    for &(case, body, expected) in cases {
        exporter.serve(body);
        assert_eq!(proxy.scrape().text, expected, "{case}");
    }
}

#[test]
fn openmetrics_is_read_as_such_when_the_content_type_says_so() {
    let exporter = Exporter::scripted(|connection| {
        connection.respond(
            200,
            &[("Content-Type", "application/openmetrics-text; version=1.0.0; charset=utf-8")],
            "# TYPE a_seconds counter\n# UNIT a_seconds seconds\na_seconds_total 1 1.5 # {id=\"x\"} 1\n\
             # TYPE b info\nb_info 1\n# EOF\n",
        )
    });
    let response = serve(config(exporter.url())).get("/metrics");
    assert_eq!(response.header("Content-Type"), TEXT);
    assert_eq!(
        response.text(),
        "# TYPE a_seconds_total counter\na_seconds_total 1 1500\n# TYPE b_info gauge\nb_info 1\n"
    );
}

#[test]
fn lines_that_cannot_be_samples_are_dropped_and_counted() {
    let long = "x".repeat(2000);
    let exporter = Exporter::serving(format!(
        "first 1\ndriver 535.104.05\ntwice{{a=\"1\",a=\"2\"}} 1\nlong{{a=\"{long}\"}} 1\nopen{{a=\"1 1\nlate 1 noon\nlast 2\n"
    ));
    let proxy = serve(config(exporter.url()).set("limits.line_bytes", 1024));
    assert_eq!(proxy.scrape().text, "first 1\nlast 2\n");
    for reason in ["value", "repeated_label", "too_long", "syntax", "timestamp"] {
        eventually_eq((reason, 1.0), || {
            (reason, proxy.own("labelgraft_lines_dropped_total", &[("reason", reason)]))
        });
    }
}

#[test]
fn dropped_lines_are_logged_at_a_bounded_rate() {
    let exporter = Exporter::serving(format!("{SERIES}{}", "driver 535.104.05\n".repeat(200)));
    let proxy = serve(config(exporter.url()));
    let lines_before = proxy.process.logs().lines().count();
    for _ in 0..50 {
        proxy.scrape();
    }
    eventually_eq(10_000.0, || proxy.own("labelgraft_lines_dropped_total", &[]));
    let logged = proxy.process.logs().lines().count() - lines_before;
    assert!((1..25).contains(&logged), "{logged} lines were logged");
}

#[test]
fn a_200_that_is_no_exposition_is_a_502() {
    let exporter = Exporter::serving("");
    let proxy = serve(config(exporter.url()));
    let protobuf =
        "application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily; encoding=delimited";
    for (content_type, body, cause) in [
        ("text/html", "<html>\n<body>Please sign in</body>\n</html>\n", "sample"),
        ("application/json", "{\"error\": \"no such page\"}", "sample"),
        (TEXT, "# HELP driver The version.\ndriver 535.104.05\n", "sample"),
        (protobuf, "\x05\n\x01a\x18\x01", "protobuf"),
    ] {
        exporter.script(move |connection| connection.respond(200, &[("Content-Type", content_type)], body));
        assert_refused(&proxy.get("/metrics"), 502, cause);
    }
    assert_recovers(&proxy, &exporter);
}

#[test]
fn an_empty_200_stays_one() {
    let exporter = Exporter::serving("");
    let response = serve(config(exporter.url())).get("/metrics");
    assert_eq!((response.status, response.header("Content-Type"), response.text()), (200, TEXT, ""));
}

#[test]
fn a_refused_connection_is_a_502() {
    let closed = Port::reserve();
    let proxy = serve(config(format!("http://{}/metrics", closed.address())));
    assert_refused(&proxy.get("/metrics"), 502, "refused");
    eventually_eq(1.0, || proxy.own("labelgraft_scrapes_total", &[("result", "upstream_error")]));
}

#[test]
fn any_status_but_200_is_a_502_and_redirects_are_not_followed() {
    let exporter = Exporter::serving("");
    let elsewhere = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    for status in [204, 206, 301, 307, 401, 404, 500, 503] {
        let location = elsewhere.url();
        exporter.script(move |connection| connection.respond(status, &[("Location", &location)], SERIES));
        assert_refused(&proxy.get("/metrics"), 502, &status.to_string());
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_body_cut_short_is_a_502_however_it_was_framed() {
    let exporter = Exporter::serving("");
    let proxy = serve(config(exporter.url()));

    exporter.script(|connection| {
        connection.head(200, &[("Content-Length", "100")])?;
        connection.send("a 1\n")
    });
    assert_refused(&proxy.get("/metrics"), 502, "app");

    exporter.script(|connection| {
        connection.start_chunks()?;
        connection.chunk("a 1\n")
    });
    assert_refused(&proxy.get("/metrics"), 502, "app");

    // Where only the close ends the body, the final newline is all that tells 123 from 12345.
    exporter.script(|connection| {
        connection.head(200, &[])?;
        connection.send("a 1\nb 123")
    });
    assert_refused(&proxy.get("/metrics"), 502, "app");

    exporter.script(|connection| {
        connection.head(200, &[])?;
        connection.send("a 1\nb 12345\n")
    });
    assert_eq!(proxy.scrape().text, "a 1\nb 12345\n");
}

#[test]
fn a_failure_within_the_first_mib_has_a_status_and_a_later_one_aborts_the_response() {
    let exporter = Exporter::serving("");
    let proxy = serve(config(exporter.url()));
    let cut_after = |bytes| {
        exporter.script(move |connection| {
            connection.start_chunks()?;
            connection.chunk(series_of(bytes))
        });
    };

    cut_after(MIB / 2);
    assert_refused(&proxy.get("/metrics"), 502, "app");

    cut_after(3 * MIB);
    let bytes = read_until_closed(&mut ask(&proxy, "/metrics", ""));
    assert!(bytes.starts_with(b"HTTP/1.1 200"));
    assert!(!bytes.ends_with(b"0\r\n\r\n"), "the response has a last chunk");
    assert!(Client::new().try_get(&proxy.url("/metrics")).is_err());
    eventually_eq(3.0, || proxy.own("labelgraft_scrapes_total", &[("result", "upstream_error")]));
    assert_recovers(&proxy, &exporter);
}

#[test]
fn an_http_1_0_scraper_cannot_take_an_aborted_response_for_a_whole_one() {
    let exporter = Exporter::scripted(|connection| {
        connection.start_chunks()?;
        connection.chunk(series_of(3 * MIB))
    });
    let proxy = serve(config(exporter.url()));
    // This is what nginx speaks to its upstreams by default. It has no chunks to leave out.
    let mut socket = connect(&proxy);
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let mut bytes = Vec::new();
    let ended_cleanly = socket.read_to_end(&mut bytes).is_ok();
    assert!(
        !(ended_cleanly && bytes[9..].starts_with(b"200")),
        "{} bytes ended with a clean close",
        bytes.len()
    );
}

#[test]
fn body_bytes_allows_that_many_and_no_more() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()).set("limits.body_bytes", SERIES.len()));
    assert_eq!(proxy.scrape().samples.len(), 1);
    exporter.serve(format!("{SERIES}\n"));
    assert_refused(&proxy.get("/metrics"), 502, "body_bytes");
    eventually_eq(1.0, || proxy.own("labelgraft_scrapes_total", &[("result", "limit")]));
}

#[test]
fn the_upstreams_timeout_gives_a_504_and_a_scraper_cannot_lengthen_it() {
    let exporter = Exporter::scripted(|connection| connection.stall());
    let proxy = serve(config(exporter.url()).set("upstreams.app.timeout", "300ms"));
    assert_refused(&proxy.get("/metrics"), 504, "app");
    assert_refused(&with_deadline("3600").get(&proxy.url("/metrics")), 504, "app");
    eventually_eq(2.0, || proxy.own("labelgraft_scrapes_total", &[("result", "timeout")]));
}

#[test]
fn the_scrapers_deadline_shortens_the_timeout_by_a_tenth_more() {
    let exporter = Exporter::scripted(|connection| connection.stall());
    let proxy = serve(config(exporter.url()).set("upstreams.app.timeout", "1h"));
    let start = Instant::now();
    assert_refused(&with_deadline("1.0").get(&proxy.url("/metrics")), 504, "app");
    assert!(start.elapsed() >= Duration::from_millis(900));
}

#[test]
fn nonsense_in_the_deadline_header_is_ignored() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    for seconds in ["", "soon", "-1", "0", "NaN", "inf", "1e300", "18446744073709551615"] {
        assert_eq!(with_deadline(seconds).get(&proxy.url("/metrics")).status, 200, "{seconds:?}");
    }
}

#[test]
fn nothing_is_served_from_a_cache_that_has_never_synced() {
    let exporter = Exporter::serving(SERIES);
    let closed = Port::reserve();
    let dir = Dir::new();
    let kubeconfig = json!({
        "current-context": "away",
        "contexts": [{"name": "away", "context": {"cluster": "away"}}],
        "clusters": [{"name": "away", "cluster": {"server": format!("http://{}", closed.address())}}],
    });
    let config = Config::new().kubeconfig(&dir.write("kubeconfig", kubeconfig.to_string()));
    let proxy = Proxy::start_in(dir, config.upstream("app", "generic", exporter.url()));

    assert_refused(&proxy.get("/metrics"), 503, "pods");
    assert_eq!(
        [proxy.get("/-/ready").status, proxy.get("/-/healthy").status, proxy.get("/").status],
        [503, 200, 200]
    );
    assert_eq!(proxy.own("labelgraft_cache_synced", &[]), 0.0);
    eventually_eq(1.0, || proxy.own("labelgraft_scrapes_total", &[("result", "not_ready")]));
    assert!(exporter.requests().is_empty());
}

#[test]
fn a_series_of_an_unknown_pod_gets_its_node_and_namespace_only() {
    let exporter = Exporter::serving("load{namespace=\"lab\",pod=\"gone\",node=\"gpu-1\"} 1\n");
    let proxy = serve(config(exporter.url()).set("allow.everywhere", "*"));
    assert_eq!(
        json!(proxy.scrape().one("load", &[]).labels),
        json!({
            "namespace": "lab", "pod": "gone", "node": "gpu-1",
            "node_label_pool": "a100", "namespace_label_cost_center": "cc-1",
        })
    );
}
