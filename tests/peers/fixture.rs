//! Series and questions that several of these tests share.

use labelgraft_tests::{ApiServer, Config, Exporter, Proxy, objects};
use serde_json::Value;

/// A pod of a team, in `default` and on `gpu-1`.
pub(crate) fn pod(name: &str, team: &str) -> Value {
    objects::pod("default", name, "gpu-1", &[("team", team)])
}

/// One series of `load` for each of these pods in `default`.
pub(crate) fn series(pods: &[&str]) -> String {
    pods.iter().map(|pod| format!("load{{namespace=\"default\",pod=\"{pod}\"}} 1\n")).collect()
}

/// A config that watches the cluster as its administrator, with one generic upstream, `app`.
pub(crate) fn config(api: &ApiServer, exporter: &Exporter) -> Config {
    Config::new().kubeconfig(&api.admin_kubeconfig()).upstream("app", "generic", exporter.url())
}

/// One label of each series of `load`, in the exporter's order.
#[track_caller]
pub(crate) fn column(proxy: &Proxy, label: &str) -> Vec<String> {
    proxy.scrape().select("load", &[]).iter().map(|sample| sample.label(label).to_owned()).collect()
}
