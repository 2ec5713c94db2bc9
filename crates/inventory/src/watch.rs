//! Keeps one store in step with the API server: list, watch, and list again when the watch cannot go on.

use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use tracing::info;

use crate::api::{Cause, Change, Collection};
use crate::backoff::Backoff;
use crate::kind::{Kind, OnNode};
use crate::store::Store;
use crate::{Api, ApiError, Scope, WatchStatus};

/// Only a watch that lasts this long resets the backoff. A list that works says little: the watch after
/// it may be refused at once, and every node would then list again each second.
const HEALTHY_STRETCH: Duration = Duration::from_secs(10);

/// The resource version that lets a list be of any age.
const ANY_VERSION: &str = "0";

pub(crate) struct Watcher<'a, K: Kind> {
    pub api: Api,
    pub scope: Scope,
    pub store: &'a Store<K>,
    pub status: &'a Mutex<WatchStatus>,
}

impl<K: Kind> Watcher<'_, K> {
    pub(crate) async fn run(self) {
        let mut backoff = Backoff::new();
        // The store is at least this new. It is empty where the server no longer knows that version.
        let mut version = ANY_VERSION.to_owned();
        loop {
            match self.list(&mut version).await {
                Ok(collection) => self.watch_on(&collection, &mut version, &mut backoff).await,
                Err(error) => {
                    if matches!(error.cause, Cause::Expired(_)) {
                        version.clear();
                    }
                    self.report(error);
                }
            }
            tokio::time::sleep(backoff.next()).await;
        }
    }

    /// A proxy on each node asks the API server's cache, which has pods by node, as the kubelet does:
    /// etcd would have to read every pod for each of them. A central one takes pages, to bound its memory.
    async fn list(&self, version: &mut String) -> Result<Collection<K>, ApiError> {
        let mut collection = self.api.collection::<K>().await?;
        if let (Some(node), OnNode::Selected { field, .. }) = (&self.scope.node, K::ON_NODE) {
            collection = collection.selecting(format!("{field}={node}"));
        }
        let from_cache = self.scope.node.is_some() && !version.is_empty();

        self.store.begin_list();
        let apply = |object| self.store.apply(K::record(object, &self.scope.reads));
        *version = collection.list(from_cache.then_some(version), apply).await?;
        self.store.end_list();

        let (objects, _) = self.store.count();
        info!(objects, "listed {}", K::RESOURCE.plural);
        if let (Some(node), 0) = (&self.scope.node, objects) {
            K::none_on_node(node);
        }
        let mut status = self.status.lock();
        status.last_contact = Some(SystemTime::now());
        status.lists += 1;
        Ok(collection)
    }

    /// Opens one watch after another, until only a new list can help.
    async fn watch_on(&self, collection: &Collection<K>, version: &mut String, backoff: &mut Backoff) {
        loop {
            let started = Instant::now();
            let result = collection.watch(version, |change| self.take(change)).await;
            let was_healthy = started.elapsed() >= HEALTHY_STRETCH;
            if was_healthy {
                *backoff = Backoff::new();
            }
            match result {
                Ok(()) if was_healthy => continue,
                Ok(()) => {}
                Err(error) if error.cause.needs_list() => return self.report(error),
                Err(error) => self.report(error),
            }
            tokio::time::sleep(backoff.next()).await;
        }
    }

    fn take(&self, change: Change<K>) {
        match change {
            Change::Applied(object) => self.store.apply(K::record(object, &self.scope.reads)),
            Change::Deleted(object) => self.store.delete(K::record(object, &self.scope.reads)),
            Change::Alive => {}
        }
        self.status.lock().record_contact(K::RESOURCE.plural);
    }

    /// An expired version is part of the protocol, and does not count as an error.
    fn report(&self, error: ApiError) {
        let mut status = self.status.lock();
        if matches!(error.cause, Cause::Expired(_)) {
            info!("{error}; listing again");
            status.is_up = false;
        } else {
            status.record_error(error, K::RESOURCE.is_required);
        }
    }
}
