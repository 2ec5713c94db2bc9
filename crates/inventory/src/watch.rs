//! Keeps one store in step with the API server: list, watch, and list again when the watch cannot go on.

use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use tracing::{info, warn};

use crate::api::{Cause, Change, Selection};
use crate::backoff::Backoff;
use crate::project::Record;
use crate::store::Store;
use crate::{Api, ApiError, Resource, Scope};

/// Only a watch that lasts this long resets the backoff. A list that works says little: the watch after
/// it may be refused at once, and every node would then list again each second.
const HEALTHY_STRETCH: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub struct WatchStatus {
    /// The first list has been read and a watch has been opened.
    pub is_synced: bool,
    pub is_up: bool,
    pub last_contact: Option<SystemTime>,
    /// Since the last good contact.
    pub error: Option<ApiError>,
    pub errors: u64,
    pub lists: u64,
}

pub(crate) struct Watcher<'a, R> {
    pub api: Api,
    pub scope: &'a Scope,
    pub store: &'a Store<R>,
    pub status: &'a Mutex<WatchStatus>,
}

impl<R: Record> Watcher<'_, R> {
    pub(crate) async fn run(self) {
        let fields = self.scope.node.as_ref().and_then(|node| match R::RESOURCE {
            Resource::Pods => Some(format!("spec.nodeName={node}")),
            Resource::Nodes => Some(format!("metadata.name={node}")),
            Resource::Namespaces => None,
        });
        let selection = Selection { resource: R::RESOURCE, fields };
        let mut backoff = Backoff::new();
        // "0" is any version, and "" the newest.
        let (mut version, mut must_list) = ("0".to_owned(), true);
        loop {
            let started = Instant::now();
            let result = match must_list {
                true => self.list(&selection, &mut version).await,
                false => self.watch(&selection, &mut version).await,
            };
            let was_healthy = !must_list && started.elapsed() >= HEALTHY_STRETCH;
            if was_healthy {
                backoff = Backoff::new();
            }
            match result {
                Ok(()) if must_list || was_healthy => {
                    must_list = false;
                    continue;
                }
                Ok(()) => {}
                Err(error) if matches!(error.cause, Cause::Expired(_)) => {
                    info!("{error}; listing again");
                    self.status.lock().is_up = false;
                    if must_list {
                        version.clear();
                    }
                    must_list = true;
                }
                Err(error) => {
                    warn!("{error}");
                    must_list |= matches!(error.cause, Cause::Undecodable(_));
                    let mut status = self.status.lock();
                    (status.is_up, status.error, status.errors) = (false, Some(error), status.errors + 1);
                }
            }
            tokio::time::sleep(backoff.next()).await;
        }
    }

    /// A proxy on each node asks the API server's cache, which has pods by node, as the kubelet does:
    /// etcd would have to read every pod for each of them. A central one takes pages, to bound its memory.
    async fn list(&self, selection: &Selection, version: &mut String) -> Result<(), ApiError> {
        let from_cache =
            Some(version.as_str()).filter(|version| self.scope.node.is_some() && !version.is_empty());
        self.store.begin_list();
        let apply = |object| self.store.apply(R::project(object, &self.scope.reads));
        *version = self.api.list(selection, from_cache, apply).await?;
        self.store.end_list();

        let (objects, _) = self.store.count();
        info!(objects, "listed {}", R::RESOURCE);
        if let (Resource::Nodes, Some(node), 0) = (R::RESOURCE, &self.scope.node, objects) {
            warn!("kubernetes.node is {node:?}, and the cluster has no node of that name");
        }
        let mut status = self.status.lock();
        (status.last_contact, status.lists) = (Some(SystemTime::now()), status.lists + 1);
        Ok(())
    }

    async fn watch(&self, selection: &Selection, version: &mut String) -> Result<(), ApiError> {
        let take = |change| {
            match change {
                Change::Applied(object) => self.store.apply(R::project(object, &self.scope.reads)),
                Change::Deleted(object) => self.store.delete(R::project(object, &self.scope.reads)),
                Change::Alive => {}
            }
            let mut status = self.status.lock();
            (status.is_synced, status.is_up, status.last_contact) = (true, true, Some(SystemTime::now()));
            if status.error.take().is_some() {
                info!("watching {} again", R::RESOURCE);
            }
        };
        self.api.watch(selection, version, take).await
    }
}
