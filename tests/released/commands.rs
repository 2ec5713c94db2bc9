//! Every released command and flag of the proxy still runs, and the JSON reports keep their keys.

use labelgraft_tests::{Dir, Exporter, Proxy, run};
use serde_json::Value;

use crate::release::{Release, read};

/// What a command prints, while `$EXPORTER` serves the cards of the release's cluster.
#[track_caller]
fn output(release: &Release, arguments: &str) -> String {
    let scrape = release.path(&release.offered.cluster).join("dcgm.prom");
    let exporter = Exporter::serving(read(scrape));
    run(release.command(arguments).env("EXPORTER", exporter.url())).success()
}

#[test]
fn each_command_takes_its_flags() {
    for release in Release::all() {
        for arguments in &release.offered.commands {
            assert!(!output(&release, arguments).is_empty(), "{arguments}");
        }
    }
}

#[test]
fn the_json_reports_keep_their_keys() {
    for release in Release::all() {
        for (arguments, pointers) in &release.offered.json_keys {
            let report: Value = serde_json::from_str(&output(&release, arguments)).unwrap();
            for pointer in pointers {
                assert!(report.pointer(pointer).is_some(), "{arguments} lost {pointer}");
            }
        }
    }
}

#[test]
fn serve_takes_its_flags() {
    for release in Release::all() {
        let exporter = Exporter::serving(read(release.path("input/dcgm.prom")));
        let arguments = format!(
            "serve --config config/sidecar.yaml --upstream dcgm={} --node n1 --objects input/objects.yaml \
             --pod-labels user --pod-annotations a --node-labels node-pool --node-annotations b \
             --namespace-labels team,c --namespace-annotations d",
            exporter.url(),
        );
        // This adds `--listen`.
        let proxy = Proxy::spawn(Dir::new(), &mut release.command(&arguments)).ready();
        let labels = [
            ("pod_label_user", "user-01"),
            ("node_label_node_pool", "training"),
            ("namespace_label_team", "vision"),
        ];
        assert_eq!(proxy.scrape().one("DCGM_FI_DEV_GPU_UTIL", &labels).value, 80.0);
    }
}

#[test]
fn serve_and_explain_read_the_kubeconfig_that_is_named() {
    for release in Release::all() {
        for command in ["serve", "explain ml/train-0"] {
            let arguments = format!("{command} --config config/sidecar.yaml --kubeconfig no-such-kubeconfig");
            let refused = run(&mut release.command(&arguments));
            assert!(refused.code == Some(2) && refused.stderr.contains("no-such-kubeconfig"), "{refused:?}");
        }
    }
}
