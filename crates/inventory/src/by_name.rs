//! Keeps a store of only those objects that others refer to, by asking for each one.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use labelgraft_enrich::Reads;
use parking_lot::Mutex;

use crate::api::Collection;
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

        let mut collection = None;
        let mut has_asked = false;
        for (reference, lookup) in &mut lookups {
            if lookup.next_request > Instant::now() {
                continue;
            }
            has_asked = true;
            match self.get(reference, &mut collection).await {
                Ok(record) => {
                    // Older lookups of the same name must not bring an earlier object back, so only a
                    // fresh answer is stored.
                    record.iter().for_each(|record| self.store.apply(record.clone()));
                    lookup.answered(record);
                }
                Err(error) => {
                    self.status.lock().record_error(error, K::RESOURCE.is_required);
                    lookup.failed();
                }
            }
        }

        let records = lookups.values().filter_map(|lookup| lookup.record.as_ref());
        self.store.keep_only(&records.map(K::key).collect());
        let mut status = self.status.lock();
        let is_news = has_asked || !status.is_up;
        if is_news && lookups.values().all(|lookup| !lookup.has_failed) {
            status.record_contact(K::RESOURCE.plural);
        }
        lookups
    }

    /// `collection` is found once in a round, so that an upgrade of the cluster is noticed.
    async fn get(
        &self,
        reference: &Reference,
        collection: &mut Option<Collection<K>>,
    ) -> Result<Option<K::Record>, ApiError> {
        let collection = match collection {
            Some(known) => known,
            None => collection.insert(self.api.collection().await?),
        };
        let object = collection.get(&reference.namespace, &reference.name).await?;
        Ok(object.map(|object| K::record(object, &self.reads)))
    }
}

impl<R> Lookup<R> {
    fn new() -> Self {
        Self { record: None, has_failed: false, next_request: Instant::now(), backoff: Backoff::new() }
    }

    /// An object that is missing may only be late.
    fn answered(&mut self, record: Option<R>) {
        let wait = if record.is_some() { REFRESH_INTERVAL } else { self.backoff.next() };
        self.next_request = Instant::now() + wait;
        self.has_failed = false;
        self.record = record;
    }

    /// The last answer goes on being served.
    fn failed(&mut self) {
        self.next_request = Instant::now() + self.backoff.next();
        self.has_failed = true;
    }
}
