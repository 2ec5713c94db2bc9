//! Made-up ledger history, and the commands that read it.

use std::fmt::Write;
use std::ops::Range;

use labelgraft_tests::{Finished, Prometheus, VictoriaMetrics, labelgraft, run};

/// 2025-10-01T00:00:00Z, from which the minutes of a history are counted.
pub(crate) const ORIGIN: i64 = 1_759_276_800;

pub(crate) const HEADER: &str = "team,state,gpu_hours,busy_gpu_hours,idle_gpu_hours,kwh,cost,coverage,idle_cost,overhead,currency,from,to";

/// Samples to back-fill. They have no staleness markers, so each series lingers as after a restart.
#[derive(Default)]
pub(crate) struct History {
    text: String,
    instance: &'static str,
    second: i64,
}

impl History {
    /// The samples that follow are from this proxy, at this second of each minute.
    pub(crate) fn scraped(&mut self, instance: &'static str, second: i64) -> &mut Self {
        self.instance = instance;
        self.second = second;
        self
    }

    pub(crate) fn series(
        &mut self,
        name: &str,
        labels: &str,
        minutes: impl IntoIterator<Item = i64>,
        value: f64,
    ) -> &mut Self {
        for minute in minutes {
            let time = ORIGIN + minute * 60 + self.second;
            writeln!(self.text, r#"{name}{{instance="{}",{labels}}} {value} {time}"#, self.instance).unwrap();
        }
        self
    }

    /// A ledger row with the three gauges that every version serves: share, busy and watts.
    pub(crate) fn row(&mut self, labels: &str, minutes: Range<i64>, values: [f64; 3]) -> &mut Self {
        for (gauge, value) in ["share", "busy", "power_watts"].into_iter().zip(values) {
            self.series(&format!("labelgraft_gpu_{gauge}"), labels, minutes.clone(), value);
        }
        self
    }

    /// A card's energy counter, which stands still in the minutes `still`.
    pub(crate) fn energy(&mut self, card: &str, minutes: Range<i64>, still: Range<i64>) -> &mut Self {
        let labels = format!(r#"UUID="{card}""#);
        let mut joules = 1000.0;
        for minute in minutes {
            if !still.contains(&minute) {
                joules += 6000.0;
            }
            self.series("labelgraft_card_energy_joules_total", &labels, [minute], joules);
        }
        self
    }

    /// Serves it from a Prometheus and from a VictoriaMetrics.
    pub(crate) fn serve_twice(&self) -> (Prometheus, VictoriaMetrics) {
        (self.serve(&[]), VictoriaMetrics::with_history(&self.text))
    }

    pub(crate) fn price(&mut self, model: &str, minutes: Range<i64>, price: f64) -> &mut Self {
        self.series("model:labelgraft_price:per_gpu_hour", &format!(r#"modelName="{model}""#), minutes, price)
    }

    pub(crate) fn serve(&self, flags: &[&str]) -> Prometheus {
        Prometheus::with_history(&format!("{}# EOF\n", self.text), flags)
    }
}

/// The labels of a card's row with no holder. The card `H100-0` is of the model `H100`.
pub(crate) fn free(card: &str) -> String {
    let model = card.split('-').next().unwrap();
    format!(r#"UUID="{card}",modelName="{model}",node="gpu-1",sharing="none""#)
}

/// The labels of a team's row on a card.
pub(crate) fn held(card: &str, team: &str) -> String {
    format!(r#"{},namespace="ml",pod="{team}-0",container="main",team="{team}""#, free(card))
}

/// The report for the first hours of the history, in CSV.
pub(crate) fn report(url: &str, hours: u8, flags: &[&str]) -> Finished {
    let to = format!("2025-10-01T{hours:02}:00:00Z");
    let period = ["--from", "2025-10-01T00:00:00Z", "--to", &to];
    run(labelgraft().args(["report", "--prometheus", url, "--output", "csv"]).args(period).args(flags))
}

/// The lines of CSV after its header. Those of a bill end with their coverage.
pub(crate) fn rows(csv: &str) -> Vec<&str> {
    let later_columns = csv.lines().next().and_then(|header| header.split_once(",coverage"));
    let later = later_columns.map_or(0, |(_, later)| later.matches(',').count());
    csv.lines().skip(1).filter_map(|line| line.rsplitn(later + 1, ',').last()).collect()
}
