//! `labelgraft check`

use std::io::Write;
use std::path::PathBuf;

use tracing::warn;

use crate::cluster::read_objects;
use crate::config::{Cluster, ConfigSource};
use crate::server::WebConfig;
use crate::upstream::Client;

pub(super) fn run(path: PathBuf) -> anyhow::Result<()> {
    let name = path.display().to_string();
    let config = ConfigSource { path: Some(path), overrides: Vec::new() }.load()?;
    let mut warnings = config.warnings.clone();
    // A config is often checked far from the pod in which its files are mounted.
    let mut are_here =
        |files: Vec<&PathBuf>| {
            let before = warnings.len();
            let missing = files.into_iter().filter(|file| !file.exists());
            warnings.extend(missing.map(|file| {
                format!("{} is not here, so it was not checked; `serve` needs it", file.display())
            }));
            warnings.len() == before
        };
    match &config.cluster {
        Cluster::Files(paths) if are_here(paths.iter().collect()) => drop(read_objects(paths)?),
        Cluster::Files(_) => {}
        Cluster::ApiServer { kubeconfig } => drop(are_here(kubeconfig.iter().collect())),
    }
    if let Some(path) = config.web_config_file.as_ref().filter(|path| are_here(vec![path])) {
        WebConfig::watch(path.clone())?;
    }
    for upstream in config.upstreams.iter().filter(|upstream| are_here(upstream.access.files().collect())) {
        Client::new(upstream)?;
    }

    for warning in warnings {
        warn!("{warning}");
    }
    let upstreams: Vec<_> = config.upstreams.iter().map(|upstream| upstream.name()).collect();
    let resources =
        if config.scope().reads.namespaces() { "pods, nodes and namespaces" } else { "pods and nodes" };
    let claims = if config.scope().reads.claims { ", with ResourceClaims and ResourceSlices" } else { "" };
    let jobs = if config.scope().reads.jobs { ", and jobs and queues" } else { "" };
    let owners =
        if config.scope().reads.controllers().is_some() { ", and the controllers above pods" } else { "" };
    Ok(writeln!(
        std::io::stdout(),
        "{name} is valid. It serves {}, and reads {resources}{claims}{jobs}{owners}.",
        upstreams.join(", ")
    )?)
}
