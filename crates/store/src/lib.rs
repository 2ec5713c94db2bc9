//! Fetches the ledger's samples, and the series beside them. What they come to is for `labelgraft-figures`.
//!
//! A [`Store`] is any server with Prometheus' query API, and knows the past. A running [`Proxy`] knows only
//! the present. A [`Backend`] is either, and answers all that one page asks.
//!
//! ```no_run
//! use labelgraft_figures::{Period, Question, Selection};
//! use labelgraft_store::{Endpoint, Store};
//!
//! # async fn bill(endpoint: Endpoint) -> Result<(), Box<dyn std::error::Error>> {
//! let selection = Selection::new(&["user"], &["team=vision".parse()?])?;
//! let period = Period::month("2026-11", &"Europe/Berlin".parse()?)?;
//! let history = Store::new(endpoint, None).history(&Question::new(selection, period), |_| {}).await?;
//! println!("{:?} GPU-hours", history.breakdown.fleet().total().gpus());
//! # Ok(())
//! # }
//! ```

mod api;
mod backend;
mod batches;
mod endpoint;
mod error;
mod facts;
mod history;
mod present;
mod proxy;
mod remote_read;
mod selector;
mod trends;

use labelgraft_figures::Prices;

pub use backend::Backend;
pub use endpoint::Endpoint;
pub use error::SourceError;
pub use proxy::Proxy;

/// How many of one command's or page's requests for samples the store works on at one time.
const REQUESTS_AT_ONCE: usize = 4;

/// A server with Prometheus' query API, which has scraped one or more proxies.
///
/// A request that fails for a passing reason is tried again. An answer that the store marks as partial is
/// never used.
#[derive(Debug)]
pub struct Store {
    endpoint: Endpoint,
    prices: Option<Prices>,
}

impl Store {
    /// The endpoint's URL is the one under which the store has `/api/v1/query`. Without `prices`, hours have
    /// the prices that the store recorded.
    pub fn new(endpoint: Endpoint, prices: Option<Prices>) -> Self {
        Self { endpoint, prices }
    }
}
