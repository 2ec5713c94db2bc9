//! Every figure that labelgraft shows, defined once over the ledger's rows. This crate does no I/O.
//!
//! [`Samples`] hold the ledger's gauges, whether they came from one scrape or from a store. They give the
//! present, and a [`Digester`] turns those of the past into a [`Digest`]. [`Hours`] sums the digests of a
//! [`Period`], and tells their [`Coverage`]. Either way the result is a [`Breakdown`]: a [`Row`] for each group
//! of the [`Selection`] and each [`State`], with its [`Figures`], and a [`Caveat`] for whatever they leave out.
//!
//! [`Billing`] makes the same digests into a [`Bill`], whose money adds up, and into its [`Statement`]s.
//!
//! A page needs more than rows. It states that as a [`Question`], and is drawn from the [`Answers`],
//! which have only what its [`Viewer`] may see.
//!
//! ```
//! use labelgraft_figures::{Gauge, Labels, Point, Samples, Selection, Series, State};
//!
//! let labels = Labels::from_iter([("UUID", "GPU-0"), ("pod", "train-0"), ("team", "vision")]);
//! let mut samples = Samples::default();
//! for (gauge, value) in [(Gauge::Share, 1.0), (Gauge::Busy, 0.01)] {
//!     samples.add(gauge, Series { labels: labels.clone(), points: vec![Point { millis: 0, value }] });
//! }
//!
//! let present = samples.present(&Selection::new(&["team"], &[])?);
//! let row = &present.rows[0];
//! assert_eq!((row.labels.get("team"), row.state), ("vision", State::Held));
//! assert_eq!(row.figures.idle_gpus(), Some(1.0));
//! # Ok::<(), labelgraft_figures::InputError>(())
//! ```

mod allowance;
mod answers;
mod bill;
mod breakdown;
mod calendar;
mod card;
mod caveat;
mod coverage;
pub mod definitions;
mod digest;
mod error;
pub mod facts;
mod figures;
mod findings;
mod fit;
mod group;
mod hours;
mod labels;
mod levels;
mod misses;
mod missing;
mod money;
mod packed;
mod period;
mod presence;
mod prices;
mod question;
mod rates;
mod runs;
mod samples;
mod search;
mod selection;
mod series;
mod slices;
mod spans;
mod state;
mod stranded;
mod tally;
mod timeline;
mod trends;
mod typed;
mod usable;
mod viewer;
mod workloads;

pub use allowance::Allowance;
pub use answers::{Answers, FaultHistory, OverLimit, Past};
pub use bill::{Bill, Billing, BudgetUse, Charge, JobLine, Line, RateLine, Statement, Terms, Usage};
pub use breakdown::{Breakdown, Row};
pub use calendar::Every;
pub use caveat::Caveat;
pub use coverage::{Coverage, Gap};
pub use digest::{Digest, Digester};
pub use error::InputError;
pub use figures::{Figures, Readings, ratio};
pub use findings::{Finding, Kind};
pub use fit::{Fit, fits};
pub use group::{CardCondition, Group};
pub use hours::{History, Hours};
pub use labels::Labels;
pub use levels::{Levels, Thinned};
pub use misses::nearest;
pub use money::Currency;
pub use period::{DAY_MINUTES, HOUR_MINUTES, MINUTE_MILLIS, Period, Steps};
pub use prices::Prices;
pub use question::{Answer, Fetched, Question, Unanswered};
pub use rates::{Budget, Rate, RateCard};
pub use runs::{Run, Window};
pub use samples::Samples;
pub use search::NAMES;
pub use selection::{Filter, PartOfState, STATE, Selection};
pub use series::{Gauge, Point, Series};
pub use state::State;
pub use stranded::stranded_gpus;
pub use timeline::{Plot, Timeline, Trend};
pub use trends::{TrendFigures, TrendPart};
pub use typed::{Length, Zone};
pub use usable::{Unusable, Usability};
pub use viewer::{OTHERS, Viewer};
pub use workloads::{Verdicts, Workload, Workloads};
