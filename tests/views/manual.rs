//! The manual: its links lead somewhere, and its examples work on the demo. `demo.rs` asks its queries.
//!
//! An example is a fenced block. In `sh`, each command that starts with `labelgraft` is run. In `yaml`, a first line
//! such as `# prices.yaml` names the file. In `promql`, a query goes on in the lines that are indented.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use labelgraft_simulator::Cluster;
use labelgraft_tests::{
    Dir, Exporter, PATIENCE, Prometheus, Proxy, Sample, labelgraft, program, repository, run, within,
};
use serde_json::{Value, json};

use crate::shipped::{files, read, regex};

const DEMO: &str = "http://127.0.0.1:9401";
const STORE: &str = "http://127.0.0.1:9090";
const EXPORTER: &str = "http://127.0.0.1:9400/metrics";

/// Last month lies within so many days, in any zone.
const DAYS_OF_HISTORY: u64 = 63;

/// Each page's path in the repository, and its text.
pub(crate) fn pages() -> Vec<(String, String)> {
    let names = files("docs").into_iter().map(|file| format!("docs/{}", file.file_name().unwrap().display()));
    let all = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(str::to_owned).into_iter().chain(names);
    all.filter(|path| path.ends_with(".md")).map(|path| (path.clone(), read(path))).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let block = regex(&format!("(?ms)^```{language}\n(.*?)^```"));
    let of_page =
        |(_, text): (_, String)| Vec::from_iter(block.captures_iter(&text).map(|it| it[1].to_owned()));
    let found = Vec::from_iter(pages().into_iter().flat_map(of_page));
    assert!(!found.is_empty(), "the manual has no {language}");
    found
}

/// The lines of some blocks without their comments. A line is joined to the one before where `joint` matches.
fn statements(language: &str, joint: &str) -> Vec<String> {
    let text = blocks(language).concat();
    let text = regex(r"(?m)(^| +)#.*").replace_all(&text, "");
    regex(joint).replace_all(&text, " ").lines().filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

pub(crate) fn queries() -> Vec<String> {
    statements("promql", r"\n +")
}

/// The examples of one file, in the order of the pages' names.
fn examples(name: &str) -> Vec<String> {
    let found =
        Vec::from_iter(blocks("yaml").into_iter().filter(|it| it.starts_with(&format!("# {name}\n"))));
    assert!(!found.is_empty(), "the manual has no {name}");
    found
}

fn prose(text: &str) -> String {
    regex("(?ms)^```.*?^```").replace_all(text, "").into_owned()
}

/// As GitHub makes them of the headings.
fn anchors(text: &str) -> BTreeSet<String> {
    let anchor =
        |heading: &str| regex(r"[^\w \-]").replace_all(&heading.to_lowercase(), "").replace(' ', "-");
    regex("(?m)^#+ (.*)").captures_iter(&prose(text)).map(|heading| anchor(&heading[1])).collect()
}

fn exists(file: &Path, anchor: &str) -> bool {
    repository().join(file).exists() && (anchor.is_empty() || anchors(&read(file)).contains(anchor))
}

#[test]
fn every_link_and_path_leads_somewhere() {
    let link = regex(r"\]\(([^)#:]*)(?:#([^)]*))?\)");
    let path = regex(r"(?:^|[\s`=\[])((?:benches|config|crates|deploy|tests)/[\w./-]*\w)");
    let (mut checked, mut broken) = (0, Vec::new());
    for (page, text) in pages() {
        for found in link.captures_iter(&prose(&text)) {
            let file = if found[1].is_empty() {
                page.as_str().into()
            } else {
                Path::new(&page).with_file_name(&found[1])
            };
            checked += 1;
            if !exists(&file, found.get(2).map_or("", |anchor| anchor.as_str())) {
                broken.push(format!("{page}: {}", &found[0]));
            }
        }
        let missing = path.captures_iter(&text).filter(|found| !exists(found[1].as_ref(), ""));
        broken.extend(missing.map(|found| format!("{page}: {}", &found[1])));
    }
    assert!(checked > 100 && broken.is_empty(), "of {checked}: {broken:#?}");
}

/// The files of `tests/released` are those of their time.
#[test]
fn every_pointer_from_code_to_the_manual_leads_somewhere() {
    let pointer = regex(r"(?:^|[^\w/])(docs/[\w-]+\.md)(?:#([\w-]+))?");
    let tracked =
        run(program("git").current_dir(repository()).args(["grep", "-I", "docs/", "--", ":!tests/released"]));
    let lines = tracked.success();
    let leads_nowhere = |line: &&str| {
        pointer
            .captures_iter(line)
            .any(|it| !exists(it[1].as_ref(), it.get(2).map_or("", |anchor| anchor.as_str())))
    };
    let broken = Vec::from_iter(lines.lines().filter(leads_nowhere));
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_chart_takes_every_example_of_values() {
    let dir = Dir::new();
    let chart = repository().join("deploy/helm/labelgraft");
    for example in examples("my-values.yaml") {
        let mut helm = program("helm");
        helm.env_clear()
            .env("HOME", dir.path())
            .args(["template", "--set=image.repository=example"])
            .arg(&chart);
        helm.arg("--values").arg(chart.join("values/kube-prometheus-stack.yaml"));
        let finished = run(helm.arg("--values").arg(dir.write("my-values.yaml", &example)));
        assert_eq!(finished.code, Some(0), "{example}{}", finished.stderr);
    }
}

/// An example may be a part of a config, so it gets an upstream if it has none.
#[test]
fn every_example_of_a_config_is_valid() {
    let dir = Dir::new();
    for example in examples("labelgraft.yaml") {
        let upstreams = json!({"dcgm": {"kind": "dcgm", "url": EXPORTER}});
        let mut config: Value = serde_yaml::from_str(&example).expect("an example is YAML");
        config.as_object_mut().expect("a config is a map").entry("upstreams").or_insert(upstreams);
        let file = dir.write("labelgraft.yaml", config.to_string());
        let finished = run(labelgraft().env("NODE_NAME", "gpu-7").args(["check", "--config"]).arg(file));
        assert_eq!(finished.code, Some(0), "{example}{}", finished.stderr);
    }
}

#[test]
fn every_command_and_address_works_on_the_demo() {
    let demo = Proxy::demo();
    let store = store_with_last_month(&demo.scrape().samples);
    let (cluster, now) = (Cluster::demo(SystemTime::now()), SystemTime::now());
    let node = "gpu-h100-1";
    let scrape = cluster.dcgm(node, now).expect("the node has GPUs");
    let exporter = Exporter::serving(scrape.clone());

    // No command may reach an address of the manual, where anything could be listening.
    let localised = |text: &str| {
        let text =
            text.replace(DEMO, &demo.url("")).replace(STORE, &store.url()).replace(EXPORTER, &exporter.url());
        text.replace("$PROM", &store.url())
    };
    let dir = Dir::new();
    dir.write("labelgraft.yaml", localised(&examples("labelgraft.yaml")[0]));
    dir.write("objects.json", cluster.objects(now).to_string());
    dir.write("scrape.txt", scrape);
    let pod =
        demo.scrape().samples.into_iter().find(|it| is_held_share(it) && it.label("node") == node).unwrap();
    let pod = format!("{}/{}", pod.label("namespace"), pod.label("pod"));

    let mut commands = statements("sh", r" *\\\n *");
    commands.retain(|command| command.starts_with("labelgraft "));
    assert!(commands.len() > 10, "{commands:?}");
    let prices = examples("prices.yaml");
    for (index, line) in commands.iter().enumerate() {
        // The rate cards take turns, so that each is used.
        dir.write("prices.yaml", &prices[index % prices.len()]);
        let words = localised(line).replace("NAMESPACE/POD", &pod).replace('\'', "");
        let mut command = labelgraft();
        command.current_dir(dir.path()).env("NODE_NAME", node).args(words.split_whitespace().skip(1));
        if line.starts_with("labelgraft views ") {
            assert_eq!(Proxy::spawn(Dir::new(), &mut command).get("/people?range=1h").status, 200, "{line}");
        } else if line.starts_with("labelgraft serve ") {
            assert!(
                Proxy::spawn(Dir::new(), &mut command).ready().scrape().samples.iter().any(is_held_share),
                "{line}"
            );
        } else {
            let finished = run(&mut command);
            assert_eq!(finished.code, Some(0), "{line}\n{}", finished.stderr);
            assert!(!(finished.stdout + &finished.stderr).is_empty(), "{line} printed nothing");
        }
    }
    let index =
        std::fs::read_to_string(dir.join("statements/index.html")).expect("no statements were written");
    assert!(index.contains("vision"), "{index}");

    let address = regex(&format!(r"{DEMO}(/[^\s)>`]*)"));
    let text = String::from_iter(pages().into_iter().map(|(_, text)| text));
    let paths = BTreeSet::from_iter(address.captures_iter(&text).map(|found| found[1].to_owned()));
    assert!(paths.len() > 10, "{paths:?}");
    for path in paths {
        // An unoptimised demo on a busy machine takes a while to read its history.
        within(3 * PATIENCE, &format!("the demo shows {path}"), || {
            let page = demo.get(&path);
            page.status == 200 && !page.text().contains("Nothing fits")
        });
    }
}

fn is_held_share(sample: &Sample) -> bool {
    sample.name == "labelgraft_gpu_share" && !sample.label("pod").is_empty()
}

/// A Prometheus with the demo's ledger now, and with one team's card and a free one since before last month.
fn store_with_last_month(scrape: &[Sample]) -> Prometheus {
    let whole_card = |team| {
        let is_it = |it: &&Sample| it.label("sharing") == "none" && it.label("team") == team;
        scrape.iter().find(is_it).expect("the demo has such a card").label("UUID")
    };
    let old_cards = [whole_card("vision"), whole_card("")];
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let mut history = String::new();
    for sample in scrape.iter().filter(|sample| sample.name.starts_with("labelgraft_gpu_")) {
        let is_old = old_cards.contains(&sample.label("UUID")) && sample.name == "labelgraft_gpu_share";
        let age = if is_old { DAYS_OF_HISTORY * 24 * 3600 } else { 0 };
        let series = sample.series();
        for second in (now - age..=now).step_by(300) {
            writeln!(history, "{series} {} {second}", sample.value).unwrap();
        }
    }
    Prometheus::with_history(&(history + "# EOF\n"), &[])
}
