//! The two proxies as the chart installs them: with its config, its role and its memory limit.

use labelgraft_tests::{ApiServer, Proxy, eventually, objects, repository};
use serde_json::{Value, json};

use crate::binary;

const NAMESPACE: &str = "labelgraft";

/// One of the chart's proxies, running on this machine.
pub(crate) struct Installed {
    pub(crate) proxy: Proxy,
    pub(crate) memory_limit_mib: u64,
    /// Its service account, as the API server's audit log names it.
    pub(crate) user: String,
}

/// The objects of the chart's mode `complete`.
pub(crate) struct Release(Vec<Value>);

impl Release {
    /// Gives the cluster the release's accounts and roles.
    pub(crate) fn on(api: &ApiServer) -> Self {
        let path = repository().join("deploy/manifests/complete/labelgraft.yaml");
        let text = std::fs::read_to_string(path).expect("the manifests are there");
        let parse = |document| serde_yaml::from_str::<Value>(document).expect("it is YAML");
        let release = Self(text.split("\n---\n").map(parse).collect());
        api.create(&objects::namespace(NAMESPACE, &[]));
        for kind in ["ServiceAccount", "ClusterRole", "ClusterRoleBinding"] {
            for object in release.0.iter().filter(|object| object["kind"] == kind) {
                api.create(object);
            }
        }
        release
    }

    pub(crate) fn on_node(&self, api: &ApiServer, node: &str, dcgm_url: &str) -> Installed {
        let mut config = self.config("labelgraft");
        config["kubernetes"]["node"] = json!(node);
        config["upstreams"]["dcgm"] = json!({"kind": "dcgm", "url": dcgm_url});
        self.start(api, "DaemonSet", "labelgraft", config)
    }

    pub(crate) fn central(&self, api: &ApiServer, ksm_url: &str) -> Installed {
        let mut config = self.config("labelgraft-ksm");
        config["upstreams"]["ksm"]["url"] = json!(ksm_url);
        self.start(api, "Deployment", "labelgraft-ksm", config)
    }

    fn config(&self, name: &str) -> Value {
        let text = self.one("ConfigMap", name)["data"]["config.yaml"].as_str().expect("it has the config");
        serde_yaml::from_str(text).expect("it is YAML")
    }

    fn start(&self, api: &ApiServer, kind: &str, name: &str, mut config: Value) -> Installed {
        let token = api.token(NAMESPACE, name);
        eventually("the role is in force", || {
            api.client(&token).get(&api.url("/api/v1/nodes")).status == 200
        });
        config["kubernetes"]["kubeconfig"] = json!(api.kubeconfig(&token));
        let container = &self.one(kind, name)["spec"]["template"]["spec"]["containers"][0];
        let limit = container["resources"]["limits"]["memory"].as_str().and_then(|it| it.strip_suffix("Mi"));
        Installed {
            proxy: binary::serve(&config),
            memory_limit_mib: limit.and_then(|it| it.parse().ok()).expect("it has a limit in MiB"),
            user: format!("system:serviceaccount:{NAMESPACE}:{name}"),
        }
    }

    fn one(&self, kind: &str, name: &str) -> &Value {
        let found = self.0.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name);
        found.unwrap_or_else(|| panic!("the release has no {kind} {name}"))
    }
}
