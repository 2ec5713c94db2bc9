//! What a running proxy is made of.

use std::path::PathBuf;
use std::sync::Arc;

use labelgraft_inventory::{Api, Inventory, Manifests};
use parking_lot::{Mutex, RwLock};

use crate::config::{Cluster, Config, ConfigError};
use crate::files;
use crate::history::History;
use crate::scrape::Turns;
use crate::telemetry::Telemetry;
use crate::upstream::Client;
use crate::workers::Workers;

pub(crate) struct Proxy {
    active: RwLock<Arc<Active>>,
    pub telemetry: Telemetry,
    pub history: History,
    pub turns: Turns,
    /// What stands between the config file and the config in force, if anything does.
    pub reload_trouble: Mutex<Option<String>>,
    pub workers: Workers,
}

/// A config with all that was built for it. A scrape holds on to one from start to end.
pub(crate) struct Active {
    pub config: Config,
    /// One for each upstream.
    pub clients: Vec<Client>,
    pub inventory: Arc<Inventory>,
}

impl Proxy {
    pub(crate) fn new(active: Active, workers: Workers) -> Arc<Self> {
        let (telemetry, turns) = (Telemetry::new(), Turns::new(active.config.limits.concurrent_scrapes));
        telemetry.announce(&active.config);
        Arc::new(Self {
            active: RwLock::new(Arc::new(active)),
            telemetry,
            history: History::default(),
            turns,
            reload_trouble: Mutex::default(),
            workers,
        })
    }

    pub(crate) fn active(&self) -> Arc<Active> {
        Arc::clone(&self.active.read())
    }

    pub(crate) fn activate(&self, active: Active) {
        self.telemetry.announce(&active.config);
        let _replaced = std::mem::replace(&mut *self.active.write(), Arc::new(active));
    }
}

impl Active {
    /// Starts watches on the current runtime, unless those of `earlier` keep all that `config` reads.
    pub(crate) async fn start(config: Config, earlier: Option<&Self>) -> Result<Self, ConfigError> {
        let scope = config.scope();
        let earlier = earlier.filter(|it| it.config.cluster == config.cluster && it.inventory.covers(&scope));
        let inventory = match (&config.cluster, earlier) {
            (Cluster::Files(paths), _) => Arc::new(Inventory::fixed(read_objects(paths)?, scope)),
            (Cluster::ApiServer { .. }, Some(earlier)) => Arc::clone(&earlier.inventory),
            (Cluster::ApiServer { kubeconfig }, None) => {
                Arc::new(Inventory::watch(&connect(kubeconfig.as_ref()).await?, scope))
            }
        };
        Self::new(config, inventory)
    }

    pub(crate) fn new(config: Config, inventory: Arc<Inventory>) -> Result<Self, ConfigError> {
        let clients = config.upstreams.iter().map(Client::new).collect::<Result<_, _>>()?;
        Ok(Self { config, clients, inventory })
    }
}

pub(crate) async fn connect(kubeconfig: Option<&PathBuf>) -> Result<Api, ConfigError> {
    Api::connect(kubeconfig.map(PathBuf::as_path)).await.map_err(|error| ConfigError(error.to_string()))
}

pub(crate) fn read_objects(paths: &[PathBuf]) -> Result<Manifests, ConfigError> {
    let mut manifests = Manifests::default();
    for path in paths {
        if manifests.add(&files::read_text(path)?).map_err(|error| ConfigError::in_file(path, None, error))?
            == 0
        {
            tracing::warn!("{} has no pod, node or namespace", path.display());
        }
    }
    Ok(manifests)
}
