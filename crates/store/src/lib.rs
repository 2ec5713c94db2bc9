//! Fetches the ledger's samples, and the series beside them. What they come to is for `labelgraft-figures`.
//!
//! A [`Store`] is any server with Prometheus' query API. It is asked for samples as they are stored, and for
//! counts of them. A running [`Proxy`] knows only the present. A [`Backend`] is a proxy or a [`CachedStore`],
//! and fetches all that one page asks.
//!
//! ```no_run
//! use labelgraft_figures::{Billing, Terms};
//! use labelgraft_store::{Endpoint, Store};
//!
//! # async fn bill(endpoint: Endpoint, terms: Terms) -> Result<(), Box<dyn std::error::Error>> {
//! let store = Store::new(endpoint, terms.card.clone());
//! let [bill] = store.bills([Billing::new(&terms)], |_| {}).await?;
//! println!("{:?} GPU-hours", bill.total().usage.gpu_hours);
//! # Ok(())
//! # }
//! ```

mod api;
mod backend;
mod cache;
mod census;
mod digests;
mod endpoint;
mod error;
mod facts;
mod history;
mod levels;
mod life;
mod parts;
mod present;
mod proxy;
mod reader;
mod remote_read;
mod selector;
mod simulated;

use std::sync::Arc;

use labelgraft_figures::RateCard;
use parking_lot::Mutex;

pub use backend::Backend;
pub use cache::CachedStore;
pub use endpoint::{Authorizer, Endpoint};
pub use error::SourceError;
pub use proxy::Proxy;
pub use simulated::Simulated;

/// The metric by which a proxy says whether it could scrape an upstream.
const UPSTREAM_UP: &str = "labelgraft_upstream_up";

/// A server with Prometheus' query API, which has scraped one or more proxies.
///
/// A request that fails for a passing reason is tried again. An answer that the store marks as partial is
/// never used.
#[derive(Debug)]
pub struct Store {
    endpoint: Endpoint,
    card: Mutex<Arc<RateCard>>,
    habits: api::Habits,
    /// With this, the endpoint is never asked for history.
    simulated: Option<Simulated>,
}

impl Store {
    /// The endpoint's URL is the one under which the store has `/api/v1/query`.
    pub fn new(endpoint: Endpoint, card: Arc<RateCard>) -> Self {
        Self { endpoint, card: Mutex::new(card), habits: api::Habits::default(), simulated: None }
    }

    /// One whose history is made up. [`Backend::Simulated`] takes the present from a proxy.
    pub fn simulated(self, history: Simulated) -> Self {
        Self { simulated: Some(history), ..self }
    }

    fn card(&self) -> Arc<RateCard> {
        Arc::clone(&self.card.lock())
    }
}

/// The present second, counted from 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// The present minute, counted from 1970.
fn this_minute() -> i64 {
    now() / 60
}
