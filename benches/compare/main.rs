//! Runs the optimised binary beside vmagent and nginx on one simulated kube-state-metrics body, and
//! prints how it stands against each performance target. `-- --help` lists the rows and options.
//!
//! It needs Linux, and the programs that CONTRIBUTING.md names. No figure is taken
//! from a program until its output has been checked, and a check that fails ends the run.

mod awkward;
mod binary;
mod bodies;
mod churn;
mod config;
mod cost;
mod cpu;
mod fleet;
mod floods;
mod hours;
mod installed;
mod latency;
mod memory;
mod nginx;
mod own_metrics;
mod pressure;
mod report;
mod rules;
mod scenario;
mod scraper;
mod store;
mod vmagent;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::cost::Costs;
use crate::report::Report;
use crate::scenario::{Scenario, Size};

/// Measures labelgraft beside vmagent and nginx.
#[derive(Parser)]
#[command(bin_name = "cargo bench -p labelgraft-benches --bench compare --")]
struct Args {
    /// The rows to measure [default: all]
    rows: Vec<Benchmark>,
    /// Pods in the cluster, 40 to a node. The targets are set for the default
    #[arg(long, default_value_t = Size::FULL.pods as u32, value_parser = clap::value_parser!(u32).range(40..))]
    pods: u32,
    /// The fewest scrapes that a CPU figure is taken over
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..))]
    scrapes: u32,
    /// The days of history for `report` and the pages. The targets are set for the default
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=30))]
    days: u32,
    /// Keep that history in this folder, and go on from what an earlier run with the same size left there
    #[arg(long, value_name = "FOLDER")]
    history: Option<PathBuf>,
    /// Measure nothing; write the bodies, objects and configs to this folder, for profiling
    #[arg(long, value_name = "FOLDER", conflicts_with = "rows")]
    write: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Benchmark {
    /// CPU per scrape without gzip, against vmagent
    Plain,
    /// CPU with each family's pods in another order
    Reordered,
    /// CPU where neighbouring lines differ in their label names
    Alternating,
    /// CPU as the added labels grow from 0.2 to 8 KB a pod
    LongLabels,
    /// CPU per scrape with gzip, against nginx
    Gzip,
    /// CPU per scrape for rollups alone, against vmagent
    Rollups,
    /// CPU and memory at ten times the size
    Scale,
    /// Peak memory for the whole cluster, on a real API server
    Memory,
    /// The same with two scrapers, pods that come and go, and a reload
    Churn,
    /// Peak memory for one node, on a real API server
    Sidecar,
    /// Peak memory among huge annotations and 20,000 namespaces, on a real API server
    Tenants,
    /// Peak memory and requests by name under one tenant's floods of objects, against the chart's limits
    Floods,
    /// Peak memory when large merges overlap, with the chart's limits and a real API server
    Merges,
    /// Time added to a dcgm-exporter scrape
    Latency,
    /// The slowest health probe during eight scrapes
    Health,
    /// Prometheus' CPU and series for the rules, against those of release 4e82622
    Rules,
    /// The store's CPU for `report` and the pages, and their memory
    Hours,
}

fn main() {
    // `cargo test --all-targets` runs this too, but without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let args = Args::parse();
    let size = Size::of(args.pods as usize);
    if let Some(folder) = args.write {
        // Cargo runs a benchmark in its package's folder, which is not where the user stands.
        return scenario::write(size, &labelgraft_tests::repository().join(folder));
    }

    let scenario = Scenario::from_files(size);
    let mut report = Report::new(&scenario);
    let mut costs = Costs::new(&scenario, args.scrapes);
    for row in
        Benchmark::value_variants().iter().filter(|row| args.rows.is_empty() || args.rows.contains(row))
    {
        let verdict = match row {
            Benchmark::Plain => costs.plain(&mut report),
            Benchmark::Reordered => awkward::reordered(&scenario, args.scrapes, &mut report),
            Benchmark::Alternating => awkward::alternating(&scenario, args.scrapes),
            Benchmark::LongLabels => awkward::long_labels(size, args.scrapes, &mut report),
            Benchmark::Gzip => costs.gzip(&mut report),
            Benchmark::Rollups => costs.rollups(&mut report),
            Benchmark::Scale => costs.scale(&mut report),
            Benchmark::Memory => memory::cluster(size, &mut report),
            Benchmark::Churn => churn::peak_memory(size, &mut report),
            Benchmark::Sidecar => memory::sidecar(&mut report),
            Benchmark::Tenants => pressure::tenants(&mut report),
            Benchmark::Floods => floods::within_limits(size, &mut report),
            Benchmark::Merges => pressure::overlapping_merges(size, &mut report),
            Benchmark::Latency => latency::added(&mut report),
            Benchmark::Health => latency::health(&scenario, &mut report),
            Benchmark::Rules => rules::cost(&scenario, &mut report),
            Benchmark::Hours => hours::cost(size, args.days.into(), args.history.as_deref(), &mut report),
        };
        report.add(verdict);
    }
    print!("\n{report}");
}
