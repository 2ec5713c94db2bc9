//! Configs, built a key at a time so that a test shows only what it is about.

use std::fmt;
use std::path::Path;

use serde_json::{Value, json};

/// A labelgraft config. It prints as JSON, which is YAML too.
#[derive(Clone, Debug)]
pub struct Config(Value);

impl Config {
    /// No upstream yet, and one rule: `team`, from the pod label of that name.
    pub fn new() -> Self {
        Self(json!({"labels": {"team": "pod.labels.team"}}))
    }

    /// Sets the key at a dotted path, such as `limits.line_bytes`.
    pub fn set(mut self, path: &str, value: impl Into<Value>) -> Self {
        *path.split('.').fold(&mut self.0, |parent, key| &mut parent[key]) = value.into();
        self
    }

    /// Adds an upstream with one URL or a list of them.
    pub fn upstream(self, name: &str, kind: &str, url: impl Into<Value>) -> Self {
        self.set(&format!("upstreams.{name}"), json!({"kind": kind, "url": url.into()}))
    }

    /// Watches the cluster that a kubeconfig names.
    pub fn kubeconfig(self, path: &Path) -> Self {
        self.set("kubernetes.kubeconfig", path.to_str())
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{:#}", self.0)
    }
}
