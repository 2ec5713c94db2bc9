//! The result, as Markdown tables that also line up in a terminal.

use std::fmt::{self, Display, Formatter};
use std::fs;
use std::process::Command;
use std::time::Duration;

use labelgraft_tests::run;

use crate::binary;
use crate::cpu::Cost;
use crate::scenario::{Scenario, Size};

/// How one measure stands against its target.
pub(crate) struct Verdict {
    pub(crate) measure: String,
    pub(crate) result: String,
    pub(crate) target: String,
    pub(crate) met: bool,
}

pub(crate) struct Report {
    setting: Vec<String>,
    verdicts: Vec<[String; 4]>,
    costs: Vec<[String; 5]>,
    figures: Vec<[String; 2]>,
}

impl Report {
    pub(crate) fn new(scenario: &Scenario) -> Self {
        let Size { nodes, pods } = scenario.size;
        let samples = scenario.samples().count();
        let bytes = megabytes(scenario.body.len() as u64);
        let version = run(Command::new(&*binary::PATH).arg("--version")).success();
        let mut setting = vec![
            format!("Binary: {} ({})", version.trim(), binary::PATH.display()),
            format!("Machine: {}", machine()),
            format!("Body: {nodes} nodes, {pods} pods, {samples} samples, {bytes}"),
        ];
        if scenario.size != Size::FULL {
            setting
                .push(format!("The targets are set for {} pods, so this is only a trial.", Size::FULL.pods));
        }
        Self { setting, verdicts: Vec::new(), costs: Vec::new(), figures: Vec::new() }
    }

    pub(crate) fn add(&mut self, Verdict { measure, result, target, met }: Verdict) {
        // Said at once too, so that a later row's failure does not lose it.
        eprintln!("{measure}: {result}");
        self.verdicts.push([measure, result, target, if met { "met" } else { "MISSED" }.into()]);
    }

    /// Takes a measurement, and keeps it under `name`.
    pub(crate) fn cost(&mut self, name: &str, measure: impl FnOnce() -> Cost) -> Cost {
        eprintln!("Measuring {name}");
        let cost = measure();
        self.costs.push([
            name.into(),
            format!("{:.3} s", cost.cpu_seconds),
            cost.wall_seconds.map(|seconds| format!("{seconds:.3} s")).unwrap_or_default(),
            megabytes(cost.bytes_out),
            mebibytes(cost.peak_memory),
        ]);
        cost
    }

    pub(crate) fn figure(&mut self, name: &str, value: String) {
        eprintln!("{name}: {value}");
        self.figures.push([name.into(), value]);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.setting.iter().try_for_each(|line| writeln!(f, "- {line}"))?;
        table(f, ["Measure", "Result", "Target", "Verdict"], &self.verdicts)?;
        table(f, ["Per scrape", "CPU", "Wall clock", "Sent on", "Peak memory"], &self.costs)?;
        table(f, ["Other figures", "Value"], &self.figures)
    }
}

fn table<const N: usize>(f: &mut Formatter<'_>, head: [&str; N], rows: &[[String; N]]) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].len()).fold(head[column].len(), usize::max)
    });
    writeln!(f)?;
    for row in [head.map(str::to_owned), widths.map(|width| "-".repeat(width))].iter().chain(rows) {
        row.iter().zip(widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
        writeln!(f, "|")?;
    }
    Ok(())
}

fn machine() -> String {
    let read = |file| fs::read_to_string(format!("/proc/{file}")).unwrap_or_default();
    let field = |file, name| {
        read(file)
            .lines()
            .find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim().to_owned()))
    };
    let processor = field("cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.into());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let kibibytes =
        field("meminfo", "MemTotal").and_then(|total| total.strip_suffix(" kB")?.parse::<f64>().ok());
    let gibibytes = kibibytes.unwrap_or_default() / f64::from(1 << 20);
    format!("{processor}, {cores} cores, {gibibytes:.0} GiB, Linux {}", read("sys/kernel/osrelease").trim())
}

fn megabytes(bytes: u64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}

pub(crate) fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

pub(crate) fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}
