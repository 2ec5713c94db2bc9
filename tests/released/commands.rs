//! Every released command and flag still runs, and the JSON reports keep their keys.

use labelgraft_tests::{Dir, Exporter, Proxy, run};
use serde_json::Value;

use crate::release::{command, path, read};

const INPUTS: &str = "--config config/views.yaml --objects input/objects.yaml";

#[test]
fn each_offline_command_takes_its_flags() {
    let saved = format!("{INPUTS} --upstream dcgm input/dcgm.prom");
    let shells = ["bash", "elvish", "fish", "powershell", "zsh"].map(|shell| format!("completions {shell}"));
    let others = [
        "--help".to_owned(),
        "--version".to_owned(),
        "-h".to_owned(),
        "-V".to_owned(),
        "help serve".to_owned(),
        "schema".to_owned(),
        "check --config config/views.yaml --log-format text".to_owned(),
        "--log-format json check --config config/views.yaml".to_owned(),
        format!("enrich {saved} --format text"),
        format!("enrich {saved} --format openmetrics"),
        format!("explain ml/train-0 {INPUTS} --output text"),
        format!("cardinality {saved} --format text -o text"),
    ];
    for arguments in shells.iter().chain(&others) {
        assert!(!run(&mut command(arguments)).success().is_empty(), "{arguments}");
    }
}

#[test]
fn the_json_reports_keep_their_keys() {
    let has_keys = |arguments: &str, pointers: &[&str]| {
        let report: Value = serde_json::from_str(&run(&mut command(arguments)).success()).unwrap();
        for pointer in pointers {
            assert!(report.pointer(pointer).is_some(), "{arguments} lost {pointer}");
        }
    };
    has_keys(
        &format!("explain ml/train-0 {INPUTS} -o json"),
        &[
            "/namespace",
            "/pod",
            "/found",
            "/node",
            "/upstreams/0/name",
            "/upstreams/0/labels/0/name",
            "/upstreams/0/labels/0/value",
            "/upstreams/0/labels/0/from",
            "/upstreams/0/notes/0/label",
            "/upstreams/0/notes/0/from",
            "/upstreams/0/notes/0/reason",
            "/upstreams/0/notes/0/detail",
        ],
    );
    has_keys(
        &format!("cardinality {INPUTS} --upstream dcgm input/dcgm.prom --output json"),
        &[
            "/upstream",
            "/before/series",
            "/before/bytes",
            "/after/most_labels",
            "/after/most_labels_metric",
            "/added_labels/0/name",
            "/added_labels/0/series",
            "/added_labels/0/distinct_values",
            "/added_labels/0/bytes",
            "/warnings",
        ],
    );
}

#[test]
fn serve_takes_its_flags() {
    let exporter = Exporter::serving(read(path("input/dcgm.prom")));
    let arguments = format!(
        "serve --config config/sidecar.yaml --upstream dcgm={} --node n1 --objects input/objects.yaml \
         --pod-labels user --pod-annotations a --node-labels node-pool --node-annotations b \
         --namespace-labels team,c --namespace-annotations d",
        exporter.url(),
    );
    // This adds `--listen`.
    let proxy = Proxy::spawn(Dir::new(), &mut command(&arguments)).ready();
    let labels = [
        ("pod_label_user", "user-01"),
        ("node_label_node_pool", "training"),
        ("namespace_label_team", "vision"),
    ];
    assert_eq!(proxy.scrape().one("DCGM_FI_DEV_GPU_UTIL", &labels).value, 80.0);

    let refused = run(&mut command("serve --config config/sidecar.yaml --kubeconfig no-such-kubeconfig"));
    assert!(refused.code == Some(2) && refused.stderr.contains("no-such-kubeconfig"), "{refused:?}");
}
