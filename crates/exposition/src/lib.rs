//! The Prometheus text format, in and out. This crate does no I/O and knows nothing of Kubernetes.
//!
//! A [`Parser`] takes a body in chunks of any size, as exporters really write it, and reports each
//! line as an [`Event`] in the one strict spelling that every scraper accepts.
//!
//! ```
//! use labelgraft_exposition::{Event, Format, Next, Parser};
//!
//! let mut lines = Vec::new();
//! let mut collect = |event: Event<'_>| {
//!     if let Event::Sample(_, sample) = event {
//!         lines.push(sample.as_str().to_owned());
//!     }
//!     Next::Continue
//! };
//! let mut parser = Parser::new(Format::Text, 1024);
//! parser.feed(b"temperature{gpu = \"0\",}  4", &mut collect)?;
//! parser.feed(b"1\r\n", &mut collect)?;
//! parser.finish(&mut collect)?;
//! assert_eq!(lines, [r#"temperature{gpu="0"} 41"#]);
//! # Ok::<(), labelgraft_exposition::BodyError>(())
//! ```

mod error;
mod escape;
mod family;
mod grammar;
mod layout;
mod lines;
mod metadata;
mod number;
mod parser;
mod places;
mod sample;
mod scan;

pub use error::{BadLine, BodyError, Fault};
pub use escape::{escape, escape_into, is_label_name, is_metric_name, unescape};
pub use family::{Family, MetricType};
pub use metadata::{write_help, write_type};
pub use number::format_value;
pub use parser::{Event, Format, Next, Parser};
pub use places::Places;
pub use sample::{Label, Sample, SampleBuf};
