//! Scrapers that are slow, idle, gone or many.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use labelgraft_tests::{Exporter, Proxy, eventually, eventually_eq, within};

use crate::fixture::{
    MIB, SERIES, ask, assert_recovers, assert_refused, config, connect, read_until_closed, series_of, serve,
    with_deadline,
};

/// A proxy that would wait far longer than any test for its upstream.
fn patient(exporter: &Exporter) -> Proxy {
    serve(config(exporter.url()).set("upstreams.app.timeout", "1h").set("limits.concurrent_scrapes", 1))
}

fn endless() -> Exporter {
    Exporter::scripted(|connection| {
        let block = series_of(MIB / 16);
        connection.start_chunks()?;
        loop {
            connection.chunk(&block)?;
        }
    })
}

#[track_caller]
fn assert_abandoned(proxy: &Proxy, exporter: &Exporter) {
    within(Duration::from_secs(60), "the upstream request ends", || exporter.in_flight() == 0);
    eventually_eq(1.0, || proxy.own("labelgraft_scrapes_total", &[("result", "abandoned")]));
    assert_recovers(proxy, exporter);
}

#[test]
fn the_upstream_request_ends_when_the_scraper_leaves_before_any_answer() {
    let exporter = Exporter::scripted(|connection| connection.stall());
    let proxy = patient(&exporter);
    let scraper = ask(&proxy, "/metrics", "");
    eventually("the scrape is in flight", || exporter.in_flight() == 1);
    drop(scraper);
    assert_abandoned(&proxy, &exporter);
}

#[test]
fn the_upstream_request_ends_when_the_scraper_leaves_in_mid_stream() {
    let exporter = endless();
    let proxy = patient(&exporter);
    ask(&proxy, "/metrics", "").read_exact(&mut vec![0; 2 * MIB]).unwrap();
    assert_abandoned(&proxy, &exporter);
}

#[test]
fn the_upstream_request_ends_when_the_scraper_leaves_a_stream_that_has_stalled() {
    let exporter = Exporter::scripted(|connection| {
        connection.start_chunks()?;
        connection.chunk(series_of(2 * MIB))?;
        connection.stall()
    });
    let proxy = patient(&exporter);
    let mut scraper = ask(&proxy, "/metrics", "");
    scraper.read_exact(&mut vec![0; MIB]).unwrap();
    // Read all there is, so that the proxy has no write left that could fail.
    scraper.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
    scraper.read_to_end(&mut Vec::new()).unwrap_err();
    drop(scraper);
    assert_abandoned(&proxy, &exporter);
}

#[test]
fn every_request_of_a_merge_ends_when_the_scraper_leaves() {
    let exporter = Exporter::scripted(|connection| connection.stall());
    let urls = [0, 1, 2].map(|shard| format!("{}/{shard}", exporter.url()));
    let proxy = serve(config(urls).set("upstreams.app.timeout", "1h"));
    let scraper = ask(&proxy, "/metrics", "");
    eventually("all shards are asked", || exporter.in_flight() == 3);
    drop(scraper);
    assert_abandoned(&proxy, &exporter);
}

#[test]
fn a_scraper_that_never_reads_loses_its_turn_and_fills_no_buffer() {
    let exporter = endless();
    let proxy = patient(&exporter);
    let before = proxy.process.peak_memory();
    let _scraper = ask(&proxy, "/metrics", "");
    eventually("the scrape is in flight", || exporter.in_flight() == 1);
    assert_abandoned(&proxy, &exporter);
    assert!(proxy.process.peak_memory() - before < 16 * MIB as u64);
}

#[test]
fn a_request_that_never_comes_or_never_ends_is_cut_off() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    let mut silent = connect(&proxy);
    let mut dripping = connect(&proxy);
    dripping.write_all(b"GET /metrics HTTP/1.1\r\nX-Slow: ").unwrap();
    eventually("the dripping client is cut off", || dripping.write_all(b"a").is_err());
    read_until_closed(&mut silent);
    assert!(exporter.requests().is_empty());
}

#[test]
fn what_is_not_http_is_refused() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    let huge = format!("GET /metrics HTTP/1.1\r\nX-Huge: {}\r\n\r\n", "a".repeat(MIB));
    for request in [&b"\x16\x03\x01\x00\x05hello"[..], b"\0\0\0\0\r\n\r\n", huge.as_bytes()] {
        let mut socket = connect(&proxy);
        // The proxy may hang up before it has heard everything.
        let _ = socket.write_all(request);
        assert!(!read_until_closed(&mut socket).starts_with(b"HTTP/1.1 200"));
    }
    assert!(exporter.requests().is_empty());
    assert_recovers(&proxy, &exporter);
}

#[test]
fn idle_connections_cannot_keep_a_scraper_out() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    let before = proxy.process.open_files();
    // More than the 512 that it keeps. Each has had an answer, so none is waiting to time out.
    let idle: Vec<_> = (0..600)
        .map(|_| {
            let mut socket = ask(&proxy, "/-/healthy", "");
            socket.read_exact(&mut [0; 12]).unwrap();
            socket
        })
        .collect();
    assert_recovers(&proxy, &exporter);
    assert!(proxy.process.open_files() < before + 530);
    drop(idle);
    eventually("the connections are closed", || proxy.process.open_files() < before + 5);
}

#[test]
fn a_scrape_that_gets_no_turn_before_its_deadline_is_a_503_and_probes_still_answer() {
    let exporter = Exporter::scripted(|connection| connection.stall());
    let proxy = patient(&exporter);
    let _holder = ask(&proxy, "/metrics", "");
    eventually("the only turn is taken", || exporter.in_flight() == 1);

    assert_refused(&with_deadline("0.5").get(&proxy.url("/metrics")), 503, "concurrent_scrapes");
    assert_eq!([proxy.get("/-/healthy").status, proxy.get("/-/ready").status], [200, 200]);
    eventually_eq(1.0, || proxy.own("labelgraft_scrapes_total", &[("result", "busy")]));
    assert_eq!(exporter.requests().len(), 1);
}

#[test]
fn two_hundred_scrapers_take_turns_and_all_get_the_right_answer() {
    let now = AtomicUsize::new(0);
    let most = Arc::new(AtomicUsize::new(0));
    let exporter = Exporter::scripted({
        let most = most.clone();
        let body = series_of(MIB / 16);
        move |connection| {
            most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
            thread::sleep(Duration::from_millis(20));
            now.fetch_sub(1, SeqCst);
            connection.ok(&body)
        }
    });
    let proxy = serve(config(exporter.url()));
    let expected = proxy.scrape().text;
    let before = proxy.process.peak_memory();
    thread::scope(|scope| {
        for _ in 0..200 {
            scope.spawn(|| assert!(proxy.get("/metrics").text() == expected));
        }
    });
    assert!((2..=8).contains(&most.load(SeqCst)), "{most:?} scrapes ran at once");
    assert!(proxy.process.peak_memory() - before < 48 * MIB as u64);
}
