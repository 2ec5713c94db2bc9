//! Reads YAML as a stream of events, so that no text can take much more time or memory than its size.
//!
//! A parser that builds a tree first is open to a small text that nests deeply or repeats itself through
//! aliases. [`Bounds::check`] refuses such a text before any tree is built. [`to_json`] rewrites a large
//! one without a tree.
//!
//! ```
//! use labelgraft_yaml::{Bounds, to_json};
//!
//! let text = "base: &base {team: vision}\ncopy: *base";
//! assert!(Bounds { values: 5, ..Bounds::NONE }.check(text).is_err());
//! assert_eq!(to_json(text, Bounds::NONE)?, [r#"{"base":{"team":"vision"},"copy":{"team":"vision"}}"#]);
//! # Ok::<(), labelgraft_yaml::Error>(())
//! ```

mod events;
mod json;
mod limits;

pub use events::{Error, is_caught};
pub use json::to_json;
pub use limits::Bounds;
