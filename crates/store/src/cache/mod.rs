//! Remembers the digests of closed hours, so that a page asks the store only for the two ends of its period.

mod filler;
mod memory;
mod past;

use std::sync::Arc;

use labelgraft_figures::RateCard;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use crate::Store;
use memory::Memory;

/// A store, and the hours of it that are remembered. Nothing is written to disk.
#[derive(Debug)]
pub struct CachedStore {
    pub(crate) store: Store,
    memory: Mutex<Memory>,
    /// Wakes the filler when a page wants something.
    wished: Notify,
    /// Wakes the pages that wait, whenever the filler has read something or failed to.
    progress: watch::Sender<()>,
    turn_to_read: tokio::sync::Mutex<()>,
}

impl CachedStore {
    /// The digests may take about so many bytes. [`Backend::keep_up`](crate::Backend::keep_up) fills them.
    pub fn new(store: Store, bytes: usize) -> Self {
        Self {
            store,
            memory: Mutex::new(Memory::new(bytes)),
            wished: Notify::new(),
            progress: watch::Sender::new(()),
            turn_to_read: tokio::sync::Mutex::new(()),
        }
    }

    /// Reads samples for a page. Those of a fleet that fills much of the memory take tens of megabytes, so such
    /// reads take turns.
    pub(crate) async fn in_turn<T>(&self, read: impl Future<Output = T>) -> T {
        let is_large = self.memory.lock().is_half_full();
        let _turn = if is_large { Some(self.turn_to_read.lock().await) } else { None };
        read.await
    }

    /// Puts a rate card in force. The remembered hours are priced, so with other prices they are read again.
    pub fn use_card(&self, card: &Arc<RateCard>) {
        let mut memory = self.memory.lock();
        let old = std::mem::replace(&mut *self.store.card.lock(), Arc::clone(card));
        if !Arc::ptr_eq(&old, card) && old.prices != card.prices {
            memory.forget_all();
        }
    }
}
