//! What a running proxy is made of.

use std::sync::Arc;

use labelgraft_aggregate::MemoryBudget;
use labelgraft_inventory::{Api, Inventory};
use parking_lot::{Mutex, RwLock};

use crate::cluster::{self, ClusterError};
use crate::config::{Cluster, Config};
use crate::history::History;
use crate::queue::ScrapeQueue;
use crate::sockets::Sockets;
use crate::telemetry::Telemetry;
use crate::upstream::{Client, ClientError};
use crate::workers::Workers;

/// All that outlasts a reload, and the config in force.
pub(crate) struct Proxy {
    active: RwLock<Arc<Active>>,
    pub telemetry: Telemetry,
    pub history: History,
    pub queue: ScrapeQueue,
    pub memory: Arc<MemoryBudget>,
    pub sockets: Sockets,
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
    /// What the inventory watches, unless its objects come from files.
    api: Option<Api>,
}

impl Proxy {
    pub(crate) fn new(active: Active, workers: Workers) -> Arc<Self> {
        let queue = ScrapeQueue::new(active.config.limits.concurrent_scrapes);
        let memory = Arc::<MemoryBudget>::default();
        memory.set_limit(active.config.limits.total_scrape_bytes);
        let telemetry = Telemetry::new();
        telemetry.announce(&active.config);
        Arc::new(Self {
            active: RwLock::new(Arc::new(active)),
            telemetry,
            history: History::default(),
            queue,
            memory,
            sockets: Sockets::new(),
            reload_trouble: Mutex::default(),
            workers,
        })
    }

    pub(crate) fn active(&self) -> Arc<Active> {
        Arc::clone(&self.active.read())
    }

    pub(crate) fn activate(&self, active: Active) {
        self.telemetry.announce(&active.config);
        self.memory.set_limit(active.config.limits.total_scrape_bytes);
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
        let Cluster::ApiServer { kubeconfig } = &config.cluster else {
            let inventory = Arc::new(cluster::open(&config).await?);
            return Ok(Self::new(config, inventory)?);
        };
        let api = Api::connect(kubeconfig.as_deref()).await.map_err(ClusterError::from)?;
        let inventory = match earlier {
            Some(earlier) if earlier.watches_suit(&api, &config) => Arc::clone(&earlier.inventory),
            _ => Arc::new(Inventory::watch(&api, config.scope())),
        };
        Ok(Self { api: Some(api), ..Self::new(config, inventory)? })
    }

    pub(crate) fn new(config: Config, inventory: Arc<Inventory>) -> Result<Self, ClientError> {
        let clients = config.upstreams.iter().map(Client::new).collect::<Result<_, _>>()?;
        Ok(Self { config, clients, inventory, api: None })
    }

    /// Whether the two caches are of the same objects, so that one can inherit from the other.
    pub(crate) fn has_cluster_of(&self, other: &Self) -> bool {
        let has_same_source = match (&self.api, &other.api) {
            (Some(own), Some(other)) => own.has_server_of(other),
            _ => self.config.cluster == other.config.cluster,
        };
        has_same_source && self.config.node == other.config.node
    }

    fn watches_suit(&self, api: &Api, config: &Config) -> bool {
        self.api.as_ref().is_some_and(|own| own.has_settings_of(api))
            && self.inventory.covers(&config.scope())
    }
}
