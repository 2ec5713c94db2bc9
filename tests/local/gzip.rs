//! Compression, from the exporter and to the scraper.

use std::io::Read;

use flate2::read::GzDecoder;
use labelgraft_tests::{Client, Exporter, TEXT};

use crate::fixture::{
    MIB, SERIES, ask, assert_recovers, assert_refused, config, gzip, read_until_closed, series_of, serve,
};

fn serve_encoded(exporter: &Exporter, encoding: &'static str, body: Vec<u8>) {
    exporter.script(move |connection| {
        connection.respond(200, &[("Content-Type", TEXT), ("Content-Encoding", encoding)], &body)
    });
}

fn gunzip(bytes: &[u8]) -> std::io::Result<String> {
    let mut text = String::new();
    GzDecoder::new(bytes).read_to_string(&mut text).map(|_| text)
}

#[test]
fn a_gzipped_response_holds_the_same_bytes_whether_held_back_or_streamed() {
    let exporter = Exporter::serving("");
    let proxy = serve(config(exporter.url()));
    for body in [String::new(), SERIES.to_owned(), series_of(3 * MIB)] {
        exporter.serve(body);
        let response = Client::new().header("Accept-Encoding", "gzip").get(&proxy.url("/metrics"));
        assert_eq!([response.header("Content-Encoding"), response.header("Content-Type")], ["gzip", TEXT]);
        assert!(gunzip(&response.body).unwrap() == proxy.scrape().text);
    }
}

#[test]
fn only_a_scraper_that_accepts_gzip_gets_it() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    assert_eq!(proxy.get("/metrics").header("Content-Encoding"), "");
    for (accepted, expected) in
        [("zstd, gzip", "gzip"), ("GZIP;q=0.5", "gzip"), ("identity", ""), ("br", ""), ("gzip;q=0", "")]
    {
        let response = Client::new().header("Accept-Encoding", accepted).get(&proxy.url("/metrics"));
        assert_eq!(response.header("Content-Encoding"), expected, "{accepted}");
    }
}

#[test]
fn every_member_of_a_gzipped_upstream_is_read() {
    let exporter = Exporter::serving("");
    serve_encoded(&exporter, "gzip", [gzip("a 1\nb 12"), gzip("345\n"), gzip("c 3\n")].concat());
    assert_eq!(serve(config(exporter.url())).scrape().text, "a 1\nb 12345\nc 3\n");
}

#[test]
fn a_damaged_or_unknown_encoding_is_a_502() {
    let exporter = Exporter::serving("");
    let proxy = serve(config(exporter.url()));
    let whole = gzip(SERIES);
    let trailer = whole.len() - 8;
    let mut wrong_checksum = whole.clone();
    wrong_checksum[trailer] ^= 1;
    for body in [whole[..trailer].to_vec(), whole[..trailer / 2].to_vec(), wrong_checksum, SERIES.into()] {
        serve_encoded(&exporter, "gzip", body);
        assert_refused(&proxy.get("/metrics"), 502, "app");
    }
    serve_encoded(&exporter, "br", SERIES.into());
    assert_refused(&proxy.get("/metrics"), 502, "Content-Encoding");
    assert_recovers(&proxy, &exporter);
}

#[test]
fn an_aborted_response_has_no_gzip_trailer() {
    let exporter = Exporter::scripted(|connection| {
        connection.start_chunks()?;
        // Digits that compress badly, so that the output is streaming however it is measured.
        connection.chunk(std::iter::repeat_with(noisy_series).take(10_000).collect::<String>())
    });
    let proxy = serve(config(exporter.url()));
    let bytes = read_until_closed(&mut ask(&proxy, "/metrics", "Accept-Encoding: gzip\r\n"));
    assert!(bytes.starts_with(b"HTTP/1.1 200"));

    let (body, complete) = unchunk(&bytes);
    assert!(body.starts_with(b"\x1f\x8b") && !complete);
    assert_eq!(gunzip(&body).map(drop).unwrap_err().kind(), std::io::ErrorKind::UnexpectedEof);
}

fn noisy_series() -> String {
    format!(
        "a{{noise=\"{}\"}} 1\n",
        std::iter::repeat_with(fastrand::alphanumeric).take(300).collect::<String>()
    )
}

/// The body of a chunked response as far as it goes, and whether it had its last chunk.
fn unchunk(response: &[u8]) -> (Vec<u8>, bool) {
    let find = |bytes: &[u8], end: &[u8]| bytes.windows(end.len()).position(|window| window == end);
    let mut rest = &response[find(response, b"\r\n\r\n").unwrap() + 4..];
    let mut body = Vec::new();
    while let Some(digits) = find(rest, b"\r\n") {
        let length = usize::from_str_radix(str::from_utf8(&rest[..digits]).unwrap(), 16).unwrap();
        if length == 0 {
            return (body, true);
        }
        body.extend(rest[digits + 2..].iter().take(length));
        rest = rest.get(digits + length + 4..).unwrap_or_default();
    }
    (body, false)
}
