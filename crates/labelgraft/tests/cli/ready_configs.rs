//! The files in `config/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::sandbox::{Sandbox, enrich};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../config")
}

fn read(name: &str) -> String {
    fs::read_to_string(folder().join(name)).unwrap()
}

#[test]
fn every_config_loads_and_fits_the_schema() {
    let schema = jsonschema::validator_for(&labelgraft::Config::schema()).unwrap();
    let names =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let configs: Vec<_> = names.filter(|name| name.ends_with(".yaml")).collect();
    assert!(configs.len() >= 9, "{configs:?}");
    for name in configs {
        let run = Sandbox::new(read(&name), "", "").run("check --config config.yaml");
        assert!(run.code == 0 && !run.stderr.contains("config.yaml:"), "{name}: {}", run.stderr);
        assert_eq!(
            schema.validate(&serde_yaml::from_str(&read(&name)).unwrap()).map_err(|it| it.to_string()),
            Ok(()),
            "{name}"
        );
    }
    assert!(!schema.is_valid(&json!({"upstreams": {"u": {"kind": "dcgm", "urls": []}}})));
    assert!(!schema.is_valid(&json!({"upstreams": {"u": {"kind": "ksm"}}})));
}

#[test]
fn no_config_takes_a_pods_word_for_its_team() {
    let objects = json!([
        {"kind": "Namespace", "metadata": {"name": "ml"}},
        {"kind": "Pod", "metadata": {"namespace": "ml", "name": "p", "labels": {"team": "vision"}}, "spec": {"nodeName": "n1"}},
    ]);
    let names =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in names.filter(|name| name.ends_with(".yaml")) {
        let sandbox = Sandbox::new(read(&name), objects.to_string(), "");
        let report = sandbox.run("explain ml/p --config config.yaml --objects objects.yaml -o json").json();
        assert_eq!(report["found"], true, "{name}");
        assert!(!report["upstreams"].to_string().contains(r#""vision""#), "{name}: {report}");
    }
}

#[test]
fn the_schema_file_is_current() {
    let printed = Sandbox::new("", "", "").run("schema").stdout;
    assert!(read("schema.json") == printed, "run `cargo run -- schema > config/schema.json`");
}

#[test]
fn sharded_rollups_count_unfinished_pods_and_tell_waiting_from_scheduled() {
    let pods = [
        ("run", "Running", "n1", 8),
        ("pull", "Pending", "n1", 1),
        ("wait", "Pending", "", 4),
        ("done", "Succeeded", "n1", 2),
    ];
    let mut objects = vec![
        json!({"kind": "Node", "metadata": {"name": "n1", "labels": {"node-pool": "a"}}}),
        json!({"kind": "Namespace", "metadata": {"name": "ml", "labels": {"team": "t"}}}),
    ];
    let mut scrape = String::new();
    for (name, phase, node, gpus) in pods {
        let metadata = json!({"namespace": "ml", "name": name, "labels": {"kai.scheduler/queue": "q"}});
        objects.push(json!({"kind": "Pod", "metadata": metadata, "spec": {"nodeName": node}, "status": {"phase": phase}}));
        let labels = format!(r#"namespace="ml",pod="{name}",node="{node}",resource="nvidia_com_gpu""#);
        scrape += &format!("kube_pod_container_resource_requests{{{labels}}} {gpus}\n");
    }
    scrape += "kube_node_status_allocatable{node=\"n1\",resource=\"nvidia_com_gpu\"} 16\n";
    let run = enrich(&read("kube-state-metrics-sharded.yaml"), &json!(objects).to_string(), &scrape);
    let expected = [
        r#"gpu_requests_scheduled{team="t",queue="q",namespace="ml"} 9"#,
        r#"gpu_requests_waiting{team="t",queue="q",namespace="ml"} 4"#,
        r#"gpu_allocatable{node_pool="a"} 16"#,
    ];
    assert_eq!(run.stdout.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>(), expected);
}

/// In the `key=value` words, `~` stands for HBox's prefix.
fn hbox_map(words: &str) -> BTreeMap<String, String> {
    let pairs = words.split_whitespace().map(|word| word.split_once('=').unwrap());
    pairs.map(|(key, value)| (key.replace('~', "hbox.qihoo.net/"), value.to_owned())).collect()
}

fn hbox_labels(labels: &str, annotations: &str, selector: &str) -> BTreeMap<String, String> {
    let node_labels =
        hbox_map("dev1.~owner=o dev1.~products.training=t dev1.~usage.online.status=s dev1.~other=x");
    let objects = json!([
        {"kind": "Node", "metadata": {"name": "n1", "labels": node_labels}, "status": {"addresses": [{"type": "InternalIP", "address": "10.0.0.1"}]}},
        {
            "kind": "Pod",
            "metadata": {"namespace": "ml", "name": "p", "labels": hbox_map(labels), "annotations": hbox_map(annotations)},
            "spec": {"nodeName": "n1", "nodeSelector": hbox_map(selector)},
            "status": {"podIP": "10.1.0.1"},
        },
    ]);
    let sandbox = Sandbox::new(
        read("hbox.yaml"),
        objects.to_string(),
        "DCGM_FI_DEV_GPU_UTIL{namespace=\"ml\",pod=\"p\"} 1",
    );
    sandbox.enrich("--upstream dcgm").series().remove(0).labels
}

#[test]
fn hbox_copies_its_keys_and_gives_each_short_name() {
    let keys = "priority product.creator trace.env trace.pid trace.app trace.sid trace.uid trace.uname trace.pname user.mail user.displayname";
    let all = |source: &str| {
        let keys = keys.split(' ').chain(["product.type", "shared.scheduling", "unlisted"]);
        keys.map(|key| format!("~{key}={source}-{key} ")).collect::<String>()
    };
    for (labels, winner) in [(all("label"), "label"), (String::new(), "annotation")] {
        let mut expected = hbox_map(&format!(
            "namespace=ml pod=p container= workload=p workload_kind=Pod node=n1 node_ip=10.0.0.1 pod_ip=10.1.0.1 \
             node_label_dev1_hbox_qihoo_net_owner=o node_label_dev1_hbox_qihoo_net_products_training=t \
             node_label_dev1_hbox_qihoo_net_usage_online_status=s trace_pid={winner}-trace.pid trace_uid={winner}-trace.uid \
             trace_sid={winner}-trace.sid trace_app={winner}-trace.app displayname={winner}-user.displayname \
             creator={winner}-trace.uname product_type={winner}-product.type shared_scheduling={winner}-shared.scheduling \
             team={winner}-trace.pname user={winner}-trace.uname"
        ));
        for (key, source) in keys.split(' ').flat_map(|key| [(key, winner), (key, "annotation")]) {
            expected.insert(
                format!("pod_{source}_hbox_qihoo_net_{}", key.replace('.', "_")),
                format!("{source}-{key}"),
            );
        }
        assert_eq!(hbox_labels(&labels, &all("annotation"), ""), expected);
    }
}

#[test]
fn hbox_product_types_change_the_trace() {
    let usual = "~trace.sid=sid ~trace.app=usual";
    let special = "global/index=7 app=web volcano.sh/job-name=job";
    for (labels, annotations, expected) in [
        (format!("{usual} {special} ~product.type=perception"), "", "sid 7 web"),
        (special.to_owned(), &*format!("{usual} ~product.type=perception"), "sid 7 web"),
        (format!("{usual} ~product.type=perception"), "", "sid sid usual"),
        (format!("{usual} {special} ~product.type=hbox2pro"), "~product.type=perception", " sid job"),
        (format!("{usual} {special} ~product.type=hbox2proSub"), "", " sid job"),
        (format!("{usual} ~product.type=hbox2pro"), "", " sid usual"),
        (format!("{usual} {special} ~product.type=other"), "", " sid usual"),
    ] {
        let added = hbox_labels(&labels, annotations, "");
        assert_eq!(
            ["old_sid", "trace_sid", "trace_app"]
                .map(|it| added.get(it).cloned().unwrap_or_default())
                .join(" "),
            expected
        );
    }
    for (labels, selector, expected) in [
        ("~product.series=series ~gpu.product=label", "~gpu.product=selector", "series"),
        ("~gpu.product=label", "~gpu.product=selector", "selector"),
        ("~gpu.product=label", "", "label"),
    ] {
        assert_eq!(hbox_labels(labels, "", selector)["gpu_product"], expected);
    }
}

#[test]
fn hbox_serves_its_families_under_its_prefixes() {
    let dcgm =
        ["DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_POWER_USAGE", "DCGM_FI_PROF_SM_ACTIVE"];
    let ksm =
        ["kube_pod_container_resource_requests", "kube_pod_status_ready", "kube_node_status_allocatable"];
    for (upstream, prefix, names) in [("dcgm", "HBOX_", &dcgm[..]), ("ksm", "hbox_", &ksm)] {
        let scrape: String = names.iter().chain(&["other"]).map(|name| format!("{name} 1\n")).collect();
        let served =
            Sandbox::new(read("hbox.yaml"), "", scrape).enrich(&format!("--upstream {upstream}")).series();
        assert!(
            served
                .into_iter()
                .map(|series| series.name)
                .eq(names.iter().map(|name| format!("{prefix}{name}")))
        );
    }
}
