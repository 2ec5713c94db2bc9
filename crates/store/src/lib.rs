//! Fetches the ledger's samples, and the series beside them. What they come to is for `labelgraft-figures`.
//!
//! A [`Store`] is any server with Prometheus' query API. It is asked for samples as they are stored, and for
//! counts of them. A running [`Proxy`] knows only the present. A [`Backend`] is a proxy or a [`CachedStore`],
//! and fetches all that one page asks.
//!
//! ```no_run
//! use labelgraft_figures::{Period, Selection};
//! use labelgraft_store::{Endpoint, Store};
//!
//! # async fn bill(endpoint: Endpoint) -> Result<(), Box<dyn std::error::Error>> {
//! let selection = Selection::new(&["user"], &["team=vision".parse()?])?;
//! let period = Period::month("2026-11", &"Europe/Berlin".parse()?)?;
//! let history = Store::new(endpoint, None).history(&selection, period, |_| {}).await?;
//! println!("{:?} GPU-hours", history.breakdown.fleet().total().gpus());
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
mod parts;
mod present;
mod proxy;
mod reader;
mod remote_read;
mod selector;

use labelgraft_figures::Prices;

pub use backend::Backend;
pub use cache::CachedStore;
pub use endpoint::{Authorizer, Endpoint};
pub use error::SourceError;
pub use proxy::Proxy;

/// The metric by which a proxy says whether it could scrape an upstream.
const UPSTREAM_UP: &str = "labelgraft_upstream_up";

/// A server with Prometheus' query API, which has scraped one or more proxies.
///
/// A request that fails for a passing reason is tried again. An answer that the store marks as partial is
/// never used.
#[derive(Debug)]
pub struct Store {
    endpoint: Endpoint,
    prices: Option<Prices>,
    habits: api::Habits,
}

impl Store {
    /// The endpoint's URL is the one under which the store has `/api/v1/query`. Without `prices`, hours have
    /// the prices that the store recorded.
    pub fn new(endpoint: Endpoint, prices: Option<Prices>) -> Self {
        Self { endpoint, prices, habits: api::Habits::default() }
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
