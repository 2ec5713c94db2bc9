//! `labelgraft explain`

mod findings;
mod gpus;

use std::fmt;

use labelgraft_enrich::{Allow, ExporterKind, Join, Joiner, List, Outcome, Policy, Snapshot, Subject};
use labelgraft_inventory::{Api, Inventory, Manifests, Scope};
use serde::Serialize;
use strum::VariantArray;

use self::findings::Findings;
use self::gpus::GpuReport;
use super::table;
use crate::cli::Output;
use crate::cluster::read_objects;
use crate::config::{Cluster, Config};

#[derive(Serialize)]
struct Report {
    namespace: String,
    pod: String,
    found: bool,
    /// Why the pod gets no labels at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    node: String,
    upstreams: Vec<UpstreamReport>,
    /// One for each ledger, if the pod has to do with GPUs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gpus: Vec<GpuReport>,
}

#[derive(Serialize)]
struct UpstreamReport {
    name: String,
    #[serde(flatten)]
    findings: Findings,
}

pub(super) async fn run(namespace: &str, pod: &str, config: &Config, output: Output) -> anyhow::Result<()> {
    let manifests = manifests(config, namespace, pod).await?;

    // Every key is kept, and every node's pods, to tell what the proxy's own cache leaves out.
    let mut scope = Scope { node: None, ..config.scope() };
    let mut everything = Allow::default();
    List::VARIANTS.iter().for_each(|&list| everything.add(list, ["*", Allow::LAST_APPLIED]));
    scope.reads.add_allow(&everything);
    let snapshot = Inventory::fixed(manifests, scope).snapshot()?;

    let mut report = report(config, &snapshot, namespace, pod);
    if report.found {
        report.gpus = GpuReport::all(config, &snapshot, &report.node, namespace, pod).await;
    }
    match (&report.detail, output) {
        (Some(_), Output::Text) => {}
        _ => super::print(&report, output)?,
    }
    report.detail.map_or(Ok(()), |detail| Err(anyhow::anyhow!("pod not found: {detail}")))
}

async fn manifests(config: &Config, namespace: &str, pod: &str) -> anyhow::Result<Manifests> {
    let api = match &config.cluster {
        Cluster::Files(paths) => return Ok(read_objects(paths)?),
        Cluster::ApiServer { kubeconfig } => Api::connect(kubeconfig.as_deref()).await?,
    };
    let reads = config.scope().reads;
    // The proxy's own account may not read namespaces where the config does not.
    let mut manifests = match api.fetch_pod(namespace, pod, true).await {
        Err(_) if !reads.namespaces() => api.fetch_pod(namespace, pod, false).await?,
        fetched => fetched?,
    };
    if reads.controllers().is_some() {
        api.fetch_controllers(&mut manifests, &reads).await?;
    }
    if reads.pod_groups
        && let Err(error) = api.fetch_pod_group(&mut manifests, &reads).await
    {
        tracing::warn!("{error}");
    }
    if reads.ledger {
        api.fetch_neighbours(&mut manifests).await?;
    }
    // The proxy too goes on without BindRequests or claims that it cannot read.
    if reads.ledger
        && let Err(error) = api.fetch_bindings(&mut manifests, &reads).await
    {
        tracing::warn!("{error}");
    }
    if reads.claims
        && let Err(error) = api.fetch_claims(&mut manifests).await
    {
        tracing::warn!("{error}");
    }
    Ok(manifests)
}

fn report(config: &Config, snapshot: &Snapshot, namespace: &str, pod: &str) -> Report {
    let policy = Policy::default();
    let join = Join::of(ExporterKind::GENERIC);
    let mut joiner = Joiner::new(snapshot, &policy, &join, None);
    let joined = joiner.join(&Subject { namespace, pod, ..Subject::default() });
    let objects = joined.objects();
    let detail = match &config.node {
        _ if joined.outcome() != Outcome::Joined => {
            Some(format!("there is no pod {pod} in namespace {namespace}"))
        }
        Some(own) if own != objects.node_name => Some(match objects.node_name {
            "" => format!(
                "{namespace}/{pod} is on no node yet, and kubernetes.node keeps only the pods of {own}"
            ),
            other => format!(
                "{namespace}/{pod} is on node {other}, and kubernetes.node keeps only the pods of {own}"
            ),
        }),
        _ => None,
    };
    let upstreams = if detail.is_none() { &config.upstreams[..] } else { &[] };
    let upstreams = upstreams.iter().map(|upstream| UpstreamReport {
        name: upstream.name().to_owned(),
        findings: Findings::of(&upstream.recipe.policy, snapshot, &objects),
    });
    Report {
        namespace: namespace.to_owned(),
        pod: pod.to_owned(),
        found: detail.is_none(),
        reason: detail.as_ref().map(|_| "pod_not_found"),
        node: objects.node_name.to_owned(),
        upstreams: upstreams.collect(),
        gpus: Vec::new(),
        detail,
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let node = if self.node.is_empty() { "no node yet" } else { &self.node };
        writeln!(f, "Pod {}/{}, on {node}", self.namespace, self.pod)?;
        for same in self.upstreams.chunk_by(|a, b| a.findings == b.findings) {
            let names: Vec<_> = same.iter().map(|upstream| upstream.name.as_str()).collect();
            let findings = &same[0].findings;
            writeln!(f, "\nLabels on the series of {}:", names.join(", "))?;
            let labels = findings.labels.iter().map(|label| {
                let shown: String = label.value.chars().take(60).collect();
                let ellipsis = if shown.len() < label.value.len() { "..." } else { "" };
                [label.name.clone(), shown + ellipsis, label.from.clone()]
            });
            table::write(f, ["LABEL", "VALUE", "FROM"], labels)?;
            if !findings.notes.is_empty() {
                writeln!(f, "\nWhat gave nothing, or was changed:")?;
                let notes = findings.notes.iter().map(|note| {
                    let detail = note.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
                    [
                        note.label.clone().unwrap_or_else(|| "-".to_owned()),
                        note.reason.to_string(),
                        format!("{}{detail}", note.from),
                    ]
                });
                table::write(f, ["LABEL", "WHY", "FROM"], notes)?;
            }
        }
        self.gpus.iter().try_for_each(|gpus| write!(f, "\n{gpus}"))
    }
}
