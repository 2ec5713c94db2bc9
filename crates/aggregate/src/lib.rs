//! The pipeline of one scrape, from the bytes of its targets to the bytes of its answer: enrichment,
//! merging, rollups and the GPU ledger. This crate does no I/O.
//!
//! A [`Scrape`] opens a [`Pass`] for each target. A lone target's series stream out of its pass;
//! those of several are held until [`Scrape::finish`] merges them and adds what the proxy computes.
//!
//! ```
//! use labelgraft_aggregate::{Limits, Mode, Recipe, Scrape, Target};
//! use labelgraft_enrich::{Kind, Snapshot};
//! use labelgraft_exposition::Format;
//!
//! let (snapshot, recipe) = (Snapshot::default(), Recipe::new("app", Kind::Generic));
//! let scrape = Scrape::new(&snapshot, [&recipe], Mode::Merge, Limits::default());
//! let mut targets = Vec::new();
//! for (name, body) in [("first", "a 1\nb 2\n"), ("second", "a{x=\"y\"} 3\nb 4\n")] {
//!     let mut pass = scrape.open(&recipe, None, Format::Text);
//!     pass.feed(body.as_bytes(), &mut Vec::new())?;
//!     pass.end(&mut Vec::new())?;
//!     targets.push(Target { recipe: &recipe, name, pass: Some(pass) });
//! }
//! let body = scrape.finish(targets)?.pieces.concat();
//! assert!(body.starts_with(b"a 1\na{x=\"y\"} 3\nb 2\n# HELP labelgraft_upstream_up"));
//! # Ok::<(), labelgraft_aggregate::Error>(())
//! ```

mod budget;
mod error;
pub mod ledger;
mod merge;
mod pass;
mod recipe;
mod rollup;
mod scrape;
mod tally;

pub use error::Error;
pub use pass::Pass;
pub use recipe::{Limits, Recipe};
pub use rollup::{Filter, Op, Rollup};
pub use scrape::{Finished, Mode, Report, Scrape, Target};
pub use tally::Tally;
