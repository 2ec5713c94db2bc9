//! The pipeline of one scrape, from the bytes of its targets to the bytes of its answer: enrichment,
//! merging, rollups and the GPU ledger. This crate does no I/O.
//!
//! A [`Scrape`] opens a [`Pass`] for each target, and a pass that is closed gives an [`Ended`]. A lone
//! target's series stream out of its pass. Those of several are held until [`Scrape::complete`] merges
//! them, adds what the proxy computes, and gives the [`Answer`].
//!
//! ```
//! use labelgraft_aggregate::{Fetched, Limits, Mode, Recipe, Scrape};
//! use labelgraft_enrich::{ExporterKind, Snapshot};
//! use labelgraft_exposition::Format;
//!
//! let snapshot = Snapshot::default();
//! let recipe = Recipe::new("app", ExporterKind::GENERIC);
//! let scrape = Scrape::new(&snapshot, [&recipe], Mode::Merge, Limits::default());
//! let mut targets = Vec::new();
//! for (name, body) in [("first", "a 1\nb 2\n"), ("second", "a{x=\"y\"} 3\nb 4\n")] {
//!     let mut pass = scrape.open(&recipe, None, Format::Text);
//!     pass.feed(body.as_bytes(), &mut Vec::new())?;
//!     targets.push(Fetched::answered(name, pass.close(&mut Vec::new())?));
//! }
//! let body = scrape.complete(targets)?.pieces.concat();
//! assert!(body.starts_with(b"a 1\na{x=\"y\"} 3\nb 2\n# HELP labelgraft_upstream_up"));
//! # Ok::<(), labelgraft_aggregate::Error>(())
//! ```

mod allowance;
mod answer;
mod booking;
mod budget;
mod ended;
mod error;
mod families;
mod finish;
mod fold;
mod merge;
mod over_limit;
mod pass;
mod recipe;
mod rollup;
mod scrape;
mod tally;

pub use answer::{Answer, Summary};
pub use budget::{Account, Allotment, Charge, MemoryBudget, OverBudget};
pub use ended::{Ended, Fetched};
pub use error::Error;
pub use pass::Pass;
pub use recipe::{Limits, Recipe};
pub use rollup::{Op, Rollup, RollupFilter};
pub use scrape::{Mode, Scrape};
pub use tally::Tally;
