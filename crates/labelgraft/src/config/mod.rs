//! The config: a file and flags, resolved once into settings that are known to be sound.

mod access;
mod file;
mod http;
mod label_references;
mod load;
mod oauth2;
mod policy;
mod regexes;
mod scalars;
mod selector;
mod sigv4;
mod upstream;
mod variables;
mod warnings;

use std::path::{Path, PathBuf};
use std::time::Duration;

use labelgraft_aggregate::Recipe;
use labelgraft_enrich::{List, Reads, Source};
use labelgraft_exposition::Label;
use labelgraft_inventory::Scope;
use reqwest::Url;

pub(crate) use self::access::{Access, Credentials, Tls};
pub(crate) use self::http::{HttpConfig, Login};
pub use self::load::ConfigError;
pub(crate) use self::load::{ConfigSource, Override};
pub(crate) use self::oauth2::OAuth2;
pub(crate) use self::scalars::Scheme;
use self::scalars::{Listen, Size, Watched, Word};
pub(crate) use self::selector::Selector;
pub(crate) use self::sigv4::SigV4;
pub(crate) use self::upstream::without_credentials;
use crate::yaml::{Place, Problem, Scalar};

/// What scrapes may hold by default beyond `merge_bytes`, which leaves out joins, ledgers and buffers.
const BYTES_BESIDE_MERGE: usize = 32 << 20;

/// A checked config.
#[derive(Debug)]
pub struct Config {
    pub(crate) listen: String,
    pub(crate) web_config_file: Option<PathBuf>,
    pub(crate) cluster: Cluster,
    pub(crate) node: Option<String>,
    pub(crate) deleted_grace: Duration,
    watched: Vec<Watched>,
    /// The patterns that are added to the built-in ones.
    gpu_resources: Vec<String>,
    pub(crate) upstreams: Vec<Upstream>,
    pub(crate) limits: ProxyLimits,
    /// Settings that are valid and probably not meant.
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cluster {
    ApiServer { kubeconfig: Option<PathBuf> },
    Files(Vec<PathBuf>),
}

#[derive(Debug)]
pub(crate) struct Upstream {
    pub recipe: Recipe,
    pub targets: Targets,
    /// The exporter's node, for a target that was not discovered.
    pub node: Option<String>,
    pub timeout: Duration,
    pub access: Access,
}

#[derive(Debug)]
pub(crate) enum Targets {
    Urls(Vec<Url>),
    Discover(Discover),
}

#[derive(Debug)]
pub(crate) struct Discover {
    pub namespace: String,
    pub selector: Selector,
    pub scheme: Scheme,
    /// A pod's URL but for its address.
    pub template: Url,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ProxyLimits {
    pub pipeline: labelgraft_aggregate::Limits,
    pub body_bytes: usize,
    pub total_scrape_bytes: usize,
    pub concurrent_scrapes: usize,
}

impl Config {
    /// The JSON Schema of the config file.
    pub fn schema() -> serde_json::Value {
        schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<file::File>()
            .to_value()
    }

    /// What the cache has to keep for this config.
    pub(crate) fn scope(&self) -> Scope {
        let mut reads = Reads::default();
        for upstream in &self.upstreams {
            upstream.recipe.add_reads(&mut reads);
            if let Targets::Discover(discover) = &upstream.targets {
                discover
                    .selector
                    .keys()
                    .for_each(|key| reads.add_source(&Source::Key(List::PodLabels, key.into())));
            }
        }
        let serves_jobs = self.upstreams.iter().any(|upstream| upstream.recipe.serves_jobs());
        if self.watched.contains(&Watched::Jobs) && serves_jobs && self.node.is_none() {
            reads.jobs = true;
            labelgraft_ledger::add_built_in_resources(&mut reads);
        }
        // Only a ledger and the series about jobs have a use for these.
        if reads.ledger || reads.jobs {
            reads.add_gpu_resources(&self.gpu_resources);
            reads.pod_groups = self.watched.contains(&Watched::Jobs);
            if self.watched.contains(&Watched::Claims) {
                reads.claims = true;
            }
        }
        Scope { node: self.node.clone(), reads, deleted_grace: self.deleted_grace }
    }

    /// The labels for every series, with their values escaped.
    pub(crate) fn constant_labels(&self) -> impl Iterator<Item = Label<'_>> {
        // All upstreams have the same ones.
        self.upstreams.iter().take(1).flat_map(|upstream| upstream.recipe.policy.constants.labels())
    }

    fn resolve(mut file: file::File, folder: &Path) -> Result<Self, Problem> {
        regexes::check_total(&file)?;
        let kubernetes = file.kubernetes.take().unwrap_or_default();
        let node = kubernetes.node.map(Word::text);
        let objects: Vec<_> =
            kubernetes.objects.unwrap_or_default().values().map(|path| folder.join(path)).collect();
        let kubeconfig = kubernetes.kubeconfig.map(|path| folder.join(path.0));

        let gpu_resources =
            policy::patterns_of_names(file.gpu_resources.as_ref(), &Place::of(&["gpu_resources"]))?;
        let gpu_resources = gpu_resources.into_iter().cloned().collect();

        let limits = file.limits.take().unwrap_or_default();
        let top =
            policy::top_level(file.allow.as_ref(), file.labels.take(), file.constant_labels.take(), &limits)?;
        let context = upstream::Inherited { top: &top, node: node.as_deref(), folder };
        let upstreams = context.resolve_all(file.upstreams)?;

        let defaults = labelgraft_aggregate::Limits::default();
        let merge_bytes = limits.merge_bytes.map_or(defaults.merge_bytes, Size::bytes);
        Ok(Self {
            listen: file.listen.map_or_else(|| ":9401".to_owned(), |Scalar(Listen(address))| address),
            web_config_file: file.web_config_file.map(|path| folder.join(path.0)),
            cluster: if objects.is_empty() {
                Cluster::ApiServer { kubeconfig }
            } else {
                Cluster::Files(objects)
            },
            node,
            deleted_grace: kubernetes.deleted_grace.map_or(Duration::from_secs(120), |grace| grace.0),
            watched: kubernetes.watch.unwrap_or_default().values().copied().collect(),
            gpu_resources,
            upstreams,
            limits: ProxyLimits {
                pipeline: labelgraft_aggregate::Limits {
                    line_bytes: limits.line_bytes.map_or(defaults.line_bytes, Size::bytes),
                    merge_bytes,
                    rollup_groups: limits
                        .rollup_groups
                        .map_or(defaults.rollup_groups, |count| count.0.get() as usize),
                },
                body_bytes: limits.body_bytes.map_or(4usize.saturating_mul(1 << 30), Size::bytes),
                total_scrape_bytes: limits
                    .total_scrape_bytes
                    .map_or(merge_bytes.saturating_add(BYTES_BESIDE_MERGE), Size::bytes),
                concurrent_scrapes: limits.concurrent_scrapes.map_or(8, |count| count.0.get() as usize),
            },
            warnings: Vec::new(),
        })
    }
}

impl Upstream {
    pub(crate) fn name(&self) -> &str {
        &self.recipe.name
    }

    /// Whether its targets are merged even on its own route.
    pub(crate) fn is_merged(&self) -> bool {
        !matches!(&self.targets, Targets::Urls(urls) if urls.len() == 1)
    }
}
