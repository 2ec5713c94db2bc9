//! The cost of each stage of a scrape, on a simulated cluster of 2,000 pods and a body of 14 MB.

use std::hint::black_box;
use std::io::Write;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use flate2::Compression;
use flate2::write::GzEncoder;
use labelgraft_aggregate::{Fetched, Limits, Mode, Op, Recipe, Rollup, RollupFilter, Scrape};
use labelgraft_enrich::{ExporterKind, Joiner, List, Patterns, Rule, Snapshot};
use labelgraft_exposition::{Event, Format, Next, Parser};
use labelgraft_inventory::{Inventory, Manifests, Scope};
use labelgraft_ledger::Ledger;
use labelgraft_ledger::vendors::{NVIDIA, Vendor};
use labelgraft_simulator::Fleet;

const CHUNK: usize = 64 << 10;

fn recipe(kind: &'static ExporterKind) -> Recipe {
    let mut recipe = Recipe::new("u", kind);
    recipe.policy.rules = Rule::built_in().into();
    recipe.policy.allow.add(List::PodLabels, ["team", "user"]);
    recipe.policy.allow.add(List::NodeLabels, ["node-pool"]);
    recipe.policy.allow.add(List::NamespaceLabels, ["cost-center"]);
    recipe.ledger = Vendor::of_exporter(kind).map(|_| Ledger::default());
    recipe
}

fn inventory(objects: &str) -> Inventory {
    let mut manifests = Manifests::default();
    let mut scope = Scope::default();
    manifests.add(objects).unwrap();
    recipe(NVIDIA.exporter).add_reads(&mut scope.reads);
    Inventory::fixed(manifests, scope)
}

fn parse(body: &str, mut each: impl FnMut(labelgraft_exposition::Sample<'_>)) {
    let mut sink = |event: Event<'_>| {
        if let Event::Sample(_, sample) = event {
            each(sample);
        }
        Next::Continue
    };
    let mut parser = Parser::new(Format::Text, Limits::default().line_bytes);
    body.as_bytes().chunks(CHUNK).for_each(|chunk| parser.feed(chunk, &mut sink).unwrap());
    assert!(parser.finish(&mut sink).unwrap());
}

/// The whole pipeline, with its output shown to `send` piece by piece.
fn scrape(cluster: &Snapshot, recipe: &Recipe, mode: Mode, body: &str, mut send: impl FnMut(&[u8])) {
    let scrape = Scrape::new(cluster, [recipe], mode, Limits::default());
    let mut pass = scrape.open(recipe, None, Format::Text);
    let mut out = Vec::new();
    for chunk in body.as_bytes().chunks(CHUNK) {
        pass.feed(chunk, &mut out).unwrap();
        send(&out);
        out.clear();
    }
    let ended = pass.close(&mut out).unwrap();
    let answer = scrape.complete(vec![Fetched::answered("", ended)]).unwrap();
    answer.pieces.iter().for_each(|piece| send(piece));
}

fn discard(piece: &[u8]) {
    black_box(piece);
}

fn stages(criterion: &mut Criterion) {
    let fleet = Fleet::new(50, 2000);
    let objects = serde_json::Value::from_iter(fleet.objects()).to_string();
    let body = fleet.kube_state_metrics();
    let cluster = &*inventory(&objects).snapshot().unwrap();
    let ksm = recipe(ExporterKind::KUBE_STATE_METRICS);

    // Each of the first four includes those before it.
    let mut group = criterion.benchmark_group("kube-state-metrics");
    group.throughput(Throughput::Bytes(body.len() as u64)).sample_size(20);
    group.bench_function("parse", |b| b.iter(|| parse(&body, |sample| _ = black_box(sample))));
    group.bench_function("join", |b| {
        b.iter(|| {
            let mut joiner = Joiner::new(cluster, &ksm.policy, &ksm.join, None);
            parse(&body, |sample| {
                black_box(joiner.join_next(sample));
            });
        });
    });
    group.bench_function("splice", |b| b.iter(|| scrape(cluster, &ksm, Mode::Stream, &body, discard)));
    group.bench_function("gzip", |b| {
        b.iter(|| {
            let mut gzip = GzEncoder::new(std::io::sink(), Compression::fast());
            scrape(cluster, &ksm, Mode::Stream, &body, |piece| gzip.write_all(piece).unwrap());
        });
    });
    group.bench_function("merge", |b| b.iter(|| scrape(cluster, &ksm, Mode::Merge, &body, discard)));
    let rollup = Rollup {
        name: "team_cpu_requests".to_owned(),
        of: "kube_pod_container_resource_requests".to_owned(),
        filters: vec![RollupFilter::Label("resource".to_owned(), Patterns::from_iter(["cpu"]))],
        by: vec!["pod_label_team".to_owned()],
        op: Op::Sum,
    };
    let rollups_only = Recipe { keep: Patterns::default(), rollups: vec![rollup], ..ksm.clone() };
    group.bench_function("rollup", |b| {
        b.iter(|| scrape(cluster, &rollups_only, Mode::Stream, &body, discard));
    });
    group.finish();

    let dcgm = recipe(NVIDIA.exporter);
    let gpus = fleet.nodes().find_map(|node| fleet.dcgm(node)).unwrap();
    criterion
        .bench_function("dcgm/ledger", |b| b.iter(|| scrape(cluster, &dcgm, Mode::Stream, &gpus, discard)));

    let mut group = criterion.benchmark_group("cache");
    group.sample_size(10).bench_function("decode", |b| b.iter(|| inventory(&objects)));
    group.bench_function("snapshot", |b| {
        b.iter_batched_ref(|| inventory(&objects), |it| it.snapshot(), BatchSize::PerIteration);
    });
    group.finish();
}

criterion_group!(benches, stages);
criterion_main!(benches);
