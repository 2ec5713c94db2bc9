//! The memory that each namespace's records may take in full.
//!
//! Past it a record is kept in brief. It cannot be dropped: a watch tells only what an object has become, so
//! a total stays right only while there is a trace of each object in it.

use std::collections::HashMap;

use labelgraft_enrich::Text;
use parking_lot::Mutex;

use crate::Scope;
use crate::kind::Kind;

/// Room for about 10,000 Jobs, each with its Workload under Kueue.
const BYTES: usize = 32 << 20;
const BYTES_ON_NODE: usize = 2 << 20;

/// What each namespace has used, over all kinds.
pub(crate) struct Allowances {
    limit: usize,
    used: Mutex<HashMap<Text, usize>>,
}

/// How a record stands against its namespace's allowance.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// It is whole and does not count, since it has nothing that could be left out.
    Exempt,
    /// It is whole, and its memory counts.
    Counted,
    /// It found no room.
    Brief,
}

impl Allowances {
    pub(crate) fn of(scope: &Scope) -> Self {
        Self::new(if scope.node.is_some() { BYTES_ON_NODE } else { BYTES })
    }

    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, used: Mutex::default() }
    }

    /// Gives the record as it is to be kept.
    pub(crate) fn admit<K: Kind>(&self, record: K::Record) -> (K::Record, Standing) {
        let Some(brief) = K::brief(&record) else { return (record, Standing::Exempt) };
        let namespace = K::namespace(&record);
        let mut used = self.used.lock();
        let wanted = used.get(namespace).copied().unwrap_or(0) + K::memory(&record);
        if wanted > self.limit {
            return (brief, Standing::Brief);
        }
        used.insert(namespace.into(), wanted);
        (record, Standing::Counted)
    }

    /// Frees the room of a record that [`Self::admit`] gave.
    pub(crate) fn release<K: Kind>(&self, record: &K::Record, standing: Standing) {
        if standing != Standing::Counted {
            return;
        }
        let namespace = K::namespace(record);
        let mut used = self.used.lock();
        let Some(bytes) = used.get_mut(namespace) else { return };
        *bytes -= K::memory(record);
        if *bytes == 0 {
            used.remove(namespace);
        }
    }
}
