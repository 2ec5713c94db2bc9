//! The chart, rendered by Helm, and the other files under deploy/.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use labelgraft_tests::{Dir, Finished, program, repository, run_with_input};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) const CHART: &str = "deploy/helm/labelgraft";
pub(crate) const MODES: [&str; 3] = ["gpu-operator", "kube-state-metrics", "sidecar"];
pub(crate) const PASSWORD: &str = "password-of-the-tests";

/// The objects of one release or one folder of manifests.
#[derive(Clone, Debug)]
pub(crate) struct Objects(pub(crate) Vec<Value>);

impl Objects {
    #[track_caller]
    pub(crate) fn parse(yaml: &str) -> Self {
        let documents = serde_yaml::Deserializer::from_str(yaml).map(|document| {
            // By way of YAML's own value, which refuses a repeated key.
            let value = serde_yaml::Value::deserialize(document).expect("not YAML");
            serde_json::to_value(value).expect("a key is not text")
        });
        Self(documents.filter(|document| !document.is_null()).collect())
    }

    /// The release `labelgraft` in the namespace `labelgraft`.
    #[track_caller]
    pub(crate) fn render(values: &Value) -> Self {
        Self::parse(&template(values).success())
    }

    /// The plain manifests of a mode, joined as docs/install.md joins them.
    pub(crate) fn manifests(mode: &str) -> Self {
        let mut files = files(&repository().join("deploy/manifests").join(mode));
        files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
        let objects = Self::parse(&files.iter().map(read).collect::<String>());
        assert_eq!(objects.0[0]["kind"], "Namespace", "the rest could not be applied");
        objects
    }

    pub(crate) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    #[track_caller]
    pub(crate) fn one(&self, kind: &str) -> &Value {
        match self.of_kind(kind).collect::<Vec<_>>()[..] {
            [object] => object,
            ref found => panic!("there are {} objects of kind {kind}", found.len()),
        }
    }

    /// The objects of one part of a release: a proxy, by its mode, or `views`.
    pub(crate) fn part(&self, component: &str) -> Self {
        let is_of_part =
            |object: &&Value| object["metadata"]["labels"]["app.kubernetes.io/component"] == component;
        Self(self.0.iter().filter(is_of_part).cloned().collect())
    }

    /// The text of the proxy's config.
    pub(crate) fn config_text(&self) -> &str {
        self.of_kind("ConfigMap").find_map(|map| map["data"]["config.yaml"].as_str()).expect("no config")
    }

    pub(crate) fn config(&self) -> Value {
        yaml(self.config_text())
    }

    /// A pod as the DaemonSet or Deployment would make it, if there is one.
    pub(crate) fn pod(&self) -> Option<Value> {
        let workload = self.of_kind("DaemonSet").chain(self.of_kind("Deployment")).next()?;
        let mut pod = workload["spec"]["template"].clone();
        pod["apiVersion"] = "v1".into();
        pod["kind"] = "Pod".into();
        pod["metadata"]["name"] = format!("{}-0", text(&workload["metadata"]["name"])).into();
        pod["metadata"]["namespace"] = workload["metadata"]["namespace"].clone();
        Some(pod)
    }
}

/// Runs `helm ARGUMENTS... CHART` with `values`, away from the user's own settings and cluster.
pub(crate) fn helm(arguments: &[&str], values: &Value) -> Finished {
    helm_on(&repository().join(CHART), arguments, values)
}

/// The same for a copy of the chart.
pub(crate) fn helm_on(chart: &Path, arguments: &[&str], values: &Value) -> Finished {
    let home = Dir::new();
    let mut command: Command = program("helm");
    command.env_clear().env("HOME", home.path()).args(arguments).arg(chart);
    command.args(["--set=image.repository=registry.example.com/labelgraft", "--values=-"]);
    run_with_input(&mut command, values.to_string())
}

pub(crate) fn template(values: &Value) -> Finished {
    helm(&["template", "--namespace=labelgraft", "labelgraft"], values)
}

/// Values that turn on HTTPS, client certificates and basic auth, all from the Secret `tls`.
pub(crate) fn secured() -> Value {
    let hash = bcrypt::hash(PASSWORD, 4).expect("cannot hash");
    json!({"tlsSecret": "tls", "clientCaSecret": "tls", "basicAuthUsers": {"prometheus": hash}})
}

/// Each mode with its defaults, and each with every option that applies to it.
pub(crate) fn variants() -> Vec<Value> {
    let key = |key| json!({"name": "scraper", "key": key});
    let placement = json!({
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": [{"key": "zone", "operator": "Exists"}]}],
        }}},
        "resources": {"limits": {"memory": "1Gi"}},
    });
    let everything = |mode| {
        json!({
            "mode": mode,
            "image": {"digest": format!("sha256:{}", "0".repeat(64))},
            "imagePullSecrets": [{"name": "registry"}],
            "config": {
                "labels": {"queue": null},
                "limits": {"concurrent_scrapes": 2, "body_bytes": 1_u64 << 32},
            },
            "listen": {"host": "[::]", "port": 8443},
            "logFormat": "json",
            "web": if mode == "sidecar" { json!({}) } else { secured() },
            "daemonSet": placement,
            "deployment": placement,
            "priorityClassName": "system-node-critical",
            "podLabels": {"team": "platform"},
            "podAnnotations": {"example.com/note": "true"},
            "extraEnv": [{"name": "RUST_LOG", "value": "debug"}],
            "extraVolumes": [{"name": "upstream", "secret": {"secretName": "upstream"}}],
            "extraVolumeMounts": [{"name": "upstream", "mountPath": "/etc/upstream"}],
            "fullnameOverride": "proxy",
            "serviceAccount": {"name": "reader"},
            "networkPolicy": {"enabled": true, "egress": [{"ports": [{"port": 6443}]}]},
            "podMonitor": {
                "enabled": true,
                "labels": {"release": "monitoring"},
                "tlsConfig": {"serverName": "labelgraft", "ca": {"secret": key("ca.crt")}},
                "basicAuth": {"username": key("username"), "password": key("password")},
                "relabelings": [{"targetLabel": "cluster", "replacement": "east"}],
                "metricRelabelings": [{"action": "labeldrop", "regex": "device"}],
            },
            "rules": {"enabled": true, "labels": {"release": "monitoring"}, "prices": {"NVIDIA L4": 0.5}},
            "dashboards": {"enabled": true, "namespace": "default", "annotations": {"folder": "GPU"}},
        })
    };
    let defaults = MODES.map(|mode| json!({"mode": mode}));
    let ingress_only = json!({"networkPolicy": {"enabled": true}, "rules": {"enabled": true}});
    let others = [ingress_only, json!({"views": views_with_login(), "networkPolicy": {"enabled": true}})];
    [defaults, MODES.map(everything)].concat().into_iter().chain(others).collect()
}

/// The values of the views in the manual's example of a login.
pub(crate) fn views_with_login() -> Value {
    let manual = read("docs/security.md");
    let example =
        manual.split("```yaml\n").find(|block| block.contains("extraContainers")).expect("no example");
    let mut views = yaml(example.split("```").next().unwrap_or_default())["views"].take();
    views["prometheusUrl"] = "http://prometheus.invalid".into();
    views
}

/// A file of the repository.
#[track_caller]
pub(crate) fn read(path: impl AsRef<Path>) -> String {
    let path = repository().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// Every file under a folder, in order.
pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.expect("cannot read a folder").path());
    let mut found: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect();
    found.sort();
    found
}

/// A copy of deploy/ and config/views.yaml, which a test can change and render.
pub(crate) fn copy_of_sources() -> Dir {
    let copy = Dir::new();
    let mut originals = files(&repository().join("deploy"));
    originals.push(repository().join("config/views.yaml"));
    for original in originals {
        let path = copy.path().join(original.strip_prefix(repository()).expect("it is in the repository"));
        fs::create_dir_all(path.parent().expect("it is in a folder")).expect("cannot make a folder");
        fs::copy(original, path).expect("cannot copy a file");
    }
    copy
}

/// The rules of a rule file, or of a PrometheusRule's `spec`.
pub(crate) fn rules(spec: &Value) -> impl Iterator<Item = &Value> {
    items(&spec["groups"]).flat_map(|group| items(&group["rules"]))
}

#[track_caller]
pub(crate) fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).expect("not YAML")
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// The items of a list that may be missing.
pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
