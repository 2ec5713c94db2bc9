//! How this crate's records are kept in a snapshot.

use std::sync::Arc;

use labelgraft_enrich::Snapshot;

/// All records of one type in a snapshot, in no order. Several kinds of object may give the same type.
#[derive(Debug)]
pub struct Records<T>(Vec<Arc<T>>);

impl<T: Send + Sync + 'static> Records<T> {
    /// Adds to the records that the snapshot has already.
    pub fn add(cluster: &mut Snapshot, records: impl IntoIterator<Item = Arc<T>>) {
        let all = Self::of(cluster).iter().cloned().chain(records).collect();
        cluster.set_index(Self(all));
    }

    pub(crate) fn of(cluster: &Snapshot) -> &[Arc<T>] {
        cluster.index::<Self>().map_or(&[], |records| &records.0)
    }
}
