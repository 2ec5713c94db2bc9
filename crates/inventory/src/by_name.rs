//! Keeps a store of only those objects that others refer to, by asking for each one.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use labelgraft_enrich::{Reads, Text};
use parking_lot::Mutex;

use crate::api::Backoff;
use crate::kind::{Kind, Reference};
use crate::store::RecordStore;
use crate::{Api, ApiError, WatchStatus};

/// How often the references are looked through. That alone costs no request.
const ROUND_INTERVAL: Duration = Duration::from_secs(1);
/// The same while they are not known yet. Each kind waits for the one before it.
const WAITING_INTERVAL: Duration = Duration::from_millis(25);

pub(crate) struct NameReader<'a, K: Kind> {
    pub api: Api,
    pub reads: Reads,
    /// How long an object is believed before it is asked for again.
    pub refresh: Duration,
    pub store: &'a RecordStore<K>,
    pub status: &'a Mutex<WatchStatus>,
}

/// What is known of the object that one reference names.
struct Lookup {
    /// Its key in the store. `None` where there is no such object, or it has not been read yet.
    key: Option<Text>,
    has_failed: bool,
    next_request: Instant,
    backoff: Backoff,
}

impl<K: Kind> NameReader<'_, K> {
    /// `wanted` gives the references as they are now, or `None` while they are not known.
    pub(crate) async fn run(self, wanted: impl Fn() -> Option<Vec<Reference>>) {
        let mut lookups = HashMap::new();
        loop {
            let Some(wanted) = wanted() else {
                tokio::time::sleep(WAITING_INTERVAL).await;
                continue;
            };
            lookups = self.round(wanted, lookups).await;
            tokio::time::sleep(ROUND_INTERVAL).await;
        }
    }

    /// Asks for what is new or due, and counts what no one refers to any more as deleted.
    async fn round(
        &self,
        wanted: Vec<Reference>,
        mut earlier: HashMap<Reference, Lookup>,
    ) -> HashMap<Reference, Lookup> {
        let mut lookups = HashMap::new();
        for reference in wanted {
            let lookup = earlier.remove(&reference).unwrap_or_else(Lookup::new);
            lookups.entry(reference).or_insert(lookup);
        }

        let now = Instant::now();
        let due: Vec<_> = lookups.iter_mut().filter(|(_, lookup)| lookup.next_request <= now).collect();
        let has_news = !due.is_empty() || !self.status.lock().is_synced;
        self.ask_for(due).await;

        let found: HashSet<Text> = lookups.values().filter_map(|lookup| lookup.key.clone()).collect();
        self.store.keep_only(&found);
        let mut status = self.status.lock();
        if lookups.values().any(|lookup| lookup.has_failed) {
            // One object that cannot be read must not hide all the others.
            status.is_synced |= !found.is_empty();
        } else if has_news || !status.is_up {
            status.record_contact(K::RESOURCE.name());
        }
        lookups
    }

    async fn ask_for(&self, mut due: Vec<(&Reference, &mut Lookup)>) {
        if due.is_empty() {
            return;
        }
        // The API version is found each time, so that an upgrade of the cluster is noticed.
        let collection = match self.api.collection::<K>().await {
            Ok(collection) => collection,
            Err(error) if K::RESOURCE.name_as_controller.is_some() && error.cause.is_not_served() => {
                return due.iter_mut().for_each(|(_, lookup)| lookup.missing());
            }
            Err(error) => {
                due.iter_mut().for_each(|(_, lookup)| lookup.failed(&error));
                return self.report(error);
            }
        };
        for (reference, lookup) in due {
            match collection.get(&reference.namespace, &reference.name).await {
                Ok(Some(object)) => {
                    let record = K::record(object, &self.reads);
                    lookup.found(K::key(&record), self.refresh);
                    self.store.apply(record);
                }
                Ok(None) => lookup.missing(),
                Err(error) => {
                    lookup.failed(&error);
                    self.report(error);
                }
            }
        }
    }

    fn report(&self, error: ApiError) {
        self.status.lock().record_error(error, K::RESOURCE.is_required);
    }
}

impl Lookup {
    fn new() -> Self {
        Self { key: None, has_failed: false, next_request: Instant::now(), backoff: Backoff::new() }
    }

    fn found(&mut self, key: Text, refresh: Duration) {
        *self = Self { key: Some(key), next_request: Instant::now() + refresh, ..Self::new() };
    }

    /// An object that is missing may only be late.
    fn missing(&mut self) {
        self.next_request = Instant::now() + self.backoff.next();
        self.has_failed = false;
        self.key = None;
    }

    /// The last answer goes on being served.
    fn failed(&mut self, error: &ApiError) {
        self.next_request = Instant::now() + self.backoff.after(&error.cause);
        self.has_failed = true;
    }
}
