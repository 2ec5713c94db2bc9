//! Keeps a store of only those objects that others refer to, by asking for each one.

use std::time::{Duration, Instant};

use labelgraft_enrich::Reads;
use parking_lot::Mutex;

use crate::api::pace;
use crate::kind::{Kind, Reference};
use crate::lookups::{Lookup, Lookups};
use crate::store::RecordStore;
use crate::{Api, ApiError, WatchStatus};

/// How often the references are looked through. That alone costs no request.
const ROUND_INTERVAL: Duration = Duration::from_secs(1);
/// The same while they are not known yet. Each kind waits for the one before it.
const WAITING_INTERVAL: Duration = Duration::from_millis(25);
/// A second's worth. The references are then looked through again, so that a new pod gets its turn.
const REQUESTS_PER_ROUND: usize = 50;
/// The cache counts as synced after this many rounds, or one tenant could keep the proxy unready. They have
/// room for four objects for each pod of a full node.
const MAX_ROUNDS_TO_SYNC: usize = 10;

pub(crate) struct NameReader<'a, K: Kind> {
    pub api: Api,
    pub reads: Reads,
    /// How long an object is believed before it is asked for again.
    pub refresh: Duration,
    pub store: &'a RecordStore<K>,
    pub status: &'a Mutex<WatchStatus>,
}

impl<K: Kind> NameReader<'_, K> {
    /// `wanted` gives the references as they are now, or `None` while they are not known.
    pub(crate) async fn run(self, wanted: impl Fn() -> Option<Vec<Reference>>) {
        let mut lookups = Lookups::default();
        let mut rounds = 0;
        loop {
            let Some(wanted) = wanted() else {
                tokio::time::sleep(WAITING_INTERVAL).await;
                continue;
            };
            let start = Instant::now();
            lookups.follow(wanted, start);
            let due = lookups.due(start);
            let has_asked = !due.is_empty();
            self.ask_for(due).await;
            rounds += 1;

            // What no one refers to any more counts as deleted.
            self.store.keep_only(&lookups.found());
            self.store.set_backlog(lookups.backlog(start));
            if rounds >= MAX_ROUNDS_TO_SYNC || lookups.are_all_asked_for() {
                self.update_status(&lookups, has_asked);
            }
            tokio::time::sleep(ROUND_INTERVAL.saturating_sub(start.elapsed())).await;
        }
    }

    fn update_status(&self, lookups: &Lookups, has_asked: bool) {
        let mut status = self.status.lock();
        if lookups.has_failure() {
            // One object that cannot be read must not hide all the others.
            status.is_synced |= !lookups.found().is_empty();
        } else if has_asked || !status.is_synced || !status.is_up {
            status.record_contact(K::RESOURCE.name());
        }
    }

    /// Asks for the first of these. The others stay due.
    async fn ask_for(&self, due: Vec<(&Reference, &mut Lookup)>) {
        if due.is_empty() {
            return;
        }
        // The API version is found each time, so that an upgrade of the cluster is noticed.
        pace::BY_NAME.wait().await;
        let collection = match self.api.collection::<K>().await {
            Ok(collection) => collection,
            Err(error) if K::RESOURCE.is_often_absent && error.cause.is_not_served() => {
                return due.into_iter().for_each(|(_, lookup)| lookup.missing(Instant::now()));
            }
            Err(error) => {
                due.into_iter().for_each(|(_, lookup)| lookup.failed(&error, Instant::now()));
                return self.report(error);
            }
        };
        for (reference, lookup) in due.into_iter().take(REQUESTS_PER_ROUND) {
            match collection.get(&reference.namespace, &reference.name).await {
                Ok(Some(object)) => {
                    let record = K::record(object, &self.reads);
                    lookup.found(K::key(&record), self.refresh, Instant::now());
                    self.store.apply(record);
                }
                Ok(None) => lookup.missing(Instant::now()),
                Err(error) => {
                    lookup.failed(&error, Instant::now());
                    self.report(error);
                }
            }
        }
    }

    fn report(&self, error: ApiError) {
        self.status.lock().record_error(error, K::RESOURCE.is_required);
    }
}
