//! The rows about time on the clock.

use std::thread;
use std::time::Duration;

use labelgraft_tests::Proxy;

use crate::report::{Report, Verdict, mebibytes, milliseconds};
use crate::scenario::{Scenario, Size};
use crate::scraper::{Encoding, Scraper};

const SMALL_SCRAPES: usize = 1000;
const SCRAPES_AT_ONCE: usize = 8;
const PROBE_PAUSE: Duration = Duration::from_millis(5);

/// What the sidecar, with its ledger on, adds to a scrape of eight GPUs.
pub(crate) fn added(report: &mut Report) -> Verdict {
    let (exporter, proxy) = Scenario::from_files(Size::ONE_NODE).sidecar();
    let ways = [
        ("direct", Scraper::new(exporter.url(), Encoding::Plain)),
        ("through labelgraft", Scraper::new(proxy.url("/metrics"), Encoding::Plain)),
        ("through labelgraft, gzip", Scraper::new(proxy.url("/metrics"), Encoding::Gzip)),
    ];
    // In turns, so that whatever else the machine does slows all three alike.
    let rounds: Vec<_> = (0..SMALL_SCRAPES).map(|_| ways.each_ref().map(|(_, way)| way.time())).collect();
    let [direct, plain, gzip] = std::array::from_fn(|way| {
        let (name, scraper) = &ways[way];
        let median = median(rounds.iter().map(|round| round[way]).collect());
        let figure = format!("{}, {} KB", milliseconds(median), scraper.scrape() / 1000);
        report.figure(&format!("Median dcgm-exporter scrape, {name}"), figure);
        median
    });
    let [plain, gzip] = [plain, gzip].map(|through| through.saturating_sub(direct));
    Verdict {
        measure: "Added to a dcgm-exporter scrape, at the median".into(),
        result: format!("{}; {} with gzip", milliseconds(plain), milliseconds(gzip)),
        target: "at most 1 ms".into(),
        met: plain.max(gzip) <= Duration::from_millis(1),
    }
}

/// The slowest answer of `/-/healthy` while eight scrapes of the large body run.
pub(crate) fn health(scenario: &Scenario, report: &mut Report) -> Verdict {
    let exporter = scenario.exporter(1);
    let proxy = scenario.proxy(&exporter);
    scenario.verify(&proxy, Encoding::Plain, 1);
    let mut worst = Duration::ZERO;
    for (name, encoding) in [("plain", Encoding::Plain), ("gzip", Encoding::Gzip)] {
        let (probes, most_at_once) = probe_under_load(&proxy, encoding);
        assert_eq!(most_at_once, SCRAPES_AT_ONCE, "the scrapes did not overlap: try more pods");
        let slowest = probes.iter().copied().max().expect("the scrapes ended before the first probe");
        worst = worst.max(slowest);
        report.figure(
            &format!("/-/healthy during eight {name} scrapes at once"),
            format!(
                "{} probes, worst {}, median {}",
                probes.len(),
                milliseconds(slowest),
                milliseconds(median(probes)),
            ),
        );
    }
    report.figure("Peak memory after those scrapes", mebibytes(proxy.process.peak_memory()));
    Verdict {
        measure: "/-/healthy during eight large scrapes, at the worst".into(),
        result: milliseconds(worst),
        target: "at most 100 ms".into(),
        met: worst <= Duration::from_millis(100),
    }
}

/// Each probe's time, and the most scrapes that the proxy was seen to serve at once.
fn probe_under_load(proxy: &Proxy, encoding: Encoding) -> (Vec<Duration>, usize) {
    let scraper = Scraper::new(proxy.url("/metrics"), encoding);
    thread::scope(|scope| {
        let thrice = || (0..3).map(|_| scraper.scrape()).sum::<u64>();
        let scrapers: Vec<_> = (0..SCRAPES_AT_ONCE).map(|_| scope.spawn(thrice)).collect();
        let mut probes = Vec::new();
        let mut most_at_once = 0;
        while scrapers.iter().any(|scraper| !scraper.is_finished()) {
            // A new connection each time, as the kubelet makes.
            probes.push(Scraper::new(proxy.url("/-/healthy"), Encoding::Plain).time());
            if most_at_once < SCRAPES_AT_ONCE {
                most_at_once = most_at_once.max(proxy.own("labelgraft_scrapes_in_flight", &[]) as usize);
            }
            thread::sleep(PROBE_PAUSE);
        }
        (probes, most_at_once)
    })
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
