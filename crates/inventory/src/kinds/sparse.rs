//! Kinds of which few objects matter, such as Jobs, most of which want no GPU.

use std::marker::PhantomData;
use std::sync::Arc;

use labelgraft_enrich::{Liveness, Reads, Snapshot, Text};
use labelgraft_jobs::Records;
use serde::de::DeserializeOwned;

use crate::kind::{ApiResource, Kind, Object, OnNode};
use crate::wire::Meta;

/// A kind that `watch: [jobs]` reads. An object that gives no record takes no memory.
pub(crate) trait SparseKind: 'static {
    const RESOURCE: ApiResource;

    type Spec: DeserializeOwned + Default + Send + Sync;
    type Status: DeserializeOwned + Default + Send + Sync;
    type Record: PartialEq + Send + Sync;

    fn is_read(reads: &Reads) -> bool {
        reads.jobs
    }

    /// What is kept of an object, if anything.
    fn record(meta: Meta, spec: Self::Spec, status: Self::Status, reads: &Reads) -> Option<Self::Record>;

    /// About how many bytes of memory a record takes.
    fn memory(_record: &Self::Record) -> usize {
        1 << 10
    }

    /// See [`Kind::brief`].
    fn brief(_record: &Self::Record) -> Option<Self::Record> {
        None
    }

    /// What stays of a record in snapshots for the grace after its object is deleted.
    fn after_deletion(_record: Arc<Self::Record>) -> Option<Arc<Self::Record>> {
        None
    }
}

/// A [`SparseKind`] as a [`Kind`].
pub(crate) struct Sparse<K>(PhantomData<K>);

#[derive(PartialEq)]
pub(crate) struct SparseRecord<R> {
    key: Text,
    kept: Option<Arc<R>>,
}

impl<R> Clone for SparseRecord<R> {
    fn clone(&self) -> Self {
        Self { key: self.key.clone(), kept: self.kept.clone() }
    }
}

impl<K: SparseKind> Kind for Sparse<K> {
    const RESOURCE: ApiResource = K::RESOURCE;
    // A proxy on one node is never asked to read these.
    const ON_NODE: OnNode<Self> = OnNode::All;

    type Spec = K::Spec;
    type Status = K::Status;
    type Record = SparseRecord<K::Record>;

    fn is_read(reads: &Reads) -> bool {
        K::is_read(reads)
    }

    fn record(Object { metadata, spec, status }: Object<Self>, reads: &Reads) -> Self::Record {
        let key = format!("{}/{}", metadata.namespace(), &*metadata.name).into();
        SparseRecord { key, kept: K::record(metadata, spec, status, reads).map(Arc::new) }
    }

    fn key(record: &Self::Record) -> Text {
        record.key.clone()
    }

    fn is_kept(record: &Self::Record) -> bool {
        record.kept.is_some()
    }

    fn memory(record: &Self::Record) -> usize {
        record.kept.as_deref().map_or(0, K::memory)
    }

    fn brief(record: &Self::Record) -> Option<Self::Record> {
        let brief = K::brief(record.kept.as_deref()?)?;
        Some(SparseRecord { key: record.key.clone(), kept: Some(Arc::new(brief)) })
    }

    fn namespace(record: &Self::Record) -> &str {
        record.key.split_once('/').map_or("", |(namespace, _)| namespace)
    }

    fn index(records: Vec<(Self::Record, Liveness)>, snapshot: &mut Snapshot) {
        let shown = records.into_iter().filter_map(|(record, liveness)| match liveness {
            Liveness::Live(_) => record.kept,
            Liveness::Deleted(_) => K::after_deletion(record.kept?),
        });
        Records::add(snapshot, shown);
    }
}
