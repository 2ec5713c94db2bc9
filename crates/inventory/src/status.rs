//! How the cache of each kind is doing.

use std::time::SystemTime;

use crate::ApiError;

/// The state of the cache of one kind.
#[derive(Clone, Debug)]
pub struct KindStatus {
    /// The kind's name in RBAC rules, such as `pods`.
    pub resource: &'static str,
    /// Whether nothing is served until this kind has been read.
    pub is_required: bool,
    /// The number of objects that exist.
    pub live: usize,
    /// The number of deleted objects that are still kept.
    pub deleted: usize,
    /// How the API server has answered. `None` where the objects came from files.
    pub watch: Option<WatchStatus>,
}

/// How the API server has answered for one kind, whether that is watched or read by name.
#[derive(Clone, Debug, Default)]
pub struct WatchStatus {
    /// Whether every object has been read once and changes are followed. It never turns false again.
    pub is_synced: bool,
    /// Whether changes are being followed now.
    pub is_up: bool,
    /// When the API server last answered well.
    pub last_contact: Option<SystemTime>,
    /// The latest error since that contact.
    pub error: Option<ApiError>,
    /// The number of requests that have failed.
    pub errors: u64,
    /// The number of full lists that have been read.
    pub lists: u64,
}

impl WatchStatus {
    pub(crate) fn record_contact(&mut self, resource: &str) {
        self.is_synced = true;
        self.is_up = true;
        self.last_contact = Some(SystemTime::now());
        if self.error.take().is_some() {
            tracing::info!("watching {resource} again");
        }
    }

    /// Logs the error too. A cluster may lack an optional kind for good, so that is said only once.
    pub(crate) fn record_error(&mut self, error: ApiError, is_required: bool) {
        let is_repeat = self.error.as_ref().is_some_and(|last| last.to_string() == error.to_string());
        if is_required || !is_repeat {
            tracing::warn!("{error}");
        }
        self.is_up = false;
        self.error = Some(error);
        self.errors += 1;
    }
}

/// What the cache still waits for.
#[derive(Debug, thiserror::Error)]
#[error("the cache has not synced yet: {}", .0.join("; "))]
pub struct NotSynced(pub(crate) Vec<String>);
