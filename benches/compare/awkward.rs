//! The rows about awkward bodies and long labels. Each is a ratio to a kinder case, scraped in turns with it.

use labelgraft_tests::{Exporter, Proxy};
use serde_json::json;

use crate::report::{Report, Verdict};
use crate::scenario::{Scenario, Size};
use crate::scraper::{Encoding, Scraper};
use crate::{binary, bodies, config, cpu};

/// The bytes of annotations that are copied from each pod, beside the 200 of the typical labels.
const ANNOTATION_BYTES: [usize; 6] = [0, 800, 1600, 2000, 3800, 7800];

/// A proxy whose output has been checked, with its exporter.
struct Subject {
    proxy: Proxy,
    scraper: Scraper,
    bytes_out: usize,
    _exporter: Exporter,
}

impl Subject {
    fn new(scenario: &Scenario) -> Self {
        let exporter = scenario.exporter(1);
        let mut config = config::enriching(&scenario.kubernetes, &exporter.url());
        config["allow"]["pod_annotations"] = json!(["note-*"]);
        let proxy = binary::serve(&config);
        let bytes_out = scenario.verify(&proxy, Encoding::Plain, 1);
        let scraper = Scraper::new(proxy.url("/metrics"), Encoding::Plain);
        scraper.scrape();
        Self { proxy, scraper, bytes_out, _exporter: exporter }
    }

    fn cpu_over(&self, other: &Self, rounds: u32) -> f64 {
        cpu::ratio((&self.proxy.process, &self.scraper), (&other.proxy.process, &other.scraper), 1, rounds)
    }
}

/// The CPU for a changed body, over that for the scenario's own.
fn cpu_ratio(scenario: &Scenario, change: fn(&str) -> String, scrapes: u32) -> f64 {
    let changed = scenario.with_body(change(&scenario.body));
    Subject::new(&changed).cpu_over(&Subject::new(scenario), 2 * scrapes)
}

fn verdict(measure: &str, ratio: f64, limit: f64) -> Verdict {
    Verdict {
        measure: measure.into(),
        result: format!("{ratio:.2} times the ordered body's CPU"),
        target: format!("at most {limit}"),
        met: ratio <= limit,
    }
}

pub(crate) fn reordered(scenario: &Scenario, scrapes: u32, report: &mut Report) -> Verdict {
    let shuffled = cpu_ratio(scenario, bodies::lines_shuffled, scrapes);
    report.figure("CPU with single lines shuffled, over the ordered body's", format!("{shuffled:.2}"));
    verdict("Each family's pods in another order", cpu_ratio(scenario, bodies::pods_reordered, scrapes), 1.3)
}

pub(crate) fn alternating(scenario: &Scenario, scrapes: u32) -> Verdict {
    verdict("Alternating label names", cpu_ratio(scenario, bodies::label_names_alternating, scrapes), 1.8)
}

/// A cliff would show as a step at which the CPU grows much faster than the output.
pub(crate) fn long_labels(size: Size, scrapes: u32, report: &mut Report) -> Verdict {
    let subject = |bytes| Subject::new(&Scenario::with_annotations(size, bytes));
    let mut shorter = subject(ANNOTATION_BYTES[0]);
    let mut steepest: f64 = 0.0;
    for &bytes in &ANNOTATION_BYTES[1..] {
        let longer = subject(bytes);
        let cpu = longer.cpu_over(&shorter, scrapes / 2 + 1);
        let output = longer.bytes_out as f64 / shorter.bytes_out as f64;
        let step = format!("The step up to {:.1} KB of added labels", (bytes + 200) as f64 / 1000.0);
        report.figure(&step, format!("{cpu:.2} times the CPU, for {output:.2} times the output"));
        steepest = steepest.max(cpu / output);
        shorter = longer;
    }
    Verdict {
        measure: "Added labels from 0.2 to 8 KB a pod".into(),
        result: format!("at the steepest step, CPU grows {steepest:.2} times as fast as output"),
        target: "at most 1.2".into(),
        met: steepest <= 1.2,
    }
}
