//! The baseline for enriching: vmagent adding seven constant labels and sending the samples on,
//! with its default settings but for the limit on a body's size.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;

use labelgraft_tests::{Client, Dir, Exporter, PATIENCE, Port, Process, program};
use serde_json::{Value, json};

use crate::config::TYPICAL_LABELS;
use crate::cpu::{self, Cost};
use crate::own_metrics;
use crate::scenario::Scenario;

/// Bytes of body for each second between scrapes: few enough that one is sent on before the next.
const BYTES_PER_SECOND: usize = 16_000_000;

/// Its first scrapes cost up to four times the later ones, while its heap grows.
const WARM_UP: u32 = 4;

pub(crate) fn cost(scenario: &Scenario, scrapes: u32) -> Cost {
    // vmagent scrapes by its own clock, so the exporter tells us when each scrape begins.
    let (begins, begun) = mpsc::channel();
    let body = scenario.body.clone();
    let exporter = Exporter::scripted(move |connection| {
        begins.send(()).map_err(io::Error::other)?;
        connection.ok(body.as_bytes())
    });
    let interval = format!("{}s", 2.max(scenario.body.len().div_ceil(BYTES_PER_SECOND)));
    let labels: Value = TYPICAL_LABELS.into_iter().collect();
    let config = json!({"scrape_configs": [{
        "job_name": "ksm",
        "scrape_interval": interval,
        "scrape_timeout": interval,
        "static_configs": [{"targets": [exporter.address()], "labels": labels}],
    }]});
    let dir = Dir::new();
    let port = Port::reserve();
    dir.write("scrape.yaml", config.to_string());
    let mut vmagent = Process::spawn(
        program("vmagent")
            .env_clear()
            .current_dir(dir.path())
            .args(["-promscrape.config=scrape.yaml", "-promscrape.maxScrapeSize=4GiB"])
            .arg(format!("-httpListenAddr={}", port.address()))
            .arg(format!("-remoteWrite.url=http://{}/api/v1/write", start_sink())),
    );
    vmagent.wait_until("vmagent listens", || TcpStream::connect(port.address()).is_ok());

    let cpu_after = |scrapes| {
        (0..scrapes).for_each(|_| begun.recv_timeout(PATIENCE).expect("vmagent does not scrape"));
        cpu::seconds(&vmagent)
    };
    let mut readings = vec![cpu_after(WARM_UP + 1)];
    readings.extend((0..scrapes).map(|_| cpu_after(1)));
    // Now and then a scrape costs it double. The mean would count that in our favour, so take the median.
    let mut costs: Vec<_> = readings.windows(2).map(|pair| pair[1] - pair[0]).collect();
    costs.sort_by(f64::total_cmp);
    let cpu_seconds = costs[(costs.len() - 1) / 2];

    let own = Client::new().get(&format!("http://{}/metrics", port.address()));
    let total = |name| own_metrics::total(own.text(), name);
    assert_eq!(total("vm_promscrape_scrapes_failed_total"), 0.0, "vmagent failed:\n{}", vmagent.logs());
    assert_eq!(total("vmagent_remotewrite_errors_total"), 0.0, "vmagent failed:\n{}", vmagent.logs());
    let samples = scenario.samples().count() as f64;
    let scrapes_sent = total("vmagent_remotewrite_block_size_rows_sum") / samples;
    assert!(scrapes_sent > f64::from(WARM_UP + scrapes) - 0.1, "vmagent sent on {scrapes_sent:.1} scrapes");
    let bytes_out = (total("vmagent_remotewrite_bytes_sent_total") / scrapes_sent) as u64;
    Cost { cpu_seconds, wall_seconds: None, bytes_out, peak_memory: vmagent.peak_memory() }
}

/// A remote-write receiver that accepts everything and keeps nothing. It lasts as long as the run.
fn start_sink() -> SocketAddr {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("cannot listen on loopback");
    let address = listener.local_addr().expect("a bound socket has an address");
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            thread::spawn(move || discard_requests(&socket));
        }
    });
    address
}

fn discard_requests(mut socket: &TcpStream) -> io::Result<()> {
    let mut requests = BufReader::with_capacity(1 << 16, socket);
    while !requests.fill_buf()?.is_empty() {
        let head = requests.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = head.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
        io::copy(&mut requests.by_ref().take(length.unwrap_or(0)), &mut io::sink())?;
        socket.write_all(b"HTTP/1.1 204 No Content\r\n\r\n")?;
    }
    Ok(())
}
