//! Configs and objects files that are large, or that are small and would take much.

use labelgraft_tests::{Exporter, Proxy, Signal, eventually, labelgraft, objects, run};
use serde_json::json;

use crate::fixture::{MIB, SERIES, cluster, config, folder, serve};

/// Texts that would exhaust a parser, each with a word of the message that refuses it.
fn bombs() -> [(String, &'static str); 7] {
    let wide = format!("a: &a [{}]\nb: [{}]", "x,".repeat(10_000), "*a,".repeat(10_000));
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(30_000), "*a,".repeat(5_000));
    let doubling = (0..60).map(|n| format!("a{}: &a{0} [*a{n}, *a{n}]\n", n + 1));
    [
        (wide, "aliases expanded"),
        ("allow: {pod_labels: [!a, b]}".to_owned(), "starts with `!` in quotes"),
        (long, "aliases expanded"),
        (format!("a0: &a0 x\n{}", doubling.collect::<String>()), "aliases expanded"),
        ("[".repeat(20_000) + &"]".repeat(20_000), "nested more than"),
        (r#"{"items":["#.repeat(5_000) + &"]}".repeat(5_000), "nested more than"),
        ("{a: ".repeat(50_000), "nested more than"),
    ]
}

#[test]
fn a_file_past_a_limit_is_refused_in_one_short_line() {
    let config = config("http://127.0.0.1:1/").set("web_config_file", "web.yml").to_string();
    for name in ["config.yaml", "objects.json", "web.yml"] {
        let dir = folder();
        dir.write("web.yml", "{}");
        let check = dir.write("config.yaml", &config);
        let assert_refused = |cause| {
            let refusal = run(labelgraft().args(["check", "--config"]).arg(&check));
            assert_eq!(refusal.code, Some(2), "{name}: {:.400}", refusal.stderr);
            assert!(
                refusal.stderr.contains(name) && refusal.stderr.contains(cause),
                "{:.400}",
                refusal.stderr
            );
            assert!(refusal.stderr.len() < 250 && refusal.stderr.lines().count() == 1);
        };
        for (text, cause) in bombs() {
            dir.write(name, text);
            assert_refused(cause);
        }
        std::fs::File::create(dir.join(name)).unwrap().set_len(2 << 30).unwrap();
        assert_refused("it is larger than");
    }
}

#[test]
fn regular_expressions_have_a_limit_between_them() {
    let dir = folder();
    let steps = vec![json!({"from": "pod.name", "regex": r"(\w{1,200}){1,100}"}); 50];
    let file = dir.write("config.yaml", config("http://127.0.0.1:1/").set("labels.team", steps).to_string());
    let refusal = run(labelgraft().args(["check", "--config"]).arg(file)).stderr;
    assert!(refusal.contains("regular expressions are too large"), "{refusal}");
}

#[test]
fn a_long_value_is_not_quoted_whole() {
    let dir = folder();
    let file = dir
        .write("config.yaml", config("http://127.0.0.1:1/").set("labels.team", "x".repeat(MIB)).to_string());
    let refusal = run(labelgraft().args(["check", "--config"]).arg(file)).stderr;
    assert!(refusal.len() < 1000 && refusal.contains("unknown source"), "{refusal:.400}");
}

#[test]
fn a_running_proxy_refuses_them_on_reload_and_stays_small() {
    let exporter = Exporter::serving(SERIES);
    let proxy = serve(config(exporter.url()));
    let before = proxy.process.peak_memory();
    for (text, cause) in bombs() {
        let logged = proxy.process.logs().len();
        proxy.dir.write("config.yaml", text);
        proxy.process.signal(Signal::HUP);
        eventually("the file is refused", || proxy.process.logs()[logged..].contains(cause));
    }
    assert_eq!(proxy.scrape().one("load", &[]).label("team"), "vision");
    assert!(proxy.process.peak_memory() < before + 8 * MIB as u64);
}

#[test]
fn an_objects_file_takes_a_few_times_its_size() {
    let exporter = Exporter::serving(SERIES);
    let small = serve(config(exporter.url())).process.peak_data() as f64;
    let mut filler = objects::pod("lab", "filler", "gpu-1", &[]);
    filler["spec"]["containers"][0]["args"] = json!(vec!["--an-argument"; 500]);
    let json = objects::list(&[cluster(), vec![filler; 1000]].concat());
    let yaml = serde_yaml::to_string(&serde_json::from_str::<serde_json::Value>(&json).unwrap()).unwrap();
    for (text, most) in [(json, 1.8), (yaml, 4.0)] {
        let dir = folder();
        dir.write("objects.json", &text);
        let proxy = Proxy::serve_in(dir, config(exporter.url()));
        let times = (proxy.process.peak_data() as f64 - small) / text.len() as f64;
        assert_eq!(proxy.scrape().one("load", &[]).label("team"), "vision");
        assert!(times < most, "it takes {times:.1} times its size");
    }
}

#[test]
fn ten_rules_with_counted_unicode_classes_are_small_and_still_match_any_script() {
    let exporter = Exporter::serving(SERIES);
    let mut train = objects::pod("lab", "train", "gpu-1", &[]);
    train["metadata"]["annotations"] = json!({"owner": "équipe.视觉-1"});
    let with_rules = |count| {
        let rule =
            |n| json!({"from": "pod.annotations.owner", "regex": format!(r"^([\w.-]{{1,{}}})-", 63 - n)});
        let config =
            (0..count).fold(config(exporter.url()), |config, n| config.set(&format!("labels.r{n}"), rule(n)));
        let dir = folder();
        dir.write("objects.json", objects::list(std::slice::from_ref(&train)));
        let proxy = Proxy::serve_in(dir, config);
        assert_eq!(proxy.scrape().one("load", &[]).label(&format!("r{}", count - 1)), "équipe.视觉");
        proxy.process.peak_data()
    };
    assert!(with_rules(11) < with_rules(1) + 3 * MIB as u64);
}
