//! Keeps one store in step with the API server: list, watch, and list again when the watch cannot go on.

use std::collections::HashSet;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use tracing::info;

use crate::api::{Backoff, Cause, Change, Collection};
use crate::kind::{Kind, OnNode};
use crate::store::RecordStore;
use crate::{Api, ApiError, Scope, WatchStatus};

/// Only watches that last this long between them reset the backoff of lists. A list that works says little:
/// the watch after it may be refused at once, and every node would then list again each second.
const HEALTHY_STRETCH: Duration = Duration::from_secs(10);
/// A watch that was open for this long has worked, however it ended. Some load balancers end each one
/// within seconds.
const WORKING_WATCH: Duration = Duration::from_secs(1);

/// The resource version that lets a list be of any age.
const ANY_VERSION: &str = "0";

pub(crate) struct Watcher<'a, K: Kind> {
    pub api: Api,
    pub scope: Scope,
    pub store: &'a RecordStore<K>,
    pub status: &'a Mutex<WatchStatus>,
}

impl<K: Kind> Watcher<'_, K> {
    pub(crate) async fn run(self) {
        let mut backoff = Backoff::new();
        // The store is at least this new. It is empty where the server no longer knows that version.
        let mut version = ANY_VERSION.to_owned();
        loop {
            let error = match self.list(&mut version).await {
                Ok(collection) => self.watch_on(&collection, &mut version, &mut backoff).await,
                Err(error) if K::RESOURCE.is_often_absent && error.cause.is_not_served() => {
                    self.store.keep_only(&HashSet::new());
                    self.status.lock().record_contact(K::RESOURCE.name());
                    tokio::time::sleep(backoff.next()).await;
                    continue;
                }
                Err(error) => {
                    if matches!(error.cause, Cause::Expired(_)) {
                        version.clear();
                    }
                    error
                }
            };
            self.back_off(error, &mut backoff).await;
        }
    }

    /// A proxy on each node asks the API server's cache, which has pods by node, as the kubelet does:
    /// etcd would have to read every pod for each of them. A central one takes pages, which spare the server.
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
        info!(objects, "listed {}", K::RESOURCE.name());
        if let (Some(node), 0) = (&self.scope.node, objects) {
            K::none_on_node(node);
        }
        let mut status = self.status.lock();
        status.last_contact = Some(SystemTime::now());
        status.lists += 1;
        Ok(collection)
    }

    /// Opens one watch after another, and gives the error after which only a new list can help.
    ///
    /// When etcd is restored from a backup, its versions go back and are used again, and a watch from
    /// one of the lost ones shows nothing wrong. So an outage always ends in a list. In case that was too
    /// short to be noticed, the version is checked after each watch that did not move it on and end well.
    async fn watch_on(
        &self,
        collection: &Collection<K>,
        version: &mut String,
        lists: &mut Backoff,
    ) -> ApiError {
        let mut backoff = Backoff::new();
        let mut time_open = Duration::ZERO;
        loop {
            let version_before = version.clone();
            let mut opened = None;
            let take = |change| {
                opened.get_or_insert_with(Instant::now);
                self.take(change);
            };
            let result = collection.watch(version, take).await;
            let lasted = opened.map_or(Duration::ZERO, |opened| opened.elapsed());
            time_open += lasted;
            if time_open >= HEALTHY_STRETCH {
                *lists = Backoff::new();
            }
            if lasted >= WORKING_WATCH {
                backoff = Backoff::new();
            }

            let is_version_sure = result.is_ok() && *version != version_before;
            match result {
                Ok(()) if lasted >= WORKING_WATCH => {}
                Ok(()) => tokio::time::sleep(backoff.next()).await,
                Err(error) if error.cause.needs_list() || matches!(error.cause, Cause::Silent) => {
                    return error;
                }
                Err(error) if error.cause.is_outage() && opened.is_none() => return error,
                Err(error) => self.back_off(error, &mut backoff).await,
            }
            let needs_check = opened.is_some() && !is_version_sure;
            if needs_check && let Err(error) = self.check_version(collection, version).await {
                return error;
            }
        }
    }

    /// A busy server is asked again, since a list would cost it far more.
    async fn check_version(&self, collection: &Collection<K>, version: &str) -> Result<(), ApiError> {
        let mut backoff = Backoff::new();
        loop {
            match collection.check_version(version).await {
                Err(error) if error.cause.is_throttling() => self.back_off(error, &mut backoff).await,
                result => return result,
            }
        }
    }

    async fn back_off(&self, error: ApiError, backoff: &mut Backoff) {
        let wait = backoff.after(&error.cause);
        self.report(error);
        tokio::time::sleep(wait).await;
    }

    fn take(&self, change: Change<K>) {
        match change {
            Change::Applied(object) => self.store.apply(K::record(object, &self.scope.reads)),
            Change::Deleted(object) => self.store.delete(K::record(object, &self.scope.reads)),
            Change::Alive => {}
        }
        self.status.lock().record_contact(K::RESOURCE.name());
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
