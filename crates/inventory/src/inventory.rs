//! The cache as a whole: three stores, what fills them, and the snapshots that are taken of them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use labelgraft_enrich::{Namespace, Node, Pod, Reads, Snapshot};
use parking_lot::Mutex;
use tokio::task::JoinSet;

use crate::object::Object;
use crate::project::Record;
use crate::store::Store;
use crate::watch::Watcher;
use crate::{Api, Manifests, WatchStatus};

/// A proxy that no one scrapes must forget deleted objects too.
const EXPIRY_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Resource {
    Pods,
    Nodes,
    Namespaces,
}

/// What is kept, and for how long.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// This node and its pods only.
    pub node: Option<String>,
    pub reads: Reads,
    pub deleted_grace: Duration,
}

#[derive(Clone, Debug)]
pub struct ResourceStatus {
    pub resource: Resource,
    pub live: usize,
    pub deleted: usize,
    /// `None` where the objects came from files.
    pub watch: Option<WatchStatus>,
}

/// What the cache still waits for.
#[derive(Debug, thiserror::Error)]
#[error("the cache has not synced yet: {}", .0.join("; "))]
pub struct NotSynced(Vec<String>);

/// Dropping it ends its watches.
pub struct Inventory {
    cache: Arc<Cache>,
    _tasks: JoinSet<()>,
}

struct Cache {
    scope: Scope,
    pods: Store<Pod>,
    nodes: Store<Node>,
    namespaces: Store<Namespace>,
    /// By [`Resource`], for those that are watched.
    watches: Vec<Mutex<WatchStatus>>,
    latest: Mutex<Option<Taken>>,
}

struct Taken {
    snapshot: Arc<Snapshot>,
    version: u64,
    /// When the first grace in it ends.
    valid_until: Option<Instant>,
}

impl Inventory {
    /// Starts the watches on the current runtime. Namespaces are watched only if `scope` reads them.
    pub fn watch(api: &Api, scope: Scope) -> Self {
        let watches = if scope.reads.namespaces() { 3 } else { 2 };
        let cache = Arc::new(Cache::new(scope, watches));
        let mut tasks = JoinSet::new();
        cache.spawn_watcher(&mut tasks, api, |cache| &cache.pods);
        cache.spawn_watcher(&mut tasks, api, |cache| &cache.nodes);
        if cache.scope.reads.namespaces() {
            cache.spawn_watcher(&mut tasks, api, |cache| &cache.namespaces);
        }
        let expiring = Arc::clone(&cache);
        tasks.spawn(async move {
            loop {
                tokio::time::sleep(EXPIRY_INTERVAL).await;
                expiring.expire();
            }
        });
        Self { cache, _tasks: tasks }
    }

    /// An inventory with no API server behind it.
    pub fn fixed(manifests: Manifests, scope: Scope) -> Self {
        let inventory = Self { cache: Arc::new(Cache::new(scope, 0)), _tasks: JoinSet::new() };
        inventory.replace(manifests);
        inventory
    }

    /// Makes these the live objects. Those that are missing count as deleted.
    pub fn replace(&self, Manifests { mut pods, mut nodes, namespaces, .. }: Manifests) {
        let cache = &self.cache;
        if let Some(node) = &cache.scope.node {
            pods.retain(|pod| pod.spec.node_name.0 == node);
            nodes.retain(|candidate| candidate.metadata.name.0 == node);
        }
        cache.fill(&cache.pods, pods);
        cache.fill(&cache.nodes, nodes);
        cache.fill(&cache.namespaces, namespaces);
    }

    /// Takes over the deleted objects of the inventory that this one replaces, for the rest of their grace.
    pub fn inherit(&self, earlier: &Self) {
        self.cache.pods.inherit(&earlier.cache.pods);
        self.cache.nodes.inherit(&earlier.cache.nodes);
        self.cache.namespaces.inherit(&earlier.cache.namespaces);
    }

    /// True only where this inventory keeps all that `scope` asks for, and watches nothing to spare.
    pub fn covers(&self, scope: &Scope) -> bool {
        let own = &self.cache.scope;
        (&own.node, own.deleted_grace, own.reads.namespaces())
            == (&scope.node, scope.deleted_grace, scope.reads.namespaces())
            && own.reads.covers(&scope.reads)
    }

    /// Once this is `Ok` it stays so, whatever becomes of the API server.
    pub fn check_synced(&self) -> Result<(), NotSynced> {
        let resources = [Resource::Pods, Resource::Nodes, Resource::Namespaces];
        let waiting_for = |(resource, status): (Resource, &Mutex<WatchStatus>)| match &*status.lock() {
            WatchStatus { is_synced: true, .. } => None,
            WatchStatus { error: Some(error), .. } => Some(error.to_string()),
            WatchStatus { .. } => Some(format!("waiting for the list of {resource}")),
        };
        let waits: Vec<_> = resources.into_iter().zip(&self.cache.watches).filter_map(waiting_for).collect();
        if waits.is_empty() { Ok(()) } else { Err(NotSynced(waits)) }
    }

    /// The cluster as it is now. Snapshots are shared until something that they hold changes.
    pub fn snapshot(&self) -> Result<Arc<Snapshot>, NotSynced> {
        self.check_synced()?;
        let cache = &self.cache;
        let mut latest = cache.latest.lock();
        let is_current = |taken: &&Taken| {
            taken.version == cache.version() && taken.valid_until.is_none_or(|end| Instant::now() < end)
        };
        if let Some(taken) = latest.as_ref().filter(is_current) {
            return Ok(Arc::clone(&taken.snapshot));
        }
        cache.expire();
        // Read first: a change that comes while the records are copied then outdates the copy.
        let version = cache.version();
        let mut first_deletion = None;
        let snapshot = Arc::new(Snapshot::new(
            cache.pods.records(&mut first_deletion),
            cache.nodes.records(&mut first_deletion).into_iter().map(|(node, _)| node),
            cache.namespaces.records(&mut first_deletion).into_iter().map(|(namespace, _)| namespace),
        ));
        let valid_until = first_deletion.and_then(|at| at.checked_add(cache.scope.deleted_grace));
        *latest = Some(Taken { snapshot: Arc::clone(&snapshot), version, valid_until });
        Ok(snapshot)
    }

    pub fn status(&self) -> Vec<ResourceStatus> {
        let cache = &self.cache;
        cache.expire();
        let mut all = vec![cache.status(&cache.pods), cache.status(&cache.nodes)];
        all.extend(cache.scope.reads.namespaces().then(|| cache.status(&cache.namespaces)));
        all
    }
}

impl Cache {
    fn new(scope: Scope, watches: usize) -> Self {
        let watches = (0..watches).map(|_| Mutex::default()).collect();
        Self {
            scope,
            pods: Store::new(),
            nodes: Store::new(),
            namespaces: Store::new(),
            watches,
            latest: Mutex::default(),
        }
    }

    fn spawn_watcher<R: Record>(
        self: &Arc<Self>,
        tasks: &mut JoinSet<()>,
        api: &Api,
        store: fn(&Self) -> &Store<R>,
    ) {
        let (cache, api) = (Arc::clone(self), api.clone());
        tasks.spawn(async move {
            let status = &cache.watches[R::RESOURCE as usize];
            Watcher { api, scope: &cache.scope, store: store(&cache), status }.run().await;
        });
    }

    fn fill<R: Record>(&self, store: &Store<R>, objects: Vec<Object>) {
        store.begin_list();
        for object in objects {
            store.apply(R::project(object, &self.scope.reads));
        }
        store.end_list();
    }

    fn version(&self) -> u64 {
        self.pods.version() + self.nodes.version() + self.namespaces.version()
    }

    fn expire(&self) {
        if let Some(cutoff) = Instant::now().checked_sub(self.scope.deleted_grace) {
            self.pods.expire(cutoff);
            self.nodes.expire(cutoff);
            self.namespaces.expire(cutoff);
        }
    }

    fn status<R: Record>(&self, store: &Store<R>) -> ResourceStatus {
        let (live, deleted) = store.count();
        let watch = self.watches.get(R::RESOURCE as usize).map(|status| status.lock().clone());
        ResourceStatus { resource: R::RESOURCE, live, deleted, watch }
    }
}
