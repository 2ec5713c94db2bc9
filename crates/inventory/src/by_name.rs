//! Keeps a store of only those objects that others refer to, by asking for each one.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use labelgraft_enrich::Reads;
use parking_lot::Mutex;

use crate::backoff::Backoff;
use crate::kind::{Kind, Reference};
use crate::store::Store;
use crate::{Api, ApiError, WatchStatus};

/// How often the references are looked through. That alone costs no request.
const ROUND_INTERVAL: Duration = Duration::from_secs(1);
/// How long an object is believed before it is asked for again.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);

pub(crate) struct NameReader<'a, K: Kind> {
    pub api: Api,
    pub reads: Reads,
    pub store: &'a Store<K>,
    pub status: &'a Mutex<WatchStatus>,
}

/// What is known of the object that one reference names.
struct Lookup<R> {
    /// `None` where there is no such object, or it has not been read yet.
    record: Option<R>,
    has_failed: bool,
    next_request: Instant,
    backoff: Backoff,
}

impl<K: Kind> NameReader<'_, K> {
    /// `wanted` gives the references as they are now, or `None` while they are not known.
    pub(crate) async fn run(self, wanted: impl Fn() -> Option<Vec<Reference>>) {
        let mut lookups = HashMap::new();
        loop {
            if let Some(wanted) = wanted() {
                lookups = self.round(wanted, lookups).await;
            }
            tokio::time::sleep(ROUND_INTERVAL).await;
        }
    }

    /// Asks for what is new or due, and counts what no one refers to any more as deleted.
    async fn round(
        &self,
        wanted: Vec<Reference>,
        mut earlier: HashMap<Reference, Lookup<K::Record>>,
    ) -> HashMap<Reference, Lookup<K::Record>> {
        let mut lookups = HashMap::new();
        for reference in wanted {
            let lookup = earlier.remove(&reference).unwrap_or_else(Lookup::new);
            lookups.entry(reference).or_insert(lookup);
        }

        let now = Instant::now();
        let due: Vec<_> = lookups.iter_mut().filter(|(_, lookup)| lookup.next_request <= now).collect();
        let has_news = !due.is_empty() || !self.status.lock().is_synced;
        self.ask_for(due).await;

        let records = lookups.values().filter_map(|lookup| lookup.record.as_ref());
        self.store.keep_only(&records.map(K::key).collect());
        let mut status = self.status.lock();
        if lookups.values().any(|lookup| lookup.has_failed) {
            // One object that cannot be read must not hide all the others.
            status.is_synced |= lookups.values().any(|lookup| lookup.record.is_some());
        } else if has_news || !status.is_up {
            status.record_contact(K::RESOURCE.plural);
        }
        lookups
    }

    async fn ask_for(&self, mut due: Vec<(&Reference, &mut Lookup<K::Record>)>) {
        if due.is_empty() {
            return;
        }
        // The API version is found each time, so that an upgrade of the cluster is noticed.
        let collection = match self.api.collection::<K>().await {
            Ok(collection) => collection,
            Err(error) => {
                due.iter_mut().for_each(|(_, lookup)| lookup.failed());
                return self.report(error);
            }
        };
        for (reference, lookup) in due {
            match collection.get(&reference.namespace, &reference.name).await {
                Ok(Some(object)) => {
                    let record = K::record(object, &self.reads);
                    self.store.apply(record.clone());
                    lookup.found(record);
                }
                Ok(None) => lookup.missing(),
                Err(error) => {
                    lookup.failed();
                    self.report(error);
                }
            }
        }
    }

    fn report(&self, error: ApiError) {
        self.status.lock().record_error(error, K::RESOURCE.is_required);
    }
}

impl<R> Lookup<R> {
    fn new() -> Self {
        Self { record: None, has_failed: false, next_request: Instant::now(), backoff: Backoff::new() }
    }

    fn found(&mut self, record: R) {
        *self = Self { record: Some(record), next_request: Instant::now() + REFRESH_INTERVAL, ..Self::new() };
    }

    /// An object that is missing may only be late.
    fn missing(&mut self) {
        self.next_request = Instant::now() + self.backoff.next();
        self.has_failed = false;
        self.record = None;
    }

    /// The last answer goes on being served.
    fn failed(&mut self) {
        self.next_request = Instant::now() + self.backoff.next();
        self.has_failed = true;
    }
}
