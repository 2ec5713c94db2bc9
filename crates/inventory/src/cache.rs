//! The cache of one kind, and the interface through which the inventory treats all kinds alike.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use labelgraft_enrich::{LeftOut, Snapshot};
use parking_lot::Mutex;

use crate::allowance::Allowances;
use crate::by_name::NameReader;
use crate::kind::{ApiResource, Kind, OnNode, Reference, live};
use crate::store::RecordStore;
use crate::watch::Watcher;
use crate::{Api, Manifests, Scope, WatchStatus};

/// The most memory for the deleted records of one kind. That is room for about 30,000 pods, or for 4,000
/// on one node.
const DELETED_BYTES: usize = 32 << 20;
const DELETED_BYTES_ON_NODE: usize = 4 << 20;

/// The records of one kind, and how the API server has answered for them.
pub(crate) struct Cache<K: Kind> {
    store: RecordStore<K>,
    status: Mutex<WatchStatus>,
}

/// The cache of each kind that a scope reads.
pub(crate) type Caches = Arc<[Arc<dyn AnyCache>]>;

/// A [`Cache`] of whichever kind.
pub(crate) trait AnyCache: Any + Send + Sync {
    fn resource(&self) -> ApiResource;

    fn status(&self) -> &Mutex<WatchStatus>;

    /// Keeps the cache current for as long as it is polled. `all` has the objects that may refer to its own.
    fn follow(&self, api: Api, scope: Scope, all: Caches) -> BoxFuture<'_, ()>;

    /// Takes the objects of its kind out of `manifests`, and makes them the live ones.
    fn fill(&self, manifests: &mut Manifests, scope: &Scope);

    /// Takes over the objects of `earlier` that are gone, if that is of the same kind.
    fn inherit(&self, earlier: &dyn AnyCache);

    /// The objects of the kind `to` that its live records name.
    fn references(&self, to: &ApiResource) -> Vec<Reference>;

    /// Puts the index of its records into a snapshot.
    fn index(&self, snapshot: &mut Snapshot);

    /// Counts the objects that are past a limit of their namespace.
    fn count_left_out(&self, left_out: &mut LeftOut);

    /// A number that goes up whenever a record changes.
    fn version(&self) -> u64;

    /// When the longest-deleted of its records was deleted.
    fn first_deletion(&self) -> Option<Instant>;

    /// Forgets what was deleted at or before `cutoff`.
    fn expire(&self, cutoff: Instant);

    /// How many records are live, and how many deleted.
    fn count(&self) -> (usize, usize);
}

impl<K: Kind> Cache<K> {
    pub(crate) fn new(scope: &Scope, allowances: &Arc<Allowances>) -> Self {
        let deleted_limit = if scope.node.is_some() { DELETED_BYTES_ON_NODE } else { DELETED_BYTES };
        Self { store: RecordStore::new(deleted_limit).within(allowances), status: Mutex::default() }
    }
}

impl<K: Kind> AnyCache for Cache<K> {
    fn resource(&self) -> ApiResource {
        K::RESOURCE
    }

    fn status(&self) -> &Mutex<WatchStatus> {
        &self.status
    }

    fn follow(&self, api: Api, scope: Scope, all: Caches) -> BoxFuture<'_, ()> {
        let Self { store, status } = self;
        if let (Some(_), OnNode::ByName { refresh }) = (&scope.node, K::ON_NODE) {
            let wanted = move || references_to(&K::RESOURCE, &all);
            Box::pin(NameReader { api, reads: scope.reads, refresh, store, status }.run(wanted))
        } else {
            Box::pin(Watcher { api, scope, store, status }.run())
        }
    }

    fn fill(&self, manifests: &mut Manifests, scope: &Scope) {
        let mut objects = std::mem::take(manifests.objects::<K>());
        if let (Some(node), OnNode::Selected { value, .. }) = (&scope.node, K::ON_NODE) {
            objects.retain(|object| value(object) == node);
        }
        self.store.begin_list();
        for object in objects {
            self.store.apply(K::record(object, &scope.reads));
        }
        self.store.end_list();
    }

    fn inherit(&self, earlier: &dyn AnyCache) {
        if let Some(earlier) = (earlier as &dyn Any).downcast_ref::<Self>() {
            // Objects that come from files have had no contact, and are never behind.
            let may_lag = earlier.status.lock().last_contact.is_some();
            self.store.inherit(&earlier.store, may_lag);
        }
    }

    fn references(&self, to: &ApiResource) -> Vec<Reference> {
        live(self.store.records()).flat_map(|record| K::references(&record, to)).collect()
    }

    fn index(&self, snapshot: &mut Snapshot) {
        K::index(self.store.records(), snapshot);
    }

    fn count_left_out(&self, left_out: &mut LeftOut) {
        self.store.count_left_out(left_out);
    }

    fn version(&self) -> u64 {
        self.store.version()
    }

    fn first_deletion(&self) -> Option<Instant> {
        self.store.first_deletion()
    }

    fn expire(&self, cutoff: Instant) {
        self.store.expire(cutoff);
    }

    fn count(&self) -> (usize, usize) {
        self.store.count()
    }
}

/// All mentions of objects of one kind. `None` until the required kinds before it, which have most, are known.
fn references_to(resource: &ApiResource, all: &Caches) -> Option<Vec<Reference>> {
    let required = || all.iter().filter(|cache| cache.resource().is_required);
    let earlier = all.iter().take_while(|cache| cache.resource() != *resource);
    let mut awaited = earlier.filter(|cache| cache.resource().is_required);
    let is_known = awaited.all(|cache| cache.status().lock().is_synced);
    is_known.then(|| required().flat_map(|cache| cache.references(resource)).collect())
}
