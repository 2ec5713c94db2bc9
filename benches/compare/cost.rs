//! The rows about CPU per scrape.

use std::io::{self, BufReader};

use flate2::Compression;
use flate2::write::GzEncoder;
use labelgraft_tests::{Exporter, Proxy};

use crate::cpu::{self, Cost};
use crate::report::{Report, Verdict};
use crate::scenario::{Scenario, Size};
use crate::scraper::{Encoding, Scraper};
use crate::{binary, config, nginx, vmagent};

/// Measures the rows, and keeps the figures that more than one of them needs.
pub(crate) struct Costs<'a> {
    scenario: &'a Scenario,
    scrapes: u32,
    plain: Option<Cost>,
    vmagent: Option<Cost>,
}

impl<'a> Costs<'a> {
    pub(crate) fn new(scenario: &'a Scenario, scrapes: u32) -> Self {
        Self { scenario, scrapes, plain: None, vmagent: None }
    }

    pub(crate) fn plain(&mut self, report: &mut Report) -> Verdict {
        let ours = self.plain_cost(report);
        self.against_vmagent("CPU per scrape, no gzip", ours, 8.0, report)
    }

    pub(crate) fn gzip(&self, report: &mut Report) -> Verdict {
        let (_exporter, proxy) = verified(self.scenario, Encoding::Gzip, 1);
        let ours = (&proxy.process, &Scraper::new(proxy.url("/metrics"), Encoding::Gzip));
        let cost = report.cost("labelgraft, gzip", || cpu::measure(ours.0, ours.1, self.scrapes));
        let bytes = cost.bytes_out as f64 / bytes_by_default_encoder(&proxy) as f64;
        let ratio = nginx::run(self.scenario, |nginx, scraper| {
            report.cost("nginx, gzip level 1, unenriched", || cpu::measure(nginx, scraper, self.scrapes));
            cpu::ratio(ours, (nginx, scraper), 1, self.scrapes)
        });
        Verdict {
            measure: "CPU per scrape, gzip".into(),
            result: format!("{ratio:.2} of nginx's; {bytes:.2} of the default encoder's bytes"),
            target: "at most 0.6 and 0.8".into(),
            met: ratio <= 0.6 && bytes <= 0.8,
        }
    }

    pub(crate) fn rollups(&mut self, report: &mut Report) -> Verdict {
        let ours = report.cost("labelgraft, rollups only", || {
            let Scenario { kubernetes, size, .. } = self.scenario;
            let exporter = self.scenario.exporter(1);
            let proxy = binary::serve(&config::rollups(kubernetes, &exporter.url()));
            let sums = proxy.scrape();
            let gpus = |rollup| sums.sum(rollup, &[]) as usize;
            assert_eq!(
                (gpus("team_gpu_requests"), gpus("pool_gpu_allocatable")),
                (7 * size.nodes, 8 * size.nodes)
            );
            assert!(
                sums.sum("team_cpu_requests", &[("pod_label_team", "language")]) > 0.0,
                "no sums by team"
            );
            cpu::measure(&proxy.process, &Scraper::new(proxy.url("/metrics"), Encoding::Plain), self.scrapes)
        });
        self.against_vmagent("CPU per scrape, rollups only", ours, 20.0, report)
    }

    /// Grows the body alone and then the pods with it, which tells which of them memory follows.
    pub(crate) fn scale(&mut self, report: &mut Report) -> Verdict {
        let base = self.plain_cost(report);
        let longer = report.cost("labelgraft, the same pods, the body ten times over", || self.enriching(10));
        let (_exporter, proxy) =
            verified(&Scenario::from_files(Size::of(10 * self.scenario.size.pods)), Encoding::Plain, 1);
        let scraper = Scraper::new(proxy.url("/metrics"), Encoding::Plain);
        let larger = report.cost("labelgraft, ten times the pods and body", || {
            cpu::measure(&proxy.process, &scraper, self.scrapes)
        });
        let (_exporter, small) = verified(self.scenario, Encoding::Plain, 1);
        let small_scraper = Scraper::new(small.url("/metrics"), Encoding::Plain);
        let cpu = cpu::ratio((&proxy.process, &scraper), (&small.process, &small_scraper), 10, self.scrapes);
        let [by_pods, by_bytes] =
            [larger, longer].map(|cost| cost.peak_memory as f64 / base.peak_memory as f64);
        Verdict {
            measure: "Ten times the pods and body".into(),
            result: format!("CPU {cpu:.1}x, memory {by_pods:.1}x; memory {by_bytes:.2}x for the body alone"),
            target: "at most 12x, 12x and 1.25x".into(),
            met: cpu <= 12.0 && by_pods <= 12.0 && by_bytes <= 1.25,
        }
    }

    fn plain_cost(&mut self, report: &mut Report) -> Cost {
        let measure = || self.enriching(1);
        let cost = self.plain.unwrap_or_else(|| report.cost("labelgraft, no gzip", measure));
        *self.plain.insert(cost)
    }

    fn against_vmagent(&mut self, measure: &str, ours: Cost, goal: f64, report: &mut Report) -> Verdict {
        let vmagent = self.vmagent.get_or_insert_with(|| {
            report.cost("vmagent, seven constant labels (median)", || {
                vmagent::cost(self.scenario, self.scrapes)
            })
        });
        let times = vmagent.cpu_seconds / ours.cpu_seconds;
        Verdict {
            measure: measure.into(),
            result: format!("1/{times:.1} of vmagent's"),
            target: format!("at most 1/{goal}"),
            met: times >= goal,
        }
    }

    fn enriching(&self, copies: usize) -> Cost {
        let (_exporter, proxy) = verified(self.scenario, Encoding::Plain, copies);
        cpu::measure(&proxy.process, &Scraper::new(proxy.url("/metrics"), Encoding::Plain), self.scrapes)
    }
}

/// A proxy that has been seen to enrich the scenario's body.
fn verified(scenario: &Scenario, encoding: Encoding, copies: usize) -> (Exporter, Proxy) {
    let exporter = scenario.exporter(copies);
    let proxy = scenario.proxy(&exporter);
    let added = scenario.verify(&proxy, encoding, copies) / copies - scenario.body.len();
    let per_line = added / scenario.samples().count();
    assert!((180..=220).contains(&per_line), "{per_line} bytes were added to a line, not about 200");
    (exporter, proxy)
}

/// What a build without the feature `isal` would send.
fn bytes_by_default_encoder(proxy: &Proxy) -> usize {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    let text = Scraper::new(proxy.url("/metrics"), Encoding::Plain).open();
    io::copy(&mut BufReader::with_capacity(1 << 17, text), &mut gzip).expect("the response broke off");
    gzip.finish().expect("a Vec takes every write").len()
}
