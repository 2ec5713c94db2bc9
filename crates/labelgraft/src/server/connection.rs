//! The open connections, of which the idlest makes way when there are too many.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::access::Addresses;

const MAX_CONNECTIONS: usize = 512;

/// What is known of one client's connection.
pub(super) struct Connection {
    pub addresses: Addresses,
    last_active: Mutex<Instant>,
    has_asked: AtomicBool,
    is_scraping: AtomicBool,
    has_certificate: AtomicBool,
    displaced: CancellationToken,
}

/// Keeps a connection from being closed in favour of a new one.
pub(super) struct Scraping(Arc<Connection>);

impl Connection {
    pub(super) fn note_request(&self) {
        self.has_asked.store(true, Relaxed);
        *self.last_active.lock() = Instant::now();
    }

    pub(super) fn has_asked(&self) -> bool {
        self.has_asked.load(Relaxed)
    }

    pub(super) fn set_has_certificate(&self, has_certificate: bool) {
        self.has_certificate.store(has_certificate, Relaxed);
    }

    pub(super) fn has_certificate(&self) -> bool {
        self.has_certificate.load(Relaxed)
    }

    /// Ends when the connection must make way for a new one.
    pub(super) async fn displaced(&self) {
        self.displaced.cancelled().await;
    }

    pub(super) fn scraping(self: &Arc<Self>) -> Scraping {
        self.is_scraping.store(true, Relaxed);
        Scraping(Arc::clone(self))
    }
}

impl Drop for Scraping {
    fn drop(&mut self) {
        *self.0.last_active.lock() = Instant::now();
        self.0.is_scraping.store(false, Relaxed);
    }
}

#[derive(Default)]
pub(super) struct Connections(Mutex<Vec<Weak<Connection>>>);

impl Connections {
    /// A new client is never turned away, or idle ones could lock out the probes.
    pub(super) fn admit(&self, addresses: Addresses) -> Arc<Connection> {
        self.0.lock().retain(|connection| connection.strong_count() > 0);
        if self.0.lock().len() >= MAX_CONNECTIONS {
            self.close_idlest();
        }
        let connection = Arc::new(Connection {
            addresses,
            last_active: Mutex::new(Instant::now()),
            has_asked: AtomicBool::new(false),
            is_scraping: AtomicBool::new(false),
            has_certificate: AtomicBool::new(false),
            displaced: CancellationToken::new(),
        });
        self.0.lock().push(Arc::downgrade(&connection));
        connection
    }

    pub(super) fn close_idlest(&self) {
        let mut all = self.0.lock();
        let open =
            all.iter().enumerate().filter_map(|(index, connection)| Some((index, connection.upgrade()?)));
        let idlest = open.min_by_key(|(_, it)| (it.is_scraping.load(Relaxed), *it.last_active.lock()));
        if let Some((index, connection)) = idlest {
            connection.displaced.cancel();
            all.swap_remove(index);
        }
    }
}
