//! What a running proxy is made of.

use std::sync::Arc;

use labelgraft_inventory::Inventory;
use parking_lot::{Mutex, RwLock};

use crate::cluster::{self, ClusterError};
use crate::config::{Cluster, Config};
use crate::history::History;
use crate::queue::ScrapeQueue;
use crate::telemetry::Telemetry;
use crate::upstream::{Client, ClientError};
use crate::workers::Workers;

/// All that outlasts a reload, and the config in force.
pub(crate) struct Proxy {
    active: RwLock<Arc<Active>>,
    pub telemetry: Telemetry,
    pub history: History,
    pub queue: ScrapeQueue,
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
        let queue = ScrapeQueue::new(active.config.limits.concurrent_scrapes);
        let telemetry = Telemetry::new();
        telemetry.announce(&active.config);
        Arc::new(Self {
            active: RwLock::new(Arc::new(active)),
            telemetry,
            history: History::default(),
            queue,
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

/// Why a sound config cannot be put to work.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error(transparent)]
    Client(#[from] ClientError),
}

impl Active {
    /// Starts watches on the current runtime, unless those of `earlier` keep all that `config` reads.
    pub(crate) async fn start(config: Config, earlier: Option<&Self>) -> Result<Self, StartError> {
        let inventory = match earlier {
            Some(earlier) if earlier.watches_suit(&config) => Arc::clone(&earlier.inventory),
            _ => Arc::new(cluster::open(&config).await?),
        };
        Ok(Self::new(config, inventory)?)
    }

    pub(crate) fn new(config: Config, inventory: Arc<Inventory>) -> Result<Self, ClientError> {
        let clients = config.upstreams.iter().map(Client::new).collect::<Result<_, _>>()?;
        Ok(Self { config, clients, inventory })
    }

    fn watches_suit(&self, config: &Config) -> bool {
        matches!(config.cluster, Cluster::ApiServer { .. })
            && self.config.cluster == config.cluster
            && self.inventory.covers(&config.scope())
    }
}
