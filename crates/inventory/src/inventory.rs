//! The cache as a whole: that of each kind, what fills them, and the snapshots that are taken of them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use labelgraft_enrich::{LeftOut, Snapshot};
use parking_lot::Mutex;
use tokio::task::JoinSet;

use crate::allowance::Allowances;
use crate::cache::{AnyCache, Caches};
use crate::supervise::restart_on_panic;
use crate::table::KINDS;
use crate::{Api, KindStatus, Manifests, NotSynced, Scope};

/// A proxy that no one scrapes must forget deleted objects too.
const EXPIRY_INTERVAL: Duration = Duration::from_secs(30);

/// The records of every kind that a [`Scope`] reads. Dropping it ends its watches.
pub struct Inventory {
    scope: Scope,
    caches: Caches,
    /// The tasks that follow the API server. `None` where the objects come from files.
    tasks: Option<JoinSet<()>>,
    latest: Mutex<Option<Latest>>,
}

/// The last snapshot that was taken, with what tells whether it is still true.
struct Latest {
    snapshot: Arc<Snapshot>,
    version: u64,
    /// When the first grace in it ends.
    valid_until: Option<Instant>,
}

impl Inventory {
    /// Starts to follow an API server, on the current runtime.
    pub fn watch(api: &Api, scope: Scope) -> Self {
        let mut inventory = Self::empty(scope);
        let tasks = inventory.tasks.insert(JoinSet::new());
        for cache in inventory.caches.iter() {
            let cache = Arc::clone(cache);
            let api = api.clone();
            let scope = inventory.scope.clone();
            let all = Arc::clone(&inventory.caches);
            tasks.spawn(async move {
                let follow = || cache.follow(api.clone(), scope.clone(), Arc::clone(&all));
                restart_on_panic(cache.resource(), cache.status(), follow).await;
            });
        }
        let caches = Arc::clone(&inventory.caches);
        let grace = inventory.scope.deleted_grace;
        tasks.spawn(async move {
            loop {
                tokio::time::sleep(EXPIRY_INTERVAL).await;
                expire(&caches, grace);
            }
        });
        inventory
    }

    /// An inventory with no API server behind it.
    pub fn fixed(manifests: Manifests, scope: Scope) -> Self {
        let inventory = Self::empty(scope);
        inventory.replace(manifests);
        inventory
    }

    fn empty(scope: Scope) -> Self {
        let kinds = KINDS.iter().filter(|kind| (kind.is_read)(&scope.reads));
        let allowances = Arc::new(Allowances::of(&scope));
        Self {
            caches: kinds.map(|kind| (kind.new_cache)(&scope, &allowances)).collect(),
            scope,
            tasks: None,
            latest: Mutex::default(),
        }
    }

    /// Makes these the live objects. Those that are missing count as deleted.
    pub fn replace(&self, mut manifests: Manifests) {
        for cache in self.caches.iter() {
            cache.fill(&mut manifests, &self.scope);
        }
    }

    /// Takes over the deleted objects of the inventory that this one replaces, for the rest of their grace.
    pub fn inherit(&self, earlier: &Self) {
        for cache in self.caches.iter() {
            earlier.caches.iter().for_each(|earlier| cache.inherit(earlier.as_ref()));
        }
    }

    /// Whether this inventory keeps all that `scope` asks for, and watches nothing to spare.
    pub fn covers(&self, scope: &Scope) -> bool {
        let own = &self.scope;
        own.node == scope.node
            && own.deleted_grace == scope.deleted_grace
            && own.reads.covers(&scope.reads)
            && KINDS.iter().all(|kind| (kind.is_read)(&own.reads) == (kind.is_read)(&scope.reads))
    }

    /// Checks that each required kind has been read, and each optional one has been read or refused.
    ///
    /// Once this is `Ok` it stays so, whatever becomes of the API server.
    pub fn check_synced(&self) -> Result<(), NotSynced> {
        let mut waits = Vec::new();
        for cache in self.caches.iter().filter(|cache| !self.is_synced(cache.as_ref())) {
            let resource = cache.resource();
            let status = cache.status().lock();
            match &status.error {
                _ if !resource.is_required && status.errors > 0 => {}
                Some(error) => waits.push(error.to_string()),
                None => waits.push(format!("waiting for the list of {}", resource.name())),
            }
        }
        if waits.is_empty() { Ok(()) } else { Err(NotSynced(waits)) }
    }

    /// The cluster as it is now. Snapshots are shared until something that they hold changes.
    pub fn snapshot(&self) -> Result<Arc<Snapshot>, NotSynced> {
        self.check_synced()?;
        let mut latest = self.latest.lock();
        if let Some(latest) = &*latest
            && latest.version == self.version()
            && latest.valid_until.is_none_or(|end| Instant::now() < end)
        {
            return Ok(Arc::clone(&latest.snapshot));
        }
        expire(&self.caches, self.scope.deleted_grace);
        // Read first: a change that comes while the records are copied then outdates the copy.
        let version = self.version();
        let mut snapshot = Snapshot::default();
        self.synced().for_each(|cache| cache.index(&mut snapshot));
        let mut left_out = LeftOut::default();
        self.synced().for_each(|cache| cache.count_left_out(&mut left_out));
        snapshot.set_index(left_out);
        let snapshot = Arc::new(snapshot);

        let first_deletion = self.synced().filter_map(AnyCache::first_deletion).min();
        let valid_until = first_deletion.and_then(|at| at.checked_add(self.scope.deleted_grace));
        *latest = Some(Latest { snapshot: Arc::clone(&snapshot), version, valid_until });
        Ok(snapshot)
    }

    /// The state of each kind that is read.
    pub fn kinds(&self) -> Vec<KindStatus> {
        expire(&self.caches, self.scope.deleted_grace);
        let status = |cache: &Arc<dyn AnyCache>| {
            let (live, deleted) = cache.count();
            let watch = self.tasks.is_some().then(|| cache.status().lock().clone());
            let resource = cache.resource();
            KindStatus { resource: resource.name(), is_required: resource.is_required, live, deleted, watch }
        };
        self.caches.iter().map(status).collect()
    }

    fn is_synced(&self, cache: &dyn AnyCache) -> bool {
        self.tasks.is_none() || cache.status().lock().is_synced
    }

    /// The caches that a snapshot has. Half a list would pass for the whole.
    fn synced(&self) -> impl Iterator<Item = &dyn AnyCache> {
        self.caches.iter().map(Arc::as_ref).filter(|&cache| self.is_synced(cache))
    }

    /// A number that goes up when a record changes, and when an optional kind syncs late.
    fn version(&self) -> u64 {
        self.synced().map(|cache| cache.version() + 1).sum()
    }
}

fn expire(caches: &Caches, grace: Duration) {
    if let Some(cutoff) = Instant::now().checked_sub(grace) {
        caches.iter().for_each(|cache| cache.expire(cutoff));
    }
}
